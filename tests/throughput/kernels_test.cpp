#include <cmath>

// The matrix-free products against columns that are written out.
#include "routing/paths.hpp"
#include "support/support.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/kernels/kernel_maker.hpp"
#include "throughput/oblivious.hpp"
#include "throughput/problem.hpp"
#include "topology/reach.hpp"

namespace loadline::test {
namespace {

template <class Real>
double largest_difference(const std::vector<Real>& found, const std::vector<double>& expected) {
  double largest = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    const double difference = std::abs(found[at] - expected[at]) / (1 + expected[at]);
    if (!(difference <= largest)) largest = difference;
  }
  return largest;
}

template <class Real>
void check_products(lp::Program& program, double tolerance) {
  Random random(3);
  std::vector<Real> weights(program.rows());
  std::vector<Real> amounts(program.columns());
  for (Real& weight : weights) weight = random.unit();
  for (Real& amount : amounts) amount = random.below(3) == 0 ? 0 : random.unit();
  std::vector<double> expected_costs(program.columns());
  std::vector<double> expected_loads(program.rows());
  for (std::size_t group = 0; group < program.groups(); ++group) {
    std::size_t index = program.first()[group];
    for (const lp::Column& column : program.expand(group)) {
      for (const lp::Entry& entry : column) {
        expected_costs[index] += entry.times * weights[entry.row];
        expected_loads[entry.row] += entry.times * amounts[index];
      }
      ++index;
    }
  }
  std::vector<Real> costs(program.columns());
  std::vector<Real> loads(program.rows());
  // Twice, because the kernels keep scratch space.
  for (int round = 0; round < 2; ++round) {
    program.price(weights, costs);
    program.load(amounts, loads);
    CHECK(largest_difference(costs, expected_costs) < tolerance);
    CHECK(largest_difference(loads, expected_loads) < tolerance);
  }
}

}  // namespace

TEST_CASE("each family's kernel and the general one match the spelled columns") {
  for (const std::string network : {"dragonfly:p=2,a=4,h=2",
                                    "dragonfly:p=2,a=4,h=2,arrangement=relative",
                                    "dragonfly:p=2,a=5,h=2,arrangement=circulant",
                                    "dragonfly:p=2,a=4,h=2,g=4",
                                    "dragonfly:p=2,a=4,h=3,g=3",
                                    "dragonfly:p=2,a=1,h=5",
                                    "dragonfly:p=3,a=2,h=3",
                                    "dragonfly:p=2,a=4,h=2,fail-links=0.05",
                                    "torus:9x4x2",
                                    "torus:17",
                                    "torus:1x5x3",
                                    "torus:4x5,directed=true",
                                    "torus:8x6,fail-links=0.05",
                                    "mesh:10x3x2",
                                    "hyperx:4x3x3",
                                    "slimfly:q=5,p=2",
                                    "slimfly:q=7,p=2",
                                    "slimfly:q=8,p=1",
                                    "slimfly:q=5,p=2,fail-links=0.05",
                                    "polarfly:q=7,p=2",
                                    "fattree:k=3,n=3",
                                    "dragonfly:p=3,a=6,h=3",
                                    "dragonfly:p=1,a=6,h=3,g=7,arrangement=relative",
                                    "dragonfly:p=2,a=6,h=3,remove-links=0-1+7-8",
                                    "dragonfly:p=1,a=6,h=3,g=7,fail-links=0.02",
                                    "dragonfly:p=2,a=4,h=3,g=5,fail-links=0.3",
                                    "torus:6x4x4,remove-links=0-1",
                                    "torus:40,remove-links=3-4",
                                    "torus:4x5,directed=true,remove-links=0-1",
                                    "mesh:12x5,fail-links=0.03",
                                    "hyperx:4x3x3,fail-links=0.03",
                                    "slimfly:q=7,p=1,fail-links=0.01",
                                    "fattree:k=2,n=5,fail-links=0.03",
                                    "clos:radix=8,terminals=100,fail-links=0.05",
                                    "dragonfly+:p=2,leaves=4,spines=2,h=4,g=5",
                                    "jellyfish:routers=50,degree=3,p=2"}) {
    const Topology topology = make_topology(network);
    const throughput::Problem problem = throughput::make_problem(topology, make_traffic(topology, "permutation"), {});
    for (const Model model : {Model::m3, Model::m5}) {
      for (const throughput::KernelChoice kernel :
           {throughput::KernelChoice::best, throughput::KernelChoice::general}) {
        CAPTURE(network);
        CAPTURE(static_cast<int>(model));
        CAPTURE(static_cast<int>(kernel));
        const auto program = throughput::bundle_program(problem.paths, problem.traffic.flows(),
                                                        throughput::bundling_of(problem.paths, model), kernel);
        check_products<double>(*program, 1e-11);
        check_products<float>(*program, 1e-4);
      }
    }
  }
}

TEST_CASE("the kernels serve Valiant paths through groups and with a limit on hops") {
  for (const auto& [network, routing] : {std::pair("dragonfly:p=2,a=4,h=2,g=5", "ugal:via=groups"),
                                         {"dragonfly:p=2,a=4,h=2,arrangement=relative", "ugal:via=groups,max-hops=4.5"},
                                         {"dragonfly:p=2,a=4,h=2", "ugal:max-hops=4.5"},
                                         {"torus:5x4", "ugal:max-hops=4.25"},
                                         {"slimfly:q=5,p=2", "ugal:max-hops=3.5"},
                                         {"torus:5x4,fail-links=0.05", "ugal:max-hops=3"}}) {
    const Topology topology = make_topology(network);
    const throughput::Problem problem =
        throughput::make_problem(topology, make_traffic(topology, "permutation"), {.routing = routing});
    INFO(topology.parts().name, " ", problem.paths.algorithm().spec);
    for (const Model model : {Model::m3, Model::m5})
      check_products<double>(*throughput::make_program(problem.paths, problem.traffic.flows(), model), 1e-11);
  }
}

TEST_CASE("the kernels serve other minimal sets, and networks that failures have cut") {
  for (const auto& [network, minimal] : {std::pair("dragonfly:p=1,a=4,h=2", "shortest"),
                                         {"mesh:16x3", "shortest"},
                                         {"torus:5x4", "ksp:k=3"},
                                         {"torus:30", "ksp:k=2"},
                                         {"torus:6x6,remove-routers=7", "auto"},
                                         {"torus:24,remove-links=3-4+15-16", "auto"},
                                         {"torus:3x6,directed=true,remove-links=0-1+0-3", "auto"},
                                         {"dragonfly:p=1,a=6,h=3,remove-routers=8", "auto"},
                                         {"slimfly:q=7,p=1,remove-routers=3", "auto"},
                                         {"fattree:k=3,n=3,remove-routers=2+10", "auto"}}) {
    const Topology topology = make_topology(network);
    const routing::Paths paths(topology, Routing::ugal, minimal);
    INFO(topology.parts().name, " ", paths.minimal_set().spec());
    loadline::topology::Reach reach(topology);
    Random random(5);
    // One maker for two sets of flows.
    throughput::KernelMaker kernels{throughput::Legs(paths)};
    for (const Model model : {Model::m3, Model::m5}) {
      std::vector<Flow> flows;
      for (const Terminal& to : topology.terminals()) {
        const RouterId from = topology.terminals()[random.below(topology.terminals().size())].router;
        const bool is_new = flows.empty() || flows.back().destination != to.router;
        if (is_new && from != to.router && reach.connects(from, to.router)) flows.push_back({from, to.router, 1});
      }
      for (const auto choice : {throughput::KernelChoice::best, throughput::KernelChoice::general}) {
        const auto program = throughput::bundle_program(kernels, flows, throughput::bundling_of(paths, model), choice);
        check_products<double>(*program, 1e-11);
        check_products<float>(*program, 1e-4);
      }
    }
  }
}

TEST_CASE("the short cuts to oblivious loads match the listed paths") {
  for (const auto& [network, pattern, spec] : {std::tuple("torus:4x3x2", "uniform", "rlb"),
                                               {"torus:5x4", "permutation:fraction=0.5", "rlb"},
                                               {"torus:4x3,directed=true", "uniform", "romm"},
                                               {"dragonfly:p=1,a=6,h=3", "permutation", "valiant"},
                                               {"clos:radix=8,terminals=100,fail-links=0.05", "permutation", "min"},
                                               {"jellyfish:routers=40,degree=4,p=1", "permutation", "valiant"},
                                               {"torus:9x8,fail-links=0.05", "permutation", "min"}}) {
    const Topology topology = make_topology(network);
    const throughput::Problem problem =
        throughput::make_problem(topology, make_traffic(topology, pattern), {.routing = spec});
    INFO(topology.parts().name, " ", problem.paths.algorithm().spec);
    const routing::Side side = problem.paths.drawn_side();
    std::vector<double> expected(topology.channels().size());
    std::vector<ChancePath> listed;
    for (const Flow& flow : problem.traffic.flows()) {
      problem.paths.set(side).list(flow.source, flow.destination, listed);
      for (const ChancePath& path : listed) {
        for (const ChannelId channel : path.channels) expected[channel] += flow.rate * path.chance;
      }
    }
    CHECK(largest_difference(throughput::oblivious_loads(problem.paths, side, problem.traffic).loads, expected) <
          1e-11);
  }
}

TEST_CASE("a tapered tree is settled by its leaves' channels, as the LP finds") {
  const Topology topology = make_topology("clos:radix=30,terminals=6000,taper=2");
  const Demand demand = make_traffic(topology, "permutation");
  const Throughput settled = solve_throughput(topology, demand);
  CHECK(settled.solver == "minimal-bound");
  CHECK(*settled.upper_bound == doctest::Approx(0.5));
  const Throughput solved = solve_throughput(topology, demand, {.solver = Solver::first_order, .gap = 0.02});
  CHECK(*solved.fabric_throughput <= *settled.upper_bound * (1 + 1e-9));
  CHECK(*solved.upper_bound >= *settled.fabric_throughput * (1 - 1e-9));
}

}  // namespace loadline::test
