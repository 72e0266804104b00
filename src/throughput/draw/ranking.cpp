#include "throughput/draw/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

inline double power(double base, std::uint32_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
  return result;
}

/// Gauss and Legendre's nodes on [0, 1], by Newton's method.
std::vector<std::array<double, 2>> quadrature(std::uint32_t count) {
  std::vector<std::array<double, 2>> nodes;
  for (std::uint32_t node = 0; node < count; ++node) {
    double x = std::cos(std::numbers::pi * (node + 0.75) / (count + 0.5));
    double slope = 1;
    for (int round = 0; round < 8; ++round) {
      double value = x, before = 1;
      for (std::uint32_t n = 2; n <= count; ++n)
        before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
      slope = count * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

/// One minimal path against every detour. Adds to their shares, and returns its own chance of winning and the mean of
/// the lesser cost. The difference of two noises is triangular.
template <class Real>
LOADLINE_VECTORISED std::array<Real, 2> face_detours(Real cost, Real chance, Real noise, Candidates<Real>& detours) {
  const Real* const costs = detours.costs.data();
  const Real* const chances = detours.chances.data();
  Real* const shares = detours.shares.data();
  const Real sharpness = 1 / noise;
  const std::size_t count = detours.size();
  Real kept = 0, least = 0;
#pragma omp simd reduction(+ : kept, least) simdlen(32 / sizeof(Real))
  for (std::size_t at = 0; at < count; ++at) {
    const Real saving = cost - costs[at];
    const Real nearness = 1 - std::abs(saving) * sharpness;
    const Real overlap = (nearness + std::abs(nearness)) / 2;
    const Real wins = Real{0.5} + std::copysign(Real{0.5} - overlap * overlap / 2, saving);
    shares[at] += chance * chances[at] * wins;
    kept += chances[at] * (1 - wins);
    least += chances[at] * (costs[at] + (saving - std::abs(saving)) / 2);
  }
  return {kept, least};
}

}  // namespace

template <class Real>
Ranking<Real>::Ranking(routing::Hand hand) : hand_(hand), nodes_(quadrature((hand.minimal + hand.detours + 1) / 2)) {}

template <class Real>
double Ranking<Real>::choose(double noise) {
  constexpr std::size_t most_faced = 128;  // Past so many minimal paths, sorting is the quicker.
  noise = std::max(noise, 1e-9 * sides[0].costs[0] + 1e-30);
  for (Candidates<Real>& side : sides) std::ranges::fill(side.shares, 0);
  const Draws draws =
      sides[1].size() > 0 ? Draws{hand_.minimal, hand_.detours} : Draws{hand_.minimal + hand_.detours, 0};
  if (draws == Draws{1, 1} && sides[0].size() <= most_faced) return choose_between_two(static_cast<Real>(noise));
  sort_contenders(draws, noise);
  share_out(draws, noise);
  return mean_least_cost(draws);
}

template <class Real>
Real Ranking<Real>::hopeless_cost(double noise) const {
  if (hand_.minimal == 0) return std::numeric_limits<Real>::infinity();
  return static_cast<Real>(1.0001 * (std::ranges::max(sides[0].costs) + noise) + 1e-20);
}

template <class Real>
double Ranking<Real>::choose_between_two(Real noise) {
  Candidates<Real>& minimal = sides[0];
  order_.clear();
  for (std::uint32_t index = 0; index < minimal.size(); ++index) order_.push_back({minimal.costs[index], 0, index});
  std::ranges::sort(order_, {}, &Entry::cost);
  double cost = 0;
  // Paths that cost the same face the detours as one.
  for (auto begin = order_.begin(), end = begin; begin != order_.end(); begin = end) {
    Real chance = 0;
    for (; end != order_.end() && !(end->cost > begin->cost); ++end) chance += minimal.chances[end->index];
    const auto [kept, least] = face_detours(begin->cost, chance, noise, sides[1]);
    for (auto path = begin; path != end; ++path) minimal.shares[path->index] = minimal.chances[path->index] * kept;
    cost += chance * least;
  }
  return cost;
}

// A path that costs more than all of a side, noise and all, never wins.
template <class Real>
void Ranking<Real>::sort_contenders(Draws draws, double noise) {
  double hopeless = HUGE_VAL;
  for (const std::uint32_t side : {0, 1}) {
    if (draws[side] > 0) hopeless = std::min(hopeless, std::ranges::max(sides[side].costs) + noise);
  }
  order_.clear();
  for (const std::uint32_t side : {0, 1}) {
    for (std::uint32_t index = 0; index < sides[side].size(); ++index) {
      if (sides[side].costs[index] <= hopeless) order_.push_back({sides[side].costs[index], side, index});
    }
  }
  std::ranges::sort(order_, {}, &Entry::cost);
}

// A path wins by as much as it lowers the chance that no path so far is in the hand.
template <class Real>
double Ranking<Real>::mean_least_cost(Draws draws) const {
  Pair left = {1, 1};
  double none = 1, cost = 0;
  for (const Entry& entry : order_) {
    left[entry.side] = std::max(0.0, left[entry.side] - sides[entry.side].chances[entry.index]);
    const double still_none = power(left[0], draws[0]) * power(left[1], draws[1]);
    cost += entry.cost * (std::exchange(none, still_none) - still_none);
  }
  return cost;
}

// Sweeps a level upward. The chance that a side's candidate costs more than it falls linearly between two events, and
// a candidate at the level wins if all the others do cost more.
template <class Real>
void Ranking<Real>::share_out(Draws draws, double noise) {
  Pair above = {1, 1}, falling = {0, 0}, wins = {0, 0};
  wins_before_.resize(order_.size());
  double level = 0;
  const double origin = order_[0].cost;
  const double sharpness = 1 / noise;
  const auto place_of = [&](std::size_t at) { return (order_[at].cost - origin) * sharpness; };
  for (std::size_t started = 0, ended = 0; ended < order_.size();) {
    const bool starts = started < order_.size() && (started == ended || place_of(started) < place_of(ended) + 1);
    const double next = starts ? place_of(started) : place_of(ended) + 1;
    const double rise = started == ended ? 0 : next - level;
    level = next;
    for (std::size_t node = 0; node < nodes_.size() && rise > 0; ++node) {
      const auto [place, weight] = nodes_[node];
      const double minimal = above[0] - falling[0] * rise * place;
      const double detour = above[1] - falling[1] * rise * place;
      const double others =
          rise * weight * power(minimal, draws[0] - 1) * (draws[1] > 0 ? power(detour, draws[1] - 1) : 1);
      wins[0] += others * detour;
      wins[1] += others * minimal;
    }
    for (const std::size_t side : {0, 1}) above[side] -= falling[side] * rise;
    const Entry& entry = order_[starts ? started : ended];
    const double chance = sides[entry.side].chances[entry.index];
    falling[entry.side] += starts ? chance : -chance;
    if (starts) {
      wins_before_[started++] = wins[entry.side];
    } else {
      const double share = draws[entry.side] * chance * (wins[entry.side] - wins_before_[ended++]);
      sides[entry.side].shares[entry.index] = static_cast<Real>(std::max(0.0, share));
    }
  }
}

template class Ranking<float>;
template class Ranking<double>;

}  // namespace loadline::throughput
