// The program among pipes, disks and signals.
#include <fmt/core.h>

#include <filesystem>

#include "core/files.hpp"
#include "loadline/run.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

/// A command that writes more than a kilobyte to the file named after it.
struct FileWriter {
  const char* command;
  const char* file;
};

constexpr FileWriter file_writers[] = {
    {"topology torus:16x16 --out", "a.graphml"},
    {"traffic torus:8x8 --out", "a.csv"},
    {"throughput torus:8x8 --traffic tornado --loads", "a.csv"},
    {"throughput torus:4x4 --write-lp", "a.mps"},
    {"picture torus:4x4 --out", "a.svg"},
    {"compare torus:3x3 mesh:3x3 --routing min --report", "a.html"},
    {"collective step torus:16x16 --op alltoall --algorithm bruck --step 1 --out", "a.csv"},
    {"collective fit docs/examples/timings.csv --out", "a.json"},
};

}  // namespace

TEST_CASE("the version is the library's") { CHECK(run("--version").out == fmt::format("loadline {}\n", version())); }

TEST_CASE("a mistyped command or option gets the nearest") {
  for (const auto& mistake : {std::pair("througput torus:4", "'throughput'"),
                              {"throughput torus:4 --trafic uniform", "'--traffic'"},
                              {"list dragonfli", "'dragonfly'"}}) {
    const Ran ran = run(mistake.first);
    CHECK(ran.exit == 2);
    CHECK(ran.out == "");
    CHECK_MESSAGE(contains(ran.err, std::string("the nearest is ") + mistake.second), ran.err);
  }
}

TEST_CASE("another word for a name, its beginning or another separator gets that name") {
  const std::string routing = "torus:4 --routing ", traffic = "torus:4 --traffic ";
  const std::pair<std::string, std::string> mistakes[] = {
      {routing + "val", "valiant"},
      {routing + "VLB", "valiant"},
      {routing + "ugal_g", "ugal-g"},
      {routing + "ugal-local", "ugal-l"},
      {routing + "minimal", "min"},
      {routing + "dor", "min"},
      {routing + "min-adaptve", "min-adaptive"},
      {routing + "adaptive", "min-adaptive"},
      {routing + "opt", "optimal"},
      {routing + "ugal:hops=4", "max-hops"},
      {routing + "ugal:via=group", "groups"},
      {"megafly:p=2", "dragonfly+"},
      {"flattened_butterfly:4x4", "hyperx"},
      {"fat-tree:k=2,n=2", "fattree"},
      {"folded-clos", "clos"},
      {traffic + "adv", "adversarial"},
      {traffic + "bitcomp", "bit-complement"},
      {traffic + "random", "uniform"},
      {traffic + "randperm", "permutation"},
      {traffic + "neighbor", "nearest-neighbor"},
  };
  for (const auto& mistake : mistakes) {
    const Ran ran = run("throughput " + mistake.first);
    CHECK_MESSAGE(contains(ran.err, "the nearest is '" + mistake.second + "'"), ran.err);
  }
}

TEST_CASE("a closed pipe ends a long output at once") {
  const std::string pipeline = "timeout 20 loadline traffic torus:64x64 --out - | head -1; exit ${PIPESTATUS[0]}";
  const Ran signalled = shell("env --default-signal=PIPE " + pipeline);
  CHECK(signalled.exit == 128 + 13);
  CHECK(signalled.err == "");
  const Ran ignoring = shell("trap '' PIPE; " + pipeline);
  CHECK(ignoring.exit == 2);
  CHECK(contains(ignoring.err, "cannot be written"));
}

TEST_CASE("a full standard output is an error") {
  for (const char* command : {"--help", "list", "throughput torus:4 --json", "traffic torus:8x8 --out -"}) {
    const Ran ran = shell(fmt::format("loadline {} > /dev/full", command));
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, "cannot be written"));
  }
}

TEST_CASE("a write that fails half-way leaves the old file and nothing else") {
  for (const FileWriter& writer : file_writers) {
    const std::string command = writer.command;
    CAPTURE(command);
    const Scratch folder;
    const std::string path = folder.write(writer.file, "old");
    const Ran ran = shell(fmt::format("ulimit -f 1; loadline {} '{}'", command, path));
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, path));
    CHECK(read_file(path) == "old");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  }
}

TEST_CASE("a missing folder is named") {
  const Scratch folder;
  for (const FileWriter& writer : file_writers) {
    const Ran ran = run(fmt::format("{} {}missing/{}", writer.command, folder.path(), writer.file));
    CHECK_MESSAGE(ran.exit == 2, ran.err);
    CHECK(contains(ran.err, "missing"));
  }
}

TEST_CASE("Ctrl-C prints what was established") {
  const Ran ran = shell(
      "timeout --preserve-status --foreground -s INT -k 30 1 "
      "loadline simulate torus:8x8 --load 0.1 --cycles 1000000000 --json");
  CHECK(ran.exit == 3);
  CHECK(ran.number("offered") == doctest::Approx(0.1));
}

}  // namespace loadline::test
