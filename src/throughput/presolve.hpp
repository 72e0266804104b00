#pragma once

#include "throughput/formulation.hpp"

namespace loadline::throughput {

/// Equal prices on the channels whose utilisation is at least `least_utilisation`, with price times capacity summing
/// to 1.
std::vector<double> prices_on_fullest(std::span<const double> loads, std::span<const double> capacities,
                                      double least_utilisation);

/// The presolve. Every adaptive routing may route minimally, and none can beat a cut or the cheapest paths of any kind.
/// `bounds` must describe minimal routing. This raises their lower bound by such arguments, the cheapest first, until
/// they meet the goal. It never lists the flows.
void bound_minimal_routing(const Problem& problem, std::span<const double> capacities, const lp::Goal& goal,
                           Bounds& bounds);

}  // namespace loadline::throughput
