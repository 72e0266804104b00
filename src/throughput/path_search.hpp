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

/// Finds each flow's cheapest path among those that a bundling allows one by one.
class PathSearch {
 public:
  virtual ~PathSearch() = default;
  /// One for each flow, valid until the next call. Of equally cheap paths it takes a shortest.
  virtual std::span<const FoundPath> cheapest(std::span<const double> weights) = 0;
};

/// Whether the search can find the cheapest detour too.
bool can_search_detours(const routing::Paths& paths);

/// `flows` ascend by destination, and like `paths` must outlive the search.
std::unique_ptr<PathSearch> make_path_search(const routing::Paths& paths, std::span<const Flow> flows,
                                             const Bundling& bundling);

/// For each destination with traffic, on any thread: its flows, and each router's cheapest path of any kind into it.
using CheapestVisitor = std::function<void(RouterId, std::span<const Flow>, std::span<const double> costs)>;
void visit_cheapest_paths(const Topology& topology, const traffic::RouterTraffic& traffic,
                          std::span<const double> weights, const CheapestVisitor& visit);

/// The sum over all flows of rate times the cheapest path of any kind, without listing the flows.
double least_cost_on_any_path(const Topology& topology, const traffic::RouterTraffic& traffic,
                              std::span<const double> weights);

}  // namespace loadline::throughput
