#include <algorithm>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>

#include "collective/plan/exchange.hpp"
#include "loadline/graph.hpp"

namespace loadline::collective {
namespace {

/// Follows `next_hop(router, pair)` for every pair, a destination at a time, so that its paths are found only once.
template <class NextHop>
std::vector<routing::Path> hop_by_hop(const Job& job, const Exchange& exchange, const NextHop& next_hop) {
  std::vector<std::uint32_t> order = exchange.by_appearance;
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return job.router(exchange.pairs[index].destination); });
  std::vector<routing::Path> paths(exchange.pairs.size());
  for (const std::uint32_t index : order) {
    const Pair pair = exchange.pairs[index];
    for (RouterId router = job.router(pair.source); router != job.router(pair.destination);) {
      paths[index].push_back(next_hop(router, pair));
      router = job.topology.channels()[paths[index].back()].to;
    }
  }
  return paths;
}

struct ArrivalRecorder : boost::default_dijkstra_visitor {
  explicit ArrivalRecorder(std::vector<ChannelId>& channels) : arrived_by(&channels) {}
  void edge_relaxed(CompressedRows::edge_descriptor edge, const CompressedRows& rows) const {
    (*arrived_by)[target(edge, rows)] = get(boost::edge_index, rows, edge);
  }
  std::vector<ChannelId>* arrived_by;
};

}  // namespace

std::vector<routing::Path> static_paths(const Job& job, const Exchange& exchange, Tiers& tiers) {
  return hop_by_hop(job, exchange, [&](RouterId router, Pair pair) {
    return tiers.static_hop(router, job.terminals[pair.destination]);
  });
}

std::vector<routing::Path> hashed_paths(const Job& job, const Exchange& exchange, Tiers& tiers, std::uint64_t seed) {
  return hop_by_hop(job, exchange, [&](RouterId router, Pair pair) {
    const auto hops = tiers.next_hops(router, job.router(pair.destination));
    const std::uint64_t header = std::uint64_t{job.terminals[pair.source]} << 32 | job.terminals[pair.destination];
    return hops[Random(mixed(seed) + router, header).below(hops.size())].channel;
  });
}

std::optional<std::vector<routing::Path>> greedy_paths(const Job& job, const Exchange& exchange,
                                                       const Deadline& deadline) {
  const CompressedRows& rows = job.topology.graph().rows;
  std::vector<std::uint32_t> costs(job.topology.channels().size(), 1);
  std::vector<std::uint32_t> distances(job.topology.routers());
  std::vector<ChannelId> arrived_by(job.topology.routers());
  std::vector<routing::Path> paths(exchange.pairs.size());
  for (const std::uint32_t index : exchange.by_appearance) {
    const RouterId source = job.router(exchange.pairs[index].source);
    const RouterId destination = job.router(exchange.pairs[index].destination);
    if (source == destination) continue;
    if (deadline.should_stop()) return std::nullopt;
    boost::dijkstra_shortest_paths_no_color_map(
        rows, source,
        boost::weight_map(boost::make_iterator_property_map(costs.begin(), get(boost::edge_index, rows)))
            .distance_map(distances.data())
            .visitor(ArrivalRecorder(arrived_by)));
    routing::Path& path = paths[index];
    for (RouterId router = destination; router != source; router = job.topology.channels()[path.back()].from) {
      path.push_back(arrived_by[router]);
      ++costs[path.back()];
    }
    std::ranges::reverse(path);
  }
  return paths;
}

}  // namespace loadline::collective
