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
  CHECK(run("simulate torus:4 --routing ugal-l --cycles 500 --load 1.3 --json").text("status") == "saturated");
  CHECK(contains(brief.out, "undecided"));
  CHECK(contains(brief.out, "--cycles"));
  CHECK(run(question + " --json").number("saturation") == doctest::Approx(1.0 / 3).scale(0).epsilon(0.03));
}

TEST_CASE("a curve that chooses its loads has the knee between two of them, and gives the saturation of the mean") {
  // Of ten senders, one crosses a link of capacity 0.4. All together deliver 9x + 0.4 of 10x, which is 98% at x = 0.5.
  const Scratch scratch;
  std::string rates = "src,dst,rate\n0,10,1\n";
  for (int id = 1; id < 10; ++id) rates += std::to_string(id) + "," + std::to_string(id) + ",1\n";
  const std::string question = "simulate file:path=" + scratch.write("two.edges", "a b 0.4\n") + ",p=10 --traffic " +
                               scratch.write("one.csv", rates) + " --load auto --json --routing min";
  const Ran ran = run(question);
  REQUIRE(ran.exit == 0);
  CHECK(ran.number("saturation") == doctest::Approx(0.4).scale(0).epsilon(0.02));
  CHECK(ran.number("mean_saturation") == doctest::Approx(0.49).scale(0).epsilon(0.05));
  CHECK(
      (ran.number("last_stable_load") > 0.385 && ran.number("last_stable_load") < ran.number("first_saturated_load")));
  CHECK(ran.number("first_saturated_load") < 0.47);
  CHECK(ran.number("loads/0/offered") < 0.03);
  CHECK(run(question + ",ugal").number("routings/0/mean_saturation") == ran.number("mean_saturation"));
  CHECK(run(question + " --time-limit 0.001").exit == 3);
}

TEST_CASE("what the simulator cannot model is refused, where it would change the answer") {
  const std::string fast =
      "simulate dragonfly:p=200,a=1,h=1,global=500 --traffic adversarial --routing min --json --warmup-cycles 50 "
      "--cycles 100";
  CHECK(run(fast + " --load 0.3").number("accepted") == doctest::Approx(0.3).scale(0).epsilon(0.05));
  CHECK(contains(run(fast + " --load 0.9").err, "128 flits per cycle"));

  const Scratch scratch;
  const std::string file = scratch.write("slow.anynet", "router 0 node 0 50 router 1\nrouter 1 node 1\n");
  CHECK(contains(run("simulate " + file + " --load 0.1").err, "latency=none"));
  CHECK(run("simulate " + file + ",latency=none --load 0.1").exit == 0);
  CHECK(run("throughput " + file).exit == 0);
}

}  // namespace loadline::test
