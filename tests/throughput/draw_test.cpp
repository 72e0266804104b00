// The model draw without stored candidate sets, against the LP of every set and against drawing the sets one by one.
#include "throughput/draw/draw.hpp"

#include "core/random.hpp"
#include "loadline/throughput_problem.hpp"
#include "support/support.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/leg_table.hpp"
#include "throughput/draw/ranking.hpp"

namespace loadline::test {
namespace {

struct DrawCase {
  DrawCase(const char* network, const char* routing, const char* pattern = "permutation")
      : topology(make_topology(network)),
        demand(make_traffic(topology, pattern)),
        options{.routing = routing, .model = Model::draw, .gap = 0},
        paths(topology, options),
        traffic(topology, demand),
        capacities(throughput::capacities_of(topology)),
        minimal_loads(solve_throughput(topology, demand, {.routing = Routing::min}).loads) {}

  Topology topology;
  Demand demand;
  ThroughputOptions options;
  routing::Paths paths;
  traffic::RouterTraffic traffic;
  std::vector<double> capacities, minimal_loads;
};

void check_against_drawing(routing::CandidateCounts counts, double noise) {
  const std::vector<double> costs[] = {{1, 1.3, 1}, {0.2, 1, 1.25, 5}};
  const std::vector<double> chances[] = {{0.5, 0.3, 0.2}, {0.1, 0.2, 0.3, 0.4}};
  throughput::Ranking<double> ranking(counts, {noise});
  throughput::Candidates<double>* const sides[] = {&ranking.minimal, &ranking.detours};
  for (std::size_t path = 0; path < 3; ++path) ranking.minimal.add(costs[0][path], chances[0][path]);
  ranking.start();
  for (std::size_t path = 0; path < 4 && counts.detours > 0; ++path)
    ranking.detours.add(costs[1][path], chances[1][path]);
  const double least_cost = ranking.finish(counts.detours > 0);

  constexpr int packets = 40000;
  Random random(9);
  double wins[2][4] = {};
  double drawn_cost = 0;
  for (int packet = 0; packet < packets; ++packet) {
    double least = HUGE_VAL, least_noisy = HUGE_VAL;
    double* winner = &wins[0][0];
    for (std::uint32_t candidate = 0; candidate < counts.minimal + counts.detours; ++candidate) {
      const int side = candidate < counts.minimal ? 0 : 1;
      std::size_t path = 0;
      for (double place = random.unit(); (place -= chances[side][path]) > 1e-12;) ++path;
      // Between two candidates, the ramp is the distribution of the median of three uniform numbers.
      std::array units = {random.unit(), random.unit(), random.unit()};
      if (ranking.has_two_candidates()) std::ranges::sort(units);
      const double noisy = costs[side][path] + noise * (ranking.has_two_candidates() && side == 0 ? 0.5 : units[1]);
      if (noisy < least_noisy) winner = &wins[side][path];
      least_noisy = std::min(least_noisy, noisy);
      least = std::min(least, costs[side][path]);
    }
    *winner += 1.0 / packets;
    drawn_cost += least / packets;
  }
  CHECK(least_cost == doctest::Approx(drawn_cost).epsilon(0.005));
  double total = 0;
  for (const int side : {0, 1}) {
    for (std::size_t path = 0; path < sides[side]->size; ++path) {
      CHECK(std::abs(sides[side]->shares[path] - wins[side][path]) < 0.01);
      total += sides[side]->shares[path];
    }
  }
  CHECK(total == doctest::Approx(1).epsilon(1e-12));
}

TEST_CASE("each path's share is that of the packets whose cheapest candidate it is") {
  for (const routing::CandidateCounts counts : {routing::CandidateCounts{1, 1}, {1, 0}, {3, 0}, {1, 4}, {2, 3}}) {
    for (const double noise : {0.001, 0.5}) check_against_drawing(counts, noise);
  }
}

TEST_CASE("the smoothed method's bounds hold the optimum of the listed LP, and its splits make its loads") {
  for (const auto& [network, routing] : {std::pair("dragonfly:p=2,a=4,h=2", "ugal"),
                                         {"dragonfly:p=2,a=3,h=2,g=4,global=0.5", "ugal:minimal=2"},
                                         {"dragonfly:p=2,a=4,h=2,g=5", "ugal:via=groups,valiant=2"},
                                         {"dragonfly:p=2,a=2,h=2,g=2", "ugal"},
                                         {"torus:4x3,p=3,remove-links=0-1", "ugal:max-hops=3.5"},
                                         {"leafspine:leaves=5,spines=3,p=5,remove-links=0-5", "ugal"}}) {
    const DrawCase asked(network, routing);
    INFO(asked.topology.parts().name, " ", asked.options.routing.spec());
    const double optimum = 1 / *solve_throughput(asked.topology, asked.demand, asked.options).fabric_throughput;
    // The second solve is guided by a sample that is far too small, which must cost only time.
    for (const double most_guiding_cost : {0.0, 1e9}) {
      throughput::DrawSolver solver(asked.paths, asked.traffic, asked.minimal_loads,
                                    {.sampled_crossings_per_channel = 30, .most_guiding_cost = most_guiding_cost});
      const lp::SmoothedSolution found =
          lp::solve_smoothed(solver.program(asked.capacities), {.gap = 0.002}, Deadline({}));
      CHECK(!found.stopped);
      CHECK(found.certificate.max_utilisation <= found.certificate.lower_bound * 1.002);
      CHECK(found.certificate.lower_bound <= optimum * (1 + 1e-7));
      CHECK(found.certificate.max_utilisation >= optimum * (1 - 1e-7));

      std::vector<double> loads = found.certificate.loads;
      const auto splits = solver.splits(found.choice);
      for (std::size_t flow = 0; flow < splits->flows().size(); ++flow) {
        for (const ChancePath& path : splits->paths(flow)) {
          for (const ChannelId channel : path.channels) loads[channel] -= splits->flows()[flow].rate * path.chance;
        }
      }
      CHECK(std::ranges::all_of(loads, [](double left) { return std::abs(left) < 1e-8; }));
    }
  }
}

/// Compares every minimal path with every detour.
lp::SmoothedProgram::Response every_pair_of_paths(const DrawCase& asked, const lp::NoisyChoice& choice) {
  lp::SmoothedProgram::Response expected{.loads = std::vector<double>(asked.capacities.size())};
  const auto cost_of = [&](const ChancePath& path) {
    double cost = 0;
    for (const ChannelId channel : path.channels) cost += choice.weights[channel];
    return cost;
  };
  for (const Flow& flow : asked.traffic.flows()) {
    std::vector<ChancePath> minimal, detours;
    asked.paths.minimal().list(flow.source, flow.destination, minimal);
    throughput::list_detours(asked.paths, flow, detours);
    for (const ChancePath& one : minimal) {
      for (const ChancePath& other : detours) {
        const double rate = flow.rate * one.chance * other.chance;
        const double along =
            std::clamp((cost_of(one) - cost_of(other)) / choice.noise.width + choice.noise.at_tie, 0.0, 1.0);
        const double wins = 3 * std::pow(along, 2) - 2 * std::pow(along, 3);
        expected.least_cost += rate * std::min(cost_of(one), cost_of(other));
        for (const ChannelId channel : one.channels) expected.loads[channel] += rate * (1 - wins);
        for (const ChannelId channel : other.channels) expected.loads[channel] += rate * wins;
      }
    }
  }
  return expected;
}

TEST_CASE("every draw kernel gives the cost and the loads of comparing each pair of paths") {
  for (const char* network :
       {"dragonfly:p=2,a=4,h=2", "dragonfly:p=1,a=3,h=3,arrangement=circulant", "dragonfly:p=1,a=4,h=2,g=4",
        "dragonfly:p=1,a=4,h=3,g=3", "dragonfly:p=2,a=4,h=2,fail-links=0.1", "torus:6x4",
        "fattree:k=2,n=3,remove-links=0-4", "slimfly:q=3"}) {
    const DrawCase asked(network, "ugal");
    INFO(asked.topology.parts().name);
    // Many paths tie, and many are too expensive to win.
    lp::NoisyChoice choice;
    for (std::size_t id = 0; id < asked.capacities.size(); ++id) choice.weights.push_back(mixed(id) % 4 * 0.25);
    for (const double at_tie : {0.0, 0.5, 0.8}) {
      choice.noise = {0.6, at_tie};
      const throughput::DrawQuestion question{asked.paths, asked.traffic, 1, asked.minimal_loads};
      std::vector kernels = {throughput::listed_draw(question),
                             throughput::table_draw(question, std::make_shared<throughput::LegTable>(asked.paths))};
      if (auto wiring = throughput::dragonfly_wiring(asked.paths))
        kernels.push_back(throughput::dragonfly_draw(question, *wiring));
      const auto expected = every_pair_of_paths(asked, choice);
      for (const auto& kernel : kernels) {
        // The repeat shows that an evaluation leaves nothing behind.
        for (const bool precise : {false, true, true}) {
          const lp::SmoothedProgram::Response found = kernel->respond(choice, precise);
          double error = std::abs(found.least_cost / expected.least_cost - 1);
          for (std::size_t id = 0; id < found.loads.size(); ++id)
            error = std::max(error, std::abs(found.loads[id] - expected.loads[id]));
          CHECK(error < (precise ? 1e-11 : 1e-4));
        }
      }
    }
  }
}

TEST_CASE("a sample stands in only past the limit on paths, and is as near as its error says") {
  const DrawCase asked("torus:5x5", "ugal", "permutation:fraction=0.5");
  constexpr double paths = 25 * 24 * 25;
  throughput::DrawSolver exact(asked.paths, asked.traffic, asked.minimal_loads, {.most_paths = paths});
  throughput::DrawSolver sampled(asked.paths, asked.traffic, asked.minimal_loads,
                                 {.most_paths = paths - 1, .final_crossings = 6e4});
  CHECK(!exact.is_sampled());
  REQUIRE(sampled.is_sampled());
  const lp::Certificate found =
      lp::solve_smoothed(sampled.program(asked.capacities), {.gap = 0.001}, Deadline({})).certificate;
  const double error = std::abs(sampled.least_cost_on_fresh_sample(found.point.prices) / found.lower_bound - 1);
  CHECK(error > 0);
  CHECK(error < 0.02);
  CHECK(found.lower_bound == doctest::Approx(exact.least_cost(found.point.prices)).epsilon(0.02));
}

TEST_CASE("a flow with too many paths to list is still priced") {
  const Topology tree = make_topology("clos:radix=32,terminals=1000");
  ThroughputProblem problem(tree, Demand(1000, {{0, 999, 1}}));
  // Every path leaves the first leaf, which has 16 channels, and a minimal one does so once.
  std::vector<double> prices(tree.channels().size());
  for (const ChannelId id : tree.channels_from(0)) prices[id] = 1;
  CHECK(problem.bound(prices) == doctest::Approx(16));
}

TEST_CASE("the smoothed method gives the same answer on any number of threads") {
  const std::string question = "throughput dragonfly:p=4,a=8,h=4 --traffic permutation --model draw --gap 0.01 --json";
  const Ran one = run(question + " --threads 1");
  CHECK(one.text("solver") == "smoothed-dual");
  CHECK(one.out == run(question + " --threads 2").out);
}

}  // namespace
}  // namespace loadline::test
