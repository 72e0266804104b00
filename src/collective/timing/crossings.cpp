#include "collective/timing/crossings.hpp"

#include <algorithm>
#include <utility>

namespace loadline::collective {

void Footprint::assign(const routing::Path& path) {
  crossings.clear();
  for (const ChannelId channel : path) crossings.push_back({channel, 1});
  hops = path.size();
}

PairRoutes::PairRoutes(const Topology& topology, Routing routing, MinimalSet set)
    : routing_(routing), paths_(topology, routing, set) {
  if (routing == Routing::romm || routing == Routing::rlb) quadrants_.emplace(topology, routing);
}

void PairRoutes::draw(RouterId source, RouterId destination, Random& random, routing::Path& path) const {
  path.clear();
  if (source == destination) return;
  if (quadrants_) {
    quadrants_->sample(source, destination, random, path);
  } else if (routing_ == Routing::valiant) {
    paths_.sample_valiant(source, destination, random, path);
  } else {
    paths_.minimal().sample(source, destination, random, path);
  }
}

const Footprint& PairRoutes::spread(RouterId source, RouterId destination) {
  if (std::exchange(pair_, {source, destination}) == std::pair(source, destination)) return footprint_;
  footprint_.crossings.clear();
  footprint_.hops = 0;
  if (source == destination) return footprint_;
  if (paths_.set() == MinimalSet::shortest) {
    spread_by_layers(source, destination);
  } else {
    spread_by_list(source, destination);
  }
  return footprint_;
}

// A pair has few such paths, and listing them takes no time for the rest of the network.
void PairRoutes::spread_by_list(RouterId source, RouterId destination) {
  paths_.minimal().list(source, destination, listed_);
  for (const auto& [channels, chance] : listed_) {
    for (const ChannelId channel : channels) footprint_.crossings.push_back({channel, chance});
    footprint_.hops = std::max<std::uint32_t>(footprint_.hops, channels.size());
  }
}

// Shortest paths can be too many to list, but they cross few channels.
void PairRoutes::spread_by_layers(RouterId source, RouterId destination) {
  const auto& [dag, leaving] = dag_toward(destination);
  share_at_.resize(std::max<std::size_t>(share_at_.size(), dag.states));
  share_at_[source] = 1;
  for (layer_ = {source};; layer_.swap(next_layer_), ++footprint_.hops) {
    next_layer_.clear();
    for (const std::uint32_t state : layer_) {
      const double share = std::exchange(share_at_[state], 0);
      for (const routing::PathDag::Arc& arc : leaving[state]) {
        if (share_at_[arc.to] == 0) next_layer_.push_back(arc.to);
        share_at_[arc.to] += share * arc.chance;
        footprint_.crossings.push_back({arc.channel, share * arc.chance});
      }
    }
    if (next_layer_.empty()) return;
  }
}

std::span<const routing::PathDag::Arc> PairRoutes::next_hops(std::uint32_t state, RouterId destination) {
  return dag_toward(destination).leaving[state];
}

bool PairRoutes::can_keep(std::size_t destinations) const {
  const Topology& topology = paths_.topology();
  const std::size_t entries = topology.routers() + topology.channels().size() / 2;
  return std::min<std::size_t>(destinations, topology.routers()) * entries <= most_kept_entries;
}

const PairRoutes::IndexedDag& PairRoutes::dag_toward(RouterId destination) {
  if (const auto found = dags_.find(destination); found != dags_.end()) return found->second;
  if (kept_entries_ > most_kept_entries) {
    dags_.clear();
    kept_entries_ = 0;
  }
  IndexedDag& indexed = dags_[destination];
  paths_.minimal().toward(destination, indexed.dag);
  indexed.leaving.resize(indexed.dag.states);
  for (const routing::PathDag::Arc& arc : indexed.dag.arcs) {
    auto& arcs = indexed.leaving[arc.from];
    arcs = {&arc - arcs.size(), arcs.size() + 1};
  }
  kept_entries_ += indexed.dag.arcs.size() + indexed.dag.states;
  return indexed;
}

}  // namespace loadline::collective
