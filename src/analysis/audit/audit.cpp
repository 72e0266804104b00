#include "analysis/audit/audit.hpp"

#include <map>

#include "routing/forwarding/demand_routes.hpp"
#include "throughput/oblivious.hpp"
#include "topology/reach.hpp"
#include "traffic/cut_off.hpp"

namespace loadline::analysis {
namespace {

void count_at(std::vector<double>& counts, std::size_t hops, double pairs) {
  counts.resize(std::max(counts.size(), hops + 1));
  counts[hops] += pairs;
}

Topology reversed(const Topology& topology) {
  TopologyParts parts{.routers = topology.routers()};
  for (const Channel& channel : topology.channels()) parts.channels.push_back({channel.to, channel.from});
  return Topology(std::move(parts));
}

class Auditor {
 public:
  Auditor(const routing::Paths& paths, const routing::Forwarding* forwarding)
      : paths_(paths),
        forwarding_(forwarding),
        topology_(paths.topology()),
        backward_(reversed(topology_)),
        slots_(topology_),
        distances_(topology_.routers()),
        audit_{routing::Dependencies(topology_)} {
    const std::uint64_t terminals = topology_.terminals().size();
    audit_.pairs = terminals * (terminals - 1);
    audit_.routes.resize(topology_.channels().size());
    for (RouterId router = 0; router < topology_.routers(); ++router) {
      if (!slots_.on(router).empty()) hosts_.push_back(router);
    }
  }

  Audit audit(bool needs_every_dependency) && {
    std::optional<routing::DemandRoutes> routes;
    if (forwarding_ != nullptr && !hosts_.empty()) {
      routes.emplace(routing::DemandRoutes::of_all_pairs(*forwarding_));
      audit_.longer = 0;
    }
    for (const RouterId target : hosts_) {
      check_stop();
      distances_.restart(backward_, {&target, 1});
      routes ? follow_routes(*routes, target) : follow_path_set(target);
    }
    if (paths_.detours() && paths_.algorithm().candidates.detours > 0) add_detours(needs_every_dependency);
    for (const auto& entry : lost_) audit_.lost.push_back(entry.second.pairs);
    std::ranges::stable_sort(audit_.lost, std::greater(), &LostPairs::pairs);
    for (std::size_t hops = 0; hops < audit_.by_shortest.size(); ++hops) {
      audit_.shortest_hops += static_cast<double>(hops) * audit_.by_shortest[hops];
    }
    return std::move(audit_);
  }

 private:
  struct Losses {
    LostPairs pairs;
    std::optional<TerminalId> last_destination;
  };

  void lose(routing::Ending ending, TerminalId source, TerminalId destination, std::uint64_t pairs) {
    // Neither of these is the fault of the router where it shows.
    const bool is_anywhere = ending.loss == routing::Loss::no_path || ending.loss == routing::Loss::no_lid;
    const routing::Ending kind =
        is_anywhere ? routing::Ending{ending.loss} : routing::Ending{ending.loss, ending.router};
    Losses& own = lost_.try_emplace(kind, Losses{{ending, source, destination}}).first->second;
    own.pairs.pairs += pairs;
    if (std::exchange(own.last_destination, destination) != destination) ++own.pairs.destinations;
  }

  void deliver(RouterId source, std::uint64_t pairs) {
    audit_.delivered += pairs;
    count_at(audit_.by_shortest, distances_.hops[source], static_cast<double>(pairs));
  }

  void follow_routes(const routing::DemandRoutes& routes, RouterId target) {
    const routing::Forwarding& forwarding = routes.forwarding();
    const double flows = forwarding.traits().flows;
    routing::Path further;
    for (const TerminalId destination : slots_.on(target)) {
      const std::uint32_t ways = forwarding.ways(destination);
      routes.into(destination, [&](const routing::Walk& walk) {
        routing::Ending ending = walk.ending;
        if (ending.arrives()) audit_.dependencies.add(walk.channels);
        // Under an LMC, a pair is delivered only if the routes to all the destination's LIDs arrive.
        for (std::uint32_t way = forwarding.traits().flows; way < ways; ++way) {
          const routing::Ending other = forwarding.follow(walk.source, destination, further, way);
          if (other.arrives()) audit_.dependencies.add(further);
          if (ending.arrives()) ending = other;
        }
        if (ending.arrives()) {
          for (const ChannelId channel : walk.channels) audit_.routes[channel] += walk.pairs / flows;
        }
        if (walk.way > 0) return;  // A pair's flows arrive together, and are equally long.
        if (!ending.arrives()) return lose(ending, walk.source, destination, walk.pairs);
        const RouterId source = topology_.terminals()[walk.source].router;
        deliver(source, walk.pairs);
        count_at(audit_.by_hops, walk.channels.size(), walk.pairs);
        if (walk.channels.size() > distances_.hops[source]) audit_.longer = audit_.longer.value_or(0) + walk.pairs;
      });
    }
  }

  void follow_path_set(RouterId target) {
    const auto receivers = slots_.on(target);
    std::map<std::uint32_t, double> starts;
    std::uint64_t cut_off = 0;
    TerminalId example = 0;
    for (const RouterId source : hosts_) {
      const std::uint64_t senders = slots_.on(source).size() - (source == target ? 1 : 0);
      if (distances_.hops[source] == topology::unreached) {
        cut_off += senders;
        example = slots_.on(source).front();
      } else {
        deliver(source, senders * receivers.size());
        starts[source] = static_cast<double>(senders * receivers.size());
      }
    }
    for (const TerminalId destination : receivers.first(cut_off > 0 ? receivers.size() : 0))
      lose({routing::Loss::no_path, topology_.terminals()[example].router}, example, destination, cut_off);
    if (paths_.drawn_side() == routing::Side::minimal) spread(routing::IndexedDag(paths_.minimal(), target), starts);
  }

  /// Moves all the pairs a hop at a time.
  void spread(const routing::IndexedDag& dag, const std::map<std::uint32_t, double>& starts) {
    std::vector<std::pair<std::uint32_t, double>> layer(starts.begin(), starts.end());
    std::vector<std::uint32_t> reached;
    std::vector<double> arriving(dag.states());
    std::vector<bool> is_known(dag.states());
    for (std::size_t hops = 0; !layer.empty(); ++hops) {
      for (const auto& [state, pairs] : layer) {
        if (dag.leaving(state).empty()) count_at(audit_.by_hops, hops, pairs);
        for (const routing::PathDag::Arc& arc : dag.leaving(state)) {
          if (arriving[arc.to] == 0) reached.push_back(arc.to);
          arriving[arc.to] += pairs * arc.chance;
          audit_.routes[arc.channel] += pairs * arc.chance;
          if (is_known[state]) continue;
          for (const routing::PathDag::Arc& next : dag.leaving(arc.to))
            audit_.dependencies.add(arc.channel, next.channel);
        }
        is_known[state] = true;
      }
      layer.clear();
      for (const std::uint32_t state : std::exchange(reached, {}))
        layer.emplace_back(state, std::exchange(arriving[state], 0));
    }
  }

  void add_detours(bool needs_every_dependency) {
    // Detours are often too many to list, but then a few drawn ones already close a loop.
    constexpr std::size_t draws_a_channel = 64;
    topology::Reach reach(topology_);
    const auto is_flow = [&](RouterId from, RouterId to) { return from != to && reach.connects(from, to); };
    Random random(paths_.seed());
    routing::Path path;
    for (std::size_t draw = 0; draw < draws_a_channel * topology_.channels().size() && !hosts_.empty(); ++draw) {
      check_stop();
      const RouterId from = hosts_[random.below(hosts_.size())];
      const RouterId to = hosts_[random.below(hosts_.size())];
      path.clear();
      if (is_flow(from, to)) paths_.detours()->draw(from, to, random, path);
      audit_.dependencies.add(path);
    }
    if (needs_every_dependency || audit_.dependencies.find_cycle().empty()) {
      std::vector<routing::ChancePath> listed;
      for (const RouterId from : hosts_) {
        for (const RouterId to : hosts_) {
          check_stop();
          if (!is_flow(from, to)) continue;
          paths_.detours()->list(from, to, listed);
          for (const routing::ChancePath& one : listed) audit_.dependencies.add(one.channels);
        }
      }
    }
    if (paths_.drawn_side() == routing::Side::detours && audit_.by_shortest.size() > 1) count_detours();
  }

  void count_detours() {
    const auto terminals = static_cast<TerminalId>(topology_.terminals().size());
    Demand all(terminals, {}, {{0, terminals, 0, terminals, 1}});
    if (!lost_.empty()) all = traffic::without_cut_off(topology_, all);
    const double a_pair = all.blocks().empty() ? all.rates().front().rate : all.blocks().front().rate;
    audit_.routes = throughput::oblivious_loads(paths_, routing::Side::detours, {topology_, all}).loads;
    for (double& routes : audit_.routes) routes /= a_pair;
  }

  const routing::Paths& paths_;
  const routing::Forwarding* forwarding_;  ///< If not null, it replaces the paths.
  const Topology& topology_;
  Topology backward_;
  topology::Slots slots_;
  std::vector<RouterId> hosts_;
  topology::BreadthFirst distances_;  ///< To the router at hand.
  std::map<routing::Ending, Losses> lost_;
  Audit audit_;
};

}  // namespace

Audit audit_routing(const routing::Paths& paths, bool needs_every_dependency) {
  return Auditor(paths, paths.forwarding().get()).audit(needs_every_dependency);
}

Audit audit_forwarding(const routing::Forwarding& forwarding) {
  return Auditor(forwarding.shortest(), &forwarding).audit(false);
}

}  // namespace loadline::analysis
