#include "latency/latency.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "latency/steering.hpp"
#include "latency/worms.hpp"
#include "loadline/throughput.hpp"
#include "routing/paths.hpp"
#include "sim/options.hpp"
#include "traffic/ports.hpp"
#include "traffic/router_traffic.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::latency {
namespace {

/// A single flit holds nothing while it waits, so each link is a slotted queue of its own. Flits from one input arrive
/// in different cycles, and so wait only for those of the other inputs.
LatencyPoint single_flits(const Plan& plan, double load) {
  const auto capacity = [&](LinkId link) { return plan.fabric.capacity(plan.orbits.links()[link]); };
  const auto busy = [&](LinkId link) { return load * plan.loads[link] / capacity(link); };
  for (LinkId link = 0; link < plan.links(); ++link) {
    if (busy(link) >= 1) return {load, LatencyStatus::saturated};
  }
  double weights = 0, waits = 0;
  for (const Route& route : plan.routes.routes) {
    const double weight = plan.demand.sent()[route.source];
    weights += weight;
    for (const Hop& hop : plan.routes.hops_of(route)) {
      waits += weight * (1 - hop.same_input) * busy(hop.link) / (2 * (1 - busy(hop.link)) * capacity(hop.link));
    }
  }
  return {load, LatencyStatus::stable, LatencyParts{.multiplexing = waits / weights}};
}

class LatencyModel {
 public:
  LatencyModel(const Fabric& fabric, const Demand& demand, const SimulationOptions& options, const Deadline& deadline)
      : fabric_(fabric), demand_(demand), deadline_(deadline), seed_(options.seed) {
    if (options.routing.algorithm().has_escape_vcs) {
      plan_ = adaptive_plan(fabric, demand, seed_, deadline);
      return;
    }
    sim::RouteRules rules(fabric.topology, options);
    if (!rules.paths.algorithm().is_oblivious()) {
      steered_.emplace(std::move(rules));
      return;
    }
    ThroughputOptions solving;
    routing::copy_routing(options, solving);
    Throughput solved = solve_throughput(fabric.topology, demand, solving, deadline.remaining());
    if (!solved.stopped) plan_ = fixed_plan(fabric, demand, rules, {std::move(solved.loads)}, seed_, deadline);
  }

  /// A packet that passes through a relay takes two steps, and the model gives the mean of one.
  LatencyPoint at(double load, int most_rounds) const {
    LatencyPoint point = one_step_at(load, most_rounds);
    if (!point.parts) return point;
    const double steps = std::accumulate(demand_.sent().begin(), demand_.sent().end(), 0.0) / demand_.total();
    auto& [source_wait, hops, transmission, blocking, multiplexing] = *point.parts;
    for (double* part : {&source_wait, &hops, &transmission, &blocking, &multiplexing}) *part *= steps;
    if (point.mean_hops) *point.mean_hops *= steps;
    return point;
  }

  LatencyPoint one_step_at(double load, int most_rounds) const {
    if (!plan_ && !steered_) return {load, LatencyStatus::stopped};
    if (load >= terminal_limit_) return {load, LatencyStatus::saturated};
    if (steered_) return steered_at(load, most_rounds);
    LatencyPoint point = fabric_.router.packet_flits == 1 ? single_flits(*plan_, load)
                                                          : solve_point(*plan_, load, deadline_, most_rounds);
    if (!point.parts) return point;
    point.mean_hops = planned([&](LinkId link) { return fabric_.is_channel(link) ? 1 : 0; });
    point.parts->hops = Fabric::injection_cycles + planned([&](LinkId link) { return fabric_.head_cycles(link); });
    return point;
  }

  /// Empty if the search was stopped.
  std::optional<double> saturation(const LatencyParameters& parameters) const {
    const int most_rounds = steered_ ? parameters.most_probing_rounds : parameters.most_rounds;
    const double resolution = steered_ ? parameters.steered_resolution : parameters.resolution;
    double low = 0;
    for (double high = terminal_limit_; high > low * (1 + resolution) && high > least_load;) {
      const LatencyPoint middle = at((low + high) / 2, most_rounds);
      if (middle.status == LatencyStatus::stopped) return std::nullopt;
      (middle.parts ? low : high) = middle.load;
    }
    return low;
  }

  static constexpr double least_load = 1e-12;

 private:
  /// The mean over packets of a sum over their links.
  template <class Cost>
  double planned(const Cost& cost) const {
    double sum = 0;
    for (LinkId link = 0; link < fabric_.links(); ++link) sum += plan_->loads[plan_->orbits.of_link(link)] * cost(link);
    return sum / std::reduce(demand_.sent().begin(), demand_.sent().end());
  }

  LatencyPoint steered_at(double load, int most_rounds) const {
    const Steering steering = steer(fabric_, demand_, *steered_->rule, load, seed_, deadline_, most_rounds);
    if (steering.status != LatencyStatus::stable) return {load, steering.status};
    LatencyPoint point{load, LatencyStatus::stable, LatencyParts{.multiplexing = steering.waits}};
    if (fabric_.router.packet_flits > 1) {
      ChannelUse use{.queues = steering.queues};
      for (ChannelId channel = 0; channel < steering.queues.size(); ++channel)
        use.loads.push_back(steering.queues[channel].utilisation() * fabric_.capacity(channel) / load);
      const auto plan = fixed_plan(fabric_, demand_, *steered_, std::move(use), seed_, deadline_);
      point = plan ? solve_point(*plan, load, deadline_, most_rounds) : LatencyPoint{load, LatencyStatus::stopped};
    }
    if (!point.parts) return point;
    point.mean_hops = steering.hops;
    point.parts->hops = steering.head_cycles;
    return point;
  }

  const Fabric& fabric_;
  const Demand& demand_;
  const Deadline& deadline_;
  std::uint64_t seed_;
  // One of these two, or neither if the deadline came first.
  std::unique_ptr<Plan> plan_;              // Where the routes are the same at every load.
  std::optional<sim::RouteRules> steered_;  // Where the source chooses by the queues.
  double terminal_limit_ = traffic::terminal_limit(fabric_.topology, demand_).throughput;
};

/// About ten round loads below `saturation`.
std::vector<double> loads_below(double saturation) {
  const double decade = std::pow(10, std::floor(std::log10(saturation / 8)));
  const double leading = saturation / 8 / decade;
  const double step = leading >= 5 ? 5 : leading >= 2.5 ? 2.5 : leading >= 2 ? 2 : 1;
  std::vector<double> loads;
  for (int count = 1; count * step * decade <= saturation; ++count) loads.push_back(count * step / (1 / decade));
  return loads;
}

void require_modelled(const routing::Algorithm& algorithm, const SimulationOptions& options,
                      std::span<const double> loads) {
  if (!algorithm.has_router() || !(algorithm.has_lp() || algorithm.has_escape_vcs)) {
    refuse(
        "‹routing={}›: the latency model does not cover it; choose duato, or a routing that both the LP and the "
        "simulator have",
        algorithm.spec);
  }
  if (!options.vc_classes) {
    refuse("‹no-vc-classes›: the latency model cannot see a deadlock; leave the option out, or use `simulate`");
  }
  for (const double load : loads) {
    if (!(load > 0) || !std::isfinite(load)) refuse("the load is {}; give flits per cycle above 0", load);
  }
}

/// The routers for which docs/latency.md shows larger errors.
std::vector<std::string> caveats(const Fabric& fabric, const SimulationOptions& options) {
  const RouterConfig& router = fabric.router;
  std::vector<std::string> notes;
  const auto further_off = [&](std::string_view where, std::string_view how) {
    notes.push_back(
        fmt::format("{}, the model can be more than 10% off: {}. ‹simulate› shows by how much.", where, how));
  };
  if (router.packet_flits == 1) {
    if (router.speedup < 2) further_off("With single flits and no speed-up", "they also wait for the switch");
    return notes;
  }
  double round_trip = 0;
  for (LinkId link = 0; link < fabric.links(); ++link) round_trip = std::max(round_trip, fabric.round_trip(link));
  if (router.buffer_flits > 1.5 * round_trip && router.buffer_flits * 2 >= router.packet_flits)
    further_off("With buffers this deep", "it is derived for packets that are stretched over their routes");
  if (router.buffer_flits * 2 < round_trip && router.buffer_flits < router.packet_flits)
    further_off("With credits this slow", "it is derived for packets that nearly fill a link");
  if (options.bias > 0 && options.routing.algorithm().has_model())
    further_off("With a bias and packets of several flits", "it only estimates how many flits a router sees");
  return notes;
}

}  // namespace

bool LatencyCurve::stopped() const {
  return points.empty() || std::ranges::count(points, LatencyStatus::stopped, &LatencyPoint::status) > 0;
}

LatencyCurve model_latency(const Topology& network, const Demand& between_hosts, std::span<const double> loads,
                           const SimulationOptions& options, const RunControl& control,
                           const LatencyParameters& parameters) {
  const Deadline deadline(control);
  const routing::Algorithm& algorithm = options.routing.algorithm();
  require_modelled(algorithm, options, loads);
  const traffic::PortTraffic ports = traffic::on_ports(network, between_hosts);
  const Topology& topology = ports.topology;
  const Demand& demand = ports.demand;
  const Fabric fabric{topology, router_config(topology, options), sim::channel_latencies(topology, options)};
  traffic::require_connected(topology, demand);
  LatencyCurve curve{.router = fabric.router, .notes = caveats(fabric, options)};
  for (const double load : loads) curve.points.push_back({load, LatencyStatus::stopped});
  with_threads(control.threads, [&] {
    const LatencyModel model(fabric, demand, options, deadline);
    if (loads.empty()) curve.saturation = model.saturation(parameters);
    if (curve.saturation > 0) {
      for (const double load : loads_below(*curve.saturation)) curve.points.push_back({load});
    }
    parallel_for(curve.points.size(), [&](std::size_t index) {
      curve.points[index] = model.at(curve.points[index].load, parameters.most_rounds);
    });
    LatencyPoint highest;
    for (const LatencyPoint& point : curve.points) {
      if (point.parts && point.load > highest.load) highest = point;
    }
    const auto nears_saturation = [&] {
      if (std::ranges::count(curve.points, LatencyStatus::saturated, &LatencyPoint::status) > 0) return true;
      if (!highest.parts || parameters.accurate_up_to >= 1) return false;
      const LatencyPoint probe = model.at(highest.load / parameters.accurate_up_to, parameters.most_probing_rounds);
      return probe.status == LatencyStatus::saturated || probe.status == LatencyStatus::unconverged;
    };
    if (curve.saturation || nears_saturation()) {
      curve.notes.push_back(fmt::format(
          "The model is meant for loads up to {:.0f}% of saturation, and {} past that; `simulate` and `throughput` "
          "find the limit itself.",
          100 * parameters.accurate_up_to, curve.points.size() == 1 ? "this one is" : "the highest are"));
    }
    if (!highest.parts) highest = model.at(LatencyModel::least_load, parameters.most_rounds);
    curve.mean_hops = highest.mean_hops.value_or(0);
  });
  return curve;
}

}  // namespace loadline::latency
