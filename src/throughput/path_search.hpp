#pragma once

#include <memory>

#include "core/deadline.hpp"
#include "throughput/flow_program.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::throughput {

struct FoundPath {
  routing::Path channels;
  double cost = 0;
  PathKind kind = PathKind::minimal;
};

/// The pricing step of column generation: finds each flow's cheapest path among the single paths that a bundling
/// allows.
class PathSearch {
 public:
  virtual ~PathSearch() = default;
  /// Returns one path for each flow, valid until the next call. Among equally cheap paths it takes a shortest.
  virtual std::span<const FoundPath> cheapest(std::span<const double> weights) = 0;
};

/// Whether the search can find the cheapest detour too.
bool can_search_detours(const routing::Paths& paths);

/// `flows` must be sorted by destination. They and `paths` must outlive the search.
std::unique_ptr<PathSearch> make_path_search(const routing::Paths& paths, std::span<const Flow> flows,
                                             const Bundling& bundling);

/// Is called, on any thread, with a destination that has traffic, its flows, and the cost of the cheapest path of any
/// kind from each router to it.
using CheapestVisitor = std::function<void(RouterId, std::span<const Flow>, std::span<const double> costs)>;
void visit_cheapest_paths(const Topology& topology, const traffic::RouterTraffic& traffic,
                          std::span<const double> weights, const CheapestVisitor& visit);

/// The cost of the cheapest path of any kind between every two routers, at index destination * routers + source.
std::vector<double> cheapest_costs(const Topology& topology, std::span<const double> weights);

/// The sum over all flows of rate times the cheapest path of any kind, without listing the flows.
double least_cost_on_any_path(const Topology& topology, const traffic::RouterTraffic& traffic,
                              std::span<const double> weights);

}  // namespace loadline::throughput
