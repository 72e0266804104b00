// Answers and their certificates, against closed forms and an LP of listed paths.
#include <numeric>

#include "support/support.hpp"
#include "throughput/reference.hpp"

namespace loadline::test {
namespace {

double fabric_of(const std::string& arguments) {
  return run("throughput " + arguments + " --gap 0 --json").number("fabric_throughput");
}

void check_certificates(const Topology& topology, const ReferenceLp& reference, const Throughput& result) {
  for (ChannelId id = 0; id < result.loads.size(); ++id)
    REQUIRE(result.loads[id] * *result.fabric_throughput <= topology.channels()[id].capacity * (1 + 1e-9));
  CHECK(reference.can_route_within(result.loads));
  CHECK(reference.bound(result.prices) == doctest::Approx(*result.upper_bound).epsilon(1e-8));
}

void check_against_listing(const Topology& topology, const Demand& demand, ThroughputOptions options) {
  const ReferenceLp reference(topology, demand, options);
  const double optimum = reference.optimum();
  for (const Solver solver : {Solver::clp, Solver::first_order}) {
    CAPTURE(static_cast<int>(solver));
    options.solver = solver;
    options.gap = 0;
    const Throughput exact = solve_throughput(topology, demand, options);
    CHECK(!exact.stopped);
    CHECK(*exact.fabric_throughput == doctest::Approx(optimum).epsilon(1e-7));
    CHECK(*exact.upper_bound == doctest::Approx(optimum).epsilon(1e-7));
  }
  options.gap = 0.003;
  const Throughput rough = solve_throughput(topology, demand, options);
  CHECK(*rough.upper_bound <= *rough.fabric_throughput * (1 + options.gap));
  check_certificates(topology, reference, rough);
}

}  // namespace

TEST_CASE("closed forms") {
  const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-7); };
  CHECK(fabric_of("torus:12x12 --routing min") == near(8.0 / 12));
  CHECK(fabric_of("mesh:6x6 --routing min") == near(4.0 / 6));
  CHECK(fabric_of("torus:12x12 --traffic permutation --routing valiant") == near(4.0 / 12));
  CHECK(fabric_of("torus:16 --traffic tornado --routing min") == near(1.0 / 7));
  // A share x goes 7 hops one way and the rest 9 the other: 7x = 9(1 - x).
  CHECK(fabric_of("torus:16 --traffic tornado --routing optimal") == near(16.0 / 63));
  // A group's 18 terminals share one direct global link; each of the other 17 carries two legs.
  CHECK(fabric_of("dragonfly:p=3,a=6,h=3 --traffic adversarial --routing min") == near(1.0 / 18));
  CHECK(fabric_of("dragonfly:p=3,a=6,h=3,local=10 --traffic adversarial") == near((1 + 17.0 / 2) / 18));
  // Each router has 7 neighbours at one hop and 42 at two, and 7 channels out.
  CHECK(fabric_of("slimfly:q=5,p=4 --routing ugal") == near(7 / (4 * (7 + 2 * 42) / 50.0)));
}

TEST_CASE("every routing and model matches the LP of listed paths on each kind of network") {
  const std::vector<std::tuple<std::string, std::string, MinimalSet>> cases = {
      {"torus:4x3", "permutation", MinimalSet::dor},
      {"torus:2x4", "permutation:seed=2", MinimalSet::shortest},
      {"mesh:3x3,p=2", "permutation", MinimalSet::dor},
      {"dragonfly:p=1,a=3,h=1,local=0.5", "permutation:seed=3", MinimalSet::hierarchical},
      {"dragonfly:p=2,a=2,h=2,g=3", "adversarial", MinimalSet::hierarchical},
      {"dragonfly:p=2,a=3,h=1,g=2", "permutation", MinimalSet::hierarchical},
      {"dragonfly:p=1,a=3,h=1,fail-links=0.1", "permutation", MinimalSet::hierarchical},
      {"leafspine:leaves=4,spines=2,p=3", "hotspot:fraction=0.2", MinimalSet::shortest}};
  for (const auto& [network, pattern, set] : cases) {
    const Topology topology = make_topology(network);
    const Demand demand = make_traffic(topology, pattern);
    for (const NamedOptions& named : every_listed_routing(set)) {
      const std::string label = topology.parts().name + " " + named.name;
      CAPTURE(label);
      check_against_listing(topology, demand, named.options);
    }
  }
}

TEST_CASE("every routing and model matches the LP of listed paths on random networks") {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    const Topology topology = random_network(random, 7);
    const Demand demand = random_matrix(random, topology);
    std::vector<NamedOptions> all = every_listed_routing(MinimalSet::shortest);
    all.push_back({"optimal", {.routing = Routing::optimal, .minimal = MinimalSet::shortest}});
    for (const NamedOptions& named : all) {
      CAPTURE(seed);
      CAPTURE(named.name);
      check_against_listing(topology, demand, named.options);
    }
  }
}

TEST_CASE("fewest hops gives the least total load at the throughput") {
  const Topology topology = make_topology("torus:4x4,p=3");
  const Demand demand = make_traffic(topology, "permutation");
  for (const Model model : {Model::m0, Model::m3, Model::m5}) {
    ThroughputOptions options{.minimal = MinimalSet::dor, .model = model, .gap = 0, .fewest_hops = true};
    const ReferenceLp reference(topology, demand, options);
    const Throughput exact = solve_throughput(topology, demand, options);
    CHECK(exact.mean_hops * 48 == doctest::Approx(reference.least_load(exact.throughput)).epsilon(1e-5));

    options.solver = Solver::first_order;
    options.gap = 0.001;
    const Throughput rough = solve_throughput(topology, demand, options);
    CHECK(*rough.upper_bound <= *rough.fabric_throughput * 1.001);
    CHECK(rough.mean_hops * 48 == doctest::Approx(reference.least_load(rough.throughput)).epsilon(0.005));
  }
}

TEST_CASE("generated paths close the gap without CLP, and fewest hops keeps the throughput") {
  for (const std::string arguments :
       {"torus:8x8 --traffic transpose --model 0", "torus:8x8 --traffic bit-reversal --routing optimal",
        "polarfly:q=4 --traffic adversarial --routing optimal", "hypercube:n=5 --traffic permutation:seed=37 --model 0",
        "slimfly:q=3 --traffic many-to-one:size=4 --routing optimal"}) {
    CAPTURE(arguments);
    const Ran rough = run("throughput " + arguments + " --fewest-hops --json");
    const Ran exact = run("throughput " + arguments + " --fewest-hops --json --gap 0");
    CHECK(rough.exit == 0);
    CHECK(rough.text("solver") == "first-order");
    CHECK(rough.number("lower_bound") >= exact.number("lower_bound") / 1.001);
    CHECK(rough.number("mean_hops") <= exact.number("mean_hops") * 1.004);
    if (rough.text("limited_by") == "fabric") CHECK(rough.number("bottleneck_count") > 0);
  }
}

TEST_CASE("fewest hops describes minimal routing where that is enough") {
  for (const std::string network : {"slimfly:q=5", "torus:8x8"})
    CHECK(run("throughput " + network + " --fewest-hops --gap 0 --json").number("minimal_fraction") == 1);
}

TEST_CASE("the minimal fraction is that of the routing found") {
  // Of 18 terminals' traffic, the one direct link carries 1 and the other 17 global links 17/2.
  const Ran ran = run("throughput dragonfly:p=3,a=6,h=3,local=10 --traffic adversarial --gap 0 --json");
  CHECK(ran.number("minimal_fraction") == doctest::Approx(1 / 9.5));
}

TEST_CASE("the terminals limit the throughput where the fabric does not") {
  const Ran hot = run("throughput hyperx:4x4 --traffic hotspot:fraction=1 --json");
  CHECK(hot.number("throughput") == doctest::Approx(1.0 / 16));
  CHECK(hot.text("limited_by") == "ejection");
  const Ran local = run("throughput torus:4,p=2 --traffic shift:by=0 --json");
  CHECK(local.number("throughput") == 1);
  CHECK(local.text("fabric_throughput") == "null");
}

}  // namespace loadline::test
