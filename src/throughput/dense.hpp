#pragma once

#include "lp/solve.hpp"
#include "throughput/bracket.hpp"
#include "throughput/problem.hpp"

namespace loadline::throughput {

/// Improves `best`, which describes `min`, without one LP of all the flows: by a working set while few flows want to
/// leave their minimal paths, and then by blocks. Returns false if neither reaches the goal.
bool solve_dense(const Problem& problem, const Bundling& bundling, const lp::Goal& goal, const Deadline& deadline,
                 Bracket& best);

}  // namespace loadline::throughput
