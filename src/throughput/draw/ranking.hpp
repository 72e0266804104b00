#pragma once

#include <array>
#include <span>
#include <vector>

#include "routing/algorithm.hpp"

namespace loadline::throughput {

/// The paths of one side of one flow.
template <class Real>
struct Candidates {
  std::vector<Real> costs, chances, shares;

  std::size_t size() const { return costs.size(); }
  void resize(std::size_t size) {
    for (std::vector<Real>* values : {&costs, &chances, &shares}) values->resize(size);
  }
};

/// Finds the share of a flow that takes each path, if every packet draws a hand, adds to each candidate's cost a noise
/// of its own that is uniform from 0 to `noise`, and takes the least. For one thread.
template <class Real>
class Ranking {
 public:
  explicit Ranking(routing::Hand hand);

  /// Sets the shares of `sides`, and returns the mean least cost of a hand with no noise.
  double choose(double noise);

  /// A detour that costs this or more loses to every minimal path of `sides`.
  Real hopeless_cost(double noise) const;

  /// Minimal paths, and detours. Without detours, the whole hand is drawn from the first.
  std::array<Candidates<Real>, 2> sides;

 private:
  struct Entry {
    Real cost;
    std::uint32_t side : 1;
    std::uint32_t index : 31;
  };
  using Pair = std::array<double, 2>;
  using Draws = std::array<std::uint32_t, 2>;

  double choose_between_two(Real noise);
  void sort_contenders(Draws draws, double noise);
  double mean_least_cost(Draws draws) const;
  void share_out(Draws draws, double noise);

  routing::Hand hand_;
  std::vector<Pair> nodes_;  // Of a quadrature that is exact for the hand: each a place from 0 to 1, and a weight.
  std::vector<Entry> order_;
  std::vector<double> wins_before_;
};

}  // namespace loadline::throughput
