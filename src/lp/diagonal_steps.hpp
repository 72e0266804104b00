// What PDHG and polishing share: diagonal preconditioning, after Pock and Chambolle, which gives each column and each
// row a step size of its own; and the projections in the norms that those step sizes define.
#pragma once

#include "lp/program.hpp"

namespace loadline::lp {

/// The step sizes of the columns that a program has now. Make new ones after column generation.
class ColumnSteps {
 public:
  explicit ColumnSteps(Program& program);

  std::span<const float> steps() const { return steps_; }
  /// A projected gradient step: moves the amounts `from` against `costs`, and projects them so that each group's
  /// amounts are non-negative and sum to its rate. Writes them to `to`, and returns the squared length of the move.
  double move(std::span<const float> from, std::span<const float> costs, double step, std::span<float> to) const;

 private:
  const Program* program_;
  std::vector<float> steps_;
};

/// Each row's step size: 1 over the load that it would have if every column carried its group's whole rate.
std::vector<float> row_steps_of(Program& program);

/// Projects `prices` onto those that are non-negative and whose sum of price times capacity is 1. The `previous`
/// prices are a first guess at which stay positive.
void project_prices(std::span<float> prices, std::span<const float> previous, std::span<const float> steps,
                    std::span<const float> capacities);

/// The squared distance in the norm that `steps` defines.
double squared_distance(std::span<const float> from, std::span<const float> to, std::span<const float> steps);

/// Convert between shares, which sum to 1 in each group, and amounts, which sum to the group's rate.
std::vector<float> amounts_of(const Program& program, std::span<const double> shares);
std::vector<double> shares_of(const Program& program, std::span<const float> amounts);
/// `Program::load`, plus the program's fixed loads.
void load_all(Program& program, std::span<const float> amounts, std::span<float> loads);
/// The total cost if each group takes its cheapest column, among those generated so far.
double least_present_cost(const Program& program, std::span<const float> costs);

}  // namespace loadline::lp
