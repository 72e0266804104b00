#include "study/running/case.hpp"

#include <algorithm>

#include "core/spec.hpp"
#include "sim/limits.hpp"
#include "sim/options.hpp"
#include "topology/failures.hpp"

namespace loadline::study {

analysis::Scenario Case::whole() const {
  analysis::Scenario applied = scenario;
  applied.topology += failures;
  applied.options.seed = applied.seed;
  return applied;
}

Case case_from(const Settings& settings) {
  const auto is_given = [&](std::string_view key) { return settings.declares(key) && settings.given(key); };
  Case subject{.scenario = analysis::scenario_from(settings), .simulation = sim::simulation_options_from(settings)};
  for (const Parameter& key : topology::failure_parameters()) {
    if (is_given(key.name) && settings.text(key.name) != key.fallback)
      subject.failures.append(",").append(key.name).append("=").append(settings.text(key.name));
  }
  if (is_given("job")) subject.jobs = settings.text("job");
  if (is_given("load")) subject.load = settings.number("load", 1e-6, sim::most_load);
  return subject;
}

bool routes_use_seed(const ThroughputOptions& options) {
  const routing::Algorithm& algorithm = options.routing.algorithm();
  const auto definition = std::ranges::find(routing::definitions(), algorithm.name, &routing::Definition::name);
  const Settings keys = spec_settings(algorithm.spec, definition->keys);
  return (keys.declares("seed") && !keys.given("seed")) || options.minimal.kind() == MinimalSet::Kind::k_shortest;
}

bool uses_seed(const Case& subject) {
  return analysis::inspect_network(subject.whole()).uses_seed || analysis::inspect_demand(subject.scenario).uses_seed ||
         routes_use_seed(subject.scenario.options);
}

}  // namespace loadline::study
