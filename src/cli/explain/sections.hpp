#pragma once

#include "analysis/explain/explain.hpp"
#include "analysis/explain/what_if.hpp"
#include "report/report.hpp"

namespace loadline::cli {

/// Puts the parts of an explanation into sentences and tables.
struct Narrator {
  const Topology& topology;
  const ThroughputOptions& options;
  const Throughput& fabric;
  double terminal_limit;
  std::size_t most_rows;  ///< Of a table that grows with the network.
  Report& report;

  void tell_channels() const;
  void tell_flow(std::size_t flow) const;
  void tell_proof() const;
  void tell_upgrades(std::span<const analysis::Upgrade> upgrades) const;
  void tell_ladder(std::span<const analysis::Rung> rungs) const;

 private:
  /// Adds the table's first rows, and says so in its title if there are more.
  void add_head(Table table) const;
  Cell throughput_of(const analysis::Trial& trial) const;
};

}  // namespace loadline::cli
