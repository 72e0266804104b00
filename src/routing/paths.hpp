#pragma once

#include "routing/algorithm.hpp"
#include "routing/valiant.hpp"

namespace loadline::routing {

inline constexpr Choice<MinimalSet::Kind> minimal_set_choices[] = {
    {"auto", MinimalSet::Kind::automatic, "the default of the network and the routing"},
    {"dor", MinimalSet::Kind::dor, "dimension order, on grids"},
    {"hierarchical", MinimalSet::Kind::hierarchical, "local, global, local, on dragonflies"},
    {"shortest", MinimalSet::Kind::shortest, "every shortest path"},
};

/// One of a routing's two path sets.
enum class Side { minimal, detours };

/// A routing on one network. Safe to share between threads, and cheap to copy.
/// On an intact grid or dragonfly with its own minimal set, it keeps no table of router pairs.
class Paths {
 public:
  /// Throws InputError if the routing or its minimal set does not apply to the network.
  /// `seed` seeds hashes, samples and the choice among equally short paths.
  Paths(const Topology& topology, Routing routing, MinimalSet minimal = MinimalSet::automatic, std::uint64_t seed = 1);
  /// From `ThroughputOptions` or `SimulationOptions`.
  template <class Options>
    requires requires(Options options) { options.routing; }
  Paths(const Topology& topology, const Options& options)
      : Paths(topology, options.routing, options.minimal, options.seed) {}

  /// The same routing on another network.
  Paths on(const Topology& other) const { return {other, routing_, asked_minimal_, seed_}; }

  const Topology& topology() const { return topology_; }
  const Algorithm& algorithm() const { return routing_.algorithm(); }
  /// As it was asked for, so it may be `automatic`.
  const MinimalSet& minimal_set() const { return asked_minimal_; }
  std::uint64_t seed() const { return seed_; }
  const MinimalPaths& minimal() const { return *minimal_; }
  const std::shared_ptr<const MinimalPaths>& shared_minimal() const { return minimal_; }
  /// Null if it has only minimal paths.
  const std::shared_ptr<const Detours>& detours() const { return detours_; }
  /// The detours, if they are Valiant's; otherwise null.
  const ValiantPaths* valiant() const { return valiant_; }
  /// Null unless it routes by terminal.
  const std::shared_ptr<const Forwarding>& forwarding() const { return forwarding_; }
  /// The set from which an oblivious routing draws.
  Side drawn_side() const { return algorithm().candidates.minimal > 0 ? Side::minimal : Side::detours; }
  const PathSet& set(Side side) const {
    return side == Side::minimal ? static_cast<const PathSet&>(*minimal_) : *detours_;
  }

 private:
  Topology topology_;
  Routing routing_;
  MinimalSet asked_minimal_;
  std::uint64_t seed_;
  std::shared_ptr<const MinimalPaths> minimal_;
  std::shared_ptr<const Detours> detours_;
  const ValiantPaths* valiant_ = nullptr;
  std::shared_ptr<const Forwarding> forwarding_;
};

/// Gives `to` the routing, the minimal set and the seed of `from`.
template <class From, class To>
void copy_routing(const From& from, To& to) {
  to.routing = from.routing;
  to.minimal = from.minimal;
  to.seed = from.seed;
}

/// `minimal`, with `automatic` replaced by the set that it means for this network and routing.
MinimalSet resolved(const MinimalSet& minimal, const Topology& topology, const Routing& routing);

/// Throws InputError, naming the routings that do, unless it applies to the network.
void require_applicable(const Algorithm& algorithm, const Topology& topology);

}  // namespace loadline::routing
