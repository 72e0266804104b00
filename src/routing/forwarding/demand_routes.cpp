#include "routing/forwarding/demand_routes.hpp"

#include <map>

#include "core/error.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/ranges.hpp"

namespace loadline::routing {

DemandRoutes::DemandRoutes(const Forwarding& forwarding, const Demand& demand)
    : forwarding_(forwarding),
      terminals_(forwarding.topology().terminals()),
      slots_(forwarding.topology()),
      senders_(terminals_.size()),
      inflows_(terminals_.size()) {
  traffic::require_same_terminals(forwarding.topology(), demand);
  for (const auto& [source, destination, rate] : demand.rates()) {
    if (senders_[destination].empty()) inflows_[destination].push_back({destination});
    senders_[destination].push_back({terminals_[source].router, source, source, 1, rate});
  }
  for (std::vector<Senders>& listed : senders_) std::ranges::stable_sort(listed, {}, &Senders::router);
  std::map<TerminalRange, std::uint32_t> ranges;
  for (const Block& block : demand.blocks()) {
    check_stop();
    const auto [range, is_new] = ranges.try_emplace(block.senders(), senders_.size());
    if (is_new) senders_.push_back(senders_of(block));
    for (const TerminalId at : traffic::terminals_of(block.receivers())) {
      inflows_[at].push_back({range->second, block.senders().contains(at), block.rate});
    }
  }
}

DemandRoutes DemandRoutes::of_all_pairs(const Forwarding& forwarding) {
  const auto terminals = static_cast<TerminalId>(forwarding.topology().terminals().size());
  return {forwarding, Demand(terminals, {}, {{0, terminals, 0, terminals, 1}})};
}

std::vector<DemandRoutes::Senders> DemandRoutes::senders_of(const Block& block) const {
  std::vector<Senders> each;
  for (const TerminalId id : traffic::terminals_of(block.senders())) each.push_back({terminals_[id].router, id, id});
  std::ranges::stable_sort(each, {}, &Senders::router);
  if (forwarding_.traits().by_source) return each;
  std::vector<Senders> merged;
  for (const Senders& one : each) {
    if (merged.empty() || merged.back().router != one.router) merged.push_back({one.router, one.first, 0, 0});
    merged.back().last = one.first;
    ++merged.back().count;
  }
  return merged;
}

void DemandRoutes::require_delivered() const {
  if (forwarding_.traits().all_shortest) return;
  forwarding_.require_trusted();
  struct Lost {
    TerminalId source = 0;
    TerminalId destination = 0;
    std::uint64_t pairs = 0;
  };
  std::map<Ending, Lost> by_ending;
  for_each([&](const Walk& walk) {
    if (walk.ending.arrives()) return;
    by_ending.try_emplace(walk.ending, Lost{walk.source, walk.destination}).first->second.pairs += walk.pairs;
  });
  if (by_ending.empty()) return;
  const auto& [ending, lost] = *std::ranges::max_element(by_ending, {}, [](auto& one) { return one.second.pairs; });
  const Topology& topology = forwarding_.topology();
  refuse(
      "the traffic from {} to {} does not arrive: {}. `paths` lists all the routes that fail, and "
      "‹traffic=uniform:cut-off=drop› goes on without them",
      topology.terminal_name(lost.source), topology.terminal_name(lost.destination),
      forwarding_.describe(ending, lost.destination));
}

Demand without_undelivered(const Forwarding& forwarding, const Demand& demand) {
  forwarding.require_trusted();
  const auto terminals = forwarding.topology().terminals();
  Path path;
  std::vector<std::pair<TerminalId, bool>> known(forwarding.topology().routers(), {demand.terminals(), false});
  const auto arrives = [&](TerminalId source, TerminalId destination) {
    if (source == destination) return true;
    auto& [asked, answer] = known[terminals[source].router];
    if (std::exchange(asked, destination) != destination || forwarding.traits().by_source)
      answer = forwarding.follow(source, destination, path).arrives();
    return answer;
  };
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  double lost = 0;
  for (const Rate& rate : demand.rates()) {
    if (arrives(rate.source, rate.destination)) {
      rates.push_back(rate);
    } else {
      lost += rate.rate;
    }
  }
  for (const Block& block : demand.blocks()) {
    // Destinations that the same senders reach stay in the same blocks.
    std::map<std::vector<TerminalId>, std::vector<TerminalId>> reached_by;
    for (const TerminalId destination : traffic::terminals_of(block.receivers())) {
      check_stop();
      std::vector<TerminalId> senders = traffic::terminals_of(block.senders());
      const auto cut = std::erase_if(senders, [&](TerminalId source) { return !arrives(source, destination); });
      lost += block.rate * static_cast<double>(cut);
      reached_by[std::move(senders)].push_back(destination);
    }
    for (const auto& [senders, destinations] : reached_by) {
      const std::vector<TerminalRange> columns = traffic::as_ranges(destinations);
      for (const TerminalRange from : traffic::as_ranges(senders)) {
        for (const TerminalRange to : columns) traffic::add_block(Block::between(from, to, block.rate), rates, blocks);
      }
    }
  }
  if (lost == 0) return demand;
  if (rates.empty() && blocks.empty()) refuse("the routes deliver none of the traffic; `paths` says why");
  std::vector<std::string> notes(demand.notes().begin(), demand.notes().end());
  notes.push_back(fmt::format(
      "The routes do not deliver {:.3g}% of the traffic, which was left out. The rest is scaled so that its "
      "busiest sender offers 1.",
      100 * lost / demand.total()));
  return {demand.terminals(), std::move(rates), std::move(blocks), std::move(notes)};
}

std::vector<std::string> require_delivered(const Paths& paths, const Demand& demand) {
  if (!paths.forwarding()) return {};
  DemandRoutes(*paths.forwarding(), demand).require_delivered();
  return paths.forwarding()->warnings();
}

}  // namespace loadline::routing
