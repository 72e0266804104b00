// The routers that people build: the credit signal, OmniWAR and PAR on Dragonfly+; and several routings in one command.
#include <fmt/format.h>

#include "core/input.hpp"
#include "loadline/throughput.hpp"
#include "sim/cases.hpp"

namespace loadline::test {

TEST_CASE("the hop-by-hop routings beat min and valiant where each is weak, and stay under optimal") {
  for (const auto& [network, routing] :
       {std::pair("hyperx:4x3,p=3", "omniwar"), std::pair("dragonfly+:p=2,leaves=2,h=2", "par")}) {
    const Topology topology = make_topology(network);
    for (const auto& [pattern, rival] :
         {std::pair("adversarial", Routing::min), std::pair("uniform", Routing::valiant)}) {
      const Demand demand = make_traffic(topology, pattern);
      const double beaten = 1.2 * solve_throughput(topology, demand, {.routing = rival}).throughput;
      const double bound = solve_throughput(topology, demand, {.routing = Routing::optimal}).upper_bound.value();
      for (const std::string keys : {"", ":signal=credits"}) {
        const SimulationOptions options{.routing = routing + keys, .cycles = 3000};
        const std::string name = fmt::format("{} under {}", options.routing.spec(), pattern);
        INFO(name);
        CHECK(simulate(topology, demand, beaten, options).status == SimulationStatus::stable);
        const Simulation overloaded = simulate(topology, demand, 1.1 * bound, {.routing = options.routing});
        CHECK(overloaded.status == SimulationStatus::saturated);
        CHECK(overloaded.accepted < 1.01 * bound);
      }
    }
  }
}

TEST_CASE("a detour needs a spare hop, and must save more than the bias") {
  // Three terminals of one router of a clique of four send to the next: one channel directly, and two ways round.
  const Topology clique = make_topology("hyperx:4,p=3");
  const Demand demand(12, {{0, 3, 1}, {1, 4, 1}, {2, 5, 1}});
  const auto run_with = [&](const char* routing, double bias) {
    return simulate(clique, demand, 0.9, {.routing = routing, .bias = bias, .warmup_cycles = 2000, .cycles = 4000});
  };
  CHECK(run_with("omniwar", 0).accepted == doctest::Approx(0.9).epsilon(0.02));
  CHECK(run_with("omniwar:spare-hops=0", 0).accepted == doctest::Approx(1.0 / 3).epsilon(0.02));
  CHECK(run_with("omniwar", 1e6).minimal_fraction == 1);
}

TEST_CASE("the credit signal sees flits that are on a long link, where no queue forms") {
  const Topology clique = make_topology("hyperx:3");
  const Demand demand(3, {{0, 1, 1}});
  const auto minimal_share = [&](const char* routing, double bias) {
    const SimulationOptions options{.routing = routing, .link_latencies = {{"", 100}}, .bias = bias, .cycles = 4000};
    return simulate(clique, demand, 0.5, options).minimal_fraction;
  };
  // By Little's law, 0.5 flits per cycle hold about 100 credits of a link whose round trip is 200 cycles.
  CHECK(minimal_share("ugal-l", 50) == 1);
  CHECK(minimal_share("ugal-l:signal=credits", 50) < 0.9);
  CHECK(minimal_share("ugal-l:signal=credits", 150) == 1);
}

TEST_CASE("the hop-by-hop routings are checked against ugal, and refuse what does not apply to them") {
  const Ran checked = run("check hyperx:4,p=2 --traffic adversarial --routing omniwar --cycles 3000 --json");
  CHECK(checked.text("lp_routing") == "ugal");
  CHECK(checked.text("verdict") == "agree");
  CHECK(contains(run("simulate torus:4x4 --routing omniwar").err, "a HyperX"));
  CHECK(contains(run("simulate hyperx:3x3 --routing omniwar --minimal dor").err, "--minimal"));
  CHECK(contains(run("simulate hyperx:3x3 --routing omniwar --vcs 3").err, "needs 4 VCs"));
  CHECK(contains(run("simulate dragonfly+:p=2,leaves=2,h=2 --routing par --vcs 1").err, "needs 2 VCs"));
}

TEST_CASE("a list of routings gives each one's own result, in one table and one figure") {
  const Scratch scratch;
  const std::string question = "simulate hyperx:3x3,p=2 --traffic adversarial --cycles 600 --json ";
  const std::string keyed = "omniwar:spare-hops=1,signal=credits";
  for (const std::string loads : {"", "--load 0.1,0.3 ", "--load 0.2 "}) {
    INFO(loads);
    const Ran all = run(fmt::format("{}{}--routing min,{} --svg {} --csv {}", question, loads, keyed,
                                    scratch.path("all.svg"), scratch.path("all.csv")));
    const Ran alone = run(fmt::format("{}{}--routing {}", question, loads, keyed));
    REQUIRE(all.exit == 0);
    CHECK(all.text("routings/0/routing") == "min");
    CHECK(all.text("routings/1/routing") == keyed);
    if (contains(loads, ",")) {
      CHECK(all.text("loads/3/routing") == keyed);
      CHECK(all.number("loads/3/latency") == alone.number("loads/1/latency"));
    } else {
      const std::string key = loads.empty() ? "saturation" : "latency";
      CHECK(all.number("routings/1/" + key) == alone.number(key));
    }
    CHECK(contains(read_file(scratch.path("all.svg")), ">min<"));
    CHECK(contains(read_file(scratch.path("all.svg")), ">omniwar"));
    CHECK(read_file(scratch.path("all.csv")).starts_with("routing,offered,"));
  }
  CHECK(contains(run(question + "--routing min,duato").err, "a torus or mesh"));
  CHECK(contains(run("simulate torus:4 --traffic worst-case --routing min,valiant").err, "one --routing"));
  CHECK(run("simulate torus:8x8 --routing min,ugal --time-limit 0.001").exit == 3);
}

}  // namespace loadline::test
