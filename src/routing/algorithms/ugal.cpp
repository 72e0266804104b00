// The routings that draw minimal paths, Valiant paths or both.
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {

namespace {

constexpr Choice<Via> via_choices[] = {
    {"routers", Via::routers}, {"groups", Via::groups}, {"neighbors", Via::neighbors}, {"neighbours", Via::neighbors}};
constexpr std::uint32_t most_candidates = 256;

std::vector<Parameter> valiant_keys() {
  return {{"via", "WHAT", "what a Valiant path goes through: routers, groups or neighbors", "routers"},
          {"max-hops", "K", "keep the Valiant paths of up to K hops; 4.5 keeps half the weight of those of 5"}};
}

auto valiant_detours(ValiantKeys keys) {
  return [keys](const Paths& paths) {
    return std::make_shared<ValiantPaths>(paths.topology(), paths.shared_minimal(), keys);
  };
}

ValiantKeys read_valiant_keys(const Settings& keys) {
  return {keys.choice("via", via_choices), keys.given("max-hops") ? keys.number("max-hops", 0, 1e6) : HUGE_VAL};
}

}  // namespace

std::vector<Parameter> ugal_keys() {
  return valiant_keys() + std::vector<Parameter>{{"minimal", "M", "minimal candidates for each packet", "1"},
                                                 {"valiant", "V", "Valiant candidates for each packet", "1"}};
}

Algorithm ugal_algorithm(const Settings& keys) {
  Algorithm algorithm{.detours = valiant_detours(read_valiant_keys(keys)), .chooser = Chooser::candidates};
  algorithm.candidates.minimal = keys.integer("minimal", 1, most_candidates);
  algorithm.candidates.detours = keys.integer("valiant", 0, most_candidates);
  if (algorithm.candidates.detours == 0) algorithm.detours = nullptr;
  return algorithm;
}

Definition min_routing() {
  return {.name = "min", .summary = "a drawn minimal path", .make = [](const Settings&) { return Algorithm(); }};
}

Definition valiant_routing() {
  const auto make = [](const Settings& keys) -> Algorithm {
    return {.detours = valiant_detours(read_valiant_keys(keys)), .candidates = {0, 1}};
  };
  return {
      .name = "valiant", .summary = "two minimal legs through a drawn router", .keys = valiant_keys(), .make = make};
}

Definition ugal_routing() {
  return {.name = "ugal",
          .summary = "the best split over minimal and Valiant paths",
          .keys = ugal_keys(),
          .make = ugal_algorithm,
          .other_names = {"ugal-g"}};
}

Definition optimal_routing() {
  const auto make = [](const Settings&) -> Algorithm {
    return {.detours = valiant_detours({}), .chooser = Chooser::cheapest_path, .candidates = {1, 1}};
  };
  return {.name = "optimal", .summary = "the best split over all paths", .make = make};
}

}  // namespace loadline::routing
