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
  const double position = random.unit();
  std::uint32_t range = 0;
  while (range + 1 < reach_ && position >= ranges_[range].up_to) ++range;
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

void SteeredQueue::balance(const Service& service, float doubt) {
  reach_ = std::min(ranges, seen_ + ranges_ahead);
  double looks = 0, choices = 0;
  for (std::uint32_t at = 0; at < seen_; ++at) {
    looks += ranges_[at].looks;
    choices += ranges_[at].choices;
  }
  if (choices <= 0) {
    reach_ = 1;
    return;
  }
  // A choice that was made long ago has nothing to do with the present length, so those arrive at the mean rate.
  const double memory = remembered_ / choices;
  const double mean = service.load * choices;
  std::array<double, ranges> chances{};
  double chosen = choices / looks, rising = 0, all = 0;
  for (std::uint32_t at = 0; at < reach_; ++at) {
    Range& range = ranges_[at];
    chosen = (range.choices + doubt * chosen) / (range.looks + doubt);
    const double arrivals = std::lerp(mean, service.load * looks * chosen, memory);
    const double wander = service.spread * std::min(arrivals, 1.0) / range_width(at);
    const double falling = (wander + std::max(0.0, 1 - arrivals)) * (at == 1 ? service.lone : 1);
    all += chances[at] = at == 0 ? 1 : rising / std::max(falling, least_fall);
    rising = chances[at] * (wander + std::max(0.0, arrivals - 1));
    range.arrivals = static_cast<float>(arrivals);
  }
  double up_to = 0, busy = 0, square = 0, met = 0, lengths = 0, squared_lengths = 0;
  for (std::uint32_t at = 0; at < reach_; ++at) {
    const double arriving = chances[at] / all * ranges_[at].arrivals;
    ranges_[at].up_to = static_cast<float>(up_to += chances[at] / all);
    busy += arriving;
    square += arriving * ranges_[at].arrivals;
    const double length = range_starts[at] + (range_width(at) - 1) / 2.0;
    met += arriving * length;
    lengths += chances[at] / all * length;
    squared_lengths += chances[at] / all * length * length;
  }
  utilisation_ = static_cast<float>(busy);
  if (busy <= 0) return;
  // While the first packets are on their way to a short queue, the others still see it short, and herd after them.
  const double swing = std::max(0.0, square / busy - busy);
  const double herd = remembered_ > 0 ? swing * delays_ / remembered_ / 2 : 0;
  found_ = static_cast<float>(met / busy + herd);
  // The time that a diffusion needs to cover the queue's variance. Swings of the arrival rate add to the diffusion.
  const double diffusion = service.spread * busy + busy * swing / 2;
  relaxation_ = static_cast<float>(std::max(1e-6, (squared_lengths - lengths * lengths) / (diffusion + 1e-30)));
}

float SteeredQueue::inflow(std::uint32_t packets) const {
  const auto range = std::ranges::upper_bound(range_starts, packets) - range_starts.begin() - 1;
  if (utilisation_ <= 0) return 1;
  return range < reach_ ? ranges_[range].arrivals / utilisation_ : 0;
}

}  // namespace loadline::latency
