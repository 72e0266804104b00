#include "lp/lbfgs.hpp"

#include <algorithm>
#include <utility>

#include "core/vectorised.hpp"

namespace loadline::lp {
namespace {

using Floats = std::vector<float>;

LOADLINE_VECTORISED float weighted_dot(const Floats& first, const Floats& second, const Floats& weights) {
  const float *const a = first.data(), *const b = second.data(), *const weight = weights.data();
  const std::size_t count = first.size();
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
  for (std::size_t at = 0; at < count; ++at) sum += a[at] * b[at] * weight[at];
  return sum;
}

LOADLINE_VECTORISED void add_multiple(float factor, const Floats& added, Floats& sum) {
  const float* const from = added.data();
  float* const to = sum.data();
  const std::size_t count = sum.size();
#pragma omp simd simdlen(8)
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
}

}  // namespace

// The two-loop recursion, with every inner product taken over the free variables.
Floats ProjectedLbfgs::direction(std::span<const double> point, std::span<const double> gradient) const {
  Floats is_free(point.size()), found(point.size());
  for (std::size_t at = 0; at < point.size(); ++at) {
    is_free[at] = std::max(point[at], -gradient[at]) > 0 ? 1 : 0;
    found[at] = static_cast<float>(-gradient[at]);
  }
  Floats curvatures(pairs_.size()), factors(pairs_.size());
  for (std::size_t index = 0; index < pairs_.size(); ++index) {
    const auto& [step, change] = pairs_[index];
    curvatures[index] = weighted_dot(step, change, is_free);
    if (!(curvatures[index] > 0)) continue;
    factors[index] = weighted_dot(step, found, is_free) / curvatures[index];
    add_multiple(-factors[index], change, found);
  }
  for (std::size_t at = 0; at < found.size(); ++at) found[at] *= diagonal_[at];
  for (std::size_t index = pairs_.size(); index-- > 0;) {
    const auto& [step, change] = pairs_[index];
    if (curvatures[index] > 0)
      add_multiple(factors[index] - weighted_dot(change, found, is_free) / curvatures[index], step, found);
  }
  for (std::size_t at = 0; at < found.size(); ++at) found[at] *= is_free[at];
  return found;
}

void ProjectedLbfgs::add(Floats step, Floats change) {
  Floats moved(step.size());
  for (std::size_t at = 0; at < step.size(); ++at) moved[at] = step[at] != 0 ? 1 : 0;
  const double curvature = weighted_dot(step, change, moved);
  for (std::size_t at = 0; at < step.size(); ++at) moved[at] *= diagonal_[at];
  const double squared_change = weighted_dot(change, change, moved);
  if (!(curvature > 0 && squared_change > 0)) return;
  const auto factor = static_cast<float>(std::clamp(curvature / squared_change, 1e-3, 1e3));
  for (float& value : diagonal_) value *= factor;
  pairs_.push_front({std::move(step), std::move(change)});
  if (pairs_.size() > memory_) pairs_.pop_back();
}

void ProjectedLbfgs::scale(double factor) {
  for (float& value : diagonal_) value *= static_cast<float>(factor);
  for (Pair& pair : pairs_) {
    for (float& value : pair.step) value *= static_cast<float>(factor);
  }
}

bool ProjectedLbfgs::forget() { return !std::exchange(pairs_, {}).empty(); }

}  // namespace loadline::lp
