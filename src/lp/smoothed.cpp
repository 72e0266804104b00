#include "lp/smoothed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "lp/lbfgs.hpp"
#include "lp/progress.hpp"

namespace loadline::lp {
namespace {

using Response = SmoothedProgram::Response;

double inner_product(std::span<const double> first, std::span<const double> second) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < first.size(); ++at) sum += first[at] * second[at];
  return sum;
}

/// Maximises the smoothed least cost g, by minimising u (c'y)^2 / 2 - g(y) over the prices y >= 0. Here c is the
/// capacities and u only sets the scale of y. The squared term stands in for the constraint c'y = 1. At
/// the minimum, no row's utilisation is over u c'y, and every row with a positive price is at that level. Given a
/// ceiling on the utilisation, it minimises ceiling c'y - g(1 + y), which is the dual of the least total load.
class DualAscent {
 public:
  /// A noise of no width in `start` asks for the default.
  DualAscent(const SmoothedLp& lp, NoisyChoice start, const Goal& goal, std::optional<double> ceiling)
      : lp_(lp),
        tuning_(lp.parameters),
        goal_(goal),
        ceiling_(ceiling),
        is_on_sample_(lp.sample != nullptr),
        // With a sample and a wide gap, the whole program is evaluated only a few times, so each time uses double
        // precision and no separate certificate is needed.
        is_precise_((is_on_sample_ && goal.gap > tuning_.first_round_gap / 2) ||
                    goal.gap < tuning_.least_single_precision_gap),
        noise_(start.noise),
        round_gap_(start.noise.width > 0 && !ceiling ? HUGE_VAL : std::max(tuning_.first_round_gap, goal.gap)),
        corrections_(is_on_sample_ ? lp.capacities.size() : 0) {
    if (noise_.width == 0) {
      const double mean_cost = inner_product(start.weights, lp.first_loads) / lp.total_rate;
      noise_ = {tuning_.first_noise * std::max(mean_cost, tuning_.mean_cost_floor * std::ranges::max(start.weights))};
    }
    if (lp.ties_go_to_first) noise_.at_tie = 0;
    now_ = evaluate(std::move(start.weights));
    set_u();
    restart_search();
  }

  /// Adjusts the noise, checks the sample against the whole program, or moves the prices.
  void step() {
    if (is_on_sample_ && is_round_over()) return end_round();
    const double noise_excess = now_.noise_error / (tuning_.noise_share_of_gap * goal_.gap * now_.split_cost);
    if (noise_excess > 1 && move_tie()) return;
    // The noise error falls with the square of the noise, and less noise than is needed would only slow the search.
    if (noise_excess > 1 && price_error(now_) < tuning_.price_error_to_noise_error * now_.noise_error)
      return scale_noise(std::max(tuning_.noise_reduction, 0.85 / std::sqrt(noise_excess)));
    // If the noise error stays far below what is allowed, raise the noise: a smoother function converges faster.
    steps_with_little_noise_ = noise_excess < tuning_.little_noise && !ceiling_ ? steps_with_little_noise_ + 1 : 0;
    if (steps_with_little_noise_ > tuning_.most_steps_with_little_noise)
      return scale_noise(1 / tuning_.noise_reduction);
    if (move_prices()) return;
    // The line search failed. First drop the L-BFGS memory, then use the whole program in double precision, then give
    // up.
    if (search_->forget()) return restart_search();
    stalled = !is_on_sample_ && is_precise_;
    is_on_sample_ = false;
    is_precise_ = true;
    now_ = evaluate(std::move(now_.prices));
  }

  bool is_precise() const { return is_precise_; }
  /// Makes sure that the whole program has been evaluated at least once.
  void require_bounds() {
    if (best.choice.weights.empty()) end_round();
  }

  double allowed = 0;  ///< Under a ceiling, the highest utilisation that `best` may have.
  std::size_t evaluations = 0;
  bool stalled = false;
  // The best bounds so far, from the whole program. Under a ceiling they are total loads, and otherwise utilisations.
  double upper_bound = HUGE_VAL, lower_bound = 0;
  LighterSplit best;
  std::vector<double> best_prices;

 private:
  struct Evaluation {
    std::vector<double> prices, loads;
    double minimal_fraction = 1, max_utilisation = 0;
    double capacity_value = 0;  // The prices times the capacities.
    double split_cost = 0;      // The weights times the loads.
    double noise_error = 0;     // How much more that is than the cheapest choices would pay.
  };

  /// A linear correction to a row's sampled load. `price` is the row's price when the last round ended. At that price,
  /// the sampled load plus the correction equals the exact load.
  struct Correction {
    double price = 0, load = 0, slope = 0;
    double at(double new_price) const { return load + slope * (new_price - price); }
  };

  Evaluation evaluate(std::vector<double> prices, bool on_whole = false) {
    on_whole |= !is_on_sample_;
    NoisyChoice choice{prices, noise_};
    for (double& weight : choice.weights) weight += ceiling_ ? 1 : 0;
    Response response = on_whole ? lp_.whole->respond(choice, is_precise_) : lp_.sample->respond(choice, false);
    ++evaluations;
    Evaluation found{std::move(prices), response.loads, response.minimal_fraction};
    found.noise_error = inner_product(choice.weights, found.loads) - response.least_cost;
    for (std::size_t row = 0; row < corrections_.size() && !on_whole; ++row)
      found.loads[row] += corrections_[row].at(found.prices[row]);
    found.max_utilisation = max_utilisation_of(found.loads, lp_.capacities);
    found.capacity_value = inner_product(found.prices, lp_.capacities);
    found.split_cost = inner_product(choice.weights, found.loads);
    if (on_whole) record_bounds(found, {std::move(choice), std::move(response)});
    return found;
  }

  void record_bounds(const Evaluation& point, LighterSplit split) {
    const double cost = split.response.least_cost;
    const double proved = ceiling_ ? cost - *ceiling_ * point.capacity_value : cost / point.capacity_value;
    if (proved > lower_bound) {
      lower_bound = proved;
      best_prices = point.prices;
    }
    if (ceiling_ && point.max_utilisation > allowed) return;
    const double own = ceiling_ ? std::reduce(point.loads.begin(), point.loads.end()) : point.max_utilisation;
    if (own >= upper_bound) return;
    upper_bound = own;
    best = std::move(split);
  }

  /// At the optimum, a minimal path and a detour often cost the same, and centred noise splits such ties evenly. If
  /// nearly all traffic should take one kind of path, only a very narrow noise comes close to that. So this shifts the
  /// noise so that the minimal path wins the share `minimal_fraction` of ties, and then widens it. Returns whether it
  /// did.
  bool move_tie() {
    // Solves 1 - S(at_tie) = minimal_fraction, with the S of `Noise`.
    const double at_tie = 0.5 - std::sin(std::asin(std::clamp(2 * now_.minimal_fraction - 1, -1.0, 1.0)) / 3);
    if (ceiling_ || noise_.at_tie != Noise().at_tie || evaluations < tuning_.evaluations_before_moving_tie ||
        std::abs(at_tie - noise_.at_tie) < tuning_.least_tie_move)
      return false;
    noise_.at_tie = at_tie;
    scale_noise(tuning_.widening_after_moving_tie);
    return true;
  }

  void scale_noise(double factor) {
    steps_with_little_noise_ = 0;
    noise_.width *= factor;
    search_->scale(factor);  // The curvature is inversely proportional to the noise.
    now_ = evaluate(std::move(now_.prices));
    set_u();
  }

  /// The part of the gap that better prices would close at this noise.
  double price_error(const Evaluation& point) const {
    if (!ceiling_) return point.max_utilisation * point.capacity_value - point.split_cost;
    const double overload = std::max(0.0, point.max_utilisation / *ceiling_ - 1);
    return *ceiling_ * point.capacity_value - inner_product(point.prices, point.loads) + overload * point.split_cost;
  }
  double gap_at(const Evaluation& point) const {
    return (price_error(point) + point.noise_error) / (point.split_cost - point.noise_error);
  }

  /// Sets u so that the prices stay about as large as they are now.
  void set_u() { u_ = now_.split_cost / (now_.capacity_value * now_.capacity_value); }

  void restart_search() {
    std::vector<float> inverse_curvatures;
    const double level = now_.split_cost / now_.capacity_value;
    for (std::size_t row = 0; row < lp_.capacities.size(); ++row) {
      const double traffic = tuning_.weight_of_first_loads * lp_.first_loads[row] + level * lp_.capacities[row];
      inverse_curvatures.push_back(static_cast<float>(tuning_.first_step * noise_.width / traffic));
    }
    search_.emplace(std::move(inverse_curvatures), tuning_.lbfgs_memory);
  }

  std::vector<double> gradient_at(const Evaluation& point) const {
    const double level = ceiling_.value_or(u_ * point.capacity_value);
    std::vector<double> gradient(point.loads.size());
    for (std::size_t row = 0; row < gradient.size(); ++row)
      gradient[row] = level * lp_.capacities[row] - point.loads[row];
    return gradient;
  }

  /// One line search. It compares slopes, because single precision leaves the function's values too rough to compare.
  bool move_prices() {
    const std::vector<double> gradient = gradient_at(now_);
    const std::vector<float> direction = search_->direction(now_.prices, gradient);
    const std::size_t rows = gradient.size();
    double length = 1;
    for (int tries = 0; tries < tuning_.most_backtracks; ++tries) {
      std::vector<double> prices(rows), moved(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        prices[row] = std::max(0.0, now_.prices[row] + length * direction[row]);
        moved[row] = prices[row] - now_.prices[row];
      }
      const double slope = inner_product(gradient, moved);
      if (!(slope < 0) || !(ceiling_ || inner_product(prices, lp_.capacities) > now_.capacity_value / 4)) {
        length /= 4;
        continue;
      }
      Evaluation next = evaluate(std::move(prices));
      const std::vector<double> next_gradient = gradient_at(next);
      const double end_slope = inner_product(next_gradient, moved);
      if (end_slope > -tuning_.most_overshoot * slope) {
        length *= std::clamp(slope / (slope - end_slope), 0.1, 0.5);
        continue;
      }
      std::vector<float> change(rows);
      for (std::size_t row = 0; row < rows; ++row) change[row] = static_cast<float>(next_gradient[row] - gradient[row]);
      // Where many paths tie, the function is flat for a long way and a step shows no curvature to learn from.
      if (end_slope < 0.99 * slope) {
        search_->scale(4 * length);
      } else {
        search_->add({moved.begin(), moved.end()}, std::move(change));
      }
      now_ = std::move(next);
      return true;
    }
    return false;
  }

  bool is_round_over() const {
    if (gap_at(now_) <= round_gap_ || evaluations >= round_start_ + tuning_.most_evaluations_per_round) return true;
    if (evaluations == round_start_ || ceiling_) return false;
    return now_.max_utilisation * (1 + round_gap_) < goal_.low_enough ||
           now_.split_cost - now_.noise_error > goal_.high_enough * (1 + round_gap_) * now_.capacity_value;
  }

  /// Where the sample has too few paths that respond to a row's price, that price overshoots in every round. So a row
  /// whose price moved unusually far also has its slope corrected, by the secant.
  void correct_sample(const Evaluation& exact) {
    double squared_moves = 0;
    for (std::size_t row = 0; row < corrections_.size(); ++row)
      squared_moves += std::pow(exact.prices[row] - corrections_[row].price, 2);
    const double far = tuning_.outlying_move * std::sqrt(squared_moves / static_cast<double>(corrections_.size()));
    for (std::size_t row = 0; row < corrections_.size(); ++row) {
      Correction& own = corrections_[row];
      const double price = exact.prices[row], error = exact.loads[row] - now_.loads[row];
      const bool moved_far = round_start_ > 0 && std::abs(price - own.price) > far;
      own = {price, own.at(price) + error,
             moved_far ? std::min(0.0, own.slope + error / (price - own.price)) : own.slope};
    }
  }

  void end_round() {
    Evaluation exact = evaluate(now_.prices, true);
    correct_sample(exact);
    now_ = std::move(exact);
    const double gap = gap_at(now_);
    fruitless_rounds_ = gap < 0.9 * least_round_gap_ ? 0 : fruitless_rounds_ + 1;
    least_round_gap_ = std::min(least_round_gap_, gap);
    is_on_sample_ = fruitless_rounds_ < tuning_.most_fruitless_rounds;
    round_gap_ = std::max(gap / tuning_.gap_reduction_per_round, std::min(0.6 * goal_.gap, 0.6 * gap));
    round_start_ = evaluations;
  }

  const SmoothedLp& lp_;
  const SmoothingParameters& tuning_;
  Goal goal_;
  std::optional<double> ceiling_;
  bool is_on_sample_, is_precise_;
  Noise noise_;
  std::size_t steps_with_little_noise_ = 0;
  double u_ = 0;
  Evaluation now_;
  std::optional<ProjectedLbfgs> search_;

  double round_gap_, least_round_gap_ = HUGE_VAL;
  std::size_t round_start_ = 0, fruitless_rounds_ = 0;
  std::vector<Correction> corrections_;
};

/// The best bounds so far, worked out again in double precision unless they were found in it.
SmoothedSolution certified(const SmoothedLp& lp, const DualAscent& ascent, bool is_precise) {
  const NoisyChoice& choice = ascent.best.choice;
  Response response = is_precise ? ascent.best.response : lp.whole->respond(choice, true);
  SmoothedSolution solution{
      .choice = choice, .minimal_fraction = response.minimal_fraction, .steps = ascent.evaluations};
  Certificate& certificate = solution.certificate;
  certificate.loads = std::move(response.loads);
  certificate.max_utilisation = max_utilisation_of(certificate.loads, lp.capacities);
  std::vector<double>& prices = certificate.point.prices = ascent.best_prices;
  const double capacity_value = inner_product(prices, lp.capacities);
  const double cost = is_precise                 ? ascent.lower_bound * capacity_value
                      : prices == choice.weights ? response.least_cost
                                                 : lp.whole->respond({prices, choice.noise}, true).least_cost;
  for (double& price : prices) price /= capacity_value;
  ensure(cost / capacity_value <= certificate.max_utilisation * (1 + 1e-9), "the proved bounds cross");
  certificate.lower_bound = std::min(cost / capacity_value, certificate.max_utilisation);
  return solution;
}

}  // namespace

SmoothedSolution solve_smoothed(const SmoothedLp& lp, const Goal& goal, const Deadline& deadline, NoisyChoice start) {
  if (inner_product(start.weights, lp.first_loads) == 0)
    start = {std::vector(lp.capacities.size(), 1 / std::reduce(lp.capacities.begin(), lp.capacities.end()))};
  DualAscent ascent(lp, std::move(start), goal, {});
  const bool is_precise = ascent.is_precise();
  const auto must_end = [&] {
    return ascent.stalled || ascent.evaluations >= lp.parameters.most_evaluations || deadline.should_stop();
  };
  // The margin allows for rounding in single precision. If the certified bounds still miss the goal, the search goes on
  // with a larger margin.
  for (double margin = is_precise ? 1e-12 : 3e-6;; margin *= 4) {
    run_until_stopped(deadline, [&] {
      while (!goal.is_met(ascent.upper_bound * (1 + margin), ascent.lower_bound * (1 - margin)) && !must_end()) {
        ascent.step();
        if (ascent.lower_bound > 0)
          report_bounds(deadline, ascent.evaluations, 1 / ascent.upper_bound, 1 / ascent.lower_bound);
      }
    });
    ascent.require_bounds();
    SmoothedSolution solution = certified(lp, ascent, is_precise);
    solution.stopped = !goal.is_met(solution.certificate.max_utilisation, solution.certificate.lower_bound);
    if (!solution.stopped || must_end()) return solution;
  }
}

LoadSearch minimise_load(const SmoothedLp& lp, const SmoothedSolution& solution, const LoadGoal& goal,
                         const Deadline& deadline) {
  const std::vector<double>& loads = solution.certificate.loads;
  const double total = std::reduce(loads.begin(), loads.end());
  NoisyChoice start = solution.choice;
  const double scale = lp.parameters.first_mean_price * total / inner_product(start.weights, loads);
  for (double& price : start.weights) price *= scale;
  start.noise.width *= scale;
  DualAscent ascent(lp, std::move(start), {.gap = goal.gap / 3}, goal.iterative_ceiling);
  ascent.allowed = goal.most_accepted * (1 - 5e-6);
  const auto has_converged = [&] {
    return std::min(ascent.upper_bound, total) <= ascent.lower_bound * (1 + 3 * goal.gap);
  };
  const std::size_t most_evaluations = solution.steps + lp.parameters.extra_evaluations_for_least_load;
  while (!has_converged() && ascent.evaluations < most_evaluations && !ascent.stalled && !deadline.should_stop()) {
    ascent.step();
    deadline.progress(fmt::format("step {}: shortening the paths", ascent.evaluations));
  }
  LoadSearch search{.converged = has_converged()};
  if (ascent.upper_bound >= total) return search;
  Response response = lp.whole->respond(ascent.best.choice, true);
  if (max_utilisation_of(response.loads, lp.capacities) <= goal.most_accepted)
    search.found = {std::move(ascent.best.choice), std::move(response)};
  return search;
}

}  // namespace loadline::lp
