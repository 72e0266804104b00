#pragma once

#include <unordered_map>

#include "routing/paths.hpp"

namespace loadline::collective {

/// Where the bytes of one message go.
struct Footprint {
  std::vector<Crossing> crossings;  ///< A channel may appear more than once.
  std::uint32_t hops = 0;           ///< Of the longest path.

  void assign(const routing::Path& path);
};

/// The paths of a routing, one pair of routers at a time. For one thread.
class PairRoutes {
 public:
  explicit PairRoutes(routing::Paths paths) : paths_(std::move(paths)) {}

  const routing::Paths& paths() const { return paths_; }
  /// A message on its one route, or else spread over the minimal paths by their chances. It lasts until the next call.
  const Footprint& spread(TerminalId sender, TerminalId receiver);
  /// The same for a message on one drawn detour.
  const Footprint& drawn_detour(TerminalId sender, TerminalId receiver, Random& random);
  /// It lasts until the next call.
  const routing::IndexedDag& toward(RouterId destination);
  /// Whether `toward` stays quick when it is asked about this many destinations in any order.
  bool can_keep(std::size_t destinations) const;

 private:
  static constexpr std::size_t most_kept_entries = 1 << 23;

  routing::Paths paths_;
  std::pair<RouterId, RouterId> pair_;
  Footprint footprint_;
  Footprint drawn_;
  std::vector<routing::ChancePath> listed_;
  std::unordered_map<RouterId, routing::IndexedDag> dags_;
  std::size_t kept_entries_ = 0;
};

}  // namespace loadline::collective
