#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "loadline/simulate.hpp"

namespace loadline::latency {

/// A channel, or after all of those, a terminal's ejection port.
using LinkId = std::uint32_t;

/// The network's links, and the timing of the simulator's router, in cycles.
struct Fabric {
  Topology topology;
  RouterConfig router;
  std::vector<std::uint32_t> latencies;  ///< Of each channel.

  static constexpr double injection_cycles = 2;

  LinkId links() const { return topology.channels().size() + topology.terminals().size(); }
  LinkId ejection(TerminalId terminal) const { return topology.channels().size() + terminal; }
  bool is_channel(LinkId link) const { return link < latencies.size(); }
  double latency(LinkId link) const { return is_channel(link) ? latencies[link] : 1; }
  double capacity(LinkId link) const {
    return is_channel(link) ? topology.channels()[link].capacity : topology.terminals()[link - latencies.size()].speed;
  }

  /// A head passes VC allocation, switch allocation and the switch; the other flits skip the first.
  double head_cycles(LinkId link) const { return std::ceil(3 / router.speedup) + latency(link); }
  double body_cycles(LinkId link) const { return std::ceil(2 / router.speedup) + latency(link); }
  /// From one use of a buffer slot to the next.
  double round_trip(LinkId link) const { return body_cycles(link) + 1 + latency(link); }
  /// What a head loses on each hop to the flits behind it.
  double head_lag() const { return std::ceil(3 / router.speedup) - std::ceil(2 / router.speedup); }
  /// For how long that stops those flits, once their buffer is full.
  double head_stall() const { return router.buffer_flits <= round_trip(ejection(0)) ? head_lag() : 0; }
  /// How many hops ahead of a link the head can be while the tail has still to cross it.
  std::uint32_t reach() const { return (router.packet_flits - 1) / router.buffer_flits; }
  /// How long a lone packet takes to cross: its flits, and a wait for credits after each full buffer.
  double cycles_alone(LinkId link) const {
    const double credit_waits = reach() * std::max(0.0, round_trip(link) - router.buffer_flits);
    return std::max(router.packet_flits + credit_waits, router.packet_flits / capacity(link));
  }
};

}  // namespace loadline::latency
