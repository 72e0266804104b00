#include "lp/pdhg.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"

namespace loadline::lp {

Pdhg::Pdhg(Program& program, const Point& start, const PdhgParameters& parameters, std::optional<double> ceiling)
    : program_(program),
      parameters_(parameters),
      ceiling_(ceiling),
      capacities_(program.capacities().begin(), program.capacities().end()),
      column_steps_(program),
      best_(start),
      start_(ceiling ? start.shares : std::vector<double>()) {
  const double capacity_value = std::inner_product(start.prices.begin(), start.prices.end(), capacities_.begin(), 0.0);
  for (const double price : start.prices)
    now_.prices.push_back(ceiling ? 0.0F : static_cast<float>(price / capacity_value));
  begin_at(start.shares);

  // The first primal weight assumes that the split and the prices will each move in proportion to their own norm.
  const std::vector<float> typical = ceiling ? std::vector<float>(program.rows(), 1) : now_.prices;
  primal_weight_ =
      parameters_.first_primal_weight *
      std::sqrt(squared_distance(typical, std::vector<float>(program.rows()), row_steps_) /
                squared_distance(now_.amounts, std::vector<float>(program.columns()), column_steps_.steps()));
  record(now_);
}

void Pdhg::begin_at(const std::vector<double>& shares) {
  base_row_steps_ = row_steps_ = row_steps_of(program_);
  if (steps_ > 0) lengthen_steps_of_expensive_rows();
  now_.amounts = amounts_of(program_, shares);
  now_.loads.resize(program_.rows());
  now_.costs.resize(program_.columns());
  load_all(program_, now_.amounts, now_.loads);
  price(now_);
  next_ = mean_ = now_;
  at_restart_ = {now_.amounts, now_.prices};
  mean_weight_ = 0;
}

// A few rows, such as those beside a failed link, can need prices far above the rest. Longer steps get there sooner.
void Pdhg::lengthen_steps_of_expensive_rows() {
  if (ceiling_) return;
  double count = 0;
  for (const float price : now_.prices) count += static_cast<double>(price > 0);
  for (std::size_t row = 0; row < row_steps_.size(); ++row) {
    const double times_typical = now_.prices[row] * capacities_[row] * count;
    row_steps_[row] = base_row_steps_[row] * static_cast<float>(std::sqrt(std::max(1.0, times_typical)));
  }
}

void Pdhg::price(Iterate& iterate) {
  if (!ceiling_) return program_.price(iterate.prices, iterate.costs);
  std::vector<float> weights = iterate.prices;
  for (float& weight : weights) weight += 1;
  program_.price(weights, iterate.costs);
}

void Pdhg::move_prices(float step) {
  const std::size_t rows = capacities_.size();
  float* const to = next_.prices.data();
  const float* const from = now_.prices.data();
  const float* const steps = row_steps_.data();
  const float* const capacities = capacities_.data();
  // `level` is the ceiling, if there is one. Otherwise it does not affect the result, because the projection undoes it,
  // and only keeps the numbers small enough for single precision.
  const auto level = static_cast<float>(ceiling_.value_or(max_utilisation_));
#pragma omp simd
  for (std::size_t row = 0; row < rows; ++row) {
    to[row] = from[row] + step * steps[row] * (2 * next_.loads[row] - now_.loads[row] - level * capacities[row]);
  }
  if (!ceiling_) return project_prices(next_.prices, now_.prices, row_steps_, capacities_);
  for (float& price : next_.prices) price = std::max(price, 0.0F);
}

void Pdhg::polish_toward(double gap, std::size_t first_step) {
  gap_ = gap;
  next_polish_ = std::max(next_polish_, first_step);
}

void Pdhg::warm_start(StepSizes sizes) {
  step_size_ = sizes.step_size;
  primal_weight_ = sizes.primal_weight;
  if (program_.generates()) generate_columns();
  lengthen_steps_of_expensive_rows();
  polish_if_due(now_, record(now_));
}

void Pdhg::step() { polish_ ? polishing_step() : primal_dual_step(); }

// The step size adapts as in PDLP. How far the split and the prices moved in a trial step gives the largest safe step
// size, and the step is discarded if it exceeded that.
void Pdhg::primal_dual_step() {
  const double used = step_size_;
  const double amounts_moved = column_steps_.move(now_.amounts, now_.costs, used / primal_weight_, next_.amounts);
  load_all(program_, next_.amounts, next_.loads);
  move_prices(static_cast<float>(used * primal_weight_));
  double coupling = 0;
#pragma omp simd reduction(+ : coupling)
  for (std::size_t row = 0; row < capacities_.size(); ++row) {
    coupling += (next_.prices[row] - now_.prices[row]) * (next_.loads[row] - now_.loads[row]);
  }
  const double moved =
      primal_weight_ * amounts_moved + squared_distance(now_.prices, next_.prices, row_steps_) / primal_weight_;
  const double safe = coupling != 0 ? moved / (2 * std::abs(coupling)) : 2 * used;
  const auto count = static_cast<double>(++attempts_ + 1);
  step_size_ = std::min({(1 - std::pow(count, -0.3)) * safe, (1 + std::pow(count, -0.6)) * used, 1e4});
  if (used > safe) return;
  price(next_);
  mean_weight_ += used;
  const auto share = static_cast<float>(used / mean_weight_);
  advance(&Iterate::amounts, share);
  advance(&Iterate::prices, share);
  advance(&Iterate::loads, share);
  advance(&Iterate::costs, share);
  if (++steps_ % parameters_.steps_per_review == 0) review();
}

// Over-relaxation: the next step starts from beyond where this one ended. Loads and costs are linear, so they follow.
void Pdhg::advance(std::vector<float> Iterate::*part, float share_of_mean) {
  float* const now = (now_.*part).data();
  float* const mean = (mean_.*part).data();
  const float* const next = (next_.*part).data();
  const float over_relaxation = parameters_.over_relaxation;
  parallel_pieces((now_.*part).size(), 1 << 16, [=](std::size_t begin, std::size_t end) {
#pragma omp simd
    for (std::size_t at = begin; at < end; ++at) {
      mean[at] += share_of_mean * (next[at] - mean[at]);
      now[at] += over_relaxation * (next[at] - now[at]);
    }
  });
}

Pdhg::Quality Pdhg::measure(const Iterate& iterate, double least_cost) const {
  Quality result;
  double capacity_value = 0;
  double split_cost = 0;
  double total_load = 0;
  for (std::size_t row = 0; row < capacities_.size(); ++row) {
    result.max_utilisation = std::max<double>(result.max_utilisation, iterate.loads[row] / capacities_[row]);
    capacity_value += iterate.prices[row] * capacities_[row];
    split_cost += iterate.prices[row] * iterate.loads[row];
    total_load += iterate.loads[row];
  }
  if (ceiling_) {
    const auto load_gap_at = [&](double ceiling) { return 1 - (least_cost - ceiling * capacity_value) / total_load; };
    // A split that exceeds the ceiling is compared with the least total load at its own utilisation.
    result.load_gap = load_gap_at(std::max(*ceiling_, result.max_utilisation));
    result.primal_error = std::max(0.0, result.max_utilisation / *ceiling_ - 1);
    result.dual_error = std::abs(load_gap_at(*ceiling_));
  } else {
    result.lower_bound = least_cost / capacity_value;
    result.primal_error = result.max_utilisation - split_cost / capacity_value;
    result.dual_error = split_cost / capacity_value - result.lower_bound;
  }
  return result;
}

Pdhg::Quality Pdhg::record(const Iterate& iterate) {
  const double least_cost = least_present_cost(program_, iterate.costs) +
                            (program_.fixed_loads.empty() ? 0 : program_.fixed_cost(weights_of(iterate)));
  const Quality result = measure(iterate, least_cost);
  if (ceiling_) return result;
  if (result.max_utilisation < max_utilisation_) {
    max_utilisation_ = result.max_utilisation;
    best_.shares = shares_of(program_, iterate.amounts);
  }
  // With column generation a cheaper column may be missing, so only `generate_columns` can raise the bound.
  if (!program_.generates() && result.lower_bound > lower_bound_) {
    lower_bound_ = result.lower_bound;
    best_.prices = weights_of(iterate);
  }
  return result;
}

void Pdhg::review() {
  const Quality latest = record(next_);
  const Quality mean = record(mean_);
  const bool mean_is_better = mean.error() < latest.error();
  const Quality& better = mean_is_better ? mean : latest;
  if (ceiling_) {
    max_utilisation_ = better.max_utilisation;
    best_.shares = shares_of(program_, (mean_is_better ? mean_ : next_).amounts);
    // With column generation, only `generate_columns` can measure this gap.
    load_gap_ = program_.generates() ? HUGE_VAL : better.load_gap;
  }
  const double error = better.error();
  const std::size_t since_restart = steps_ - steps_at_restart_;
  const bool restarting = program_.generates()
                              ? since_restart >= std::max(is_stabilised() ? parameters_.stabilised_restart_steps : 0,
                                                          steps_ / parameters_.generation_restart_divisor)
                              : error <= parameters_.sufficient_decay * error_at_restart_ ||
                                    (error <= parameters_.necessary_decay * error_at_restart_ && error > last_error_) ||
                                    since_restart >= steps_ / 2;
  last_error_ = error;
  if (restarting) {
    now_ = mean_is_better ? mean_ : next_;
    restart(better);
    program_.generates() ? generate_columns() : lengthen_steps_of_expensive_rows();
  }
  polish_if_due(restarting ? now_ : mean_is_better ? mean_ : next_, better);
}

void Pdhg::polish_if_due(const Iterate& iterate, const Quality& reached) {
  const PolishParameters& polish = parameters_.polish;
  const auto over_bound = [&](double gaps) { return lower_bound_ * (1 + gaps * gap_); };
  // The cost of the present split at the present prices is a close estimate of the optimum.
  const double estimate = reached.lower_bound + reached.dual_error;
  if (steps_ < next_polish_ || estimate >= over_bound(polish.estimate_gap_multiple)) return;
  if (max_utilisation_ <= over_bound(1) || max_utilisation_ >= over_bound(polish.utilisation_gap_multiple)) return;
  polish_.emplace(program_, column_steps_, base_row_steps_, Polish::Split{iterate.amounts, iterate.loads},
                  over_bound(polish.target_share_of_gap), step_size_ * step_size_, polish);
}

void Pdhg::polishing_step() {
  polish_->step();
  ++polishing_steps_;
  if (polish_->max_utilisation() > lower_bound_ * (1 + gap_) && !polish_->has_stalled()) return;
  if (polish_->max_utilisation() < max_utilisation_) {
    max_utilisation_ = polish_->max_utilisation();
    best_.shares = shares_of(program_, polish_->split().amounts);
  }
  polish_.reset();
  next_polish_ = steps_ + std::max(polishing_steps_, steps_ / 4);
}

void Pdhg::restart(const Quality& reached) {
  const double amounts_moved = squared_distance(at_restart_.amounts, now_.amounts, column_steps_.steps());
  const double prices_moved = squared_distance(at_restart_.prices, now_.prices, row_steps_);
  if (amounts_moved > 0 && prices_moved > 0) {
    // As in PDLP, the primal weight follows the ratio of the distances that the prices and the split have moved.
    // Without polishing it is biased upward: prices then react faster to overloads, which evens out the loads sooner.
    double change = (ceiling_ ? 1.2 : gap_ > 0 ? 1 : 2) * std::sqrt(prices_moved / amounts_moved) / primal_weight_;
    // A larger weight makes the prices move further, which would raise the weight again. To stop that feedback, the
    // ratio of the primal error to the dual error limits the change.
    const double error_ratio = std::max(reached.primal_error, 1e-12) / std::max(reached.dual_error, 1e-12);
    change = std::min(change, std::max(0.5, (ceiling_ ? 3 : 1) * error_ratio));
    change = std::max(change, ceiling_ ? std::min(2.0, error_ratio / 100) : std::min(16.0, error_ratio / 20));
    primal_weight_ *= std::sqrt(std::clamp(change, 0.01, 100.0));
  }
  at_restart_ = {now_.amounts, now_.prices};
  mean_weight_ = 0;
  error_at_restart_ = reached.error();
  steps_at_restart_ = steps_;
}

// Column generation: adds each group's cheapest column at the present prices, and drops unused expensive ones.
void Pdhg::generate_columns() {
  std::vector<double> shares = shares_of(program_, now_.amounts);
  std::vector<double> weights = weights_of(now_);
  std::vector<std::vector<double>*> kept = {&shares, &best_.shares};
  if (ceiling_) kept.push_back(&start_);
  const Quality result = measure(now_, program_.generate_columns(weights, kept, true));
  if (ceiling_) {
    load_gap_ = result.load_gap;
  } else if (result.lower_bound > lower_bound_) {
    lower_bound_ = result.lower_bound;
    best_.prices = weights;
  }
  // With only some columns present, many price vectors are nearly optimal, so the prices jump between restarts. Their
  // moving average is steadier, so it proves a better bound and finds columns that stay useful.
  if (is_stabilised()) {
    if (moving_average_.empty()) moving_average_ = best_.prices;
    for (std::size_t row = 0; row < weights.size(); ++row)
      moving_average_[row] = std::lerp(moving_average_[row], weights[row], parameters_.moving_average_weight);
    const double capacity_value =
        std::inner_product(moving_average_.begin(), moving_average_.end(), capacities_.begin(), 0.0);
    const double bound = program_.generate_columns(moving_average_, kept, false) / capacity_value;
    if (bound > lower_bound_) best_.prices = moving_average_;
    lower_bound_ = std::max(lower_bound_, bound);
  }
  column_steps_ = ColumnSteps(program_);
  begin_at(shares);
}

std::vector<double> Pdhg::weights_of(const Iterate& iterate) const {
  std::vector<double> weights(iterate.prices.begin(), iterate.prices.end());
  if (ceiling_) {
    for (double& weight : weights) weight += 1;
  }
  return weights;
}

}  // namespace loadline::lp
