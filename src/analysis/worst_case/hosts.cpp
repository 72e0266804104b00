#include "analysis/worst_case/hosts.hpp"

#include "topology/reach.hpp"
#include "traffic/cut_off.hpp"

namespace loadline::analysis {

Hosts::Hosts(const Topology& topology, bool takes_all) : position(topology.routers(), none), slots(topology) {
  const topology::Reach reach(topology);
  // Other ports and relays can join hosts whose first ports are on different islands.
  const bool all_connected = takes_all || traffic::connects_all_hosts(topology);
  const auto island = [&](RouterId router) { return all_connected ? 0 : reach.island(router); };
  std::vector<std::uint32_t> on_island(reach.islands());
  for (const Terminal& terminal : topology.terminals()) ++on_island[island(terminal.router)];
  const auto largest = std::ranges::max_element(on_island);
  terminals = *largest;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (slots.on(router).empty() || on_island.begin() + island(router) != largest) continue;
    position[router] = routers.size();
    routers.push_back(router);
    counts.push_back(slots.on(router).size());
  }
}

std::vector<Rate> Hosts::permutation(std::span<const Match> matches) const {
  std::vector<Rate> rates;
  std::vector<std::uint32_t> sent(size());
  std::vector<std::uint32_t> received(size());
  const auto pair = [&](std::uint32_t from, std::uint32_t to) {
    rates.push_back({slots.on(routers[from])[sent[from]++], slots.on(routers[to])[received[to]++], 1});
  };
  for (const Match& match : matches) {
    for (std::uint32_t done = 0; done < match.count; ++done) pair(match.row, match.column);
  }
  for (std::uint32_t from = 0, to = 0; rates.size() < terminals; pair(from, to)) {
    while (sent[from] == counts[from]) ++from;
    while (received[to] == counts[to]) ++to;
  }
  return rates;
}

std::vector<Rate> Hosts::half_turn() const {
  std::vector<Rate> rates = permutation({});
  for (std::size_t at = 0; at < rates.size(); ++at)
    rates[at].destination = rates[(at + terminals / 2) % terminals].source;
  return rates;
}

}  // namespace loadline::analysis
