// Every routing, and the manual's example of a new one, through every engine that it claims.
#include <fmt/core.h>

#include <cmath>

#include "core/input.hpp"
#include "routing/paths.hpp"
#include "support/support.hpp"

namespace loadline::routing {
Definition o1turn_routing();
}  // namespace loadline::routing

namespace loadline::test {
namespace {

void add_example_routing() {
  if (routing::routing_names().back() != "o1turn") routing::definitions().push_back(routing::o1turn_routing());
}

void check_solved(const std::string& question, const routing::Algorithm& algorithm, double optimal) {
  const Ran solved = run("throughput " + question);
  REQUIRE(solved.exit == (algorithm.has_lp() ? 0 : 2));
  if (!algorithm.has_lp()) return;
  CHECK(solved.number("lower_bound") > 0);
  CHECK(solved.number("lower_bound") <= optimal * (1 + 1e-9));
  const Ran explained = run("explain " + question + " --show channels,proof,flow");
  CHECK(explained.number("fabric_throughput") == doctest::Approx(solved.number("lower_bound")).epsilon(2e-3));
  const Scratch scratch;
  CHECK(run("picture " + question + " --show flow --out " + scratch.path("flow.svg")).exit == 0);
  CHECK(contains(read_file(scratch.path("flow.svg")), "<svg"));
}

void check_simulated(const std::string& question, const routing::Algorithm& algorithm, double optimal) {
  const Ran light = run("simulate " + question + " --load 0.1 --warmup-cycles 200 --cycles 4000");
  REQUIRE(light.exit == (algorithm.has_router() ? 0 : 2));
  if (!algorithm.has_router()) return;
  CHECK(light.text("status") == "stable");
  const std::string fewest_vcs = " --router wormhole --packet-flits 4 --vcs " + light.text("vcs_needed");
  const Ran overload = run("simulate " + question + fewest_vcs + " --load 1 --warmup-cycles 0 --cycles 2500");
  CHECK(overload.text("status") != "deadlock");
  CHECK(overload.number("accepted") > 0.02 * optimal);
  if (!algorithm.is_oblivious()) return;
  const Ran solved = run("throughput " + question);
  CHECK(light.number("mean_hops") == doctest::Approx(solved.number("mean_hops")).epsilon(0.03));
  CHECK(std::abs(light.number("minimal_fraction") - solved.number("minimal_fraction")) < 0.03);
  const Ran modelled = run("latency " + question + " --load 0.1 --router ideal");
  CHECK(modelled.number("latency") == doctest::Approx(light.number("latency")).epsilon(0.05));
}

TEST_CASE("every routing works in every engine that it claims, and is refused by the others") {
  add_example_routing();
  for (const std::string network :
       {"torus:4x3,p=2", "mesh:3x3,p=2", "hyperx:3x3,p=3", "dragonfly:p=2,a=3,h=2,g=4", "dragonfly+:p=2,leaves=2,h=2",
        "torus:4x3,p=2,remove-links=0-1", "docs/examples/cluster.ibnetdiscover,capacity=none"}) {
    const Topology topology = make_topology(network);
    const std::string workload = network + " --json --traffic permutation --routing ";
    const double optimal = run("throughput " + workload + "optimal").number("upper_bound");
    for (const routing::Definition& definition : routing::definitions()) {
      INFO(definition.name, " on ", network);
      const std::string spec =
          definition.name + (definition.name == "tables" ? ":path=docs/examples/cluster.lfts" : "");
      const routing::Algorithm algorithm = Routing(spec).algorithm();
      const std::string question = workload + spec;
      if (!algorithm.applies_to(topology)) {
        CHECK(contains(run((algorithm.has_lp() ? "throughput " : "simulate ") + question).err,
                       definition.networks.description));
        continue;
      }
      check_solved(question, algorithm, optimal);
      check_simulated(question, algorithm, optimal);
      const std::string routed = fmt::format("{} --json --routing {}", network, spec);
      const Ran audited = run("paths " + routed);
      CHECK(audited.number("delivered") == audited.number("pairs"));
      if (algorithm.has_lp()) {
        CHECK(run("rates " + routed + " --job permutation").number("jobs/0/throughput") ==
              doctest::Approx(run("throughput " + question).number("throughput")).epsilon(2e-3));
      }
      CHECK(run("collective time " + routed + " --op allgather --algorithm ring --bytes 64K").number("seconds") > 0);
      if (!algorithm.is_oblivious()) continue;
      CHECK(run("rates " + question).number("least") ==
            doctest::Approx(run("throughput " + question).number("throughput")));
      CHECK(run("throughput " + routed + " --traffic worst-case").number("lower_bound") <=
            run("throughput " + question).number("lower_bound") * (1 + 1e-9));
    }
  }
}

TEST_CASE("the manual's example routing has its known throughput") {
  add_example_routing();
  // Half of the transpose takes each order, and the two halves share no channel.
  const std::string question = " mesh:4x4 --json --traffic transpose --routing o1turn";
  CHECK(run("throughput" + question).number("throughput") == doctest::Approx(2.0 / 3));
  CHECK(std::abs(run("check" + question + " --warmup-cycles 1000 --cycles 6000").number("error")) < 0.05);
}

TEST_CASE("a Valiant path with no intermediate is minimal in the LP and in the simulator") {
  const std::string question = " dragonfly:p=1,a=2,h=1,g=2 --traffic adversarial --routing valiant --json";
  CHECK(run("throughput" + question).number("minimal_fraction") == 1);
  CHECK(run("simulate" + question + " --load 0.2 --cycles 500").number("minimal_fraction") == 1);
}

TEST_CASE("only optimal is called a bound on a routing that has no LP") {
  const std::string message = run("throughput dragonfly:p=1,a=2,h=1 --routing par").err;
  CHECK(contains(message, "bound it with optimal"));
}

}  // namespace
}  // namespace loadline::test
