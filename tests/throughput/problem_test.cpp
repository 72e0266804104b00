#include <fmt/format.h>

#include <cmath>

#include "loadline/throughput_problem.hpp"
#include "support/support.hpp"
#include "throughput/network_solver.hpp"
#include "throughput/reference.hpp"
#include "topology/reach.hpp"

namespace loadline::test {
namespace {

void check_overlap(const Throughput& warm, const Throughput& cold, double gap) {
  REQUIRE(warm.termination == Termination::gap_closed);
  CHECK(*warm.upper_bound <= *warm.fabric_throughput * (1 + gap + 1e-6));
  CHECK(*warm.fabric_throughput <= *cold.upper_bound * (1 + 1e-9));
  CHECK(*cold.fabric_throughput <= *warm.upper_bound * (1 + 1e-9));
}

/// One of: a capacity changes a little or a lot, a link fails or comes back, or the traffic changes.
void change_at_random(ThroughputProblem& problem, const Topology& intact, Random& random) {
  const ChannelId channel[] = {static_cast<ChannelId>(random.below(intact.channels().size()))};
  switch (random.below(5)) {
    case 0:
      return problem.set_capacity(channel[0], problem.capacity(channel[0]) * 0.99);
    case 1:
      return problem.set_capacity(channel[0], 0.3 + 2 * random.unit());
    case 2:
      return problem.restore();
    case 3:
      return problem.set_demand(make_traffic(intact, fmt::format("permutation:seed={}", random.below(99))));
    default:
      problem.fail(channel);
      if (topology::Reach(problem.network()).islands() > 1) problem.restore(channel);
  }
}

}  // namespace

TEST_CASE("after any changes, the bounds of a warm solve overlap those of a cold one") {
  const std::pair<const char*, ThroughputOptions> cases[] = {
      {"dragonfly:p=2,a=4,h=2", {.model = Model::m3}},
      {"dragonfly:p=2,a=4,h=2", {.model = Model::m5, .gap = 0}},
      {"dragonfly:p=3,a=6,h=3", {.model = Model::draw, .gap = 0.005}},
      {"slimfly:q=3", {.model = Model::draw, .fewest_hops = true, .keep_splits = true}},
      {"jellyfish:routers=24,degree=4,p=2", {.model = Model::m0, .gap = 0.005, .fewest_hops = true}},
      {"torus:4x4,p=2", {.routing = Routing::optimal, .gap = 0.005, .keep_splits = true}},
      {"hyperx:3x3,p=3,remove-links=0-1", {.routing = Routing::valiant}},
      {"fattree:k=3,n=2", {.routing = "ecmp"}}};
  Random random(1);
  for (const auto& one : cases) {
    const std::string spec = one.first;
    const ThroughputOptions& options = one.second;
    const Topology intact = make_topology(spec);
    ThroughputProblem problem(intact, make_traffic(intact, "permutation"), options);
    for (int change = 0; change < 7; ++change) {
      INFO(spec, ", after ", change, " changes");
      const Throughput warm = problem.solve();
      check_overlap(warm, solve_throughput(problem.network(), problem.demand(), options), options.gap);
      CHECK(problem.bound(warm.prices) == doctest::Approx(*warm.upper_bound).epsilon(1e-6));
      for (ChannelId id = 0; id < warm.loads.size(); ++id)
        REQUIRE(warm.loads[id] * warm.throughput <= problem.capacity(id) * (1 + options.gap + 1e-6));
      change_at_random(problem, intact, random);
    }
  }
}

TEST_CASE("a failed link changes the paths as remove-links does, and keeps every channel's id") {
  const Topology ring = make_topology("torus:6");
  ThroughputProblem problem(ring, make_traffic(ring, "shift:by=1"), {.routing = Routing::min, .fabric_only = true});
  const auto to_1 = *std::ranges::find(ring.channels_from(0), 1, [&](ChannelId id) { return ring.channels()[id].to; });
  problem.fail(std::vector{to_1});
  CHECK(problem.network().channels().size() == 10);
  const Throughput damaged = problem.solve();
  // The flow from 0 to 1 now goes five hops the other way round.
  for (ChannelId id = 0; id < ring.channels().size(); ++id) {
    const Channel& channel = ring.channels()[id];
    CHECK(damaged.loads[id] == (channel.from + channel.to == 1 ? 0 : 1));
  }
  CHECK(std::ranges::count(damaged.bottlenecks, to_1) == 0);
  problem.fail_router(3);
  CHECK(contains(refusal([&] { problem.solve(); }), "not connected"));
  problem.restore();
  CHECK(problem.solve().mean_hops == 1);
}

TEST_CASE("any prices bound the throughput as they do in the reference LP") {
  Random random(2);
  const Topology network = random_network(random, 6);
  const Demand demand = random_matrix(random, network);
  for (const NamedOptions& named : every_listed_routing(MinimalSet::shortest)) {
    const ThroughputOptions& options = named.options;
    INFO(named.name);
    std::vector<double> prices(network.channels().size());
    for (double& price : prices) price = random.unit();
    CHECK(ThroughputProblem(network, demand, options).bound(prices) ==
          doctest::Approx(ReferenceLp(network, demand, options).bound(prices)));
  }
}

TEST_CASE("a solve ends once a threshold is decided, and a repeated solve takes no steps") {
  const Topology network = make_topology("dragonfly:p=3,a=6,h=3");
  const Demand demand = make_traffic(network, "permutation");
  for (const Model model : {Model::m3, Model::draw}) {
    ThroughputProblem problem(network, demand, {.model = model});
    const Throughput above = ThroughputProblem(problem).solve({.stop_if_above = 0.5});
    const Throughput below = ThroughputProblem(problem).solve({.stop_if_below = 0.75});
    const Throughput full = problem.solve({.stop_if_above = 0.75, .stop_if_below = 0.5});
    CHECK(full.termination == Termination::gap_closed);
    CHECK(*above.fabric_throughput > 0.5);
    CHECK(*below.upper_bound < 0.75);
    for (const Throughput& early : {above, below}) {
      CHECK(early.termination == Termination::threshold);
      CHECK(!early.stopped);
      CHECK(early.bottlenecks.empty());
      CHECK(early.iterations < full.iterations);
    }
    CHECK(ThroughputProblem(problem).solve().iterations <= (model == Model::draw ? full.iterations / 3 : 0));
  }
}

TEST_CASE("splits stay valid while their problem is solved again") {
  const Topology network = make_topology("torus:4x4");
  ThroughputProblem problem(network, make_traffic(network, "tornado"),
                            {.routing = Routing::optimal, .keep_splits = true});
  const Throughput first = problem.solve();
  const std::vector<double> before = first.splits->costs(first.prices);
  problem.set_capacity(0, 0.1);
  CHECK(problem.solve().throughput < first.throughput + 1e-9);
  CHECK(first.splits->costs(first.prices) == before);
}

TEST_CASE("a problem refuses bad changes, and can be solved again after a stop") {
  const Topology network = make_topology("dragonfly:p=2,a=4,h=2");
  ThroughputProblem problem(network, make_traffic(network, "permutation"), {.model = Model::m3});
  CHECK(contains(refusal([&] { problem.set_capacity(9999, 1); }), "no channel 9999"));
  CHECK(contains(refusal([&] { problem.set_capacity(0, NAN); }), "positive"));
  CHECK(contains(refusal([&] { problem.fail_router(36); }), "no router 36"));
  CHECK(contains(refusal([&] { problem.set_demand(Demand(2, {{0, 1, 1}})); }), "2 terminals"));
  CHECK(contains(refusal([&] { problem.bound(std::vector{1.0}); }), "one for each"));
  CHECK(contains(refusal([&] { problem.solve({.gap = -1}); }), "gap"));
  CHECK(problem.solve({}, {.time_limit = 0}).stopped);
  check_overlap(problem.solve(), solve_throughput(network, problem.demand(), {.model = Model::m3}), 0.001);
}

TEST_CASE("every method of the plan brackets the reference optimum of a small network") {
  const Topology network = make_topology("torus:4x4,p=3,remove-links=0-1");
  const Demand demand = make_traffic(network, "permutation:fraction=0.5");
  const ThroughputOptions options{.minimal = MinimalSet::shortest, .model = Model::m3, .gap = 0.002};
  const ReferenceLp reference(network, demand, options);
  throughput::Parameters pdhg;
  pdhg.lp.plan.small_lp_entries = 0;
  throughput::Parameters handover = pdhg;
  handover.lp.plan = {.small_lp_entries = 0, .handover_base_steps = 2, .handover_steps_per_squared_row = 0};
  throughput::Parameters working_set = pdhg;
  working_set.plan = {.dense_flows = 0, .dense_flows_per_router = 0, .working_set_flows = 0};
  working_set.working_set = {.least_added_flows = 4, .largest_share_of_flows = 1};
  throughput::Parameters outgrown = working_set;
  outgrown.working_set.most_rounds = 1;
  for (const auto& [solver_name, parameters] : {std::pair("first-order", pdhg),
                                                {"first-order+clp", handover},
                                                {"working-set+first-order", working_set},
                                                {"first-order", outgrown}}) {
    throughput::NetworkSolver solver(network, demand, options, parameters);
    const Throughput result = solver.solve(throughput::capacities_of(network), {}, {});
    CHECK(result.solver == solver_name);
    CHECK(result.termination == Termination::gap_closed);
    CHECK(*result.fabric_throughput <= reference.optimum() * (1 + 1e-7));
    CHECK(*result.upper_bound >= reference.bound(result.prices) * (1 - 1e-7));
    CHECK(1 / solver.least_cost(result.prices) == doctest::Approx(reference.bound(result.prices)));
    CHECK(reference.can_route_within(result.loads));
  }
}

TEST_CASE("only a solve of over a million paths stops at the terminals' limit, and it names no bottlenecks") {
  const Ran large = run("throughput dragonfly:p=1,a=8,h=4 --traffic permutation:fraction=0.1 --model 3 --json");
  const Ran small = run("throughput dragonfly:p=1,a=4,h=2 --traffic permutation:fraction=0.1 --model 3 --json");
  for (const Ran& ran : {small, large}) CHECK(ran.number("throughput") == 1);
  CHECK(small.text("termination") == "gap_closed");
  CHECK(small.number("bottlenecks/0/utilisation") > 0.99);
  CHECK(large.text("termination") == "terminals_limit");
  CHECK(large.number("bottleneck_count") == 0);
}

}  // namespace loadline::test
