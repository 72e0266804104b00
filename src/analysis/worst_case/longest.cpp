#include "analysis/worst_case/longest.hpp"

#include <cmath>

#include "analysis/explain/explain.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "routing/paths.hpp"
#include "topology/search.hpp"

namespace loadline::analysis {
namespace {

/// The hops between every two hosts, row by row.
std::vector<std::uint16_t> hops_between(const Topology& topology, const Hosts& hosts, const Deadline& deadline) {
  const std::size_t size = hosts.size();
  require_memory(2.0 * size * size, "the longest matching", "use a smaller network, or ‹traffic=adversarial›");
  std::vector<std::uint16_t> table(size * size);
  parallel_pieces(size, 32, [&](std::size_t begin, std::size_t end) {
    deadline.check();
    topology::BreadthFirst search(topology.routers());
    for (std::size_t from = begin; from < end; ++from) {
      if (search.hops[search.restart(topology, {&hosts.routers[from], 1}).back()] > 65000)
        refuse("worst-case: a path has over 65,000 hops; use a smaller network");
      for (std::size_t to = 0; to < size; ++to) table[from * size + to] = search.hops[hosts.routers[to]];
    }
  });
  return table;
}

/// The permutation whose minimal paths cost most at `prices`. A routing that may leave the drawn path takes the
/// cheapest.
std::vector<Rate> dearest_matching(const routing::Paths& paths, bool picks_path, const Hosts& hosts,
                                   std::span<const double> prices, const Deadline& deadline) {
  const std::size_t size = hosts.size();
  require_memory(2.0 * size * size, "the search for a worse permutation", "leave out search=");
  std::vector<std::uint16_t> weights(size * size);
  // Coarse weights are enough for a guess that is checked, and keep the matching quick.
  const double unit = std::ranges::max(prices) / 64;
  parallel_pieces(size, 32, [&](std::size_t begin, std::size_t end) {
    deadline.check();
    routing::PathDag dag;
    routing::CheapestPaths found;
    for (std::size_t to = begin; to < end; ++to) {
      paths.minimal().toward(hosts.routers[to], dag);
      if (picks_path) {
        dag.cheapest(hosts.routers[to], prices, found);
      } else {
        dag.mean_costs(prices, found.costs);
      }
      for (std::size_t from = 0; from < size; ++from) {
        weights[from * size + to] = std::lround(std::min(found.costs[hosts.routers[from]] / unit, 65535.0));
      }
    }
  });
  return hosts.permutation(heaviest_matching<std::uint16_t>(weights, hosts.counts, hosts.counts, deadline));
}

/// Two routers exchange as many partners as they can.
void swap_partners(const Topology& topology, std::vector<Rate>& rates, Random& random) {
  std::ranges::sort(rates, {},
                    [&](const Rate& rate) { return std::pair(topology.terminals()[rate.source].router, rate.source); });
  const auto sent_by_drawn_router = [&] {
    const auto router_of = [&](const Rate& rate) { return topology.terminals()[rate.source].router; };
    return std::ranges::equal_range(rates, router_of(rates[random.below(rates.size())]), {}, router_of);
  };
  const auto first = sent_by_drawn_router();
  const auto second = sent_by_drawn_router();
  for (std::size_t at = 0; at < std::min(first.size(), second.size()); ++at) {
    std::swap(first[at].destination, second[at].destination);
  }
}

}  // namespace

std::vector<Rate> longest_matching(const Topology& topology, const Hosts& hosts, const Deadline& deadline) {
  return hosts.permutation(
      heaviest_matching<std::uint16_t>(hops_between(topology, hosts, deadline), hosts.counts, hosts.counts, deadline));
}

double worsen(const Topology& topology, const Hosts& hosts, const ThroughputOptions& options, std::uint32_t steps,
              const Deadline& deadline, std::vector<Rate>& worst) {
  const routing::Paths paths(topology, options);
  const bool picks_path = !paths.algorithm().has_model() || options.model <= Model::m2;
  ThroughputOptions fabric = options;
  fabric.fabric_only = true;
  const auto solve = [&](const std::vector<Rate>& rates) {
    Throughput result =
        solve_throughput(topology, Demand(topology.terminals().size(), rates), fabric, deadline.remaining());
    if (result.stopped) throw Stopped();
    return result;
  };
  Throughput lowest = solve(worst);
  if (!lowest.fabric_throughput) return 1;
  const double start = lowest.throughput;
  Random random(0);
  for (std::uint32_t step = 0; step < steps; ++step) {
    deadline.check();
    std::vector<Rate> candidate = worst;
    if (step % 3 == 2) {
      swap_partners(topology, candidate, random);
    } else {
      // The prices of the bottlenecks, shaken so that ties fall another way; or, in turn, a new region to crowd.
      std::vector<double> prices = lowest.prices;
      const double scale = std::ranges::max(prices);
      const double shake = step == 0 ? 0 : random.unit();
      for (double& price : prices)
        price = price * (1 - shake * random.unit()) + shake * scale * std::pow(random.unit(), step % 3 == 0 ? 1 : 8);
      candidate = dearest_matching(paths, picks_path, hosts, prices, deadline);
    }
    Throughput result = solve(candidate);
    if (result.throughput > lowest.throughput) continue;
    lowest = std::move(result);
    worst = std::move(candidate);
    deadline.progress(fmt::format("worst-case: step {}, fabric throughput {:.5g}", step + 1, lowest.throughput));
  }
  return lowest.throughput / start;
}

}  // namespace loadline::analysis
