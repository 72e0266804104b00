#include "throughput/cheapest_paths.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace loadline::test {
namespace {

/// Floyd and Warshall's costs, at index source * routers + destination.
std::vector<double> all_pairs_costs(const Topology& network, std::span<const double> weights) {
  const std::size_t size = network.routers();
  std::vector<double> costs(size * size, HUGE_VAL);
  for (std::size_t router = 0; router < size; ++router) costs[router * size + router] = 0;
  for (ChannelId id = 0; id < weights.size(); ++id) {
    double& cost = costs[network.channels()[id].from * size + network.channels()[id].to];
    cost = std::min(cost, weights[id]);
  }
  for (std::size_t via = 0; via < size; ++via) {
    for (std::size_t pair = 0; pair < costs.size(); ++pair)
      costs[pair] = std::min(costs[pair], costs[pair / size * size + via] + costs[via * size + pair % size]);
  }
  return costs;
}

TEST_CASE("the cheapest paths have Floyd and Warshall's costs, also through loops that cost nothing") {
  for (const char* spec : {"torus:6x5,directed=true", "torus:7x3x2", "slimfly:q=5,remove-routers=3"}) {
    const Topology network = make_topology(spec);
    Random random(1);
    std::vector<double> weights(network.channels().size());
    for (double& weight : weights) weight = random.below(2) == 0 ? 0 : random.below(9);
    const std::vector<double> expected = all_pairs_costs(network, weights);
    std::vector<RouterId> routers(network.routers());
    std::iota(routers.begin(), routers.end(), 0);
    std::vector<double> stated(expected.size()), walked(expected.size(), HUGE_VAL);
    throughput::visit_cheapest_paths(network, weights, routers, [&](RouterId to, throughput::PathsToward& paths) {
      routing::Path path;
      for (const RouterId from : routers) {
        const std::size_t pair = from * routers.size() + to;
        stated[pair] = paths.cost(from);
        if (std::isinf(stated[pair])) continue;
        paths.find(from, path);
        RouterId at = from;
        double cost = 0;
        for (const ChannelId id : path) {
          cost += network.channels()[id].from == at ? weights[id] : HUGE_VAL;
          at = network.channels()[id].to;
        }
        if (at == to) walked[pair] = cost;
      }
    });
    CHECK_MESSAGE(stated == expected, spec);
    CHECK_MESSAGE(walked == expected, spec);
  }
}

}  // namespace
}  // namespace loadline::test
