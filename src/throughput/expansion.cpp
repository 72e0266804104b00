// The LP's dual has a price for each channel, and the prices of a link's two channels sum to at most 1. Any such prices
// prove that the added capacity is at least target * (least cost of the traffic) - sum of price times capacity.
#include "throughput/expansion.hpp"

#include <fmt/core.h>

#include <numeric>

#include "lp/certificate.hpp"
#include "lp/simplex.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/oblivious.hpp"
#include "throughput/problem.hpp"
#include "traffic/ports.hpp"

namespace loadline::throughput {
namespace {

class Expander {
 public:
  Expander(const Topology& network, double target)
      : capacities_(capacities_of(network)),
        target_(target),
        best_{.links = topology::links_of(network), .lower_bound = 0} {}

  Expansion result(double known_bound = 0) && {
    if (best_.lower_bound) best_.lower_bound = std::clamp(*best_.lower_bound, known_bound, best_.total);
    return std::move(best_);
  }

  /// Returns the capacity that a routing with these loads needs added, and keeps it if that is the least so far.
  double offer_loads(std::span<const double> loads) {
    const auto shortfall = [&](ChannelId id) {
      const double excess = id == no_channel ? 0 : target_ * loads[id] - capacities_[id];
      return excess > 0 && excess > 1e-9 * capacities_[id] ? excess : 0;
    };
    std::vector<double> added;
    added.reserve(best_.links.size());
    for (const auto [forth, back] : best_.links) added.push_back(std::max(shortfall(forth), shortfall(back)));
    const double total = std::accumulate(added.begin(), added.end(), 0.0);
    if (total < best_.total) std::tie(best_.total, best_.added) = std::pair(total, std::move(added));
    return total;
  }

  void solve_by_simplex(FlowProgram& program, const Deadline& deadline) {
    lp::SimplexOptions options{
        .whole = true, .ceiling = 1 / target_, .widened_by = std::vector<std::uint32_t>(program.rows())};
    for (std::uint32_t link = 0; link < best_.links.size(); ++link) {
      const auto [forth, back] = best_.links[link];
      options.widened_by[forth] = options.widened_by[back == no_channel ? forth : back] = link;
    }
    lp::Point point = lp::solve_by_simplex(program, lp::starting_point(program), options, deadline);
    offer_loads(lp::loads_of(program, point.shares));
    project(point.prices);
    best_.lower_bound = std::max(0.0, bound_of(point.prices, program.least_cost(point.prices)));
    if (program.sampled) best_.lower_bound.reset();
  }

  /// Accelerated projected gradient ascent on the smoothed dual. The gradient at each point comes from a routing.
  void solve_smoothed(DrawSolver& solver, double gap, std::size_t most_steps, const Deadline& deadline) {
    lp::SmoothedProgram& dual = *solver.program(capacities_).whole;
    const std::size_t size = capacities_.size();
    std::vector<double> prices(size, 0.25), ahead = prices, last_ahead, last_loads, mean_loads(size);
    double noise = 0.5, step = 0.02, momentum_steps = 0;
    for (std::size_t count = 1; count <= most_steps && !deadline.should_stop(); ++count) {
      const auto [loads, least_cost, minimal_fraction] = dual.respond({ahead, {noise}}, true);
      best_.lower_bound = std::max(*best_.lower_bound, bound_of(ahead, least_cost));
      // An average of routings is a routing too, and is steadier than the last one.
      for (std::size_t id = 0; id < size; ++id)
        mean_loads[id] = std::lerp(mean_loads[id], loads[id], 4.0 / (count + 3));
      const double total = std::min(offer_loads(loads), offer_loads(mean_loads));
      deadline.progress(fmt::format("step {}: between {:.5g} and {:.5g}", count, *best_.lower_bound, best_.total));
      if (best_.total <= *best_.lower_bound * (1 + gap)) break;

      double moved = 0, curvature = 0, uphill = 0;
      for (std::size_t id = 0; id < last_loads.size(); ++id) {
        moved += (ahead[id] - last_ahead[id]) * (ahead[id] - last_ahead[id]);
        curvature -= (ahead[id] - last_ahead[id]) * target_ * (loads[id] - last_loads[id]);
      }
      step = std::min(1.05 * step, curvature > 0 ? 0.7 * moved / curvature : HUGE_VAL);
      std::vector<double> next = last_ahead = ahead;
      last_loads = loads;
      for (std::size_t id = 0; id < size; ++id) next[id] += step * (target_ * loads[id] - capacities_[id]);
      project(next);
      for (std::size_t id = 0; id < size; ++id) uphill += (next[id] - ahead[id]) * (next[id] - prices[id]);
      momentum_steps = uphill < 0 ? 0 : momentum_steps + 1;
      // The noise is lowered once it causes more of the gap than the prices do.
      const double noisy_bound = bound_of(ahead, std::inner_product(ahead.begin(), ahead.end(), loads.begin(), 0.0));
      if (total - noisy_bound < noisy_bound - bound_of(ahead, least_cost)) {
        noise *= 0.7;
        step *= 0.7;
        last_loads.clear();
      }
      for (std::size_t id = 0; id < size; ++id)
        ahead[id] = next[id] + momentum_steps / (momentum_steps + 3) * (next[id] - prices[id]);
      project(ahead);
      prices = std::move(next);
    }
    if (solver.is_sampled()) best_.lower_bound.reset();
  }

 private:
  double bound_of(std::span<const double> prices, double cost) const {
    return target_ * cost - std::inner_product(prices.begin(), prices.end(), capacities_.begin(), 0.0);
  }

  /// Moves to the nearest prices that the dual allows.
  void project(std::vector<double>& prices) const {
    for (const auto [forth, back] : best_.links) {
      const double shift = back == no_channel ? 0 : std::max(0.0, prices[forth] + prices[back] - 1) / 2;
      prices[forth] = std::clamp(prices[forth] - shift, 0.0, 1.0);
      if (back != no_channel) prices[back] = std::clamp(prices[back] - shift, 0.0, 1.0);
    }
  }

  std::vector<double> capacities_;
  double target_;
  Expansion best_;
};

}  // namespace

Expansion least_added_capacity(const Topology& network, const Demand& demand, const ThroughputOptions& options,
                               double target, std::size_t most_steps, const Deadline& deadline) {
  constexpr double most_paths_for_clp = 30000;  // Estimated as flows times routers.
  const traffic::PortTraffic ports = traffic::on_ports(network, demand);
  const Problem problem = make_problem(ports.topology, ports.demand, options);
  const bool is_oblivious = problem.paths.algorithm().is_oblivious();
  Expander expander(network, target);
  // Every adaptive routing may route minimally, so that is the answer if a stop comes at once.
  const std::vector<double> loads = is_oblivious
                                        ? solve_throughput(network, demand, options).loads
                                        : oblivious_loads(problem.paths, routing::Side::minimal, problem.traffic).loads;
  const double needed = expander.offer_loads(loads);
  if (is_oblivious || needed == 0) return std::move(expander).result(needed);
  const bool is_large = static_cast<double>(problem.traffic.flow_bound()) * network.routers() > most_paths_for_clp;
  if (problem.paths.algorithm().has_model() && options.model == Model::draw && options.gap > 0 &&
      (is_large || !lp::has_simplex() || draw_method(problem.paths, problem.traffic, 0, true) == DrawMethod::sampled)) {
    DrawSolver solver(problem.paths, problem.traffic, loads);
    expander.solve_smoothed(solver, options.gap, most_steps, deadline);
  } else {
    expander.solve_by_simplex(*make_program(problem.paths, list_flows(problem.traffic), options.model), deadline);
  }
  return std::move(expander).result();
}

}  // namespace loadline::throughput
