#include "lp/polish.hpp"

#include <algorithm>
#include <limits>

#include "lp/parameters.hpp"

namespace loadline::lp {
namespace {

void extrapolate(std::span<const float> from, std::span<const float> to, float beyond, std::span<float> result) {
#pragma omp simd
  for (std::size_t at = 0; at < from.size(); ++at) result[at] = to[at] + beyond * (to[at] - from[at]);
}

}  // namespace

Polish::Polish(Program& program, const ColumnSteps& column_steps, std::span<const float> row_steps, Split start,
               double level, double step_size)
    : program_(program),
      column_steps_(column_steps),
      row_steps_(row_steps),
      weights_(program.rows()),
      costs_(program.columns()),
      now_(std::move(start)),
      next_(now_),
      ahead_(now_),
      step_size_(step_size),
      max_utilisation_(std::numeric_limits<double>::infinity()) {
  for (const double capacity : program.capacities()) limits_.push_back(static_cast<float>(level * capacity));
  excesses_.push_back(weigh_excess(now_.loads));
}

double Polish::weigh_excess(std::span<const float> loads) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t row = 0; row < loads.size(); ++row) {
    const float excess = loads[row] > limits_[row] ? loads[row] - limits_[row] : 0.0F;
    weights_[row] = row_steps_[row] * excess;
    squares += weights_[row] * excess;
  }
  return squares;
}

void Polish::step() {
  const double before = weigh_excess(ahead_.loads);
  program_.price(weights_, costs_);
  const double moved = column_steps_.move(ahead_.amounts, costs_, step_size_, next_.amounts);
  load_all(program_, next_.amounts, next_.loads);
  double slope = 0;
#pragma omp simd reduction(+ : slope)
  for (std::size_t row = 0; row < weights_.size(); ++row)
    slope += weights_[row] * (next_.loads[row] - ahead_.loads[row]);
  const double after = weigh_excess(next_.loads);
  const double bend = after - before - 2 * slope;
  step_size_ = std::min(polishing.growth * step_size_, bend > 0 ? polishing.share_of_safe_step * moved / bend : 1e9);

  if (after > excesses_.back()) {
    excesses_.push_back(excesses_.back());
    steps_of_momentum_ = 0;
    ahead_ = now_;
    return;
  }
  excesses_.push_back(after);
  const auto count = static_cast<float>(++steps_of_momentum_);
  const float momentum = count / (count + polishing.friction);
  extrapolate(now_.amounts, next_.amounts, momentum, ahead_.amounts);
  extrapolate(now_.loads, next_.loads, momentum, ahead_.loads);
  std::swap(now_, next_);
  max_utilisation_ = 0;
  const auto capacities = program_.capacities();
  for (std::size_t row = 0; row < capacities.size(); ++row)
    max_utilisation_ = std::max(max_utilisation_, now_.loads[row] / capacities[row]);
}

bool Polish::is_stuck() const {
  const std::size_t steps = excesses_.size() - 1;
  const std::size_t window = std::max(polishing.least_steps, steps / 3);
  return steps >= window && excesses_[steps] >= polishing.least_decay * excesses_[steps - window];
}

}  // namespace loadline::lp
