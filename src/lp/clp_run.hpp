#pragma once

#include "core/deadline.hpp"

class ClpSimplex;

namespace loadline::lp {

inline constexpr double clp_tolerance = 1e-9;

enum class ClpMethod { from_values, primal, dual };

/// Whether CLP reached the optimum. Then `clp` holds its basis, column values and row prices. Nothing runs on after it.
bool run_to_optimum(ClpSimplex& clp, ClpMethod method, const Deadline& deadline);

}  // namespace loadline::lp
