#include "analysis/scenario.hpp"

#include <limits>

#include "core/text.hpp"
#include "routing/paths.hpp"
#include "throughput/names.hpp"

namespace loadline::analysis {
std::vector<Parameter> workload_parameters(const std::string& default_routing) {
  return {
      {"traffic", "PATTERN", "a pattern, a preset or a file; `loadline list patterns` shows them", "uniform"},
      {"placement", "HOW", "where a job smaller than the network runs: linear, random, a file or a host range"},
      {"routing", "NAME", joined(routing::routing_names()) + "; `loadline list routings` shows their keys",
       default_routing},
      {"minimal", "SET",
       "which paths count as minimal: " + joined(names_of(routing::minimal_set_choices)) +
           ", ksp:k=N or a file of paths",
       "auto"},
  };
}

std::vector<Parameter> solver_parameters() {
  return {
      among(names_of(throughput::model_choices),
            {"model", "NAME", "how UGAL may split a flow: draw, or one of the published models 0 to 5", "draw"}),
      {"gap", "G", "stop once upper_bound / lower_bound - 1 is at most this; 0 asks for the optimum", "0.001"},
      among(names_of(throughput::solver_choices),
            {"solver", "NAME", joined(names_of(throughput::solver_choices)), "auto"}),
      {"fewest-hops", "", "describe the routing with the least mean hops at that throughput"},
  };
}

Scenario scenario_from(const Settings& settings) {
  Scenario scenario;
  ThroughputOptions& options = scenario.options;
  const auto has = [&](std::string_view key) { return settings.declares(key); };
  if (has("topology")) scenario.topology = settings.text("topology");
  if (has("seed")) scenario.seed = settings.integer("seed", 0, std::numeric_limits<std::int64_t>::max());
  if (has("traffic")) scenario.traffic = settings.text("traffic");
  if (has("placement") && settings.given("placement")) scenario.placement = settings.as<Placement>("placement");
  if (has("routing")) options.routing = settings.as<Routing>("routing");
  if (has("minimal")) options.minimal = settings.as<MinimalSet>("minimal");
  if (has("model")) options.model = settings.choice("model", throughput::model_choices);
  if (has("gap")) options.gap = settings.number("gap", 0, 10);
  if (has("solver")) options.solver = settings.choice("solver", throughput::solver_choices);
  if (has("fewest-hops")) options.fewest_hops = settings.flag("fewest-hops");
  options.seed = scenario.seed;
  for (const Parameter& parameter : settings.parameters()) {
    if (const auto* built = settings.built<std::shared_ptr<BuiltInputs>>(parameter.name)) scenario.built = *built;
  }
  return scenario;
}

}  // namespace loadline::analysis
