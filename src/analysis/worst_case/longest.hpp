#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "loadline/throughput.hpp"

// Bad permutations for adaptive routings. Both throw Stopped.
namespace loadline::analysis {

/// The permutation whose shortest paths have the most hops in all.
std::vector<Rate> longest_matching(const Topology& topology, const Hosts& hosts, const Deadline& deadline);

/// Solves `steps` other permutations, and leaves in `worst` the one with the lowest throughput so far. Returns the
/// throughput that it ends with over the one that it began with.
double worsen(const Topology& topology, const Hosts& hosts, const ThroughputOptions& options, std::uint32_t steps,
              const Deadline& deadline, std::vector<Rate>& worst);

}  // namespace loadline::analysis
