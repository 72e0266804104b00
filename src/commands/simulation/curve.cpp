// A latency curve that chooses its own loads.
#include <fmt/core.h>

#include <algorithm>

#include "commands/simulation/reports.hpp"
#include "core/deadline.hpp"
#include "core/text.hpp"
#include "sim/limits.hpp"

namespace loadline::commands {
namespace {

struct CurveParameters {
  std::array<double, 8> shares = {0.05, 0.25, 0.5, 0.7, 0.85, 0.93, 0.97, 1};  // Of a load that is surely carried.
  std::array<double, 2> overloads = {1.005, 1.1};                              // Of the lowest that was not.
  std::size_t midpoints = 3;
  double least_split_ratio = 1.3;  // Between two latencies, for a load to be added between theirs.
};
constexpr CurveParameters curve_parameters;

double in_three_digits(double load) { return *parse_number(fmt::format("{:.3g}", std::min(load, sim::most_load))); }

// Latency can also leap well below saturation, where a routing begins to divert.
std::vector<double> loads_in_steepest_steps(std::span<const Simulation> runs) {
  std::vector<std::pair<double, double>> steps;
  for (std::size_t at = 1; at < runs.size() && runs[at].status == SimulationStatus::stable; ++at) {
    if (!runs[at - 1].latency || !runs[at].latency) continue;
    const double ratio = runs[at].latency->mean / runs[at - 1].latency->mean;
    if (ratio >= curve_parameters.least_split_ratio)
      steps.emplace_back(ratio, (runs[at - 1].offered + runs[at].offered) / 2);
  }
  std::ranges::sort(steps, std::greater());
  std::vector<double> loads;
  loads.reserve(curve_parameters.midpoints);
  for (const auto& [ratio, load] : steps | std::views::take(curve_parameters.midpoints)) loads.push_back(load);
  return loads;
}

}  // namespace

LoadCurve simulate_curve(const Topology& topology, const Demand& demand, SimulationOptions options,
                         const RunControl& control) {
  const Deadline deadline(control);
  options.finds_mean_saturation = true;
  LoadCurve curve{find_saturation(topology, demand, options, deadline.remaining())};
  const auto add = [&](const std::vector<double>& wanted) {
    std::vector<double> loads;
    for (const double load : wanted | std::views::transform(in_three_digits)) {
      const bool is_new =
          std::ranges::count(curve.runs, load, &Simulation::offered) + std::ranges::count(loads, load) == 0;
      if (load > 0 && is_new) loads.push_back(load);
    }
    if (loads.empty()) return;
    std::ranges::move(simulate_loads(topology, demand, loads, options, deadline.remaining()),
                      std::back_inserter(curve.runs));
    std::ranges::sort(curve.runs, {}, &Simulation::offered);
  };
  std::vector<double> loads;
  loads.reserve(std::size(curve_parameters.shares) + std::size(curve_parameters.overloads));
  for (const double share : curve_parameters.shares) loads.push_back(share * curve.search.low);
  for (const double overload : curve_parameters.overloads) loads.push_back(overload * curve.search.high);
  add(loads);
  add(loads_in_steepest_steps(curve.runs));
  return curve;
}

}  // namespace loadline::commands
