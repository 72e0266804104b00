#pragma once

#include <functional>

#include <optional>

#include "traffic/jobs.hpp"

// Jobs side by side, each on terminals of its own.
namespace loadline::traffic {

struct PlacedJob {
  std::string spec;
  std::optional<double> load;         ///< If it is held fixed.
  std::vector<TerminalId> terminals;  ///< Its ranks'.
  Demand demand;                      ///< Over the whole network's terminals. Its own busiest sender offers 1.
};

/// The jobs of a list. A comma before `key=value` stays inside its job.
std::vector<std::string> job_specs(std::string_view list);
/// A job's spec without its key `load`, which is then traffic like any other.
std::string job_pattern(std::string_view spec);

using JobMaker = std::function<OwnTraffic(const std::string& pattern)>;

/// The jobs take consecutive stretches of the placement's terminals, which are linear by default. A file that names
/// its hosts keeps them. Throws InputError if a spec is wrong, or the jobs do not fit.
std::vector<PlacedJob> place_jobs(const Topology& topology, std::string_view list, const TrafficOptions& options,
                                  const JobMaker& make);

/// The jobs together, in proportion to `factors`, of which some must be positive. The largest stands for a load of 1.
Demand mixed_demand(std::span<const PlacedJob> jobs, std::span<const double> factors);

}  // namespace loadline::traffic
