#pragma once

#include "analysis/explain/explain.hpp"
#include "analysis/explain/what_if.hpp"
#include "loadline/report.hpp"

namespace loadline::commands {

/// Puts the parts of an explanation into sentences and tables.
struct Narrator {
  const Topology& topology;
  const ThroughputOptions& options;
  const Throughput& fabric;
  double terminal_limit;
  Report& report;

  void tell_channels() const;
  void tell_flow(std::size_t flow) const;
  void tell_proof() const;
  void tell_upgrades(std::span<const analysis::Upgrade> upgrades) const;
  void tell_ladder(std::span<const analysis::Rung> rungs) const;

 private:
  Cell throughput_of(const analysis::Trial& trial) const;
};

}  // namespace loadline::commands
