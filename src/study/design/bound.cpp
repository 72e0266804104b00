#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/worst_case/heuristic.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "study/design/design.hpp"
#include "topology/search.hpp"

namespace loadline::study {
namespace {

/// A link class, or every channel.
using Counted = std::optional<std::uint16_t>;

bool is_counted(const Channel& channel, Counted counted) { return !counted || channel.link_class == *counted; }

/// The fewest counted channels on a path to each router; 0 for those that `source` does not reach.
std::vector<std::uint32_t> crossings_from(const Topology& topology, RouterId source, Counted counted) {
  topology::BreadthFirst search(topology.routers());
  std::vector<std::uint32_t> crossings(topology.routers());
  std::vector<RouterId> free_ends;
  // Each round takes in all that lies no further counted channel away, and then steps over one.
  std::vector<RouterId> starts{source};
  for (std::uint32_t round = 0; !starts.empty(); ++round) {
    const auto found = search.extend(std::exchange(starts, {}), [&](RouterId router) {
      free_ends.clear();
      for (const ChannelId id : topology.channels_from(router)) {
        const Channel& channel = topology.channels()[id];
        if (search.hops[channel.to] == topology::unreached)
          (is_counted(channel, counted) ? starts : free_ends).push_back(channel.to);
      }
      return std::span(free_ends);
    });
    for (const RouterId router : found) crossings[router] = round;
    std::erase_if(starts, [&](RouterId router) { return search.hops[router] != topology::unreached; });
  }
  return crossings;
}

/// The least, over all channels and over each link class, of the capacity divided by the crossings that are `needed`.
double crossing_bound(const Topology& topology, const std::function<double(Counted)>& needed) {
  const std::size_t classes = topology.parts().link_classes.size();
  double bound = HUGE_VAL;
  for (std::size_t at = 0; at <= (classes > 1 ? classes : 0); ++at) {
    const Counted counted = at > 0 ? Counted(at - 1) : std::nullopt;
    double capacity = 0;
    for (const Channel& channel : topology.channels()) capacity += is_counted(channel, counted) ? channel.capacity : 0;
    if (const double crossings = needed(counted); crossings > 0) bound = std::min(bound, capacity / crossings);
  }
  return bound;
}

/// `leaving` is the traffic from each router to the others.
double exit_bound(const Topology& topology, const std::vector<double>& leaving) {
  double bound = HUGE_VAL;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    double capacity = 0;
    for (const ChannelId id : topology.channels_from(router)) capacity += topology.channels()[id].capacity;
    if (leaving[router] > 0 && capacity > 0) bound = std::min(bound, capacity / leaving[router]);
  }
  return bound;
}

/// The bound of `capacity_bound` for the pairs that `demand` lists, with every one counted.
double counted_bound(const Topology& topology, const Demand& demand) {
  const auto router_of = [&](TerminalId terminal) { return topology.terminals()[terminal].router; };
  std::vector<double> leaving(topology.routers());
  for (const Rate& rate : demand.rates()) {
    if (router_of(rate.source) != router_of(rate.destination)) leaving[router_of(rate.source)] += rate.rate;
  }
  return std::min(exit_bound(topology, leaving), crossing_bound(topology, [&](Counted counted) {
                    double sum = 0;
                    std::optional<RouterId> source;
                    std::vector<std::uint32_t> crossings;
                    for (const Rate& rate : demand.rates()) {
                      if (std::exchange(source, router_of(rate.source)) != router_of(rate.source)) {
                        check_stop();
                        crossings = crossings_from(topology, router_of(rate.source), counted);
                      }
                      sum += rate.rate * crossings[router_of(rate.destination)];
                    }
                    return sum;
                  }));
}

/// Traffic that is no worse than the scenario's. The search for an adaptive routing's worst case takes many solves, and
/// gives the worst of its candidates, so any of those will do.
std::vector<Demand> bounding_traffic(const Topology& network, const analysis::Scenario& scenario,
                                     const Deadline& deadline) {
  if (!analysis::is_worst_case(scenario.traffic) || scenario.algorithm().is_oblivious() ||
      !scenario.algorithm().has_lp())
    return {analysis::build_demand(network, scenario, deadline.remaining())};
  std::vector<Demand> demands;
  demands.emplace_back(network.terminals().size(),
                       analysis::longest_matching(network, analysis::Hosts(network), deadline));
  if (auto classic = analysis::classic_pattern(network, "adversarial")) demands.push_back(*classic);
  return demands;
}

}  // namespace

double capacity_bound(const Topology& topology) {
  constexpr int sources = 6;
  const auto terminals = topology.terminals();
  std::vector<double> leaving(topology.routers());
  for (const Terminal& terminal : terminals) ++leaving[terminal.router];
  for (double& hosted : leaving) hosted *= 1 - hosted / terminals.size();
  return std::min(exit_bound(topology, leaving), crossing_bound(topology, [&](Counted counted) {
                    Random random(1);
                    double sum = 0;
                    for (int source = 0; source < sources; ++source) {
                      const auto crossings =
                          crossings_from(topology, terminals[random.below(terminals.size())].router, counted);
                      for (const Terminal& terminal : terminals) sum += crossings[terminal.router];
                    }
                    return sum / sources;
                  }));
}

double mean_ceiling(const std::string& spec, const std::string& pattern, const CompareOptions& options,
                    const std::optional<SolveRequest>& request, const Deadline& deadline) try {
  Case subject = options.base;
  subject.scenario.topology = spec;
  subject.scenario.traffic = pattern;
  subject.scenario.options.routing = options.routings.front();
  if (options.simulates(options.routings.front())) subject.scenario.options.model = Model::draw;
  std::vector<double> ceilings(uses_seed(subject) ? options.seeds : 1, 1);
  parallel_for(ceilings.size(), [&](std::size_t run) {
    analysis::Scenario scenario = subject.whole();
    scenario.options.seed = scenario.seed += run;
    const Topology network = analysis::build_network(scenario);
    const std::vector<Demand> demands = bounding_traffic(network, scenario, deadline);
    // A stand-in need not be a bound: a router that decides again on the way can beat it.
    if (!scenario.algorithm().has_lp()) scenario.options.routing = Routing::optimal;
    scenario.options.fabric_only = true;
    std::optional<ThroughputProblem> problem;
    for (const Demand& demand : demands) {
      if (!request) {
        ceilings[run] = std::min(ceilings[run], counted_bound(network, demand));
      } else if (ceilings[run] >= request->stop_if_below) {
        problem ? problem->set_demand(demand) : void(problem.emplace(network, demand, scenario.options));
        ceilings[run] = std::min(ceilings[run], problem->solve(*request, deadline.remaining()).upper_bound.value_or(1));
      }
    }
  });
  return std::accumulate(ceilings.begin(), ceilings.end(), 0.0) / ceilings.size();
} catch (const InputError&) {
  return 1;  // The full solve will say what is wrong.
}

}  // namespace loadline::study
