#pragma once

#include "routing/paths.hpp"

// The public option structs as ways to make a routing. Only this file and its source know the enum `Routing`.
namespace loadline::routing {

std::string enumerator_name(Routing routing);

/// `Options` is `ThroughputOptions` or `SimulationOptions`.
template <class Options>
Algorithm algorithm_of(const Options& options) {
  return make_algorithm(
      options.routing_spec.empty() ? enumerator_name(options.routing) : options.routing_spec,
      options.minimal_spec.empty() ? name_of(minimal_set_choices, options.minimal) : options.minimal_spec,
      options.seed);
}

/// Gives `to` the routing, the minimal set and the seed of `from`.
template <class From, class To>
void copy_routing(const From& from, To& to) {
  const Algorithm algorithm = algorithm_of(from);
  to.routing_spec = algorithm.spec;
  to.minimal_spec = algorithm.minimal;
  to.seed = from.seed;
}

/// Reads and checks whichever of routing and minimal `settings` declares.
void read_routing(const Settings& settings, std::string& routing_spec, std::string& minimal_spec);

}  // namespace loadline::routing
