#pragma once

#include <span>
#include <vector>

#include "analysis/check/check.hpp"
#include "core/settings.hpp"
#include "loadline/report.hpp"
#include "report/charts/svg.hpp"

namespace loadline::commands {

/// A result, and the figures that its HTML page adds, of which there is at least one.
struct Illustrated {
  Report report;
  std::vector<charts::Figure> figures;
};

/// With `details`, every sender and every channel gets a row.
Illustrated describe_run(const Topology& topology, const Simulation& run, bool details);
Illustrated describe_runs(const Topology& topology, std::span<const Simulation> runs);
Illustrated describe_search(const Topology& topology, const Saturation& search, bool details);
Illustrated describe_check(const Topology& topology, const analysis::Check& check, double tolerance);

/// Those of ‹load›, if it was given.
std::vector<double> loads_in(const Settings& settings);

/// One row for each load.
Table load_table(std::span<const Simulation> runs);
Table probe_table(std::span<const Probe> probes);

}  // namespace loadline::commands
