#include <fmt/core.h>

#include <thread>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "loadline/traffic.hpp"
#include "study/bench.hpp"
#include "topology/families/family.hpp"

namespace loadline::test {
namespace {

TEST_CASE("a memory limit is seen on any control group above the process, in either version") {
  const auto free_with = [](const std::string& groups, const std::string& files) {
    const Scratch root;
    shell("cd " + root.path() + "; mkdir -p proc/self sys/fs/cgroup/{,memory/}job/step; cd sys/fs/cgroup; " + files);
    root.write("proc/self/cgroup", groups);
    return free_in_control_groups(root.path());
  };
  CHECK(free_with("0::/job/step\n", "echo max >job/step/memory.max; echo 900 >job/memory.max") == 900);
  CHECK(free_with("0::/job/step\n", "echo 900 >job/memory.max; echo anon 200 file 600 >job/memory.stat") == 700);
  CHECK(free_with("5:cpu,cpuacct:/\n4:memory:/job/step\n0::/\n", "echo 800 >memory/job/memory.limit_in_bytes") == 800);
  CHECK(free_with("4:memory:/outside/the/container\n", "echo 600 >memory/memory.limit_in_bytes") == 600);
  CHECK(free_with("0::/job/step\n", "echo max >job/memory.max") > 1e18);
}

TEST_CASE("once the grace is over, no family and no long pattern goes on building") {
  const Topology slimfly = make_topology("slimfly:q=5");
  const Deadline deadline({.time_limit = 0});
  run_until_stopped(deadline, [&] {
    check_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(850));
    for (const topology::Family& family : topology::families()) {
      CAPTURE(family.name);
      CHECK_THROWS_AS(make_topology(family.examples.front()), Stopped);
    }
    for (const char* pattern : {"adversarial", "stencil:5x10", "nearest-neighbor", "uniform:ranks=9"}) {
      CHECK_THROWS_AS(make_traffic(slimfly, pattern, {.placement = "random"}), Stopped);
    }
  });
}

TEST_CASE("a time limit stops the building of a large network, and nothing is written") {
  const Bench bench;
  const std::string large = "jellyfish:routers=500000,degree=16";
  CHECK(run("traffic --time-limit 0 " + large).exit == 3);
  const Ran listed = bench.study("topology = '" + large + "'", "--dry-run --time-limit 0");
  CHECK(listed.exit == 3);
  CHECK(!contains(listed.out, "to_run"));
  CHECK(run("traffic torus:70x70 --time-limit 0 --out " + bench.scratch.path("pairs.csv")).exit == 3);
  CHECK(shell("ls " + bench.scratch.path()).out == "study.toml\n");
}

TEST_CASE("part of a Slurm array that is submitted again runs the same shards") {
  const Bench bench;
  const std::string file = bench.scratch.write("study.toml", "topology = 'torus:{3..26}'\nrouting = 'min'");
  const auto task = [&](int index, int count, int last) {
    return shell(fmt::format("SLURM_ARRAY_TASK_ID={} SLURM_ARRAY_TASK_COUNT={} SLURM_ARRAY_TASK_MAX={} "
                             "bash studies/slurm-array.sh {} {}",
                             index, count, last, file, bench.out))
        .exit;
  };
  for (const int index : {1, 2, 4, 5, 6, 8}) REQUIRE(task(index, 8, 8) == 0);
  CHECK(run("report --json " + bench.out).number("pending") == 6);
  for (const int index : {3, 7}) CHECK(task(index, 2, 7) == 0);
  CHECK(run("report --json " + bench.out).number("pending") == 0);
}

}  // namespace
}  // namespace loadline::test
