#pragma once

#include "lp/diagonal_steps.hpp"
#include "lp/parameters.hpp"

namespace loadline::lp {

/// Feasibility polishing. PDHG finds good prices long before it finds a good split. Once the prices show which
/// maximum utilisation can be reached, this looks for a split that stays under that target, by accelerated gradient
/// descent on the sum of the rows' squared overloads.
class Polish {
 public:
  struct Split {
    std::vector<float> amounts, loads;
  };

  /// `program`, `column_steps` and `row_steps` must outlive this object, and the program's columns must not change.
  Polish(Program& program, const ColumnSteps& column_steps, std::span<const float> row_steps, Split start,
         double target_utilisation, double step_size, PolishParameters parameters = {});

  /// Costs one `Program::price` and one `Program::load`.
  void step();

  const Split& split() const { return now_; }
  double max_utilisation() const { return max_utilisation_; }
  /// Whether the overload has stopped falling, as it does when no split can reach the target.
  bool has_stalled() const;

 private:
  /// Returns the weighted sum of squared overloads, and sets `gradient_` to half its gradient with respect to the
  /// loads.
  double measure_overload(std::span<const float> loads);

  Program& program_;
  const ColumnSteps& column_steps_;
  std::span<const float> row_steps_;
  PolishParameters parameters_;
  std::vector<float> target_loads_, gradient_, costs_;
  Split now_, next_, ahead_;  // `ahead_` is `now_` plus the momentum.
  double step_size_;
  double max_utilisation_;
  std::size_t steps_of_momentum_ = 0;
  std::vector<double> overloads_;  // One for each step so far.
};

}  // namespace loadline::lp
