#include <fmt/format.h>

#include "lp/solve.hpp"
#include "support/support.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/oblivious.hpp"
#include "throughput/presolve.hpp"
#include "throughput/working_set.hpp"

namespace loadline::test {

TEST_CASE("half of a mesh is a cut, with the bisection's closed form") {
  for (const int side : {6, 10}) {
    const Topology topology = make_topology(fmt::format("mesh:{0}x{0}", side));
    const Demand demand = make_traffic(topology, "uniform");
    const throughput::Problem problem = throughput::make_problem(topology, demand, {});
    std::vector<double> loads =
        throughput::oblivious_loads(problem.paths, routing::Side::minimal, problem.traffic).loads;
    // With one channel fuller than the rest, prices on the fullest channel prove nothing, and only a cut is left.
    const double utilisation = *std::ranges::max_element(loads) *= 2;
    throughput::Bounds bounds{utilisation, {loads}};
    throughput::bound_minimal_routing(problem, throughput::capacities_of(topology), {}, bounds);
    CHECK(bounds.lower_bound == doctest::Approx(side / 4.0));
    CHECK(std::ranges::count(bounds.prices, 0) == std::ssize(bounds.prices) - side);
  }
}

TEST_CASE("the bound from minimal routing agrees with the LP under dense traffic") {
  for (const std::string network : {"torus:16x16", "slimfly:q=11", "dragonfly:p=6,a=8,h=4,local=2"}) {
    const Ran quick = run("throughput " + network + " --gap 0.01 --json");
    const Ran solved = run("throughput " + network + " --gap 0.01 --json --solver first-order --model 5");
    CHECK(quick.text("solver") == "minimal-bound");
    CHECK(quick.number("lower_bound") <= solved.number("upper_bound") * (1 + 1e-9));
    CHECK(quick.number("upper_bound") >= solved.number("lower_bound") * (1 - 1e-9));
    CHECK(quick.number("upper_bound") <= quick.number("lower_bound") * 1.01);
  }
}

TEST_CASE("a working set bounds the whole LP in every round, and reaches its optimum") {
  for (const auto& [network, pattern, routing] :
       {std::tuple("dragonfly:p=2,a=3,h=2,g=4", "permutation:fraction=0.5", "ugal"),
        {"torus:4x4,remove-links=0-1", "uniform", "ugal"},
        {"mesh:4x3", "permutation:fraction=0.5", "optimal"}}) {
    const Topology topology = make_topology(network);
    INFO(topology.parts().name);
    const Demand demand = make_traffic(topology, pattern);
    const ThroughputOptions options{.routing = routing, .model = Model::m3, .gap = 0};
    const double optimum = 1 / *solve_throughput(topology, demand, options).fabric_throughput;
    const throughput::Problem problem = throughput::make_problem(topology, demand, options);
    const auto minimal = throughput::oblivious_loads(problem.paths, routing::Side::minimal, problem.traffic).loads;
    throughput::KernelMaker kernels{throughput::Legs(problem.paths)};
    throughput::WorkingSet set(problem, kernels, throughput::bundling_of(problem.paths, Model::m3), minimal);
    if (set.size() == 0) set.add_flows_that_save(minimal, 0);
    double reached = 0;
    for (std::size_t before = 0; std::exchange(before, set.size()) != set.size();) {
      const lp::Certificate found = lp::solve(*set.program(), {}, Deadline({})).certificate;
      CHECK(found.lower_bound - set.add_flows_that_save(found.point.prices, 1e-9) <= optimum * (1 + 1e-7));
      reached = found.max_utilisation;
    }
    CHECK(reached == doctest::Approx(optimum).epsilon(1e-6));
  }
}

TEST_CASE("dense traffic lists no LP of all its flows, and gets the answer of the whole LP") {
  const std::string question =
      "throughput dragonfly:p=5,a=10,h=5,arrangement=relative --traffic adversarial:fraction=0.5 --model 5 --json";
  const Ran quick = run(question);
  const double optimum = run(question + " --gap 0").number("lower_bound");
  CHECK(contains(quick.text("solver"), "working-set"));
  CHECK(quick.number("lower_bound") == doctest::Approx(optimum).epsilon(1e-3).scale(0));
  CHECK(quick.number("upper_bound") >= optimum * (1 - 1e-7));
}

}  // namespace loadline::test
