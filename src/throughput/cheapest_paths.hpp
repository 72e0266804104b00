// The cheapest paths of any kind, under a weight for each channel.
#pragma once

#include <functional>

#include "routing/dag.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

/// The cheapest paths into one destination.
class PathsToward {
 public:
  virtual ~PathsToward() = default;
  /// Infinite if there is no path.
  virtual double cost(RouterId source) const = 0;
  /// Replaces `path`. There must be one.
  virtual void find(RouterId source, routing::Path& path) = 0;
};

/// Calls `visit` for each of the destinations, on any thread. The weights must not be negative.
void visit_cheapest_paths(const Topology& topology, std::span<const double> weights,
                          std::span<const RouterId> destinations,
                          const std::function<void(RouterId, PathsToward&)>& visit);

/// The same for each destination that has traffic, with its flows.
void visit_cheapest_paths(const Topology& topology, std::span<const double> weights,
                          const traffic::RouterTraffic& traffic,
                          const std::function<void(RouterId, std::span<const Flow>, PathsToward&)>& visit);

/// The cost between every two routers, at index destination * routers + source.
std::vector<double> cheapest_costs(const Topology& topology, std::span<const double> weights);

/// The sum over all flows of rate times the cost, without listing the flows.
double least_cost_on_any_path(const Topology& topology, const traffic::RouterTraffic& traffic,
                              std::span<const double> weights);

}  // namespace loadline::throughput
