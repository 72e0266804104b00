#include "throughput/kernels/leg_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/deadline.hpp"
#include "topology/search.hpp"

namespace loadline::throughput {
namespace {

/// Lays the DAGs of several destinations over each other. Lanes never mix, so any pairing of their states is right;
/// pairing those at one router lets them share the most arcs.
class DagOverlay {
 public:
  struct Arc {
    LegBlock::Arc step;
    std::array<double, LegBlock::width> chances{};
  };
  struct Node {
    RouterId router = 0;
    bool is_hidden = false;
    std::uint16_t hops = 0;
    std::uint16_t lanes = 0;
    std::vector<Arc> arcs;
  };

  explicit DagOverlay(const Topology& topology) : topology_(topology) {}

  std::span<const Node> nodes() const { return nodes_; }

  void add(const routing::PathDag& dag, RouterId destination, std::uint32_t lane) {
    copies_.assign(topology_.routers(), 0);
    own_.assign(dag.states, {});
    own_nodes_.assign(1, node_for(destination, 0, 0));
    own_[destination] = {0, 1};
    nodes_[own_nodes_[0]].lanes = 1U << lane;
    for (std::size_t begin = 0, end = 0; begin < dag.arcs.size(); begin = end) {
      while (end < dag.arcs.size() && dag.arcs[end].from == dag.arcs[begin].from) ++end;
      add_state(std::span(dag.arcs).subspan(begin, end - begin), lane);
    }
  }

 private:
  struct Stretch {
    std::uint32_t begin = 0, end = 0;
  };

  std::uint32_t node_for(RouterId router, std::uint64_t copy, std::uint16_t hops) {
    const auto [found, is_new] = index_.try_emplace((copy * topology_.routers() + router) << 16 | hops, nodes_.size());
    if (is_new) nodes_.push_back({router, copy > 0, hops});
    return found->second;
  }

  void add_state(std::span<const routing::PathDag::Arc> arcs, std::uint32_t lane) {
    const std::uint32_t state = arcs[0].from;
    const RouterId router = state < topology_.routers() ? state : topology_.channels()[arcs[0].channel].from;
    const std::uint32_t copy = state < topology_.routers() ? 0 : ++copies_[router];
    const std::uint32_t first = own_nodes_.size();
    for (const routing::PathDag::Arc& arc : arcs) {
      for (std::uint32_t onward = own_[arc.to].begin; onward < own_[arc.to].end; ++onward) {
        const std::uint32_t to = own_nodes_[onward];
        const std::uint16_t hops = nodes_[to].hops + 1;
        std::uint32_t at = first;
        while (at < own_nodes_.size() && nodes_[own_nodes_[at]].hops != hops) ++at;
        if (at == own_nodes_.size()) own_nodes_.push_back(node_for(router, copy, hops));
        Node& node = nodes_[own_nodes_[at]];
        node.lanes |= 1U << lane;
        auto shared = std::ranges::find_if(
            node.arcs, [&](const Arc& other) { return other.step.to == to && other.step.channel == arc.channel; });
        if (shared == node.arcs.end()) shared = node.arcs.insert(shared, Arc{{to, arc.channel}});
        shared->chances[lane] += arc.chance;
      }
    }
    own_[state] = {first, static_cast<std::uint32_t>(own_nodes_.size())};
  }

  const Topology& topology_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, std::uint32_t> index_;
  // For the present destination: the hidden states at each router so far, and each state's stretch of `own_nodes_`.
  std::vector<std::uint32_t> copies_;
  std::vector<Stretch> own_;
  std::vector<std::uint32_t> own_nodes_;
};

}  // namespace

std::uint32_t LegBlock::start_of(std::uint32_t place, std::uint32_t lane) const {
  std::uint32_t at = first_start[place];
  while ((starts[at].lanes >> lane & 1) == 0) ++at;
  return at;
}

bool LegBlock::find_only_path(std::uint32_t node, std::uint32_t lane, routing::Path& path) const {
  const auto leads_on = [&](const Arc& arc) { return (nodes[arc.to].lanes >> lane & 1) != 0; };
  for (path.clear(); nodes[node].hops > 0;) {
    const auto choices = leaving(node);
    const auto taken = std::ranges::find_if(choices, leads_on);
    if (std::any_of(taken + 1, choices.end(), leads_on)) return false;
    path.push_back(taken->channel);
    node = taken->to;
  }
  return true;
}

double LegBlock::bytes() const {
  const auto size = [](const auto& list) { return static_cast<double>(list.size() * sizeof(list[0])); };
  return size(nodes) + size(arcs) + size(first_chance) + size(chances) + size(rough_chances) + size(starts) +
         size(first_start);
}

bool is_every_shortest_path(const routing::MinimalPaths& paths) {
  return paths.traits().searched && paths.traits().all_shortest;
}

LegBlockMaker::LegBlockMaker(routing::Paths paths)
    : paths_(std::move(paths)), places_(paths_.topology().routers(), no_place) {
  const Topology& topology = paths_.topology();
  for (const Terminal& terminal : topology.terminals()) places_[terminal.router] = 0;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (places_[router] == no_place) continue;
    places_[router] = routers_.size();
    routers_.push_back(router);
  }
  if (is_every_shortest_path(paths_.minimal())) predecessors_ = topology::predecessors_of(topology);
}

std::span<const RouterId> LegBlockMaker::destinations(std::size_t block) const {
  const auto rest = routers().subspan(block * LegBlock::width);
  return rest.first(std::min<std::size_t>(rest.size(), LegBlock::width));
}

LegBlock LegBlockMaker::make(std::size_t index) const {
  check_stop();
  std::vector<std::uint32_t> node_places;
  LegBlock block = is_every_shortest_path(paths_.minimal()) ? search(destinations(index), node_places)
                                                            : overlay(destinations(index), node_places);
  block.first_start.resize(routers_.size() + 1);
  for (const std::uint32_t place : node_places) {
    if (place != no_place) ++block.first_start[place];
  }
  std::partial_sum(block.first_start.begin(), block.first_start.end(), block.first_start.begin());
  block.starts.resize(block.first_start.back());
  for (std::uint32_t node = block.nodes.size(); node-- > 0;) {
    const std::uint32_t place = node_places[node];
    if (place != no_place)
      block.starts[--block.first_start[place]] = {node, place, block.nodes[node].lanes, block.nodes[node].hops};
  }
  return block;
}

// Breadth first, with a bit for each lane.
LegBlock LegBlockMaker::search(std::span<const RouterId> destinations, std::vector<std::uint32_t>& node_places) const {
  struct Front {
    std::uint32_t node = 0;
    std::uint16_t lanes = 0;
  };
  const Topology& topology = paths_.topology();
  LegBlock block{.counts_paths = true};
  std::vector<std::uint16_t> seen(topology.routers());
  std::vector<std::uint16_t> reached(topology.routers());
  std::vector<Front> front(topology.routers());
  std::vector<RouterId> level(destinations.begin(), destinations.end());
  std::vector<RouterId> next;
  for (std::size_t lane = 0; lane < level.size(); ++lane) {
    block.nodes.push_back({0, seen[level[lane]] = 1U << lane, 0});
    node_places.push_back(no_place);
  }
  std::size_t missing = (routers_.size() - 1) * destinations.size();
  std::size_t arcs = 0;
  for (std::uint16_t hops = 1; missing > 0 && !level.empty(); ++hops, level.swap(next)) {
    next.clear();
    std::uint32_t node = block.nodes.size() - level.size();
    for (const RouterId router : level) {
      const std::uint16_t lanes = block.nodes[node].lanes;
      front[router] = {node++, lanes};
      for (const RouterId from : predecessors_[router]) {
        const std::uint16_t fresh = lanes & ~seen[from];
        if (fresh != 0 && reached[from] == 0) next.push_back(from);
        reached[from] |= fresh;
      }
    }
    std::ranges::sort(next);
    for (const RouterId router : next) {
      const std::uint16_t lanes = std::exchange(reached[router], 0);
      const auto successors = topology::successors(topology, router);
      if (block.arcs.size() < arcs + successors.size()) block.arcs.resize(2 * (arcs + successors.size()));
      ChannelId channel = topology.channels_from(router).front();
      for (const RouterId to : successors) {
        block.arcs[arcs] = {front[to].node, channel++};
        arcs += (front[to].lanes & lanes) != 0 ? 1 : 0;
      }
      block.nodes.push_back({static_cast<std::uint32_t>(arcs), lanes, hops});
      node_places.push_back(places_[router]);
      seen[router] |= lanes;
      if (places_[router] != no_place) missing -= std::popcount(lanes);
    }
    for (const RouterId router : level) front[router].lanes = 0;
  }
  block.arcs.resize(arcs);
  block.arcs.shrink_to_fit();
  return block;
}

LegBlock LegBlockMaker::overlay(std::span<const RouterId> destinations, std::vector<std::uint32_t>& node_places) const {
  DagOverlay overlay(paths_.topology());
  routing::PathDag dag;
  for (std::uint32_t lane = 0; lane < destinations.size(); ++lane) {
    paths_.minimal().toward(destinations[lane], dag);
    overlay.add(dag, destinations[lane], lane);
  }
  const auto drafts = overlay.nodes();
  std::vector<std::uint32_t> order(drafts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t node) { return drafts[node].hops; });
  std::vector<std::uint32_t> position(drafts.size());
  std::unordered_map<std::string_view, std::uint32_t> known_chances;
  LegBlock block;
  for (const std::uint32_t node : order) {
    const DagOverlay::Node& draft = drafts[node];
    for (const DagOverlay::Arc& arc : draft.arcs) {
      const std::string_view bytes(reinterpret_cast<const char*>(arc.chances.data()), sizeof arc.chances);
      const auto [known, is_new] = known_chances.try_emplace(bytes, block.chances.size());
      if (is_new) block.chances.insert(block.chances.end(), arc.chances.begin(), arc.chances.end());
      block.arcs.push_back({position[arc.step.to], arc.step.channel});
      block.first_chance.push_back(known->second);
    }
    position[node] = block.nodes.size();
    block.nodes.push_back({static_cast<std::uint32_t>(block.arcs.size()), draft.lanes, draft.hops});
    node_places.push_back(draft.is_hidden || draft.hops == 0 ? no_place : places_[draft.router]);
  }
  block.chances.shrink_to_fit();
  block.rough_chances.assign(block.chances.begin(), block.chances.end());
  return block;
}

}  // namespace loadline::throughput
