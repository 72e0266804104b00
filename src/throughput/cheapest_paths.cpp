// Bellman and Ford's search, for a block of destinations at once. It visits a channel several times where Dijkstra's
// search visits it once, but needs no heap, and each visit serves the whole block with a few vector instructions.
#include "throughput/cheapest_paths.hpp"

#include <cmath>
#include <deque>
#include <numeric>

#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t block_width = 16;

struct WeightedNetwork {
  WeightedNetwork(const Topology& network, std::span<const double> channel_weights)
      : weights(channel_weights), first_out{0}, senders(network.routers()) {
    for (const Channel& channel : network.channels()) {
      heads.push_back(channel.to);
      senders[channel.to].push_back(channel.from);
    }
    for (RouterId router = 0; router < network.routers(); ++router)
      first_out.push_back(first_out.back() + network.channels_from(router).size());
  }

  std::span<const double> weights;
  std::vector<ChannelId> first_out;
  std::vector<RouterId> heads;
  std::vector<std::vector<RouterId>> senders;
};

/// Lowers a router's costs to those by way of its best channels. Returns whether any fell.
LOADLINE_VECTORISED bool relax(const WeightedNetwork& network, RouterId router, double* costs) {
  using L = Lanes<double>;
  constexpr std::size_t parts = block_width / L::width;
  double* const own = costs + router * block_width;
  L::Vector least[parts];
#pragma GCC unroll 4
  for (std::size_t part = 0; part < parts; ++part) least[part] = L::read(own + part * L::width);
  for (ChannelId id = network.first_out[router]; id < network.first_out[router + 1]; ++id) {
    const double* const onward = costs + network.heads[id] * block_width;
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
    for (RouterId at = source; at != destinations_[lane]; at = path.empty() ? source : network_.heads[path.back()]) {
      last_search_[at] = searches_;
      const auto leaving = std::views::iota(network_.first_out[at], network_.first_out[at + 1]);
      const auto next = std::ranges::find_if(leaving, [&](ChannelId id) {
        return network_.weights[id] + cost(network_.heads[id]) == cost(at) &&
               last_search_[network_.heads[id]] != searches_;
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
  const WeightedNetwork network(topology, weights);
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
