#pragma once

#include "analysis/improve/search.hpp"
#include "analysis/scenario.hpp"

namespace loadline::analysis {

struct ImprovedPlacement {
  Improvement throughput;
  std::vector<TerminalId> hosts;  ///< By rank.
  std::size_t offered_hosts = 0;
  std::size_t moved = 0;  ///< The ranks whose host has changed.
  Throughput before;
  Throughput after;
};

/// A host for each rank of the scenario's traffic, from those that its placement lists or else from all. It is no worse
/// than the first of those hosts in order. Throws InputError if the traffic does not depend on a placement.
ImprovedPlacement improve_placement(const Topology& network, Scenario scenario, const Search& search);

}  // namespace loadline::analysis
