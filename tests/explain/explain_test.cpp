#include "analysis/explain/explain.hpp"

#include <fmt/core.h>

#include <ClpSimplex.hpp>

#include "analysis/explain/capacity.hpp"
#include "core/files.hpp"
#include "support/path_lister.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

doctest::Approx exactly(double value) { return doctest::Approx(value).epsilon(1e-6); }

/// The value under `key` in the first row of `table` whose cells hold `wanted`.
double row_value(const Ran& ran, const std::string& table, const std::map<std::string, std::string>& wanted,
                 const std::string& key) {
  for (int row = 0;; ++row) {
    const std::string place = fmt::format("{}/{}/", table, row);
    const auto holds = [&](const auto& cell) { return ran.text(place + cell.first) == cell.second; };
    if (std::ranges::all_of(wanted, holds)) return ran.number(place + key);
  }
}

/// What the flows pay at `prices` if each takes the cheaper of all its minimal and all its Valiant paths.
double least_bill_under_model_5(const Topology& topology, const MinimalSet& set, const Throughput& fabric) {
  PathLister lister(topology, set);
  const auto cost = [&](const Walks& walks) {
    return std::inner_product(fabric.prices.begin(), fabric.prices.end(), lister.crossings(walks).begin(), 0.0);
  };
  double bill = 0;
  for (const auto [from, to, rate] : fabric.splits->flows()) {
    bill += rate * std::min(cost(lister.minimal(from, to)), cost(lister.valiant(from, to)));
  }
  return bill;
}

TEST_CASE("the prices prove the limit, the flows fill the channel, and a flow uses only its cheapest bundles") {
  const std::pair<const char*, MinimalSet> networks[] = {{"torus:4x4", MinimalSet::dor},
                                                         {"mesh:4x3,remove-links=5-6", MinimalSet::dor},
                                                         {"dragonfly:p=2,a=3,h=1,global=2", MinimalSet::hierarchical},
                                                         {"slimfly:q=3", MinimalSet::shortest}};
  for (const auto& [spec, set] : networks) {
    for (const char* traffic : {"permutation", "adversarial", "uniform"}) {
      const std::string question = fmt::format("{} {}", spec, traffic);
      CAPTURE(question);
      const analysis::Scenario scenario{
          spec, traffic, "", 1, {.model = Model::m5, .gap = 0, .fewest_hops = true, .keep_splits = true}};
      const analysis::Workload workload = analysis::build_workload(scenario);
      const Topology& topology = workload.topology;
      Throughput fabric = analysis::solve_fabric(topology, workload.demand, scenario.options, {});
      analysis::tidy_prices(workload, scenario.options, fabric);
      const analysis::Proof proof = analysis::proof_of(topology, fabric);
      CHECK(proof.traffic_cost ==
            exactly(least_bill_under_model_5(topology, set, fabric) / std::ranges::max(fabric.prices)));
      CHECK(proof.capacity_value / proof.traffic_cost == exactly(*fabric.fabric_throughput));

      const ChannelId highest_priced = fabric.bottlenecks.at(0);
      double carried = 0;
      for (const Flow& flow : analysis::flows_through(fabric, highest_priced)) carried += flow.rate;
      CHECK(carried == exactly(topology.channels()[highest_priced].capacity));
      const std::vector<analysis::BundleUse> uses = analysis::split_of_flow(topology, fabric, 0);
      double paid = 0;
      for (const analysis::BundleUse& use : uses) paid += use.share * use.cost;
      CHECK(paid == exactly(std::ranges::min(uses, {}, &analysis::BundleUse::cost).cost));
    }
  }
}

TEST_CASE("tornado on a ring of 8 is explained as it is by hand") {
  // A flow goes 3 hops one way or 5 the other, so prices of 1 and 3/5 make both ways cost 3.
  const Ran ran = run("explain torus:8 --traffic tornado --routing optimal --flow 2,5 --extra 0.5 --json");
  CHECK(ran.number("throughput") == exactly(8.0 / 15));
  CHECK(ran.number("tolls/0/most") == exactly(1));
  CHECK(ran.number("tolls/1/most") == exactly(0.6));
  CHECK(ran.number("toll_income") == exactly(12.8));
  CHECK(ran.number("toll_bill") == exactly(24));
  CHECK(ran.number("bundles/0/share") == exactly(5.0 / 8));
  CHECK(contains(ran.text("bundles/1/bundle"), "2 1 0 7 6 5"));
  CHECK(ran.number("upgrades/0/fabric_throughput") == exactly(0.8));
  CHECK(row_value(ran, "ladder", {{"routing", "min"}}, "throughput") == exactly(1.0 / 3));
  CHECK(row_value(ran, "ladder", {{"routing", "valiant"}}, "throughput") == exactly(0.5));
}

TEST_CASE("an upgrade gains what the wider network gives, and never more than the prices allow") {
  const std::string rest = " --traffic permutation --gap 0 --json";
  const Ran ran = run("explain dragonfly:p=2,a=3,h=1 --show upgrades --extra 1" + rest);
  for (const std::string name : {"local", "global"}) {
    const Ran wider = run(fmt::format("throughput dragonfly:p=2,a=3,h=1,{}=2{}", name, rest));
    const double solved = row_value(ran, "upgrades", {{"what", "class " + name}}, "fabric_throughput");
    CHECK(solved == exactly(wider.number("fabric_throughput")));
    CHECK(solved <= row_value(ran, "upgrades", {{"what", "class " + name}}, "ceiling") + 1e-9);
  }
}

TEST_CASE("a bridge is a cut, and a channel that a routing merely prefers is not") {
  const Scratch folder;
  const std::string barbell = folder.write("barbell.edges", "0 1\n1 2\n2 0\n2 3\n3 4\n4 5\n5 3\n");
  const Ran bridge = run("explain " + barbell + " --routing optimal --json");
  CHECK(bridge.number("cut_share") == exactly(18.0 / 30));
  CHECK(bridge.number("throughput") == exactly(2.0 / 3));
  CHECK(run("explain torus:8 --traffic tornado --routing min --json").number("cut_share") == 0);
}

TEST_CASE("the printed LP, read by CLP, gives the throughput") {
  const Scratch folder;
  for (const char* question :
       {"torus:5 --traffic tornado --model 3", "torus:5 --traffic tornado", "torus:2x3 --traffic permutation --model 0",
        "dragonfly:p=2,a=2,h=1,global=0.5 --model 5", "torus:6 --routing rlb"}) {
    const Ran ran = run(fmt::format("explain {} --show lp --json", question));
    ClpSimplex simplex;
    simplex.setLogLevel(0);
    REQUIRE(simplex.readLp(folder.write("tiny.lp", ran.text("lp") + "\n").c_str()) == 0);
    simplex.primal();
    CHECK(std::abs(simplex.objectiveValue()) == doctest::Approx(ran.number("fabric_throughput")).epsilon(1e-4));
  }
}

TEST_CASE("explain names a terminal that fills first, stops when told, and refuses what it cannot show") {
  const Ran hotspot = run("explain torus:4x4 --traffic hotspot:fraction=1,at=5 --json");
  CHECK(hotspot.text("limited_by") == "ejection");
  CHECK(hotspot.number("throughput") == exactly(1.0 / 16));
  CHECK(contains(hotspot.text("notes"), "Terminal 5 receives"));
  CHECK(contains(run("explain torus:1,p=2").out, "No traffic crosses a channel"));
  CHECK(run("explain torus:12x12 --traffic permutation --time-limit 0.001").exit == 3);
  CHECK(run("table torus:12x12 --time-limit 0.001").exit == 3);
  for (const char* bad :
       {"explain torus:8 --traffic tornado --flow 0,1", "explain torus:8 --flow 0,9", "explain torus:8 --show cost",
        "explain torus:8x8 --show lp", "explain torus:4 --routing optimal --show lp", "table mesh:4x4 --routing rlb"}) {
    CHECK_MESSAGE(run(bad).exit == 2, bad);
  }
}

TEST_CASE("explain shows a flow that splits, and both commands write their files") {
  const Scratch folder;
  const std::string question =
      " dragonfly:p=2,a=4,h=2 --traffic adversarial --json --report " + folder.path("page.html");
  const double minimal = run("explain" + question).number("bundles/0/share");
  CHECK((minimal > 0.01 && minimal < 0.99));
  CHECK(contains(read_file(folder.path("page.html")), "ugal, model draw"));
  CHECK(run("table" + question + " --routing min --csv " + folder.path("table.csv")).exit == 0);
  CHECK(contains(read_file(folder.path("table.csv")), "adversarial,min,0.125"));
  CHECK(contains(read_file(folder.path("page.html")), "<svg"));
  CHECK(run("table torus:4 --csv " + folder.path("missing/table.csv")).exit == 2);
}

TEST_CASE("capacity is the best routing's throughput under uniform traffic") {
  for (const char* spec :
       {"torus:2", "torus:6x4", "torus:3x5,p=2", "mesh:5x2", "mesh:4x4", "torus:4x3,directed=true"}) {
    CHECK_MESSAGE(
        run(fmt::format("throughput {} --routing optimal --gap 0 --json", spec)).number("fraction_of_capacity") ==
            exactly(1),
        spec);
  }
  CHECK(analysis::uniform_capacity(make_topology("torus:8x8,fail-links=0.1")) == 1.0);
  CHECK_FALSE(analysis::uniform_capacity(make_topology("hyperx:4x4")));
  CHECK_FALSE(analysis::uniform_capacity(make_topology("torus:1")));
}

TEST_CASE("the table of the 8-ary 2-cube has the known values") {
  const Ran ran = run("table torus:8x8 --json");
  const std::tuple<const char*, const char*, double> known[] = {
      {"worst-case", "min", 0.2857},     {"worst-case", "valiant", 0.5},     {"worst-case", "romm", 0.2083},
      {"worst-case", "rlb", 0.3128},     {"bit-complement", "romm", 0.4},    {"uniform", "rlb", 0.7619},
      {"tornado:dims=1", "rlb", 0.5333}, {"nearest-neighbor", "rlb", 2.2857}};
  for (const auto& [traffic, routing, fraction] : known) {
    CHECK(std::abs(row_value(ran, "results", {{"traffic", traffic}, {"routing", routing}}, "fraction_of_capacity") -
                   fraction) < 1e-4);
  }
}

TEST_CASE("local search never loses, finds a worse permutation on a mesh, and saves what it found") {
  const Scratch folder;
  const auto fabric = [](const std::string& traffic) {
    return run("throughput mesh:5x5 --gap 0 --json --traffic " + traffic).number("fabric_throughput");
  };
  const auto save = [&](const std::string& name, int threads) {
    REQUIRE(run(fmt::format("traffic mesh:5x5 --traffic worst-case:search=30 --threads {} --out {}", threads,
                            folder.path(name)))
                .exit == 0);
    return read_file(folder.path(name));
  };
  CHECK(save("one.csv", 1) == save("two.csv", 2));
  CHECK(fabric(folder.path("one.csv")) < 0.99 * fabric("worst-case"));
  CHECK(run("simulate mesh:5x5 --load 0.1 --cycles 200 --json --traffic " + folder.path("one.csv")).text("status") ==
        "stable");
}

}  // namespace
}  // namespace loadline::test
