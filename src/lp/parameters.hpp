// The tuning constants of the LP solver. They are passed by value, so a test can reach any branch with a small LP.
#pragma once

#include <cstddef>

namespace loadline::lp {

/// The relative gap that remains at CLP's optimum, because of its tolerances.
inline constexpr double exact_gap = 1e-7;
/// The smallest relative gap that PDHG reaches easily in single precision. Smaller gaps need CLP.
inline constexpr double least_pdhg_gap = 3e-5;

/// Which algorithm solves an LP, and for how many steps. An "entry" is a nonzero of the LP's matrix.
struct PlanParameters {
  // CLP alone solves an LP that is under both of these sizes.
  double small_lp_entries = 1e4;
  std::size_t small_lp_columns = 2000;
  // PDHG hands over to CLP once it has run about as long as CLP would: base + factor * rows^2 steps.
  std::size_t handover_base_steps = 3000;
  double handover_steps_per_squared_row = 0.002;
  double most_handover_entries = 2e8;  ///< A larger LP goes to CLP only if the gap needs that.
  /// When the gap needs CLP anyway, PDHG first finds it a warm start in this many steps, or rows / 2 if that is more.
  std::size_t warm_start_steps = 1200;
  // A build without CLP takes extra steps on a small LP after the gap has closed, so that an optimum of 0.5 prints as
  // 0.5 and not as 0.4997.
  double most_extra_steps = 3000;
  double most_extra_entries = 6e7;  ///< The entries that those steps may visit in all.
  // The search for the least total load may take load_search_work / (rows + columns) steps, or load_search_step_share
  // times the first solve's steps if that is more.
  double load_search_work = 1e7;
  double load_search_step_share = 0.6;
};

/// Certifying a large LP is too slow to do after an interrupt, so it is done ahead of time. These say when.
struct CheckpointParameters {
  // The starting point is certified on an LP that is over either size.
  double large_lp_entries = 1e9;
  std::size_t large_lp_rows = 50000;
  double slow_step_seconds = 0.1;  ///< If steps take longer, the point is certified after 16, 32, 64, ... of them.
};

struct PolishParameters {
  // With g the requested gap, polishing starts when both of these hold:
  //   estimated optimum   < lower bound * (1 + estimate_gap_multiple * g)
  //   maximum utilisation < lower bound * (1 + utilisation_gap_multiple * g)
  double estimate_gap_multiple = 0.5;
  double utilisation_gap_multiple = 30;
  double target_share_of_gap = 0.85;  ///< The target utilisation is this share of the gap above the lower bound.
  double most_step_growth = 1.4;
  double share_of_safe_step = 0.9;
  float friction = 1.5F;  ///< The momentum after k steps is k / (k + friction).
  // Polishing has stalled if, over a recent window, the overload has not fallen below `stalled_ratio` times its earlier
  // value. The window is the last third of the steps, and at least `least_window_steps`.
  double stalled_ratio = 0.6;
  std::size_t least_window_steps = 8;
};

struct PdhgParameters {
  std::size_t steps_per_review = 16;  ///< A review updates the bounds and decides whether to restart.
  float over_relaxation = 1.9F;
  double first_primal_weight = 2;
  // As in PDLP, it restarts when the error has fallen to `sufficient_decay` times the error at the last restart, or
  // to `necessary_decay` times that error and has just risen, or once half of all the steps have come since the last
  // restart.
  double sufficient_decay = 0.2;
  double necessary_decay = 0.8;
  /// With column generation, the interval between restarts is instead the number of steps so far divided by this.
  std::size_t generation_restart_divisor = 48;
  // After so many steps, column generation also uses a moving average of the prices, and restarts less often.
  std::size_t steps_before_stabilising = 80;
  std::size_t stabilised_restart_steps = 32;
  double moving_average_weight = 0.2;  ///< The weight of the newest prices.
  PolishParameters polish;
};

struct Parameters {
  PlanParameters plan;
  CheckpointParameters checkpoints;
  PdhgParameters pdhg;
};

}  // namespace loadline::lp
