#include "lp/first_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "lp/parameters.hpp"

namespace loadline::lp {
namespace {

/// Moves `from` against `costs` and projects it, in the norm of `steps`, back to non-negative values that sum to
/// `total`. Returns the squared length of the move.
inline float move_in_simplex(std::size_t size, const float* from, const float* costs, const float* steps, float step,
                             float total, float* to) {
  if (size == 2) {
    const float joint = steps[0] * steps[1] / (steps[0] + steps[1]);
    to[0] = std::min(std::max(from[0] - step * joint * (costs[0] - costs[1]), 0.0F), total);
    to[1] = total - to[0];
    return (to[0] - from[0]) * (to[0] - from[0]) / joint;
  }
  // Newton's method on the common shift. Starting from the columns in use, one round nearly always settles it.
  float sum = 0;
  float slope = 0;
  for (std::size_t at = 0; at < size; ++at) {
    to[at] = from[at] - step * steps[at] * (costs[at] - costs[0]);
    const float used = static_cast<float>(from[at] > 0);
    sum += used * to[at];
    slope += used * steps[at];
  }
  float shift = slope > 0 ? (sum - total) / slope : -std::numeric_limits<float>::max();
  while (true) {
    sum = slope = 0;
    for (std::size_t at = 0; at < size; ++at) {
      const float used = static_cast<float>(to[at] > shift * steps[at]);
      sum += used * to[at];
      slope += used * steps[at];
    }
    if (!(slope > 0 && sum - total > shift * slope && (sum - total) / slope > shift)) break;
    shift = (sum - total) / slope;
  }
  float moved = 0;
  for (std::size_t at = 0; at < size; ++at) {
    to[at] = std::max(to[at] - shift * steps[at], 0.0F);
    moved += (to[at] - from[at]) * (to[at] - from[at]) / steps[at];
  }
  return moved;
}

double squared_distance(std::span<const float> from, std::span<const float> to, std::span<const float> steps) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < from.size(); ++at) sum += (to[at] - from[at]) * (to[at] - from[at]) / steps[at];
  return sum;
}

}  // namespace

FirstOrder::FirstOrder(Program& program, const Point& start, std::optional<double> ceiling)
    : program_(program),
      ceiling_(ceiling),
      capacities_(program.capacities().begin(), program.capacities().end()),
      best_(start),
      start_(ceiling ? start.shares : std::vector<double>()) {
  const double budget = std::inner_product(start.prices.begin(), start.prices.end(), capacities_.begin(), 0.0);
  for (const double price : start.prices) now_.prices.push_back(ceiling ? 0.0F : static_cast<float>(price / budget));
  begin_at(start.shares);

  // At first, expect each side to travel a distance in proportion to its own length.
  const std::vector<float> typical = ceiling ? std::vector<float>(program.rows(), 1) : now_.prices;
  primal_weight_ = stepping.first_primal_weight *
                   std::sqrt(squared_distance(typical, std::vector<float>(program.rows()), row_steps_) /
                             squared_distance(now_.amounts, std::vector<float>(program.columns()), column_steps_));
  record(now_);
}

// Diagonal steps after Pock and Chambolle.
void FirstOrder::begin_at(const std::vector<double>& shares) {
  const std::size_t columns = program_.columns();
  std::vector<float> hops(columns);
  program_.price(std::vector<float>(program_.rows(), 1), hops);
  std::vector<float> column_rates(columns);
  now_.amounts.resize(columns);
  column_steps_.resize(columns);
  for (std::size_t group = 0; group < program_.groups(); ++group) {
    const double rate = std::max(program_.rates()[group], 1e-20);
    for (std::size_t column = program_.first()[group]; column < program_.first()[group + 1]; ++column) {
      now_.amounts[column] = static_cast<float>(rate * shares[column]);
      column_rates[column] = static_cast<float>(rate);
      column_steps_[column] = column_rates[column] / hops[column];
    }
  }
  row_steps_.resize(program_.rows());
  program_.load(column_rates, row_steps_);
  const double mean = std::accumulate(row_steps_.begin(), row_steps_.end(), 0.0) / row_steps_.size();
  for (float& step : row_steps_) step = static_cast<float>(1 / std::max<double>(step, stepping.least_row_load * mean));

  groups_per_piece_ = std::max<std::size_t>(1, stepping.columns_per_piece * program_.groups() / columns);
  now_.loads.resize(program_.rows());
  now_.costs.resize(columns);
  load(now_);
  price(now_);
  next_ = mean_ = now_;
  anchor_ = {now_.amounts, now_.prices};
  mean_weight_ = 0;
}

void FirstOrder::load(Iterate& iterate) {
  program_.load(iterate.amounts, iterate.loads);
  for (std::size_t row = 0; row < program_.fixed_loads.size(); ++row)
    iterate.loads[row] += static_cast<float>(program_.fixed_loads[row]);
}

void FirstOrder::price(Iterate& iterate) {
  if (!ceiling_) return program_.price(iterate.prices, iterate.costs);
  std::vector<float> weights = iterate.prices;
  for (float& weight : weights) weight += 1;
  program_.price(weights, iterate.costs);
}

double FirstOrder::move_amounts(float step) {
  std::vector<double> moved(program_.groups() / groups_per_piece_ + 1);
  parallel_pieces(program_.groups(), groups_per_piece_, [&](std::size_t begin, std::size_t end) {
    const auto first = program_.first();
    const auto rates = program_.rates();
    double sum = 0;
    for (std::size_t group = begin; group < end; ++group) {
      const std::size_t at = first[group];
      sum += move_in_simplex(first[group + 1] - at, &now_.amounts[at], &now_.costs[at], &column_steps_[at], step,
                             static_cast<float>(rates[group]), &next_.amounts[at]);
    }
    moved[begin / groups_per_piece_] = sum;
  });
  return std::accumulate(moved.begin(), moved.end(), 0.0);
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
  // Newton's method again, for the shift that makes price times capacity sum to 1.
  const auto shift_from = [&](const float* values, float shift) {
    double sum = 0;
    double slope = 0;
#pragma omp simd reduction(+ : sum, slope)
    for (std::size_t row = 0; row < rows; ++row) {
      const float used = values[row] > shift * steps[row] * capacities[row] ? capacities[row] : 0.0F;
      sum += used * to[row];
      slope += used * steps[row] * capacities[row];
    }
    return static_cast<float>((sum - 1) / slope);
  };
  float shift = 0;
  if (!ceiling_) {
    shift = shift_from(from, 0);
    for (float better = shift_from(to, shift); better > shift; better = shift_from(to, shift)) shift = better;
  }
#pragma omp simd
  for (std::size_t row = 0; row < rows; ++row) {
    const float price = to[row] - shift * steps[row] * capacities[row];
    to[row] = price > 0 ? price : 0.0F;
  }
}

// The step size adapts as in PDLP (Applegate et al.): a step is kept if it was safe for the direction that it took.
void FirstOrder::step() {
  const double used = step_size_;
  const double amounts_moved = move_amounts(static_cast<float>(used / primal_weight_));
  load(next_);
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
  double least_cost = program_.fixed_loads.empty() ? 0 : program_.fixed_cost(weights_of(iterate));
  const auto first = program_.first();
  for (std::size_t group = 0; group < program_.groups(); ++group) {
    float least = iterate.costs[first[group]];
    for (std::size_t at = first[group] + 1; at < first[group + 1]; ++at) least = std::min(least, iterate.costs[at]);
    least_cost += program_.rates()[group] * least;
  }
  const Measure result = measure(iterate, least_cost);
  if (ceiling_) return result;
  if (result.max_utilisation < max_utilisation_) {
    max_utilisation_ = result.max_utilisation;
    best_.shares = shares_of(iterate);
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
    best_.shares = shares_of(mean_is_better ? mean_ : next_);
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
  if (!restarting) return;
  now_ = mean_is_better ? mean_ : next_;
  restart(better);
  if (program_.generates()) generate();
}

void FirstOrder::restart(const Measure& reached) {
  const double amounts_moved = squared_distance(anchor_.amounts, now_.amounts, column_steps_);
  const double prices_moved = squared_distance(anchor_.prices, now_.prices, row_steps_);
  if (amounts_moved > 0 && prices_moved > 0) {
    // The maximum utilisation converges more slowly than the lower bound, so the primal weight leans toward a steady
    // split.
    double change = (ceiling_ ? 1.2 : 2) * std::sqrt(prices_moved / amounts_moved) / primal_weight_;
    // Longer steps move a side further, which would call for longer ones still. The errors say when to stop.
    const double lag = std::max(reached.split_error, 1e-12) / std::max(reached.price_error, 1e-12);
    change = std::min(change, std::max(0.5, (ceiling_ ? 3 : 1) * lag));
    change = std::max(change, std::min(2.0, lag / 100));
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
  std::vector<double> shares = shares_of(now_);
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
  begin_at(shares);
}

std::vector<double> FirstOrder::shares_of(const Iterate& iterate) const {
  std::vector<double> shares(iterate.amounts.begin(), iterate.amounts.end());
  for (std::size_t group = 0; group < program_.groups(); ++group) {
    const auto own =
        std::span(shares).subspan(program_.first()[group], program_.first()[group + 1] - program_.first()[group]);
    double sum = std::accumulate(own.begin(), own.end(), 0.0);
    if (!(sum > 0)) sum = own[0] = 1;
    for (double& share : own) share /= sum;
  }
  return shares;
}

std::vector<double> FirstOrder::weights_of(const Iterate& iterate) const {
  std::vector<double> weights(iterate.prices.begin(), iterate.prices.end());
  if (ceiling_) {
    for (double& weight : weights) weight += 1;
  }
  return weights;
}

}  // namespace loadline::lp
