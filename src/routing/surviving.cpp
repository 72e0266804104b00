// A family's own paths on a network that was made from it: by copying it, and by failures.
#include <algorithm>
#include <atomic>

#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

class CopiedPaths final : public NumberedPaths {
 public:
  CopiedPaths(const Topology& topology, std::unique_ptr<const NumberedPaths> original)
      : original_(std::move(original)),
        all_routers_(topology.routers()),
        routers_(topology.parts().copies->original->routers()),
        channels_(topology.parts().copies->original->channels().size()),
        copies_(topology.parts().copies->count()) {}

  Traits traits() const override {
    const Traits own = original_->traits();
    return {.all_shortest = own.all_shortest, .quick_to_list = own.quick_to_list};
  }
  std::uint32_t longest() const override { return original_->longest(); }

  std::uint32_t numbers(RouterId source, RouterId destination) const override {
    if (source == destination) return 1;
    const bool share_a_copy = copy_of(source) == copy_of(destination) && copy_of(source) < copies_;
    return share_a_copy ? original_->numbers(source % routers_, destination % routers_) : 0;
  }

  void append(RouterId source, RouterId destination, std::uint32_t number, Path& path) const override {
    const std::size_t start = path.size();
    original_->append(source % routers_, destination % routers_, number, path);
    for (ChannelId& channel : std::span(path).subspan(start)) channel += copy_of(source) * channels_;
  }

  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    append(source, destination, random.below(numbers(source, destination)), path);
  }

  void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const override {
    original_->lengths(source % routers_, destination % routers_, chances);
  }

  void toward(RouterId destination, PathDag& dag) const override {
    const std::uint32_t copy = copy_of(destination);
    if (copy >= copies_) {
      dag.states = all_routers_;
      return dag.arcs.clear();
    }
    original_->toward(destination % routers_, dag);
    const auto moved = [&](std::uint32_t state) {
      return state < routers_ ? state + copy * routers_ : state - routers_ + all_routers_;
    };
    for (PathDag::Arc& arc : dag.arcs)
      arc = {moved(arc.from), moved(arc.to), arc.channel + copy * channels_, arc.chance};
    dag.states += all_routers_ - routers_;
  }

 private:
  /// The nodes' switches come after the last copy.
  std::uint32_t copy_of(RouterId router) const { return router / routers_; }

  std::unique_ptr<const NumberedPaths> original_;
  RouterId all_routers_;
  RouterId routers_;
  ChannelId channels_;
  std::uint32_t copies_;
};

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
    survival.resize(routers_);
    if (std::ranges::count(survival, 0.0) > 0) add_detours(destination, survival, dag);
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

  // A detour stays on shortest paths, so a router on it that has paths of its own gets a second state.
  void add_detours(RouterId destination, std::span<const double> survival, PathDag& dag) const {
    constexpr std::uint32_t unused = ~std::uint32_t{0};
    PathDag shortest;
    detours_->toward(destination, shortest);
    std::vector<std::uint32_t> state(routers_, unused);
    for (RouterId router = 0; router < routers_; ++router) {
      if (survival[router] == 0 || router == destination) state[router] = router;
    }
    for (const PathDag::Arc& arc : shortest.arcs | std::views::reverse) {
      if (state[arc.from] != unused && state[arc.to] == unused) state[arc.to] = dag.states++;
    }
    for (const PathDag::Arc& arc : shortest.arcs) {
      if (state[arc.from] != unused) dag.arcs.push_back({state[arc.from], state[arc.to], arc.channel, arc.chance});
    }
  }

  RouterId routers_;
  std::unique_ptr<const NumberedPaths> intact_;
  std::unique_ptr<const MinimalPaths> detours_;
  std::vector<ChannelId> ids_;
  mutable std::atomic<std::uint32_t> longest_ = 0;
};

}  // namespace

std::unique_ptr<const NumberedPaths> in_every_copy(const Topology& topology, FamilyPaths family_paths) {
  if (!topology.parts().copies) return family_paths(topology);
  return std::make_unique<CopiedPaths>(topology, family_paths(*topology.parts().copies->original));
}

std::unique_ptr<const MinimalPaths> surviving_paths(const Topology& topology, FamilyPaths family_paths) {
  if (!topology.parts().intact) return in_every_copy(topology, family_paths);
  return std::make_unique<Surviving>(topology, in_every_copy(undamaged(topology), family_paths));
}

}  // namespace loadline::routing
