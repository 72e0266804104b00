#include "analysis/bisection/bisection.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "loadline/throughput_problem.hpp"
#include "topology/building.hpp"
#include "topology/hosts.hpp"
#include "topology/reach.hpp"

namespace loadline::analysis {
namespace {

constexpr double most_routers_times_channels = 1e10;
/// In flows times channels. Past the first the optimal routing is solved roughly, and past the second not at all.
constexpr double large_lp = 1e8, too_large_lp = 2e9;

TopologyParts plain_parts(const Topology& network, std::vector<Terminal> terminals) {
  const TopologyParts& given = network.parts();
  return {.routers = given.routers,
          .channels = given.channels,
          .terminals = std::move(terminals),
          .link_classes = given.link_classes};
}

/// A host with several ports, or with a failed one, becomes a router of its own whose links are its working ports.
Topology with_hosts_as_routers(const Topology& network) {
  const TopologyParts& given = network.parts();
  if (!network.has_extra_ports() && given.failed_ports.empty()) return network;
  TopologyParts parts = plain_parts(network, given.terminals);
  const topology::HostPorts hosts(given);
  const auto works = [&](TerminalId port) { return !std::ranges::binary_search(given.failed_ports, port); };
  for (TerminalId host = 0; host < parts.terminals.size(); ++host) {
    if (hosts.of(host).size() == 1 && works(host)) continue;
    const RouterId own = parts.terminals[host].router = parts.routers++;
    for (const TerminalId port : hosts.of(host)) {
      if (works(port)) topology::add_link(parts, own, hosts.port(port).router, 0, hosts.port(port).speed);
    }
  }
  return Topology(std::move(parts));
}

/// The largest set of terminals that can all reach each other.
std::vector<Terminal> largest_island(const Topology& network, const topology::Reach& reach) {
  std::vector<std::vector<Terminal>> islands(reach.islands());
  for (const Terminal& terminal : network.terminals()) islands[reach.island(terminal.router)].push_back(terminal);
  return std::ranges::max(islands, {}, &std::vector<Terminal>::size);
}

/// The routers of the terminals' island that are farthest from them, such as the top of a tree.
std::vector<RouterId> hubs_of(const Topology& network, const topology::Reach& reach, std::span<const Terminal> island) {
  std::vector<RouterId> starts, hubs;
  for (const Terminal& terminal : island) starts.push_back(terminal.router);
  topology::BreadthFirst search(network.routers());
  for (const RouterId router : search.restart(network, starts)) {
    if (search.hops[router] == 0 || reach.island(router) != reach.island(starts[0])) continue;
    if (!hubs.empty() && search.hops[hubs[0]] < search.hops[router]) hubs.clear();
    hubs.push_back(router);
  }
  return hubs;
}

/// If the network carries some multiple of a traffic, then every cut holds that multiple of the traffic that crosses
/// it. `larger_side` is the number of terminals whose routers lie on that side. Ends once the bound reaches `enough`.
void prove_by_flows(const Topology& network, TerminalId larger_side, double enough, const Deadline& deadline,
                    Bisection& found) {
  const topology::Reach reach(network);
  TopologyParts parts = plain_parts(network, largest_island(network, reach));
  const TerminalId size = parts.terminals.size();
  if (size <= larger_side) return;
  const double fewest = size - larger_side;  // Each side holds at least this many of the island's terminals.
  const std::vector<RouterId> hubs = hubs_of(network, reach, parts.terminals);
  const auto prove = [&](const Topology& on, const Demand& demand, double crossing, double ends) {
    const double lp_size =
        std::min<double>(size, on.routers()) * std::min<double>(ends, on.routers()) * on.channels().size();
    for (const Routing& routing : {Routing(Routing::min), Routing(Routing::optimal)}) {
      if (found.at_least >= enough * (1 - 1e-9)) return;
      ThroughputProblem problem(on, demand,
                                {.routing = routing, .gap = lp_size > large_lp ? 0.03 : 0.001, .fabric_only = true});
      const Throughput flow = problem.solve(
          {.stop_if_above = enough / crossing, .stop_if_below = found.at_least / crossing}, deadline.remaining());
      found.at_least = std::max(found.at_least, crossing * flow.fabric_throughput.value_or(0));
      deadline.check();
      if (lp_size > too_large_lp) return;
    }
  };
  const Topology island = size == network.terminals().size() ? network : Topology(parts);
  if (const TerminalId count = hubs.size(); count > 0) {
    // Each terminal sends evenly to the hubs, and receives as much from them. On whichever side a hub lies, its traffic
    // with the other side's terminals crosses the cut. On a tree this proves twice as much as uniform traffic does.
    for (const RouterId hub : hubs) parts.terminals.push_back({hub});
    const Demand demand(size + count, {}, {{0, size, size, count, 1}, {size, count, 0, size, 1}});
    prove(Topology(std::move(parts)), demand, fewest * demand.sent()[0], count);
  }
  prove(island, Demand(size, {}, {{0, size, 0, size, 1}}), fewest * larger_side / size, size);
}

}  // namespace

Bisection find_bisection(const Topology& given, const Deadline& deadline) {
  if (given.terminals().size() < 2) return {.at_most = 0};
  const Topology network = with_hosts_as_routers(given);
  if (network.routers() * (1.0 * network.routers() + network.channels().size()) > most_routers_times_channels) {
    refuse("‹bisection›: {} routers times {} channels is past the limit of {:g}; choose a smaller network",
           network.routers(), network.channels().size(), most_routers_times_channels);
  }
  Bisection found;
  const auto search = [&] {
    const std::vector<bool> inside = smaller_half(network);
    std::vector<double> speeds;  // Of the larger side's terminals, of which the slowest change sides.
    for (const Terminal& terminal : network.terminals()) {
      if (!inside[terminal.router]) speeds.push_back(terminal.speed);
    }
    std::ranges::sort(speeds);
    const auto moved = std::ssize(speeds) - (std::ssize(network.terminals()) + 1) / 2;
    const double links = capacity_across(network, inside);
    found.at_most = std::accumulate(speeds.begin(), speeds.begin() + moved, links);
    prove_by_flows(network, speeds.size(), links, deadline, found);
    const auto is_whole = [](const Channel& channel) { return channel.capacity == std::floor(channel.capacity); };
    if (std::ranges::all_of(network.channels(), is_whole)) found.at_least = std::ceil(found.at_least * (1 - 1e-9));
    found.at_least += moved * std::ranges::min(network.terminals(), {}, &Terminal::speed).speed;
    if (std::abs(found.at_least - *found.at_most) < 1e-9 * found.at_least) found.at_least = *found.at_most;
  };
  found.stopped = !run_until_stopped(deadline, [&] { with_threads(deadline.remaining().threads, search); });
  return found;
}

}  // namespace loadline::analysis
