#pragma once

#include <span>

#include "routing/paths.hpp"

namespace loadline::routing {

/// The paths of `romm` and `rlb` on an intact torus. Safe to share between threads, and cheap to copy.
class QuadrantPaths {
 public:
  /// Throws InputError unless the network is an intact torus.
  QuadrantPaths(const Topology& topology, Routing routing);

  /// Appends a drawn path and returns the hops of its first leg.
  std::uint32_t sample(RouterId source, RouterId destination, Random& random, Path& path) const;
  /// Adds the flow's expected flits per cycle to each channel's entry of `loads`.
  void add_load(const Flow& flow, std::span<double> loads) const;
  /// The chance that a drawn path is as short as any.
  double minimal_chance(RouterId source, RouterId destination) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace loadline::routing
