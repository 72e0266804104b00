// The entry to this module: chooses among symmetry reduction, PDHG and CLP, and runs them.
#pragma once

#include <memory>
#include <string>

#include "core/deadline.hpp"
#include "lp/certificate.hpp"
#include "lp/goal.hpp"
#include "lp/pdhg.hpp"
#include "lp/symmetry.hpp"

namespace loadline::lp {

enum class Method { automatic, simplex, first_order };

struct SolveOptions {
  Method method = Method::automatic;
  bool tries_symmetry = true;    ///< Whether `Method::automatic` looks for a smaller, equivalent LP.
  const Point* start = nullptr;  ///< A warm start for PDHG.
  /// If `start` is the solution of a similar LP, set this to the step sizes with which that solve ended.
  std::optional<StepSizes> step_sizes;
  /// Receives a certificate before CLP runs, and now and then if the LP is so large that certifying would delay an
  /// interrupt.
  std::function<void(Certificate)> on_checkpoint;
  Parameters parameters;
};

struct Solution {
  Certificate certificate;  ///< It meets the goal unless the deadline came first, or CLP failed numerically.
  std::string solver;       ///< The algorithms that were chosen, such as "symmetry+first-order".
  std::size_t steps = 0;    ///< The steps that PDHG took.
  std::optional<StepSizes> step_sizes;  ///< PDHG's last ones, if it ran on the whole LP.
  /// If symmetry was used: the reduced LP and its solution.
  std::shared_ptr<Quotient> quotient;
  Point quotient_point;
};

Solution solve(Program& program, const Goal& goal, const Deadline& deadline, const SolveOptions& options = {});

/// Solves the reduced LP of `partition`, and certifies the answer on the whole LP. Returns nothing if the answer then
/// misses the goal before the deadline, as it does when the partition is wrong.
std::optional<Solution> solve_quotient(Program& program, Partition partition, const Goal& goal,
                                       const Deadline& deadline, const SolveOptions& options = {});

struct LeastLoadSplit {
  std::vector<double> shares;
  bool converged = true;  ///< False if PDHG ended early, so that less total load may be possible.
};

/// Starts from `solution`, and looks for the split with the least total load. If columns are generated on the way,
/// the solution's shares are renumbered to match.
LeastLoadSplit minimise_load(Program& program, Solution& solution, const LoadGoal& goal, const Deadline& deadline,
                             const SolveOptions& options = {});

}  // namespace loadline::lp
