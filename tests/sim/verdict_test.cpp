// A status says only what the measured window has shown.
#include "sim/cases.hpp"

namespace loadline::test {
namespace {

struct KnownLoads {
  const char* network;
  const char* traffic;
  SimulationOptions options;
  double carried;
  double too_high;
};

// The limits are a third, a third, 9/16 and 9/16, by the channel loads and the LP.
std::vector<KnownLoads> known_loads() {
  const char* const dragonfly = "dragonfly:p=2,a=4,h=2";
  return {{"torus:8", "tornado", {.routing = Routing::min, .link_latencies = {{"", 50}}}, 0.3, 0.6},
          {"torus:8", "tornado", {.routing = Routing::min, .router = RouterPreset::wormhole}, 0.12, 0.6},
          {dragonfly, "adversarial", {.routing = Routing::ugal, .link_latencies = {{"", 20}}}, 0.5, 0.9},
          {dragonfly, "adversarial", {.routing = Routing::ugal_l, .buffer_flits = 256}, 0.3, 0.9}};
}

}  // namespace

TEST_CASE("no fixed window calls a carried load saturated, or a plain overload stable") {
  for (KnownLoads one : known_loads()) {
    const Topology topology = make_topology(one.network);
    const Demand demand = make_traffic(topology, one.traffic);
    for (const std::uint64_t cycles : {1, 10, 60, 300, 1500}) {
      for (const std::uint64_t warmup : {std::uint64_t{0}, cycles}) {
        INFO(case_name(one.network, one.options.routing), ", ", warmup, " + ", cycles, " cycles");
        one.options.warmup_cycles = warmup;
        one.options.cycles = cycles;
        CHECK(simulate(topology, demand, one.carried, one.options).status != SimulationStatus::saturated);
        CHECK(simulate(topology, demand, one.too_high, one.options).status != SimulationStatus::stable);
      }
    }
  }
}

TEST_CASE("a fixed window that is long enough decides") {
  for (KnownLoads one : known_loads()) {
    const Topology topology = make_topology(one.network);
    const Demand demand = make_traffic(topology, one.traffic);
    INFO(case_name(one.network, one.options.routing));
    one.options.buffer_flits.reset();
    one.options.warmup_cycles = 8000;
    one.options.cycles = 4000;
    CHECK(simulate(topology, demand, one.carried, one.options).status == SimulationStatus::stable);
    CHECK(simulate(topology, demand, one.too_high, one.options).status == SimulationStatus::saturated);
  }
}

TEST_CASE("an undecided run says what would settle it, and a search goes on past such a window") {
  const std::string question =
      "simulate torus:8 --traffic tornado --routing min --link-latency 50 --warmup-cycles 0 --cycles 100";
  const Ran brief = run(question + " --load 0.3");
  CHECK(brief.exit == 0);
  CHECK(contains(brief.out, "undecided"));
  CHECK(contains(brief.out, "--cycles"));
  CHECK(run(question + " --json").number("saturation") == doctest::Approx(1.0 / 3).scale(0).epsilon(0.03));
}

}  // namespace loadline::test
