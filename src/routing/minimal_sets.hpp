#pragma once

#include <algorithm>

#include "routing/path_sets.hpp"
#include "topology/failures.hpp"

// The minimal sets that `Paths` chooses among.
namespace loadline::routing {

/// A family's own paths, which can be numbered without a search. Planes and rails each have those of the family.
class NumberedPaths : public MinimalPaths {
 public:
  explicit NumberedPaths(const Topology& topology);
  virtual std::uint32_t numbers(RouterId source, RouterId destination) const = 0;
  /// Appends path `number`, which is below `numbers`.
  virtual void append(RouterId source, RouterId destination, std::uint32_t number, Path& path) const = 0;
  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const final;
  double count(RouterId source, RouterId destination) const final { return numbers(source, destination); }

 protected:
  /// The nodes' switches come after the last copy, and are in none.
  bool share_a_copy(RouterId one, RouterId other) const {
    return routers_ == copy_routers_ || (one / copy_routers_ == other / copy_routers_ && one / copy_routers_ < copies_);
  }
  /// The kernels for a family's form need a network that is one copy.
  Traits::Form form_if_alone(Traits::Form form) const {
    return routers_ == copy_routers_ ? form : Traits::Form::general;
  }

  RouterId routers_;
  RouterId copy_routers_;
  std::uint32_t copies_;
};

/// These two need an intact network, and throw InputError if it lacks the structure.
std::unique_ptr<const NumberedPaths> dimension_order_paths(const Topology& topology);
std::unique_ptr<const NumberedPaths> hierarchical_paths(const Topology& topology);

std::unique_ptr<const MinimalPaths> shortest_paths(const Topology& topology);
/// The same paths, where each router draws evenly among its channels that are on one.
std::unique_ptr<const MinimalPaths> sprayed_paths(const Topology& topology);

using topology::surviving_ids;
using topology::undamaged;
/// Gives the channels of an undamaged path their `surviving_ids`. False if one of them has failed.
inline bool renumber(std::span<ChannelId> path, std::span<const ChannelId> ids) {
  return std::ranges::all_of(path, [&](ChannelId& channel) { return (channel = ids[channel]) != no_channel; });
}

using FamilyPaths = std::unique_ptr<const NumberedPaths> (*)(const Topology&);
/// The paths that `family_paths` gives the network before its failures, and that survive them; for a pair with none,
/// the shortest that are left.
std::unique_ptr<const MinimalPaths> surviving_paths(const Topology& topology, FamilyPaths family_paths);

/// Adds the walks of `others` from the routers that have no arc in `dag`. They stay on those paths, so a router on the
/// way that has paths of its own gets a second state.
void add_missing_sources(const MinimalPaths& others, RouterId destination, RouterId routers, PathDag& dag);

/// The most hops of any path of the set, found from every destination's chain.
std::uint32_t longest_by_search(const MinimalPaths& paths, RouterId routers);

}  // namespace loadline::routing
