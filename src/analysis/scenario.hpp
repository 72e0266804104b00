#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "loadline/throughput.hpp"
#include "routing/paths.hpp"
#include "topology/specs.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::analysis {

/// The networks and matrices that a caller gave as objects, by the labels that stand for them in specs and results.
struct BuiltInputs {
  std::map<std::string, Topology, std::less<>> networks;
  std::map<std::string, Demand, std::less<>> matrices;
};

/// One question about one network. Flags and the cases of a study both become this.
struct Scenario {
  std::string topology;
  std::string traffic = "uniform";
  Placement placement;
  std::uint64_t seed = 1;
  ThroughputOptions options;
  std::shared_ptr<const BuiltInputs> built;  ///< May be null.

  const routing::Algorithm& algorithm() const { return options.routing.algorithm(); }
};

/// traffic, placement, routing, minimal.
std::vector<Parameter> workload_parameters(const std::string& default_routing = "ugal");
/// model, gap, solver, fewest-hops.
std::vector<Parameter> solver_parameters();

/// Reads whichever of topology, seed and the parameters above `settings` declares.
Scenario scenario_from(const Settings& settings);

/// What can be known of the network, or of the traffic and its placement, without building them. Throws InputError
/// for an unknown name.
topology::SpecFacts inspect_network(const Scenario& scenario);
topology::SpecFacts inspect_demand(const Scenario& scenario);

/// The scenario's network and traffic, built.
struct Workload {
  Topology topology;
  Demand demand;
};

Topology build_network(const Scenario& scenario);
Workload build_workload(const Scenario& scenario, const RunControl& control = {});
/// The traffic alone, on a network that was already built from `scenario`.
Demand build_demand(const Topology& topology, const Scenario& scenario, const RunControl& control = {});
/// The jobs of a list, placed as `scenario` says. A step of a collective is a job too.
std::vector<traffic::PlacedJob> build_jobs(const Topology& topology, std::string_view list, const Scenario& scenario);

}  // namespace loadline::analysis
