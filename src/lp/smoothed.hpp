#pragma once

#include "lp/solve.hpp"

namespace loadline::lp {

/// A split that is never stored: every choice goes to the column whose weights, plus a noise that is uniform from 0 to
/// `noise`, are least. Its loads are the gradient of a smooth, concave function of the weights.
struct NoisyChoice {
  std::vector<double> weights;
  double noise = 0;
};

/// A program with too many groups to hold a share for each.
class SmoothedProgram {
 public:
  struct Response {
    std::vector<double> loads;  ///< Of the noisy choice, which is an allowed split.
    double least_cost = 0;      ///< With no noise, so that it proves a bound.
    double minimal_fraction = 1;
  };

  virtual ~SmoothedProgram() = default;
  virtual std::span<const double> capacities() const = 0;
  virtual double total_rate() const = 0;
  /// In single precision unless `precise`.
  virtual Response respond(const NoisyChoice& choice, bool precise) = 0;
};

struct SmoothedSolution {
  Certificate certificate;  ///< Without shares.
  NoisyChoice choice;       ///< The split to describe.
  SmoothedProgram::Response response;
  bool stopped = false;
  bool is_least_load = true;  ///< As in `Solution`.
  std::size_t steps = 0;
};

/// Maximises the smoothed dual by a projected quasi-Newton method, and lowers the noise until the gap closes.
SmoothedSolution solve_smoothed(SmoothedProgram& program, const Goal& goal, const Deadline& deadline);

}  // namespace loadline::lp
