#pragma once

#include "analysis/improve/search.hpp"
#include "loadline/traffic.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

/// Simulated annealing over placements, on the loads of the routing's own routes or else of its minimal paths.
/// `demand` is the job's traffic with rank r on `hosts[r]`, and all of `hosts` must reach each other. Each result is
/// those hosts in another order: first the one with the lowest peak load, then the one with the lowest sum of squares.
std::vector<std::vector<TerminalId>> search_placements(const Topology& network, const routing::Paths& paths,
                                                       const Demand& demand, std::span<const TerminalId> hosts,
                                                       const Search& search);

}  // namespace loadline::analysis
