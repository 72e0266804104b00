#include "latency/sharing.hpp"

#include <numeric>

#include "sim/limits.hpp"

namespace loadline::latency {
namespace {

using Counts = std::array<float, sim::most_vcs + 1>;

}  // namespace

Sharing::Sharing(const Plan& plan)
    : plan_(plan),
      vcs_(plan.fabric.router.vcs),
      flits_(plan.fabric.router.packet_flits),
      levels_(std::min<std::size_t>(most_levels, vcs_)),
      links_(plan.links()),
      holding_{{plan.links(), vcs_}, {plan.links(), vcs_}},
      weights_(plan.links() * (vcs_ + 1)),
      level_of_(plan.links(), vcs_),
      correlation_(plan.links(), vcs_) {
  // Past eight VCs the levels widen, so that the last still covers them all.
  for (std::size_t level = 0; level < most_levels; ++level) {
    slowdowns_[level] = std::max<float>(level + 1, std::round(std::pow(vcs_, level / (most_levels - 1.0))));
  }
  for (LinkId link = 0; link < links_.size(); ++link) {
    const auto feeds = std::ranges::equal_range(plan.routes.feeds, link, {}, &Feed::link);
    links_[link].feeds = {feeds.begin(), feeds.end()};
    std::ranges::fill(correlation_[link], 1);
  }
}

// One terminal's packets never move side by side, so traffic from few terminals bunches less: Engset's factor.
float Sharing::inflow_beside(LinkId link, std::uint32_t moving) const {
  const float own = 1 - plan_.routes.other_senders[link];
  return std::max(0.0F, 1 - own * moving) / std::max(0.05F, 1 - own * links_[link].moving);
}

// Round-robin is max-min fair: what a packet cannot use, as it is slower elsewhere, goes to the others.
void Sharing::share_cycles(LinkId link, const Levels& elsewhere, float alone) {
  std::array<float, most_levels> offered{};  // Each level's share of the link.
  std::array<float, most_levels> used{};     // What a packet takes of that, on average.
  float unhindered = 1;
  for (std::size_t level = levels_; level-- > 0;) {
    used[level] = offered[level] = flits_ / std::max(alone, flits_ * slowdowns_[level]);
    if (level + 1 == levels_) continue;
    unhindered = std::min(unhindered, std::exp(-elsewhere[level]));
    used[level] = used[level + 1] + (offered[level] - offered[level + 1]) * unhindered;
  }
  const std::span weights(&weights_[link * (vcs_ + 1)], vcs_ + 1);
  weights[0] = 1;
  std::size_t level = 0;
  for (std::uint32_t moving = 1; moving <= vcs_; ++moving) {
    const auto excess = [&](std::size_t at) { return offered[at] + (moving - 1) * used[at] - 1; };
    while (level + 1 < levels_ && excess(level) > 0) ++level;
    const std::size_t above = level - (level > 0 ? 1 : 0);
    const float rise = level > 0 ? std::max(0.0F, excess(level) / (excess(level) - excess(above) - 1e-9F)) : 0;
    level_of_[link][moving] = level - rise;
    const float speed = (used[level] + rise * (used[above] - used[level])) / flits_;
    weights[moving] = weights[moving - 1] * inflow_beside(link, moving - 1) / (speed * moving * alone);
  }
}

// Calls `use(moving, weight)` for each way in which `held` packets can be moving or idle.
template <class Use>
void Sharing::for_each_split(LinkId link, std::uint32_t held, const Use& use) const {
  double idle_weight = 1;
  for (std::uint32_t idle = 0; idle <= held; ++idle) {
    use(held - idle, weights_[link * (vcs_ + 1) + held - idle] * idle_weight);
    idle_weight *= links_[link].idle / (idle + 1);
  }
}

// A VC is held for a moving phase, which shares the link, and an idle phase, which does not.
void Sharing::find_releases(LinkId link, float alone) {
  double rising = 0;
  for (std::uint32_t held = 0; held <= vcs_; ++held) {
    double weight = 0, arriving = 0;
    for_each_split(link, held, [&](std::uint32_t moving, double part) {
      weight += part;
      arriving += part * inflow_beside(link, moving);
    });
    holding_.releases[link][held] = weight > 0 ? rising / weight / alone : 1;
    holding_.inflow[link][held] = weight > 0 ? arriving / weight : 0;
    rising = arriving;
  }
}

// A holder that came over the same input also holds a VC there, and so makes a further arrival from it less likely.
void Sharing::thin_inflow(LinkId link) {
  Counts correlation;
  std::fill_n(correlation.begin(), vcs_ + 1, 0);
  float chance = 0;
  for (const Feed& feed : links_[link].feeds) {
    chance += feed.chance;
    for (std::uint32_t count = 0; count <= vcs_; ++count)
      correlation[count] += feed.chance * correlation_[feed.input][count];
  }
  if (chance <= 0) return;
  // Each pass averages over whether one more holder came that way, which builds up the binomial mixture.
  for (std::uint32_t held = 0; held <= vcs_; ++held) {
    holding_.inflow[link][held] *= correlation[0] / chance;
    for (std::uint32_t count = 0; count + held < vcs_; ++count) {
      correlation[count] += chance * (correlation[count + 1] - correlation[count]);
    }
  }
}

const Holding& Sharing::find_holding(std::span<const RouteEffects> effects, const Allocation& allocation) {
  const Fabric& fabric = plan_.fabric;
  for (LinkId link = 0; link < links_.size(); ++link) {
    const RouteEffects& effect = effects[link];
    const LinkId member = plan_.orbits.links()[link];
    const float scale = effect.weight > 0 ? 1 / effect.weight : 0;
    const float alone = effect.weight > 0 ? effect.cycles_alone * scale : fabric.cycles_alone(member);
    const float stalled = effect.stalled * scale;
    const float drain = allocation.drained[link] * (fabric.round_trip(member) - 1);
    links_[link].idle = (1 / fabric.router.speedup + drain + stalled) / alone;
    share_cycles(link, effect.elsewhere * scale, alone);
    find_releases(link, alone);
    thin_inflow(link);
  }
  return holding_;
}

// Packets that get a VC find what those that free one leave behind. The ratio is that of the factorial moments.
void Sharing::find_arrival_correlation(LinkId link, std::span<const float> held) {
  Counts found, there;
  std::fill_n(found.begin(), held.size(), 0);
  std::fill_n(there.begin(), held.size(), 0);
  for (std::uint32_t count = 0; count <= vcs_; ++count) {
    const float leaving = count < vcs_ ? held[count + 1] * holding_.releases[link][count + 1] : 0;
    float ways = 1;
    for (std::uint32_t given = 0; given <= count; ++given) {
      there[given] += held[count] * ways;
      found[given] += leaving * ways;
      ways *= (count - given) / (given + 1.0F);
    }
  }
  const float own = 1 - plan_.routes.other_senders[link];
  const auto correlation = correlation_[link];
  for (std::uint32_t given = 1; given <= vcs_; ++given) {
    const float expected = found[0] * there[given] * (1 - own * given);
    correlation[given] =
        expected > 1e-30F ? std::min(correlation[given - 1], found[given] / expected) : correlation[given - 1];
  }
}

// A moving packet sees a count of moving packets with a chance in proportion to that count.
void Sharing::find_crowding(const Allocation& allocation) {
  for (LinkId id = 0; id < links_.size(); ++id) {
    const auto held = allocation.held[id];
    Counts seen;
    std::fill_n(seen.begin(), held.size(), 0);
    for (std::uint32_t count = 1; count <= vcs_; ++count) {
      double total = 1e-300;
      for_each_split(id, count, [&](std::uint32_t /*moving*/, double weight) { total += weight; });
      const double scale = held[count] / total;
      for_each_split(id, count, [&](std::uint32_t moving, double weight) { seen[moving] += moving * weight * scale; });
    }
    Link& link = links_[id];
    link.moving = std::accumulate(seen.begin(), seen.begin() + held.size(), 0.0F);
    link.passage = allocation.rates[id] > 0 ? link.moving / allocation.rates[id] : 0;
    for (std::size_t level = 0; level + 1 < levels_; ++level) {
      float within = 0;
      for (std::uint32_t moving = 1; moving <= vcs_; ++moving) {
        within += seen[moving] * std::clamp(level + 1 - level_of_[id][moving], 0.0F, 1.0F);
      }
      link.crowding.set(level, within > 0 ? std::log(link.moving / within) : 0);
    }
    find_arrival_correlation(id, held);
  }
}

}  // namespace loadline::latency
