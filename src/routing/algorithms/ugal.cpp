// The routings that draw minimal paths, Valiant paths or both.
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {

Algorithm ugal_algorithm(const Settings& /*keys*/) {
  const auto valiant = [](const Paths& paths) {
    return std::make_shared<ValiantPaths>(paths.topology(), paths.shared_minimal());
  };
  return {.detours = valiant, .chooser = Chooser::candidates, .hand = {1, 1}};
}

Definition min_routing() {
  return {.name = "min", .summary = "a drawn minimal path", .make = [](const Settings&) { return Algorithm(); }};
}

Definition valiant_routing() {
  const auto make = [](const Settings& keys) -> Algorithm {
    return {.detours = ugal_algorithm(keys).detours, .hand = {0, 1}};
  };
  return {.name = "valiant", .summary = "two minimal legs through a drawn router", .make = make};
}

Definition ugal_routing() {
  return {.name = "ugal", .summary = "the best split over minimal and Valiant paths", .make = ugal_algorithm};
}

Definition optimal_routing() {
  const auto make = [](const Settings& keys) {
    Algorithm algorithm = ugal_algorithm(keys);
    algorithm.chooser = Chooser::cheapest_path;
    return algorithm;
  };
  return {.name = "optimal", .summary = "the best split over all paths", .make = make};
}

}  // namespace loadline::routing
