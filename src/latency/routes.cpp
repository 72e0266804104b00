#include "latency/routes.hpp"

#include <bit>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace loadline::latency {
namespace {

constexpr std::uint32_t least_routes = 256;
constexpr std::uint32_t least_sampled_routes = 2048;
constexpr std::uint32_t least_routes_per_sender = 8;
/// Enough to tell a link's mix of traffic, and it keeps a hot spot from costing the square of its senders.
constexpr std::size_t most_samples_per_link = 64;

/// `holds ? weight : 0` without a branch, which could not be predicted.
float only_if(bool holds, float weight) { return std::bit_cast<float>(std::bit_cast<int>(weight) & -int{holds}); }

/// A route that crosses a link, and the link before, or its source's number past the last link.
struct SampledRoute {
  std::uint32_t route = 0;
  TerminalId source = 0;
  std::uint32_t input = 0;
  float weight = 0;
};

/// A second sample of routes, which estimates how much of each link's traffic overlaps with a given route.
class OverlapSample {
 public:
  OverlapSample(const Fabric& fabric, const Demand& demand, std::uint32_t per_sender, const RouteDrawer& draw,
                Random& random, const Deadline& deadline)
      : of_link_(fabric.links()), last_counted_by_(std::size_t{per_sender} * demand.terminals()) {
    std::vector<std::uint32_t> order(last_counted_by_.size());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    std::vector<Hop> hops;
    for (const std::uint32_t route : order) {
      const TerminalId source = route / per_sender;
      if (route % 1024 == 0 && deadline.should_stop()) return;
      if (demand.sent()[source] <= 0) continue;
      hops.clear();
      draw(source, destination_at(demand, source, (route % per_sender + random.unit()) / per_sender), random, hops);
      longest_ = std::max(longest_, hops.size());
      std::uint32_t input = fabric.links() + source;
      for (const Hop& hop : hops) {
        auto& seen = of_link_[hop.link];
        if (seen.empty()) seen.reserve(most_samples_per_link / 2);
        if (seen.size() < most_samples_per_link) seen.push_back({route, source, input, float(demand.sent()[source])});
        input = hop.link;
      }
    }
  }

  std::size_t longest() const { return longest_; }

  void find_overlaps(TerminalId source, std::span<Hop> hops) {
    ++pass_;
    std::uint32_t input = of_link_.size() + source;
    for (Hop& hop : hops) {
      float all = 0, others = 0, shared_earlier = 0, same_input_others = 0, same_input = 0;
      for (const SampledRoute& sampled : of_link_[hop.link]) {
        const float other_sender = only_if(sampled.source != source, sampled.weight);
        all += sampled.weight;
        others += other_sender;
        shared_earlier += only_if(last_counted_by_[sampled.route] == pass_, other_sender);
        same_input_others += only_if(sampled.input == input, other_sender);
        same_input += only_if(sampled.input == input, sampled.weight);
        last_counted_by_[sampled.route] = pass_;
      }
      if (all > 0) {
        hop.other_senders = others / all;
        hop.shared_earlier = others > 0 ? shared_earlier / others : 0;
        hop.same_input_others = others > 0 ? same_input_others / others : 0;
        hop.same_input = same_input / all;
      }
      input = hop.link;
    }
    ++pass_;
    for (auto hop = hops.rbegin(); hop != hops.rend(); ++hop) {
      float others = 0, shared_later = 0;
      for (const SampledRoute& sampled : of_link_[hop->link]) {
        const float other_sender = only_if(sampled.source != source, sampled.weight);
        others += other_sender;
        shared_later += only_if(last_counted_by_[sampled.route] == pass_, other_sender);
        last_counted_by_[sampled.route] = pass_;
      }
      hop->shared_later = others > 0 ? shared_later / others : 0;
    }
  }

 private:
  std::vector<std::vector<SampledRoute>> of_link_;
  std::vector<std::uint32_t> last_counted_by_;
  std::uint32_t pass_ = 0;
  std::size_t longest_ = 0;
};

/// Replaces each hop's link with its orbit.
void fold(const Fabric& fabric, const Demand& demand, const Orbits& orbits, Routes& drawn) {
  std::vector<float> weights(orbits.links().size());
  drawn.other_senders.assign(weights.size(), 0);
  for (Route& route : drawn.routes) {
    route.cycles_alone = fabric.cycles_alone(fabric.ejection(route.source));
    for (Hop& hop : std::span(drawn.hops).subspan(route.first_hop, route.hop_count)) {
      route.cycles_alone = std::max<float>(route.cycles_alone, fabric.cycles_alone(hop.link));
      hop.link = orbits.of_link(hop.link);
      weights[hop.link] += demand.sent()[route.source];
      drawn.other_senders[hop.link] += demand.sent()[route.source] * hop.other_senders;
    }
  }
  for (std::size_t kind = 0; kind < weights.size(); ++kind) {
    drawn.other_senders[kind] = weights[kind] > 0 ? std::min(1.0F, drawn.other_senders[kind] / weights[kind]) : 1;
  }
}

void find_feeds(const Demand& demand, Routes& drawn) {
  std::vector<Feed> all;
  std::vector<float> pairs(drawn.other_senders.size());
  for (const Route& route : drawn.routes) {
    const auto hops = drawn.hops_of(route);
    for (std::size_t at = 0; at < hops.size(); ++at) {
      const float weight = demand.sent()[route.source] * hops[at].other_senders;
      pairs[hops[at].link] += weight;
      if (weight * hops[at].same_input_others > 0)
        all.push_back({hops[at].link, hops[at - 1].link, weight * hops[at].same_input_others});
    }
  }
  const auto ends = [](const Feed& feed) { return std::uint64_t{feed.link} << 32 | feed.input; };
  std::ranges::stable_sort(all, {}, ends);
  for (const Feed& feed : all) {
    if (drawn.feeds.empty() || ends(drawn.feeds.back()) != ends(feed)) drawn.feeds.push_back({feed.link, feed.input});
    drawn.feeds.back().chance += feed.chance / pairs[feed.link];
  }
}

}  // namespace

TerminalId destination_at(const Demand& demand, TerminalId source, double fraction) {
  double position = fraction * demand.sent()[source];
  TerminalId last = source;
  for (const Rate& rate : std::ranges::equal_range(demand.rates(), source, {}, &Rate::source)) {
    last = rate.destination;
    position -= rate.rate;
    if (position < 0) return last;
  }
  for (const Block& block : demand.blocks()) {
    if (!block.senders().contains(source) || block.rate == 0) continue;
    if (position < block.rate * block.destinations) {
      return block.receivers()[std::min<TerminalId>(position / block.rate, block.destinations - 1)];
    }
    last = block.first_destination;
    position -= block.rate * block.destinations;
  }
  return last;
}

Routes draw_routes(const Fabric& fabric, const Demand& demand, const Orbits& orbits, std::uint64_t seed,
                   const RouteDrawer& draw, const Deadline& deadline) {
  std::vector<TerminalId> senders;
  for (TerminalId terminal = 0; terminal < demand.terminals(); ++terminal) {
    const LinkId ejection = fabric.ejection(terminal);
    if (demand.sent()[terminal] > 0 && orbits.links()[orbits.of_link(ejection)] == ejection)
      senders.push_back(terminal);
  }
  const std::uint32_t dense = std::max(least_routes_per_sender, 2 * fabric.links() / demand.terminals());
  const std::uint32_t everyone = senders.size() * orbits.shifts().size();
  require_memory(2.0 * most_samples_per_link * sizeof(SampledRoute) * fabric.links(), "the latency model",
                 "use a smaller network");
  Random random(seed);
  OverlapSample sample(fabric, demand, std::max(dense, least_sampled_routes / everyone), draw, random, deadline);

  Routes drawn{.per_sender = std::max<std::uint32_t>(dense, least_routes / senders.size())};
  const double most_hops = 1.0 * sample.longest() * senders.size() * drawn.per_sender;
  if (most_hops > UINT32_MAX) {
    refuse("the latency model would follow {:.3g} hops, past its limit of {}; use a smaller network", most_hops,
           UINT32_MAX);
  }
  require_memory(most_hops * (sizeof(Hop) + sizeof(Feed)), "the latency model", "use a smaller network");
  for (const TerminalId sender : senders) {
    if (deadline.should_stop()) break;
    for (std::uint32_t stratum = 0; stratum < drawn.per_sender; ++stratum) {
      const TerminalId destination = destination_at(demand, sender, (stratum + random.unit()) / drawn.per_sender);
      // Each member of the orbit has a sample of its own, so the routes are spread over them.
      const RouterId shift = orbits.shifts()[random.below(orbits.shifts().size())];
      Route route{orbits.shifted(sender, shift), static_cast<std::uint32_t>(drawn.hops.size())};
      draw(route.source, orbits.shifted(destination, shift), random, drawn.hops);
      route.hop_count = drawn.hops.size() - route.first_hop;
      sample.find_overlaps(route.source, std::span(drawn.hops).subspan(route.first_hop));
      drawn.routes.push_back(route);
    }
  }
  fold(fabric, demand, orbits, drawn);
  find_feeds(demand, drawn);
  return drawn;
}

}  // namespace loadline::latency
