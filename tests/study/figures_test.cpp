#include <fmt/core.h>

#include "study/bench.hpp"

namespace loadline::test {
namespace {

// Under tornado, minimal routing carries 1/d on a ring where d = ceil(k/2) - 1.
const std::string rings = "topology = 'torus:{6,10}'\ntraffic = ['tornado', 'uniform']\nrouting = 'min'\n";
const std::string ring_figure =
    "[[figure]]\nname = 'Rings'\nx = 'terminals'\nseries = 'routing'\nrows = {traffic = 'tornado'}\n";

std::string plot_file(const Bench& bench, const std::string& name) { return read_file(bench.out + "/plots/" + name); }

TEST_CASE("a study file asks for its own figure, which report redraws without solving") {
  const Bench bench;
  REQUIRE(bench.study(rings + ring_figure + "labels = {min = 'Minimal <1>'}\nsize = [8.5, 7]").exit == 0);
  CHECK(plot_file(bench, "rings.csv") ==
        "series,Size (terminals),Throughput (flits per cycle per terminal),low,high,missing,saturated,label\n"
        "Minimal <1>,6,0.5,0.5,0.5,0,false,\nMinimal <1>,10,0.25,0.25,0.25,0,false,\n");
  for (const char* part :
       {R"(width="8.5cm" height="7cm")", ">Minimal &#60;1&#62;<", "torus:6 / torus:10", "From the LP"}) {
    CHECK_MESSAGE(contains(plot_file(bench, "rings.svg"), part), std::string(part));
  }
  const std::string stored = shell("cat " + bench.out + "/loadline-store/results-*").out;
  bench.scratch.write("study.toml", rings + ring_figure + "y-range = [0, 0.4]\nx-scale = 'log'\ncaption = 'Edited.'");
  REQUIRE(run("report " + bench.out).exit == 0);
  CHECK(contains(plot_file(bench, "rings.svg"), "Edited."));
  CHECK(contains(plot_file(bench, "rings.svg"), "Points beyond the axes: 1."));
  CHECK(shell("cat " + bench.out + "/loadline-store/results-*").out == stored);

  const std::string other =
      bench.scratch.write("study.toml", "topology = 'torus:4'\n[[figure]]\nx = 'topology'\nname = 'b'");
  CHECK(contains(run("report " + bench.out).out, "now lists other cases"));
  CHECK(contains(plot_file(bench, "rings.svg"), "Edited."));
  REQUIRE(run("report " + bench.out + " --study " + other).exit == 0);
  CHECK(contains(plot_file(bench, "b.csv"), "torus:10,tornado,0.25,"));
}

TEST_CASE("a figure averages seeds alone: another key that varies gives a figure each") {
  const Bench bench;
  REQUIRE(bench.study(rings + "[[figure]]\nname = 'a'\nx = 'terminals'\nseries = 'routing'").exit == 0);
  CHECK(contains(plot_file(bench, "a-tornado.csv"), "min,10,0.25,"));
  CHECK(contains(plot_file(bench, "a-uniform.csv"), "min,10,0.8"));
}

TEST_CASE("two networks of one family and size are not averaged in a plot against size") {
  const Bench bench;
  REQUIRE(bench.study("topology = ['torus:16', 'torus:4x4', 'torus:20']\nrouting = 'min'").exit == 0);
  CHECK(!contains(bench.page(), "Throughput against size"));
  CHECK(contains(plot_file(bench, "throughput.csv"), "torus:16,,0.5,"));
}

TEST_CASE("a figure's rows take a routing in any spelling, and a sweep is plotted only where it varies") {
  const Bench bench;
  REQUIRE(bench
              .study("topology = 'torus:6'\ntraffic = 'tornado'\nmodel = 'draw'\n"
                     "routing = ['ugal:max-hops={1..9}', 'ugal:valiant={1,2}']\nminimal = ['dor', 'shortest']\n"
                     "[[figure]]\nname = 'a'\nx = 'routing'\nrows = {routing = 'ugal-g:valiant=1'}")
              .exit == 0);
  CHECK(contains(plot_file(bench, "a.csv"), "ugal,"));
  const std::string swept = shell("cat " + bench.out + "/plots/throughput-against-routing-valiant*.csv").out;
  CHECK(contains(swept, "shortest,2,"));
  CHECK(!contains(shell("ls " + bench.out + "/plots").out, "valiant-ugal-max-hops"));
}

TEST_CASE("a wrong figure is refused before any work, with its line") {
  const std::pair<std::string, std::string> wrong[] = {
      {"x = 'terminal'", ":4: figure: x: unknown column 'terminal'; the nearest is 'terminals'"},
      {"x = 'routing'\ny = 'solver'", "holds no numbers"},
      {"x = 'routing'\nrows = {traffic = 'tornadoes'}", "the nearest is 'tornado'"},
      {"x = 'routing'\nseed = 3", ":6: figure: `seed` is a key of the study"},
      {"x = 'ports'\nx-range = [0, 9]\nx-scale = 'log'", "start the range above 0"},
      {"x = 'ports'\ny-range = [1, 0]", "lower end first"},
      {"x = 'ports'\nsize = [1, nan]", "two numbers"},
      {"y = 'throughput'", "a column for each axis"},
  };
  for (const auto& [keys, message] : wrong) {
    const Bench bench;
    const Ran ran = bench.study(fmt::format("{}[[figure]]\n{}", rings, keys));
    CHECK_MESSAGE(contains(ran.err, message), ran.err);
    CHECK(shell("test -e " + bench.out).exit != 0);
  }
}

TEST_CASE("a point says how many of its seeds gave no result") {
  const Bench bench;
  // Two failed links cut a ring, and only some pairs of them cut this mesh.
  bench.study("topology = ['mesh:3x2', 'torus:7']\nfail-links = 0.3\nrouting = 'optimal'\nseed = '1..8'");
  int failed = 0;
  for (int seed = 0; seed < 8; ++seed) failed += bench.row(seed).text("status") == "failed" ? 1 : 0;
  REQUIRE((failed > 0 && failed < 8));
  CHECK(contains(plot_file(bench, "throughput.svg"), fmt::format("({} missing)", failed)));
  CHECK(contains(plot_file(bench, "throughput.svg"), "no result, 8 missing"));
  CHECK(contains(bench.page(), fmt::format("are pending: {} of 16.", failed + 8)));
}

TEST_CASE("a latency study opens with where it saturates, and its curve ends there") {
  const Bench bench;
  bench.study("topology = 'torus:6'\ntraffic = 'tornado'\nrouting = 'min'\nload = [0.2, 0.4, 0.6, 0.8]\ncycles = 3000");
  CHECK(bench.page().find("The first saturated load is 0.6.") < bench.page().find("<table"));
  const std::string svg = plot_file(bench, "latency-against-load.svg");
  CHECK(contains(svg, "simulated (0.4, "));
  CHECK(contains(svg, "is saturated at 0.6"));
  CHECK(!contains(svg, "simulated (0.6, "));
  CHECK(!contains(svg, "simulated (0.8, "));
}

}  // namespace
}  // namespace loadline::test
