#pragma once

#include <vector>

#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

/// A lower bound on the maximum utilisation under any routing, with the prices that prove it.
struct Cut {
  double utilisation = 0;
  std::vector<double> prices;
};

/// What a router sends must leave by its channels, and what it receives must come by them. In a tree nothing else
/// usually binds, and this takes no search for paths.
Cut tightest_router_cut(const Topology& topology, const traffic::RouterTraffic& traffic);

/// The routers that are nearer to a channel's start than to its end are one side of a cut; in a grid, a flat one. This
/// tries the channels that are fullest under `loads`.
Cut tightest_half_cut(const Topology& topology, const traffic::RouterTraffic& traffic, std::span<const double> loads);

}  // namespace loadline::throughput
