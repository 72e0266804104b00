#pragma once

#include <span>
#include <vector>

#include "analysis/check/check.hpp"
#include "analysis/scenario.hpp"
#include "core/settings.hpp"
#include "loadline/report.hpp"
#include "report/charts/charts.hpp"
#include "report/charts/page.hpp"

namespace loadline::commands {

/// A result, and the figures that its HTML page adds, of which there is at least one.
struct Illustrated {
  Report report;
  std::vector<charts::Figure> figures;
  Table rows;  ///< One for each load that was run.
  // Against the offered load. A search has no latencies.
  charts::Series accepted;
  charts::Series latency;
};

/// Runs at loads that are placed around the saturation that a search found, in rising order.
struct LoadCurve {
  Saturation search;
  std::vector<Simulation> runs;
};
LoadCurve simulate_curve(const Topology& topology, const Demand& demand, SimulationOptions options,
                         const RunControl& control);

/// With `details`, every sender and every channel gets a row.
Illustrated describe_run(const Topology& topology, const Simulation& run, bool details);
Illustrated describe_runs(const Topology& topology, std::span<const Simulation> runs,
                          const Saturation* search = nullptr);
Illustrated describe_search(const Topology& topology, const Saturation& search, bool details);
Illustrated describe_check(const Topology& topology, const analysis::Scenario& scenario, const analysis::Check& check);

/// Each sorts its series by the offered load.
charts::Figure latency_figure(std::vector<charts::Series> series);
charts::Figure accepted_figure(std::vector<charts::Series> series, std::vector<charts::MarkedLimit> limits = {});
/// The run's mean latency against its load, with the error as the spread.
charts::PlotPoint latency_point(const Simulation& run);
/// What a run, a sweep of loads, a search or a check found. `source` starts the sentence.
charts::Finding simulation_finding(const Report& report, const std::string& source = "In the simulation");

inline constexpr const char* simulated_caption = "From flit-level simulation. Loads are the busiest sender's.";

/// Whether ‹load› is `auto`.
bool chooses_loads(const Settings& settings);
/// Those of ‹load›, if it gives any.
std::vector<double> loads_in(const Settings& settings);

}  // namespace loadline::commands
