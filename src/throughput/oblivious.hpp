#pragma once

#include "throughput/flow_program.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

struct ObliviousLoads {
  std::vector<double> loads;
  double minimal_fraction = 1;
};

/// The expected load on each channel, one destination at a time, so that the flows are never all listed.
ObliviousLoads oblivious_loads(const routing::Paths& paths, Routing routing, const traffic::RouterTraffic& traffic);

/// The same routing as an LP with no choice in it.
std::shared_ptr<FlowProgram> oblivious_program(const routing::Paths& paths, Routing routing, std::vector<Flow> flows);

}  // namespace loadline::throughput
