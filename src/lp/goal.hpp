#pragma once

#include <algorithm>
#include <cmath>

#include "lp/parameters.hpp"

namespace loadline::lp {

/// When a solve may end.
struct Goal {
  double gap = 0;                 ///< Once max_utilisation / lower_bound - 1 is at most this,
  double low_enough = 0;          ///< or the maximum utilisation is under this,
  double high_enough = HUGE_VAL;  ///< or the lower bound is over this.

  bool closes_gap(double max_utilisation, double lower_bound) const {
    return max_utilisation <= lower_bound * (1 + std::max(gap, exact_gap));
  }
  bool passes_threshold(double max_utilisation, double lower_bound) const {
    return max_utilisation < low_enough || lower_bound > high_enough;
  }
  bool is_met(double max_utilisation, double lower_bound) const {
    return closes_gap(max_utilisation, lower_bound) || passes_threshold(max_utilisation, lower_bound);
  }
};

/// The goal of a second solve, which minimises the total load while keeping the maximum utilisation low.
struct LoadGoal {
  double clp_ceiling = 0;  ///< The limit on the maximum utilisation that CLP uses.
  /// The limit that iterative methods use. They overshoot it a little, so their result is accepted up to
  /// `most_accepted`.
  double iterative_ceiling = 0;
  double most_accepted = 0;
  double gap = 0;  ///< The gap of the first solve. The total load should be within three times this of the least.
};

}  // namespace loadline::lp
