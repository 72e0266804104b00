#pragma once

#include "loadline/throughput.hpp"
#include "routing/paths.hpp"
#include "throughput/flow_program.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

/// A routing's paths on one network, and the traffic between its routers.
struct Problem {
  routing::Paths paths;
  traffic::RouterTraffic traffic;
};

class KernelMaker;

/// Throws InputError unless an LP describes the routing under the model.
void require_lp(const ThroughputOptions& options);
/// Throws InputError if the traffic, the network and the routing do not go together.
Problem make_problem(const Topology& topology, const Demand& demand, const ThroughputOptions& options);
/// Throws InputError if the paths do not deliver all of the demand.
traffic::RouterTraffic checked_traffic(const routing::Paths& paths, const Demand& demand);

/// The LP of a routing's `flows`, which ascend by destination and then source. The gap says whether `Model::draw` may
/// take a sample.
std::shared_ptr<FlowProgram> make_program(const routing::Paths& paths, std::vector<Flow> flows, Model model,
                                          double gap = 0);
/// The same, sharing the tables that depend on the network alone.
std::shared_ptr<FlowProgram> make_program(KernelMaker& kernels, std::vector<Flow> flows, Model model, double gap);

/// Every bundle of one flow, with no shares: the columns of the whole LP. For tiny networks, and not for any path.
std::vector<BundleShare> list_bundles(const routing::Paths& paths, const Flow& flow, Model model);

}  // namespace loadline::throughput
