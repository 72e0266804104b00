#pragma once

#include "lp/program.hpp"

namespace loadline::lp {

/// The bounds that a point proves: lower_bound <= optimum <= max_utilisation. They are computed in double precision
/// from the point's vectors alone, so they hold whatever the solver did.
struct Certificate {
  Point point;  ///< Normalised: the shares sum to 1 in each group, and price times capacity sums to 1.
  std::vector<double> loads;
  double max_utilisation = 0;
  double lower_bound = 0;

  bool closes(double gap) const { return max_utilisation <= lower_bound * (1 + gap); }
};

/// Accepts any vectors of the right sizes: negative and non-finite values count as 0, and the rest are normalised.
Certificate certify(Program& program, Point point);

/// Sets negative prices to 0, and scales the rest so that price times capacity sums to 1.
void normalise_prices(std::vector<double>& prices, std::span<const double> capacities);
/// Scales `shares` so that they sum to 1 in each group, and returns the loads of that split.
std::vector<double> loads_of(Program& program, std::vector<double>& shares);
double max_utilisation_of(std::span<const double> loads, std::span<const double> capacities);

}  // namespace loadline::lp
