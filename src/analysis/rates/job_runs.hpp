#pragma once

#include "loadline/simulate.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::analysis {

/// One simulation of jobs side by side. Each job's loads are on the scale of its own busiest sender.
struct JobRun {
  Simulation whole;                  ///< On the scale of the busiest sender of all. It has each job's packets.
  std::optional<Saturation> search;  ///< If there was one; `whole` is then its run at saturation.
  std::vector<double> offered;
  std::vector<double> accepted;
};

/// The jobs that name no load of their own offer `load`. If no load is named anywhere, all rise together to saturation.
/// Throws InputError as `simulate` does, and if only some jobs have a load.
JobRun simulate_jobs(const Topology& topology, std::span<const traffic::PlacedJob> jobs, std::optional<double> load,
                     SimulationOptions options, const RunControl& control);

}  // namespace loadline::analysis
