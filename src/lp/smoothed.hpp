#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/certificate.hpp"
#include "lp/goal.hpp"

// A solver for LPs with too many variables to store. It smooths the dual function, as in Nesterov's smoothing, and
// maximises that over the prices alone. The gradient of the smoothed function is the load of a feasible split, so every
// evaluation gives both a lower and an upper bound.
namespace loadline::lp {

/// Noise is added to the difference in cost between a candidate set's first column, which is its minimal path, and
/// another. It spans an interval of length `width`.
struct Noise {
  double width = 0;
  /// Where 0 lies in that interval. The first column wins every tie if this is 0, half of them at 0.5, and none at 1.
  double at_tie = 0.5;
};

/// A split that is defined by a rule and never stored: in each candidate set, traffic takes the column that is the
/// cheapest at these weights after the noise.
struct NoisyChoice {
  std::vector<double> weights;
  Noise noise;
};

/// Evaluates the smoothed dual function and its gradient.
class SmoothedProgram {
 public:
  struct Response {
    std::vector<double> loads;    ///< The loads of the noisy choice, which is a feasible split.
    double least_cost = 0;        ///< The cost of the cheapest choices, with no noise, which proves a bound.
    double minimal_fraction = 1;  ///< The share of the traffic on minimal paths.
  };

  virtual ~SmoothedProgram() = default;
  /// Works in single precision unless `precise`.
  virtual Response respond(const NoisyChoice& choice, bool precise) = 0;
};

struct SmoothingParameters {
  double first_noise = 0.8;  ///< As a share of the mean cost of a path.
  /// If few rows have a price, most paths cost 0, and the mean understates the paths that matter. So it is taken as at
  /// least this share of the highest price.
  double mean_cost_floor = 0.05;
  double noise_reduction = 0.5;  ///< The noise is lowered by at most this factor at a time.
  /// The noise's allowance: the share of the requested gap that it may cause.
  double noise_share_of_gap = 0.55;
  /// The noise is lowered once the gap due to the prices is under this many times the gap due to the noise.
  double price_error_to_noise_error = 10;
  // It is raised once its error has stayed under `little_noise` times its allowance for `most_steps_with_little_noise`.
  double little_noise = 0.25;
  std::size_t most_steps_with_little_noise = 10;

  // `Noise::at_tie` is moved at most once, when the first three of these allow it.
  std::size_t evaluations_before_moving_tie = 6;
  double noise_excess_to_move_tie = 3;  ///< The noise's error must be over this many times its allowance.
  double least_tie_move = 0.2;
  double widening_after_moving_tie = 3;  ///< The noise's width is then multiplied by this.

  // A row's first step size is first_step * noise / traffic. Its traffic is estimated as its capacity times the
  // price-weighted mean utilisation, plus weight_of_first_loads times its entry in `SmoothedLp::first_loads`.
  double first_step = 0.15;
  double weight_of_first_loads = 0.2;
  std::size_t lbfgs_memory = 12;
  /// A step may overshoot the minimum, if its final upward slope is at most this share of its initial downward slope.
  double most_overshoot = 0.8;
  int most_backtracks = 24;
  double least_single_precision_gap = 2e-4;
  std::size_t most_evaluations = 20000;

  // With a sample, the whole program is evaluated once a round. A round ends when the corrected sample's gap has fallen
  // by this factor, or after so many steps.
  double gap_reduction_per_round = 8;
  double first_round_gap = 0.01;
  std::size_t most_steps_per_round = 150;
  /// If a row's price moved by over this many times the root mean square of all the moves in a round, the slope of
  /// its correction is updated too.
  double outlying_move = 2.5;
  std::size_t most_fruitless_rounds = 3;  ///< After these, only the whole program is used.

  // The search for the least total load.
  double first_mean_price = 10;  ///< The starting prices are scaled to this load-weighted mean. A hop costs 1.
  std::size_t extra_evaluations_for_least_load = 60;
};

struct SmoothedLp {
  std::span<const double> capacities;
  double total_rate = 0;
  /// The loads when every choice goes to its first column. A row's curvature is about proportional to the traffic that
  /// may cross it, so these precondition the search.
  std::span<const double> first_loads;
  SmoothedProgram* whole = nullptr;
  /// Optional: a much cheaper estimate of `whole`. Most steps then use it, corrected by the latest evaluation of
  /// `whole` as in SVRG (stochastic variance-reduced gradient). The bounds always come from `whole`.
  SmoothedProgram* sample = nullptr;
  /// If set, the first column wins every tie. Rows that are not full then keep a price of 0.
  bool ties_go_to_first = false;
  SmoothingParameters parameters;
};

struct SmoothedSolution {
  Certificate certificate;  ///< It has no shares.
  NoisyChoice choice;       ///< The split that reaches the certificate's utilisation. It also serves as a warm start.
  double minimal_fraction = 1;
  bool stopped = false;  ///< The goal was not met, as the search stalled or reached the deadline or `most_evaluations`.
  std::size_t steps = 0;
};

/// Minimises the maximum utilisation by projected L-BFGS on the prices, and lowers the noise until the goal is met.
/// Throws Stopped if the deadline comes before any bounds are certified. `start` may have no weights, or no noise.
SmoothedSolution solve_smoothed(const SmoothedLp& lp, const Goal& goal, const Deadline& deadline,
                                NoisyChoice start = {});

struct LighterSplit {
  NoisyChoice choice;
  SmoothedProgram::Response response;
};

struct LoadSearch {
  std::optional<LighterSplit>
      found;               ///< In double precision. Empty if no split had less total load than the solution's.
  bool converged = false;  ///< The least total load was reached to within three times the gap.
};

/// Searches for the least total load, in about as many steps as `solution` took.
LoadSearch minimise_load(const SmoothedLp& lp, const SmoothedSolution& solution, const LoadGoal& goal,
                         const Deadline& deadline);

}  // namespace loadline::lp
