#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <queue>

#include "collective/timing/profile.hpp"
#include "routing/forwarding/forwarding.hpp"

namespace loadline::collective {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// Something that happens to a message or a rank. Ties go by `id`, so that every run is the same.
struct Event {
  double time = 0;
  std::uint32_t id = 0;
  bool operator>(const Event& other) const { return time != other.time ? time > other.time : id > other.id; }
};

using EventQueue = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

inline double next_time(const EventQueue& queue) { return queue.empty() ? never : queue.top().time; }
inline Event take_next(EventQueue& queue) {
  const Event event = queue.top();
  queue.pop();
  return event;
}

/// Items that come and go, each with a number. One that is reused keeps its old value, and so its vectors' memory.
template <class Item>
class Slots {
 public:
  std::uint32_t acquire() {
    if (spare_.empty()) {
      items_.emplace_back();
      return items_.size() - 1;
    }
    const std::uint32_t slot = spare_.back();
    spare_.pop_back();
    return slot;
  }
  void release(std::uint32_t slot) { spare_.push_back(slot); }
  Item& operator[](std::uint32_t slot) { return items_[slot]; }
  const Item& operator[](std::uint32_t slot) const { return items_[slot]; }

 private:
  std::vector<Item> items_;
  std::vector<std::uint32_t> spare_;
};

/// A model of the network. A port injects its messages one after another, in the order in which they were sent.
class Transport {
 public:
  virtual ~Transport() = default;
  /// `now` is the `until` of the last call of `advance`.
  virtual void send(std::uint32_t id, const Leg& leg, std::uint32_t step, double now) = 0;
  /// Runs until the last byte of a message arrives, and says which and when. Empty if none has by `until`, or if the
  /// deadline asks for a stop.
  virtual std::optional<Event> advance(double until) = 0;
};

/// Whether a message has only one route or a few, as under forwarding tables or a family's own minimal paths.
inline bool has_few_routes(const routing::Paths& paths) {
  return paths.forwarding() || (!paths.detours() && !paths.minimal().traits().searched);
}

/// With fewer packets for each message than this, `Method::flows` is closer to the flit-level replay.
inline double fewest_packets(const routing::Paths& paths) {
  if (!has_few_routes(paths)) return 8;
  return std::max(2U, paths.forwarding() ? paths.forwarding()->traits().flows : 1);
}

/// For `Method::events`, `packets` or `flows`. It refers to `profile`.
std::unique_ptr<Transport> packet_transport(const Job& job, PairRoutes& routes, Method method, const Profile& profile,
                                            const TimingOptions& options, const Deadline& deadline);

/// The bytes of queue that a detour must save: one hop's worth. With none, a lone message would detour round its own
/// packets.
inline double ugal_bias(const Costs& costs) { return costs.hop_latency * costs.bandwidth; }

/// Takes every rank through its steps, and returns when the last is done, or nothing after a stop. `messages` is the
/// schedule's number of them. Throws InputError if they cannot fit in memory.
std::optional<double> run_ranks(const Job& job, const Schedule& schedule, std::uint64_t messages, Transport& transport,
                                const Deadline& deadline);

struct GivenRoutes {
  std::function<const routing::Path&(TerminalId, TerminalId)> of;  ///< If empty, the routing chooses.
  std::uint32_t longest = 0;
};

/// `run_ranks` on the flit-level core. Adds to `notes` whatever the core cannot match.
Replay replay_flits(const Job& job, const Schedule& schedule, std::uint64_t messages, const TimingOptions& options,
                    const Deadline& deadline, std::vector<std::string>& notes, const GivenRoutes& routes = {});

}  // namespace loadline::collective
