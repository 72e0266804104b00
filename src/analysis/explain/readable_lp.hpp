#pragma once

#include "analysis/scenario.hpp"

namespace loadline::analysis {

/// The fabric's whole LP in the CPLEX text format, with names that say what each variable and row is.
/// Throws InputError if it has more than `most_variables`, or the routing has no short list of bundles.
std::string readable_lp(const Workload& workload, const ThroughputOptions& options, std::size_t most_variables);

}  // namespace loadline::analysis
