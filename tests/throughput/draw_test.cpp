// The model draw without stored hands, against the LP of every hand and against dealing the hands.
#include "throughput/draw/draw.hpp"

#include "core/random.hpp"
#include "support/support.hpp"
#include "throughput/draw/leg_table.hpp"
#include "throughput/draw/ranking.hpp"
#include "throughput/problem.hpp"

namespace loadline::test {
namespace {

void check_against_dealing(routing::Hand hand, double noise) {
  const std::vector<double> costs[] = {{1, 1.3, 1}, {0.2, 1, 1.25, 5}};
  const std::vector<double> chances[] = {{0.5, 0.3, 0.2}, {0.1, 0.2, 0.3, 0.4}};
  throughput::Ranking<double> ranking(hand);
  for (const int side : {0, 1}) ranking.sides[side] = {costs[side], chances[side], chances[side]};
  if (hand.detours == 0) ranking.sides[1] = {};
  const double least_cost = ranking.choose(noise);

  constexpr int deals = 40000;
  Random random(9);
  double wins[2][4] = {};
  double dealt_cost = 0;
  for (int deal = 0; deal < deals; ++deal) {
    double least = HUGE_VAL, least_noisy = HUGE_VAL;
    double* winner = &wins[0][0];
    for (std::uint32_t card = 0; card < hand.minimal + hand.detours; ++card) {
      const int side = card < hand.minimal ? 0 : 1;
      std::size_t path = 0;
      for (double place = random.unit(); (place -= chances[side][path]) > 1e-12;) ++path;
      const double noisy = costs[side][path] + noise * random.unit();
      if (noisy < least_noisy) winner = &wins[side][path];
      least_noisy = std::min(least_noisy, noisy);
      least = std::min(least, costs[side][path]);
    }
    *winner += 1.0 / deals;
    dealt_cost += least / deals;
  }
  CHECK(least_cost == doctest::Approx(dealt_cost).epsilon(0.005));
  double total = 0;
  for (const int side : {0, 1}) {
    for (std::size_t path = 0; path < ranking.sides[side].size(); ++path) {
      CHECK(std::abs(ranking.sides[side].shares[path] - wins[side][path]) < 0.01);
      total += ranking.sides[side].shares[path];
    }
  }
  CHECK(total == doctest::Approx(1).epsilon(1e-12));
}

TEST_CASE("each path's share is that of the hands that it wins") {
  for (const routing::Hand hand : {routing::Hand{1, 1}, {1, 0}, {3, 0}, {1, 4}, {2, 3}}) {
    for (const double noise : {0.001, 0.5}) check_against_dealing(hand, noise);
  }
}

TEST_CASE("the smoothed method brackets the optimum of the LP of every hand, and its splits make its loads") {
  for (const auto& [network, routing] : {std::pair("dragonfly:p=2,a=4,h=2", "ugal"),
                                         {"dragonfly:p=2,a=3,h=2,g=4,global=0.5", "ugal:minimal=2"},
                                         {"dragonfly:p=2,a=4,h=2,g=5", "ugal:via=groups,valiant=2"},
                                         {"dragonfly:p=2,a=2,h=2,g=2", "ugal"},
                                         {"torus:4x3,p=3,remove-links=0-1", "ugal:max-hops=3.5"},
                                         {"leafspine:leaves=5,spines=3,p=5,remove-links=0-5", "ugal"}}) {
    const Topology topology = make_topology(network);
    const Demand demand = make_traffic(topology, "permutation");
    const ThroughputOptions options{.routing = routing, .model = Model::draw, .gap = 0};
    INFO(topology.parts().name, " ", options.routing.spec());
    const double optimum = 1 / *solve_throughput(topology, demand, options).fabric_throughput;
    const throughput::Problem problem = throughput::make_problem(topology, demand, options);
    const auto program = throughput::smoothed_draw(problem.paths, problem.traffic.flows());
    const lp::SmoothedSolution found = lp::solve_smoothed(*program, {.gap = 0.002}, Deadline({}));
    CHECK(found.certificate.closes(0.002));
    CHECK(found.certificate.lower_bound <= optimum * (1 + 1e-7));
    CHECK(found.certificate.max_utilisation >= optimum * (1 - 1e-7));

    std::vector<double> loads = found.response.loads;
    const auto splits = throughput::make_splits(problem.paths, program, found.choice);
    for (std::size_t flow = 0; flow < splits->flows().size(); ++flow) {
      for (const ChancePath& path : splits->paths(flow)) {
        for (const ChannelId channel : path.channels) loads[channel] -= splits->flows()[flow].rate * path.chance;
      }
    }
    CHECK(std::ranges::all_of(loads, [](double left) { return std::abs(left) < 1e-8; }));
  }
}

TEST_CASE("in a tree, merged legs give the cost and the loads of every hand dealt in turn") {
  const Topology topology = make_topology("fattree:k=4,n=3,remove-links=0-16");
  const Demand demand = make_traffic(topology, "permutation");
  const throughput::Problem problem = throughput::make_problem(topology, demand, {.model = Model::draw});
  std::vector<Flow> flows = problem.traffic.flows();
  flows.resize(8);
  REQUIRE(throughput::LegTable(problem.paths, flows).has_many_legs());
  // Many paths tie, and many are too dear to win.
  lp::NoisyChoice choice{.noise = 0.3};
  for (std::size_t id = 0; id < topology.channels().size(); ++id) choice.weights.push_back(mixed(id) % 4 * 0.25);
  const auto cost_of = [&](const ChancePath& path) {
    double cost = 0;
    for (const ChannelId channel : path.channels) cost += choice.weights[channel];
    return cost;
  };
  const auto program = throughput::smoothed_draw(problem.paths, flows);
  lp::SmoothedProgram::Response response = program->respond(choice, true);
  const auto splits = throughput::make_splits(problem.paths, program, choice);
  double least_cost = 0;
  for (std::size_t index = 0; index < flows.size(); ++index) {
    std::vector<ChancePath> minimal, detours;
    problem.paths.minimal().list(flows[index].source, flows[index].destination, minimal);
    throughput::list_detours(problem.paths, flows[index], detours);
    for (const ChancePath& one : minimal) {
      for (const ChancePath& other : detours)
        least_cost += flows[index].rate * one.chance * other.chance * std::min(cost_of(one), cost_of(other));
    }
    for (const ChancePath& path : splits->paths(index)) {
      for (const ChannelId channel : path.channels) response.loads[channel] -= flows[index].rate * path.chance;
    }
  }
  CHECK(response.least_cost == doctest::Approx(least_cost).epsilon(1e-9));
  CHECK(std::ranges::all_of(response.loads, [](double left) { return std::abs(left) < 1e-9; }));
  CHECK(response.minimal_fraction < 0.99);
}

TEST_CASE("draw without hands gives the same answer on any number of threads") {
  const std::string question = "throughput dragonfly:p=4,a=8,h=4 --traffic permutation --model draw --gap 0.01 --json";
  const Ran one = run(question + " --threads 1");
  CHECK(one.text("solver") == "smoothed-dual");
  CHECK(one.out == run(question + " --threads 2").out);
}

}  // namespace
}  // namespace loadline::test
