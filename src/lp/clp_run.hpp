#pragma once

#include <memory>

#include "core/deadline.hpp"

class ClpSimplex;

namespace loadline::lp {

inline constexpr double clp_tolerance = 1e-9;

enum class ClpMethod { from_values, primal, dual };

/// Whether CLP reached the optimum. After a stop, the caller must not touch `clp` again.
bool run_to_optimum(const std::shared_ptr<ClpSimplex>& clp, ClpMethod method, const Deadline& deadline);

}  // namespace loadline::lp
