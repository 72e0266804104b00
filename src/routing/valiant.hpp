#pragma once

#include <algorithm>
#include <cmath>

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

enum class Via { routers, groups, neighbors };

/// Which Valiant paths a routing takes.
struct ValiantKeys {
  Via via = Via::routers;
  double max_hops = HUGE_VAL;

  bool is_limited() const { return std::isfinite(max_hops); }
  /// Through any router, at any length.
  bool is_plain() const { return via == Via::routers && !is_limited(); }
  /// What multiplies the chance of a path of so many hops.
  double weight(std::size_t hops) const { return std::clamp(max_hops + 1 - static_cast<double>(hops), 0.0, 1.0); }
};

/// Two legs through a drawn router, group or neighbour. Where a pair has no such path, its minimal paths stand in.
class ValiantPaths final : public Detours {
 public:
  /// Where the second leg starts, which is always a minimal path.
  struct Turn {
    RouterId via = 0;
    ChannelId first_leg = no_channel;  ///< None where that is a minimal path too.
  };

  /// Throws InputError if the keys do not apply to the network.
  ValiantPaths(const Topology& topology, std::shared_ptr<const MinimalPaths> legs, ValiantKeys keys);
  ~ValiantPaths() override;

  const ValiantKeys& keys() const { return keys_; }
  /// Those of `Via::routers`: only routers that both ends can reach and be reached from.
  Intermediates intermediates(RouterId source, RouterId destination) const;
  /// Every router that can be an intermediate. Each pool of `intermediates` is a part of this list.
  std::span<const RouterId> all_intermediates() const { return pools_; }
  /// Whether the pair's paths go through a transit group, and so are not made of turns.
  bool crosses_a_group(RouterId source, RouterId destination) const {
    return keys_.via == Via::groups && source / group_size_ != destination / group_size_;
  }
  /// Replaces `turns` with the pair's, which are equally likely before any limit on hops.
  void list_turns(RouterId source, RouterId destination, std::vector<Turn>& turns) const;
  /// `list`, but empty where the minimal paths stand in.
  void list_own(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const;

  /// One entry for each way to draw a path, so a path can come more than once.
  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override;
  /// 0 where the minimal paths stand in.
  double count(RouterId source, RouterId destination) const override;
  Drawn draw(RouterId source, RouterId destination, Random& random, Path& path) const override;
  bool counts_as_minimal(RouterId source, RouterId destination, double /*hops*/) const override {
    return count(source, destination) == 0;
  }
  std::uint32_t longest() const override;
  Symmetry symmetry() const override { return minimal().symmetry(); }

 private:
  /// Where a router's component, group and own id fall in `pools_`.
  struct Place {
    std::uint32_t component = 0;
    Intermediates::Range pool;
    Intermediates::Range group;
    Intermediates::Range self;
  };
  /// A turn with the hops of its two legs.
  struct Way {
    Turn turn;
    std::uint32_t hops[2];
    double chance = 0;
  };
  struct Tables;

  bool may_turn_at(RouterId neighbour, RouterId source, RouterId destination) const;
  void list_ways(RouterId source, RouterId destination, std::vector<Way>& ways) const;
  std::optional<std::uint32_t> try_draw(RouterId source, RouterId destination, Random& random, Path& path) const;
  std::optional<std::uint32_t> draw_exactly(RouterId source, RouterId destination, Random& random, Path& path) const;

  Topology topology_;
  ValiantKeys keys_;
  std::uint32_t group_size_;
  std::vector<RouterId> pools_;  ///< The routers that have terminals, by strongly connected component and then by id.
  std::vector<Place> places_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace loadline::routing
