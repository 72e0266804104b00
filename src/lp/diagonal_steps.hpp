// What the first-order methods share: step sizes for each column and row, after Pock and Chambolle, and projections in
// the norms of those steps.
#pragma once

#include "lp/program.hpp"

namespace loadline::lp {

/// For a program's present columns.
class ColumnSteps {
 public:
  explicit ColumnSteps(Program& program);

  std::span<const float> steps() const { return steps_; }
  /// Moves `from` against `costs` and back to a split of each group's rate. Returns the squared length of the move.
  double move(std::span<const float> from, std::span<const float> costs, double step, std::span<float> to) const;

 private:
  const Program* program_;
  std::vector<float> steps_;
};

/// Each row's load if every column carried its group's whole rate.
std::vector<float> crossing_rates(Program& program);
std::vector<float> row_steps_of(std::vector<float> crossing_rates);

/// Moves `prices` to the nearest that are not negative and, times the capacities, sum to 1. `earlier` ones say which
/// are likely to stay positive.
void project_prices(std::span<float> prices, std::span<const float> earlier, std::span<const float> steps,
                    std::span<const float> capacities);

double squared_distance(std::span<const float> from, std::span<const float> to, std::span<const float> steps);

std::vector<float> amounts_of(const Program& program, std::span<const double> shares);
std::vector<double> shares_of(const Program& program, std::span<const float> amounts);
/// With the fixed loads.
void load_all(Program& program, std::span<const float> amounts, std::span<float> loads);
/// What the groups pay if each takes its cheapest present column.
double least_present_cost(const Program& program, std::span<const float> costs);

}  // namespace loadline::lp
