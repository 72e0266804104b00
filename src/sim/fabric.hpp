#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "loadline/simulate.hpp"
#include "routing/escape.hpp"
#include "routing/paths.hpp"
#include "sim/limits.hpp"
#include "sim/state.hpp"

namespace loadline::sim {

/// A lane carries at most a flit a cycle, and has its own VCs and switch ports. A channel or a terminal's link of
/// capacity 2.5 is three lanes of 0.83.
struct LaneSpec {
  RouterId from = 0;  ///< An injection lane starts, and an ejection lane ends, at its own router.
  RouterId to = 0;
  ChannelId channel = no_channel;  ///< None on a terminal's link.
  std::uint32_t latency = 1;
  double capacity = 1;
  std::uint8_t division = 0;  ///< Its place in `Fabric::divisions`.
  bool ejects = false;
  TerminalId sender = 0;  ///< On an injection lane.
};

/// How the VCs of a lane are divided among its classes.
struct VcDivision {
  std::array<std::uint8_t, most_vcs> class_of{};
  std::array<VcSet, most_vcs> vcs_of{};
};

struct LaneRange {
  LaneId first = 0;
  std::uint16_t count = 0;
  std::uint16_t exit = 0;  ///< The first lane, as a hop of class 0 out of its router.
};

/// A routing as the routers of one network run it. Safe to share between threads.
struct RouteRules {
  /// With `longest_fixed_route`, the classes also suit any path of up to that many hops.
  /// Throws InputError if the routing does not apply to the network, and Stopped.
  RouteRules(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_fixed_route = 0);

  /// A router that reads only its own queues turns traffic away from a full channel once the buffers before it have
  /// filled. Until then, a backlog grows at a load that will be carried.
  bool diverts_late() const { return paths.algorithm().chooser == routing::Chooser::routers_on_the_way && !escape; }
  /// The most hops that are written into a packet. Under Duato's protocol, none are.
  std::uint32_t planned_hops() const { return escape ? 0 : longest; }

  routing::Paths paths;
  std::unique_ptr<const routing::Rule> rule;
  routing::Sight reads;       ///< What the rule reads, and so what the routers must keep count of.
  std::uint32_t longest = 0;  ///< At least the hops of any packet.
  std::unique_ptr<const routing::VcPlan> plan;
  std::optional<routing::EscapeRouting> escape;
  std::uint32_t vcs_needed = 1;
};

/// All that runs on one network with one set of options have in common. Safe to share between threads.
struct Fabric {
  /// Throws InputError as `router_config` does, and if the network is past a limit of the simulator.
  Fabric(const Topology& network, SimulationOptions chosen, std::uint32_t longest_fixed_route = 0);

  /// The cycles that a packet takes over the longest path of an empty network, roughly.
  double crossing_cycles() const;

  Topology topology;
  SimulationOptions options;
  RouteRules rules;
  RouterConfig router;
  std::vector<std::string> notes;

  /// The lanes that leave each router, which are consecutive, and then the injection lanes.
  std::vector<LaneSpec> lanes;
  std::vector<LaneId> first_exit;  ///< For each router.
  std::vector<LaneRange> channel_lanes;
  std::vector<LaneRange> ejection_lanes;
  std::vector<LaneRange> injection_lanes;
  std::vector<VcDivision> divisions;
  /// A hop is 16 bits: its lane's place among the router's exits, and then a class of so many bits.
  std::uint32_t class_bits = 0;
};

}  // namespace loadline::sim
