#include "study/design/design.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

const study::CompareOptions ranking{study::Case().with("model", "draw").with("gap", "0.01"),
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
      const double saving = finalist.cost - rival.cost;
      const auto [less, more] =
          std::minmax({rival.scores[0].mean / finalist.scores[0].mean, rival.scores[1].mean / finalist.scores[1].mean});
      return saving >= 0 && less >= 1 / 1.01 && (saving > 0 || more > 1.01);
    });
    CHECK(finalist.on_front == !beaten);
  }
  CHECK(closes > 0);
  CHECK(contains(run("design --terminals 2000 --radix 3 --json").text("notes"), "No configuration came through"));
}

TEST_CASE("with room for all, no screened configuration beats a design on the front") {
  const study::Design design =
      study::design_network({.budget = {40, 9}, .screened = 2, .finalists = 40, .comparison = ranking}, Deadline({}));
  int checked = 0;
  for (const study::Configuration& each : design.configurations) {
    if (each.stage != study::Stage::screened) continue;
    const auto scores = study::compare_networks({each.spec}, ranking, Deadline({})).candidates[0].scores;
    ++checked;
    for (const study::Finalist& finalist : design.finalists) {
      const bool is_better = each.cost <= finalist.cost && scores[0].mean > 1.03 * finalist.scores[0].mean &&
                             scores[1].mean > 1.03 * finalist.scores[1].mean;
      CHECK_MESSAGE(!(finalist.on_front && is_better), each.spec, " beats ", finalist.spec);
    }
  }
  CHECK(checked > 0);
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
  CHECK(contains(read_file(scratch.path("design.html")), "worst-case traffic, ugal routing, at saturation"));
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
