// A family's own paths after failures.
#include <algorithm>
#include <atomic>

#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

class Surviving final : public MinimalPaths {
 public:
  Surviving(const Topology& damaged, std::unique_ptr<const NumberedPaths> intact)
      : routers_(damaged.routers()),
        intact_(std::move(intact)),
        detours_(shortest_paths(damaged)),
        ids_(surviving_ids(damaged)) {}

  Traits traits() const override { return {.all_shortest = intact_->traits().all_shortest}; }

  double count(RouterId source, RouterId destination) const override {
    thread_local Path path;
    double survivors = 0;
    for (std::uint32_t number = intact_->numbers(source, destination); number-- > 0; path.clear())
      survivors += append_if_whole(source, destination, number, path) ? 1 : 0;
    return survivors > 0 ? survivors : detours_->count(source, destination);
  }

  void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const override {
    if (traits().all_shortest) return detours_->lengths(source, destination, chances);
    MinimalPaths::lengths(source, destination, chances);
  }

  // A first draw that survives is uniform among the survivors, and so is the draw that replaces one that does not.
  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const std::size_t start = path.size();
    const std::uint32_t count = intact_->numbers(source, destination);
    if (append_if_whole(source, destination, random.below(count), path)) return;
    std::uint32_t survivors = 0;
    std::uint32_t chosen = 0;
    for (std::uint32_t number = 0; number < count; ++number) {
      if (append_if_whole(source, destination, number, path) && random.below(++survivors) == 0) chosen = number;
      path.resize(start);
    }
    if (survivors == 0) return detours_->sample(source, destination, random, path);
    append_if_whole(source, destination, chosen, path);
  }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    intact_->list(source, destination, paths);
    for (ChancePath& path : paths) path.chance = renumber(path.channels, ids_) ? 1 : 0;
    std::erase_if(paths, [](const ChancePath& path) { return path.chance == 0; });
    for (ChancePath& path : paths) path.chance = 1 / static_cast<double>(paths.size());
    if (paths.empty()) detours_->list(source, destination, paths);
  }

  void toward(RouterId destination, PathDag& dag) const override {
    intact_->toward(destination, dag);
    std::vector<double> survival(dag.states);
    survival[destination] = 1;
    for (PathDag::Arc& arc : dag.arcs) {
      arc.channel = ids_[arc.channel];
      arc.chance *= arc.channel == no_channel ? 0 : survival[arc.to];
      survival[arc.from] += arc.chance;
    }
    std::erase_if(dag.arcs, [](const PathDag::Arc& arc) { return arc.chance == 0; });
    for (PathDag::Arc& arc : dag.arcs) arc.chance /= survival[arc.from];
    add_missing_sources(*detours_, destination, routers_, dag);
  }

  std::uint32_t longest() const override {
    if (longest_ == 0) longest_ = longest_by_search(*this, routers_);
    return longest_;
  }

 private:
  bool append_if_whole(RouterId source, RouterId destination, std::uint32_t number, Path& path) const {
    const std::size_t start = path.size();
    intact_->append(source, destination, number, path);
    if (renumber(std::span(path).subspan(start), ids_)) return true;
    path.resize(start);
    return false;
  }

  RouterId routers_;
  std::unique_ptr<const NumberedPaths> intact_;
  std::unique_ptr<const MinimalPaths> detours_;
  std::vector<ChannelId> ids_;
  mutable std::atomic<std::uint32_t> longest_ = 0;
};

}  // namespace

std::unique_ptr<const MinimalPaths> surviving_paths(const Topology& topology, FamilyPaths family_paths) {
  if (!topology.parts().intact) return family_paths(topology);
  return std::make_unique<Surviving>(topology, family_paths(undamaged(topology)));
}

}  // namespace loadline::routing
