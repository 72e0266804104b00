#pragma once

#include <span>
#include <vector>

#include "routing/paths.hpp"
#include "topology/links.hpp"

namespace loadline::throughput {

/// The minimal paths into several destinations as one graph, with a vector lane for each destination. A node is a state
/// with a number of hops left, so one order, by hops, suits every lane. A *place* is a position among the routers that
/// have terminals.
struct LegBlock {
  static constexpr std::uint32_t width = 16;
  struct Node {
    std::uint32_t end_arc = 0;
    std::uint16_t lanes = 0;  ///< A bit for each destination that is so many hops away.
    std::uint16_t hops = 0;
  };
  struct Arc {
    std::uint32_t to = 0;
    ChannelId channel = 0;
  };
  /// A node, other than a destination's own, at which paths from a place begin.
  struct Start {
    std::uint32_t node = 0;
    std::uint32_t place = 0;
    std::uint16_t lanes = 0;
    std::uint16_t hops = 0;
  };

  /// Every walk within a lane is a path, as likely as any other. Arcs then need no chances.
  bool counts_paths = false;
  std::vector<Node> nodes;
  std::vector<Arc> arcs;
  std::vector<std::uint32_t> first_chance;  ///< Where each arc's `width` chances begin. Most arcs share theirs.
  std::vector<double> chances;
  std::vector<float> rough_chances;
  std::vector<Start> starts;               ///< By place.
  std::vector<std::uint32_t> first_start;  ///< For each place, and one more for the end.

  std::span<const Arc> leaving(std::uint32_t node) const {
    return {arcs.data() + (node == 0 ? 0 : nodes[node - 1].end_arc), arcs.data() + nodes[node].end_arc};
  }
  /// Where it counts paths: the position in `starts` of a connected pair.
  std::uint32_t start_of(std::uint32_t place, std::uint32_t lane) const;
  /// Where it counts paths: whether there is just one from `node`, which then replaces `path`.
  bool find_only_path(std::uint32_t node, std::uint32_t lane, routing::Path& path) const;
  double bytes() const;
};

/// Whether the set is exactly the network's shortest paths, whose blocks come from one search for all lanes.
bool is_every_shortest_path(const routing::MinimalPaths& paths);

/// Makes the blocks of a minimal set. Safe to share between threads.
class LegBlockMaker {
 public:
  static constexpr std::uint32_t no_place = ~std::uint32_t{0};

  explicit LegBlockMaker(routing::Paths paths);

  /// The router at each place.
  std::span<const RouterId> routers() const { return routers_; }
  std::uint32_t place_of(RouterId router) const { return places_[router]; }
  std::size_t blocks() const { return (routers_.size() + LegBlock::width - 1) / LegBlock::width; }
  std::span<const RouterId> destinations(std::size_t block) const;
  LegBlock make(std::size_t block) const;

 private:
  /// These two also give each node's place, where paths begin at it.
  LegBlock search(std::span<const RouterId> destinations, std::vector<std::uint32_t>& node_places) const;
  LegBlock overlay(std::span<const RouterId> destinations, std::vector<std::uint32_t>& node_places) const;

  routing::Paths paths_;
  std::vector<RouterId> routers_;
  std::vector<std::uint32_t> places_;
  topology::Predecessors predecessors_;
};

}  // namespace loadline::throughput
