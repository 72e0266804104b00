#include <cmath>
#include <thread>

#include "lp/polish.hpp"
#include "lp/solve.hpp"
#include "support/support.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/problem.hpp"

namespace loadline::test {
namespace {

std::shared_ptr<throughput::FlowProgram> model_3_of(const std::string& network, const std::string& pattern) {
  const Topology topology = make_topology(network);
  const throughput::Problem problem = throughput::make_problem(topology, make_traffic(topology, pattern), {});
  return throughput::make_program(problem.paths, problem.traffic.flows(), Model::m3);
}

/// One unit over a road of capacity 1 or a road of capacity 2, which it crosses twice.
lp::Program two_roads() {
  lp::SparseColumns sparse;
  sparse.add_column({{0, 1}});
  sparse.add_column({{1, 2}});
  sparse.end_group();
  return {{1, 2}, {1}, sparse};
}

}  // namespace

TEST_CASE("a certificate is worked out from the vectors, whatever they are") {
  lp::Program program = two_roads();
  const lp::Certificate best = lp::certify(program, {{7, 7}, {2, 1}});
  CHECK(best.max_utilisation == doctest::Approx(0.5));
  CHECK(best.lower_bound == doctest::Approx(0.5));
  const lp::Certificate poor = lp::certify(program, {{3, -1}, {1, 1}});
  CHECK(poor.max_utilisation == doctest::Approx(1));
  CHECK(poor.lower_bound == doctest::Approx(1.0 / 3));
  const lp::Certificate empty = lp::certify(program, {{NAN, 0}, {-1, NAN}});
  CHECK(empty.max_utilisation == doctest::Approx(1));
  CHECK(empty.lower_bound == doctest::Approx(1.0 / 3));
}

TEST_CASE("symmetric traffic is solved on a quotient, with the answer of the whole LP") {
  for (const std::string arguments :
       {"torus:8x8 --traffic tornado", "dragonfly:p=3,a=6,h=3,arrangement=relative --traffic adversarial",
        "slimfly:q=5", "hypercube:n=6,p=3 --traffic bit-complement"}) {
    const Ran merged = run("throughput " + arguments + " --gap 0 --json");
    const Ran whole = run("throughput " + arguments + " --gap 0 --json --solver first-order");
    CHECK(contains(merged.text("solver"), "symmetry"));
    CHECK(!contains(whole.text("solver"), "symmetry"));
    CHECK(merged.number("lower_bound") == doctest::Approx(whole.number("lower_bound")).epsilon(1e-7));
    CHECK(merged.number("upper_bound") == doctest::Approx(whole.number("upper_bound")).epsilon(1e-7));
  }
}

TEST_CASE("the check on the whole network catches a wrong merge") {
  const auto program = model_3_of("torus:8x8", "tornado:dims=1");
  const Deadline deadline({});
  const lp::Partition right = lp::find_symmetry(*program, deadline).value();
  CHECK(lp::solve_quotient(*program, right, {}, deadline).has_value());
  lp::Partition wrong = right;
  std::ranges::fill(wrong.rows, 0);
  CHECK(!lp::solve_quotient(*program, wrong, {}, deadline).has_value());
}

TEST_CASE("polishing reaches a level over the optimum, and stalls under one below it") {
  const auto program = model_3_of("dragonfly:p=2,a=4,h=2", "permutation");
  const double optimum = lp::solve(*program, {}, Deadline({}), {lp::Method::simplex}).certificate.max_utilisation;
  const lp::ColumnSteps column_steps(*program);
  const std::vector<float> row_steps = lp::row_steps_of(*program);
  lp::Polish::Split start{lp::amounts_of(*program, lp::starting_point(*program).shares),
                          std::vector<float>(program->rows())};
  program->load(start.amounts, start.loads);

  lp::Polish above(*program, column_steps, row_steps, start, 1.01 * optimum, 1);
  for (int step = 0; step < 500; ++step) above.step();
  CHECK(above.max_utilisation() < 1.011 * optimum);
  const lp::Point reached{lp::shares_of(*program, above.split().amounts), lp::starting_point(*program).prices};
  CHECK(lp::certify(*program, reached).max_utilisation == doctest::Approx(above.max_utilisation()).epsilon(1e-4));

  lp::Polish below(*program, column_steps, row_steps, start, 0.9 * optimum, 1);
  for (int step = 0; step < 500 && !below.has_stalled(); ++step) below.step();
  CHECK(below.has_stalled());
  CHECK(below.max_utilisation() >= optimum * (1 - 1e-5));
}

TEST_CASE("a fixed load counts in both bounds, under every method") {
  for (const lp::Method method : {lp::Method::simplex, lp::Method::first_order}) {
    lp::Program program = two_roads();
    program.fixed_loads = {0.5, 0};
    const lp::Certificate found = lp::solve(program, {1e-4}, Deadline({}), {method}).certificate;
    CHECK(found.max_utilisation == doctest::Approx(0.75).epsilon(1e-4));
    CHECK(found.lower_bound == doctest::Approx(0.75).epsilon(1e-4));
  }
}

TEST_CASE("generated paths do not stall on a degenerate problem") {
  const Ran ran = run("throughput hyperx:7x7x7,p=7 --traffic digit-reversal --routing optimal --gap 0.01 --json");
  CHECK(ran.text("termination") == "gap_closed");
  CHECK(ran.number("iterations") < 3000);
}

TEST_CASE("a stopped solve returns bounds that hold") {
  const Topology topology = make_topology("dragonfly:p=3,a=6,h=3");
  const Demand demand = make_traffic(topology, "permutation");
  const double optimum = *solve_throughput(topology, demand, {.gap = 0}).fabric_throughput;
  for (const Solver solver : {Solver::automatic, Solver::clp}) {
    const Throughput result = solve_throughput(topology, demand, {.solver = solver, .gap = 0}, {.time_limit = 0});
    CHECK(result.stopped);
    CHECK(*result.fabric_throughput > 0);
    CHECK(*result.fabric_throughput < optimum);
    CHECK(*result.upper_bound > optimum);
  }
  std::atomic<bool> interrupt = false;
  const RunControl control{.interrupt = &interrupt, .progress = [&](std::string_view) { interrupt = true; }};
  const Throughput result = solve_throughput(topology, demand, {.gap = 0}, control);
  CHECK(result.stopped);
  CHECK(*result.fabric_throughput < optimum);
  CHECK(*result.upper_bound > optimum);
}

TEST_CASE("a solve says why it ended") {
  const Topology topology = make_topology("dragonfly:p=3,a=6,h=3");
  const Demand demand = make_traffic(topology, "permutation");
  CHECK(solve_throughput(topology, demand).termination == Termination::gap_closed);
  CHECK(solve_throughput(topology, demand, {}, {.time_limit = 0}).termination == Termination::time_limit);
  const std::atomic<bool> interrupt = true;
  CHECK(solve_throughput(topology, demand, {}, {.interrupt = &interrupt}).termination == Termination::interrupt);
  CHECK(run("throughput torus:4 --traffic shift:by=0 --json").text("termination") == "terminals_limit");
}

TEST_CASE("a stop leaves no CLP running") {
  const Topology topology = make_topology("dragonfly:p=4,a=8,h=4");
  const Demand demand = make_traffic(topology, "permutation");
  std::atomic<bool> interrupt = false;
  const auto stop_in_clp = [&](std::string_view line) { interrupt = line.starts_with("CLP"); };
  CHECK(solve_throughput(topology, demand, {.solver = Solver::clp}, {.interrupt = &interrupt, .progress = stop_in_clp})
            .stopped);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 20);
}

TEST_CASE("an adaptive routing is never reported below min or valiant, however wide the gap") {
  for (const char* network : {"torus:8x8,fail-links=0.02", "dragonfly:p=3,a=6,h=3", "slimfly:q=7"}) {
    const Topology topology = make_topology(network);
    const Demand demand = make_traffic(topology, "adversarial:fraction=0.97");
    const auto solved = [&](const Routing& routing, Model model) {
      const ThroughputOptions options{.routing = routing, .model = model, .solver = Solver::first_order, .gap = 2};
      return *solve_throughput(topology, demand, options).fabric_throughput;
    };
    const double oblivious = std::max(solved(Routing::min, Model::m3), solved(Routing::valiant, Model::m3));
    for (const Model model : {Model::m0, Model::m3, Model::m5}) CHECK(solved(Routing::ugal, model) >= oblivious);
    CHECK(solved(Routing::optimal, Model::m3) >= oblivious);
  }
}

TEST_CASE("rlb looks at the clock within each destination") {
  // One destination's flows alone would take minutes.
  const Ran ran = run("throughput torus:40x40x40 --routing rlb --time-limit 0 --json");
  CHECK(ran.exit == 3);
}

TEST_CASE("draw lists a sample only at a gap of 0, and stays between min and optimal") {
  const std::string large = "throughput torus:8x8 --traffic permutation --minimal shortest --model draw --json";
  const Ran whole = run(large + " --gap 0.003");
  CHECK(whole.text("sampled") == "false");
  CHECK(whole.number("lower_bound") > run(large + " --routing min").number("lower_bound"));
  CHECK(whole.number("lower_bound") < run(large + " --routing optimal").number("upper_bound"));
  const auto method = [](const char* network, double gap) {
    const Topology topology = make_topology(network);
    const auto [paths, traffic] =
        throughput::make_problem(topology, make_traffic(topology, "permutation"), {.minimal = MinimalSet::shortest});
    return throughput::draw_method(paths, traffic.flows(), gap, false);
  };
  CHECK(method("torus:8x8", 0) == throughput::DrawMethod::sampled);
  CHECK(method("torus:16x16", 0.001) == throughput::DrawMethod::smoothed);
  CHECK(method("torus:4x4", 0) == throughput::DrawMethod::listed);
}

TEST_CASE("a sample's candidates load the channels as the oblivious routings do") {
  const Topology topology = make_topology("torus:8x8");
  const Demand demand = make_traffic(topology, "permutation");
  ThroughputOptions options{.minimal = MinimalSet::shortest};
  const throughput::Problem problem = throughput::make_problem(topology, demand, options);
  const auto drawn = throughput::draw_program(problem.paths, problem.traffic.flows(), true);
  REQUIRE(drawn->sampled);
  for (const std::size_t candidate : {0, 1}) {
    std::vector<double> shares(drawn->columns());
    for (std::size_t column = candidate; column < shares.size(); column += 2) shares[column] = 1;
    const std::vector<double> loads = lp::loads_of(*drawn, shares);
    options.routing = candidate == 0 ? Routing::min : Routing::valiant;
    const std::vector<double> expected = solve_throughput(topology, demand, options).loads;
    for (std::size_t id = 0; id < loads.size(); ++id) CHECK(std::abs(loads[id] - expected[id]) < 0.15);
  }
}

}  // namespace loadline::test
