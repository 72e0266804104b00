#pragma once

#include <array>
#include <span>
#include <vector>

#include "lp/smoothed.hpp"
#include "routing/algorithm.hpp"

namespace loadline::throughput {

/// The smoothed choice between one minimal path and one detour. The detour's chance of winning rises from 0 to 1, along
/// a cubic that is flat at both ends, while the saving that it offers grows by the width of the noise.
template <class Real>
struct Ramp {
  explicit Ramp(lp::Noise noise) : slope(static_cast<Real>(1 / noise.width)), at_tie(static_cast<Real>(noise.at_tie)) {}

  /// `Value` is `Real` or a vector of them.
  template <class Value>
  [[gnu::always_inline]] Value detour_wins(Value saving) const {
    const Value zero{}, one = zero + 1;
    const Value rising = at_least_zero(saving * slope + at_tie);
    const Value share = rising < one ? rising : one;
    return share * share * (Real{3} - Real{2} * share);
  }
  template <class Value>
  [[gnu::always_inline]] static Value at_least_zero(Value value) {
    return value > Value{} ? value : Value{};
  }

  Real slope, at_tie;
};

/// The paths of one kind for one flow. The vectors only grow, and the first `size` entries count.
template <class Real>
struct Candidates {
  std::vector<Real> costs, chances, shares;
  std::size_t size = 0;

  void add(Real cost, Real chance) {
    constexpr std::size_t spare = 8;  // Vector loops read past the last entry.
    if (size + spare >= costs.size()) {
      for (std::vector<Real>* values : {&costs, &chances, &shares}) values->resize(2 * (size + spare));
    }
    costs[size] = cost;
    chances[size++] = chance;
  }
};

/// Finds the share of a flow that takes each path, when every packet draws its candidates and takes the cheapest after
/// noise. Two candidates follow `Ramp`. With more, each gets a noise of its own, uniform over the noise's width.
///
/// For each flow: fill `minimal`, call `start`, fill `detours`, and call `finish`. Detours that cannot win may be left
/// out. Each thread needs its own.
template <class Real>
class Ranking {
 public:
  Ranking(routing::CandidateCounts candidates, lp::Noise noise);

  /// Returns the cost from which a detour can never win.
  Real start();
  /// Sets the shares, and returns the mean cost of the cheapest candidate with no noise. A flow that has no detours
  /// draws all its candidates from its minimal paths.
  double finish(bool has_detours);

  /// Whether a packet draws one path of each kind. Each detour's share is then independent of the other detours, so the
  /// caller may compare some itself, and report the outcome for each minimal path: the chance that one of those is
  /// drawn and wins, and the mean saving.
  bool has_two_candidates() const { return counts_.minimal == 1 && counts_.detours == 1; }
  void add_outcome(std::size_t path, double wins, double saving) {
    lost_[path] += wins;
    saving_ += minimal.chances[path] * saving;
  }

  const Ramp<Real> ramp;
  Candidates<Real> minimal, detours;

 private:
  struct Entry {
    Real cost;
    std::uint32_t side : 1;
    std::uint32_t index : 31;
  };
  using Pair = std::array<double, 2>;
  using Draws = std::array<std::uint32_t, 2>;

  Candidates<Real>& side(std::uint32_t index) { return index == 0 ? minimal : detours; }
  double choose_between_two();
  void sort_contenders();
  double mean_least_cost(Draws draws);
  void share_out(Draws draws);

  routing::CandidateCounts counts_;
  double noise_;
  Real losing_cost_ = 0;
  std::vector<double> lost_;  // For each minimal path, the chance that the detour beats it.
  double saving_ = 0;
  std::vector<Pair> nodes_;  // A quadrature that is exact for the candidates: each a place from 0 to 1, and a weight.
  std::vector<Entry> order_;
  std::vector<double> wins_before_;
};

}  // namespace loadline::throughput
