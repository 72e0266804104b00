#pragma once

#include "routing/forwarding/demand_routes.hpp"
#include "throughput/flow_program.hpp"
#include "throughput/oblivious.hpp"

// Routings by terminal. A flow then takes several routes, in shares that the demand fixes. All of them must arrive.
namespace loadline::throughput {

ObliviousLoads forwarded_loads(const routing::DemandRoutes& routes);

/// The flow's one column of the LP.
BundleShare forwarded_bundle(const routing::DemandRoutes& routes, const Flow& flow);
std::shared_ptr<FlowProgram> forwarded_program(const routing::DemandRoutes& routes, std::vector<Flow> flows);

/// Each route is a bundle. They are followed when they are asked for, and never stored.
std::shared_ptr<const Splits> forwarded_splits(const routing::Paths& paths, const Demand& demand,
                                               std::vector<Flow> flows);

}  // namespace loadline::throughput
