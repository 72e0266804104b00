#include "routing/paths.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

std::unique_ptr<const MinimalPaths> minimal_paths(const Topology& topology, const Algorithm& algorithm) {
  const TopologyParts& network = topology.parts();
  MinimalSet set = std::ranges::find(minimal_set_choices, algorithm.minimal, &Choice<MinimalSet>::name)->value;
  if (set == MinimalSet::automatic && network.group_size > 0) set = MinimalSet::hierarchical;
  if (set == MinimalSet::automatic && network.grid && !algorithm.mixes_dimensions) set = MinimalSet::dor;
  if (set == MinimalSet::dor) {
    if (!network.grid) refuse("‹minimal=dor›: {} is no torus, mesh or HyperX; use ‹minimal=shortest›", network.name);
    return surviving_paths(topology, dimension_order_paths);
  }
  if (set == MinimalSet::hierarchical) {
    if (network.group_size == 0)
      refuse("‹minimal=hierarchical›: {} is no dragonfly; use ‹minimal=shortest›", network.name);
    return surviving_paths(topology, hierarchical_paths);
  }
  // If any of a pair's shortest paths survive, they are the damaged graph's shortest paths too.
  return shortest_paths(topology);
}

}  // namespace

void NumberedPaths::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  const std::uint32_t total = count(source, destination);
  require_listable(total, source, destination);
  paths.resize(total);
  for (std::uint32_t number = 0; number < total; ++number) {
    paths[number].channels.clear();
    append(source, destination, number, paths[number].channels);
    paths[number].chance = 1.0 / total;
  }
}

std::uint32_t longest_by_search(const MinimalPaths& paths, RouterId routers) {
  std::vector<std::uint32_t> longest(routers + 1);
  parallel_pieces(routers, 16, [&](std::size_t begin, std::size_t end) {
    PathDag dag;
    std::vector<std::uint32_t> hops;
    for (RouterId destination = begin; destination < end; ++destination) {
      paths.toward(destination, dag);
      hops.assign(dag.states, 0);
      for (const PathDag::Arc& arc : dag.arcs) hops[arc.from] = std::max(hops[arc.from], hops[arc.to] + 1);
      longest[destination] = *std::max_element(hops.begin(), hops.begin() + routers);
    }
  });
  return std::ranges::max(longest);
}

void require_applicable(const Algorithm& algorithm, const Topology& topology) {
  if (algorithm.applies_to(topology)) return;
  refuse("‹routing={}›: it needs {}, which {} is not; use min, valiant, min-adaptive or ugal", algorithm.spec,
         algorithm.networks.description, topology.parts().name);
}

Paths::Paths(const Topology& topology, Algorithm algorithm)
    : topology_(topology), algorithm_(std::make_shared<Algorithm>(std::move(algorithm))) {
  require_applicable(*algorithm_, topology);
  minimal_ = minimal_paths(topology, *algorithm_);
  if (algorithm_->detours) detours_ = algorithm_->detours(*this);
  valiant_ = dynamic_cast<const ValiantPaths*>(detours_.get());
  if (algorithm_->forwarding) forwarding_ = algorithm_->forwarding(*this);
}

}  // namespace loadline::routing
