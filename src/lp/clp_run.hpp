#pragma once

#include <memory>

#include "core/deadline.hpp"

class ClpSimplex;

namespace loadline::lp {

inline constexpr double clp_tolerance = 1e-9;

/// `from_values` is the primal simplex method, started from the columns' values and not from a basis.
enum class ClpMethod { from_values, primal, dual };

/// Returns whether CLP reached the optimum, in which case `clp` holds its basis, column values and row prices.
/// After false, do not use `clp` again: another thread may still be finishing a factorisation in it.
bool run_to_optimum(const std::shared_ptr<ClpSimplex>& clp, ClpMethod method, const Deadline& deadline);

}  // namespace loadline::lp
