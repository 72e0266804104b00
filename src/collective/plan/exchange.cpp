#include "collective/plan/exchange.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline::collective {
namespace {

/// The family's own levels, or else each router's hops from the nearest terminal.
std::vector<std::uint32_t> levels_of(const Topology& topology) {
  const auto& given = topology.parts().levels;
  if (!given.empty()) return {given.begin(), given.end()};
  std::vector<std::uint32_t> levels(topology.routers());
  std::vector<bool> seen(topology.routers());
  std::vector<RouterId> order;
  const auto visit = [&](RouterId router, std::uint32_t level) {
    if (seen[router]) return;
    seen[router] = true;
    levels[router] = level;
    order.push_back(router);
  };
  for (const Terminal& terminal : topology.terminals()) visit(terminal.router, 0);
  for (std::size_t done = 0; done < order.size();) {
    const RouterId router = order[done++];
    for (const ChannelId id : topology.channels_from(router)) visit(topology.channels()[id].to, levels[router] + 1);
  }
  return levels;
}

}  // namespace

Exchange::Exchange(const Schedule& schedule) {
  constexpr std::size_t most_messages = 1 << 21;
  for (const Schedule::Run& run : schedule.runs()) {
    schedule.step(run.first, steps.emplace_back(Step{run}).messages);
    for (const Message& message : steps.back().messages) pairs.push_back({message.source, message.destination});
    if (pairs.size() > most_messages) {
      refuse("a plan for {} ranks: its messages are past the limit of {}; use fewer ranks or another algorithm",
             schedule.call().ranks, most_messages);
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<bool> seen(pairs.size());
  for (Step& step : steps) {
    for (const Message& message : step.messages) {
      const std::uint32_t pair =
          std::ranges::lower_bound(pairs, Pair{message.source, message.destination}) - pairs.begin();
      step.pair_of.push_back(pair);
      if (!seen[pair]) by_appearance.push_back(pair);
      seen[pair] = true;
    }
  }
}

FixedRoutes evaluate(const Job& job, const Exchange& exchange, std::string name, std::vector<routing::Path> paths) {
  FixedRoutes routes{std::move(name), std::move(paths)};
  ChannelLoads channels(job);
  RankLoads ranks(job);
  Footprint footprint;
  for (const Exchange::Step& step : exchange.steps) {
    for (std::size_t index = 0; index < step.messages.size(); ++index) {
      footprint.assign(routes.paths[step.pair_of[index]]);
      channels.add(footprint, step.messages[index].bytes);
    }
    ranks.assign(step.messages);
    const StepTime& time = routes.step_times.emplace_back(ranks.time(step.run, channels.take()));
    routes.seconds += time.seconds * step.run.steps;
    routes.max_link_flows = std::max(routes.max_link_flows, time.link_flows);
  }
  return routes;
}

Tiers::Tiers(const Topology& topology)
    : topology_(topology),
      shortest_({topology, routing::make_algorithm("min", "shortest")}),
      levels_(levels_of(topology)),
      strides_(std::ranges::max(levels_) + 2, 1),
      up_(topology.routers()),
      down_(topology.routers()) {
  const auto channels = topology.channels();
  for (ChannelId id = 0; id < channels.size(); ++id) {
    const Channel& channel = channels[id];
    if (levels_[channel.to] > levels_[channel.from]) up_[channel.from].push_back(id);
    if (levels_[channel.to] < levels_[channel.from]) down_[channel.to].push_back(id);
  }
  for (RouterId router = 0; router < topology.routers(); ++router) {
    std::ranges::stable_sort(up_[router], {}, [&](ChannelId id) { return channels[id].to; });
    strides_[levels_[router] + 1] = std::max<std::uint64_t>(strides_[levels_[router] + 1], up_[router].size());
  }
  for (std::size_t level = 1; level < strides_.size(); ++level) {
    strides_[level] = std::min<std::uint64_t>(strides_[level] * strides_[level - 1], ~TerminalId{0});
  }
}

ChannelId Tiers::static_hop(RouterId router, TerminalId destination) {
  const auto hops = next_hops(router, topology_.terminals()[destination].router);
  if (hops.empty()) return no_channel;
  return hops[destination / strides_[std::min(levels_[router], levels_[hops.front().to])] % hops.size()].channel;
}

}  // namespace loadline::collective
