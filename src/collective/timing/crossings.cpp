#include "collective/timing/crossings.hpp"

#include "routing/forwarding/forwarding.hpp"

#include <algorithm>
#include <utility>

namespace loadline::collective {

void Footprint::assign(const routing::Path& path) {
  crossings.clear();
  for (const ChannelId channel : path) crossings.push_back({channel, 1});
  hops = path.size();
}

const Footprint& PairRoutes::spread(TerminalId sender, TerminalId receiver) {
  if (paths_.forwarding()) {
    footprint_.crossings.clear();
    footprint_.hops = paths_.forwarding()->spread(sender, receiver, footprint_.crossings);
    return footprint_;
  }
  const RouterId source = paths_.topology().terminals()[sender].router;
  const RouterId destination = paths_.topology().terminals()[receiver].router;
  if (std::exchange(pair_, {source, destination}) == std::pair(source, destination)) return footprint_;
  footprint_.crossings.clear();
  footprint_.hops = 0;
  if (source == destination) return footprint_;
  // Searched paths can be too many to list, but they cross few channels. Others take no time for the rest of the
  // network.
  if (paths_.minimal().traits().searched) {
    footprint_.hops = toward(destination).crossings_from(source, footprint_.crossings);
    return footprint_;
  }
  paths_.minimal().list(source, destination, listed_);
  for (const auto& [channels, chance] : listed_) {
    for (const ChannelId channel : channels) footprint_.crossings.push_back({channel, chance});
    footprint_.hops = std::max<std::uint32_t>(footprint_.hops, channels.size());
  }
  return footprint_;
}

const Footprint& PairRoutes::drawn_detour(TerminalId sender, TerminalId receiver, Random& random) {
  const RouterId source = paths_.topology().terminals()[sender].router;
  const RouterId destination = paths_.topology().terminals()[receiver].router;
  routing::Path detour;
  if (source != destination) paths_.detours()->draw(source, destination, random, detour);
  drawn_.assign(detour);
  return drawn_;
}

bool PairRoutes::can_keep(std::size_t destinations) const {
  const Topology& topology = paths_.topology();
  const std::size_t entries = topology.routers() + topology.channels().size() / 2;
  return std::min<std::size_t>(destinations, topology.routers()) * entries <= most_kept_entries;
}

const routing::IndexedDag& PairRoutes::toward(RouterId destination) {
  if (const auto found = dags_.find(destination); found != dags_.end()) return found->second;
  if (kept_entries_ > most_kept_entries) {
    dags_.clear();
    kept_entries_ = 0;
  }
  const routing::IndexedDag& dag = dags_.try_emplace(destination, paths_.minimal(), destination).first->second;
  kept_entries_ += dag.entries();
  return dag;
}

}  // namespace loadline::collective
