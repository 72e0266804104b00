// The counts of an audit where hosts have several ports, and most pairs of ports carry nothing.
#include <numeric>

#include "analysis/audit/audit.hpp"
#include "loadline/throughput.hpp"
#include "traffic/ports.hpp"
#include "traffic/ranges.hpp"

namespace loadline::analysis {

void count_by_host(const Topology& network, const routing::Paths& paths, Audit& audit) {
  const TerminalId hosts = network.terminals().size();
  const Block all_pairs{0, hosts, 0, hosts, 1};
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  LostPairs lost;
  std::vector<bool> is_missed(hosts);
  traffic::PortRule(network).divide(all_pairs, [&](const Block& piece, traffic::PortRule::Pairs pairs) {
    traffic::for_each_step(piece, pairs, [&](const Block& step) { traffic::add_block(step, rates, blocks); });
    for (TerminalId i = 0; pairs.empty() && i < piece.destinations; ++i) {
      const TerminalId destination = piece.receivers()[i];
      const TerminalId senders = piece.sources - (piece.senders().contains(destination) ? 1 : 0);
      if (senders == 0) continue;
      lost.source = piece.senders()[piece.first_source == destination ? 1 : 0];
      lost.destination = destination;
      lost.pairs += senders;
      is_missed[destination] = true;
    }
  });
  lost.ending = {routing::Loss::no_path, network.terminals()[lost.source].router};
  lost.destinations = std::count(is_missed.begin(), is_missed.end(), true);
  audit.lost.assign(lost.pairs > 0 ? 1 : 0, lost);
  audit.pairs = std::uint64_t{hosts} * (hosts - 1);
  audit.delivered = audit.pairs - lost.pairs;

  const Demand routes =
      Demand(hosts, {}, {all_pairs}).restated(paths.topology().terminals().size(), std::move(rates), std::move(blocks));
  const auto loads_under = [&](const Routing& routing, const MinimalSet& minimal) {
    if (audit.delivered == 0) return std::vector<double>(network.channels().size());
    return solve_throughput(paths.topology(), routes, {.routing = routing, .minimal = minimal, .seed = paths.seed()})
        .loads;
  };
  const Routing own = paths.algorithm().spec;
  audit.routes = loads_under(own.algorithm().is_oblivious() ? own : Routing::min,
                             routing::resolved(paths.minimal_set(), network, own));
  const std::vector<double> shortest = loads_under(Routing::min, MinimalSet::shortest);
  audit.shortest_hops = std::reduce(shortest.begin(), shortest.end());
  audit.by_hops.clear();
  audit.by_shortest.clear();
  audit.longer.reset();
}

}  // namespace loadline::analysis
