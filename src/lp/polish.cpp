#include "lp/polish.hpp"

#include <algorithm>
#include <limits>

namespace loadline::lp {
namespace {

void extrapolate(std::span<const float> from, std::span<const float> to, float beyond, std::span<float> result) {
#pragma omp simd
  for (std::size_t at = 0; at < from.size(); ++at) result[at] = to[at] + beyond * (to[at] - from[at]);
}

}  // namespace

Polish::Polish(Program& program, const ColumnSteps& column_steps, std::span<const float> row_steps, Split start,
               double target_utilisation, double step_size, PolishParameters parameters)
    : program_(program),
      column_steps_(column_steps),
      row_steps_(row_steps),
      parameters_(parameters),
      gradient_(program.rows()),
      costs_(program.columns()),
      now_(std::move(start)),
      next_(now_),
      ahead_(now_),
      step_size_(step_size),
      max_utilisation_(std::numeric_limits<double>::infinity()) {
  for (const double capacity : program.capacities())
    target_loads_.push_back(static_cast<float>(target_utilisation * capacity));
  overloads_.push_back(measure_overload(now_.loads));
}

double Polish::measure_overload(std::span<const float> loads) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t row = 0; row < loads.size(); ++row) {
    const float overload = loads[row] > target_loads_[row] ? loads[row] - target_loads_[row] : 0.0F;
    gradient_[row] = row_steps_[row] * overload;
    squares += gradient_[row] * overload;
  }
  return squares;
}

void Polish::step() {
  const double before = measure_overload(ahead_.loads);
  program_.price(gradient_, costs_);
  const double moved = column_steps_.move(ahead_.amounts, costs_, step_size_, next_.amounts);
  load_all(program_, next_.amounts, next_.loads);
  double slope = 0;
#pragma omp simd reduction(+ : slope)
  for (std::size_t row = 0; row < gradient_.size(); ++row)
    slope += gradient_[row] * (next_.loads[row] - ahead_.loads[row]);
  const double after = measure_overload(next_.loads);
  const double curvature = after - before - 2 * slope;
  step_size_ = std::min(parameters_.most_step_growth * step_size_,
                        curvature > 0 ? parameters_.share_of_safe_step * moved / curvature : 1e9);

  // A step that makes things worse is undone, and the momentum starts again.
  if (after > overloads_.back()) {
    overloads_.push_back(overloads_.back());
    steps_of_momentum_ = 0;
    ahead_ = now_;
    return;
  }
  overloads_.push_back(after);
  const auto count = static_cast<float>(++steps_of_momentum_);
  const float momentum = count / (count + parameters_.friction);
  extrapolate(now_.amounts, next_.amounts, momentum, ahead_.amounts);
  extrapolate(now_.loads, next_.loads, momentum, ahead_.loads);
  std::swap(now_, next_);
  max_utilisation_ = 0;
  const auto capacities = program_.capacities();
  for (std::size_t row = 0; row < capacities.size(); ++row)
    max_utilisation_ = std::max(max_utilisation_, now_.loads[row] / capacities[row]);
}

bool Polish::has_stalled() const {
  const std::size_t steps = overloads_.size() - 1;
  const std::size_t window = std::max(parameters_.least_window_steps, steps / 3);
  return steps >= window && overloads_[steps] >= parameters_.stalled_ratio * overloads_[steps - window];
}

}  // namespace loadline::lp
