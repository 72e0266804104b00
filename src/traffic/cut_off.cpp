#include "traffic/cut_off.hpp"

#include <algorithm>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "topology/reach.hpp"
#include "traffic/ports.hpp"
#include "traffic/ranges.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::traffic {
namespace {

bool first_ports_connect(const Topology& topology) {
  const topology::Reach reach(topology);
  return topology.parts().failed_ports.empty() &&
         std::ranges::all_of(topology.terminals(), [&](const Terminal& terminal) {
           return reach.island(terminal.router) == reach.island(topology.terminals().front().router);
         });
}

/// A demand's entries, sorted into those that can be delivered and those that cannot.
struct Severance {
  std::vector<Rate> kept_rates;
  std::vector<Block> kept_blocks;
  std::vector<Block> lost;

  /// With `lose_isolated`, a router that has lost every link does not even serve its own terminals.
  Severance(const Topology& topology, const Demand& demand, bool lose_isolated) {
    if (first_ports_connect(topology)) return;
    PortRule(topology, lose_isolated).divide(demand, [&](const Block& piece, PortRule::Pairs pairs) {
      pairs.empty() ? lost.push_back(piece) : add_block(piece, kept_rates, kept_blocks);
    });
  }
};

/// The pairs in at least one of the blocks. Senders that are in the same blocks are counted together.
std::uint64_t distinct_pairs(std::span<const Block> blocks, TerminalId terminals) {
  std::vector<std::vector<TerminalRange>> wide(terminals);
  std::vector<std::pair<TerminalId, TerminalId>> single;
  for (const Block& block : blocks) {
    if (block.sources == 1 && block.destinations == 1) {
      single.emplace_back(block.first_source, block.first_destination);
      continue;
    }
    for (TerminalId i = 0; i < block.sources; ++i) wide[block.senders()[i]].push_back(block.receivers());
  }
  std::ranges::sort(single);
  std::uint64_t pairs = std::count_if(single.begin(), std::unique(single.begin(), single.end()), [&](const auto& pair) {
    return std::ranges::none_of(wide[pair.first], [&](TerminalRange range) { return range.contains(pair.second); });
  });
  std::ranges::sort(wide);
  std::vector<TerminalId> counted_for(terminals, terminals);
  for (TerminalId row = 0, width = 0; row < terminals; ++row, pairs += width) {
    if (row > 0 && wide[row] == wide[row - 1]) continue;
    check_stop();
    width = 0;
    for (const TerminalRange range : wide[row]) {
      for (TerminalId i = 0; i < range.count; ++i) width += std::exchange(counted_for[range[i]], row) == row ? 0 : 1;
    }
  }
  return pairs;
}

/// Whether the pair would be connected through a relay in the sender's node.
bool lacks_relay(const Topology& topology, TerminalId source, TerminalId destination) {
  if (topology.parts().nodes.empty() || topology.parts().relay) return false;
  TopologyParts parts = topology.parts();
  parts.relay = true;
  return !PortRule(Topology(std::move(parts))).between(source, destination).empty();
}

std::string loss_text(const Demand& demand, const std::vector<Block>& lost) {
  double rate = 0;
  for (const Block& block : lost) rate += block.rate * block.sources * block.destinations;
  return fmt::format("{} of terminals, with {:.3g}% of the traffic",
                     counted(distinct_pairs(lost, demand.terminals()), "pair"), 100 * rate / demand.total());
}

}  // namespace

void require_same_terminals(const Topology& topology, const Demand& demand) {
  if (demand.terminals() == topology.terminals().size()) return;
  refuse("the traffic is for {} terminals, but the network has {}; make them agree", demand.terminals(),
         topology.terminals().size());
}

bool connects_all_hosts(const Topology& topology) {
  if (first_ports_connect(topology)) return true;
  const TerminalId hosts = topology.terminals().size();
  return topology.has_extra_ports() &&
         Severance(topology, Demand(hosts, {}, {{0, hosts, 0, hosts, 1}}), false).lost.empty();
}

void require_connected(const Topology& topology, const Demand& demand) {
  require_same_terminals(topology, demand);
  const Severance severance(topology, demand, false);
  if (severance.lost.empty()) return;
  const auto named = [&](TerminalId terminal) {
    return fmt::format("terminal {} (router {})", topology.terminal_name(terminal),
                       topology.router_name(topology.terminals()[terminal].router));
  };
  const TerminalId source = severance.lost[0].first_source;
  const TerminalId destination = severance.lost[0].first_destination;
  refuse(
      "{} is not connected to {}. Cut off: {}; {}to go on without them, add cut-off=drop to the traffic, as in "
      "‹traffic=uniform:cut-off=drop›",
      named(source), named(destination), loss_text(demand, severance.lost),
      lacks_relay(topology, source, destination) ? "give the network relay=true to cross rails inside a node, or "
                                                 : "");
}

Demand without_cut_off(const Topology& topology, const Demand& demand) {
  Severance severance(topology, demand, true);
  if (severance.lost.empty()) return demand;
  if (severance.kept_rates.empty() && severance.kept_blocks.empty()) {
    refuse("no pair with traffic is connected; choose fewer failures or another pattern");
  }
  std::vector<std::string> notes(demand.notes().begin(), demand.notes().end());
  notes.push_back(fmt::format("Cut off and left out: {}. The rest is scaled so that its busiest sender offers 1.",
                              loss_text(demand, severance.lost)));
  return {demand.terminals(), std::move(severance.kept_rates), std::move(severance.kept_blocks), std::move(notes)};
}

}  // namespace loadline::traffic
