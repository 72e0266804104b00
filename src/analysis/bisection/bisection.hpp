#pragma once

#include "core/deadline.hpp"
#include "loadline/topology.hpp"

namespace loadline::analysis {

/// Bounds on the least capacity that leads one way between two halves of the terminals. Terminals with one port stay
/// with their routers, except for the fewest that make the halves equal. A port between the two sides counts as cut.
struct Bisection {
  double at_least = 0;            ///< Proved by a flow.
  std::optional<double> at_most;  ///< A cut that was found.
  bool stopped = false;           ///< The bounds still hold.
};

/// Throws InputError if the network is past the size limit.
Bisection find_bisection(const Topology& network, const Deadline& deadline);

/// Marks routers that hold as many terminals as whole routers can without passing half of all, and that have little
/// capacity to the others. This is a heuristic. Throws Stopped.
std::vector<bool> smaller_half(const Topology& network);
/// From the marked routers to the others or back, whichever is less.
double capacity_across(const Topology& network, const std::vector<bool>& inside);

}  // namespace loadline::analysis
