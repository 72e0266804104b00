#include <algorithm>
#include <map>

#include "collective/schedule/phases.hpp"

namespace loadline::collective {

std::vector<std::vector<Rank>> by_node(std::span<const Rank> group, std::span<const Location> locations) {
  std::map<std::uint32_t, std::vector<Rank>> members;
  for (const Rank rank : group) members[locations.empty() ? rank : locations[rank].node].push_back(rank);
  std::vector<std::vector<Rank>> nodes;
  for (auto& [node, ranks] : members) {
    if (ranks.size() > 1) std::ranges::sort(ranks, {}, [&](Rank rank) { return locations[rank].position; });
    nodes.push_back(std::move(ranks));
  }
  return nodes;
}

std::vector<Rank> ring_through(std::span<const std::vector<Rank>> nodes, std::uint32_t ring, Rank root) {
  // A ring must leave a node at another position than it came in, so it alternates between two rails. With an odd
  // number of nodes it needs a third to close.
  const auto entry = [&](std::size_t node) {
    if (node == 0 || node == nodes.size()) return ring;
    return ring + (node % 2 == 1 ? 1 : node + 1 == nodes.size() ? 2 : 0);
  };
  std::vector<Rank> order;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const std::vector<Rank>& ranks = nodes[node];
    const std::size_t size = ranks.size();
    const std::size_t first = entry(node) % size;
    std::size_t last = entry(node + 1) % size;
    if (last == first) last = (first + 1) % size;
    // Going the way round that ends at the exit, all rings send to the same neighbour, and no two ranks to one.
    const std::size_t stride = last == (first + 1) % size ? size - 1 : 1;
    for (std::size_t visited = 0; visited < size; ++visited) {
      if (const std::size_t at = (first + visited * stride) % size; at != last) order.push_back(ranks[at]);
    }
    order.push_back(ranks[last]);
  }
  std::ranges::rotate(order, std::ranges::find(order, root));
  return order;
}

}  // namespace loadline::collective
