#pragma once

#include <optional>
#include <unordered_map>

#include "routing/paths.hpp"
#include "routing/quadrant.hpp"

namespace loadline::collective {

/// Where the bytes of one message go.
struct Footprint {
  std::vector<routing::Crossing> crossings;  ///< A channel may appear more than once.
  std::uint32_t hops = 0;                    ///< Of the longest path.

  void assign(const routing::Path& path);
};

/// The paths of a routing, one pair of routers at a time. For one thread.
class PairRoutes {
 public:
  PairRoutes(const Topology& topology, Routing routing, MinimalSet set);

  Routing routing() const { return routing_; }
  const routing::Paths& paths() const { return paths_; }
  /// Replaces `path` with a drawn one of an oblivious routing, or with a drawn minimal one of an adaptive routing.
  void draw(RouterId source, RouterId destination, Random& random, routing::Path& path) const;
  /// A message spread over the minimal paths by their chances. It lasts until the next call.
  const Footprint& spread(RouterId source, RouterId destination);
  /// The ways on from a state of the destination's `PathDag`. They last until the next call.
  std::span<const routing::PathDag::Arc> next_hops(std::uint32_t state, RouterId destination);
  /// Whether `next_hops` stays quick when it is asked about this many destinations in any order.
  bool can_keep(std::size_t destinations) const;

 private:
  static constexpr std::size_t most_kept_entries = 1 << 23;
  struct IndexedDag {
    routing::PathDag dag;
    std::vector<std::span<const routing::PathDag::Arc>> leaving;  ///< Each state's arcs.
  };
  void spread_by_list(RouterId source, RouterId destination);
  void spread_by_layers(RouterId source, RouterId destination);
  const IndexedDag& dag_toward(RouterId destination);

  Routing routing_;
  routing::Paths paths_;
  std::optional<routing::QuadrantPaths> quadrants_;
  std::pair<RouterId, RouterId> pair_;
  Footprint footprint_;
  std::vector<routing::ChancePath> listed_;
  std::unordered_map<RouterId, IndexedDag> dags_;
  std::size_t kept_entries_ = 0;
  std::vector<double> share_at_;
  std::vector<std::uint32_t> layer_;
  std::vector<std::uint32_t> next_layer_;
};

}  // namespace loadline::collective
