#pragma once

#include <cstddef>

namespace loadline::lp {

/// Which method runs, and for how long.
struct SolveParameters {
  double exact_gap = 1e-7;   ///< What CLP's tolerances leave.
  double finest_gap = 3e-5;  ///< What single precision reaches with ease.
  // CLP alone takes a program that is under both.
  double small_entries = 1e4;
  std::size_t small_columns = 2000;
  // The first-order method hands over to CLP once it has spent about as long as CLP will need.
  std::size_t least_steps = 3000;
  std::size_t squared_rows_a_step = 500;
  std::size_t least_warm_up_steps = 1200;  ///< Where CLP follows in any case.
  double entries_past_simplex = 2e8;
  double most_simplex_entries = 2e9;
  double simplex_bytes_an_entry = 40;
  // Without CLP, a small program takes steps beyond the gap, so that its figures still come out round.
  double most_spare_steps = 3000;
  double spare_entries = 6e7;  ///< What those steps may visit in all.
  double entries_a_column = 20;
  /// With fewer, the bracket closes in no time, so it does even where the terminals are the limit.
  std::size_t columns_to_stop_at_terminals = 20000;
  // Past one of these, certifying takes too long to leave until a stop.
  double slow_entries = 1e9;
  std::size_t slow_rows = 50000;
  double slow_step_seconds = 0.1;
  // Generated columns have stalled if the gap is still wider than this after so many steps. Alike rows are only
  // likely to have equal prices, so they are trusted for a while.
  double stalled_gap = 0.1;
  std::size_t stalled_steps = 256;
  std::size_t last_step_on_alike_rows = 2048;
  // The search for the least load runs to its end within this work, in columns and rows. Past it, it gets a share of
  // the first stage's steps, and the first stage leaves it less of the gap.
  double second_stage_work = 1e7;
  double second_stage_steps = 0.6;
  std::size_t columns_of_a_short_search = 100000;
  double first_stage_gap = 0.5;
  double first_stage_gap_if_short = 0.75;
};
inline constexpr SolveParameters solving;

struct FirstOrderParameters {
  std::size_t steps_per_review = 16;
  std::size_t columns_per_piece = 1 << 14;
  float over_relaxation = 1.9F;
  double first_primal_weight = 2;
  double least_row_load = 0.05;  ///< Of the mean, in the diagonal steps.
  // A restart follows once the error has fallen to these shares of that at the last; the second if it has just risen.
  double sufficient_decay = 0.2;
  double necessary_decay = 0.8;
  std::size_t restarts_while_generating = 24;  ///< At least one in this share of the steps so far.
  // While the prices are steadied.
  std::size_t steady_restart_steps = 32;
  double newest_prices_share = 0.1;
};
inline constexpr FirstOrderParameters stepping;

struct PolishParameters {
  // It begins once the lower bound seems to be within so many gaps of the optimum, and the maximum utilisation is.
  double settled_gaps = 0.5;
  double widest_gaps = 30;
  double share_of_gap = 0.85;  ///< The level is this far over the lower bound.
  double growth = 1.4;         ///< Of the step size, at most.
  double share_of_safe_step = 0.9;
  float friction = 1.5F;  ///< The momentum after k steps is k / (k + friction).
  // It ends if the excess is still this share of what it was a third of its steps ago, or so many if that is more.
  double least_decay = 0.6;
  std::size_t least_steps = 8;
};
inline constexpr PolishParameters polishing;

struct BlockDescentParameters {
  double even_share = 0.3;  ///< Of the first prices, so that no row starts free.
  double first_stiffness = 60;
  double first_step = 30;       ///< For each block that there is.
  double multiplier_steps = 2;  ///< In one pass.
  /// The penalty stiffens while the split is further from the optimum than the prices are, and softens otherwise.
  double least_stiffening = 0.7;
  double most_stiffening = 2;
  /// The bound is computed when the last pass's estimate of it is within this share of the gap of being enough.
  double hope = 0.3;
  std::size_t most_passes_a_bound = 8;
  std::size_t most_passes = 1000;
};
inline constexpr BlockDescentParameters descending;

}  // namespace loadline::lp
