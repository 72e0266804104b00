#pragma once

#include <algorithm>

#include "loadline/throughput.hpp"

namespace loadline::throughput {

inline constexpr double rounding = 1e-9;

/// Two bounds on the least maximum utilisation, and the routing to describe.
struct Bracket {
  double max_utilisation = 0;
  double lower_bound = 0;
  std::vector<double> loads, prices;
  double minimal_fraction = 1;
  std::string solver;
  bool stopped = false;
  bool sampled = false;
  std::shared_ptr<const Splits> splits;
  std::vector<double> proving_loads;  ///< Of the routing that reaches `max_utilisation`, where another is described.
  std::size_t iterations = 0;
  bool has_fewest_hops = true;  ///< If that was asked for, to within three gaps.

  bool closes(double gap) const { return max_utilisation <= lower_bound * (1 + std::max(gap, rounding)); }

  void raise_bound(double bound, std::vector<double> proving_prices) {
    if (!(bound > lower_bound)) return;
    lower_bound = std::min(bound, max_utilisation);
    prices = std::move(proving_prices);
  }

  /// Keeps the better side of each.
  void improve(Bracket found) {
    if (found.max_utilisation <= max_utilisation) std::swap(*this, found);
    raise_bound(found.lower_bound, std::move(found.prices));
  }
};

}  // namespace loadline::throughput
