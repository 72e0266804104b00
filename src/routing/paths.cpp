#include "routing/paths.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "routing/minimal_sets.hpp"
#include "routing/path_file.hpp"
#include "topology/cluster.hpp"

namespace loadline::routing {
namespace {

std::unique_ptr<const MinimalPaths> minimal_paths(const Topology& topology, const MinimalSet& set, std::uint64_t seed) {
  const TopologyParts& network = topology.parts();
  switch (set.kind()) {
    case MinimalSet::Kind::dor:
      if (!topology::one_copy(topology).parts().grid)
        refuse("‹minimal=dor›: {} is no plain torus, mesh or HyperX; use ‹minimal=shortest›", network.name);
      return surviving_paths(topology, dimension_order_paths);
    case MinimalSet::Kind::hierarchical:
      if (network.group_size == 0)
        refuse("‹minimal=hierarchical›: {} is no dragonfly; use ‹minimal=shortest›", network.name);
      return surviving_paths(topology, hierarchical_paths);
    case MinimalSet::Kind::k_shortest:
      return k_shortest_paths(topology, set.k(), seed);
    case MinimalSet::Kind::file:
      return minimal_paths(topology, MinimalSet::listed(set.file(), read_file(set.file())), seed);
    case MinimalSet::Kind::listed:
      return listed_paths(parse_paths(set.spec(), set.text(), topology),
                          minimal_paths(topology, resolved(MinimalSet::automatic, topology, Routing::min), seed));
    default:
      // If any of a pair's shortest paths survive, they are the damaged graph's shortest paths too.
      return shortest_paths(topology);
  }
}

}  // namespace

MinimalSet resolved(const MinimalSet& minimal, const Topology& topology, const Routing& routing) {
  if (routing.algorithm().sprays) return MinimalSet::shortest;
  if (minimal.kind() != MinimalSet::Kind::automatic) return minimal;
  if (topology.parts().group_size > 0) return MinimalSet::hierarchical;
  return topology::one_copy(topology).parts().grid && !routing.algorithm().mixes_dimensions ? MinimalSet::dor
                                                                                            : MinimalSet::shortest;
}

NumberedPaths::NumberedPaths(const Topology& topology)
    : routers_(topology.routers()),
      copy_routers_(topology::one_copy(topology).routers()),
      copies_(topology.parts().copies ? topology.parts().copies->count() : 1) {}

void NumberedPaths::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  const std::uint32_t total = numbers(source, destination);
  require_listable(total, source, destination);
  paths.resize(total);
  for (std::uint32_t number = 0; number < total; ++number) {
    paths[number].channels.clear();
    append(source, destination, number, paths[number].channels);
    paths[number].chance = 1.0 / total;
  }
}

void add_missing_sources(const MinimalPaths& others, RouterId destination, RouterId routers, PathDag& dag) {
  constexpr std::uint32_t unused = ~std::uint32_t{0};
  std::vector<std::uint32_t> state(routers);
  std::iota(state.begin(), state.end(), 0);
  for (const PathDag::Arc& arc : dag.arcs) {
    if (arc.from < routers) state[arc.from] = unused;
  }
  if (std::ranges::count(state, unused) + 1 == routers) return;
  PathDag added;
  others.toward(destination, added);
  state.resize(added.states, unused);
  for (const PathDag::Arc& arc : added.arcs | std::views::reverse) {
    if (state[arc.from] != unused && state[arc.to] == unused) state[arc.to] = dag.states++;
  }
  for (const PathDag::Arc& arc : added.arcs) {
    if (state[arc.from] != unused) dag.arcs.push_back({state[arc.from], state[arc.to], arc.channel, arc.chance});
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

Paths::Paths(const Topology& topology, Routing routing, MinimalSet minimal, std::uint64_t seed)
    : topology_(topology.by_port()), routing_(std::move(routing)), asked_minimal_(std::move(minimal)), seed_(seed) {
  require_applicable(algorithm(), topology);
  minimal_ = algorithm().sprays ? sprayed_paths(topology_)
                                : minimal_paths(topology_, resolved(asked_minimal_, topology, routing_), seed);
  if (algorithm().detours) detours_ = algorithm().detours(*this);
  valiant_ = dynamic_cast<const ValiantPaths*>(detours_.get());
  if (algorithm().forwarding) forwarding_ = algorithm().forwarding(*this);
}

}  // namespace loadline::routing
