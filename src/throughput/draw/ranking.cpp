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

/// One minimal path against some detours: the sums over them of the chance of winning, and of the saving.
template <class Real>
struct Outcome {
  Real wins, saving;
};

template <class Real>
LOADLINE_VECTORISED Outcome<Real> compare_listed(Real cost, Real chance, Ramp<Real> ramp, const Real* costs,
                                                 const Real* chances, std::size_t count, Real* shares) {
  Real wins = 0, saving = 0;
#pragma omp simd reduction(+ : wins, saving) simdlen(32 / sizeof(Real))
  for (std::size_t at = 0; at < count; ++at) {
    const Real own = chances[at] * ramp.detour_wins(cost - costs[at]);
    shares[at] += chance * own;
    wins += own;
    saving += chances[at] * ramp.at_least_zero(cost - costs[at]);
  }
  return {wins, saving};
}

template <class Real>
LOADLINE_VECTORISED Outcome<Real> compare_sums(Real cost, Real amount, Ramp<Real> ramp, const Real* first,
                                               const Real* second, std::size_t count, Real* first_masses,
                                               Real* second_masses) {
  using L = Lanes<Real>;
  typename L::Vector wins{}, saving{};
  std::size_t at = 0;
  for (; at + L::width <= count; at += L::width) {
    const auto gain = cost - L::read(first + at) - L::read(second + at);
    const auto own = ramp.detour_wins(gain);
    wins += own;
    saving += ramp.at_least_zero(gain);
    L::add(first_masses + at, amount * own);
    L::add(second_masses + at, amount * own);
  }
  Outcome<Real> outcome{L::sum(wins), L::sum(saving)};
  for (; at < count; ++at) {
    const Real gain = cost - first[at] - second[at], own = ramp.detour_wins(gain);
    outcome.wins += own;
    outcome.saving += ramp.at_least_zero(gain);
    first_masses[at] += amount * own;
    second_masses[at] += amount * own;
  }
  return outcome;
}

}  // namespace

template <class Real>
Ranking<Real>::Ranking(routing::Hand hand, double noise, bool ties_go_minimally)
    : ramp(noise, ties_go_minimally),
      hand_(hand),
      noise_(noise),
      nodes_(quadrature((hand.minimal + hand.detours + 1) / 2)) {}

template <class Real>
Real Ranking<Real>::start() {
  detours.size = 0;
  saving_ = 0;
  lost_.assign(minimal.size, 0);
  const Real most = *std::max_element(minimal.costs.begin(), minimal.costs.begin() + minimal.size);
  return losing_cost_ = most + static_cast<Real>(has_two_candidates() ? ramp.at_tie * noise_ : noise_);
}

template <class Real>
void Ranking<Real>::compare_batch() {
  constexpr std::size_t cached = 1024;  // So many detours stay in the nearest cache while each minimal path meets them.
  std::fill_n(detours.shares.begin(), detours.size, 0);
  for (std::size_t begin = 0; begin < detours.size; begin += cached) {
    for (std::size_t path = 0; path < minimal.size; ++path) {
      const Outcome<Real> outcome =
          compare_listed(minimal.costs[path], minimal.chances[path], ramp, &detours.costs[begin],
                         &detours.chances[begin], std::min(cached, detours.size - begin), &detours.shares[begin]);
      lost_[path] += outcome.wins;
      saving_ += minimal.chances[path] * outcome.saving;
    }
  }
}

template <class Real>
void Ranking<Real>::compare_rows(const Real* first, const Real* second, std::size_t count, double chance, double rate,
                                 Real* first_masses, Real* second_masses) {
  for (std::size_t path = 0; path < minimal.size && count > 0; ++path) {
    const double both = chance * minimal.chances[path];
    const Outcome<Real> outcome = compare_sums(minimal.costs[path], static_cast<Real>(rate * both), ramp, first, second,
                                               count, first_masses, second_masses);
    lost_[path] += chance * outcome.wins;
    saving_ += both * outcome.saving;
  }
}

template <class Real>
double Ranking<Real>::finish(bool has_detours) {
  if (!has_two_candidates() || !has_detours) {
    const Draws draws = has_detours ? Draws{hand_.minimal, hand_.detours} : Draws{hand_.minimal + hand_.detours, 0};
    sort_contenders();
    share_out(draws);
    return mean_least_cost(draws);
  }
  compare_batch();
  double cost = -saving_;
  for (std::size_t path = 0; path < minimal.size; ++path) {
    minimal.shares[path] = static_cast<Real>(minimal.chances[path] * std::max(0.0, 1 - lost_[path]));
    cost += minimal.chances[path] * minimal.costs[path];
  }
  return cost;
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
