#pragma once

#include <optional>

#include "routing/forwarding/dependencies.hpp"
#include "routing/forwarding/forwarding.hpp"

namespace loadline::analysis {

/// The pairs whose routes fail in one way at one router.
struct LostPairs {
  routing::Ending ending;
  TerminalId source = 0;  ///< Of one of them.
  TerminalId destination = 0;
  std::uint64_t pairs = 0;
  std::uint32_t destinations = 0;
};

/// What a routing does with every ordered pair of distinct terminals. Where paths are drawn, counts are means. An
/// adaptive routing is counted on its minimal paths, and has the dependencies of its detours too.
struct Audit {
  routing::Dependencies dependencies;  ///< Of the routes that arrive, as is all that follows `lost`.
  std::uint64_t pairs = 0;
  std::uint64_t delivered = 0;
  std::vector<LostPairs> lost;          ///< The most pairs first.
  std::vector<double> routes;           ///< On each channel.
  std::vector<double> by_hops;          ///< The routes of each length. Empty if the routing draws detours.
  std::vector<double> by_shortest;      ///< The pairs whose shortest path has each length.
  double shortest_hops = 0;             ///< Their sum over the pairs.
  std::optional<std::uint64_t> longer;  ///< The routes that are longer than they must be, if each pair has one.
};

/// With `needs_every_dependency`, detours are listed even once a credit loop is known.
Audit audit_routing(const routing::Paths& paths, bool needs_every_dependency = false);
Audit audit_forwarding(const routing::Forwarding& forwarding);

/// Turns an audit of every pair of ports into one of every pair of hosts of `network`, which lists no lengths.
void count_by_host(const Topology& network, const routing::Paths& paths, Audit& audit);

}  // namespace loadline::analysis
