// An output destroys nothing.
#include <fmt/core.h>

#include <filesystem>

#include "core/files.hpp"
#include "loadline/commands.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

/// A quick run of each command that writes files. ring.edges and model.json exist.
const std::map<std::string, std::string> quick_runs = {
    {"throughput", "ring.edges"},
    {"topology", "ring.edges --format edges"},
    {"traffic", "ring.edges"},
    {"simulate", "ring.edges --load 0.1 --cycles 50 --warmup-cycles 10"},
    {"check", "ring.edges --routing min --cycles 200 --warmup-cycles 50 --tolerance 100"},
    {"latency", "ring.edges --routing min --load 0.1"},
    {"explain", "ring.edges --show channels"},
    {"table", "ring.edges --traffic uniform --routing min"},
    {"paths", "ring.edges --routing min"},
    {"rates", "ring.edges --traffic permutation"},
    {"improve routes", "ring.edges --effort 0.01"},
    {"improve placement", "ring.edges --routing min --effort 0.001"},
    {"failures", "ring.edges --routing min"},
    {"improve links", "ring.edges --routing min --target 9"},
    {"improve worst-case", "ring.edges"},
    {"picture", "ring.edges"},
    {"compare", "ring.edges --traffic uniform --no-optimal"},
    {"design", "--terminals 4 --radix 4 --families torus --seeds 1 --finalists 1"},
    {"collective time", "ring.edges --op bcast --algorithm linear --bytes 8"},
    {"collective plan", "ring.edges"},
    {"collective step", "ring.edges --algorithm ring --step 1"},
    {"collective fit", "timings.csv"},
    {"collective select", "model.json --op bcast --ranks 8 --bytes 64"},
    {"collective rules", "model.json"},
};

class OutputBench : public Scratch {
 public:
  OutputBench() {
    write("ring.edges", ring);
    write("timings.csv", read_file("docs/examples/timings.csv"));
  }
  Ran in(const std::string& script) const { return shell(fmt::format("cd '{}'\n{}", path(), script)); }
  std::string read(const std::string& name) const { return read_file(path(name)); }

  const std::string ring = "0 1\n1 2\n2 3\n3 0\n";
};

}  // namespace

TEST_CASE("every output flag takes -, spares a read-only file, and keeps a file's mode") {
  const OutputBench bench;
  REQUIRE(bench.in("loadline collective fit timings.csv --out model.json").exit == 0);
  for (const commands::Command& command : commands::all()) {
    for (const Parameter& option : command.options) {
      if (option.output != Parameter::Output::file) continue;
      const std::string line =
          fmt::format("loadline {} {} --{}", command.name, quick_runs.at(command.name), option.name);
      CAPTURE(line);
      const Ran written =
          bench.in(fmt::format("rm -f f; echo old > f; chmod 640 f; {} f >/dev/null && stat -c %a f", line));
      CHECK_MESSAGE(written.out == "640\n", written.err);
      CHECK(bench.in(line + " -").out == bench.read("f"));
      const Ran refused =
          bench.in(fmt::format("echo old > f; chmod 444 f; {0} f; echo $?; {0} - --json; echo $?; cat f", line));
      CHECK(refused.out == "2\n2\nold\n");
    }
  }
  CHECK(bench.in("loadline collective plan ring.edges --out -").exit == 2);
  CHECK_FALSE(std::filesystem::exists(bench.path("-")));
}

TEST_CASE("an output adds to what the shell opened") {
  const OutputBench bench;
  REQUIRE(bench.in("loadline throughput ring.edges --loads loads.csv").exit == 0);
  for (const char* output :
       {"/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/7 7>> log", "log >> log", "/dev/stdout | cat >> log"}) {
    CAPTURE(output);
    CHECK(bench.in(fmt::format("echo old > log; loadline throughput ring.edges --loads {}", output)).exit == 0);
    CHECK(bench.read("log").starts_with("old\n" + bench.read("loads.csv")));
  }
  bench.in("{ echo old; loadline throughput ring.edges --loads /dev/stdout; } > log");
  CHECK(bench.read("log") == "old\n" + bench.read("loads.csv") + bench.in("loadline throughput ring.edges").out);
  CHECK(bench.in("loadline throughput ring.edges --loads /dev/stdout --json").exit == 2);
  CHECK(bench.in("loadline throughput ring.edges --loads /dev/null --write-lp /dev/null --json >/dev/null").exit == 0);
}

TEST_CASE("an output that is an input is refused, under any name") {
  const OutputBench bench;
  const std::string matrix = "src,dst,rate\n0,2,1\n";
  bench.write("ports.csv", matrix);
  bench.write("top.conf", "topology = anynet;\nnetwork_file = inner;\n");
  const std::string inner = "router 0 node 0 router 1\nrouter 1 node 1\n";
  bench.write("inner", inner);
  bench.in("ln -s ring.edges soft; ln ring.edges hard; cp ring.edges switch-1.flows");
  for (const char* line :
       {"throughput ring.edges --loads ./ring.edges", "throughput ring.edges --write-lp soft",
        "traffic soft --out hard", "topology ring.edges,fail-links=1 --out ring.edges",
        "traffic ring.edges --traffic ports.csv --out ports.csv", "throughput top.conf --loads inner",
        "collective fit timings.csv --out timings.csv", "compare torus:4 ring.edges --report hard",
        "collective plan file:path=switch-1.flows,format=edges --out ."}) {
    CAPTURE(line);
    const Ran ran = bench.in(fmt::format("loadline {}", line));
    CHECK(ran.exit == 2);
    CHECK_MESSAGE(contains(ran.err, "overwrite the input"), ran.err);
  }
  CHECK(bench.read("ring.edges") + bench.read("hard") + bench.read("switch-1.flows") ==
        bench.ring + bench.ring + bench.ring);
  CHECK(bench.read("ports.csv") + bench.read("inner") == matrix + inner);

  bench.write("results.csv", matrix);
  bench.write("s.toml", "topology = 'torus:4'\ntraffic = 'results.csv'\n");
  CHECK(bench.in("loadline study s.toml --out .").exit == 2);
  CHECK(bench.read("results.csv") == matrix);
}

TEST_CASE("two outputs may not be one file") {
  const OutputBench bench;
  bench.in("ln -s new dangling; echo old > kept; ln kept twin; mkdir rules");
  for (const char* line :
       {"throughput ring.edges --loads new --write-lp ./new", "throughput ring.edges --loads new --write-lp dangling",
        "latency ring.edges --csv kept --svg twin", "latency ring.edges --csv - --svg -",
        "latency ring.edges --csv - --svg /dev/stdout",
        "collective plan ring.edges --out rules --report rules/ports.csv"}) {
    CHECK_MESSAGE(bench.in(fmt::format("loadline {}", line)).exit == 2, line);
  }
  CHECK(bench.in("cat kept new; ls -A rules").out == "old\n");
}

TEST_CASE("a link stays a link, and a folder is refused before the work") {
  const OutputBench bench;
  CHECK(
      bench.in("ln -s new link; loadline traffic ring.edges --out link >/dev/null; test -L link && head -1 new").out ==
      "src,dst,rate\n");
  CHECK(contains(bench.in("loadline throughput no-such-network --loads .").err, "cannot be written"));
  CHECK(contains(bench.in("loadline topology no-such-network --out missing/t.edges").err, "cannot be written"));
}

}  // namespace loadline::test
