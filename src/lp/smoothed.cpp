#include "lp/smoothed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "lp/parameters.hpp"
#include "lp/progress.hpp"

namespace loadline::lp {
namespace {

using Vector = std::vector<double>;

double dot(std::span<const double> first, std::span<const double> second) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < first.size(); ++at) sum += first[at] * second[at];
  return sum;
}

/// Limited-memory BFGS on the prices that are free to move, with those at 0 and pushed down held there.
class Curvature {
 public:
  Curvature(std::span<const double> capacities, double scale) : capacities_(capacities), scale_(scale) {}

  void add(Vector step, Vector change) {
    const double along = dot(step, change);
    double squared = 0;
    for (std::size_t row = 0; row < step.size(); ++row)
      squared += step[row] != 0 ? change[row] * change[row] / capacities_[row] : 0;
    if (!(along > 0 && squared > 0)) return;
    scale_ = along / squared;
    pairs_.push_front({std::move(step), std::move(change)});
    if (pairs_.size() > smoothing.remembered_steps) pairs_.pop_back();
  }
  /// Curvature is inversely proportional to the noise.
  void scale_noise(double factor) {
    scale_ *= factor;
    for (Pair& pair : pairs_) {
      for (double& value : pair.step) value *= factor;
    }
  }
  bool forget() { return !std::exchange(pairs_, {}).empty(); }

  Vector direction(const Vector& prices, const Vector& gradient) const {
    const std::size_t rows = prices.size();
    Vector free(rows), found(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      free[row] = prices[row] > 0 || gradient[row] < 0 ? 1 : 0;
      found[row] = -gradient[row] * free[row];
    }
    const auto add_free = [&](double factor, const Vector& added) {
      for (std::size_t row = 0; row < rows; ++row) found[row] += factor * added[row] * free[row];
    };
    Vector along(pairs_.size()), factors(pairs_.size());
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      for (std::size_t row = 0; row < rows; ++row)
        along[at] += pairs_[at].step[row] * pairs_[at].change[row] * free[row];
      if (along[at] > 0) add_free(-(factors[at] = dot(pairs_[at].step, found) / along[at]), pairs_[at].change);
    }
    for (std::size_t row = 0; row < rows; ++row) found[row] *= scale_ / capacities_[row];
    for (std::size_t at = pairs_.size(); at-- > 0;) {
      if (along[at] > 0) add_free(factors[at] - dot(pairs_[at].change, found) / along[at], pairs_[at].step);
    }
    return found;
  }

 private:
  struct Pair {
    Vector step, change;
  };
  std::span<const double> capacities_;
  double scale_;
  std::deque<Pair> pairs_;  // Newest first.
};

/// Minimises, over prices y >= 0 with g the smoothed least cost and c the capacities, u (c'y)^2 / 2 - g(y), where u is
/// about the maximum utilisation. Under a ceiling it is ceiling c'y - g(1 + y), the dual of the least total load.
class DualAscent {
 public:
  DualAscent(SmoothedProgram& program, Vector prices, double noise, std::optional<double> ceiling, bool precise)
      : program_(program), capacities_(program.capacities()), ceiling_(ceiling), precise_(precise), noise_(noise) {
    now_ = evaluate(std::move(prices));
    if (noise == 0) noise_ = smoothing.first_noise * now_.paid / program.total_rate();
    if (noise == 0) now_ = evaluate(std::move(now_.prices));
    curvature_.emplace(capacities_, smoothing.first_step * noise_ / now_.max_utilisation);
    level_ = now_.paid / now_.budget;
  }

  void step() {
    const double noise_error = now_.paid - now_.response.least_cost;
    if (price_error() < smoothing.error_ratio * noise_error && noise_error > least_noise_error * now_.paid) {
      noise_ *= smoothing.cooling;
      curvature_->scale_noise(smoothing.cooling);
      now_ = evaluate(std::move(now_.prices));
      level_ = now_.paid / (now_.budget * now_.budget);
      return;
    }
    const Vector gradient = gradient_at(now_);
    const Vector direction = curvature_->direction(now_.prices, gradient);
    double length = 1;
    for (int tries = 0; tries < smoothing.most_cuts; ++tries) {
      Vector prices = now_.prices;
      Vector moved(prices.size());
      for (std::size_t row = 0; row < prices.size(); ++row) {
        prices[row] = std::max(0.0, prices[row] + length * direction[row]);
        moved[row] = prices[row] - now_.prices[row];
      }
      const double slope = dot(gradient, moved);
      if (!(slope < 0)) {
        length /= 4;
        continue;
      }
      Evaluation next = evaluate(std::move(prices));
      Vector change = gradient_at(next);
      // The slopes at both ends tell a descent, where single precision leaves the values themselves too rough.
      const double end_slope = dot(change, moved);
      if (end_slope > -smoothing.most_overshoot * slope) {
        length *= std::clamp(slope / (slope - end_slope), 0.1, 0.5);
        continue;
      }
      for (std::size_t row = 0; row < change.size(); ++row) change[row] -= gradient[row];
      curvature_->add(std::move(moved), std::move(change));
      now_ = std::move(next);
      return;
    }
    stalled = !curvature_->forget();
  }

  double least_noise_error = 0;  ///< As a share of the cost; the noise is not lowered past it.
  double allowed = 0;            ///< Under a ceiling, the utilisation that a split may have.
  std::size_t evaluations = 0;
  bool stalled = false;
  // The best of each side so far. Under a ceiling they are total loads, and otherwise utilisations.
  NoisyChoice best_choice;
  Vector best_prices;
  double reached = HUGE_VAL;
  double bound = 0;

 private:
  struct Evaluation {
    Vector prices;
    SmoothedProgram::Response response;
    double max_utilisation = 0, budget = 0, paid = 0;
  };

  Evaluation evaluate(Vector prices) {
    NoisyChoice choice{prices, noise_};
    for (double& weight : choice.weights) weight += ceiling_ ? 1 : 0;
    Evaluation found{std::move(prices), program_.respond(choice, precise_)};
    const Vector& loads = found.response.loads;
    found.max_utilisation = max_utilisation_of(loads, capacities_);
    found.budget = dot(found.prices, capacities_);
    found.paid = dot(choice.weights, loads);
    ++evaluations;
    const double own = !ceiling_                          ? found.max_utilisation
                       : found.max_utilisation <= allowed ? std::reduce(loads.begin(), loads.end())
                                                          : HUGE_VAL;
    if (own < reached && noise_ > 0) {
      reached = own;
      best_choice = std::move(choice);
    }
    const double cost = found.response.least_cost;
    const double proved = ceiling_ ? cost - *ceiling_ * found.budget : cost / found.budget;
    if (proved > bound) {
      bound = proved;
      best_prices = found.prices;
    }
    return found;
  }

  Vector gradient_at(const Evaluation& point) const {
    const double level = ceiling_.value_or(level_ * point.budget);
    Vector gradient(capacities_.size());
    for (std::size_t row = 0; row < gradient.size(); ++row)
      gradient[row] = level * capacities_[row] - point.response.loads[row];
    return gradient;
  }

  /// The part of the gap that better prices would close at this noise.
  double price_error() const {
    return std::max(now_.max_utilisation, ceiling_.value_or(0)) * now_.budget - dot(now_.prices, now_.response.loads) +
           (ceiling_ ? std::max(0.0, now_.max_utilisation / *ceiling_ - 1) * (now_.paid - now_.budget * *ceiling_) : 0);
  }

  SmoothedProgram& program_;
  std::span<const double> capacities_;
  std::optional<double> ceiling_;
  bool precise_;
  double noise_;
  double level_ = 0;
  Evaluation now_;
  std::optional<Curvature> curvature_;
};

/// Recomputes both bounds in double precision.
SmoothedSolution certified(SmoothedProgram& program, const DualAscent& ascent) {
  SmoothedSolution solution{.choice = ascent.best_choice, .steps = ascent.evaluations};
  solution.response = program.respond(solution.choice, true);
  Certificate& certificate = solution.certificate;
  certificate.loads = solution.response.loads;
  certificate.max_utilisation = max_utilisation_of(certificate.loads, program.capacities());
  Vector& prices = certificate.point.prices = ascent.best_prices;
  const double budget = dot(prices, program.capacities());
  const double cost = prices == solution.choice.weights
                          ? solution.response.least_cost
                          : program.respond({prices, solution.choice.noise}, true).least_cost;
  for (double& price : prices) price /= budget;
  ensure(cost / budget <= certificate.max_utilisation * (1 + 1e-9), "the proved bounds cross");
  certificate.lower_bound = std::min(cost / budget, certificate.max_utilisation);
  return solution;
}

/// The second stage, which gets as many steps as the first took. It keeps the split if it finds no lighter one.
void describe_least_load(SmoothedProgram& program, SmoothedSolution& solution, const Goal& goal, bool precise,
                         const Deadline& deadline) {
  Certificate& certificate = solution.certificate;
  const double allowed =
      std::max({goal.low_enough, certificate.lower_bound * (1 + goal.gap), certificate.max_utilisation});
  const double ceiling = std::max(certificate.max_utilisation, allowed * (1 - goal.gap / 2));
  const double total = std::reduce(certificate.loads.begin(), certificate.loads.end());
  const double scale = smoothing.tolls_to_hops * total / dot(solution.choice.weights, certificate.loads);
  Vector prices = solution.choice.weights;
  for (double& price : prices) price *= scale;
  DualAscent ascent(program, std::move(prices), solution.choice.noise * scale, ceiling, precise);
  ascent.allowed = allowed * (1 - 1e-6);
  ascent.least_noise_error = goal.gap / 10;
  const std::size_t most_steps = solution.steps + smoothing.least_steps_to_shorten;
  while (ascent.reached > ascent.bound * (1 + 3 * goal.gap) && ascent.evaluations < most_steps && !ascent.stalled &&
         !deadline.should_stop()) {
    ascent.step();
    deadline.progress(fmt::format("step {}: shortening the paths", ascent.evaluations));
  }
  solution.stopped = deadline.should_stop();
  solution.is_least_load = std::min(ascent.reached, total) <= ascent.bound * (1 + 3 * goal.gap);
  if (ascent.reached >= total) return;
  SmoothedProgram::Response response = program.respond(ascent.best_choice, true);
  const double utilisation = max_utilisation_of(response.loads, program.capacities());
  if (utilisation > allowed) return;
  if (utilisation > std::max(certificate.max_utilisation, goal.low_enough)) {
    certificate.max_utilisation = utilisation;
    certificate.loads = response.loads;
  }
  solution.choice = std::move(ascent.best_choice);
  solution.response = std::move(response);
}

}  // namespace

SmoothedSolution solve_smoothed(SmoothedProgram& program, const Goal& goal, const Deadline& deadline) {
  const std::span<const double> capacities = program.capacities();
  const bool precise = goal.gap < smoothing.finest_rough_gap;
  DualAscent ascent(program, Vector(capacities.size(), 1 / std::reduce(capacities.begin(), capacities.end())), 0, {},
                    precise);
  const double gap = goal.least_load ? goal.gap / 2 : goal.gap;
  ascent.least_noise_error = gap / 4;
  const auto must_end = [&] {
    return ascent.stalled || ascent.evaluations >= smoothing.most_steps || deadline.should_stop();
  };
  for (double margin = 0.995;; margin *= 0.9) {
    do {
      if (must_end()) break;
      ascent.step();
      report_bounds(deadline, ascent.evaluations, 1 / ascent.reached, 1 / ascent.bound);
    } while (ascent.reached > ascent.bound * (1 + gap * margin) && ascent.reached > goal.low_enough * (1 - 1e-5));
    SmoothedSolution solution = certified(program, ascent);
    solution.stopped =
        !solution.certificate.closes(goal.gap) && solution.certificate.max_utilisation >= goal.low_enough;
    if (solution.stopped && !must_end()) continue;
    if (goal.least_load && !solution.stopped) describe_least_load(program, solution, goal, precise, deadline);
    return solution;
  }
}

}  // namespace loadline::lp
