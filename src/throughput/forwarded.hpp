#pragma once

#include "routing/forwarding/demand_routes.hpp"
#include "throughput/flow_program.hpp"
#include "throughput/oblivious.hpp"

// Routings that give each pair of terminals one route. A flow between two routers then takes several routes, in shares
// that the demand fixes. Every route must reach its destination.
namespace loadline::throughput {

ObliviousLoads forwarded_loads(const routing::DemandRoutes& routes);

/// The flow's one column of the LP.
BundleShare forwarded_bundle(const routing::DemandRoutes& routes, const Flow& flow);
std::shared_ptr<FlowProgram> forwarded_program(const routing::DemandRoutes& routes, std::vector<Flow> flows);

/// Each route is a bundle. Routes are followed on demand and never stored.
std::shared_ptr<const Splits> forwarded_splits(const routing::Paths& paths, const Demand& demand,
                                               std::vector<Flow> flows);

}  // namespace loadline::throughput
