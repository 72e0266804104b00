#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/certificate.hpp"
#include "lp/goal.hpp"

// A solver for LPs with too many variables to store. It smooths the dual function, as in Nesterov's smoothing, and
// maximises that over the prices alone. The gradient of the smoothed function is the load of a feasible split, so every
// evaluation gives both a lower and an upper bound.
namespace loadline::lp {

/// Random noise is added to the cost of a detour minus the cost of the minimal path, which is a candidate set's first
/// column. It ranges from -at_tie * width to (1 - at_tie) * width, and falls in the lowest fraction x of that range
/// with chance S(x) = 3x^2 - 2x^3.
struct Noise {
  double width = 0;
  /// From 0 to 1. At equal costs, the first column gets the share 1 - S(at_tie).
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

/// The *noise error* is how much more the noisy split costs than the cheapest one. The *price error* is the rest of the
/// gap.
struct SmoothingParameters {
  double first_noise = 0.8;  ///< As a share of the mean cost of a path.
  /// If few rows have a price, most paths cost 0 and that mean is too low. The mean that `first_noise` uses is at least
  /// this share of the highest price.
  double mean_cost_floor = 0.05;
  double noise_reduction = 0.5;  ///< The noise is lowered or raised by at most this factor at a time.
  /// The allowed noise error, as a share of the requested gap.
  double noise_share_of_gap = 0.55;
  /// The noise is lowered once the price error is under this many times the noise error.
  double price_error_to_noise_error = 10;
  // It is raised after `most_steps_with_little_noise` with a noise error under `little_noise` times the allowed one.
  double little_noise = 0.25;
  std::size_t most_steps_with_little_noise = 10;

  // `Noise::at_tie` moves at most once: after `evaluations_before_moving_tie`, if the noise error is over the allowed
  // one, and it would move by at least `least_tie_move`.
  std::size_t evaluations_before_moving_tie = 6;
  double least_tie_move = 0.2;
  double widening_after_moving_tie = 4;  ///< The noise's width is then multiplied by this.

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

  // With a sample, steps run in rounds, and each round ends with one evaluation of the whole program. A round ends when
  // the estimated gap has shrunk `gap_reduction_per_round` times (in a cold start's first round, to `first_round_gap`),
  // or after `most_evaluations_per_round`.
  double gap_reduction_per_round = 8;
  double first_round_gap = 0.01;
  std::size_t most_evaluations_per_round = 150;
  /// Each row's sampled load is corrected by an offset plus a slope times the change in its price. Every round updates
  /// the offset. It updates the slope only if the price moved over this many times the root mean square of all the
  /// moves.
  double outlying_move = 2.5;
  /// After so many rounds in a row that fail to cut the gap by a tenth, only the whole program is used.
  std::size_t most_fruitless_rounds = 3;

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
  /// If set, the first column wins every tie. Traffic then stays on its minimal path even when a detour also costs 0,
  /// so most prices can stay 0.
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
/// Throws Stopped if the deadline comes before any bounds are certified. If `start` lacks weights or noise, defaults
/// are used.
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
