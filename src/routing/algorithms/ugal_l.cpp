// UGAL-L: the source's router chooses by what it sees of its own channels.
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {
namespace {

constexpr Choice<Signal> signal_choices[] = {
    {"queues", Signal::queues, "the flits that wait for a channel in the router"},
    {"credits", Signal::credits, "the credits in use for the buffers at its far end"},
};

}  // namespace

Parameter signal_key() {
  return among(names_of(signal_choices),
               {"signal", "NAME", "what a router sees: its own queues, or the credits in use downstream", "queues"});
}

Signal signal_in(const Settings& keys) { return keys.choice("signal", signal_choices); }

Algorithm local_ugal_algorithm(const Settings& keys) {
  Algorithm algorithm = ugal_algorithm(keys);
  algorithm.chooser = Chooser::routers_on_the_way;
  algorithm.stand_in = Routing::ugal;
  algorithm.rule = [signal = signal_in(keys)](const Paths& paths, double bias) {
    return std::make_unique<LocalRule>(paths, bias, signal);
  };
  return algorithm;
}

Definition ugal_l_routing() {
  return {.name = "ugal-l",
          .summary = "UGAL on the local queues",
          .keys = ugal_keys() + std::vector{signal_key()},
          .make = local_ugal_algorithm};
}

}  // namespace loadline::routing
