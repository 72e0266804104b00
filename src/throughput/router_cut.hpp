#pragma once

#include <vector>

#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

/// A lower bound on the maximum utilisation under any routing, with the prices that prove it.
struct RouterCut {
  double utilisation = 0;
  std::vector<double> prices;
};

/// What a router sends must leave by its channels, and what it receives must come by them. In a tree nothing else
/// usually binds, and this takes no search for paths.
RouterCut tightest_router_cut(const Topology& topology, const traffic::RouterTraffic& traffic);

}  // namespace loadline::throughput
