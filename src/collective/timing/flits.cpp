#include <algorithm>
#include <cmath>

#include "collective/timing/transport.hpp"
#include "core/error.hpp"
#include "routing/paths.hpp"
#include "sim/message_network.hpp"

namespace loadline::collective {
namespace {

/// The core's options and clock, set so that a lone message takes as long as the costs say.
struct FlitClock {
  FlitClock(const Job& job, const TimingOptions& timing)
      : options(*timing.simulate), flit_bytes(timing.flit_bytes), cycle(flit_bytes / job.costs.bandwidth) {
    constexpr double most_hop_cycles = 1000;
    routing::copy_routing(timing.routing, options);
    const RouterConfig router = router_config(job.topology, options);
    const double router_cycles = std::ceil(3 / router.speedup);
    const double hop_cycles = std::round(job.costs.hop_latency / cycle);
    if (hop_cycles > most_hop_cycles) {
      refuse("‹simulate›: a hop lasts {:.0f} flit times, past the limit of {}; raise ‹flit-bytes›", hop_cycles,
             most_hop_cycles);
    }
    const auto link_cycles = static_cast<std::uint32_t>(std::max(1.0, hop_cycles - router_cycles));
    options.link_latencies = {{"", link_cycles}};
    // A preset's buffers suit links of one cycle. These must also hold what is in flight on the longer ones.
    if (!options.buffer_flits) options.buffer_flits = router.buffer_flits + 2 * (link_cycles - 1);
    options.bias = ugal_bias(job.costs) / flit_bytes;
    last_hop_wait = std::max(0.0, hop_cycles - router_cycles - 2);
    is_slow = hop_cycles < router_cycles + 1;
  }

  SimulationOptions options;
  std::uint32_t flit_bytes;
  double cycle;              ///< Seconds.
  double last_hop_wait = 0;  ///< Cycles. The core's terminal links are short, so the rest of a hop is added.
  bool is_slow = false;
};

class FlitReplay final : public Transport {
 public:
  FlitReplay(const Job& job, const FlitClock& clock, const GivenRoutes& routes, const Deadline& deadline)
      : clock_(clock), routes_(routes), deadline_(deadline), network_(job.topology, clock.options, routes.longest) {}

  const sim::MessageNetwork& network() const { return network_; }

  void send(std::uint32_t id, const Leg& leg, std::uint32_t /*step*/, double /*now*/) override {
    const std::uint64_t flits = std::max(1.0, std::ceil(leg.bytes / clock_.flit_bytes));
    network_.send(id, leg.from, leg.to, flits, routes_.of ? routes_.of(leg.from, leg.to) : routing::Path());
    ++in_flight_;
  }

  std::optional<Event> advance(double until) override {
    constexpr double cycles_between_checks = 64;
    while (!deadline_.should_stop()) {
      const double next = std::min(until, next_time(arrivals_));
      if (next == never && in_flight_ == 0) return std::nullopt;
      const double last = std::round(next / clock_.cycle);
      const double target = in_flight_ == 0 ? last : std::min(last, network_.now() + cycles_between_checks);
      if (const auto id = network_.advance(target)) {
        --in_flight_;
        arrivals_.push({(network_.now() + clock_.last_hop_wait) * clock_.cycle, *id});
      } else if (network_.deadlocked()) {
        refuse("‹simulate›: the network deadlocked in cycle {}; give the routing its VC classes", network_.now());
      } else if (target == last) {
        return next == next_time(arrivals_) ? std::optional(take_next(arrivals_)) : std::nullopt;
      }
    }
    return std::nullopt;
  }

 private:
  const FlitClock& clock_;
  const GivenRoutes& routes_;
  const Deadline& deadline_;
  sim::MessageNetwork network_;
  EventQueue arrivals_;
  std::uint64_t in_flight_ = 0;
};

}  // namespace

Replay replay_flits(const Job& job, const Schedule& schedule, std::uint64_t messages, const TimingOptions& options,
                    const Deadline& deadline, std::vector<std::string>& notes, const GivenRoutes& routes) {
  const FlitClock clock(job, options);
  FlitReplay replay(job, clock, routes, deadline);
  const auto add_note = [&](const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  if (clock.is_slow) add_note("A hop of the flit-level core lasts longer than the hop latency; lower ‹flit-bytes›.");
  for (const std::string& note : replay.network().notes()) add_note(note);
  const std::optional<double> seconds = run_ranks(job, schedule, messages, replay, deadline);
  return {seconds, replay.network().flit_hops()};
}

}  // namespace loadline::collective
