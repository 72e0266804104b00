// Where a scenario's network and traffic come from.
#include <algorithm>

#include "analysis/scenario.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "collective/schedule/step_traffic.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "topology/failures.hpp"
#include "topology/unknowns.hpp"
#include "traffic/specs.hpp"

namespace loadline::analysis {
namespace {

/// One kind of traffic. Every command and study finds its traffic and its jobs in `traffic_sources`.
struct TrafficSource {
  bool (*is_named)(const Scenario&);
  topology::SpecFacts (*inspect)(const Scenario&);
  Demand (*demand)(const Topology&, const Scenario&, const RunControl&);
  /// The same over its own ranks, as one of several jobs.
  traffic::OwnTraffic (*job)(const Topology&, const Scenario&);
};

topology::SpecFacts inspect_pattern(const Scenario& scenario) { return traffic::inspect_traffic(scenario.traffic); }

traffic::OwnTraffic pattern_job(const Topology& topology, const Scenario& scenario) {
  return traffic::own_traffic(topology, scenario.traffic, scenario.seed);
}

Settings step_keys(const Scenario& scenario) { return spec_settings(scenario.traffic, collective::step_parameters()); }

Demand built_demand(const Topology& topology, const Scenario& scenario, const RunControl& /*control*/) {
  const Demand& matrix = scenario.built->matrices.at(scenario.traffic);
  if (!scenario.placement.empty()) refuse("‹placement›: a built matrix is placed already; leave it out");
  if (matrix.terminals() != topology.terminals().size()) {
    refuse("‹traffic›: the matrix has {} terminals, and the network {}; give a row for each terminal",
           matrix.terminals(), topology.terminals().size());
  }
  return matrix;
}

traffic::OwnTraffic built_job(const Topology& /*topology*/, const Scenario& scenario) {
  const Demand& matrix = scenario.built->matrices.at(scenario.traffic);
  return {{matrix.terminals(),
           {matrix.rates().begin(), matrix.rates().end()},
           {matrix.blocks().begin(), matrix.blocks().end()}}};
}

/// The first that recognises a spec serves it. The last takes patterns, presets and files.
constexpr TrafficSource traffic_sources[] = {
    {[](const Scenario& of) { return of.built && of.built->matrices.contains(of.traffic); },
     [](const Scenario&) { return topology::SpecFacts(); }, built_demand, built_job},
    {[](const Scenario& of) { return is_worst_case(of.traffic); }, inspect_pattern,
     [](const Topology& topology, const Scenario& of, const RunControl& control) {
       return worst_case_traffic(topology, of.traffic, of.options, control);
     },
     pattern_job},
    {[](const Scenario& of) { return spec_name(of.traffic) == "collective"; },
     [](const Scenario& of) {
       step_keys(of);
       return topology::SpecFacts();
     },
     [](const Topology& topology, const Scenario& of, const RunControl&) {
       return collective::step_traffic(topology, step_keys(of), {of.seed, of.placement});
     },
     [](const Topology& topology, const Scenario& of) {
       return traffic::OwnTraffic{collective::step_job(topology, step_keys(of))};
     }},
    {[](const Scenario&) { return true; }, inspect_pattern,
     [](const Topology& topology, const Scenario& of, const RunControl&) {
       return make_traffic(topology, of.traffic, {of.seed, of.placement});
     },
     pattern_job},
};

const TrafficSource& source_of(const Scenario& scenario) {
  return *std::ranges::find_if(traffic_sources, [&](const TrafficSource& source) { return source.is_named(scenario); });
}

/// Only a fabric's own tables can lose traffic between terminals that are connected.
Demand delivered(const Topology& topology, const Scenario& scenario, const Demand& demand) {
  const bool may_lose = topology.parts().subnet && scenario.algorithm().forwarding;
  if (!may_lose || source_of(scenario).inspect != inspect_pattern || !traffic::mix_drops_cut_off(scenario.traffic))
    return demand;
  return routing::without_undelivered(*routing::Paths(topology, scenario.options).forwarding(), demand);
}

/// A network that the caller built, and the failures that follow its label in the scenario.
std::optional<std::pair<Topology, Settings>> built_network(const Scenario& scenario) {
  const std::string& spec = scenario.topology;
  for (std::size_t end = spec.size(); scenario.built && end != spec.npos && end > 0; end = spec.rfind(',', end - 1)) {
    const auto found = scenario.built->networks.find(spec.substr(0, end));
    if (found == scenario.built->networks.end()) continue;
    return std::pair(found->second, spec_settings("graph:" + spec.substr(end), topology::failure_parameters()));
  }
  return std::nullopt;
}

}  // namespace

topology::SpecFacts inspect_network(const Scenario& scenario) {
  const auto built = built_network(scenario);
  return built ? topology::SpecFacts{topology::failures_use_seed(built->second)}
               : topology::inspect_topology(scenario.topology);
}

Topology build_network(const Scenario& scenario) {
  const auto built = built_network(scenario);
  if (!built) return make_topology(scenario.topology, scenario.seed);
  topology::require_known(built->first, topology::Need::speeds);
  TopologyParts parts = built->first.parts();
  parts.name = scenario.topology;
  return topology::with_failures(Topology(std::move(parts)), built->second, scenario.seed);
}

topology::SpecFacts inspect_demand(const Scenario& scenario) {
  topology::SpecFacts facts = source_of(scenario).inspect(scenario);
  facts.uses_seed |= scenario.placement.kind() == Placement::Kind::random;
  if (scenario.placement.kind() == Placement::Kind::file) facts.files.push_back(scenario.placement.spec());
  return facts;
}

Demand build_demand(const Topology& topology, const Scenario& scenario, const RunControl& control) {
  return delivered(topology, scenario, source_of(scenario).demand(topology, scenario, control));
}

std::vector<traffic::PlacedJob> build_jobs(const Topology& topology, std::string_view list, const Scenario& scenario) {
  Scenario own = scenario;
  auto jobs = traffic::place_jobs(topology, list, {scenario.seed, scenario.placement}, [&](const std::string& pattern) {
    own.traffic = pattern;
    return source_of(own).job(topology, own);
  });
  for (traffic::PlacedJob& job : jobs) {
    own.traffic = traffic::job_pattern(job.spec);
    job.demand = delivered(topology, own, job.demand);
  }
  return jobs;
}

Workload build_workload(const Scenario& scenario, const RunControl& control) {
  const Topology topology = build_network(scenario);
  return {topology, build_demand(topology, scenario, control)};
}

}  // namespace loadline::analysis
