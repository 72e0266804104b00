#include "sim/classes.hpp"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <numeric>

#include "core/parallel.hpp"
#include "loadline/graph.hpp"

namespace loadline::sim {
namespace {

using Leg = std::span<const ChannelId>;

bool wraps_round(const Channel& channel) { return (channel.to < channel.from) == (channel.direction > 0); }

std::uint32_t axis_count(const Grid& grid) {
  return std::ranges::count_if(grid.sizes, [](std::uint32_t size) { return size > 1; });
}

class SingleClass final : public LegClasses {
 public:
  std::uint32_t count(ChannelId /*channel*/) const override { return 1; }
  void assign(Leg leg, std::uint16_t* classes) const override { std::fill_n(classes, leg.size(), 0); }
};

class HopClasses final : public LegClasses {
 public:
  explicit HopClasses(std::uint32_t longest) : longest_(std::max(longest, 1U)) {}
  std::uint32_t count(ChannelId /*channel*/) const override { return longest_; }
  void assign(Leg leg, std::uint16_t* classes) const override { std::iota(classes, classes + leg.size(), 0); }

 private:
  std::uint32_t longest_;
};

// Dimension order on a torus. Class 0 never crosses a ring's wrap link. On a directed ring, class 1 ends at that link.
// Otherwise class 1 takes the whole of any stretch that has it, which spreads the load better, and cannot close the
// ring, since no minimal stretch both wraps and passes through the far side.
class RingClasses final : public LegClasses {
 public:
  explicit RingClasses(const Topology& torus) : directed_(torus.parts().grid->kind == Grid::Kind::directed_torus) {
    for (const Channel& channel : torus.channels()) {
      const std::uint32_t size = torus.parts().grid->sizes[channel.link_class];
      const bool passed_through = (directed_ ? size - 1 : size / 2) > 1;
      links_.push_back(
          {static_cast<std::uint8_t>(channel.link_class), passed_through, passed_through && wraps_round(channel)});
    }
  }

  std::uint32_t count(ChannelId channel) const override { return links_[channel].passed_through ? 2 : 1; }

  void assign(Leg leg, std::uint16_t* classes) const override {
    std::uint64_t wrapping = 0;
    for (const ChannelId channel : leg) wrapping |= links_[channel].wrap_bit();
    for (const ChannelId channel : leg) {
      *classes++ = wrapping >> links_[channel].dimension & 1;
      if (directed_) wrapping &= ~links_[channel].wrap_bit();
    }
  }

 private:
  struct Link {
    std::uint8_t dimension;
    bool passed_through;
    bool wraps;
    std::uint64_t wrap_bit() const { return std::uint64_t{wraps} << dimension; }
  };
  bool directed_;
  std::vector<Link> links_;
};

// Local, global, local: the local hop after the global one takes the second class.
class GroupClasses final : public LegClasses {
 public:
  explicit GroupClasses(const Topology& dragonfly) {
    const std::uint32_t size = dragonfly.parts().group_size;
    for (const Channel& channel : dragonfly.channels()) global_.push_back(channel.from / size != channel.to / size);
  }

  std::uint32_t count(ChannelId channel) const override { return global_[channel] != 0 ? 1 : 2; }

  void assign(Leg leg, std::uint16_t* classes) const override {
    std::uint16_t crossed = 0;
    for (const ChannelId channel : leg) {
      *classes++ = crossed;
      crossed |= global_[channel];
    }
  }

 private:
  std::vector<std::uint8_t> global_;
};

// Any shortest path of a mesh. Paths that agree in their directions along all dimensions but one cannot form a circle.
class HeadingClasses final : public LegClasses {
 public:
  explicit HeadingClasses(const Topology& mesh) {
    std::vector<std::uint16_t> bit_of_dimension;
    for (const std::uint32_t size : mesh.parts().grid->sizes) {
      bit_of_dimension.push_back(count_ / 2);
      if (size > 1) count_ *= 2;
    }
    for (const Channel& channel : mesh.channels()) {
      bits_.push_back(channel.direction < 0 ? bit_of_dimension[channel.link_class] : 0);
    }
  }

  std::uint32_t count(ChannelId /*channel*/) const override { return count_ / 2; }

  void assign(Leg leg, std::uint16_t* classes) const override {
    std::uint16_t heading = 0;
    for (const ChannelId channel : leg) heading |= bits_[channel];
    std::fill_n(classes, leg.size(), heading);
  }

 private:
  std::uint32_t count_ = 1;
  std::vector<std::uint16_t> bits_;
};

// The class rises after each wrap link, and at each turn into a lower dimension. A path wraps at most once in each of
// n dimensions, and its two orders of them descend at most 2(n - 1) times.
class QuadrantClasses final : public LegClasses {
 public:
  explicit QuadrantClasses(const Topology& torus) : torus_(torus), axes_(axis_count(*torus.parts().grid)) {}

  std::uint32_t count(ChannelId /*channel*/) const override { return 3 * axes_ - 1; }

  void assign(Leg leg, std::uint16_t* classes) const override {
    const Channel* last = nullptr;
    std::uint16_t level = 0;
    for (const ChannelId id : leg) {
      const Channel& channel = torus_.channels()[id];
      if (last != nullptr && (wraps_round(*last) || channel.link_class < last->link_class)) ++level;
      *classes++ = level;
      last = &channel;
    }
  }

 private:
  Topology torus_;
  std::uint32_t axes_;
};

// With the routers in any order, paths that go up and then down cannot form a circle. The class rises at each valley.
class ValleyClasses final : public LegClasses {
 public:
  ValleyClasses(std::vector<std::uint8_t> descends, std::uint32_t valleys)
      : descends_(std::move(descends)), valleys_(valleys) {}

  std::uint32_t count(ChannelId /*channel*/) const override { return valleys_ + 1; }

  void assign(Leg leg, std::uint16_t* classes) const override {
    std::uint16_t level = 0;
    std::uint8_t descending = 0;
    for (const ChannelId channel : leg) {
      if (descending > descends_[channel]) ++level;
      *classes++ = level;
      descending = descends_[channel];
    }
  }

 private:
  std::vector<std::uint8_t> descends_;
  std::uint32_t valleys_;
};

std::vector<std::uint32_t> hops_from(const Topology& topology, const std::vector<RouterId>& sources) {
  const CompressedRows& rows = topology.graph().rows;
  std::vector<std::uint32_t> hops(topology.routers());
  std::vector<boost::default_color_type> colours(topology.routers());
  boost::queue<RouterId> queue;
  boost::breadth_first_visit(rows, sources.begin(), sources.end(), queue,
                             boost::make_bfs_visitor(boost::record_distances(hops.data(), boost::on_tree_edge())),
                             colours.data());
  return hops;
}

// Routers far from every terminal stand highest, which finds a tree's levels; among equals, those near one root do.
std::vector<std::uint8_t> descending_channels(const Topology& topology, const std::vector<RouterId>& hosts) {
  const auto level = hops_from(topology, hosts);
  const auto depth = hops_from(topology, {hosts.front()});
  const auto height = [&](RouterId router) { return std::tuple(level[router], ~depth[router], ~router); };
  std::vector<std::uint8_t> descends;
  for (const Channel& channel : topology.channels()) descends.push_back(height(channel.to) < height(channel.from));
  return descends;
}

// The worst over some paths.
struct PathExtremes {
  std::uint32_t hops = 0;
  std::uint32_t valleys = 0;
  std::uint32_t valleys_after_descent = 0;

  void include(const PathExtremes& other) {
    hops = std::max(hops, other.hops);
    valleys = std::max(valleys, other.valleys);
    valleys_after_descent = std::max(valleys_after_descent, other.valleys_after_descent);
  }
  PathExtremes after_hop(bool descends) const {
    if (descends) return {hops + 1, valleys_after_descent, valleys_after_descent};
    return {hops + 1, valleys, valleys + 1};
  }
};

PathExtremes extremes_between(const routing::MinimalPaths& paths, const std::vector<RouterId>& hosts,
                              const std::vector<std::uint8_t>& descends, const Deadline& deadline) {
  std::vector<PathExtremes> into(hosts.size());
  parallel_pieces(hosts.size(), 16, [&](std::size_t begin, std::size_t end) {
    routing::PathDag dag;
    std::vector<PathExtremes> from;
    for (std::size_t index = begin; index < end && !deadline.should_stop(); ++index) {
      paths.toward(hosts[index], dag);
      from.assign(dag.states, {});
      for (const routing::PathDag::Arc& arc : dag.arcs)
        from[arc.from].include(from[arc.to].after_hop(descends[arc.channel]));
      for (const RouterId host : hosts) into[index].include(from[host]);
    }
  });
  PathExtremes all;
  for (const PathExtremes& extremes : into) all.include(extremes);
  return all;
}

// Every leg starts and ends at a router that has terminals, except that PAR may start one anywhere in a group.
std::vector<RouterId> leg_ends(const Topology& topology) {
  std::vector<bool> is_end(topology.routers(), topology.parts().group_size > 0);
  for (const Terminal& terminal : topology.terminals()) is_end[terminal.router] = true;
  std::vector<RouterId> ends;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (is_end[router]) ends.push_back(router);
  }
  return ends;
}

std::unique_ptr<const LegClasses> searched_classes(const routing::Paths& paths, const Deadline& deadline) {
  const Topology& topology = paths.topology();
  const std::vector<RouterId> hosts = leg_ends(topology);
  if (hosts.empty()) return single_class();
  auto descends = descending_channels(topology, hosts);
  const PathExtremes worst = extremes_between(paths.minimal(), hosts, descends, deadline);
  const auto& grid = topology.parts().grid;
  if (grid && grid->kind == Grid::Kind::mesh && !topology.parts().intact &&
      (std::uint64_t{1} << axis_count(*grid)) / 2 <= worst.valleys) {
    return std::make_unique<HeadingClasses>(topology);
  }
  // On a tie the hop index wins, because it shares the traffic evenly among the classes.
  if (worst.hops <= worst.valleys + 1) return hop_classes(worst.hops);
  return std::make_unique<ValleyClasses>(std::move(descends), worst.valleys);
}

}  // namespace

std::unique_ptr<const LegClasses> minimal_leg_classes(const routing::Paths& paths, const Deadline& deadline) {
  const Topology& topology = paths.topology();
  if (topology.parts().intact || paths.set() == MinimalSet::shortest) return searched_classes(paths, deadline);
  if (paths.set() == MinimalSet::hierarchical) return std::make_unique<GroupClasses>(topology);
  const Grid& grid = *topology.parts().grid;
  if (grid.kind == Grid::Kind::mesh || grid.kind == Grid::Kind::hyperx) return single_class();
  if (grid.sizes.size() > 64) return searched_classes(paths, deadline);
  return std::make_unique<RingClasses>(topology);
}

std::unique_ptr<const LegClasses> quadrant_classes(const Topology& torus) {
  return std::make_unique<QuadrantClasses>(torus);
}

std::unique_ptr<const LegClasses> hop_classes(std::uint32_t longest) { return std::make_unique<HopClasses>(longest); }

std::unique_ptr<const LegClasses> single_class() { return std::make_unique<SingleClass>(); }

}  // namespace loadline::sim
