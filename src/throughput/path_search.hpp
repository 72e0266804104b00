#pragma once

#include <memory>

#include "throughput/flow_program.hpp"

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
  /// The paths with which a flow starts. The first is a minimal one. Any thread may call it.
  virtual std::vector<FoundPath> first_paths(std::size_t flow) const = 0;
  /// Returns one path for each flow, valid until the next call. Among equally cheap paths it takes a shortest.
  virtual std::span<const FoundPath> cheapest(std::span<const double> weights) = 0;
};

/// Whether the search can find the cheapest detour too.
bool can_search_detours(const routing::Paths& paths);

/// `flows` must be sorted by destination. They and `paths` must outlive the search.
std::unique_ptr<PathSearch> make_path_search(const routing::Paths& paths, std::span<const Flow> flows,
                                             const Bundling& bundling);

}  // namespace loadline::throughput
