#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "loadline/throughput.hpp"
#include "routing/paths.hpp"
#include "topology/specs.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::analysis {

/// One question about one network. Flags and the cases of a study both become this.
struct Scenario {
  std::string topology;
  std::string traffic = "uniform";
  std::string placement;
  std::uint64_t seed = 1;
  ThroughputOptions options;

  const routing::Algorithm& algorithm() const { return options.routing.algorithm(); }
};

/// traffic, placement, routing, minimal.
std::vector<Parameter> workload_parameters(const std::string& default_routing = "ugal");
/// model, gap, solver, fewest-hops.
std::vector<Parameter> solver_parameters();

/// Reads whichever of topology, seed and the parameters above `settings` declares.
Scenario scenario_from(const Settings& settings);

/// What can be known without a network of any traffic that `build_demand` takes. Throws InputError for an unknown name.
topology::SpecFacts inspect_demand(std::string_view traffic, const std::string& placement = {});

/// The scenario's network and traffic, built.
struct Workload {
  Topology topology;
  Demand demand;
};

Workload build_workload(const Scenario& scenario, const RunControl& control = {});
/// The traffic alone, on a network that was already built from `scenario`.
Demand build_demand(const Topology& topology, const Scenario& scenario, const RunControl& control = {});
/// The jobs of a list, placed as `scenario` says. A step of a collective is a job too.
std::vector<traffic::PlacedJob> build_jobs(const Topology& topology, std::string_view list, const Scenario& scenario);

}  // namespace loadline::analysis
