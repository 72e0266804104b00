// Freedom from deadlock: proved on the dependency graphs, tried at overload, and reported when the classes are off.
#include <fmt/format.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/topological_sort.hpp>
#include <map>
#include <set>

#include "sim/cases.hpp"
#include "sim/planner.hpp"

namespace loadline::test {
namespace {

// "A packet that holds this class of this channel may wait for that class of that channel."
class Dependencies {
 public:
  explicit Dependencies(const Topology& topology) : vertices_(topology.channels().size() * 64) {}

  void add(ChannelId held, std::uint32_t held_class, ChannelId wanted, std::uint32_t wanted_class) {
    edges_.emplace(held * 64 + held_class, wanted * 64 + wanted_class);
  }

  bool acyclic() const {
    const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges_.begin(), edges_.end(), vertices_);
    std::vector<std::size_t> order;
    try {
      boost::topological_sort(graph, std::back_inserter(order));
    } catch (const boost::not_a_dag&) {
      return false;
    }
    return true;
  }

 private:
  std::size_t vertices_;
  std::set<std::pair<std::size_t, std::size_t>> edges_;
};

// The dependencies of every path that a routing can take.
class PathDependencies : public Dependencies {
 public:
  PathDependencies(const Topology& topology, const SimulationOptions& options)
      : Dependencies(topology), topology_(topology), rules_(topology, options) {
    std::set<RouterId> hosts;
    for (const Terminal& terminal : topology.terminals()) hosts.insert(terminal.router);
    for (const RouterId host : hosts) is_host_[host] = true;
    for (const RouterId source : hosts) {
      for (const RouterId target : hosts) {
        if (source != target) add_pair(source, target);
      }
    }
  }

  bool within_limits = true;

 private:
  struct Idle : routing::Congestion {
    double queued(std::span<const ChannelId> /*channels*/) const override { return 0; }
  };

  void add_pair(RouterId source, RouterId target) {
    const routing::Paths& paths = rules_.paths;
    std::vector<routing::ChancePath> minimal;
    paths.minimal().list(source, target, minimal);
    for (const routing::ChancePath& leg : minimal) {
      if (paths.drawn_side() == routing::Side::detours) break;
      routing::Route route{leg.channels, static_cast<std::uint32_t>(leg.channels.size())};
      if (!paths.algorithm().has_lp()) rules_.rule->choose({source, target, 0, leg.channels}, Idle(), random_, route);
      const std::uint16_t first_class = add_route(route);
      if (route.provisional)
        add_detours(topology_.channels()[leg.channels[0]].to, target, std::pair(leg.channels[0], first_class));
    }
    if (paths.detours()) add_detours(source, target, {});
  }

  using Held = std::optional<std::pair<ChannelId, std::uint16_t>>;

  void add_detours(RouterId source, RouterId target, Held held) {
    std::vector<routing::ChancePath> listed;
    rules_.paths.detours()->list(source, target, listed);
    for (const routing::ChancePath& path : listed) {
      // Every way to cut it into two minimal legs, and whole if it has none.
      const std::size_t hops = path.channels.size();
      bool was_cut = false;
      for (std::uint32_t cut = 0; cut <= hops && rules_.paths.valiant() != nullptr; ++cut) {
        const RouterId via = cut == 0 ? source : topology_.channels()[path.channels[cut - 1]].to;
        if (!is_leg(source, via, std::span(path.channels).first(cut)) ||
            !is_leg(via, target, std::span(path.channels).subspan(cut))) {
          continue;
        }
        add_route({path.channels, cut}, held);
        was_cut = true;
      }
      if (!was_cut) add_route({path.channels, static_cast<std::uint32_t>(hops)}, held);
    }
  }

  bool is_leg(RouterId source, RouterId target, std::span<const ChannelId> channels) {
    if (!is_host_[target] || (!is_host_[source] && topology_.parts().group_size == 0)) return false;
    auto& listed = legs_[{source, target}];
    if (listed.empty()) rules_.paths.minimal().list(source, target, listed);
    return std::ranges::any_of(listed, [&](const auto& leg) { return std::ranges::equal(leg.channels, channels); });
  }

  /// Returns the class of its first hop.
  std::uint16_t add_route(const routing::Route& route, Held held = {}) {
    std::uint16_t classes[64];
    rules_.plan->assign(route, held ? 1 : 0, classes);
    within_limits &= route.channels.size() + (held ? 1 : 0) <= rules_.longest;
    for (std::size_t hop = 0; hop < route.channels.size(); ++hop) {
      const ChannelId channel = route.channels[hop];
      within_limits &= classes[hop] < rules_.plan->classes(channel) && classes[hop] < rules_.vcs_needed;
      if (held) add(held->first, held->second, channel, classes[hop]);
      held = {channel, classes[hop]};
    }
    return classes[0];
  }

  const Topology& topology_;
  sim::RouteRules rules_;
  std::vector<bool> is_host_ = std::vector<bool>(topology_.routers());
  Random random_{1};
  std::map<std::pair<RouterId, RouterId>, std::vector<routing::ChancePath>> legs_;
};

// The dependencies of the hops that are written into packets, under queues that keep changing.
Dependencies planned_dependencies(const Topology& topology, const SimulationOptions& options) {
  const sim::Fabric fabric(topology, options);
  sim::NetworkState network(fabric, 1);
  network.snapshot.clear();
  sim::Planner planner(fabric);
  sim::PacketPool pool(fabric.rules.longest);
  sim::Packet& packet = pool[pool.acquire()];
  Dependencies dependencies(topology);
  Random random(2);
  const auto terminals = topology.terminals();
  for (int count = 0; count < 2000; ++count) {
    network.lanes[random.below(network.lanes.size())].wanted_by = random.below(8);
    packet = {.destination = random.below(terminals.size()), .undecided = true};
    std::optional<std::pair<ChannelId, std::uint32_t>> held;
    for (RouterId at = terminals[random.below(terminals.size())].router;;) {
      if (packet.undecided) planner.plan(packet, {.to = at}, network, 0);
      const std::uint32_t hop = packet.hops()[packet.step++];
      const sim::LaneSpec& lane = fabric.lanes[fabric.first_exit[at] + (hop >> fabric.class_bits)];
      if (lane.ejects) break;
      const std::uint32_t vc_class = hop % (1U << fabric.class_bits);
      if (held) dependencies.add(held->first, held->second, lane.channel, vc_class);
      held = {lane.channel, vc_class};
      at = lane.to;
    }
  }
  return dependencies;
}

// The dependencies of every walk of a routing that decides at each router. Each channel in turn is the only idle one.
class WalkDependencies : public Dependencies, routing::Congestion {
 public:
  WalkDependencies(const Topology& topology, const SimulationOptions& options)
      : Dependencies(topology), topology_(topology), rules_(topology, options) {
    const auto has_failed = [&](const Terminal& terminal) { return topology.channels_from(terminal.router).empty(); };
    for (const Terminal& source : topology.terminals()) {
      for (const Terminal& target : topology.terminals()) {
        if (!has_failed(source) && !has_failed(target)) walk({source.router, target.router}, no_channel, 0);
      }
    }
  }

  bool within_limits = true;

 private:
  double queued(std::span<const ChannelId> channels) const override { return channels.front() == idle_ ? 0 : 1; }

  void walk(const routing::Head& head, ChannelId held, std::uint16_t held_class) {
    within_limits &= head.hops <= rules_.longest;
    if (head.router == head.destination || !within_limits) return;
    if (!seen_.insert({held, head.router, head.destination, head.hops}).second) return;
    for (const ChannelId channel : topology_.channels_from(head.router)) {
      idle_ = channel;
      routing::Route route;
      rules_.rule->choose(head, *this, random_, route);
      const ChannelId taken = route.channels.at(0);
      std::uint16_t vc_class = 0;
      rules_.plan->assign(route, head.hops, &vc_class);
      within_limits &= vc_class < rules_.plan->classes(taken);
      if (held != no_channel) add(held, held_class, taken, vc_class);
      walk({topology_.channels()[taken].to, head.destination, head.hops + 1}, taken, vc_class);
    }
  }

  const Topology& topology_;
  sim::RouteRules rules_;
  ChannelId idle_ = 0;
  Random random_{1};
  std::set<std::array<std::uint32_t, 4>> seen_;
};

// An escape VC depends on every one that its packet may ask for later, after any number of adaptive hops.
Dependencies extended_escape_dependencies(const Topology& topology) {
  const routing::EscapeRouting duato(topology);
  Dependencies dependencies(topology);
  routing::Path nearer;
  for (RouterId target = 0; target < topology.routers(); ++target) {
    for (RouterId router = 0; router < topology.routers(); ++router) {
      if (router == target) continue;
      const routing::EscapeRouting::Escape held = duato.choices(router, target, nearer);
      std::vector<RouterId> reached{topology.channels()[held.channel].to};
      for (std::size_t done = 0; done < reached.size(); ++done) {
        if (reached[done] == target) continue;
        const routing::EscapeRouting::Escape wanted = duato.choices(reached[done], target, nearer);
        dependencies.add(held.channel, held.vc, wanted.channel, wanted.vc);
        for (const ChannelId channel : nearer) {
          const RouterId next = topology.channels()[channel].to;
          if (std::ranges::count(reached, next) == 0) reached.push_back(next);
        }
      }
    }
  }
  return dependencies;
}

SimulationOptions cramped(const Routing& routing) {
  return {.routing = routing, .router = RouterPreset::wormhole, .packet_flits = 5, .buffer_flits = 2, .cycles = 1500};
}

}  // namespace

TEST_CASE("the channel dependency graph of every routing is acyclic") {
  for (const std::string& network : small_networks) {
    const Topology topology = make_topology(network);
    for (const Routing& routing : routings_on(topology)) {
      // UGAL takes the paths of both min and valiant.
      if (routing == Routing::duato || routing == Routing::valiant || routing == Routing::ugal_l) continue;
      INFO(case_name(network, routing));
      const PathDependencies dependencies(topology, {.routing = routing});
      CHECK(dependencies.acyclic());
      CHECK(dependencies.within_limits);
    }
  }
  for (const char* network : {"torus:4x3", "mesh:3x3", "dragonfly:p=1,a=3,h=1"}) {
    INFO(std::string(network));
    CHECK(PathDependencies(make_topology(network), {.minimal = MinimalSet::shortest}).acyclic());
    CHECK(!PathDependencies(make_topology(network), {.vc_classes = false}).acyclic());
  }
}

TEST_CASE("packets are given the classes of that graph") {
  for (const std::string network : {"dragonfly:p=1,a=4,h=1", "torus:4x4"}) {
    const Topology topology = make_topology(network);
    for (const Routing& routing : routings_on(topology)) {
      INFO(case_name(network, routing));
      if (routing != Routing::duato) CHECK(planned_dependencies(topology, {.routing = routing}).acyclic());
    }
  }
}

TEST_CASE("the extended dependency graph of duato's escape channels is acyclic") {
  for (const char* network : {"torus:5x4", "torus:8", "torus:6x2x3", "torus:2x1x2", "torus:4x5,directed=true",
                              "torus:2x3x3,directed=true", "mesh:4x3x2"}) {
    INFO(std::string(network));
    CHECK(extended_escape_dependencies(make_topology(network)).acyclic());
  }
}

TEST_CASE("no routing deadlocks at overload with the fewest VCs that it asks for") {
  for (const std::string& network : small_networks) {
    const Topology topology = make_topology(network);
    const Demand demand = make_traffic(topology, "permutation:fraction=0.5");
    for (const Routing& routing : routings_on(topology)) {
      INFO(case_name(network, routing));
      SimulationOptions options = cramped(routing);
      options.vcs = router_config(topology, options).vcs_needed;
      const Simulation run = simulate(topology, demand, 1, options);
      CHECK(run.status == SimulationStatus::saturated);
      CHECK(run.accepted > 0.02);
    }
  }
}

TEST_CASE("the hop-by-hop routings have no cycle of dependencies, and do not deadlock with their fewest VCs") {
  for (const auto& [network, routing] : std::vector<std::pair<std::string, std::string>>{
           {"hyperx:4x3,p=3", "omniwar"},
           {"hyperx:3x1x2x3,p=2", "omniwar:spare-hops=1,signal=credits"},
           {"hyperx:3x3,p=2,remove-links=0-1+0-2+4-7", "omniwar"},
           {"hyperx:3x3,p=2,remove-routers=4", "omniwar:spare-hops=0"},
           {"dragonfly+:p=3,leaves=2,h=2", "par"},
           {"dragonfly+:p=3,leaves=3,spines=2,h=3,g=4,arrangement=circulant", "par:signal=credits"},
           {"dragonfly+:p=3,leaves=2,spines=3,h=1,g=3", "par"},
           {"dragonfly+:p=3,leaves=2,h=4,g=3,fail-links=0.1", "par"},
           {"dragonfly+:p=3,leaves=3,h=2,fail-links=0.15", "par"},
           {"dragonfly+:p=3,leaves=2,h=2,remove-routers=1+12", "par"}}) {
    const std::string name = fmt::format("{} under {}", network, routing);
    INFO(name);
    const Topology topology = make_topology(network);
    SimulationOptions options = cramped(Routing::min);
    options.routing = routing;
    const WalkDependencies dependencies(topology, options);
    CHECK(dependencies.acyclic());
    CHECK(dependencies.within_limits);
    options.vcs = router_config(topology, options).vcs_needed;
    const Demand demand = make_traffic(topology, "permutation:fraction=0.5,cut-off=drop");
    const Simulation run = simulate(topology, demand, 1, options);
    CHECK(run.status == SimulationStatus::saturated);
    CHECK(run.accepted > 0.02);
    options.vc_classes = false;
    CHECK(!WalkDependencies(topology, options).acyclic());
  }
}

TEST_CASE("without classes a ring deadlocks, and the watchdog names the cycle") {
  const Topology ring = make_topology("torus:8");
  const Demand tornado = make_traffic(ring, "tornado");
  for (const Routing& routing : {Routing::min, Routing::duato}) {
    SimulationOptions options = cramped(routing);
    options.vcs = 1;
    options.vc_classes = false;
    const Simulation run = simulate(ring, tornado, 1, options);
    CHECK(run.status == SimulationStatus::deadlock);
    REQUIRE(run.deadlock.size() == 8);
    for (std::size_t index = 0; index < 8; ++index) {
      CHECK(ring.channels()[run.deadlock[index]].to == ring.channels()[run.deadlock[(index + 1) % 8]].from);
    }
  }
}

TEST_CASE("a deadlock is found while other traffic still flows") {
  const Topology torus = make_topology("torus:8x2");
  std::vector<Rate> rates{{8, 9, 1}};
  for (TerminalId id = 0; id < 8; ++id) rates.push_back({id, (id + 3) % 8, 1});
  SimulationOptions options = cramped(Routing::min);
  options.vcs = 1;
  options.vc_classes = false;
  CHECK(simulate(torus, Demand(16, rates), 1, options).deadlock.size() == 8);
}

TEST_CASE("a preset raises its VCs and says so, and too few are refused with the number needed") {
  const Topology dragonfly = make_topology("dragonfly:p=2,a=4,h=2");
  SimulationOptions options{.routing = Routing::par, .router = RouterPreset::wormhole, .cycles = 100};
  const Simulation run = simulate(dragonfly, make_traffic(dragonfly, "uniform"), 0.1, options);
  CHECK(run.router.vcs == 5);
  REQUIRE(run.notes.size() == 1);
  CHECK(contains(run.notes[0], "raised to 5"));
  options.vcs = 4;
  CHECK(contains(refusal([&] { router_config(dragonfly, options); }), "‹vcs=5›"));
}

TEST_CASE("the keys of a routing, and path sets of one's own, leave no cycle of dependencies") {
  for (const auto& [network, routing, minimal] :
       {std::tuple("dragonfly:p=1,a=3,h=2,g=4", "ugal:via=groups", "auto"),
        {"dragonfly:p=1,a=3,h=2,g=4,fail-links=0.1", "par:via=groups", "auto"},
        {"dragonfly:p=1,a=3,h=1", "ugal:via=groups", "shortest"},
        {"fattree:k=2,n=3", "ugal:via=neighbors", "auto"},
        {"torus:4x3", "ugal:via=neighbors,valiant=3", "auto"},
        {"mesh:3x3", "ugal:max-hops=4.5", "ksp:k=3"},
        {"torus:4x3,remove-links=0-1", "min-adaptive", "ksp:k=5"}}) {
    const Topology topology = make_topology(network);
    const SimulationOptions options{.routing = routing, .minimal = minimal};
    INFO(topology.parts().name, " ", options.routing.spec());
    CHECK(planned_dependencies(topology, options).acyclic());
  }
}

TEST_CASE("every class gets a VC, and on a dragonfly the first hop of a minimal path gets a third of them") {
  const Topology dragonfly = make_topology("dragonfly:p=1,a=3,h=1");
  for (const Routing& routing : {Routing::valiant, Routing::ugal_l, Routing::par}) {
    const sim::RouteRules rules(dragonfly, {.routing = routing});
    for (std::uint32_t vcs = rules.vcs_needed; vcs <= sim::most_vcs; ++vcs) {
      for (ChannelId channel = 0; channel < dragonfly.channels().size(); ++channel) {
        std::vector<std::uint32_t> counts(rules.plan->classes(channel));
        for (std::uint32_t vc = 0; vc < vcs; ++vc) ++counts.at(rules.plan->class_of(channel, vc, vcs));
        CHECK(std::ranges::min(counts) > 0);
        if (routing == Routing::ugal_l && counts.size() == 4 && vcs > 4) CHECK(3 * counts[0] >= vcs);
      }
    }
  }
}

}  // namespace loadline::test
