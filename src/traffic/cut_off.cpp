#include "traffic/cut_off.hpp"

#include <algorithm>
#include <numeric>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/tables/lines.hpp"
#include "topology/failures.hpp"
#include "topology/reach.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::traffic {
namespace {

/// A demand's entries, sorted into those that can be delivered and those that cannot.
class Severance {
 public:
  std::vector<Rate> kept_rates;
  std::vector<Block> kept_blocks;
  std::vector<Block> lost;

  /// With `lose_dead`, a router that has lost every link does not even serve its own terminals.
  Severance(const Topology& topology, const Demand& demand, bool lose_dead)
      : topology_(topology), reach_(topology), lose_dead_(lose_dead) {
    for (TerminalId terminal = 1; terminal < demand.terminals(); ++terminal) {
      if (reach_.island(router_of(terminal)) != reach_.island(router_of(terminal - 1))) borders_.push_back(terminal);
    }
    if (borders_.empty()) return;
    for (const Rate& rate : demand.rates()) {
      if (delivers(rate.source, rate.destination)) {
        kept_rates.push_back(rate);
      } else {
        lost.push_back({rate.source, 1, rate.destination, 1, rate.rate});
      }
    }
    for (const Block& block : demand.blocks()) divide(block);
  }

 private:
  RouterId router_of(TerminalId terminal) const { return topology_.terminals()[terminal].router; }

  bool delivers(TerminalId source, TerminalId destination) {
    const RouterId from = router_of(source);
    return !(lose_dead_ && topology::has_failed(topology_, from)) && reach_.connects(from, router_of(destination));
  }

  /// The range's two ends, and every place between them where the island changes.
  std::vector<TerminalId> cuts(TerminalId first, TerminalId count) const {
    std::vector<TerminalId> places{first};
    places.insert(places.end(), std::ranges::upper_bound(borders_, first),
                  std::ranges::upper_bound(borders_, first + count - 1));
    places.push_back(first + count);
    return places;
  }

  void divide(const Block& block) {
    const auto rows = cuts(block.first_source, block.sources);
    const auto columns = cuts(block.first_destination, block.destinations);
    require_memory(4.0 * rows.size() * columns.size() * sizeof(Block),
                   "the network is not connected, and listing the pairs that are cut off", "choose fewer failures");
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
      check_stop();
      for (std::size_t j = 0; j + 1 < columns.size(); ++j) {
        (delivers(rows[i], columns[j]) ? kept_blocks : lost)
            .push_back({rows[i], rows[i + 1] - rows[i], columns[j], columns[j + 1] - columns[j], block.rate});
      }
    }
  }

  const Topology& topology_;
  topology::Reach reach_;
  bool lose_dead_;
  std::vector<TerminalId> borders_;
};

/// The pairs in at least one of the blocks, found by a sweep over the sources.
std::uint64_t distinct_pairs(std::vector<Block> blocks) {
  std::ranges::sort(blocks, std::greater{}, &Block::first_source);
  std::uint64_t pairs = 0;
  std::vector<Block> open;
  for (TerminalId source = 0; !blocks.empty() || !open.empty();) {
    check_stop();
    for (; !blocks.empty() && blocks.back().first_source == source; blocks.pop_back()) open.push_back(blocks.back());
    std::ranges::sort(open, {}, &Block::first_destination);
    TerminalId next_source = blocks.empty() ? ~TerminalId{0} : blocks.back().first_source;
    std::uint64_t width = 0;
    TerminalId covered = 0;
    for (const Block& block : open) {
      const TerminalId begin = std::max(covered, block.first_destination);
      covered = std::max(covered, block.first_destination + block.destinations);
      width += covered - begin;
      next_source = std::min(next_source, block.first_source + block.sources);
    }
    pairs += width * (next_source - source);
    source = next_source;
    std::erase_if(open, [&](const Block& block) { return block.first_source + block.sources == source; });
  }
  return pairs;
}

std::string loss_text(const Demand& demand, const std::vector<Block>& lost) {
  double rate = 0;
  for (const Block& block : lost) rate += block.rate * block.sources * block.destinations;
  const double total = std::accumulate(demand.sent().begin(), demand.sent().end(), 0.0);
  return fmt::format("{} of terminals, with {:.3g}% of the traffic", counted(distinct_pairs(lost), "pair"),
                     100 * rate / total);
}

}  // namespace

void require_same_terminals(const Topology& topology, const Demand& demand) {
  if (demand.terminals() == topology.terminals().size()) return;
  refuse("the traffic is for {} terminals, but the network has {}; make them agree", demand.terminals(),
         topology.terminals().size());
}

void require_connected(const Topology& topology, const Demand& demand) {
  require_same_terminals(topology, demand);
  const Severance severance(topology, demand, false);
  if (severance.lost.empty()) return;
  const auto named = [&](TerminalId terminal) {
    return fmt::format("terminal {} (router {})", topology.terminal_name(terminal),
                       topology.router_name(topology.terminals()[terminal].router));
  };
  refuse(
      "{} is not connected to {}. Cut off: {}; to go on without them, add cut-off=drop to the traffic, as in "
      "‹traffic=uniform:cut-off=drop›",
      named(severance.lost[0].first_source), named(severance.lost[0].first_destination),
      loss_text(demand, severance.lost));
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
