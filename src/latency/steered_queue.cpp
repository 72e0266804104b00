#include "latency/steered_queue.hpp"

#include <algorithm>
#include <cmath>

namespace loadline::latency {
namespace {

/// The least length of each range, and of one past the last.
constexpr auto range_starts = [] {
  std::array<std::uint32_t, SteeredQueue::ranges + 1> starts{};
  for (std::size_t at = 1; at < starts.size(); ++at) starts[at] = starts[at - 1] + std::max(1U, starts[at - 1] / 4);
  return starts;
}();

/// Nothing is known of the choices at lengths that no router has seen, so a queue grows only so far past them at once.
constexpr std::uint32_t ranges_ahead = 2;

/// Keeps the chain finite where nothing would ever shorten a queue.
constexpr double least_fall = 1e-4;

std::uint32_t range_width(std::uint32_t range) { return range_starts[range + 1] - range_starts[range]; }

}  // namespace

SteeredQueue::Length SteeredQueue::draw(Random& random) const {
  constexpr std::uint32_t at_once = 8;  // Counted with no branch, since a search would mispredict on most draws.
  const auto position = static_cast<float>(random.unit());
  std::uint32_t range = 0;
  for (std::uint32_t first = 0; range == first; first += at_once) {
    for (std::uint32_t at = 0; at < at_once; ++at) range += static_cast<std::uint32_t>(position >= up_to_[first + at]);
  }
  return {range, range_starts[range] + (range_width(range) > 1 ? random.below(range_width(range)) : 0)};
}

void SteeredQueue::count_look(Length seen, float weight) {
  ranges_[seen.range].looks += weight;
  seen_ = std::max(seen_, seen.range + 1);
}

void SteeredQueue::count_choice(Length seen, float weight, float delay) {
  ranges_[seen.range].choices += weight;
  const float remembered = delay > 0 ? weight * std::exp(-delay / relaxation_) : weight;
  remembered_ += remembered;
  delays_ += remembered * delay;
}

void SteeredQueue::balance(const Service& service, float prior_weight) {
  double looks = 0, choices = 0;
  for (std::uint32_t at = 0; at < seen_; ++at) {
    looks += ranges_[at].looks;
    choices += ranges_[at].choices;
  }
  if (choices <= 0) return;
  reach_ = std::min(ranges, seen_ + ranges_ahead);
  // A choice that was made long ago has nothing to do with the present length, so those arrive at the mean rate.
  const double memory = remembered_ / choices;
  const double mean = service.load * choices;
  std::array<double, ranges> chances;
  double chosen = choices / looks, rising = 0, all = 0;
  for (std::uint32_t at = 0; at < reach_; ++at) {
    const Range& range = ranges_[at];
    chosen = (range.choices + prior_weight * chosen) / (range.looks + prior_weight);
    const double arrivals = mean + memory * (service.load * looks * chosen - mean);
    const double diffusing = service.spread * std::min(arrivals, 1.0) / range_width(at);
    const double falling = (diffusing + std::max(0.0, 1 - arrivals)) * (at == 1 ? service.lone : 1);
    all += chances[at] = at == 0 ? 1 : rising / std::max(falling, least_fall);
    rising = chances[at] * (diffusing + std::max(0.0, arrivals - 1));
    arrivals_[at] = static_cast<float>(arrivals);
  }
  double up_to = 0, busy = 0, square = 0, lengths_found = 0, lengths = 0, squared_lengths = 0;
  for (std::uint32_t at = 0; at < reach_; ++at) {
    const double chance = chances[at] / all;
    const double arriving = chance * arrivals_[at];
    if (at + 1 < reach_) up_to_[at] = static_cast<float>(up_to += chance);
    busy += arriving;
    square += arriving * arrivals_[at];
    const double length = range_starts[at] + (range_width(at) - 1) / 2.0;
    lengths_found += arriving * length;
    lengths += chance * length;
    squared_lengths += chance * length * length;
  }
  utilisation_ = static_cast<float>(busy);
  if (busy <= 0) return;
  // While the first packets are on their way to a short queue, the others still see it short and follow them (herding).
  const double swing = std::max(0.0, square / busy - busy);
  const double herd = remembered_ > 0 ? swing * delays_ / remembered_ / 2 : 0;
  found_ = static_cast<float>(lengths_found / busy + herd);
  // The time that a diffusion needs to cover the queue's variance. Swings of the arrival rate add to the diffusion.
  const double diffusion = service.spread * busy + busy * swing / 2;
  relaxation_ = static_cast<float>(std::max(1e-6, (squared_lengths - lengths * lengths) / (diffusion + 1e-30)));
}

float SteeredQueue::inflow(std::uint32_t packets) const {
  const auto range = std::ranges::upper_bound(range_starts, packets) - range_starts.begin() - 1;
  if (utilisation_ <= 0) return 1;
  return range < reach_ ? arrivals_[range] / utilisation_ : 0;
}

}  // namespace loadline::latency
