// The VC plans of minimal and Valiant paths.
#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "routing/grid_ports.hpp"
#include "routing/paths.hpp"
#include "topology/search.hpp"

namespace loadline::routing {
namespace {

using Leg = std::span<const ChannelId>;

/// Gives each hop of one leg a class, so that no legs can wait for each other in a circle.
class LegClasses {
 public:
  virtual ~LegClasses() = default;
  virtual std::uint32_t count(ChannelId channel) const = 0;
  virtual void assign(Leg leg, std::uint16_t* classes) const = 0;
};

/// A minimal path takes the classes of a second leg, which come first. A first leg takes classes of its own, above
/// them.
class LegPlan : public VcPlan {
 public:
  /// `first` is null if the paths have only one leg.
  explicit LegPlan(std::shared_ptr<const LegClasses> last, std::shared_ptr<const LegClasses> first = nullptr)
      : last_(std::move(last)), first_(std::move(first)) {}

  std::uint32_t classes(ChannelId channel) const override {
    return last_->count(channel) + (first_ ? first_->count(channel) : 0);
  }
  void assign(const Route& route, std::uint32_t /*hops*/, std::uint16_t* classes) const override {
    const Leg path = route.channels;
    if (!first_ || route.first_leg == path.size()) return last_->assign(path, classes);
    first_->assign(path.first(route.first_leg), classes);
    for (std::size_t hop = 0; hop < route.first_leg; ++hop) classes[hop] += last_->count(path[hop]);
    last_->assign(path.subspan(route.first_leg), classes + route.first_leg);
  }

 private:
  std::shared_ptr<const LegClasses> last_;
  std::shared_ptr<const LegClasses> first_;
};

/// Minimal and Valiant paths on a dragonfly, whose local channels have four classes. BookSim's dragonfly gives the
/// first hop of a minimal path a third of the VCs, which is the most that a router can see of it in its credits. So
/// does this plan. The other classes take turns, and that of a path's last hop comes last, as it waits only for
/// terminals.
class DragonflyPlan final : public LegPlan {
 public:
  explicit DragonflyPlan(const std::shared_ptr<const LegClasses>& leg) : LegPlan(leg, leg) {}

  std::uint32_t class_of(ChannelId channel, std::uint32_t vc, std::uint32_t vcs) const override {
    constexpr std::uint32_t others[] = {2, 3, 1};
    if (classes(channel) != 4 || vcs == 4) return LegPlan::class_of(channel, vc, vcs);
    return vc % 3 == 0 ? 0 : others[(vc - vc / 3 - 1) % 3];
  }
};

class HopPlan final : public VcPlan {
 public:
  explicit HopPlan(std::uint32_t longest) : longest_(std::max(longest, 1U)) {}
  std::uint32_t classes(ChannelId /*channel*/) const override { return longest_; }
  void assign(const Route& route, std::uint32_t hops, std::uint16_t* classes) const override {
    std::iota(classes, classes + route.channels.size(), hops);
  }

 private:
  std::uint32_t longest_;
};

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
  topology::BreadthFirst search(topology.routers());
  search.restart(topology, sources);
  return std::move(search.hops);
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

PathExtremes extremes_between(const MinimalPaths& paths, RouterId routers, const std::vector<RouterId>& hosts,
                              bool starts_anywhere, const std::vector<std::uint8_t>& descends) {
  std::vector<PathExtremes> into(hosts.size());
  parallel_pieces(hosts.size(), 16, [&](std::size_t begin, std::size_t end) {
    PathDag dag;
    std::vector<PathExtremes> from;
    for (std::size_t index = begin; index < end; ++index) {
      paths.toward(hosts[index], dag);
      from.assign(dag.states, {});
      for (const PathDag::Arc& arc : dag.arcs) from[arc.from].include(from[arc.to].after_hop(descends[arc.channel]));
      for (const RouterId host : hosts) into[index].include(from[host]);
      for (RouterId router = 0; router < routers && starts_anywhere; ++router) into[index].include(from[router]);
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

std::unique_ptr<const LegClasses> searched_classes(const Paths& paths) {
  const Topology& topology = paths.topology();
  const std::vector<RouterId> hosts = leg_ends(topology);
  if (hosts.empty()) return std::make_unique<SingleClass>();
  auto descends = descending_channels(topology, hosts);
  const bool via_neighbors = paths.valiant() != nullptr && paths.valiant()->keys().via == Via::neighbors;
  const PathExtremes worst = extremes_between(paths.minimal(), topology.routers(), hosts, via_neighbors, descends);
  const auto& grid = topology.parts().grid;
  if (grid && grid->kind == Grid::Kind::mesh && !topology.parts().intact && paths.minimal().traits().all_shortest &&
      (std::uint64_t{1} << GridPorts(topology).axes().size()) / 2 <= worst.valleys) {
    return std::make_unique<HeadingClasses>(topology);
  }
  // On a tie the hop index wins, because it shares the traffic evenly among the classes.
  if (worst.hops <= worst.valleys + 1) return std::make_unique<HopClasses>(worst.hops);
  return std::make_unique<ValleyClasses>(std::move(descends), worst.valleys);
}

std::unique_ptr<const LegClasses> minimal_leg_classes(const Paths& paths) {
  using Form = MinimalPaths::Traits::Form;
  const Topology& topology = paths.topology();
  const Form form = paths.minimal().traits().form;
  if (form == Form::general) return searched_classes(paths);
  if (form == Form::hierarchical) return std::make_unique<GroupClasses>(topology);
  const Grid& grid = *topology.parts().grid;
  if (grid.kind == Grid::Kind::mesh || grid.kind == Grid::Kind::hyperx) return std::make_unique<SingleClass>();
  if (grid.sizes.size() > 64) return searched_classes(paths);
  return std::make_unique<RingClasses>(topology);
}

}  // namespace

std::unique_ptr<const VcPlan> leg_plan(const Paths& paths) {
  if (paths.forwarding()) return forwarding_plan(*paths.forwarding());
  // A path through a transit group is two hierarchical legs, whatever the minimal set is.
  const MinimalSet& minimal = paths.minimal_set();
  const bool has_minimal_legs =
      paths.valiant() != nullptr && (paths.valiant()->keys().via != Via::groups || minimal == MinimalSet::automatic ||
                                     minimal == MinimalSet::hierarchical);
  if (paths.detours() && !has_minimal_legs) return hop_plan(CandidateRule(paths, 0).longest());
  const std::shared_ptr<const LegClasses> leg = minimal_leg_classes(paths);
  if (!paths.detours()) return std::make_unique<LegPlan>(leg);
  if (paths.minimal().traits().form == MinimalPaths::Traits::Form::hierarchical) {
    // A first leg that ends as it enters the transit group is at most a local hop and a global one.
    if (paths.valiant()->keys().via == Via::groups)
      return std::make_unique<LegPlan>(leg, std::make_shared<SingleClass>());
    if (paths.algorithm().candidates.minimal > 0) return std::make_unique<DragonflyPlan>(leg);
  }
  return std::make_unique<LegPlan>(leg, leg);
}

std::unique_ptr<const VcPlan> hop_plan(std::uint32_t longest) { return std::make_unique<HopPlan>(longest); }

std::unique_ptr<const VcPlan> single_class_plan() { return std::make_unique<LegPlan>(std::make_unique<SingleClass>()); }

}  // namespace loadline::routing
