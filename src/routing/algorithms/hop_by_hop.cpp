#include "routing/algorithms/hop_by_hop.hpp"

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace loadline::routing {

WayTable::WayTable(const Topology& topology, int global_class)
    : rows_(topology.routers()), longest_(topology.routers()) {
  std::vector<RouterId> ends;
  for (const Terminal& terminal : topology.terminals()) ends.push_back(terminal.router);
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  require_memory(1.0 * ends.size() * topology.routers() * sizeof(Way), "the routers' table of distances",
                 "use ‹routing=ugal-l› or a smaller network");
  std::vector<std::vector<std::pair<RouterId, bool>>> entering(topology.routers());
  for (const Channel& channel : topology.channels()) {
    entering[channel.to].emplace_back(channel.from, channel.link_class == global_class);
  }

  parallel_for(ends.size(), [&](std::size_t index) {
    std::vector<Way>& ways = rows_[ends[index]];
    ways.resize(topology.routers());
    ways[ends[index]] = {0, 0};
    std::vector<RouterId> improved{ends[index]};
    for (std::size_t done = 0; done < improved.size(); ++done) {
      const RouterId near = improved[done];
      for (const auto& [far, global] : entering[near]) {
        const Way way = ways[near].after_hop(global);
        if (way >= ways[far]) continue;
        if (!way.exists()) {
          refuse("‹routing›: {} has paths of over {} hops, too many for a VC each; use ugal-l", topology.parts().name,
                 Way::none - 1);
        }
        ways[far] = way;
        improved.push_back(far);
      }
    }
  });
  for (const RouterId end : ends) {
    for (RouterId router = 0; router < topology.routers(); ++router) {
      const Way way = rows_[end][router];
      if (way.exists()) longest_[router] = std::max(longest_[router], way.hops);
    }
  }
}

void LightestChannel::take(const Topology& topology, const Head& head, Route& route) const {
  ensure(channel_ != no_channel, "a router has no channel toward a packet's destination");
  route.channels.assign(1, channel_);
  route.first_leg = 1;
  route.minimal = !least_.second;
  route.provisional = topology.channels()[channel_].to != head.destination;
}

void require_own_minimal_paths(const Paths& paths) {
  if (paths.minimal_set() == MinimalSet::automatic || paths.minimal_set() == MinimalSet::shortest) return;
  refuse("‹minimal›: here {} finds its own paths, hop by hop; leave the option out", paths.algorithm().name);
}

}  // namespace loadline::routing
