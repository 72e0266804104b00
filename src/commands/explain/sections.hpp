#pragma once

#include "analysis/explain/explain.hpp"
#include "analysis/explain/what_if.hpp"
#include "commands/fabric/names.hpp"
#include "commands/invocation.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::commands {

/// Puts the parts of an explanation into sentences and tables.
struct Narrator {
  const analysis::Workload& workload;
  const ThroughputOptions& options;
  const Throughput& fabric;  ///< Solved for the fabric alone.
  Report& report;
  const Topology& topology = workload.topology;
  traffic::TerminalLimit terminal = traffic::terminal_limit(topology, workload.demand);

  /// The loads at which the network, the NICs and the scale-up ports are full, and which comes first. It adds nothing
  /// where the hosts have one port each and the network has no unit.
  void tell_limits() const;
  /// Sets the throughput now beside that of adaptive minimal routing and the optimum, and names the cables that make
  /// the difference. Returns false if a stop came first.
  bool tell_gain(const Deadline& deadline) const;
  void tell_channels() const;
  void tell_flow(std::size_t flow) const;
  void tell_proof() const;
  void tell_upgrades(std::span<const analysis::Upgrade> upgrades) const;
  void tell_ladder(std::span<const analysis::Rung> rungs) const;

 private:
  Cell throughput_of(const analysis::Trial& trial) const;
};

}  // namespace loadline::commands
