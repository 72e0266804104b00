#include "throughput/presolve.hpp"

#include <numeric>

#include "lp/certificate.hpp"
#include "routing/minimal_sets.hpp"
#include "throughput/cheapest_paths.hpp"
#include "topology/search.hpp"

namespace loadline::throughput {
namespace {

/// The traffic that must cross a cut, and the capacity that crosses it.
struct Cut {
  double rate = 0, capacity = 0;
  double utilisation() const { return rate > 0 ? rate / capacity : 0; }
};

/// Calls `visit(from, to, part)` for each channel, with its capacity, and then for each flow, with its rate.
template <class Visit>
void visit_channels_and_flows(const Problem& problem, std::span<const double> capacities, const Visit& visit) {
  const Topology& network = problem.paths.topology();
  for (ChannelId id = 0; id < capacities.size(); ++id)
    visit(network.channels()[id].from, network.channels()[id].to, Cut{0, capacities[id]});
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < network.routers(); ++destination) {
    check_stop();
    problem.traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) visit(flow.source, destination, Cut{flow.rate, 0});
  }
}

void operator+=(Cut& cut, const Cut& part) { cut = {cut.rate + part.rate, cut.capacity + part.capacity}; }

/// A cut of this utilisation proves it as a lower bound, by equal prices on the channels that `crosses` picks.
template <class Crosses>
void offer_cut(const Topology& network, std::span<const double> capacities, double utilisation, const Crosses& crosses,
               Bounds& bounds) {
  std::vector<double> prices;
  for (const Channel& channel : network.channels()) prices.push_back(crosses(channel) ? 1 : 0);
  lp::normalise_prices(prices, capacities);
  bounds.offer_prices(utilisation, std::move(prices));
}

/// What a router sends must leave by its channels, and what it receives must arrive by them. In a tree, that is
/// usually the only limit.
void offer_router_cuts(const Problem& problem, std::span<const double> capacities, Bounds& bounds) {
  const Topology& network = problem.paths.topology();
  std::vector<Cut> outward(network.routers()), inward(network.routers());
  visit_channels_and_flows(problem, capacities, [&](RouterId from, RouterId to, const Cut& part) {
    outward[from] += part;
    inward[to] += part;
  });
  const auto tightest = [](const std::vector<Cut>& cuts) {
    return std::ranges::max(cuts, {}, &Cut::utilisation).utilisation();
  };
  const bool is_inward = tightest(inward) > tightest(outward) * (1 + 1e-10);
  const double tight = tightest(is_inward ? inward : outward) * (1 - 1e-10);
  const auto crosses = [&](const Channel& channel) {
    return (is_inward ? inward[channel.to] : outward[channel.from]).utilisation() >= tight;
  };
  Cut all;
  for (const Cut& cut : is_inward ? inward : outward) {
    if (cut.utilisation() >= tight) all += cut;
  }
  offer_cut(network, capacities, all.utilisation(), crosses, bounds);
}

/// The routers that are nearer to a channel's start than to its end form one side of a cut, which in a grid is a flat
/// one. This tries the cuts of the fullest channels.
void offer_half_cuts(const Problem& problem, std::span<const double> capacities, Bounds& bounds) {
  const Topology& network = problem.paths.topology();
  const std::size_t tried = std::min<std::size_t>(16, capacities.size());
  std::vector<ChannelId> fullest(capacities.size());
  std::iota(fullest.begin(), fullest.end(), 0);
  std::ranges::stable_sort(fullest, std::greater(),
                           [&](ChannelId id) { return bounds.routing.loads[id] / capacities[id]; });
  // Bit k says whether a router is on the near side of cut k. Distances ignore failures, which would bend the cut.
  std::vector<std::uint32_t> sides(network.routers());
  topology::BreadthFirst from_start(sides.size()), from_end(sides.size());
  for (std::size_t cut = 0; cut < tried; ++cut) {
    from_start.restart(routing::undamaged(network), {&network.channels()[fullest[cut]].from, 1});
    from_end.restart(routing::undamaged(network), {&network.channels()[fullest[cut]].to, 1});
    for (RouterId router = 0; router < sides.size(); ++router)
      sides[router] |= static_cast<std::uint32_t>(from_start.hops[router] < from_end.hops[router]) << cut;
  }
  const auto cuts_crossed = [&](RouterId from, RouterId to) { return sides[from] & ~sides[to]; };
  std::vector<Cut> by_set(std::size_t{1} << tried);
  visit_channels_and_flows(problem, capacities, [&](RouterId from, RouterId to, const Cut& part) {
    by_set[cuts_crossed(from, to)] += part;
  });
  std::vector<Cut> cuts(tried);
  for (std::size_t set = 1; set < by_set.size(); ++set) {
    for (std::size_t cut = 0; cut < tried; ++cut) {
      if ((set >> cut & 1) != 0) cuts[cut] += by_set[set];
    }
  }
  const std::size_t tightest = std::ranges::max_element(cuts, {}, &Cut::utilisation) - cuts.begin();
  const auto crosses = [&](const Channel& channel) {
    return (cuts_crossed(channel.from, channel.to) >> tightest & 1) != 0;
  };
  offer_cut(network, capacities, cuts[tightest].utilisation(), crosses, bounds);
}

}  // namespace

std::vector<double> prices_on_fullest(std::span<const double> loads, std::span<const double> capacities,
                                      double least_utilisation) {
  std::vector<double> prices(loads.size());
  for (ChannelId id = 0; id < loads.size(); ++id)
    prices[id] = loads[id] >= least_utilisation * capacities[id] * (1 - 1e-10) ? 1 : 0;
  lp::normalise_prices(prices, capacities);
  return prices;
}

void bound_minimal_routing(const Problem& problem, std::span<const double> capacities, const lp::Goal& goal,
                           Bounds& bounds) {
  const std::vector<double>& loads = bounds.routing.loads;
  const auto offer_cheapest_paths = [&](const std::vector<double>& prices) {
    const double cost = least_cost_on_any_path(problem.paths.topology(), problem.traffic, prices);
    bounds.offer_prices(cost, prices);
    return cost;
  };
  // At equal prices a shortest path is a cheapest one, so this bound needs no search.
  const std::vector<double> equal = prices_on_fullest(loads, capacities, 0);
  const bool all_shortest = problem.paths.minimal().traits().all_shortest;
  if (all_shortest) bounds.offer_prices(equal[0] * std::accumulate(loads.begin(), loads.end(), 0.0), equal);
  if (!bounds.meets(goal)) offer_router_cuts(problem, capacities, bounds);
  if (bounds.meets(goal)) return;
  const bool fullest_can_be_avoided =
      offer_cheapest_paths(prices_on_fullest(loads, capacities, bounds.max_utilisation)) == 0;
  if (fullest_can_be_avoided && !all_shortest) offer_cheapest_paths(equal);
  if (!bounds.meets(goal)) offer_half_cuts(problem, capacities, bounds);
}

}  // namespace loadline::throughput
