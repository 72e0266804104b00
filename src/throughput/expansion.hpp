#pragma once

#include "core/deadline.hpp"
#include "loadline/throughput.hpp"
#include "topology/links.hpp"

namespace loadline::throughput {

/// Capacity to add so that the fabric carries a target. Both directions of a link gain alike, and count once.
struct Expansion {
  std::vector<topology::Link> links;
  std::vector<double> added;  ///< For each link. A routing that then reaches the target was found.
  double total = HUGE_VAL;
  std::optional<double> lower_bound;  ///< On the total, proved by dual prices. Empty if the LP was a sample.
};

/// The least such capacity, with the paths as they are. CLP finds it exactly, except for large cases of `Model::draw`,
/// which get at most `most_steps` of a gradient method. After the deadline it returns the best so far.
Expansion least_added_capacity(const Topology& network, const Demand& demand, const ThroughputOptions& options,
                               double target, std::size_t most_steps, const Deadline& deadline);

}  // namespace loadline::throughput
