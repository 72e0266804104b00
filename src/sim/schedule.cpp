#include "sim/schedule.hpp"

#include <cmath>

#include "sim/limits.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::sim {
namespace {

constexpr ScheduleParameters lengths;

}  // namespace

Schedule::Schedule(const Testbed& testbed, double load, Purpose purpose)
    : fabric_(testbed.fabric),
      load_(load),
      purpose_(purpose),
      flits_per_cycle_(std::min(load, 1.0) * testbed.total_rate),
      flit_hops_per_cycle_(flits_per_cycle_ * (fabric_.rules.longest / 2.0 + 1)),
      burstiness_(std::sqrt(fabric_.router.packet_flits)),
      usual_length_(usual_length()),
      length_(usual_length_),
      is_given_(fabric_.options.warmup_cycles || fabric_.options.cycles),
      overloads_terminals_(is_given_ && required_share * load >
                                            traffic::terminal_limit(fabric_.topology, testbed.demand).throughput) {}

// Small networks run long enough for their sampling error to be well under 1%, and large ones for a fixed amount of
// work, but never so briefly that their queues cannot settle.
double Schedule::usual_length() const {
  // A search is as exact as the count of packets through its bottleneck, however low the load at which that fills.
  const double slowness = purpose_ == Purpose::latency ? 1 : std::max(1.0, lengths.slow_load / (load_ * burstiness_));
  const double crossing = fabric_.crossing_cycles();
  const double longest = std::max({lengths.longest_cycles * burstiness_ * slowness, lengths.ample_crossings * crossing,
                                   lengths.enough_packets * fabric_.router.packet_flits / flits_per_cycle_});
  const double shortest = std::max(lengths.shortest_cycles * burstiness_, lengths.least_crossings * crossing);
  const double affordable = lengths.flit_hop_budget / flit_hops_per_cycle_;
  return std::min<double>(std::max(shortest, std::min(affordable, longest)), most_cycles);
}

// A thin link's queue changes as slowly as the link runs.
double Schedule::length_for(const LinkTrends& links) const {
  const double idle_cost = lengths.idle_cycle_cost + lengths.idle_terminal_cost * fabric_.injection_lanes.size();
  const double affordable = lengths.flit_hop_budget / (flit_hops_per_cycle_ + idle_cost);
  const double wanted = lengths.thin_link_packets * burstiness_ / links.thinnest_busy;
  // The worst of many links varies less than one link does.
  const double needed =
      lengths.least_thin_link_packets * burstiness_ / links.thinnest_full / std::log(2.0 + links.alike_and_full);
  const double length =
      std::max(std::min(wanted, affordable), std::min(needed, lengths.thin_link_budgets * affordable));
  return std::clamp<double>(length, usual_length_, most_cycles);
}

// Until which cycle a run goes on for the sake of buffers that are still filling.
double Schedule::settling_cycles(const Findings& found, bool for_worst_sender) const {
  const RouterConfig& router = fabric_.router;
  const bool senders_keep_up = found.senders.share >= required_share;
  const bool local = fabric_.rules.diverts_late();
  const double port_flits = router.vcs * (router.buffer_flits + router.output_buffer_flits);
  if (local && !senders_keep_up &&
      static_cast<double>(found.senders.largest_backlog) * router.packet_flits < port_flits) {
    // By then, the busiest sender would have filled a port if it fell short at all.
    const double filling_cycles = port_flits / ((1 - required_share) * load_);
    return std::max(lengths.local_routing_lengths * (usual_length_ + 1), filling_cycles);
  }
  // A search needs only the verdict, but which sender suffers most, and how much, shows once the buffers are full.
  const bool waits = for_worst_sender || (local && senders_keep_up);
  return found.filling() && waits ? std::max(length_, lengths.flit_hop_budget / flit_hops_per_cycle_) : 0;
}

bool Schedule::is_lost(std::span<const SenderCounts> samples) const {
  if (purpose_ == Purpose::latency || is_given() || windows_ == 0 || samples.size() <= lengths.least_batches_to_lose) {
    return false;
  }
  const Findings found{worst_share(samples)};
  const double growth = (1 - found.senders.share) * (samples.back().cycle - samples.front().cycle);
  const double allowed = (1 - required_share) * length_ * (1 - 1 / lengths.window_ratio);
  return found.senders.share < required_share && growth > lengths.losing_margin * allowed &&
         settling_cycles(found, false) == 0;
}

bool Schedule::is_conclusive(Cycle now, const Simulation& result, const Findings& found) const {
  const auto window = static_cast<double>(result.measured_cycles);
  if (result.status == SimulationStatus::stable)
    return found.links.thinnest_full * window >= lengths.least_full_link_packets * fabric_.router.packet_flits;
  if (!is_given() || overloads_terminals_ || found.senders.held_back) return true;
  // An oblivious routing asks a link for as much in the first cycle as in the steady state.
  const bool link_is_overloaded = std::max(found.links.plain_share, found.links.headroom) < required_share;
  if (link_is_overloaded && fabric_.rules.paths.algorithm().is_oblivious()) return true;
  // Otherwise the backlog may only be filling buffers. It takes the evidence on which a run of our own length ends.
  if (static_cast<double>(now) < settling_cycles(found, false)) return false;
  const double part = length_for(found.links) / lengths.window_ratio;
  const double growth = (1 - std::min(found.senders.share, found.links.plain_share)) * window;
  return (window >= part && static_cast<double>(now) - window >= part / 2) ||
         (!fabric_.rules.diverts_late() && growth > (1 - required_share) * (lengths.window_ratio - 1) * part);
}

bool Schedule::may_end_early(Cycle now, const Simulation& result, const Findings& found) const {
  const double part = now / length_;
  if (purpose_ == Purpose::latency && part < lengths.least_latency_part) return false;
  // A backlog has already grown by more than a full run would allow. An oblivious routing has no queues to settle.
  constexpr double slack = 1 - required_share;
  if (1 - found.senders.share > slack / part) return true;
  const double settled_part = fabric_.rules.paths.algorithm().is_oblivious() ? 1 : std::min(1.0, now / usual_length_);
  if (1 - found.links.plain_share > slack / settled_part) return true;
  if (purpose_ == Purpose::refuting && found.senders.share < required_share) return true;
  if (purpose_ == Purpose::bracketing || purpose_ == Purpose::refuting) {
    return result.worst_share >= lengths.plainly_carried_share &&
           (found.senders.raw_share >= lengths.plainly_carried_raw_share || part >= lengths.provisional_part) &&
           (!is_stretched() || part >= lengths.least_thin_link_part);
  }
  return purpose_ == Purpose::latency && result.status == SimulationStatus::stable && result.latency &&
         result.latency->error <= lengths.latency_error * result.latency->mean &&
         !(is_stretched() && found.links.alike_and_full > 0);
}

Cycle Schedule::first_end() const {
  const SimulationOptions& options = fabric_.options;
  if (!is_given()) return std::llround(usual_length_ * lengths.first_part);
  return options.warmup_cycles.value_or(
      std::min<double>(usual_length_ / lengths.window_ratio, options.cycles.value_or(0)));
}

bool Schedule::is_complete(Cycle now) const {
  // A further window would be too short to be worth more than the last.
  return is_given() || now * lengths.window_ratio / 2 > length_;
}

std::optional<Cycle> Schedule::next_end(Cycle now, const Simulation& result, const Findings& found) {
  const bool warming_up = ++windows_ == 1;
  if (is_given()) {
    if (warming_up)
      return now + static_cast<Cycle>(fabric_.options.cycles.value_or(usual_length_ * (1 - 1 / lengths.window_ratio)));
    if (purpose_ == Purpose::latency || is_conclusive(now, result, found)) return std::nullopt;
    is_given_ = false;
    return std::max(2 * now, first_end());
  }
  length_ = length_for(found.links);
  const double settling = settling_cycles(found, purpose_ == Purpose::latency);
  if (!warming_up && settling == 0 && may_end_early(now, result, found)) return std::nullopt;
  const double shortfall = 1 - result.worst_share;
  const bool is_steering = fabric_.rules.reads.other_routers && shortfall > 1 - lengths.plainly_carried_share &&
                           shortfall < std::min(lengths.settling_shortfall, lengths.settling_decay * last_shortfall_);
  last_shortfall_ = shortfall;
  if (is_complete(now)) {
    const double last = std::max(settling, is_steering ? lengths.steering_lengths * (length_ + 1) : 0);
    return 2.0 * now <= std::min<double>(last, most_cycles) ? std::optional(2 * now) : std::nullopt;
  }
  double end = length_;
  while (end / lengths.window_ratio >= now * lengths.window_ratio / 2) end /= lengths.window_ratio;
  return std::llround(end);
}

}  // namespace loadline::sim
