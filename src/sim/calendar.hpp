#pragma once

#include <array>
#include <deque>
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
    Day& day = days_[due & (near_cycles - 1)];
    if (day.cursor == day.limit) [[unlikely]] {
      add_page(day);
    }
    *day.cursor++ = event;
  }

  /// Passes the events of cycle `now` to `handle`, some at a time. It must not add to this calendar.
  template <class Handle>
  void take(Cycle now, const Handle& handle) {
    Day& day = days_[now & (near_cycles - 1)];
    for (; !distant_.empty() && distant_.begin()->first == now; distant_.erase(distant_.begin())) {
      add(now, now, distant_.begin()->second);
    }
    for (Page* page = day.first; page != nullptr; page = page->next) {
      handle(std::span<const Event>(page->events.data(), page == day.last ? day.cursor : page->end()));
      spare_.push_back(page);
    }
    day = {};
  }

  bool empty() const { return spare_.size() == pages_.size() && distant_.empty(); }

 private:
  static constexpr Cycle near_cycles = 2048;
  struct Page {
    std::array<Event, 511> events;
    Page* next;
    Event* end() { return events.data() + events.size(); }
  };
  struct Day {
    Event* cursor = nullptr;
    Event* limit = nullptr;
    Page* first = nullptr;
    Page* last = nullptr;
  };

  [[gnu::noinline]] void add_distant(Cycle due, Event event) { distant_.emplace(due, event); }

  [[gnu::noinline]] void add_page(Day& day) {
    if (spare_.empty()) spare_.push_back(&pages_.emplace_back());
    Page* page = spare_.back();
    spare_.pop_back();
    page->next = nullptr;
    (day.last != nullptr ? day.last->next : day.first) = page;
    day = {page->events.data(), page->end(), day.first, page};
  }

  std::vector<Day> days_ = std::vector<Day>(near_cycles);
  std::deque<Page> pages_;
  std::vector<Page*> spare_;
  std::multimap<Cycle, Event> distant_;
};

}  // namespace loadline::sim
