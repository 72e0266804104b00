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

/// Compares one minimal path with every detour, and adds to their shares. Returns the chance that the detour wins, and
/// the mean saving.
template <class Real>
LOADLINE_VECTORISED std::array<Real, 2> compare_listed(Real cost, Real chance, Ramp<Real> ramp,
                                                       Candidates<Real>& detours) {
  using L = Lanes<Real>;
  const Real *const costs = detours.costs.data(), *const chances = detours.chances.data();
  Real* const shares = detours.shares.data();
  typename L::Vector wins{}, savings{};
  for (std::size_t at = 0, count = detours.size; at < count; at += L::width) {
    const auto saving = cost - L::read(costs + at), drawn = L::read(chances + at) * L::first_ones(count - at);
    const auto own = drawn * ramp.detour_wins(saving);
    L::add(shares + at, chance * own);
    wins += own;
    savings += drawn * ramp.at_least_zero(saving);
  }
  return {L::sum(wins), L::sum(savings)};
}

}  // namespace

template <class Real>
Ranking<Real>::Ranking(routing::CandidateCounts candidates, lp::Noise noise)
    : ramp(noise),
      counts_(candidates),
      noise_(noise.width),
      nodes_(quadrature((candidates.minimal + candidates.detours + 1) / 2)) {}

template <class Real>
Real Ranking<Real>::start() {
  detours.size = 0;
  saving_ = 0;
  lost_.assign(minimal.size, 0);
  const Real most = *std::max_element(minimal.costs.begin(), minimal.costs.begin() + minimal.size);
  return losing_cost_ = most + static_cast<Real>(has_two_candidates() ? ramp.at_tie * noise_ : noise_);
}

template <class Real>
double Ranking<Real>::finish(bool has_detours) {
  if (has_two_candidates() && has_detours) return choose_between_two();
  const Draws draws =
      has_detours ? Draws{counts_.minimal, counts_.detours} : Draws{counts_.minimal + counts_.detours, 0};
  sort_contenders();
  share_out(draws);
  return mean_least_cost(draws);
}

template <class Real>
double Ranking<Real>::choose_between_two() {
  std::fill_n(detours.shares.begin(), detours.size, 0);
  double cost = 0;
  for (std::size_t path = 0; path < minimal.size; ++path) {
    if (detours.size > 0) {
      const auto [wins, saving] = compare_listed(minimal.costs[path], minimal.chances[path], ramp, detours);
      add_outcome(path, wins, saving);
    }
    minimal.shares[path] = static_cast<Real>(minimal.chances[path] * std::max(0.0, 1 - lost_[path]));
    cost += minimal.chances[path] * minimal.costs[path];
  }
  return cost - saving_;
}

template <class Real>
void Ranking<Real>::sort_contenders() {
  order_.clear();
  for (const std::uint32_t kind : {0, 1}) {
    Candidates<Real>& paths = side(kind);
    for (std::uint32_t index = 0; index < paths.size; ++index) {
      paths.shares[index] = 0;
      if (paths.costs[index] <= losing_cost_) order_.push_back({paths.costs[index], kind, index});
    }
  }
  std::ranges::sort(order_, {}, &Entry::cost);
}

// In order of cost, a path is the cheapest candidate with the chance that it is drawn and no earlier path is.
template <class Real>
double Ranking<Real>::mean_least_cost(Draws draws) {
  Pair left = {1, 1};
  double none = 1, cost = 0;
  for (const Entry& entry : order_) {
    left[entry.side] = std::max(0.0, left[entry.side] - side(entry.side).chances[entry.index]);
    const double still_none = power(left[0], draws[0]) * power(left[1], draws[1]);
    cost += entry.cost * (std::exchange(none, still_none) - still_none);
  }
  return cost;
}

// Sweeps a level upward. The chance that a side's candidate costs more than it falls linearly between two events, and
// a candidate at the level wins if all the others do cost more.
template <class Real>
void Ranking<Real>::share_out(Draws draws) {
  Pair above = {1, 1}, falling = {0, 0}, wins = {0, 0};
  wins_before_.resize(order_.size());
  double level = 0;
  const double origin = order_[0].cost;
  const double sharpness = 1 / noise_;
  const auto place_of = [&](std::size_t at) { return (double{order_[at].cost} - origin) * sharpness; };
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
    for (const std::size_t kind : {0, 1}) above[kind] -= falling[kind] * rise;
    const Entry& entry = order_[starts ? started : ended];
    const double chance = side(entry.side).chances[entry.index];
    falling[entry.side] += starts ? chance : -chance;
    if (starts) {
      wins_before_[started++] = wins[entry.side];
    } else {
      const double share = draws[entry.side] * chance * (wins[entry.side] - wins_before_[ended++]);
      side(entry.side).shares[entry.index] = static_cast<Real>(std::max(0.0, share));
    }
  }
}

template class Ranking<float>;
template class Ranking<double>;

}  // namespace loadline::throughput
