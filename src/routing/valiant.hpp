#pragma once

#include "routing/path_sets.hpp"

namespace loadline::routing {

/// The intermediates of one pair: `pool`, which ascends, without two ranges of router ids.
struct Intermediates {
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  std::span<const RouterId> pool;
  Range skipped[2];  ///< Positions in `pool`: disjoint, ascending, and possibly empty.

  std::uint32_t size() const {
    return pool.size() - (skipped[0].end - skipped[0].begin) - (skipped[1].end - skipped[1].begin);
  }
  RouterId operator[](std::uint32_t index) const {
    for (const Range& range : skipped) index += index >= range.begin ? range.end - range.begin : 0;
    return pool[index];
  }
};

/// Two minimal legs through a drawn router. Where a pair has no intermediate, its minimal paths stand in.
class ValiantPaths final : public Detours {
 public:
  ValiantPaths(const Topology& topology, std::shared_ptr<const MinimalPaths> legs);

  /// Only routers that both ends can reach and be reached from.
  Intermediates intermediates(RouterId source, RouterId destination) const;

  /// One entry for each intermediate and pair of legs.
  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override;
  Drawn draw(RouterId source, RouterId destination, Random& random, Path& path) const override;
  bool counts_as_minimal(RouterId source, RouterId destination, double /*hops*/) const override {
    return intermediates(source, destination).size() == 0;
  }
  std::uint32_t longest() const override { return 2 * minimal().longest(); }
  Symmetry symmetry() const override { return minimal().symmetry(); }

 private:
  /// Where a router's component, group and own id fall in `pools_`.
  struct Place {
    std::uint32_t component = 0;
    Intermediates::Range pool;
    Intermediates::Range group;
    Intermediates::Range self;
  };

  std::uint32_t group_size_;
  std::vector<RouterId> pools_;  ///< The routers that have terminals, by strongly connected component and then by id.
  std::vector<Place> places_;
};

}  // namespace loadline::routing
