#include "analysis/rates/job_runs.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace loadline::analysis {

JobRun simulate_jobs(const Topology& topology, std::span<const traffic::PlacedJob> jobs, std::optional<double> load,
                     SimulationOptions options, const RunControl& control) {
  const auto lacks_load = [](const traffic::PlacedJob& job) { return !job.load; };
  const bool searches = !load && std::ranges::all_of(jobs, lacks_load);
  if (const auto job = std::ranges::find_if(jobs, lacks_load); !load && !searches && job != jobs.end())
    refuse("job {} ({}) has no load, and others have; add load=X to it, or give ‹load›", job - jobs.begin() + 1,
           job->spec);
  if (load && !(*load > 0)) refuse("‹load› is {:g}; give a load above 0", *load);
  JobRun run;
  options.job_of_sender.assign(topology.terminals().size(), 0);
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    for (const TerminalId terminal : jobs[job].terminals) options.job_of_sender[terminal] = job;
    run.offered.push_back(jobs[job].load.value_or(load.value_or(1)));
  }
  const Demand demand = traffic::mixed_demand(jobs, run.offered);
  if (searches) {
    run.whole = run.search.emplace(find_saturation(topology, demand, options, control)).at_saturation;
    std::ranges::fill(run.offered, run.whole.offered);
  } else {
    run.whole = simulate(topology, demand, std::ranges::max(run.offered), options, control);
  }
  // A run that was stopped at once has measured nothing.
  run.whole.jobs.resize(jobs.size());
  run.whole.sender_accepted.resize(demand.terminals());
  for (const traffic::PlacedJob& job : jobs) {
    double delivered = 0;
    for (const TerminalId terminal : job.terminals) delivered += run.whole.sender_accepted[terminal];
    run.accepted.push_back(delivered / std::reduce(job.demand.sent().begin(), job.demand.sent().end()));
  }
  return run;
}

}  // namespace loadline::analysis
