#include "study/bench.hpp"

namespace loadline::test {
namespace {

/// Edits the stored lines with sed.
void edit_store(const Bench& bench, const std::string& script) {
  REQUIRE(shell("sed -i -E '" + script + "' " + bench.out + "/loadline-store/results-*").exit == 0);
}

TEST_CASE("a file that another file names is part of a case's key") {
  const Bench bench;
  const auto line_of = [](int routers) {
    std::string text;
    for (int router = 0; router < routers; ++router) {
      const std::string own = std::to_string(router);
      text.append("router ").append(own).append(" node ").append(own);
      text.append(router > 0 ? " router " + std::to_string(router - 1) : "").append("\n");
    }
    return text;
  };
  bench.scratch.write("booksim.cfg", "topology = anynet;\nnetwork_file = line.net;\n");
  const std::string text = "topology = 'booksim.cfg'\nrouting = 'min'";
  // Under uniform traffic the middle of a line of n carries n / 4.
  for (const int routers : {8, 16}) {
    bench.scratch.write("line.net", line_of(routers));
    CHECK(bench.study(text).number("ran") == 1);
    CHECK(bench.row(0).number("throughput") == doctest::Approx(4.0 / routers));
    CHECK(bench.study(text).number("ran") == 0);
  }
  CHECK(contains(bench.row(0).text("inputs"), "; line.net crc64:"));
}

TEST_CASE("of an earlier revision's rows, only those that a correction may have changed are run again") {
  const Bench bench;
  const std::string simulated = "topology = 'torus:4'\nrouting = 'min'\nrun = 'simulate'\ncycles = 300\nload = 0.1";
  const std::string solved =
      "topology = 'torus:4'\nrouting = ['min', 'ugal']\ntraffic = ['tornado', 'worst-case']\nmodel = 3";
  bench.study(simulated);
  bench.study(solved);
  edit_store(bench, R"(s/"revision":[0-9]*,/"revision":3,/)");
  CHECK(bench.study(simulated).number("ran") == 1);
  CHECK(bench.study(solved).number("ran") == 1);
  CHECK(bench.study(solved).number("ran") == 0);
}

TEST_CASE("a refusal of today replaces an outdated result, in a merge too") {
  const Bench bench;
  bench.scratch.write("pair.edges", "0 1\n");
  const std::string text = "topology = 'pair.edges'";
  bench.study(text);
  const std::string old = bench.scratch.path("old");
  shell("cp -r " + bench.out + " " + old + "; sed -i 's/\"revision\":[0-9]*,//' " + old + "/loadline-store/results-*");
  edit_store(bench, R"(s/"status":"ok"/"status":"failed"/)");
  CHECK(run("report --json " + old).number("ok") == 1);
  CHECK(run("report --json " + old + " " + bench.out).number("failed") == 1);
  CHECK(run("report --json " + bench.out + " " + old).number("failed") == 1);
}

TEST_CASE("a stored line with impossible values is damaged, and its case is run again") {
  for (const std::string edit :
       {R"(s/"throughput":[^,]*/"throughput":-1/)", R"(s/"throughput":[^,]*/"throughput":"high"/)",
        R"(s/"throughput":[^,]*/"throughput":9e9/)", R"(s/"throughput":[^,]*/"throughput":0.1/)",
        R"(s/"throughput":[^,]*/"throughput":[]/)", R"(s/"upper_bound":[^,]*/"upper_bound":0.1/)",
        R"(s/"results":.*/"results":{}}/)", R"(s/"minimal_fraction":[^,]*/"minimal_fraction":7/)",
        R"(s/"routers":8/"routers":2.5/)", R"(s/"fabric"/"luck"/)", R"(/"ok"/s/"seconds":/"seconds":-/)"}) {
    CAPTURE(edit);
    const Bench bench;
    const std::string text = "topology = 'torus:8'\ntraffic = 'shift:by=2'\nrouting = 'min'";
    bench.study(text);
    edit_store(bench, edit);
    CHECK(run("report --json " + bench.out).number("ok") == 0);
    CHECK(contains(bench.study(text).text("notes"), "Damaged"));
    CHECK(bench.row(0).number("throughput") == 0.5);
  }
}

TEST_CASE("piped traffic reaches every network of a comparison") {
  const Ran ran = shell(R"(printf 'src,dst,rate\n0,2,1\n1,3,1\n5,4,1\n' |
    loadline compare mesh:6 hyperx:6 --traffic /dev/stdin --routing min --json)");
  CHECK(ran.number("results/0/throughput") == 1);
  CHECK(ran.number("results/1/throughput") == 0.5);
}

TEST_CASE("a step of a collective is traffic in a study and a comparison") {
  // In the second step of recursive doubling, ranks two apart exchange.
  const std::string step = "collective:op=allreduce,algorithm=recursive-doubling,step=2";
  const Bench bench;
  bench.study("topology = 'mesh:8'\nrouting = 'min'\ntraffic = '" + step + "'");
  CHECK(bench.row(0).number("throughput") == 0.5);
  CHECK(run("compare mesh:8 --routing min --json --traffic " + step).number("results/0/throughput") == 0.5);
  CHECK(contains(bench.study("topology = 'mesh:8'\ntraffic = 'collective:stepp=1'").err, "study.toml:2"));
}

}  // namespace
}  // namespace loadline::test
