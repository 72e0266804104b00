#include "routing/copied.hpp"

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

}  // namespace

std::unique_ptr<const NumberedPaths> in_every_copy(
    const Topology& topology, std::unique_ptr<const NumberedPaths> (*family_paths)(const Topology&)) {
  if (!topology.parts().copies) return family_paths(topology);
  return std::make_unique<CopiedPaths>(topology, family_paths(*topology.parts().copies->original));
}

}  // namespace loadline::routing
