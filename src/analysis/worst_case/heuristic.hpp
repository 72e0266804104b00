#pragma once

#include "analysis/worst_case/hosts.hpp"
#include "loadline/throughput.hpp"
#include "traffic/patterns/pattern.hpp"

namespace loadline::analysis {

/// Nothing if the pattern does not fit the network.
std::optional<Demand> classic_pattern(const Topology& topology, const std::string& name);

/// The permutation whose shortest paths have the most hops in all. Throws Stopped.
std::vector<Rate> longest_matching(const Topology& topology, const Hosts& hosts, const Deadline& deadline);

/// Bad traffic for an adaptive routing: the worst of the longest matching, the classic patterns that fit the network,
/// the permutation that is worst for `min`, and `search_steps` further permutations from a local search.
/// It keeps the worst so far in `worst`, and returns a sentence that says what that is. Throws Stopped.
std::string find_bad_traffic(const Topology& topology, const Hosts& hosts, const ThroughputOptions& options,
                             std::uint32_t search_steps, const Deadline& deadline, traffic::Job& worst);

}  // namespace loadline::analysis
