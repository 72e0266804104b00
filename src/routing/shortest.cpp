#include <atomic>
#include <cmath>
#include <mutex>

#include "core/error.hpp"
#include "core/grouped.hpp"
#include "core/memory.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/search.hpp"

namespace loadline::routing {
namespace {

using topology::unreached;

// The shortest paths into one destination.
struct ShortestTree {
  // Most routers have one next hop, or a run of equally good ones, and then a draw needs no search.
  struct Choices {
    ChannelId first = no_channel;
    std::uint32_t even_run = 0;  // 0 if the next hops are scattered or differ in their number of paths.
  };
  static constexpr double bytes_per_router = sizeof(Choices) + sizeof(double) + 2 * sizeof(std::uint32_t);

  std::vector<Choices> choices;
  std::vector<std::uint32_t> distance;
  std::vector<double> paths;
  std::vector<RouterId> nearest_first;
};

class Shortest final : public MinimalPaths {
 public:
  /// With `sprays`, a router's next hops are equally likely, and otherwise a pair's paths are.
  Shortest(const Topology& topology, bool sprays)
      : topology_(topology),
        sprays_(sprays),
        kept_(topology.routers()),
        only_exits_(table_bytes(kept_.size()) <= modest_bytes ? kept_.size() * kept_.size() : 0) {
    for (const Channel& channel : topology.channels()) heads_.push_back(channel.to);
    entries_ = {topology.routers(), [&](const auto& add) {
                  for (ChannelId id = 0; id < heads_.size(); ++id)
                    add(heads_[id], Entry{topology.channels()[id].from, id});
                }};
  }

  // The kernels for all shortest paths take them as equally likely, so spraying must not claim that trait.
  Traits traits() const override { return {.searched = true, .all_shortest = !sprays_}; }
  Symmetry symmetry() const override { return Symmetry::also_swapped_dimensions; }

  double count(RouterId source, RouterId destination) const override { return kept_tree(destination).paths[source]; }

  void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const override {
    chances.assign(kept_tree(destination).distance[source], 0);
    chances.push_back(1);
  }

  [[gnu::flatten]] void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const std::size_t row = std::size_t{destination} * kept_.size();
    for (RouterId router = source; router != destination; router = heads_[path.back()]) {
      const std::uint8_t exit = only_exits_.empty() ? 0 : only_exits_[row + router].load(std::memory_order_relaxed);
      path.push_back(exit > 0 ? topology_.channels_from(router).front() + exit - 1
                              : draw_next(router, destination, random));
    }
  }

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    paths.clear();
    with_tree(destination, [&](const ShortestTree& tree) {
      if (tree.distance[source] == unreached) return;
      require_listable(tree.paths[source], source, destination);
      paths.push_back({{}, sprays_ ? 1 : 1 / tree.paths[source]});
      for (std::uint32_t hop = 0; hop < tree.distance[source]; ++hop) extend(tree, source, paths);
    });
  }

  void toward(RouterId destination, PathDag& dag) const override {
    dag.states = topology_.routers();
    dag.arcs.clear();
    with_tree(destination, [&](const ShortestTree& tree) {
      for (const RouterId router : std::span(tree.nearest_first).subspan(1)) {
        const double total = total_weight(tree, router);
        for_each_next(tree, router, [&](ChannelId channel) {
          dag.arcs.push_back({router, heads_[channel], channel, weight(tree, channel) / total});
        });
      }
    });
  }

  std::uint32_t longest() const override {
    // Racing threads find the same value; a lock would be held across a parallel loop.
    if (longest_ == unreached) longest_ = longest_by_search(*this, topology_.routers());
    return longest_;
  }

 private:
  struct Entry {
    RouterId from;
    ChannelId channel;
  };
  // So much is kept without asking whether the whole table would fit.
  static constexpr double modest_bytes = 256e6;

  double table_bytes(double trees) const { return trees * topology_.routers() * ShortestTree::bytes_per_router; }

  template <class Use>
  void with_tree(RouterId destination, const Use& use) const {
    if (table_bytes(topology_.routers()) <= modest_bytes || kept_[destination] != nullptr) {
      use(kept_tree(destination));
    } else {
      use(search(destination));
    }
  }

  const ShortestTree& kept_tree(RouterId destination) const {
    const ShortestTree* tree = kept_[destination].load(std::memory_order_acquire);
    return tree != nullptr ? *tree : keep(destination);
  }

  const ShortestTree& keep(RouterId destination) const {
    auto tree = std::make_unique<const ShortestTree>(search(destination));
    const std::scoped_lock lock(keeping_);
    if (const ShortestTree* earlier = kept_[destination]) return *earlier;
    if (!table_fits_ && table_bytes(static_cast<double>(owned_.size())) > modest_bytes) {
      require_memory(table_bytes(topology_.routers()), "the table of shortest paths", "use a smaller network");
      table_fits_ = true;
    }
    owned_.push_back(std::move(tree));
    kept_[destination].store(owned_.back().get(), std::memory_order_release);
    return *owned_.back();
  }

  ShortestTree search(RouterId destination) const {
    const RouterId routers = topology_.routers();
    ShortestTree tree{std::vector<ShortestTree::Choices>(routers),
                      std::vector(routers, unreached),
                      std::vector(routers, 0.0),
                      {destination}};
    tree.nearest_first.reserve(routers);
    tree.distance[destination] = 0;
    tree.paths[destination] = 1;
    std::vector<std::uint32_t> next_hops(routers);
    for (std::size_t done = 0; done < tree.nearest_first.size(); ++done) {
      const RouterId near = tree.nearest_first[done];
      const std::uint32_t distance = tree.distance[near] + 1;
      if (tree.nearest_first.size() == routers && distance > tree.distance[tree.nearest_first.back()]) break;
      for (const auto [far, channel] : entries_[near]) {
        if (tree.distance[far] == unreached) {
          tree.distance[far] = distance;
          tree.nearest_first.push_back(far);
        }
        if (tree.distance[far] != distance) continue;
        tree.paths[far] += tree.paths[near];
        tree.choices[far].first = std::min(tree.choices[far].first, channel);
        ++next_hops[far];
      }
    }
    for (const RouterId router : std::span(tree.nearest_first).subspan(1))
      mark_even_run(tree, router, next_hops[router]);
    return tree;
  }

  void mark_even_run(ShortestTree& tree, RouterId router, std::uint32_t next_hops) const {
    if (!std::isfinite(tree.paths[router])) {
      refuse("{}: a pair has more than 1e308 shortest paths; use another ‹minimal› set or a smaller network",
             topology_.parts().name);
    }
    const ChannelId first = tree.choices[router].first;
    for (ChannelId channel = first + 1; channel < first + next_hops; ++channel) {
      if (!leads_nearer(tree, router, channel) || weight(tree, channel) != weight(tree, first)) return;
    }
    tree.choices[router].even_run = next_hops;
  }

  bool leads_nearer(const ShortestTree& tree, RouterId router, ChannelId channel) const {
    return tree.distance[heads_[channel]] == tree.distance[router] - 1;
  }

  template <class Visit>
  void for_each_next(const ShortestTree& tree, RouterId router, const Visit& visit) const {
    const auto [first, run] = tree.choices[router];
    const ChannelId end = run == 0 ? topology_.channels_from(router).back() + 1 : first + run;
    for (ChannelId channel = first; channel < end; ++channel) {
      if (leads_nearer(tree, router, channel)) visit(channel);
    }
  }

  /// A router takes a next hop in proportion to this.
  double weight(const ShortestTree& tree, ChannelId channel) const { return sprays_ ? 1 : tree.paths[heads_[channel]]; }

  double total_weight(const ShortestTree& tree, RouterId router) const {
    if (!sprays_) return tree.paths[router];
    std::uint32_t next_hops = tree.choices[router].even_run;
    if (next_hops == 0) for_each_next(tree, router, [&](ChannelId /*channel*/) { ++next_hops; });
    return next_hops;
  }

  [[gnu::noinline]] ChannelId draw_next(RouterId router, RouterId destination, Random& random) const {
    const ShortestTree& tree = kept_tree(destination);
    const auto [first, run] = tree.choices[router];
    ensure(first != no_channel, "a path was drawn between routers that are not connected");
    if (run != 1) return run == 0 ? draw_by_weight(tree, router, random) : first + random.below(run);
    const std::uint32_t exit = first - topology_.channels_from(router).front() + 1;
    if (!only_exits_.empty() && exit <= UINT8_MAX)
      only_exits_[destination * kept_.size() + router].store(exit, std::memory_order_relaxed);
    return first;
  }

  ChannelId draw_by_weight(const ShortestTree& tree, RouterId router, Random& random) const {
    double left = random.unit() * total_weight(tree, router);
    const ChannelId end = topology_.channels_from(router).back() + 1;
    for (ChannelId channel = tree.choices[router].first; channel < end; ++channel) {
      if (!leads_nearer(tree, router, channel)) continue;
      left -= weight(tree, channel);
      if (left < 0) return channel;
    }
    return tree.choices[router].first;  // Only through rounding.
  }

  // Lengthens every path by each of its next hops.
  void extend(const ShortestTree& tree, RouterId source, std::vector<ChancePath>& paths) const {
    for (std::size_t index = 0, count = paths.size(); index < count; ++index) {
      const RouterId end = paths[index].channels.empty() ? source : heads_[paths[index].channels.back()];
      paths[index].channels.push_back(tree.choices[end].first);
      if (sprays_) paths[index].chance /= total_weight(tree, end);
      for_each_next(tree, end, [&](ChannelId channel) {
        if (channel == tree.choices[end].first) return;
        paths.push_back(paths[index]);
        paths.back().channels.back() = channel;
      });
    }
  }

  Topology topology_;
  bool sprays_;
  std::vector<RouterId> heads_;
  Grouped<Entry> entries_;  // Into each router.

  mutable std::vector<std::atomic<const ShortestTree*>> kept_;
  // By destination and router: the place of the only next hop, counted from 1, once it has been drawn. A simulation can
  // keep this table in the cache, but not the trees.
  mutable std::vector<std::atomic<std::uint8_t>> only_exits_;
  mutable std::mutex keeping_;
  mutable std::vector<std::unique_ptr<const ShortestTree>> owned_;
  mutable bool table_fits_ = false;
  mutable std::atomic<std::uint32_t> longest_ = unreached;
};

}  // namespace

std::unique_ptr<const MinimalPaths> shortest_paths(const Topology& topology) {
  return std::make_unique<Shortest>(topology, false);
}

std::unique_ptr<const MinimalPaths> sprayed_paths(const Topology& topology) {
  return std::make_unique<Shortest>(topology, true);
}

}  // namespace loadline::routing
