#include "routing/dag.hpp"

#include <cmath>
#include <utility>

#include "routing/path_sets.hpp"

namespace loadline::routing {

void PathDag::spread(std::vector<double>& masses, std::span<double> loads) const {
  masses.resize(states);
  for (const Arc& arc : std::views::reverse(arcs)) {
    const double moved = arc.chance * masses[arc.from];
    masses[arc.to] += moved;
    loads[arc.channel] += moved;
  }
}

void PathDag::mean_costs(std::span<const double> weights, std::vector<double>& costs) const {
  costs.assign(states, 0);
  for (const Arc& arc : arcs) costs[arc.from] += arc.chance * (weights[arc.channel] + costs[arc.to]);
}

void PathDag::cheapest(RouterId destination, std::span<const double> weights, CheapestPaths& tree) const {
  tree.costs.assign(states, HUGE_VAL);
  tree.steps.assign(states, {});
  tree.costs[destination] = 0;
  for (const Arc& arc : arcs) {
    const double cost = weights[arc.channel] + tree.costs[arc.to];
    if (cost >= tree.costs[arc.from]) continue;
    tree.costs[arc.from] = cost;
    tree.steps[arc.from] = {arc.channel, arc.to};
  }
}

IndexedDag::IndexedDag(const MinimalPaths& paths, RouterId destination) {
  paths.toward(destination, dag_);
  leaving_.resize(dag_.states);
  dag_.arcs.shrink_to_fit();
  for (std::uint32_t at = 0; at < dag_.arcs.size(); ++at) {
    Run& run = leaving_[dag_.arcs[at].from];
    if (run.count++ == 0) run.first = at;
  }
}

std::uint32_t IndexedDag::crossings_from(RouterId source, std::vector<Crossing>& crossings) const {
  thread_local std::vector<double> share_at;
  thread_local std::vector<std::uint32_t> layer, next_layer;
  if (share_at.size() < states()) share_at.resize(states());
  share_at[source] = 1;
  layer = {source};
  for (std::uint32_t hops = 0;; layer.swap(next_layer), ++hops) {
    next_layer.clear();
    for (const std::uint32_t state : layer) {
      const double share = std::exchange(share_at[state], 0);
      for (const PathDag::Arc& arc : leaving(state)) {
        if (share_at[arc.to] == 0) next_layer.push_back(arc.to);
        share_at[arc.to] += share * arc.chance;
        crossings.push_back({arc.channel, share * arc.chance});
      }
    }
    if (next_layer.empty()) return hops;
  }
}

void IndexedDag::append_at(RouterId source, double place, Path& path) const {
  for (auto arcs = leaving(source); !arcs.empty();) {
    const PathDag::Arc* arc = arcs.data();
    for (; arc != &arcs.back() && place >= arc->chance; ++arc) place -= arc->chance;
    place /= arc->chance;
    path.push_back(arc->channel);
    arcs = leaving(arc->to);
  }
}

}  // namespace loadline::routing
