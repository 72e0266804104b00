#include "analysis/improve/links.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/random.hpp"
#include "loadline/throughput_problem.hpp"
#include "throughput/cheapest_paths.hpp"
#include "throughput/flow_program.hpp"
#include "topology/hosts.hpp"

namespace loadline::analysis {
namespace {

using RouterPair = std::pair<RouterId, RouterId>;

/// A greedy search and then a local one. The prices of each solve suggest the next links to try.
class LinkSearch {
 public:
  struct Design {
    std::vector<RouterPair> links;
    Topology network;
    Throughput solved;
  };

  LinkSearch(const Topology& network, const Demand& demand, const ThroughputOptions& options, double capacity,
             std::uint32_t radix, const Search& search)
      : plain_(network.parts()),
        demand_(demand),
        options_(options),
        capacity_(capacity),
        search_(search),
        random_(search.seed),
        flows_(traffic::RouterTraffic(network, demand).flows()),
        free_ports_(network.routers(), radix) {
    require_memory(8.0 * network.routers() * network.routers(), "the search for new links", "use a smaller network");
    plain_.family = "file";
    plain_.grid.reset();
    plain_.twisted_grid.reset();
    plain_.copies.reset();
    plain_.group_size = 0;
    plain_.levels = {};
    plain_.intact = nullptr;
    plain_.intact_ids = {};
    plain_.subnet = nullptr;
    const topology::HostPorts hosts(network.parts());
    for (const Port& port : hosts.all()) --free_ports_[port.router];
    for (const topology::Link& link : topology::links_of(network)) {
      --free_ports_[network.channels()[link.forth].from];
      --free_ports_[network.channels()[link.forth].to];
    }
    for (RouterId router = 0; router < network.routers(); ++router) {
      if (hosts.is_scale_up(router)) free_ports_[router] = 0;
    }
  }

  /// Keeps the best design so far in `best`. Throws Stopped.
  void run(std::uint32_t count, std::optional<Design>& best) {
    // An oblivious routing needs no LP, so a trial is cheap, and it has no prices that could guide the search well.
    const std::size_t breadth = options_.routing.algorithm().is_oblivious() ? 10 : 1;
    const auto trials = breadth * static_cast<std::size_t>(std::max(1.0, 150 * search_.effort));
    best = solved({}, 0);
    while (best->links.size() < count) best = with_one_more(*best, std::max<std::size_t>(1, trials / 2 / count), 0);
    const std::size_t trials_per_swap = 5 * breadth;
    for (std::size_t done = trials / 2; done + trials_per_swap < trials; done += trials_per_swap + 1) {
      std::vector<RouterPair> kept = best->links;
      kept.erase(kept.begin() + random_.below(kept.size()));
      Design swapped = with_one_more(solved(std::move(kept), 0), trials_per_swap, best->solved.throughput);
      if (swapped.solved.throughput > best->solved.throughput) best = std::move(swapped);
    }
  }

 private:
  /// The solve ends early if the throughput is proved to be under `to_beat`.
  Design solved(std::vector<RouterPair> links, double to_beat) {
    search_.deadline.progress(fmt::format("solve {}, with {} new links", ++solves_, links.size()));
    TopologyParts parts = plain_;
    for (const auto& [one, other] : links)
      parts.channels.insert(parts.channels.end(), {{one, other, capacity_}, {other, one, capacity_}});
    const Topology network(std::move(parts));
    RunControl control = search_.deadline.remaining();
    control.progress = nullptr;
    Throughput found = ThroughputProblem(network, demand_, options_).solve({.stop_if_below = to_beat}, control);
    if (found.stopped) throw Stopped();
    return {std::move(links), network, std::move(found)};
  }

  Design with_one_more(const Design& base, std::size_t trials, double to_beat) {
    std::optional<Design> best;
    for (const RouterPair& pair : promising_pairs(base, trials)) {
      std::vector<RouterPair> links = base.links;
      links.push_back(pair);
      Design tried = solved(std::move(links), to_beat);
      // Where one link cannot raise the throughput, the gap hides any difference, and the most promising one is kept.
      if (best && tried.solved.throughput <= best->solved.throughput * (1 + options_.gap + 1e-9)) continue;
      to_beat = std::max(to_beat, tried.solved.throughput);
      best = std::move(tried);
    }
    if (!best)
      refuse("‹radix›: the search found free ports for only {} new links; raise it, or lower ‹add›", base.links.size());
    return std::move(*best);
  }

  /// The pairs between which a free link would save the traffic the most, at the design's prices.
  std::vector<RouterPair> promising_pairs(const Design& design, std::size_t count) {
    constexpr std::size_t most_pairs = 20000, most_flows = 1000;
    const std::size_t routers = plain_.routers;
    std::vector<double> weights = design.solved.prices;
    const double highest = std::max(std::ranges::max(weights), 1e-300);
    // Few channels have a price, so nearly full ones count too, and every hop a little.
    for (ChannelId id = 0; id < weights.size(); ++id) {
      const double use = design.solved.loads[id] * design.solved.fabric_throughput.value_or(0) /
                         design.network.channels()[id].capacity;
      weights[id] = weights[id] / highest + 0.3 * squared(use, 3) + 0.02;
    }
    const std::vector<double> costs = throughput::cheapest_costs(design.network, weights);
    const auto cost = [&](RouterId from, RouterId to) { return costs[to * routers + from]; };
    std::vector<std::int64_t> ports = free_ports_;
    for (const auto& [one, other] : design.links) --ports[one], --ports[other];
    std::vector<RouterId> open;
    for (RouterId router = 0; router < routers; ++router) {
      if (ports[router] > 0) open.push_back(router);
    }
    random_.shuffle(open);
    random_.shuffle(flows_);
    std::vector<std::pair<double, RouterPair>> savings;
    for (std::size_t apart = 1; apart < open.size() && savings.size() < most_pairs; ++apart) {
      check_stop();
      for (std::size_t at = 0; at + apart < open.size(); ++at) {
        const RouterId one = std::min(open[at], open[at + apart]), other = std::max(open[at], open[at + apart]);
        double saved = 0;
        for (const auto& [from, to, rate] : std::span(flows_).first(std::min(flows_.size(), most_flows)))
          saved += rate * std::max({0.0, cost(from, to) - cost(from, one) - cost(other, to),
                                    cost(from, to) - cost(from, other) - cost(one, to)});
        // A random factor lets later swaps try other pairs than the first ones did.
        savings.push_back({saved * (1 + 0.5 * random_.unit()), {one, other}});
      }
    }
    std::ranges::sort(savings, std::greater());
    std::vector<RouterPair> pairs;
    for (std::size_t at = 0; at < std::min(count, savings.size()); ++at) pairs.push_back(savings[at].second);
    return pairs;
  }

  TopologyParts plain_;
  const Demand& demand_;
  const ThroughputOptions& options_;
  double capacity_;
  const Search& search_;
  Random random_;
  std::vector<Flow> flows_;
  std::vector<std::int64_t> free_ports_;
  std::size_t solves_ = 0;
};

}  // namespace

NewLinks add_links(const Topology& network, const Demand& demand, ThroughputOptions options, std::uint32_t count,
                   std::uint32_t radix, const Search& search) {
  options.fabric_only = true;
  options.fewest_hops = options.keep_splits = false;
  const Throughput given = solve_throughput(network, demand, options, search.deadline.remaining());
  NewLinks found{{given.throughput, given.throughput, {}, given.stopped}, network};
  if (given.stopped || !given.fabric_throughput) return found;
  std::vector<double> capacities = throughput::capacities_of(network);
  std::ranges::sort(capacities);
  found.capacity = capacities[capacities.size() / 2];
  std::optional<LinkSearch::Design> best;
  found.throughput.stopped = !run_until_stopped(
      search.deadline, [&] { LinkSearch(network, demand, options, found.capacity, radix, search).run(count, best); });
  if (!best || best->links.empty() || *best->solved.upper_bound < given.throughput) return found;
  // The two solves may differ by their gaps, and then the higher figure is within the gap of both.
  found.throughput.after = std::max(best->solved.throughput, given.throughput);
  found.network = best->network;
  found.links = best->links;
  return found;
}

std::vector<SlowLink> slow_links(const Topology& network) {
  std::vector<SlowLink> slow;
  for (const topology::Link& link : topology::links_of(network)) {
    const Channel& own = network.channels()[link.forth];
    std::map<double, int> counts;
    for (const RouterId end : {own.from, own.to}) {
      for (const ChannelId id : network.channels_from(end)) {
        const Channel& other = network.channels()[id];
        if (id != link.forth && id != link.back && other.link_class == own.link_class) ++counts[other.capacity];
      }
    }
    const auto usual = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (usual != counts.end() && usual->first > own.capacity) slow.push_back({link, usual->first});
  }
  return slow;
}

}  // namespace loadline::analysis
