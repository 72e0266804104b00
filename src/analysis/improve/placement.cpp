#include "analysis/improve/placement.hpp"

#include <algorithm>

#include "analysis/improve/placement_search.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "traffic/jobs.hpp"
#include "traffic/placement.hpp"
#include "traffic/ports.hpp"
#include "traffic/specs.hpp"

namespace loadline::analysis {
namespace {

/// The traffic under the scenario's placement, which lists `hosts`, and the number of ranks.
std::pair<Demand, std::size_t> placed_traffic(const Topology& network, const Scenario& scenario,
                                              std::span<const TerminalId> hosts) {
  const std::string& spec = scenario.traffic;
  const bool is_built = scenario.built && scenario.built->matrices.contains(spec);
  const bool is_step = spec_name(spec) == "collective";
  const bool is_file =
      !is_built && !is_step && spec.find('+') == spec.npos && !traffic::inspect_traffic(spec).files.empty();
  if (is_file && traffic::own_traffic(network, spec, scenario.seed).is_placed)
    refuse("‹traffic›: {} names its own hosts, so there is nothing to place; give it between ranks 0, 1, 2, ...", spec);
  // These may end with ranks that are silent. Every rank of a pattern has traffic.
  if (is_built || is_step || is_file) {
    const traffic::PlacedJob job = build_jobs(network, spec, scenario).front();
    return {job.demand, job.terminals.size()};
  }
  const Demand demand = build_demand(network, scenario);
  while (hosts.size() > 1 && demand.sent()[hosts.back()] + demand.received()[hosts.back()] == 0)
    hosts = hosts.first(hosts.size() - 1);
  return {demand, hosts.size()};
}

}  // namespace

ImprovedPlacement improve_placement(const Topology& network, Scenario scenario, const Search& search) {
  if (is_worst_case(scenario.traffic))
    refuse("‹traffic=worst-case›: it is as bad under every placement; give a job's own traffic, such as stencil:8x8x8");
  if (scenario.placement.empty()) scenario.placement = "linear";
  std::vector<TerminalId> hosts = traffic::placement_order(network, scenario.placement, scenario.seed);
  const auto [given, ranks] = placed_traffic(network, scenario, hosts);
  scenario.options.routing = scenario.options.routing.for_lp();
  scenario.options.fabric_only = true;
  const auto solve = [&](const Demand& demand, const Deadline& deadline) {
    return solve_throughput(network, demand, scenario.options, deadline.remaining());
  };
  ImprovedPlacement result{.hosts = {hosts.begin(), hosts.begin() + static_cast<std::ptrdiff_t>(ranks)},
                           .offered_hosts = hosts.size(),
                           .before = solve(given, search.deadline)};
  if (result.before.stopped) throw Stopped();
  result.after = result.before;

  // A rank may move only to a host that it can still talk from.
  traffic::PortRule ports(network, true);
  const auto is_cut_off = [&, first = hosts.front()](TerminalId host) {
    return ports.between(first, host).empty() || ports.between(host, first).empty();
  };
  if (std::ranges::any_of(result.hosts, is_cut_off)) {
    refuse("‹hosts›: some of the first {} hosts are cut off from {}; list only hosts that reach each other", ranks,
           network.terminal_name(hosts.front()));
  }
  std::erase_if(hosts, is_cut_off);

  const auto fabric = [](const Throughput& solved) { return solved.fabric_throughput.value_or(HUGE_VAL); };
  auto candidates = search_placements(network, routing::Paths(network, scenario.options), given, hosts, search);
  result.throughput.stopped = search.deadline.should_stop();
  // Sampled traffic and adaptive routing make the search's loads an estimate, so the LP decides. Its solves have no
  // deadline, or a search that was stopped would have nothing to show.
  const Deadline unlimited({});
  std::vector<std::vector<TerminalId>> tried = {result.hosts};
  finish([&] {
    for (std::vector<TerminalId>& candidate : candidates) {
      candidate.resize(result.hosts.size());
      if (std::ranges::count(tried, candidate) > 0 || (result.throughput.stopped && tried.size() > 1)) continue;
      scenario.placement = tried.emplace_back(candidate);
      Throughput solved = solve(placed_traffic(network, scenario, candidate).first, unlimited);
      if (fabric(solved) <= fabric(result.after) * (1 + 1e-9)) continue;
      result.after = std::move(solved);
      result.hosts = candidate;
    }
  });
  for (std::size_t rank = 0; rank < ranks; ++rank) result.moved += result.hosts[rank] != tried[0][rank] ? 1 : 0;
  result.throughput.before = fabric(result.before);
  result.throughput.after = fabric(result.after);
  return result;
}

}  // namespace loadline::analysis
