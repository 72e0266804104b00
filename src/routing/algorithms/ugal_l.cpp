// UGAL-L, where the source's router chooses by a cost of its own readings, and the published variants of that cost.
#include "routing/algorithms/cost.hpp"
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {
namespace {

Algorithm local_ugal_with(const Settings& keys, Cost cost) {
  Algorithm algorithm = local_ugal_algorithm(keys);
  algorithm.rule = [cost = std::move(cost), delay = keys.integer("delay")](const Paths& paths, double bias) {
    return cost_rule(paths, bias, cost, delay, false);
  };
  return algorithm;
}

/// The expression is for people to read and to vary. The rule itself is compiled, and a test holds the two together.
Definition named_rule(std::string name, const std::string& expression, Algorithm (*make)(const Settings&)) {
  return {.name = std::move(name),
          .summary = "ugal-l:cost=" + expression,
          .keys = ugal_keys() + std::vector{delay_key()},
          .make = make,
          .is_textbook = false};
}

}  // namespace

Algorithm local_ugal_algorithm(const Settings& keys) {
  Algorithm algorithm = ugal_algorithm(keys);
  algorithm.chooser = Chooser::routers_on_the_way;
  algorithm.stand_in = Routing::ugal;
  return algorithm;
}

Definition ugal_l_routing() {
  return {.name = "ugal-l",
          .summary = "UGAL on the local queues, or on a cost of your own",
          .keys = ugal_keys() + std::vector{signal_key(), cost_key(), delay_key()},
          .make = [](const Settings& keys) { return local_ugal_with(keys, cost_in(keys)); }};
}

Definition ugal_l_vc_routing() {
  return named_rule("ugal-l-vc", "(vc_queue*hops)", [](const Settings& keys) {
    const auto cost = [](const CandidateReadings& of) { return of.vc_queue * of.hops; };
    return local_ugal_with(keys, built_in_cost(cost, {.vc_queue = 1}));
  });
}

Definition ugal_l_vch_routing() {
  return named_rule("ugal-l-vch", "((shared ? vc_queue : queue)*hops)", [](const Settings& keys) {
    const auto cost = [](const CandidateReadings& of) { return (of.shared != 0 ? of.vc_queue : of.queue) * of.hops; };
    return local_ugal_with(keys, built_in_cost(cost, {.shared = 1, .queue = 1, .vc_queue = 1}));
  });
}

Definition ugal_pb_routing() {
  return named_rule("ugal-pb", "((queue + global_queue)*hops)", [](const Settings& keys) {
    const auto cost = [](const CandidateReadings& of) { return (of.queue + of.global_queue) * of.hops; };
    return local_ugal_with(keys, built_in_cost(cost, {.queue = 1, .global_queue = 1}));
  });
}

Definition booksim_ugal_routing() {
  return named_rule("booksim-ugal", "(minimal ? credits : 2*credits + 30)", [](const Settings& keys) {
    const auto cost = [](const CandidateReadings& of) { return of.minimal != 0 ? of.credits : 2 * of.credits + 30; };
    return local_ugal_with(keys, built_in_cost(cost, {.credits = 1}));
  });
}

}  // namespace loadline::routing
