#include "lp/diagonal_steps.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/parallel.hpp"
#include "core/vectorised.hpp"

namespace loadline::lp {
namespace {

/// Takes a gradient step from `from` against `costs`, and projects the result, in the norm that `steps` defines, onto
/// the non-negative values that sum to `total`. Returns the squared length of the move.
inline float move_in_simplex(std::size_t size, const float* from, const float* costs, const float* steps, float step,
                             float total, float* to) {
  if (size == 2) {
    const float joint = steps[0] * steps[1] / (steps[0] + steps[1]);
    to[0] = std::min(std::max(from[0] - step * joint * (costs[0] - costs[1]), 0.0F), total);
    to[1] = total - to[0];
    return (to[0] - from[0]) * (to[0] - from[0]) / joint;
  }
  // The projection subtracts one shift, times each step size, from every value. Newton's method finds that shift. It
  // starts from the columns that are in use, so one round is nearly always enough.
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

/// One Newton step of `project_prices`. A row is active if its entry of `values` stays positive after `shift`. Returns
/// the new shift, at which the shifted `prices` times the capacities sum to 1 over the active rows.
LOADLINE_VECTORISED float shift_from(const float* values, float shift, std::span<const float> prices,
                                     const float* steps, const float* capacities) {
  double sum = 0;
  double slope = 0;
#pragma omp simd reduction(+ : sum, slope)
  for (std::size_t row = 0; row < prices.size(); ++row) {
    const float used = values[row] > shift * steps[row] * capacities[row] ? capacities[row] : 0.0F;
    sum += used * prices[row];
    slope += used * steps[row] * capacities[row];
  }
  return static_cast<float>((sum - 1) / slope);
}

}  // namespace

ColumnSteps::ColumnSteps(Program& program) : program_(&program), steps_(program.columns()) {
  program.price(std::vector<float>(program.rows(), 1), steps_);
  const std::vector<float> rates = amounts_of(program, std::vector<double>(program.columns(), 1));
  for (std::size_t column = 0; column < steps_.size(); ++column) steps_[column] = rates[column] / steps_[column];
}

double ColumnSteps::move(std::span<const float> from, std::span<const float> costs, double step,
                         std::span<float> to) const {
  const auto first = program_->first();
  const auto rates = program_->rates();
  constexpr std::size_t columns_per_piece = 1 << 14;
  const std::size_t piece = std::max<std::size_t>(1, columns_per_piece * rates.size() / steps_.size());
  std::vector<double> moved(rates.size() / piece + 1);
  parallel_pieces(rates.size(), piece, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t group = begin; group < end; ++group) {
      const std::size_t at = first[group];
      sum += move_in_simplex(first[group + 1] - at, &from[at], &costs[at], &steps_[at], static_cast<float>(step),
                             static_cast<float>(rates[group]), &to[at]);
    }
    moved[begin / piece] = sum;
  });
  return std::accumulate(moved.begin(), moved.end(), 0.0);
}

std::vector<float> row_steps_of(Program& program) {
  std::vector<float> steps(program.rows());
  program.load(amounts_of(program, std::vector<double>(program.columns(), 1)), steps);
  // A row that almost nothing loads would otherwise get an almost infinite step.
  const double least_load = 0.05 * std::accumulate(steps.begin(), steps.end(), 0.0) / steps.size();
  for (float& step : steps) step = static_cast<float>(1 / std::max<double>(step, least_load));
  return steps;
}

void project_prices(std::span<float> prices, std::span<const float> previous, std::span<const float> steps,
                    std::span<const float> capacities) {
  const auto improved = [&](std::span<const float> values, float shift) {
    return shift_from(values.data(), shift, prices, steps.data(), capacities.data());
  };
  float shift = improved(previous, 0);
  for (float better = improved(prices, shift); better > shift; better = improved(prices, shift)) shift = better;
#pragma omp simd
  for (std::size_t row = 0; row < prices.size(); ++row) {
    const float price = prices[row] - shift * steps[row] * capacities[row];
    prices[row] = price > 0 ? price : 0.0F;
  }
}

double squared_distance(std::span<const float> from, std::span<const float> to, std::span<const float> steps) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < from.size(); ++at) sum += (to[at] - from[at]) * (to[at] - from[at]) / steps[at];
  return sum;
}

std::vector<float> amounts_of(const Program& program, std::span<const double> shares) {
  std::vector<float> amounts(shares.size());
  for (std::size_t group = 0; group < program.groups(); ++group) {
    const double rate = std::max(program.rates()[group], 1e-20);
    for (std::size_t column = program.first()[group]; column < program.first()[group + 1]; ++column)
      amounts[column] = static_cast<float>(rate * shares[column]);
  }
  return amounts;
}

std::vector<double> shares_of(const Program& program, std::span<const float> amounts) {
  std::vector<double> shares(amounts.begin(), amounts.end());
  const auto first = program.first();
  for (std::size_t group = 0; group < program.groups(); ++group) {
    const auto own = std::span(shares).subspan(first[group], first[group + 1] - first[group]);
    double sum = std::accumulate(own.begin(), own.end(), 0.0);
    if (!(sum > 0)) sum = own[0] = 1;
    for (double& share : own) share /= sum;
  }
  return shares;
}

void load_all(Program& program, std::span<const float> amounts, std::span<float> loads) {
  program.load(amounts, loads);
  for (std::size_t row = 0; row < program.fixed_loads.size(); ++row)
    loads[row] += static_cast<float>(program.fixed_loads[row]);
}

double least_present_cost(const Program& program, std::span<const float> costs) {
  const auto first = program.first();
  double sum = 0;
  for (std::size_t group = 0; group < program.groups(); ++group) {
    float least = costs[first[group]];
    for (std::size_t at = first[group] + 1; at < first[group + 1]; ++at) least = std::min(least, costs[at]);
    sum += program.rates()[group] * least;
  }
  return sum;
}

}  // namespace loadline::lp
