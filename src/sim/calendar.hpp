#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "sim/state.hpp"

namespace loadline::sim {

/// Events by the cycle in which they fall due. Each near cycle has a chain of pages, and used pages are reused at once,
/// so memory follows the events that are pending, and stays in the cache.
template <class Event>
class Calendar {
 public:
  void add(Cycle now, Cycle due, Event event) {
    if (due - now >= near_cycles) [[unlikely]] {
      return add_distant(due, event);
    }
    std::uint32_t& end = ends_[due & (near_cycles - 1)];
    if (end % page_events == 0) [[unlikely]] {
      add_page(due & (near_cycles - 1));
    }
    events_[end++] = event;
  }

  /// Passes the events of cycle `now` to `handle`, some at a time. It must not add to this calendar.
  template <class Handle>
  void take(Cycle now, const Handle& handle) {
    for (; !distant_.empty() && distant_.begin()->first == now; distant_.erase(distant_.begin())) {
      add(now, now, distant_.begin()->second);
    }
    std::uint32_t& end = ends_[now & (near_cycles - 1)];
    for (std::uint32_t page = first_pages_[now & (near_cycles - 1)]; end != 0; page = next_pages_[page]) {
      const bool is_last = page == (end - 1) / page_events;
      handle(std::span<const Event>(&events_[page * page_events], is_last ? end - page * page_events : page_events));
      spare_pages_.push_back(page);
      if (is_last) end = 0;
    }
  }

  bool empty() const { return spare_pages_.size() == next_pages_.size() && distant_.empty(); }

 private:
  static constexpr Cycle near_cycles = 2048;
  static constexpr std::uint32_t page_events = 512;

  [[gnu::noinline]] void add_distant(Cycle due, Event event) { distant_.emplace(due, event); }

  [[gnu::noinline]] void add_page(std::size_t day) {
    if (spare_pages_.empty()) {
      spare_pages_.push_back(next_pages_.size());
      next_pages_.emplace_back();
      events_.resize(events_.size() + page_events);
    }
    (ends_[day] == 0 ? first_pages_[day] : next_pages_[ends_[day] / page_events - 1]) = spare_pages_.back();
    ends_[day] = spare_pages_.back() * page_events;
    spare_pages_.pop_back();
  }

  std::vector<Event> events_;
  std::array<std::uint32_t, near_cycles> ends_{};  ///< Just past the last event of each cycle, or 0 if it has none.
  std::array<std::uint32_t, near_cycles> first_pages_{};
  std::vector<std::uint32_t> next_pages_;
  std::vector<std::uint32_t> spare_pages_;
  std::multimap<Cycle, Event> distant_;
};

}  // namespace loadline::sim
