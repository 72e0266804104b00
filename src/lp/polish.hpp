#pragma once

#include "lp/diagonal_steps.hpp"

namespace loadline::lp {

/// Good prices come long before a good split. Once they say what utilisation is within reach, this looks for a split
/// that stays under it, by accelerated gradient descent on the squares of the loads' excess.
class Polish {
 public:
  struct Split {
    std::vector<float> amounts, loads;
  };

  /// The program's columns must stay as they are, and all three outlive this.
  Polish(Program& program, const ColumnSteps& column_steps, std::span<const float> row_steps, Split start, double level,
         double step_size);

  /// One price and one load.
  void step();

  const Split& split() const { return now_; }
  double max_utilisation() const { return max_utilisation_; }
  /// Whether the excess has stopped falling, as it does where no split reaches the level.
  bool is_stuck() const;

 private:
  /// Sets `weights_` to the gradient by the loads, and returns the sum of squares.
  double weigh_excess(std::span<const float> loads);

  Program& program_;
  const ColumnSteps& column_steps_;
  std::span<const float> row_steps_;
  std::vector<float> limits_, weights_, costs_;
  Split now_, next_, ahead_;
  double step_size_;
  double max_utilisation_;
  std::size_t steps_of_momentum_ = 0;
  std::vector<double> excesses_;  // After each step.
};

}  // namespace loadline::lp
