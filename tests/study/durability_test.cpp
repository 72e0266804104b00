#include "study/bench.hpp"
#include "study/store/folder.hpp"
#include "support/optional.hpp"

namespace loadline::test {
namespace {

const std::string sweep = R"(
  topology = ["torus:4x4", "dragonfly:p=2,a=3,h=1"]
  traffic = ["permutation", "bit-reversal"]
  model = [3, 5]
  seed = "1..30")";

/// Runs `script` in a folder that holds the sweep as s.toml.
Ran in_folder(const Bench& bench, const std::string& script) {
  bench.scratch.write("s.toml", sweep);
  return shell("cd " + bench.scratch.path() + "\n" + script);
}

const std::string& plain_rows() {
  static const std::string rows = [] {
    const Bench bench;
    const Ran ran = bench.study(sweep);
    REQUIRE(ran.number("ok") == 180);
    REQUIRE(ran.number("failed") == 60);
    return bench.csv();
  }();
  return rows;
}

TEST_CASE("a run that is killed three times and resumed gives the same rows") {
  const Bench bench;
  const Ran ran = in_folder(bench, R"sh(
    shopt -s nullglob
    for round in 1 2 3; do
      nice -n 19 loadline study s.toml --out out --threads 1 >/dev/null &
      until journals=(out/loadline-store/results-*); grep -qs '"status":"ok"' "${journals[round - 1]}"; do
        kill -0 $! || exit 9
      done
      kill -9 $!
      wait $! && exit 8
    done
    loadline study s.toml --out out --json)sh");
  REQUIRE(ran.exit == 0);
  CHECK(ran.number("reused") >= 3);
  CHECK(ran.number("ran") + ran.number("reused") == 240);
  CHECK(bench.csv() == plain_rows());
}

TEST_CASE("a case in which the last run died is left for last") {
  const Bench bench;
  const std::string text = "topology = 'torus:{4..6}'";
  bench.study(text, "--threads 1");
  const std::string journals = bench.out + "/loadline-store/results-*";
  shell("sed -i '2,$d' " + journals);
  CHECK(bench.study(text, "--threads 1").number("ran") == 3);
  CHECK(shell("grep -h '\"ok\"' " + journals + " | grep -o 'torus:.'").out == "torus:5\ntorus:6\ntorus:4\n");
}

TEST_CASE("a run that fills the disk says so, and the next one goes on from there") {
  const Bench bench;
  REQUIRE(bench.study(sweep, "--time-limit 0").exit == 3);
  // The list of cases takes less than this, and the results more.
  const Ran full = in_folder(bench, "ulimit -f 80; loadline study s.toml --out out");
  CHECK(full.exit == 2);
  CHECK(contains(full.err, "a result cannot be stored"));
  const Ran resumed = bench.study(sweep);
  CHECK(resumed.number("reused") > 20);
  CHECK(resumed.number("ran") > 0);
  CHECK(bench.csv() == plain_rows());
}

TEST_CASE("shards give the same rows, in one folder at once or merged from two") {
  const Bench bench;
  REQUIRE(in_folder(bench,
                    "loadline study s.toml --out out --shard 1/2 & loadline study s.toml --out out --shard 2/2\n"
                    "wait $!")
              .exit == 0);
  CHECK(bench.csv() == plain_rows());

  CHECK(in_folder(bench, "loadline study s.toml --out a --shard 0/2 --json").number("pending") == 120);
  const Ran merged =
      in_folder(bench, "loadline study s.toml --out b --shard 1/2 >&2; loadline report a b --out c --json");
  CHECK(merged.number("pending") == 0);
  CHECK(read_file(bench.scratch.path("c/results.csv")) == plain_rows());
}

TEST_CASE("three MPI ranks give the same rows, and a refusal once" * doctest::skip(!has_mpi())) {
  const std::string mpirun =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 300 "
      "mpirun --oversubscribe --mca btl self,vader --mca pml ob1 -n 3 loadline study --json --out out ";
  const Bench bench;
  CHECK(in_folder(bench, mpirun + "s.toml").number("ran") == 240);
  CHECK(bench.csv() == plain_rows());
  const Ran refused = in_folder(bench, mpirun + "missing.toml");
  CHECK(refused.exit == 2);
  CHECK(refused.err.find("missing.toml") == refused.err.rfind("missing.toml"));
}

TEST_CASE("a second run on a busy folder is turned away") {
  const Bench bench;
  const auto folder = study::Folder::create(bench.out);
  {
    const auto claim = folder.claim("shard-1-of-2");
    CHECK(contains(bench.study("topology = 'torus:4'").err, "another run"));
    CHECK(contains(bench.study("topology = 'torus:4'", "--shard 1/2").err, "another run"));
    CHECK(bench.study("topology = 'torus:4'", "--shard 2/2").exit == 0);
  }
  CHECK(bench.study("topology = 'torus:4'").number("ok") == 1);
}

TEST_CASE("a folder of release 0.1 whose file names no model keeps its rows and their model") {
  const Bench bench;
  shell("cp -r tests/study/stored/release-0.1 " + bench.out);
  const std::string text = read_file(bench.out + "/study.toml");
  const std::string usual = run("throughput torus:4 --json").text("model");
  for (int round = 0; round < 2; ++round) {
    const Ran ran = bench.study(text);
    CHECK(ran.number("reused") == 3);
    CHECK(ran.number("ran") == 0);
    CHECK(contains(ran.text("notes"), "keeps that model") == (usual != "3"));
    CHECK(bench.row(1).text("model") == "3");
    CHECK(bench.row(2).text("model") == "draw");
  }
  // Cases that are added are solved like the others.
  CHECK(bench.study(text + "seed = [1, 2]").number("ran") == 3);
  CHECK(bench.row(4).text("model") == "3");
  CHECK(bench.study(text + "model = 'draw'").number("reused") == 1);
  CHECK(bench.row(1).text("model") == "draw");

  const Bench fresh;
  fresh.study(text + "model = 3");
  fresh.study(text);
  CHECK(fresh.row(1).text("model") == usual);
}

TEST_CASE("a folder of format 1 is redrawn, and resumed with only the cases that read files solved again") {
  const Bench bench;
  shell("cp -r tests/study/stored/format-1 " + bench.out);
  const Ran redrawn = run("report --json " + bench.out);
  CHECK(redrawn.number("ok") == 3);
  CHECK(redrawn.number("failed") == 1);
  CHECK(bench.row(0).text("topology") == "ring.edges");
  CHECK(bench.row(0).number("throughput") == 0.5);
  const std::string resume = "study --json " + bench.out + "/study.toml --out " + bench.out;
  CHECK(contains(redrawn.text("notes"), "corrections may change: 2;"));
  const Ran listed = run(resume + " --dry-run");
  CHECK(listed.number("to_run") == 2);
  CHECK(listed.text("rows/0/to_run") == "true");
  CHECK(listed.text("rows/1/to_run") == "true");
  CHECK(run(resume + " --time-limit 0").number("ok") == 3);
  CHECK(run(resume).number("reused") == 2);
  CHECK(run(resume).number("reused") == 4);

  SUBCASE("a damaged line is run again") {
    shell("sed -i '/torus:4.*shift.*\"ok\"/s/^.../xxx/' " + bench.out + "/loadline-store/results-*");
    const Ran ran = run(resume);
    CHECK(ran.number("ran") == 1);
    CHECK(contains(ran.text("notes"), "Damaged"));
  }
  SUBCASE("a later format is refused") {
    shell("sed -i 's/\"format\":1/\"format\":99/' " + bench.out + "/loadline-store/*.jsonl");
    CHECK(contains(run(resume).err, "use a newer Loadline"));
    CHECK(contains(run("report " + bench.out).err, "use a newer Loadline"));
  }
}

}  // namespace
}  // namespace loadline::test
