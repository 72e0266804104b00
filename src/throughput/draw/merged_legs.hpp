#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "throughput/draw/ranking.hpp"

namespace loadline::throughput {

/// One flow's Valiant paths where legs are many, as in a tree. Legs that cost the same stand as one, and so do all the
/// paths that are too dear ever to win, which leaves few of the pairs of legs.
template <class Real>
class MergedLegs {
 public:
  /// The paths between two routers, and their place in a row of legs.
  struct Legs {
    std::span<const Real> costs;
    const double* chances = nullptr;
    std::size_t place = 0;
  };

  /// No path that costs over `ceiling` can win.
  void start(Real ceiling) {
    ceiling_ = ceiling;
    for (Half& half : halves_) half.clear();
    pairs_.clear();
  }

  void add_intermediate(const Legs& first, const Legs& second, double chance) {
    const std::size_t first_begin = halves_[0].kinds.size(), second_begin = halves_[1].kinds.size();
    halves_[0].add(first, ceiling_ - std::ranges::min(second.costs));
    halves_[1].add(second, ceiling_ - std::ranges::min(first.costs));
    for (std::uint32_t out = first_begin; out < halves_[0].kinds.size(); ++out) {
      for (std::uint32_t in = second_begin; in < halves_[1].kinds.size(); ++in) {
        if (halves_[0].kinds[out].cost + halves_[1].kinds[in].cost > ceiling_) break;
        pairs_.push_back({out, in, chance * halves_[0].kinds[out].chance * halves_[1].kinds[in].chance});
      }
    }
  }

  void list(Candidates<Real>& detours) const {
    detours.resize(pairs_.size() + 1);
    double left = 1;
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      detours.costs[at] = halves_[0].kinds[pairs_[at].out].cost + halves_[1].kinds[pairs_[at].in].cost;
      detours.chances[at] = static_cast<Real>(pairs_[at].chance);
      left -= pairs_[at].chance;
    }
    detours.costs.back() = ceiling_;
    detours.chances.back() = static_cast<Real>(std::max(0.0, left));
    if (std::isinf(ceiling_)) detours.resize(pairs_.size());
  }

  /// Adds `rate` times the shares of the listed paths to the masses of their legs.
  void part(const Candidates<Real>& detours, double rate, Real* first, Real* second) {
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      halves_[0].kinds[pairs_[at].out].share += detours.shares[at];
      halves_[1].kinds[pairs_[at].in].share += detours.shares[at];
    }
    halves_[0].part(rate, first);
    halves_[1].part(rate, second);
  }

 private:
  struct Kind {
    Real cost;
    double chance = 0, share = 0;
  };
  struct Leg {
    Real cost;
    std::uint32_t place, kind;
    double chance;
  };
  struct Half {
    std::vector<Kind> kinds;  // By intermediate, and then by rising cost.
    std::vector<Leg> legs;

    void clear() {
      kinds.clear();
      legs.clear();
    }
    void add(const Legs& some, Real ceiling) {
      const std::size_t begin = legs.size();
      for (std::uint32_t at = 0; at < some.costs.size(); ++at) {
        if (some.costs[at] <= ceiling)
          legs.push_back({some.costs[at], static_cast<std::uint32_t>(some.place + at), 0, some.chances[at]});
      }
      std::ranges::sort(legs.begin() + begin, legs.end(), {}, &Leg::cost);
      for (std::size_t at = begin; at < legs.size(); ++at) {
        if (at == begin || legs[at].cost != kinds.back().cost) kinds.push_back({legs[at].cost});
        kinds.back().chance += legs[at].chance;
        legs[at].kind = kinds.size() - 1;
      }
    }
    void part(double rate, Real* masses) const {
      for (const Leg& leg : legs)
        masses[leg.place] += static_cast<Real>(rate * kinds[leg.kind].share * leg.chance / kinds[leg.kind].chance);
    }
  };
  struct Pair {
    std::uint32_t out, in;
    double chance;
  };

  Real ceiling_ = 0;
  std::array<Half, 2> halves_;
  std::vector<Pair> pairs_;
};

}  // namespace loadline::throughput
