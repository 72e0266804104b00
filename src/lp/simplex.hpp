#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/program.hpp"

namespace loadline::lp {

struct SimplexOptions {
  /// If true, CLP gets every row and every present column at once. If false, it gets the rows that are nearly full and
  /// the columns that are used or nearly cheapest at the start, and others are added as they turn out to matter.
  bool whole = false;
  /// If given, CLP minimises the total load instead, while keeping the maximum utilisation under this ceiling.
  std::optional<double> ceiling;
  /// With a ceiling and `whole`: if not empty, CLP minimises added capacity instead of the total load.
  /// `widened_by[row]` is the index of the variable that adds capacity to that row, and rows may share a variable.
  std::vector<std::uint32_t> widened_by;
};

/// Whether this build has CLP, the simplex solver.
bool has_simplex();

/// CLP's optimum. If `deadline` stops it or it fails numerically, it returns the optimum of the last round of added
/// rows and columns that it finished, or else `start`. `start` must respect the ceiling.
Point solve_by_simplex(Program& program, const Point& start, const SimplexOptions& options, const Deadline& deadline);

}  // namespace loadline::lp
