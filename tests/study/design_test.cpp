#include "study/design/design.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/files.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

const study::CompareOptions ranking{{.scenario = {.options = {.model = Model::draw, .gap = 0.01}}},
                                    {"permutation", "worst-case"}};

TEST_CASE("compare gives the closed forms of rings under tornado") {
  // Minimal routing carries 1/d at distance d. The optimum also sends the long way, and carries 1/d + 1/(k - d).
  const Ran ran = run("compare torus:10 torus:8 --traffic tornado --routing min --gap 0.0001 --json");
  CHECK(ran.text("results/0/topology") == "torus:8");
  CHECK(ran.number("results/0/throughput") == doctest::Approx(1.0 / 3));
  CHECK(ran.number("results/0/per_cable") == doctest::Approx(1.0 / 3));
  CHECK(ran.number("results/0/per_port") == doctest::Approx(1.0 / 9));
  CHECK(ran.number("results/0/share_of_optimal") == doctest::Approx(5.0 / 8).epsilon(0.001));
  CHECK(ran.number("results/0/seeds") == 1);
  CHECK(ran.number("results/1/rank") == 2);
  CHECK(ran.number("networks/0/diameter") == 5);
  CHECK(ran.number("networks/0/radix") == 3);
  CHECK(ran.number("networks/0/cost") == 10 * 10 + 30 + 10);
  CHECK(!contains(ran.text("notes"), "differ"));
}

TEST_CASE("compare and design rank by any routing and minimal set") {
  // With both ways round to choose from, a ring of k carries 1/d + 1/(k - d) at distance d.
  const Ran rings = run("compare torus:8 --traffic tornado --routing min-adaptive --minimal ksp:k=2 --gap 0 --json");
  CHECK(rings.number("results/0/throughput") == doctest::Approx(1.0 / 3 + 1.0 / 5));
  CHECK(rings.text("minimal") == "ksp:k=2");

  const std::string routing = " --routing valiant:max-hops=3 --minimal ksp:k=2 --json";
  const Ran design = run("design --terminals 12 --radix 6 --seeds 1 --families jellyfish" + routing);
  for (const std::string finalist : {"finalists/0/", "finalists/1/"}) {
    const std::string alone = fmt::format("throughput {}{} --traffic ", design.text(finalist + "topology"), routing);
    CHECK(design.number(finalist + "typical") == run(alone + "permutation").number("throughput"));
    CHECK(design.number(finalist + "bad_case") == run(alone + "worst-case").number("throughput"));
  }
  CHECK(run("design --terminals 12 --radix 6 --routing ugal:valiant=2 --model 3").exit == 2);
}

TEST_CASE("compare shows the spread of a random pattern over its seeds") {
  std::vector<double> alone;
  for (const std::string seed : {"7", "8", "9"}) {
    alone.push_back(run("throughput torus:12 --traffic permutation --model draw --gap 0.01 --json --seed " + seed)
                        .number("throughput"));
  }
  const Ran ran = run("compare torus:12 --traffic permutation --seeds 3 --seed 7 --json");
  CHECK(ran.number("results/0/least") == std::ranges::min(alone));
  CHECK(ran.number("results/0/most") == std::ranges::max(alone));
  CHECK(ran.number("results/0/least") < ran.number("results/0/most"));
  CHECK(ran.number("results/0/throughput") == doctest::Approx((alone[0] + alone[1] + alone[2]) / 3));
}

TEST_CASE("a mean over fewer seeds than were asked for is not ranked") {
  // The failures cut this ladder in two under some seeds.
  const std::string damage = " --traffic uniform --routing min --fail-links 0.25 --json";
  int connected = 0;
  for (int seed = 1; seed <= 8; ++seed)
    connected +=
        run(fmt::format("throughput mesh:4x2,fail-links=0.25 --routing min --seed {}", seed)).exit == 0 ? 1 : 0;
  REQUIRE(connected > 0);
  REQUIRE(connected < 8);
  const Ran ran = run("compare mesh:4x2 hyperx:8 --seeds 8" + damage);
  CHECK(ran.text("results/1/topology") == "mesh:4x2,fail-links=0.25");
  CHECK(ran.number("results/1/seeds") == connected);
  CHECK(ran.text("results/1/rank") == "null");
  CHECK(ran.text("results/1/throughput") == "null");
  CHECK(contains(ran.text("results/1/reason"), "of 8 seeds gave no result"));
}

TEST_CASE("compare ranks by Gb/s, and refuses networks of which only some have a unit") {
  const std::string question = " --traffic tornado --routing min --json";
  const Ran ran = run("compare torus:8,gbps=90 torus:10,gbps=200" + question);
  CHECK(ran.text("results/0/topology") == "torus:10,gbps=200");
  CHECK(ran.number("results/0/gbps") == doctest::Approx(200.0 / 4));
  CHECK(ran.number("results/1/gbps") == doctest::Approx(90.0 / 3));
  CHECK(ran.number("results/1/rank") == 2);
  CHECK(contains(run("compare torus:8 torus:10,gbps=200" + question).err, "write torus:8,gbps=G"));
}

TEST_CASE("compare prices cables by their speed, and gives the cost and power of what is delivered") {
  // A ring of 8 in one rack has cables of 2 m, and delivers 8/3 under tornado.
  const Ran ran = run("compare torus:8,gbps=100 torus:8,gbps=400 --traffic tornado --routing min --json");
  CHECK(ran.number("networks/0/cost") == 80 + 24 + 8);
  CHECK(ran.number("networks/1/cost_per_terminal") == 10 + 3 + 4);
  CHECK(ran.number("results/0/cost_per_throughput") == doctest::Approx(17 / (400.0 / 3)));
  CHECK(ran.number("results/0/watts_per_throughput") == doctest::Approx((50 + 3 * 4 * 5) / (400.0 / 3)));
  CHECK(contains(ran.text("notes"), "A cable of 100 Gb/s costs"));
}

TEST_CASE("equal cost resizes families to the first network's terminals and cost, and says how near they came") {
  // Only routers have a price, so a size with the first's twelve is exact.
  const std::string question =
      " --equal-cost --traffic uniform --routing min --no-optimal --port-cost 0 --cable-cost 0 --json";
  const Ran ran = run("compare torus:4x3,p=4,gbps=50 jellyfish hyperx:9,gbps=80 slimfly:q=5,gbps=50" + question);
  CHECK(ran.text("networks/0/topology") == "torus:4x3,p=4,gbps=50");
  CHECK(ran.text("networks/1/topology") == "jellyfish:routers=12,degree=4,p=4,gbps=50");
  CHECK(ran.text("networks/2/topology") == "hyperx:4x3,p=4,gbps=80");
  CHECK(ran.number("networks/2/cost_ratio") == 1);
  CHECK(ran.number("networks/3/cost_ratio") == 18.0 / 12);  // The smallest Slim Fly.
  CHECK(contains(ran.text("notes"), "slimfly:q=3,p=3,gbps=50 costs 1.50 times"));

  const Scratch scratch;
  const std::string file = scratch.write("line.edges", "a b\nb c\n");
  CHECK(run("compare torus:6 " + file + question).number("networks/1/cost_ratio") == 0.5);
  CHECK(contains(run("compare torus:6 mesh --router-cost 0" + question).err, "costs nothing"));
}

TEST_CASE("each seed of a comparison redraws the hash of ecmp") {
  const std::string question =
      "compare leafspine:leaves=4,spines=4,p=4 --traffic shift:by=4 --seeds 20 --json --routing ";
  const Ran ran = run(question + "ecmp");
  CHECK(ran.number("results/0/seeds") == 20);
  CHECK(ran.number("results/0/least") < ran.number("results/0/most"));
  CHECK(run(question + "ecmp:seed=3").number("results/0/seeds") == 1);
}

TEST_CASE("networks that tie at the terminals' limit show their fabrics' limits") {
  // Each leaf sends its two terminals' traffic over all its spines.
  const Ran ran =
      run("compare leafspine:leaves=2,spines=3,p=2 leafspine:leaves=2,spines=5,p=2 --traffic shift:by=2 --routing min "
          "--json");
  CHECK(ran.number("results/1/rank") == 1);
  CHECK(ran.number("results/0/fabric_throughput") == doctest::Approx(2.5));
  CHECK(ran.number("results/1/fabric_throughput") == doctest::Approx(1.5));
}

TEST_CASE("the simulator ranks a routing that has no LP, and any routing on a given router") {
  const Ran local = run("compare torus:6 --traffic tornado --routing ugal-l,min --no-optimal --json");
  CHECK(local.text("results/0/engine") == "simulator");
  CHECK(local.text("results/1/engine") == "lp");
  const Ran alone = run("simulate torus:8 --traffic tornado --routing min --router wormhole --json");
  const Ran ran = run("compare torus:8 torus:8x1 torus:16 --traffic tornado --routing min --router wormhole --json");
  CHECK(ran.number("results/0/throughput") == alone.number("saturation"));
  CHECK(ran.number("results/0/error") > 0);
  CHECK(ran.number("results/1/rank") == 1);
  CHECK(ran.number("results/2/rank") == 3);

  const Ran design = run("design --terminals 6 --radix 5 --families hyperx --seeds 1 --routing ugal-l --json");
  const std::string first = design.text("finalists/0/topology");
  CHECK(design.number("finalists/0/typical") ==
        run("simulate " + first + " --traffic permutation --routing ugal-l --json").number("saturation"));
}

TEST_CASE("compare warns of an unfair comparison, and goes on past a pattern that does not fit") {
  const Ran ran =
      run("compare torus:4x4 dragonfly:p=1,a=2,h=1 --model 3 --no-optimal --json "
          "--traffic adversarial,shift:by=1,fraction=0.5 --traffic transpose");
  for (const char* part : {"sizes differ", "bias differs", "`adversarial` is another", "transpose, ugal:"}) {
    CHECK(contains(ran.text("notes"), part));
  }
  CHECK(ran.text("results/2/traffic") == "shift:by=1,fraction=0.5");
  CHECK(ran.text("results/5/throughput") == "null");
  CHECK(run("compare torus:4 torus:5 --traffic unifrom").exit == 2);
  CHECK(run("compare torus:3 torus:5 --traffic transpose").exit == 2);
  CHECK(run("compare torus:4 torus:5 --time-limit 0").exit == 3);
}

TEST_CASE("the capacity bound is never below the optimal routing, and is exact on a torus") {
  CHECK(study::capacity_bound(make_topology("torus:16x4")) == doctest::Approx(8.0 / 16));
  for (const char* spec :
       {"dragonfly:p=4,a=3,h=1", "slimfly:q=3,p=6", "leafspine:leaves=4,spines=2,p=7", "mesh:6x3,p=2"}) {
    const Topology topology = make_topology(spec);
    const Throughput best =
        solve_throughput(topology, make_traffic(topology, "uniform"), {.routing = Routing::optimal, .gap = 0.01});
    CHECK(study::capacity_bound(topology) >= *best.fabric_throughput * (1 - 1e-9));
    CHECK(study::capacity_bound(topology) < *best.fabric_throughput * 2);
  }
}

TEST_CASE("a design's finalists fit, hold a Clos, and are on the front exactly when nothing beats them") {
  const study::DesignOptions options{.budget = {30, 8}, .screened = 3, .finalists = 6, .comparison = ranking};
  const study::Design design = study::design_network(options, Deadline({}));
  REQUIRE(design.finalists.size() > 2);
  CHECK(design.finalists.size() <= 6);
  CHECK(design.configurations.size() > design.finalists.size());
  int closes = 0;
  for (const study::Finalist& finalist : design.finalists) {
    const Topology topology = make_topology(finalist.spec);
    CHECK(topology.terminals().size() >= 30);
    CHECK(finalist.bill.radix <= 8);
    closes += topology.parts().levels.empty() ? 0 : 1;
    const bool beaten = std::ranges::any_of(design.finalists, [&](const study::Finalist& rival) {
      const double saving = finalist.cost.price - rival.cost.price;
      const auto [less, more] =
          std::minmax({rival.scores[0].mean / finalist.scores[0].mean, rival.scores[1].mean / finalist.scores[1].mean});
      return saving >= 0 && less >= 1 / 1.01 && (saving > 0 || more > 1.01);
    });
    CHECK(finalist.on_front == !beaten);
  }
  CHECK(closes > 0);
  CHECK(contains(run("design --terminals 2000 --radix 3 --json").text("notes"), "No configuration came through"));
}

/// Solves every configuration in full, and holds the design's front against them all.
void check_front(const study::DesignOptions& options) {
  const study::Design design = study::design_network(options, Deadline({}));
  const auto merit_of = [](const study::Candidate& each) {
    return study::Merit{each.cost.price, each.scores[0].mean, each.scores[1].mean};
  };
  const auto matches = [](const study::Merit& one, const study::Merit& other) {
    return one.cost <= other.cost && 1.01 * one.typical >= other.typical && 1.01 * one.bad >= other.bad;
  };
  int spared = 0;
  for (const study::Configuration& each : design.configurations) {
    CAPTURE(each.spec);
    if (each.stage == study::Stage::failed) continue;
    spared += each.stage == study::Stage::bound || each.stage == study::Stage::screened ? 1 : 0;
    const auto solved = merit_of(study::compare_networks({each.spec}, options.comparison, Deadline({})).candidates[0]);
    CHECK(solved.typical <= each.ceiling.typical * (1 + 1e-6));
    CHECK(solved.bad <= each.ceiling.bad * (1 + 1e-6));
    bool is_matched = each.bound < options.least_throughput;
    for (const study::Finalist& finalist : design.finalists) {
      const study::Merit listed = merit_of(finalist);
      CHECK_MESSAGE(!(finalist.on_front && matches(solved, listed) && !matches(listed, solved)), "beats ",
                    finalist.spec);
      // Two steps of the gap may lie between a design and the one on the front that stands for it.
      is_matched |= finalist.on_front && matches({listed.cost, 1.01 * listed.typical, 1.01 * listed.bad}, solved);
    }
    CHECK(is_matched);
  }
  CHECK(spared > 0);
}

TEST_CASE("no configuration, solved in full, beats a design on the front or is missing from it") {
  for (const topology::Budget budget : {topology::Budget{12, 5}, {20, 7}, {27, 10}}) {
    CAPTURE(budget.terminals);
    study::DesignOptions options{.budget = budget, .comparison = ranking};
    check_front(options);
    options.comparison.cost = {100, 0, 7};
    options.comparison.seeds = 2;
    options.comparison.base.scenario.seed = 5;
    options.least_throughput = 0.6;
    check_front(options);
  }
  study::DesignOptions damaged{.budget = {16, 8}, .comparison = ranking};
  damaged.comparison.base.failures = ",fail-links=0.05";
  check_front(damaged);
  damaged.comparison.routings = {Routing::valiant};
  check_front(damaged);
}

TEST_CASE(
    "a tapered Clos keeps the more expensive HyperX off the front, and a thinned search says that it proves nothing") {
  study::DesignOptions options{.budget = {64, 12}, .families = {"hyperx"}, .comparison = ranking};
  options.comparison.seeds = 3;
  const study::Design design = study::design_network(options, Deadline({}));
  const auto is_on_front = [&](const std::string& spec) {
    const auto found = std::ranges::find(design.finalists, spec, &study::Finalist::spec);
    return found != design.finalists.end() && found->on_front;
  };
  CHECK(is_on_front("clos:radix=12,terminals=64,taper=1.5"));
  CHECK(!is_on_front("hyperx:4x4,p=4"));
  CHECK(contains(run("design --terminals 24 --radix 8 --screen 1").out, "The front is not proved"));
}

TEST_CASE("design takes the user's prices, families and failures, and writes a page") {
  const Scratch scratch;
  const Ran ran =
      run("design --terminals 24 --radix 10 --families hyperx --router-cost 1 --port-cost 0 --cable-cost 0 "
          "--fail-links 0.05 --seeds 2 --finalists 2 --json --report " +
          scratch.path("design.html"));
  CHECK(ran.number("finalists/0/cost") == ran.number("finalists/0/routers"));
  CHECK(contains(ran.text("finalists/0/topology"), ",fail-links=0.05"));
  CHECK(!contains(ran.text("configurations"), "torus"));
  CHECK(contains(read_file(scratch.path("design.html")), "Bad-case throughput against cost"));
  CHECK(
      contains(read_file(scratch.path("design.html")), "worst-case traffic, ugal routing (model draw), at saturation"));
  CHECK(contains(run("design --terminals 100000 --radix 64 --report no/such.html").err, "cannot be written"));
  const Ran without_routers =
      run("design --terminals 24 --radix 10 --families hyperx --fail-routers 0.15 --seeds 1 --json");
  CHECK(without_routers.number("finalists/0/bad_case") > 0);
  CHECK(contains(run("design --terminals 24 --radix 10 --families tours").err, "the nearest is 'torus'"));
  CHECK(run("design --terminals 24 --radix 10 --fail-links 7").exit == 2);
  CHECK(run("design --terminals 24 --radix 10 --time-limit 0").exit == 3);
}

}  // namespace
}  // namespace loadline::test
