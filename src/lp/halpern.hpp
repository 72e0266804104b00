#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace loadline::lp {

/// Speeds up PDHG on an LP that is not a `Program`, such as that of the best oblivious routing. Each step is doubled,
/// and then averaged with the point of the last restart, which is called the anchor (Halpern's method).
///
/// The caller takes one PDHG step from `point`, with its primal step sizes divided by `primal_weight` and its dual ones
/// multiplied by it. It stores the resulting point in `next`, and calls `advance`.
class Halpern {
 public:
  std::vector<double> point, next;
  double primal_weight = 1;

  /// The first `primal_size` entries of a point are primal. `metric` is one over each entry's step size.
  Halpern(std::vector<double> metric, std::size_t primal_size)
      : point(metric.size()), next(point), anchor_(point), metric_(std::move(metric)), primal_size_(primal_size) {}

  /// Goes on from `next`, for an LP that has changed.
  void start_again() {
    anchor_ = point = next;
    steps_ = all_steps_ = 0;
  }

  void advance() {
    ++all_steps_;
    if (steps_++ % 32 == 0 && restart_if_due()) return;
    const double pull = 1.0 / static_cast<double>(steps_ + 1);
    for (std::size_t at = 0; at < point.size(); ++at)
      point[at] = (1 - pull) * (2 * next[at] - point[at]) + pull * anchor_[at];
  }

 private:
  /// The squares of the primal and the dual distance from `next`.
  std::pair<double, double> distances_to(const std::vector<double>& other) const {
    double sums[2] = {};
    for (std::size_t at = 0; at < next.size(); ++at)
      sums[at < primal_size_ ? 0 : 1] += metric_[at] * (next[at] - other[at]) * (next[at] - other[at]);
    return {sums[0], sums[1]};
  }

  /// PDLP's rules: restart once the step has shrunk a lot, or has shrunk a little and is growing again, or after a long
  /// run.
  bool restart_if_due() {
    const auto [primal, dual] = distances_to(point);
    const double length = std::sqrt(primal * primal_weight + dual / primal_weight);
    const bool has_grown = length > std::exchange(last_length_, length);
    if (steps_ == 1) first_length_ = length;
    const bool has_shrunk = length <= (has_grown ? 0.8 : 0.2) * first_length_;
    if (steps_ == 1 || (!has_shrunk && 4 * steps_ < all_steps_)) return false;
    const auto [primal_moved, dual_moved] = distances_to(anchor_);
    if (std::min(primal_moved, dual_moved) > 1e-20)
      primal_weight = std::sqrt(primal_weight * std::sqrt(dual_moved / primal_moved));
    anchor_ = point = next;
    steps_ = 0;
    return true;
  }

  std::vector<double> anchor_, metric_;
  std::size_t primal_size_, steps_ = 0, all_steps_ = 0;
  double first_length_ = 0, last_length_ = 0;
};

}  // namespace loadline::lp
