#include <ClpSimplex.hpp>
#include <filesystem>
#include <fstream>

#include "support/support.hpp"

namespace loadline::test {

TEST_CASE("plain CLP finds the same optimum in the written LP") {
  const Scratch scratch;
  for (const std::string arguments : {"--model 0", "--model 3", "--model 5", "--model draw", "--routing optimal",
                                      "--routing valiant", "--routing rlb", "--routing min-adaptive"}) {
    CAPTURE(arguments);
    const Ran ran = run("throughput torus:4x3,p=2 --traffic permutation --gap 0 --json --write-lp " +
                        scratch.path("whole.mps") + " " + arguments);
    ClpSimplex clp;
    clp.setLogLevel(0);
    REQUIRE(clp.readMps(scratch.path("whole.mps").c_str()) == 0);
    clp.dual();
    CHECK(-clp.objectiveValue() == doctest::Approx(ran.number("fabric_throughput")).epsilon(1e-6));
  }
}

TEST_CASE("the bottleneck is named, and --loads lists every channel") {
  const Scratch scratch;
  const Ran ran = run("throughput dragonfly:p=2,a=4,h=2 --traffic adversarial --routing min --json --loads " +
                      scratch.path("loads.csv"));
  CHECK(ran.number("bottleneck_count") == 9);
  CHECK(ran.text("bottlenecks/0/class") == "global");
  CHECK(ran.number("bottlenecks/0/utilisation") == doctest::Approx(1));
  std::ifstream file(scratch.path("loads.csv"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  CHECK(lines.size() == 1 + 36 * (3 + 2));
  CHECK(contains(lines.at(0), "load,utilisation,price"));
}

TEST_CASE("a time limit ends with status 3 and the bracket") {
  const Ran ran = run("throughput slimfly:q=7 --traffic permutation --time-limit 0 --json");
  CHECK(ran.exit == 3);
  CHECK(ran.text("status") == "stopped");
  CHECK(ran.number("lower_bound") < ran.number("upper_bound"));
}

TEST_CASE("a stop while the LP is being written leaves no file") {
  const Scratch scratch;
  CHECK(run("throughput torus:4x4 --time-limit 0 --write-lp " + scratch.path("whole.mps")).exit == 3);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

TEST_CASE("Ctrl-C ends with status 3 and a result") {
  const Ran ran = shell(
      "timeout --foreground --preserve-status -s INT 1 loadline throughput slimfly:q=17 --traffic permutation --gap 0 "
      "--json");
  CHECK(ran.exit == 3);
  CHECK(ran.text("status") == "stopped");
}

TEST_CASE("what cannot be solved is refused with the fix") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"torus:4x4 --routing ugal-l", "simulate it"},
      {"torus:4x4 --model 6", "draw"},
      {"slimfly:q=5 --minimal dor", "shortest"},
      {"torus:16x16x16 --traffic permutation --model 0 --write-lp " + scratch.path("never.mps"), "past the limit"}};
  for (const auto& [arguments, advice] : cases) {
    const Ran ran = run("throughput " + arguments);
    CAPTURE(ran.err);
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, advice));
  }
}

TEST_CASE("a solve past the memory available is refused with the estimate") {
  const Ran capped =
      shell("ulimit -v 1000000; loadline throughput slimfly:q=31 --traffic permutation --model draw --gap 0");
  CHECK(capped.exit == 2);
  CHECK(contains(capped.err, "needs about"));
}

TEST_CASE("a refusal for memory advises model 5, as a flag, only under another model") {
  const std::string solve =
      "ulimit -v 1400000; loadline throughput torus:32x32x32 --traffic stencil:32x32x32,diagonals=true --threads 1";
  CHECK(contains(shell(solve + " --model 3").err, "use --model 5, fewer flows"));
  CHECK(contains(shell(solve + " --model 5").err, "available; use fewer flows"));
}

}  // namespace loadline::test
