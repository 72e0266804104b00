#include "sim/sources.hpp"

#include <cmath>
#include <numeric>

#include "core/memory.hpp"

namespace loadline::sim {

Destinations::Destinations(const Demand& demand) : first_range_(demand.terminals() + 1) {
  const auto for_each_range = [&](const auto& visit) {
    for (const Rate& rate : demand.rates()) visit(rate.source, Range{rate.rate, {rate.destination, 1}});
    for (const Block& block : demand.blocks()) {
      const Range range{block.rate * block.destinations, block.receivers()};
      if (range.cumulative_rate == 0) continue;
      for (TerminalId index = 0; index < block.sources; ++index) visit(block.senders()[index], range);
    }
  };
  for_each_range([&](TerminalId sender, const Range& /*range*/) { ++first_range_[sender + 1]; });
  std::partial_sum(first_range_.begin(), first_range_.end(), first_range_.begin());
  require_memory(static_cast<double>(first_range_.back() * sizeof(Range)), "the traffic", "use a sparser pattern");
  ranges_.resize(first_range_.back());
  std::vector<std::size_t> next = first_range_;
  for_each_range([&](TerminalId sender, Range range) {
    if (next[sender] > first_range_[sender]) range.cumulative_rate += ranges_[next[sender] - 1].cumulative_rate;
    ranges_[next[sender]++] = range;
  });
}

TerminalId Destinations::draw(TerminalId sender, Random& random) const {
  const Range* range = ranges_.data() + first_range_[sender];
  const Range* last = ranges_.data() + first_range_[sender + 1] - 1;
  if (range != last) {
    range = std::ranges::upper_bound(range, last, random.unit() * last->cumulative_rate, {}, &Range::cumulative_rate);
  }
  return range->receivers[random.below(range->receivers.count)];
}

void BernoulliClock::restart(double packets_per_cycle, Cycle now) {
  trials_per_cycle_ = std::max(1.0, std::ceil(packets_per_cycle - 1e-9));
  trial_ = static_cast<double>(now) * trials_per_cycle_ - 1;
  const double chance = std::min(1.0, packets_per_cycle / trials_per_cycle_);
  failure_chance_ = 1 - chance;
  gap_scale_ = 1 / std::log1p(-chance);
  if (std::isfinite(gap_scale_)) draw();
}

// The failures before a success are geometric. A few comparisons count them at a high load, for less than a logarithm.
void BernoulliClock::draw() {
  constexpr double far_future = 1e18;
  constexpr Cycle compared = 8;
  const double drawn = 1 - random_.unit();
  Cycle failures = 0;
  double chance_of_more = 1;
  for (Cycle trial = 0; trial < compared; ++trial) failures += drawn <= (chance_of_more *= failure_chance_) ? 1 : 0;
  if (failures == compared) failures = static_cast<Cycle>(std::min(far_future, std::log(drawn) * gap_scale_));
  trial_ += 1 + static_cast<double>(failures);
  next_ = static_cast<Cycle>(trial_ / trials_per_cycle_);
}

}  // namespace loadline::sim
