#pragma once

#include <optional>
#include <vector>

#include "collective/schedule/schedule.hpp"
#include "core/settings.hpp"
#include "traffic/ports.hpp"

namespace loadline::collective {

struct Costs {
  double bandwidth = 12.5e9;    ///< Bytes per second through a channel of capacity 1, or a port of speed 1.
  double hop_latency = 100e-9;  ///< Seconds for each router that a message passes, with the link that leaves it.
  double overhead = 500e-9;     ///< Seconds of a rank's processor for each message that it sends or receives.
  double reduce_time = 50e-12;  ///< Seconds of a rank's processor for each byte that it reduces.

  /// Of a path that crosses `hops` channels.
  double latency(double hops) const { return (hops + 1) * hop_latency; }
  double receive_time(std::uint64_t bytes, bool combines) const {
    return overhead + (combines ? bytes * reduce_time : 0);
  }
};

/// The bytes of a message that travel between two ports.
struct Leg {
  TerminalId from = 0;
  TerminalId to = 0;
  double bytes = 0;
};

/// Ranks on a network. For one thread.
class Job {
 public:
  Job(Topology network, std::vector<TerminalId> rank_hosts, Costs job_costs = {});

  Topology hosts;                     ///< The network as the user gave it.
  Topology topology;                  ///< The same with each port as a terminal, which is what the timing sees.
  std::vector<TerminalId> terminals;  ///< Each rank's host.
  Costs costs;

  /// The call's schedule for where these ranks are.
  Schedule schedule(const Call& call) const;
  RouterId router(TerminalId port) const { return topology.terminals()[port].router; }
  /// In bytes per second.
  double port_rate(TerminalId port) const { return topology.terminals()[port].speed * costs.bandwidth; }
  double channel_rate(ChannelId channel) const { return topology.channels()[channel].capacity * costs.bandwidth; }
  /// Appends the legs of a message, which all start together, and returns whether it passes through a relay.
  /// Throws InputError if the two ranks are not connected.
  bool add_legs(Rank source, Rank destination, double bytes, std::vector<Leg>& legs) const;

 private:
  mutable std::optional<traffic::PortRule> port_rule_;  ///< If some host has several ports.
};

/// placement, bandwidth-gbps, hop-latency-ns, overhead-ns, reduce-ns-per-byte.
std::vector<Parameter> job_parameters();
/// Throws InputError if a setting is wrong, or some ranks of a group cannot reach each other.
Job job_from(const Settings& settings, const Topology& topology, const Call& call, std::uint64_t seed);

}  // namespace loadline::collective
