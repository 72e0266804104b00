#pragma once

#include "routing/paths.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

struct ObliviousLoads {
  std::vector<double> loads;
  double minimal_fraction = 1;
};

/// Throws InputError if the flows and their LP would not fit in memory.
std::vector<Flow> list_flows(const traffic::RouterTraffic& traffic);

/// The expected load on each channel, one destination at a time, so that the flows are never all listed.
ObliviousLoads oblivious_loads(const routing::Paths& paths, routing::Side side, const traffic::RouterTraffic& traffic);

}  // namespace loadline::throughput
