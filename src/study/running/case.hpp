#pragma once

#include <optional>
#include <string>

#include "analysis/scenario.hpp"
#include "loadline/simulate.hpp"

namespace loadline::study {

struct Engines {
  bool lp = true;        ///< Of the routing, or of its stand-in if it has none.
  bool optimal = false;  ///< The LP of the best of all routings, on the same traffic.
  bool simulate = false;
  bool latency = false;
};

/// One question for the runner. Studies, `compare`, `design` and `table` all ask theirs in this form.
struct Case {
  analysis::Scenario scenario;   ///< Its `seed`, routing and minimal set hold for every engine.
  std::string failures;          ///< Keys such as ",fail-links=0.02", which follow the scenario's topology.
  std::string jobs;              ///< If not empty, these replace the scenario's traffic.
  SimulationOptions simulation;  ///< The router.
  std::optional<double> load;    ///< Without one, the simulator searches for saturation.
  Engines run;

  /// The scenario with its failures and its seed applied.
  analysis::Scenario whole() const;
};

/// Reads whichever options of a case `settings` declares. Throws InputError.
Case case_from(const Settings& settings);

/// Whether the seed changes the routing's own paths, as it does `ecmp`'s hash.
bool routes_use_seed(const ThroughputOptions& options);
/// Whether the seed changes the network, the traffic or the paths.
bool uses_seed(const Case& subject);

}  // namespace loadline::study
