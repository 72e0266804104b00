#pragma once

#include <memory>
#include <optional>

#include "loadline/simulate.hpp"
#include "routing/quadrant.hpp"
#include "sim/classes.hpp"
#include "sim/duato.hpp"

namespace loadline::sim {

/// Where a routing may send a packet, and on which class of VCs. The classes of a channel are those of a first leg,
/// those of a second leg if there can be one, and under PAR one for a first hop that may yet be regretted. A packet
/// only moves on from PAR's class to a first leg to a second leg. Safe to share between threads.
class RouteRules {
 public:
  /// With `longest_fixed_route`, the classes also suit any path of up to that many hops.
  /// Throws InputError if the routing does not apply to the network.
  RouteRules(const Topology& topology, const SimulationOptions& options, const Deadline& deadline,
             std::uint32_t longest_fixed_route = 0);

  Routing routing() const { return routing_; }
  const routing::Paths& paths() const { return paths_; }
  const routing::QuadrantPaths& quadrants() const { return *quadrants_; }
  /// Null under any other routing.
  const DuatoRouting* duato() const { return duato_ ? &*duato_ : nullptr; }
  /// At least the hops of any path.
  std::uint32_t longest() const { return longest_; }
  std::uint32_t vcs_needed() const { return vcs_needed_; }

  /// The classes among which the channel's VCs are divided.
  std::uint32_t classes(ChannelId channel) const;
  /// Writes a class for each hop of `path`, whose first `first_leg` hops are its first leg.
  void assign(std::span<const ChannelId> path, std::size_t first_leg, std::uint16_t* classes) const;
  /// Whether PAR decides again after the first hop of this minimal path.
  bool reconsiders(std::span<const ChannelId> minimal) const;
  /// The class of that first hop.
  std::uint16_t tentative_class(ChannelId channel) const { return classes(channel) - 1; }

 private:
  bool in_one_group(RouterId first, RouterId second) const;

  Routing routing_;
  routing::Paths paths_;
  std::optional<routing::QuadrantPaths> quadrants_;
  std::optional<DuatoRouting> duato_;
  std::unique_ptr<const LegClasses> leg_classes_;
  bool uses_classes_;
  bool two_legs_;
  std::uint32_t longest_ = 0;
  std::uint32_t vcs_needed_ = 1;
};

}  // namespace loadline::sim
