#include "routing/paths.hpp"

#include <algorithm>
#include <boost/graph/strong_components.hpp>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "loadline/graph.hpp"
#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

MinimalSet resolved_set(const TopologyParts& network, Routing routing, MinimalSet set) {
  if (set == MinimalSet::dor && !network.grid) {
    refuse("‹minimal=dor›: {} is no torus, mesh or HyperX; use ‹minimal=shortest›", network.name);
  }
  if (set == MinimalSet::hierarchical && network.group_size == 0) {
    refuse("‹minimal=hierarchical›: {} is no dragonfly; use ‹minimal=shortest›", network.name);
  }
  if (set != MinimalSet::automatic) return set;
  if (network.group_size > 0) return MinimalSet::hierarchical;
  const bool adapts_minimally = routing == Routing::min_adaptive || routing == Routing::duato;
  return network.grid && !adapts_minimally ? MinimalSet::dor : MinimalSet::shortest;
}

std::unique_ptr<const MinimalPaths> minimal_paths(const Topology& topology, MinimalSet set) {
  // If any of a pair's shortest paths survive, they are the damaged graph's shortest paths too.
  if (set == MinimalSet::shortest) return shortest_paths(topology);
  const Topology& intact = undamaged(topology);
  auto paths = set == MinimalSet::dor ? dimension_order_paths(intact) : hierarchical_paths(intact);
  if (topology.parts().intact) return surviving_paths(topology, std::move(paths));
  return paths;
}

std::vector<std::uint32_t> strong_components_of(const Topology& topology, MinimalSet set) {
  std::vector<std::uint32_t> component(topology.routers());
  if (set != MinimalSet::shortest && !topology.parts().intact) return component;
  const CompressedRows& rows = topology.graph().rows;
  boost::strong_components(rows, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, rows)));
  return component;
}

}  // namespace

void require_listable(double paths, RouterId source, RouterId destination) {
  if (paths > most_listed_paths) {
    refuse(
        "routers {} and {} have {:.3g} paths between them, and at most {:.0f} are listed; use a model that "
        "bundles them, or a smaller network",
        source, destination, paths, most_listed_paths);
  }
}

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

// The routers that have terminals, by strongly connected component and then by id.
struct Paths::Pools {
  // Where a router's component, group and own id fall in `routers`.
  struct Place {
    std::uint32_t component = 0;
    Intermediates::Range pool;
    Intermediates::Range group;
    Intermediates::Range self;
  };
  std::vector<RouterId> routers;
  std::vector<Place> places;

  Pools(const Topology& topology, const std::vector<std::uint32_t>& component) : places(topology.routers()) {
    std::vector<bool> has_terminals(topology.routers());
    for (const Terminal& terminal : topology.terminals()) has_terminals[terminal.router] = true;
    std::vector<std::uint32_t> first(topology.routers() + 1);
    for (RouterId router = 0; router < topology.routers(); ++router) {
      if (has_terminals[router]) ++first[component[router] + 1];
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
    routers.resize(first.back());

    std::vector<std::uint32_t> next = first;
    const std::uint32_t group_size = std::max(topology.parts().group_size, 1U);
    for (RouterId begin = 0; begin < topology.routers(); begin += group_size) {
      const RouterId end = std::min(begin + group_size, topology.routers());
      for (RouterId router = begin; router < end; ++router) places[router].group.begin = next[component[router]];
      for (RouterId router = begin; router < end; ++router) {
        Place& place = places[router];
        place.component = component[router];
        place.pool = {first[place.component], first[place.component + 1]};
        place.self.begin = next[place.component];
        if (has_terminals[router]) routers[next[place.component]++] = router;
        place.self.end = next[place.component];
      }
      for (RouterId router = begin; router < end; ++router) places[router].group.end = next[component[router]];
    }
  }

  Intermediates without(Intermediates::Range pool, Intermediates::Range low, Intermediates::Range high) const {
    return {std::span(routers).subspan(pool.begin, pool.end - pool.begin),
            {{low.begin - pool.begin, low.end - pool.begin}, {high.begin - pool.begin, high.end - pool.begin}}};
  }
};

Paths::Paths(const Topology& topology, Routing routing, MinimalSet set)
    : topology_(topology),
      set_(resolved_set(topology.parts(), routing, set)),
      minimal_(minimal_paths(topology, set_)),
      pools_(std::make_shared<Pools>(topology, strong_components_of(topology, set_))) {}

Intermediates Paths::intermediates(RouterId source, RouterId destination) const {
  const Pools::Place& low = pools_->places[std::min(source, destination)];
  const Pools::Place& high = pools_->places[std::max(source, destination)];
  if (low.component != high.component) return {};
  const Intermediates::Range nothing{low.pool.end, low.pool.end};
  const std::uint32_t group_size = topology_.parts().group_size;
  if (group_size == 0) return pools_->without(low.pool, nothing, nothing);
  if (source / group_size != destination / group_size) return pools_->without(low.pool, low.group, high.group);
  return pools_->without(low.group, low.self,
                         source == destination ? Intermediates::Range{low.group.end, low.group.end} : high.self);
}

std::uint32_t Paths::sample_valiant(RouterId source, RouterId destination, Random& random, Path& path) const {
  const Intermediates choices = intermediates(source, destination);
  const RouterId middle = choices.size() == 0 ? destination : choices[random.below(choices.size())];
  const std::size_t start = path.size();
  minimal_->sample(source, middle, random, path);
  const std::uint32_t first_leg = path.size() - start;
  minimal_->sample(middle, destination, random, path);
  return first_leg;
}

void Paths::list_valiant(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  const Intermediates choices = intermediates(source, destination);
  if (choices.size() == 0) return minimal_->list(source, destination, paths);
  paths.clear();
  std::vector<ChancePath> first_legs;
  std::vector<ChancePath> second_legs;
  for (std::uint32_t index = 0; index < choices.size(); ++index) {
    minimal_->list(source, choices[index], first_legs);
    minimal_->list(choices[index], destination, second_legs);
    require_listable(static_cast<double>(paths.size() + first_legs.size() * second_legs.size()), source, destination);
    for (const ChancePath& first : first_legs) {
      for (const ChancePath& second : second_legs) {
        ChancePath& path = paths.emplace_back(first);
        path.channels.insert(path.channels.end(), second.channels.begin(), second.channels.end());
        path.chance *= second.chance / choices.size();
      }
    }
  }
}

}  // namespace loadline::routing
