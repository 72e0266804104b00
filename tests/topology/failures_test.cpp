#include "topology/failures.hpp"

#include "support/support.hpp"
#include "topology/measures.hpp"
#include "topology/plain.hpp"
#include "topology/reach.hpp"

namespace loadline::test {
namespace {

Ends failed_ends(const std::string& spec, std::uint64_t seed = 1) {
  const Topology damaged = make_topology(spec, seed);
  Ends lost = ends_of(*damaged.parts().intact);
  for (const auto& ends : ends_of(damaged)) lost.erase(lost.find(ends));
  return lost;
}

}  // namespace

TEST_CASE("a named link fails both ways, and alone") {
  CHECK(failed_ends("torus:4x4,remove-links=0-1+5->9") == Ends{{0, 1}, {1, 0}, {5, 9}, {9, 5}});
  CHECK(failed_ends("torus:4x4,remove-links=0-1+1-0") == Ends{{0, 1}, {1, 0}});
  CHECK(failed_ends("torus:2x3,remove-links=0-1#2") == Ends{{0, 1}, {1, 0}});
  CHECK(failed_ends("torus:4,directed=true,remove-links=0-1") == Ends{{0, 1}});
}

TEST_CASE("a failed router loses its links and keeps its number") {
  const Topology damaged = make_topology("mesh:3x3,remove-routers=4");
  CHECK(damaged.routers() == 9);
  CHECK(damaged.channels().size() == 16);
  CHECK(topology::has_failed(damaged, 4));
  CHECK_FALSE(topology::has_failed(damaged, 3));
  const Ran ran = run("topology mesh:3x3,remove-routers=4 --json");
  CHECK(ran.text("connected") == "false");
  CHECK(ran.text("diameter") == "null");
  CHECK(ran.number("connected_diameter") == 4);
}

TEST_CASE("failures take a file's names, hyphens and all") {
  const Scratch scratch;
  const std::string path = scratch.write("ring.edges", "leaf-1 leaf-2\nleaf-2 top\ntop leaf-1\n");
  CHECK(failed_ends(path + ",remove-links=leaf-1-leaf-2") == Ends{{0, 1}, {1, 0}});
  CHECK(failed_ends(path + ",remove-routers=top").size() == 4);
}

TEST_CASE("a larger share fails what a smaller one does, and more") {
  const Ends few = failed_ends("torus:10x10,fail-links=0.05");
  const Ends many = failed_ends("torus:10x10,fail-links=20%");
  CHECK(few.size() == 20);
  CHECK(many.size() == 80);
  CHECK(std::ranges::includes(many, few));
  CHECK(failed_ends("torus:10x10,fail-links=0.05", 2) != few);
  CHECK(failed_ends("torus:10x10,fail-links=0.05,fail-seed=1", 2) == few);
}

TEST_CASE("surviving channels point back at themselves in the whole network") {
  const Topology damaged = make_topology("dragonfly:p=1,a=4,h=2,fail-links=0.2,fail-routers=0.1");
  REQUIRE(damaged.parts().intact_ids.size() == damaged.channels().size());
  for (ChannelId id = 0; id < damaged.channels().size(); ++id) {
    CHECK(damaged.channel_name(id) == damaged.parts().intact->channel_name(damaged.parts().intact_ids[id]));
  }
}

TEST_CASE("reach agrees with a plain search on broken one-way networks") {
  for (int seed = 1; seed <= 10; ++seed) {
    const Topology damaged = make_topology("torus:5x4,directed=true,fail-links=0.3", seed);
    topology::Reach reach(damaged);
    int wrong = 0;
    for (RouterId from = 0; from < damaged.routers(); ++from) {
      const std::vector<int> hops = hops_from(damaged, from);
      for (RouterId to = 0; to < damaged.routers(); ++to) wrong += reach.connects(from, to) == (hops[to] >= 0) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("one cut link never raises a torus's throughput") {
  const auto throughput = [](const std::string& spec) {
    return run("throughput " + spec + " --traffic tornado --routing min --json").number("throughput");
  };
  CHECK(throughput("torus:8x8,remove-links=0-1") <= throughput("torus:8x8"));
}

}  // namespace loadline::test
