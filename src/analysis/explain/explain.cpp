#include "analysis/explain/explain.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "throughput/cheapest_paths.hpp"
#include "throughput/network_solver.hpp"
#include "topology/reach.hpp"

namespace loadline::analysis {
namespace {

constexpr double negligible = 1e-6;

/// Scales the prices so that the highest is 1.
std::vector<double> relative_prices(std::vector<double> prices) {
  const double highest = std::ranges::max(prices);
  for (double& price : prices) price = price > negligible * highest ? price / highest : 0;
  return prices;
}

std::vector<Proof::Band> bands_of(const Topology& topology, std::span<const double> prices, bool by_price) {
  std::map<std::pair<long, std::uint16_t>, Proof::Band> bands;
  for (ChannelId id = 0; id < prices.size(); ++id) {
    const Channel& channel = topology.channels()[id];
    const long level = prices[id] == 0 ? 0 : by_price ? 1 + std::lround(prices[id] * 1e4) : 1;
    Proof::Band& band = bands.try_emplace({-level, channel.link_class}, Proof::Band{id, 0, prices[id]}).first->second;
    ++band.channels;
    band.least = std::min(band.least, prices[id]);
    band.most = std::max(band.most, prices[id]);
    band.capacity_value += prices[id] * channel.capacity;
  }
  std::vector<Proof::Band> found;
  found.reserve(bands.size());
  for (const auto& entry : bands) found.push_back(entry.second);
  return found;
}

/// Each price becomes the mean over the channels that are like its own.
std::vector<double> mean_prices(const Topology& topology, std::vector<double> prices, std::span<const double> loads) {
  std::map<std::tuple<std::uint16_t, double, double>, std::vector<ChannelId>> kinds;
  for (ChannelId id = 0; id < prices.size(); ++id) {
    const Channel& channel = topology.channels()[id];
    kinds[{channel.link_class, channel.capacity, std::round(loads[id] / negligible)}].push_back(id);
  }
  for (const auto& [kind, ids] : kinds) {
    double mean = 0;
    for (const ChannelId id : ids) mean += prices[id] / ids.size();
    for (const ChannelId id : ids) prices[id] = mean;
  }
  return prices;
}

double share_cut_by(const Topology& topology, std::span<const double> prices, std::span<const Flow> flows) {
  TopologyParts free{.routers = topology.routers()};
  for (ChannelId id = 0; id < prices.size(); ++id) {
    if (prices[id] == 0) free.channels.push_back({topology.channels()[id].to, topology.channels()[id].from});
  }
  topology::Reach reversed((Topology(std::move(free))));  // The flows come by destination.
  double cut = 0;
  double total = 0;
  for (const Flow& flow : flows) {
    total += flow.rate;
    if (!reversed.connects(flow.destination, flow.source)) cut += flow.rate;
  }
  return cut / total;
}

/// "0 1 5", or nothing unless the crossings are those of one path that visits no router twice.
std::string routers_along(const Topology& topology, RouterId from, std::vector<Crossing> crossings) {
  std::string text = topology.router_name(from);
  const auto leaves = [&](const Crossing& crossing) { return topology.channels()[crossing.channel].from == from; };
  while (!crossings.empty()) {
    const auto next = std::ranges::find_if(crossings, leaves);
    if (std::ranges::count_if(crossings, leaves) != 1 || std::abs(next->times - 1) > negligible) return {};
    from = topology.channels()[next->channel].to;
    text += " " + topology.router_name(from);
    crossings.erase(next);
  }
  return text;
}

}  // namespace

Throughput solve_fabric(const Topology& topology, const Demand& demand, const ThroughputOptions& options,
                        const RunControl& control) {
  ThroughputOptions own = options;
  own.fabric_only = true;
  return solve_throughput(topology, demand, own, control);
}

void tidy_prices(const Workload& workload, const ThroughputOptions& options, Throughput& fabric) {
  const Topology& topology = workload.topology;
  // New prices cannot be checked without the splits. An oblivious routing's fullest channels have equal prices already.
  if (!fabric.splits || options.routing.algorithm().is_oblivious()) return;
  const auto [paths, traffic] = throughput::make_problem(topology, workload.demand, options);
  std::vector<double> prices =
      mean_prices(topology, fabric.prices, throughput::oblivious_loads(paths, routing::Side::minimal, traffic).loads);
  // If the splits are those of an oblivious routing that did as well, their costs say nothing about other choices.
  const double proved =
      1 / (fabric.splits->has_choices() ? fabric.splits->least_cost(prices)
                                        : throughput::least_cost_on_any_path(topology, traffic, prices));
  if (proved <= *fabric.upper_bound * (1 + 1e-9)) {
    fabric.upper_bound = std::max(proved, *fabric.fabric_throughput);
    fabric.prices = std::move(prices);
  }
  fabric.bottlenecks =
      throughput::find_bottlenecks(fabric.loads, throughput::capacities_of(topology), fabric.prices, options.gap);
}

std::vector<Flow> flows_through(const Throughput& fabric, ChannelId channel) {
  std::vector<double> weights(fabric.loads.size());
  weights[channel] = 1;
  const std::vector<double> crossings = fabric.splits->costs(weights);
  std::vector<Flow> found;
  for (std::size_t index = 0; index < crossings.size(); ++index) {
    Flow flow = fabric.splits->flows()[index];
    flow.rate *= crossings[index] * *fabric.fabric_throughput;
    if (crossings[index] > negligible * negligible) found.push_back(flow);
  }
  std::ranges::sort(found, {}, [](const Flow& flow) {
    return std::tuple(-static_cast<float>(flow.rate), flow.source, flow.destination);
  });
  return found;
}

Proof proof_of(const Topology& topology, const Throughput& fabric) {
  const std::vector<double> by_channel = relative_prices(fabric.prices);
  constexpr std::size_t most_bands = 8;
  Proof proof{.bands = bands_of(topology, by_channel, true), .all_equal = true};
  if (proof.bands.size() > most_bands) proof.bands = bands_of(topology, by_channel, false);
  for (const Proof::Band& band : proof.bands) {
    if (band.most == 0) continue;
    proof.priced_channels += band.channels;
    proof.capacity_value += band.capacity_value;
    proof.all_equal &= band.least > 1 - negligible;
  }
  proof.traffic_cost = proof.capacity_value / *fabric.upper_bound;
  if (fabric.splits) proof.cut_share = share_cut_by(topology, by_channel, fabric.splits->flows());
  return proof;
}

std::vector<BundleUse> split_of_flow(const Topology& topology, const Throughput& fabric, std::size_t flow) {
  const std::vector<double> prices = relative_prices(fabric.prices);
  std::vector<BundleUse> uses;
  for (const BundleShare& bundle : fabric.splits->bundles(flow)) {
    BundleUse& use = uses.emplace_back(
        BundleUse{bundle.label, bundle.kind == PathKind::minimal, bundle.share > negligible ? bundle.share : 0});
    for (const auto [channel, times] : bundle.crossings) {
      use.hops += times;
      use.cost += times * prices[channel];
    }
    const std::string routers = routers_along(topology, fabric.splits->flows()[flow].source, bundle.crossings);
    if (!routers.empty()) use.label += ": " + routers;
  }
  std::ranges::stable_sort(uses, {}, [](const BundleUse& use) { return std::pair(!use.minimal, -use.share); });
  return uses;
}

}  // namespace loadline::analysis
