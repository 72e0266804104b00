#include <algorithm>
#include <deque>

#include "collective/timing/transport.hpp"

namespace loadline::collective {
namespace {

/// Each message cuts through the routers of one route, and holds each link, first come first served, for as long as
/// its bytes take. Buffers are unbounded. An event is a message's head coming to a link.
class MessageEvents final : public Transport, routing::Congestion {
 public:
  MessageEvents(const Job& job, const PairRoutes& routes, std::uint64_t seed, const Deadline& deadline)
      : job_(job),
        rule_(routing::candidate_rule(routes.paths(), ugal_bias(job.costs))),
        deadline_(deadline),
        seed_(seed),
        channel_free_(job.topology.channels().size()),
        injection_free_(job.terminals.size()),
        ejection_free_(job.terminals.size()) {}

  void send(std::uint32_t id, const Transfer& transfer, double now) override {
    const std::uint32_t slot = flights_.acquire();
    Flight& flight = flights_[slot];
    flight = {std::move(flight.path), static_cast<double>(transfer.bytes), id, transfer.destination};
    choose_route(flight, transfer.source, now);
    cross(slot, injection_free_[transfer.source], job_.terminal_rate(transfer.source), now);
  }

  std::optional<Event> advance(double until) override {
    while (true) {
      const double unhindered = unhindered_.empty() ? never : unhindered_.front().time;
      const double next_head = std::min(unhindered, next_time(delayed_));
      if (!arrivals_.empty() && arrivals_.top().time <= std::min(until, next_head)) return take_next(arrivals_);
      if (next_head == never || next_head > until) return std::nullopt;
      if (moves_ % 65536 == 0 && deadline_.should_stop()) return std::nullopt;
      ++moves_;
      if (next_head == next_time(delayed_)) {
        move_head(take_next(delayed_));
      } else {
        prefetch_next_moves();
        move_head(unhindered_.front());
        unhindered_.pop_front();
      }
    }
  }

 private:
  struct alignas(64) Flight {
    routing::Path path;
    double bytes = 0;
    std::uint32_t id = 0;
    Rank destination = 0;
    std::uint32_t crossed = 0;
    double tail = 0;  ///< The earliest that its last byte can come to the next link.
  };

  void choose_route(Flight& flight, Rank sender, double now) {
    const RouterId source = job_.router(sender);
    const RouterId destination = job_.router(flight.destination);
    flight.path.clear();
    if (source == destination) return;
    Random random(seed_, flight.id);
    now_ = now;
    rule_->choose({source, destination, 0, {}, job_.terminals[sender], job_.terminals[flight.destination]}, *this,
                  random, route_);
    flight.path.swap(route_.channels);
  }

  /// In bytes.
  double queued(std::span<const ChannelId> channels) const override {
    double bytes = 0;
    for (const ChannelId id : channels) bytes += std::max(0.0, channel_free_[id] - now_) * job_.channel_rate(id);
    return bytes;
  }

  /// Returns when the head enters the link. `free` becomes when the tail leaves it.
  static double hold(const Flight& flight, double& free, double rate, double now) {
    const double start = std::max(now, free);
    free = std::max(start + flight.bytes / rate, flight.tail);
    return start;
  }

  void cross(std::uint32_t slot, double& free, double rate, double now) {
    const double start = hold(flights_[slot], free, rate, now);
    flights_[slot].tail = free + job_.costs.hop_latency;
    const Event next{start + job_.costs.hop_latency, slot};
    if (start == now) {
      unhindered_.push_back(next);
    } else {
      delayed_.push(next);
    }
  }

  /// With a million heads in flight, each move would wait for memory three times: for its flight, path and channel.
  /// The compiler drops a call that only prefetches, so this one must be inlined.
  [[gnu::always_inline]] void prefetch_next_moves() const {
    constexpr std::size_t lead = 6;
    if (unhindered_.size() <= 3 * lead) return;
    __builtin_prefetch(&flights_[unhindered_[3 * lead].id]);
    const Flight& later = flights_[unhindered_[2 * lead].id];
    __builtin_prefetch(later.path.data() + later.crossed);
    const Flight& soon = flights_[unhindered_[lead].id];
    if (soon.crossed == soon.path.size()) return;
    __builtin_prefetch(&channel_free_[soon.path[soon.crossed]]);
    __builtin_prefetch(&job_.topology.channels()[soon.path[soon.crossed]].capacity);
  }

  void move_head(Event event) {
    Flight& flight = flights_[event.id];
    if (flight.crossed < flight.path.size()) {
      const ChannelId channel = flight.path[flight.crossed++];
      return cross(event.id, channel_free_[channel], job_.channel_rate(channel), event.time);
    }
    double& free = ejection_free_[flight.destination];
    hold(flight, free, job_.terminal_rate(flight.destination), event.time);
    arrivals_.push({free, flight.id});
    flights_.release(event.id);
  }

  const Job& job_;
  std::unique_ptr<const routing::Rule> rule_;
  const Deadline& deadline_;
  std::uint64_t seed_;
  std::vector<double> channel_free_;
  std::vector<double> injection_free_;
  std::vector<double> ejection_free_;
  Slots<Flight> flights_;
  /// Most heads find their link free and move on after one hop's latency, so their events are made in order.
  std::deque<Event> unhindered_;
  EventQueue delayed_;
  EventQueue arrivals_;
  routing::Route route_;
  double now_ = 0;  ///< Of the choice that is being made.
  std::uint64_t moves_ = 0;
};

}  // namespace

std::unique_ptr<Transport> event_transport(const Job& job, const PairRoutes& routes, std::uint64_t seed,
                                           const Deadline& deadline) {
  return std::make_unique<MessageEvents>(job, routes, seed, deadline);
}

}  // namespace loadline::collective
