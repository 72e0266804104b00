#include "latency/latency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "latency/worms.hpp"
#include "routing/options.hpp"
#include "sim/options.hpp"
#include "traffic/router_traffic.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::latency {
namespace {

class LatencyModel {
 public:
  LatencyModel(const Plan& plan, const Deadline& deadline)
      : fabric_(plan.fabric), demand_(plan.demand), plan_(plan), deadline_(deadline) {
    const Fabric& fabric = plan.fabric;
    const Demand& demand = plan.demand;
    const double all_sent = std::reduce(demand.sent().begin(), demand.sent().end());
    for (LinkId link = 0; link < fabric.links(); ++link) {
      const double crossings = plan.loads[plan.orbits.of_link(link)] / all_sent;
      head_cycles_ += crossings * fabric.head_cycles(link);
      if (fabric.is_channel(link)) mean_hops_ += crossings;
    }
  }

  double mean_hops() const { return mean_hops_; }

  LatencyPoint at(double load) const {
    if (load >= terminal_limit_) return {load, LatencyStatus::saturated};
    LatencyPoint point = fabric_.router.packet_flits == 1 ? single_flits(load) : solve_point(plan_, load, deadline_);
    if (point.parts) point.parts->hops = head_cycles_;
    return point;
  }

  /// Empty if the search was stopped.
  std::optional<double> saturation() const {
    double low = 0;
    for (double high = terminal_limit_; high > low * 1.01 && high > 1e-12;) {
      const LatencyPoint middle = at((low + high) / 2);
      if (middle.status == LatencyStatus::stopped) return std::nullopt;
      (middle.parts ? low : high) = middle.load;
    }
    return low;
  }

 private:
  /// A single flit holds nothing while it waits, so each link is a slotted queue of its own. Flits from one input
  /// arrive in different cycles, and so wait only for those of the other inputs.
  LatencyPoint single_flits(double load) const {
    const auto capacity = [&](LinkId link) { return fabric_.capacity(plan_.orbits.links()[link]); };
    const auto busy = [&](LinkId link) { return load * plan_.loads[link] / capacity(link); };
    for (LinkId link = 0; link < plan_.links(); ++link) {
      if (busy(link) >= 1) return {load, LatencyStatus::saturated};
    }
    double weights = 0, waits = 0;
    for (const Route& route : plan_.routes.routes) {
      const double weight = demand_.sent()[route.source];
      weights += weight;
      for (const Hop& hop : plan_.routes.hops_of(route)) {
        waits += weight * (1 - hop.same_input) * busy(hop.link) / (2 * (1 - busy(hop.link)) * capacity(hop.link));
      }
    }
    return {load, LatencyStatus::stable, LatencyParts{.multiplexing = waits / weights}};
  }

  const Fabric& fabric_;
  const Demand& demand_;
  const Plan& plan_;
  const Deadline& deadline_;
  double head_cycles_ = Fabric::injection_cycles;
  double mean_hops_ = 0;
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

std::vector<std::string> caveats(const routing::Algorithm& algorithm, const RouterConfig& router) {
  std::vector<std::string> notes;
  if (algorithm.has_lp() && !algorithm.is_oblivious()) {
    notes.emplace_back("At every load, each flow is split as the LP splits it at saturation. A router adapts instead.");
  }
  if (router.packet_flits == 1 && router.speedup < 2) {
    notes.emplace_back(
        "Single flits are taken to wait for links alone. With no speed-up they wait for the switch too.");
  }
  return notes;
}

}  // namespace

bool LatencyCurve::stopped() const {
  return points.empty() || std::ranges::count(points, LatencyStatus::stopped, &LatencyPoint::status) > 0;
}

LatencyCurve model_latency(const Topology& topology, const Demand& demand, std::span<const double> loads,
                           const SimulationOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  const routing::Algorithm algorithm = routing::algorithm_of(options);
  require_modelled(algorithm, options, loads);
  const Fabric fabric{topology, router_config(topology, options), sim::channel_latencies(topology, options)};
  traffic::require_connected(topology, demand);
  LatencyCurve curve{.router = fabric.router};
  for (const double load : loads) curve.points.push_back({load, LatencyStatus::stopped});
  with_threads(control.threads, [&] {
    const auto plan = algorithm.has_escape_vcs ? adaptive_plan(fabric, demand, options.seed, deadline)
                                               : fixed_plan(fabric, demand, options, deadline);
    if (!plan) return;
    const LatencyModel model(*plan, deadline);
    curve.mean_hops = model.mean_hops();
    if (loads.empty()) curve.saturation = model.saturation();
    if (curve.saturation > 0) {
      for (const double load : loads_below(*curve.saturation)) curve.points.push_back({load});
    }
    parallel_for(curve.points.size(),
                 [&](std::size_t index) { curve.points[index] = model.at(curve.points[index].load); });
  });
  curve.notes = caveats(algorithm, fabric.router);
  return curve;
}

}  // namespace loadline::latency
