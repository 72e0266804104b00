#include "routing/path_sets.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline::routing {

void require_listable(double paths, RouterId source, RouterId destination) {
  if (paths > most_listed_paths) {
    refuse(
        "routers {} and {} have {:.3g} paths between them, and at most {:.0f} are listed; use a model that "
        "bundles them, or a smaller network",
        source, destination, paths, most_listed_paths);
  }
}

const Path& drawn_from(std::span<const ChancePath> paths, Random& random) {
  double place = random.unit();
  const auto is_at_place = [&](const ChancePath& path) { return (place -= path.chance) < 0; };
  return std::find_if(paths.begin(), paths.end() - 1, is_at_place)->channels;
}

double PathSet::count(RouterId source, RouterId destination) const {
  thread_local std::vector<ChancePath> listed;
  list(source, destination, listed);
  return static_cast<double>(listed.size());
}

void MinimalPaths::lengths(RouterId source, RouterId destination, std::vector<double>& chances) const {
  thread_local std::vector<ChancePath> listed;
  list(source, destination, listed);
  chances.clear();
  for (const auto& [channels, chance] : listed) {
    chances.resize(std::max(chances.size(), channels.size() + 1));
    chances[channels.size()] += chance;
  }
}

bool Detours::counts_as_minimal(RouterId source, RouterId destination, double hops) const {
  thread_local std::vector<double> chances;
  minimal_->lengths(source, destination, chances);
  return hops <= static_cast<double>(chances.size() - 1) + 1e-9;
}

Detours::Drawn Detours::draw(RouterId source, RouterId destination, Random& random, Path& path) const {
  thread_local std::vector<ChancePath> listed;
  list(source, destination, listed);
  const Path& drawn = drawn_from(listed, random);
  path.insert(path.end(), drawn.begin(), drawn.end());
  return {static_cast<std::uint32_t>(drawn.size()), counts_as_minimal(source, destination, drawn.size())};
}

double Detours::add_load(const Flow& flow, std::span<double> loads) const {
  thread_local std::vector<ChancePath> listed;
  list(flow.source, flow.destination, listed);
  double longer = 0;
  for (const auto& [channels, chance] : listed) {
    for (const ChannelId channel : channels) loads[channel] += flow.rate * chance;
    if (!counts_as_minimal(flow.source, flow.destination, channels.size())) longer += chance;
  }
  return 1 - longer;
}

}  // namespace loadline::routing
