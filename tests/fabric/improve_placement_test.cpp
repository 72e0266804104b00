// The placements of `improve placement`, against the files that it writes and against all placements.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "core/input.hpp"
#include "loadline/commands.hpp"
#include "loadline/throughput.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

TEST_CASE("throughput on the written placement gives after, which is never below before") {
  const Scratch folder;
  const std::string file = folder.path("ranks.txt");
  // The last rank of this matrix is silent.
  const std::string matrix = folder.write("m.csv", "src,dst,rate\n0,3,2\n1,2,1\n2,0,1\n4,1,1\n3,4,3\n5,5,0\n");
  for (const std::string& question :
       std::vector<std::string>{"dragonfly:p=2,a=3,h=1 --traffic stencil:4x4 --routing min",
                                "torus:4x3,p=2,fail-links=0.1 --traffic shift:by=7,ranks=20 --routing ugal",
                                "fattree:k=3,n=2 --traffic permutation --routing static",
                                "leafspine:leaves=4,spines=1,p=4,node=2,planes=2 --traffic permutation --routing min",
                                "fattree:k=3,n=2 --traffic permutation:weight=3+uniform --routing ecmp:flows=2",
                                "mesh:3x3 --routing spray --traffic " + matrix,
                                std::string("docs/examples/cluster.ibnetdiscover --traffic stencil:3x3 --routing ") +
                                    "tables:path=docs/examples/cluster.lfts"}) {
    INFO(question);
    const Ran improved = run(fmt::format("improve placement {} --effort 0.005 --json --out {}", question, file));
    REQUIRE_MESSAGE(improved.exit == 0, improved.err);
    const auto fabric = [&](const std::string& placement) {
      return run(fmt::format("throughput {} --json --placement {}", question, placement)).number("fabric_throughput");
    };
    CHECK(fabric(file) == doctest::Approx(improved.number("after")).epsilon(0.001));
    CHECK(fabric("linear") == doctest::Approx(improved.number("before")).epsilon(0.001));
    CHECK(improved.number("after") > improved.number("before"));
  }
}

TEST_CASE("a small job gets the best of all placements on its hosts") {
  const Topology network = make_topology("mesh:3x3");
  std::vector<TerminalId> hosts = {0, 2, 3, 4, 7, 8};
  const Report improved = commands::improve_placement({{"topology", network},
                                                       {"traffic", "permutation:ranks=5+shift:by=1,ranks=5"},
                                                       {"routing", "min"},
                                                       {"hosts", "[0,2-4,7,8]"},
                                                       {"effort", 0.01}});
  double best = 0;
  do {
    const Demand demand = make_traffic(network, "permutation:ranks=5+shift:by=1,ranks=5", {.placement = hosts});
    best = std::max(best, solve_throughput(network, demand, {.routing = "min"}).fabric_throughput.value_or(0));
  } while (std::ranges::next_permutation(hosts).found);
  CHECK(improved.at("after").number() == doctest::Approx(best));
  for (std::size_t rank = 0; rank < 5; ++rank)
    CHECK(std::ranges::count(hosts, improved.table_at("placement").at(rank, "terminal").integer()) == 1);
}

TEST_CASE("a placement is written for Open MPI and Slurm, within a range of hosts") {
  const Scratch folder;
  const std::string command =
      "improve placement docs/examples/cluster.ibnetdiscover --traffic shift:by=1,ranks=3 --routing min --effort 0.002 "
      "--hosts node[01,05,09-11] --json --out " +
      folder.path("f");
  // Only the third leaf has room for the whole ring.
  const Ran improved = run(command + " --format rankfile");
  CHECK(improved.text("after") == "null");
  std::string rankfile;
  std::string hostfile;
  std::set<std::string> names;
  for (int rank = 0; rank < 3; ++rank) {
    const std::string name = *names.insert(improved.text(fmt::format("placement/{}/name", rank))).first;
    rankfile += fmt::format("rank {}={} slot=0\n", rank, name);
    hostfile += name + "\n";
  }
  CHECK(names == std::set<std::string>{"node09", "node10", "node11"});
  CHECK(read_file(folder.path("f")) == rankfile);
  run(command + " --format slurm");
  CHECK(read_file(folder.path("f")) == hostfile);
  CHECK(contains(run("improve placement torus:4 --format slurm --out " + folder.path("g")).err,
                 "does not name its hosts"));
  CHECK(contains(run("improve placement docs/examples/cluster.ibnetdiscover --traffic " +
                     folder.write("t.csv", "src,dst,rate\nnode01,node07,1\n"))
                     .err,
                 "nothing to place"));
}

TEST_CASE("the ranks of a node stay together, each at its position") {
  const Report improved = commands::improve_placement({{"topology", "leafspine:leaves=3,spines=1,p=4,node=2"},
                                                       {"traffic", "shift:by=6"},
                                                       {"routing", "min"},
                                                       {"effort", 0.005}});
  CHECK(improved.at("after").is_none());
  const Table& table = improved.table_at("placement");
  for (std::size_t rank = 0; rank < 12; rank += 2) {
    CHECK(table.at(rank, "terminal").integer() % 2 == 0);
    CHECK(table.at(rank + 1, "terminal").integer() == table.at(rank, "terminal").integer() + 1);
  }
}

TEST_CASE("a search for a placement that is stopped gives its best so far") {
  std::atomic<bool> interrupt = false;
  const RunControl control{.interrupt = &interrupt, .progress = [&](std::string_view line) {
                             if (line.starts_with("round 3 ")) interrupt = true;
                           }};
  const Report report =
      commands::improve_placement({{"topology", "torus:4x4"}, {"traffic", "permutation"}, {"routing", "min"}}, control);
  CHECK(report.outcome == Outcome::stopped);
  CHECK(report.at("after").number() > report.at("before").number());
}

}  // namespace
}  // namespace loadline::test
