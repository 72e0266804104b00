#include <fmt/core.h>

#include <sstream>

#include "collective/selection/algorithms.hpp"
#include "support/optional.hpp"
#include "support/support.hpp"

namespace loadline::selection {
namespace {

test::Ran mpirun(int ranks, const std::string& flags, const std::string& program) {
  return test::shell(
      fmt::format("timeout 120 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n {} {} '{}'/{}", ranks,
                  flags, test::build_folder(), program));
}

test::Ran measure(const std::string& mpirun_flags, const std::string& flags) {
  return mpirun(3, mpirun_flags, "src/collective/selection/loadline-measure --repeats 1 " + flags);
}

/// The rules for timings in which algorithm `small` of each collective is much the faster below 4,096 bytes, and
/// algorithm `large` from there on. Numbers past a collective's last algorithm start again at 1.
std::string rules_that_cross(int ranks, int small, int large, const std::string& flags = "", int segment_bytes = 0) {
  std::string text = "collective,algorithm,ranks,bytes,microseconds\n";
  for (const Collective& collective : collectives()) {
    if (!collective.has_size()) continue;
    for (const int bytes : {4, 3072, 3584, 4096, 5120, 32768}) {
      for (const int id : {small, large}) {
        const int time = (id == small) == (bytes < 4096) ? 10 : id == small ? 20 : 30;
        text += fmt::format("{},{},{},{},{}\n", collective.name, (id - 1) % (collective.algorithms.size() - 1) + 1,
                            ranks, bytes, time);
      }
    }
  }
  const test::Scratch scratch;
  const std::string model = scratch.path("model.json");
  const std::string timings = scratch.write("timings.csv", text);
  REQUIRE(test::run(fmt::format("collective fit {} --segment-bytes {} --out {}", timings, segment_bytes, model)).exit ==
          0);
  return test::run(fmt::format("collective rules {} --ranks {} {}", model, ranks, flags)).out;
}

/// Runs `legal-calls` on 5 ranks, with the flags that the file's header gives.
test::Ran legal_calls_under(const std::string& rules) {
  const test::Scratch scratch;
  const std::size_t start = rules.find("--mca");
  const std::string printed_flags = rules.substr(start, rules.find("FILE", start) - start);
  REQUIRE(test::contains(printed_flags, "--mca coll_tuned_priority 100"));
  return mpirun(5, printed_flags + scratch.write("rules", rules), "tests/selection/legal-calls");
}

/// Gives every rule for algorithm 2 a number that Open MPI lacks, so that a call fails just where that rule applies.
std::string with_tripwires(const std::string& rules) {
  std::istringstream lines(rules);
  std::string changed;
  for (std::string line; std::getline(lines, line);) {
    if (const auto at = line.find(" 2 "); line.starts_with("    ") && at != std::string::npos)
      line.replace(at, 3, " 99 ");
    changed += line + '\n';
  }
  return changed;
}

TEST_CASE("names and numbers are those of the installed Open MPI" * doctest::skip(!test::has_mpi())) {
  const std::string listed = test::shell("ompi_info --param coll tuned --level 9 --parsable").out;
  for (const Collective& collective : collectives()) {
    for (const Algorithm& algorithm : collective.algorithms) {
      const std::string line = fmt::format("coll_tuned_{}_algorithm:enumerator:value:{}:{}\n", collective.name,
                                           algorithm.id, algorithm.is_default() ? "ignore" : algorithm.name);
      CHECK_MESSAGE(test::contains(listed, line), line);
    }
  }
}

TEST_CASE("mpirun changes algorithm exactly at the written threshold" * doctest::skip(!test::has_mpi())) {
  const test::Scratch scratch;
  const std::string rules = rules_that_cross(3, 3, 2, "--assume commutative");
  const auto run_under = [&](const std::string& text) {
    return measure("--mca coll_tuned_dynamic_rules_filename " + scratch.write("rules", text),
                   "--ranks 3 --bytes 4095,4096 --algorithms default");
  };
  const test::Ran plain = run_under(rules);
  REQUIRE_MESSAGE(plain.exit == 0, plain.err);
  CHECK_FALSE(test::contains(plain.out, "error"));
  const std::string tripped = run_under(with_tripwires(rules)).out;
  INFO(rules, tripped);
  for (const Collective& collective : collectives()) {
    if (!collective.has_size() || !collective.ranks_agree_on_size()) continue;
    const std::string row = fmt::format("\n{},default,3,", collective.name);
    CHECK(test::contains(tripped, row + "4095,"));
    CHECK_FALSE(test::contains(tripped, row + "4095,error"));
    CHECK(test::contains(tripped, row + "4096,error-13"));
  }
}

TEST_CASE("unusual but legal calls are right under a default rules file, whichever algorithm was timed fastest" *
          doctest::skip(!test::has_mpi())) {
  for (int id = 1; id <= 9; ++id) {
    const std::string rules = rules_that_cross(5, id, id + 1, "", id % 3 == 2 ? 1024 : 0);
    const test::Ran ran = legal_calls_under(rules);
    REQUIRE_MESSAGE(ran.exit == 0, rules, ran.out, ran.err);
    CHECK_MESSAGE(ran.out == "right\nright\nright\nright\nright\n", rules);
  }
}

TEST_CASE("those calls do fail under the algorithms that --assume admits" * doctest::skip(!test::has_mpi())) {
  const std::string reductions = legal_calls_under(rules_that_cross(5, 4, 5, "--assume commutative")).out;
  CHECK(test::contains(reductions, "wrong allreduce"));
  CHECK(test::contains(reductions, "wrong reduce"));
  const test::Ran broadcast = legal_calls_under(rules_that_cross(5, 5, 6, "--assume equal-counts", 1024));
  CHECK(broadcast.exit != 0);
}

TEST_CASE("an installed rules file does not override what loadline-measure forces" * doctest::skip(!test::has_mpi())) {
  const test::Scratch scratch;
  const std::string setting = "coll_tuned_dynamic_rules_filename";
  const std::string failing = scratch.write("rules", "1\n7\n1\n2\n1\n0 99 0 0\n");
  const std::string installed =
      "--mca mca_base_param_files " + scratch.write("site.conf", setting + "=" + failing + "\n");
  const std::string call = "--ops bcast --ranks 3 --bytes 8 --algorithms ";
  CHECK(test::contains(measure(installed, call + "default").out, "default,3,8,error"));
  for (const std::string& flags : {installed, fmt::format("--mca {} {}", setting, failing)}) {
    const std::string timed = measure(flags, call + "default,binomial").out;
    CHECK(test::contains(timed, "binomial,3,8,"));
    CHECK_FALSE(test::contains(timed, "error"));
  }
}

TEST_CASE("what loadline-measure prints can be fitted whole" * doctest::skip(!test::has_mpi())) {
  const test::Ran measured = measure("--tag-output", "--bytes 16,4K --segment-bytes 1K");
  REQUIRE_MESSAGE(measured.exit == 0, measured.err);
  const test::Scratch scratch;
  const test::Ran fitted = test::run("collective fit " + scratch.write("timings.csv", measured.out) + " --json");
  CHECK(fitted.number("skipped_rows") == 0);
  for (const Collective& collective : collectives()) {
    CHECK(test::contains(fitted.text("fits"), fmt::format("\"{}\"", collective.name)));
  }
}

TEST_CASE("loadline-measure runs the algorithm that it names" * doctest::skip(!test::has_mpi())) {
  // Open MPI's monitor lists who sent to whom. In a pipeline, rank 0's megabyte reaches rank 2 through rank 1.
  const auto relays = [](const std::string& algorithm) {
    const test::Scratch scratch;
    measure("--mca pml_monitoring_enable 1 --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename " +
                scratch.path("sent"),
            "--ops bcast --ranks 3 --bytes 1000000 --algorithms " + algorithm);
    return test::shell("awk '$1 == \"E\" && $3 == 2 && $4 > 1000000' " + scratch.path("sent.1.prof")).out;
  };
  CHECK_FALSE(relays("pipeline").empty());
  CHECK(relays("basic_linear").empty());
}

}  // namespace
}  // namespace loadline::selection
