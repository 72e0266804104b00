// Bellman and Ford's search, for a block of destinations at once. It visits a channel several times where Dijkstra's
// search visits it once, but needs no heap, and each visit serves the whole block with a few vector instructions.
#include "throughput/cheapest_paths.hpp"

#include <cmath>
#include <deque>
#include <numeric>

#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "throughput/kernels/lanes.hpp"
#include "topology/links.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t block_width = 16;

struct WeightedNetwork {
  const Topology& graph;
  std::span<const double> weights;
  topology::Predecessors senders;
};

/// Lowers a router's costs to those by way of its best channels. Returns whether any fell.
LOADLINE_VECTORISED bool relax(const WeightedNetwork& network, RouterId router, double* costs) {
  using L = Lanes<double>;
  constexpr std::size_t parts = block_width / L::width;
  double* const own = costs + router * block_width;
  L::Vector least[parts];
#pragma GCC unroll 4
  for (std::size_t part = 0; part < parts; ++part) least[part] = L::read(own + part * L::width);
  const RouterId* next = network.graph.successors(router).data();
  for (const ChannelId id : network.graph.channels_from(router)) {
    const double* const onward = costs + *next++ * block_width;
#pragma GCC unroll 4
    for (std::size_t part = 0; part < parts; ++part) {
      const L::Vector through = network.weights[id] + L::read(onward + part * L::width);
      least[part] = through < least[part] ? through : least[part];
    }
  }
  L::Vector fallen{};
#pragma GCC unroll 4
  for (std::size_t part = 0; part < parts; ++part) {
    fallen = least[part] < L::read(own + part * L::width) ? fallen + 1 : fallen;
    L::write(own + part * L::width, least[part]);
  }
  return L::sum(fallen) > 0;
}

class BlockSearch final : public PathsToward {
 public:
  BlockSearch(const WeightedNetwork& network, std::span<const RouterId> destinations)
      : network_(network),
        destinations_(destinations),
        costs_(network.senders.size() * block_width, HUGE_VAL),
        last_search_(network.senders.size()) {
    std::deque<RouterId> waiting;
    std::vector<std::uint8_t> is_waiting(network.senders.size());
    const auto wake_senders = [&](RouterId router) {
      for (const RouterId sender : network.senders[router]) {
        if (std::exchange(is_waiting[sender], 1) == 0) waiting.push_back(sender);
      }
    };
    for (std::size_t at = 0; at < destinations.size(); ++at) {
      costs_[destinations[at] * block_width + at] = 0;
      wake_senders(destinations[at]);
    }
    for (; !waiting.empty(); waiting.pop_front()) {
      is_waiting[waiting.front()] = 0;
      if (relax(network, waiting.front(), costs_.data())) wake_senders(waiting.front());
    }
  }

  double cost(RouterId source) const override { return costs_[source * block_width + lane]; }

  // Follows channels whose weight is the fall in cost. Those of no weight can form a loop, so it may have to step back.
  void find(RouterId source, routing::Path& path) override {
    path.clear();
    ++searches_;
    const Topology& topology = network_.graph;
    for (RouterId at = source; at != destinations_[lane];
         at = path.empty() ? source : topology.channels()[path.back()].to) {
      last_search_[at] = searches_;
      const auto leaving = topology.channels_from(at);
      const auto next = std::ranges::find_if(leaving, [&](ChannelId id) {
        const RouterId head = topology.successors(at)[id - leaving.front()];
        return network_.weights[id] + cost(head) == cost(at) && last_search_[head] != searches_;
      });
      next == leaving.end() ? path.pop_back() : path.push_back(*next);
    }
  }

  std::size_t lane = 0;  ///< Which of the destinations the calls above are about.

 private:
  const WeightedNetwork& network_;
  std::span<const RouterId> destinations_;
  std::vector<double> costs_;
  std::vector<std::uint32_t> last_search_;  // The latest call of `find` that reached each router.
  std::uint32_t searches_ = 0;
};

}  // namespace

void visit_cheapest_paths(const Topology& topology, std::span<const double> weights,
                          std::span<const RouterId> destinations,
                          const std::function<void(RouterId, PathsToward&)>& visit) {
  const WeightedNetwork network{topology, weights, topology::predecessors_of(topology)};
  parallel_pieces(destinations.size(), block_width, [&](std::size_t begin, std::size_t end) {
    BlockSearch search(network, destinations.subspan(begin, end - begin));
    for (; begin + search.lane < end; ++search.lane) visit(destinations[begin + search.lane], search);
  });
}

void visit_cheapest_paths(const Topology& topology, std::span<const double> weights,
                          const traffic::RouterTraffic& traffic,
                          const std::function<void(RouterId, std::span<const Flow>, PathsToward&)>& visit) {
  std::vector<RouterId> destinations;
  std::vector<Flow> scratch;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    check_stop();
    traffic.flows_into(router, scratch);
    if (!scratch.empty()) destinations.push_back(router);
  }
  visit_cheapest_paths(topology, weights, destinations, [&](RouterId destination, PathsToward& paths) {
    std::vector<Flow> flows;
    traffic.flows_into(destination, flows);
    visit(destination, flows, paths);
  });
}

std::vector<double> cheapest_costs(const Topology& topology, std::span<const double> weights) {
  std::vector<RouterId> routers(topology.routers());
  std::iota(routers.begin(), routers.end(), 0);
  std::vector<double> costs(routers.size() * routers.size());
  visit_cheapest_paths(topology, weights, routers, [&](RouterId destination, PathsToward& paths) {
    for (const RouterId source : routers) costs[destination * routers.size() + source] = paths.cost(source);
  });
  return costs;
}

double least_cost_on_any_path(const Topology& topology, const traffic::RouterTraffic& traffic,
                              std::span<const double> weights) {
  std::vector<double> totals(topology.routers());
  visit_cheapest_paths(topology, weights, traffic,
                       [&](RouterId destination, std::span<const Flow> flows, PathsToward& paths) {
                         for (const Flow& flow : flows) totals[destination] += flow.rate * paths.cost(flow.source);
                       });
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

}  // namespace loadline::throughput
