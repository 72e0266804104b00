#include "lp/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "lp/parameters.hpp"

namespace loadline::lp {

FirstOrder::FirstOrder(Program& program, const Point& start, std::optional<double> ceiling)
    : program_(program),
      ceiling_(ceiling),
      capacities_(program.capacities().begin(), program.capacities().end()),
      column_steps_(program),
      best_(start),
      start_(ceiling ? start.shares : std::vector<double>()) {
  const double budget = std::inner_product(start.prices.begin(), start.prices.end(), capacities_.begin(), 0.0);
  for (const double price : start.prices) now_.prices.push_back(ceiling ? 0.0F : static_cast<float>(price / budget));
  begin_at(start.shares);

  // At first, expect each side to travel a distance in proportion to its own length.
  const std::vector<float> typical = ceiling ? std::vector<float>(program.rows(), 1) : now_.prices;
  primal_weight_ =
      stepping.first_primal_weight *
      std::sqrt(squared_distance(typical, std::vector<float>(program.rows()), row_steps_) /
                squared_distance(now_.amounts, std::vector<float>(program.columns()), column_steps_.steps()));
  record(now_);
}

void FirstOrder::begin_at(const std::vector<double>& shares) {
  even_row_steps_ = row_steps_ = row_steps_of(crossing_rates(program_));
  if (steps_ > 0) lengthen_dear_rows();
  now_.amounts = amounts_of(program_, shares);
  now_.loads.resize(program_.rows());
  now_.costs.resize(program_.columns());
  load_all(program_, now_.amounts, now_.loads);
  price(now_);
  next_ = mean_ = now_;
  anchor_ = {now_.amounts, now_.prices};
  mean_weight_ = 0;
}

// A few rows, such as those beside a failure, can need prices far above the rest, which even steps reach late.
void FirstOrder::lengthen_dear_rows() {
  if (ceiling_) return;
  double count = 0;
  for (const float price : now_.prices) count += static_cast<double>(price > 0);
  for (std::size_t row = 0; row < row_steps_.size(); ++row) {
    const double times_typical = now_.prices[row] * capacities_[row] * count;
    row_steps_[row] = even_row_steps_[row] * static_cast<float>(std::sqrt(std::max(1.0, times_typical)));
  }
}

void FirstOrder::price(Iterate& iterate) {
  if (!ceiling_) return program_.price(iterate.prices, iterate.costs);
  std::vector<float> weights = iterate.prices;
  for (float& weight : weights) weight += 1;
  program_.price(weights, iterate.costs);
}

void FirstOrder::move_prices(float step) {
  const std::size_t rows = capacities_.size();
  float* const to = next_.prices.data();
  const float* const from = now_.prices.data();
  const float* const steps = row_steps_.data();
  const float* const capacities = capacities_.data();
  // Measuring loads from about their maximum utilisation keeps the sums below small, which single precision needs.
  const auto level = static_cast<float>(ceiling_.value_or(max_utilisation_));
#pragma omp simd
  for (std::size_t row = 0; row < rows; ++row) {
    to[row] = from[row] + step * steps[row] * (2 * next_.loads[row] - now_.loads[row] - level * capacities[row]);
  }
  if (!ceiling_) return project_prices(next_.prices, now_.prices, row_steps_, capacities_);
  for (float& price : next_.prices) price = std::max(price, 0.0F);
}

void FirstOrder::aim_for(double gap, std::size_t first_step) {
  gap_ = gap;
  next_polish_ = std::max(next_polish_, first_step);
}

void FirstOrder::step() { polish_ ? polishing_step() : primal_dual_step(); }

// The step size adapts as in PDLP (Applegate et al.): a step is kept if it was safe for the direction that it took.
void FirstOrder::primal_dual_step() {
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
  if (++steps_ % stepping.steps_per_review == 0) review();
}

// Over-relaxation: the next step starts from beyond where this one ended. Loads and costs are linear, so they follow.
void FirstOrder::advance(std::vector<float> Iterate::*part, float share_of_mean) {
  float* const now = (now_.*part).data();
  float* const mean = (mean_.*part).data();
  const float* const next = (next_.*part).data();
  parallel_pieces((now_.*part).size(), 1 << 16, [=](std::size_t begin, std::size_t end) {
#pragma omp simd
    for (std::size_t at = begin; at < end; ++at) {
      mean[at] += share_of_mean * (next[at] - mean[at]);
      now[at] += stepping.over_relaxation * (next[at] - now[at]);
    }
  });
}

FirstOrder::Measure FirstOrder::measure(const Iterate& iterate, double least_cost) const {
  Measure result;
  double budget = 0;
  double paid = 0;
  double total_load = 0;
  for (std::size_t row = 0; row < capacities_.size(); ++row) {
    result.max_utilisation = std::max<double>(result.max_utilisation, iterate.loads[row] / capacities_[row]);
    budget += iterate.prices[row] * capacities_[row];
    paid += iterate.prices[row] * iterate.loads[row];
    total_load += iterate.loads[row];
  }
  if (ceiling_) {
    result.excess_load = 1 - (least_cost - *ceiling_ * budget) / total_load;
    result.split_error = std::max(0.0, result.max_utilisation / *ceiling_ - 1);
    result.price_error = std::abs(result.excess_load);
  } else {
    result.lower_bound = least_cost / budget;
    result.split_error = result.max_utilisation - paid / budget;
    result.price_error = paid / budget - result.lower_bound;
  }
  return result;
}

FirstOrder::Measure FirstOrder::record(const Iterate& iterate) {
  const double least_cost = least_present_cost(program_, iterate.costs) +
                            (program_.fixed_loads.empty() ? 0 : program_.fixed_cost(weights_of(iterate)));
  const Measure result = measure(iterate, least_cost);
  if (ceiling_) return result;
  if (result.max_utilisation < max_utilisation_) {
    max_utilisation_ = result.max_utilisation;
    best_.shares = shares_of(program_, iterate.amounts);
  }
  // While columns are missing, the cheapest present one proves nothing.
  if (!program_.generates() && result.lower_bound > lower_bound_) {
    lower_bound_ = result.lower_bound;
    best_.prices = weights_of(iterate);
  }
  return result;
}

void FirstOrder::review() {
  const Measure latest = record(next_);
  const Measure mean = record(mean_);
  const bool mean_is_better = mean.error() < latest.error();
  const Measure& better = mean_is_better ? mean : latest;
  if (ceiling_) {
    max_utilisation_ = better.max_utilisation;
    best_.shares = shares_of(program_, (mean_is_better ? mean_ : next_).amounts);
    // While columns are missing, only `generate` can tell.
    excess_load_ = program_.generates() ? std::numeric_limits<double>::infinity() : better.excess_load;
  }
  const double error = better.error();
  const std::size_t since_restart = steps_ - steps_at_restart_;
  const bool restarting =
      program_.generates()
          ? since_restart >= (steadies_ ? stepping.steady_restart_steps : steps_ / stepping.restarts_while_generating)
          : error <= stepping.sufficient_decay * error_at_restart_ ||
                (error <= stepping.necessary_decay * error_at_restart_ && error > last_error_) ||
                since_restart >= steps_ / 2;
  last_error_ = error;
  if (restarting) {
    now_ = mean_is_better ? mean_ : next_;
    restart(better);
    program_.generates() ? generate() : lengthen_dear_rows();
  }
  if (is_time_to_polish(better)) {
    const Iterate& start = restarting ? now_ : mean_is_better ? mean_ : next_;
    polish_.emplace(program_, column_steps_, even_row_steps_, Polish::Split{start.amounts, start.loads},
                    lower_bound_ * (1 + polishing.share_of_gap * gap_), step_size_ * step_size_);
  }
}

// What the present split pays at the present prices is a close guess at the optimum.
bool FirstOrder::is_time_to_polish(const Measure& reached) const {
  const double open = gap_ * lower_bound_;
  return steps_ >= next_polish_ &&
         reached.lower_bound + reached.price_error < lower_bound_ + polishing.settled_gaps * open &&
         max_utilisation_ > lower_bound_ + open && max_utilisation_ < lower_bound_ + polishing.widest_gaps * open;
}

void FirstOrder::polishing_step() {
  polish_->step();
  ++polishing_steps_;
  if (polish_->max_utilisation() > lower_bound_ * (1 + gap_) && !polish_->is_stuck()) return;
  if (polish_->max_utilisation() < max_utilisation_) {
    max_utilisation_ = polish_->max_utilisation();
    best_.shares = shares_of(program_, polish_->split().amounts);
  }
  polish_.reset();
  next_polish_ = steps_ + std::max(polishing_steps_, steps_ / 4);
}

void FirstOrder::restart(const Measure& reached) {
  const double amounts_moved = squared_distance(anchor_.amounts, now_.amounts, column_steps_.steps());
  const double prices_moved = squared_distance(anchor_.prices, now_.prices, row_steps_);
  if (amounts_moved > 0 && prices_moved > 0) {
    // The maximum utilisation converges more slowly than the lower bound, so unless the split will be polished, the
    // primal weight leans toward a steady one.
    double change = (ceiling_ ? 1.2 : gap_ > 0 ? 1 : 2) * std::sqrt(prices_moved / amounts_moved) / primal_weight_;
    // Longer steps move a side further, which would call for longer ones still. The errors say when to stop.
    const double lag = std::max(reached.split_error, 1e-12) / std::max(reached.price_error, 1e-12);
    change = std::min(change, std::max(0.5, (ceiling_ ? 3 : 1) * lag));
    change = std::max(change, ceiling_ ? std::min(2.0, lag / 100) : std::min(16.0, lag / 20));
    primal_weight_ *= std::sqrt(std::clamp(change, 0.01, 100.0));
  }
  anchor_ = {now_.amounts, now_.prices};
  mean_weight_ = 0;
  error_at_restart_ = reached.error();
  steps_at_restart_ = steps_;
}

void FirstOrder::steady_prices(std::vector<std::uint32_t> alike_rows) {
  steadies_ = true;
  alike_rows_ = std::move(alike_rows);
}

void FirstOrder::average_alike_prices() {
  std::vector<double> sums(alike_rows_.size()), counts(alike_rows_.size());
  for (std::size_t row = 0; row < alike_rows_.size(); ++row) {
    sums[alike_rows_[row]] += now_.prices[row];
    ++counts[alike_rows_[row]];
  }
  for (std::size_t row = 0; row < alike_rows_.size(); ++row)
    now_.prices[row] = static_cast<float>(sums[alike_rows_[row]] / counts[alike_rows_[row]]);
}

void FirstOrder::generate() {
  average_alike_prices();
  std::vector<double> shares = shares_of(program_, now_.amounts);
  std::vector<double> weights = weights_of(now_);
  std::vector<std::vector<double>*> kept = {&shares, &best_.shares};
  if (ceiling_) kept.push_back(&start_);
  const Measure result = measure(now_, program_.extend(weights, kept, true));
  if (ceiling_) {
    excess_load_ = result.excess_load;
  } else if (result.lower_bound > lower_bound_) {
    lower_bound_ = result.lower_bound;
    best_.prices = weights;
  }
  if (steadies_ && alike_rows_.empty()) {
    if (mean_prices_.empty()) mean_prices_ = best_.prices;
    for (std::size_t row = 0; row < weights.size(); ++row)
      mean_prices_[row] = std::lerp(mean_prices_[row], weights[row], stepping.newest_prices_share);
    const double budget = std::inner_product(mean_prices_.begin(), mean_prices_.end(), capacities_.begin(), 0.0);
    const double bound = program_.extend(mean_prices_, kept, false) / budget;
    if (bound > lower_bound_) best_.prices = mean_prices_;
    lower_bound_ = std::max(lower_bound_, bound);
  }
  column_steps_ = ColumnSteps(program_);
  begin_at(shares);
}

std::vector<double> FirstOrder::weights_of(const Iterate& iterate) const {
  std::vector<double> weights(iterate.prices.begin(), iterate.prices.end());
  if (ceiling_) {
    for (double& weight : weights) weight += 1;
  }
  return weights;
}

}  // namespace loadline::lp
