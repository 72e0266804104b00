#pragma once

#include "lp/program.hpp"

namespace loadline::lp {

/// What a point proves, recomputed in double precision from its vectors alone: lower_bound <= optimum <=
/// max_utilisation.
struct Certificate {
  Point point;  ///< Shares sum to 1 in each group, and price times capacity sums to 1.
  std::vector<double> loads;
  double max_utilisation = 0;
  double lower_bound = 0;

  bool closes(double gap) const { return max_utilisation <= lower_bound * (1 + gap); }
};

/// Any vectors will do: negative values count as 0, and the rest are scaled.
Certificate certify(Program& program, Point point);

/// So that none is negative, and price times capacity sums to 1.
void normalise_prices(std::vector<double>& prices, std::span<const double> capacities);
/// Scales `shares` so that each group's sum to 1, and returns the loads of that split.
std::vector<double> loads_of(Program& program, std::vector<double>& shares);
double max_utilisation_of(std::span<const double> loads, std::span<const double> capacities);

}  // namespace loadline::lp
