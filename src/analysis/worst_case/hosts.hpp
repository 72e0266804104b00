#pragma once

#include "analysis/worst_case/matching.hpp"
#include "loadline/traffic.hpp"
#include "topology/slots.hpp"

namespace loadline::analysis {

/// The routers among whose terminals a permutation is sought: those that have any, on the island that has the most.
/// The rows and columns of a `Match` are positions in `routers`.
struct Hosts {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// With `takes_all`, those on the other islands too.
  explicit Hosts(const Topology& topology, bool takes_all = false);

  std::uint32_t size() const { return routers.size(); }
  /// Each terminal sends 1 to its partner. Those that `matches` leaves out are paired with each other.
  std::vector<Rate> permutation(std::span<const Match> matches) const;
  /// Sends each terminal half-way round the list, and so off its router unless that holds more than half of them.
  std::vector<Rate> half_turn() const;

  std::vector<RouterId> routers;        ///< Ascending.
  std::vector<std::uint32_t> counts;    ///< The terminals of each.
  std::vector<std::uint32_t> position;  ///< Of each of the network's routers, or `none`.
  std::uint32_t terminals = 0;
  topology::Slots slots;
};

}  // namespace loadline::analysis
