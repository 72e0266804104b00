#include "topology/links.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/deadline.hpp"

namespace loadline::topology {

std::vector<Link> links_of(const Topology& topology) {
  const auto channels = topology.channels();
  // Each router's channels, sorted so that those which could pair with one channel stand together.
  const auto kind = [&](ChannelId id) {
    return std::tuple(channels[id].to, channels[id].direction, channels[id].link_class);
  };
  std::vector<ChannelId> order(channels.size());
  std::iota(order.begin(), order.end(), 0);
  const auto leaving = [&](RouterId router) {
    const auto ids = topology.channels_from(router);
    return std::span(order).subspan(*ids.begin(), ids.size());
  };
  for (RouterId router = 0; router < topology.routers(); ++router) {
    check_stop();
    std::ranges::sort(leaving(router), {}, [&](ChannelId id) { return std::pair(kind(id), id); });
  }

  std::vector<Link> links;
  std::vector<bool> paired(channels.size());
  for (ChannelId id = 0; id < channels.size(); ++id) {
    if (id % 4096 == 0) check_stop();
    if (paired[id]) continue;
    paired[id] = true;
    const Channel& forth = channels[id];
    const decltype(kind(id)) wanted(forth.from, -forth.direction, forth.link_class);
    const auto backs = std::ranges::equal_range(leaving(forth.to), wanted, {}, kind);
    const auto back = std::ranges::partition_point(backs, [&](ChannelId other) -> bool { return paired[other]; });
    links.push_back({id, back == backs.end() ? no_channel : *back});
    if (back != backs.end()) paired[*back] = true;
  }
  return links;
}

Predecessors predecessors_of(const Topology& topology) {
  Predecessors predecessors(topology.routers());
  for (const Channel& channel : topology.channels()) predecessors[channel.to].push_back(channel.from);
  return predecessors;
}

}  // namespace loadline::topology
