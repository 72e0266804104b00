#include "routing/paths.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "routing/minimal_sets.hpp"
#include "routing/path_file.hpp"

namespace loadline::routing {
namespace {

std::uint32_t k_of(std::string_view ksp) {
  return spec_settings(ksp, {{"k", "N", "paths for each pair"}}).integer("k", 1, 4096);
}

std::unique_ptr<const MinimalPaths> named_paths(const Topology& topology, MinimalSet set, bool mixes_dimensions) {
  const TopologyParts& network = topology.parts();
  if (set == MinimalSet::automatic && network.group_size > 0) set = MinimalSet::hierarchical;
  if (set == MinimalSet::automatic && network.grid && !mixes_dimensions) set = MinimalSet::dor;
  if (set == MinimalSet::dor) {
    if (!network.grid) refuse("‹minimal=dor›: {} is no torus, mesh or HyperX; use ‹minimal=shortest›", network.name);
    return surviving_paths(topology, dimension_order_paths);
  }
  if (set == MinimalSet::hierarchical) {
    if (network.group_size == 0)
      refuse("‹minimal=hierarchical›: {} is no dragonfly; use ‹minimal=shortest›", network.name);
    return surviving_paths(topology, hierarchical_paths);
  }
  // If any of a pair's shortest paths survive, they are the damaged graph's shortest paths too.
  return shortest_paths(topology);
}

std::unique_ptr<const MinimalPaths> minimal_paths(const Topology& topology, const Algorithm& algorithm) {
  if (const std::string file = path_file_of(algorithm.minimal); !file.empty())
    return listed_paths(parse_paths(file, read_file(file), topology),
                        named_paths(topology, MinimalSet::automatic, false));
  const auto named = std::ranges::find(minimal_set_choices, algorithm.minimal, &Choice<MinimalSet>::name);
  if (named == std::end(minimal_set_choices))
    return k_shortest_paths(topology, k_of(algorithm.minimal), algorithm.seed);
  return named_paths(topology, named->value, algorithm.mixes_dimensions);
}

}  // namespace

std::string canonical_minimal_set(std::string_view spec) {
  std::string name = spec_name(spec);
  std::vector<std::string> names = names_of(minimal_set_choices);
  if (name == "ksp") return fmt::format("ksp:k={}", k_of(spec));
  if (std::ranges::count(names, lower_case(trimmed(spec))) > 0) return name;
  std::error_code ignored;
  const bool is_path = spec.find_first_of("./") != std::string_view::npos || spec.starts_with("file:path=");
  if (is_path || std::filesystem::exists(spec, ignored)) return std::string(spec);
  names.emplace_back("ksp");
  refuse("{}; or name a file of paths",
         unknown_name("minimal set", std::ranges::count(names, name) > 0 ? spec : name, names));
}

std::string path_file_of(const std::string& minimal) {
  constexpr std::string_view prefix = "file:path=";
  if (minimal.starts_with("ksp:") || std::ranges::count(minimal_set_choices, minimal, &Choice<MinimalSet>::name) > 0)
    return {};
  return minimal.substr(minimal.starts_with(prefix) ? prefix.size() : 0);
}

void NumberedPaths::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  const std::uint32_t total = numbers(source, destination);
  require_listable(total, source, destination);
  paths.resize(total);
  for (std::uint32_t number = 0; number < total; ++number) {
    paths[number].channels.clear();
    append(source, destination, number, paths[number].channels);
    paths[number].chance = 1.0 / total;
  }
}

std::uint32_t longest_by_search(const MinimalPaths& paths, RouterId routers) {
  std::vector<std::uint32_t> longest(routers + 1);
  parallel_pieces(routers, 16, [&](std::size_t begin, std::size_t end) {
    PathDag dag;
    std::vector<std::uint32_t> hops;
    for (RouterId destination = begin; destination < end; ++destination) {
      paths.toward(destination, dag);
      hops.assign(dag.states, 0);
      for (const PathDag::Arc& arc : dag.arcs) hops[arc.from] = std::max(hops[arc.from], hops[arc.to] + 1);
      longest[destination] = *std::max_element(hops.begin(), hops.begin() + routers);
    }
  });
  return std::ranges::max(longest);
}

void require_applicable(const Algorithm& algorithm, const Topology& topology) {
  if (algorithm.applies_to(topology)) return;
  refuse("‹routing={}›: it needs {}, which {} is not; use min, valiant, min-adaptive or ugal", algorithm.spec,
         algorithm.networks.description, topology.parts().name);
}

Paths::Paths(const Topology& topology, Algorithm algorithm)
    : topology_(topology), algorithm_(std::make_shared<Algorithm>(std::move(algorithm))) {
  require_applicable(*algorithm_, topology);
  minimal_ = minimal_paths(topology, *algorithm_);
  if (algorithm_->detours) detours_ = algorithm_->detours(*this);
  valiant_ = dynamic_cast<const ValiantPaths*>(detours_.get());
  if (algorithm_->forwarding) forwarding_ = algorithm_->forwarding(*this);
}

}  // namespace loadline::routing
