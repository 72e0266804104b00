#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline::topology {

inline constexpr std::uint32_t unreached = ~std::uint32_t{0};

/// The far end of each channel that leaves `router`.
inline std::span<const RouterId> successors(const Topology& topology, RouterId router) {
  return topology.successors(router);
}

/// Breadth-first search of any graph with numbered vertices. `next(vertex)` is the range of those one hop on.
class BreadthFirst {
 public:
  using Vertices = std::span<const std::uint32_t>;

  explicit BreadthFirst(std::size_t vertices) : hops(vertices, unreached), order_(vertices + 1) {}

  /// Adds `starts` to those so far, and returns the vertices that this brings nearer, nearest first.
  template <class Next>
  Vertices extend(Vertices starts, const Next& next) {
    std::size_t found = 0;
    // Without a branch, which could not be predicted on a random graph.
    const auto reach = [&](std::uint32_t vertex, std::uint32_t distance) {
      const std::uint32_t before = hops[vertex];
      hops[vertex] = before < distance ? before : distance;
      order_[found] = vertex;
      found += static_cast<std::size_t>(distance < before);
    };
    for (const std::uint32_t start : starts) reach(start, 0);
    for (std::size_t done = 0; done < found && found < hops.size(); ++done) {
      const std::uint32_t distance = hops[order_[done]] + 1;
      for (const std::uint32_t vertex : next(order_[done])) reach(vertex, distance);
    }
    return Vertices(order_).first(found);
  }

  /// Forgets earlier starts, and searches along the network's channels.
  Vertices restart(const Topology& topology, Vertices starts) {
    std::ranges::fill(hops, unreached);
    return extend(starts, [&](RouterId router) { return successors(topology, router); });
  }

  std::vector<std::uint32_t> hops;  ///< To each vertex from the nearest start.

 private:
  std::vector<std::uint32_t> order_;
};

}  // namespace loadline::topology
