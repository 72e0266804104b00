#include "loadline/simulate.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "sim/experiment.hpp"
#include "sim/limits.hpp"

namespace loadline {

Simulation simulate(const Topology& topology, const Demand& demand, double load, const SimulationOptions& options,
                    const RunControl& control) {
  return std::move(simulate_loads(topology, demand, {&load, 1}, options, control).front());
}

std::vector<Simulation> simulate_loads(const Topology& topology, const Demand& demand, std::span<const double> loads,
                                       const SimulationOptions& options, const RunControl& control) {
  for (const double load : loads) {
    if (!(load > 0 && load <= sim::most_load))
      refuse("‹load› is {:g}; give a load above 0 and up to {:g}", load, sim::most_load);
  }
  const Deadline deadline(control);
  std::vector<Simulation> results;
  for (const double load : loads) results.push_back({.status = SimulationStatus::stopped, .offered = load});
  with_threads(control.threads, [&] {
    run_until_stopped(deadline, [&] {
      const sim::Testbed testbed(topology, demand, options);
      parallel_for(loads.size(), [&](std::size_t index) {
        results[index].router = testbed.fabric.router;
        if (index > 0 && deadline.should_stop()) return;
        results[index] = sim::run_trial(testbed, loads[index], sim::Purpose::latency, deadline).result;
      });
    });
  });
  return results;
}

}  // namespace loadline
