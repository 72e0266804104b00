#pragma once

#include "loadline/run.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// The nodes' own switches and the ports that lead to them are part of the nodes, and are not counted.
struct Hardware {
  std::uint64_t links = 0;         ///< Cables between routers.
  std::uint64_t ports = 0;         ///< Routers' ports in use, by links and by terminals.
  std::uint32_t radix = 0;         ///< The most ports in use on one router.
  std::uint32_t least_degree = 0;  ///< Channels that leave a router.
  std::uint32_t most_degree = 0;
  std::uint64_t nics = 0;  ///< Hosts' ports, each with a cable of its own.
  std::uint32_t nodes = 0;
};

Hardware count_hardware(const Topology& topology);

/// Hops of shortest paths, over the ordered pairs of distinct routers that are connected.
struct Distances {
  std::uint32_t diameter = 0;
  double mean = 0;
  /// The routers that they were measured from. With fewer than all, the mean is an estimate and the diameter a lower
  /// bound: that happens when the exact answer would take too many steps, or `stopped` is set.
  RouterId sources = 0;
  bool stopped = false;
};

Distances measure_distances(const Topology& topology, const RunControl& control = {});

}  // namespace loadline::topology
