#include "lp/block_descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "lp/diagonal_steps.hpp"
#include "lp/parameters.hpp"
#include "lp/progress.hpp"

namespace loadline::lp {
namespace {

double dot(std::span<const float> left, std::span<const float> right) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < left.size(); ++at) sum += left[at] * right[at];
  return sum;
}

void move_part_way(std::span<float> from, std::span<const float> to, double part) {
#pragma omp simd
  for (std::size_t at = 0; at < from.size(); ++at) from[at] += static_cast<float>(part) * (to[at] - from[at]);
}

class BlockDescent {
 public:
  BlockDescent(std::span<Block> blocks, std::size_t heavy, std::span<const double> first_prices)
      : light_(blocks.size() - heavy),
        capacities_(blocks[0].program->capacities().begin(), blocks[0].program->capacities().end()),
        multipliers_(first_prices.begin(), first_prices.end()) {
    std::vector<float> crossing(capacities_.size());
    double split_length = 0;
    for (const Block& block : blocks) {
      check_stop();
      Program& program = *block.program;
      Part& part = parts_.emplace_back(
          Part{program, ColumnSteps(program), amounts_of(program, block.shares), std::vector<float>(program.rows())});
      program.load(part.amounts, part.loads);
      std::ranges::transform(crossing, crossing_rates(program), crossing.begin(), std::plus());
      split_length += squared_distance(part.amounts, std::vector<float>(program.columns()), part.steps.steps());
    }
    row_steps_ = row_steps_of(std::move(crossing));
    const std::vector<float> even(capacities_.size(), 1 / std::reduce(capacities_.begin(), capacities_.end()));
    move_part_way(multipliers_, even, descending.even_share);
    stiffness_ = descending.first_stiffness *
                 std::sqrt(squared_distance(even, std::vector<float>(even.size()), row_steps_) / split_length);
    for (std::size_t index = 0; index < light_; ++index)
      parts_[index].step_size = descending.first_step * static_cast<double>(light_);
    sum_loads();
  }

  /// Moves every block once, or fewer if told to stop.
  void pass(const Deadline& deadline) {
    double regret = 0;
    mean_prices_.assign(capacities_.size(), 0);
    for (std::size_t index = 0; index < light_ && !deadline.should_stop(); ++index) {
      regret += descend(parts_[index]);
      if (parts_.size() > light_) regret += descend(parts_.back()) / static_cast<double>(light_);
      const std::vector<float> prices = prices_at(loads_);
      move_part_way(multipliers_, prices, descending.multiplier_steps / static_cast<double>(light_));
      move_part_way(mean_prices_, prices, 2 / static_cast<double>(index + 2));
    }
    sum_loads();
    const double paid = dot(mean_prices_, loads_);
    likely_bound_ = paid - regret;
    const double lag = (max_utilisation_ - paid) / std::max(paid - std::max(likely_bound_, lower_bound_), 1e-9 * paid);
    stiffness_ *= std::clamp(std::sqrt(std::max(lag, 0.0)), descending.least_stiffening, descending.most_stiffening);
  }

  /// Prices every block at the last pass's mean prices, which costs half a pass.
  void raise_bound() {
    double cost = 0;
    for (Part& part : parts_) {
      check_stop();
      costs_.resize(part.amounts.size());
      part.program.price(mean_prices_, costs_);
      cost += least_present_cost(part.program, costs_);
    }
    const double bound = cost / dot(mean_prices_, capacities_);
    if (!(bound > lower_bound_)) return;
    lower_bound_ = bound;
    best_prices_.assign(mean_prices_.begin(), mean_prices_.end());
    normalise_prices(best_prices_, parts_[0].program.capacities());
  }

  double max_utilisation() const { return max_utilisation_; }
  double lower_bound() const { return lower_bound_; }
  /// From the costs that the blocks met in the last pass, each at other prices.
  double likely_bound() const { return likely_bound_; }

  Certificate certify_into(std::span<Block> blocks) const {
    Certificate whole{.point = {.prices = best_prices_}, .loads = std::vector<double>(capacities_.size())};
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      Program& program = parts_[index].program;
      blocks[index].shares = shares_of(program, parts_[index].amounts);
      std::ranges::transform(whole.loads, loads_of(program, blocks[index].shares), whole.loads.begin(), std::plus());
      if (lower_bound_ > 0) whole.lower_bound += program.least_cost(best_prices_);
    }
    whole.max_utilisation = max_utilisation_of(whole.loads, blocks[0].program->capacities());
    ensure(whole.lower_bound <= whole.max_utilisation * (1 + 1e-9), "the proved bounds cross");
    whole.lower_bound = std::min(whole.lower_bound, whole.max_utilisation);
    return whole;
  }

 private:
  struct Part {
    Program& program;
    ColumnSteps steps;
    std::vector<float> amounts, loads;
    double step_size = 1;
  };

  void sum_loads() {
    loads_.assign(capacities_.size(), 0);
    for (const Part& part : parts_) std::ranges::transform(loads_, part.loads, loads_.begin(), std::plus());
    max_utilisation_ = 0;
    for (std::size_t row = 0; row < loads_.size(); ++row)
      max_utilisation_ = std::max<double>(max_utilisation_, loads_[row] / capacities_[row]);
  }

  /// The augmented Lagrangian's gradient by the loads.
  std::vector<float> prices_at(std::span<const float> loads) const {
    std::vector<float> prices(loads.size());
    // Measuring loads from about their mean utilisation keeps the sums small, which single precision needs.
    const auto level = static_cast<float>(dot(multipliers_, loads));
    const auto stiffness = static_cast<float>(stiffness_);
#pragma omp simd
    for (std::size_t row = 0; row < loads.size(); ++row)
      prices[row] = multipliers_[row] + stiffness * row_steps_[row] * (loads[row] - level * capacities_[row]);
    project_prices(prices, multipliers_, row_steps_, capacities_);
    return prices;
  }

  /// Returns what the block was paying over its cheapest columns.
  double descend(Part& part) {
    const std::vector<float> prices = prices_at(loads_);
    costs_.resize(part.amounts.size());
    moved_.resize(part.amounts.size());
    part.program.price(prices, costs_);
    const double regret = dot(prices, part.loads) - least_present_cost(part.program, costs_);
    part.steps.move(part.amounts, costs_, part.step_size / stiffness_, moved_);
    std::vector<float> own(loads_.size()), change(loads_.size()), reached(loads_.size());
    part.program.load(moved_, own);
    std::ranges::transform(own, part.loads, change.begin(), std::minus());
    std::ranges::transform(loads_, change, reached.begin(), std::plus());
    // Loads are linear, so the best share of the move is found with no further product.
    const double slope = dot(prices, change);
    const double bend = dot(prices_at(reached), change) - slope;
    const double best = slope >= 0 ? 0 : bend > 0 ? -slope / bend : 4;
    part.step_size = std::clamp(part.step_size * std::clamp(best, 0.25, 4.0), 0.1, 1e6);
    const double share = std::min(1.0, best);
    move_part_way(part.amounts, moved_, share);
    move_part_way(part.loads, own, share);
    move_part_way(loads_, reached, share);
    return regret;
  }

  std::size_t light_;
  std::vector<Part> parts_;
  std::vector<float> capacities_, row_steps_, loads_, multipliers_, mean_prices_, costs_, moved_;
  std::vector<double> best_prices_;
  double stiffness_ = 0, max_utilisation_ = 0, lower_bound_ = 0, likely_bound_ = 0;
};

}  // namespace

Solution solve_by_blocks(std::span<Block> blocks, std::size_t heavy, std::span<const double> first_prices,
                         const Goal& goal, const Deadline& deadline) {
  BlockDescent method(blocks, heavy, first_prices);
  const auto is_enough = [&](double bound) {
    return method.max_utilisation() <= std::max(bound * (1 + 0.99 * goal.gap), goal.low_enough * (1 - 1e-5));
  };
  Solution solution{.solver = "block-descent"};
  while (!is_enough(method.lower_bound()) && solution.steps < descending.most_passes && !deadline.should_stop()) {
    method.pass(deadline);
    ++solution.steps;
    if (deadline.should_stop() || is_enough(method.lower_bound())) break;
    if (is_enough(method.likely_bound() * (1 + descending.hope * goal.gap)) ||
        solution.steps % descending.most_passes_a_bound == 0)
      method.raise_bound();
    if (method.lower_bound() > 0)
      report_bounds(deadline, solution.steps, 1 / method.max_utilisation(), 1 / method.lower_bound());
  }
  solution.certificate = method.certify_into(blocks);
  solution.loads = solution.certificate.loads;
  solution.stopped = deadline.should_stop() && !is_enough(method.lower_bound());
  return solution;
}

}  // namespace loadline::lp
