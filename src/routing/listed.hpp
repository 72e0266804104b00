#pragma once

#include <map>
#include <unordered_map>

#include "routing/path_sets.hpp"

// Minimal sets that are kept as lists of paths.
namespace loadline::routing {

/// By source, the paths into one destination.
using PathsInto = std::map<RouterId, std::vector<ChancePath>>;

/// Makes `paths` the walks from `source`, which must have no arc yet. Paths that end alike share states, which
/// `endings` keeps from one source to the next.
void add_walks(RouterId source, RouterId destination, std::span<const ChancePath> paths,
               std::unordered_map<std::uint64_t, std::uint32_t>& endings, PathDag& dag);

/// The paths `by_destination`, and for the pairs that those leave out, `others`.
std::unique_ptr<const MinimalPaths> listed_paths(std::vector<PathsInto> by_destination,
                                                 std::unique_ptr<const MinimalPaths> others);

/// Each pair's `k` shortest paths that visit no router twice, or all if there are fewer. The seed breaks ties.
std::unique_ptr<const MinimalPaths> k_shortest_paths(const Topology& topology, std::uint32_t k, std::uint64_t seed);

}  // namespace loadline::routing
