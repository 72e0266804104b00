#pragma once

#include "loadline/throughput.hpp"
#include "routing/paths.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

struct Question {
  routing::Paths paths;
  traffic::RouterTraffic traffic;
};

/// Throws InputError if the traffic, the network and the routing do not go together.
Question pose(const Topology& topology, const Demand& demand, const ThroughputOptions& options);

}  // namespace loadline::throughput
