#pragma once

#include <string_view>

#include "loadline/throughput.hpp"

namespace loadline::analysis {

/// Whether the traffic argument is `worst-case[:key=value,...]` and no mix.
bool is_worst_case(std::string_view spec);

/// The permutation that is worst for an oblivious routing, or the worst known traffic for an adaptive one. Its
/// notes say which. If `control` stops the search, it is the worst so far, and the notes say that too.
Demand worst_case_traffic(const Topology& topology, std::string_view spec, const ThroughputOptions& options,
                          const RunControl& control = {});

}  // namespace loadline::analysis
