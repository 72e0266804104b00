#include <algorithm>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>

#include "collective/plan/exchange.hpp"
#include "loadline/graph.hpp"

namespace loadline::collective {
namespace {

struct ArrivalRecorder : boost::default_dijkstra_visitor {
  explicit ArrivalRecorder(std::vector<ChannelId>& channels) : arrived_by(&channels) {}
  void edge_relaxed(CompressedRows::edge_descriptor edge, const CompressedRows& rows) const {
    (*arrived_by)[target(edge, rows)] = get(boost::edge_index, rows, edge);
  }
  std::vector<ChannelId>* arrived_by;
};

}  // namespace

std::vector<routing::Path> forwarded_paths(const Job& job, const Exchange& exchange,
                                           const routing::Forwarding& forwarding) {
  // A destination at a time, so that on a large network its paths are found only once.
  std::vector<std::uint32_t> order = exchange.by_appearance;
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return job.router(exchange.pairs[index].destination); });
  std::vector<routing::Path> paths(exchange.pairs.size());
  for (const std::uint32_t index : order) {
    const Pair pair = exchange.pairs[index];
    forwarding.route(pair.source, pair.destination, paths[index]);
  }
  return paths;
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
