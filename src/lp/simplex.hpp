#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/program.hpp"

namespace loadline::lp {

struct SimplexPlan {
  /// Give CLP every row and present column. Otherwise it gets those that matter at `start`, and the rest on demand.
  bool whole = false;
  /// Minimise the total load instead of the maximum utilisation, keeping each row under ceiling times capacity.
  std::optional<double> ceiling;
};

/// Whether this build has CLP.
bool has_simplex();

/// CLP's optimum, or the point that it had reached when `deadline` stopped it. `start` must keep under any ceiling.
Point solve_by_simplex(Program& program, const Point& start, const SimplexPlan& plan, const Deadline& deadline);

}  // namespace loadline::lp
