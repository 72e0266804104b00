#include <cmath>

// The matrix-free products against columns that are written out.
#include "support/support.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/problem.hpp"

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
        throughput::make_problem(topology, make_traffic(topology, "permutation"), {.routing_spec = routing});
    INFO(topology.parts().name, " ", problem.paths.algorithm().spec);
    for (const Model model : {Model::m3, Model::m5})
      check_products<double>(*throughput::make_program(problem.paths, problem.traffic.flows(), model), 1e-11);
  }
}

}  // namespace loadline::test
