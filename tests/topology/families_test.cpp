// Each family against its definition or a known property.
#include <fmt/core.h>

#include <bit>
#include <map>

#include "support/support.hpp"
#include "topology/families/field.hpp"
#include "topology/measures.hpp"
#include "topology/plain.hpp"

namespace loadline::test {
namespace {

using Routers = std::vector<RouterId>;

/// The most routers that are next to both of two different routers.
int most_common_neighbours(const Topology& topology) {
  int most = 0;
  for (RouterId source = 0; source < topology.routers(); ++source) {
    std::vector<int> ways(topology.routers());
    for (const RouterId middle : neighbours(topology, source)) {
      for (const RouterId end : neighbours(topology, middle)) most = std::max(most, end == source ? 0 : ++ways[end]);
    }
  }
  return most;
}

/// Where port k of group i leads, as a group and a port.
std::pair<int, int> far_port(const std::string& arrangement, int g, int i, int k) {
  if (arrangement == "relative") return {(i + k + 1) % g, g - 2 - k};
  if (arrangement == "circulant") {
    return {(i + g + (k % 2 == 0 ? 1 : -1) * (k / 2 + 1)) % g, (k ^ 1) == g - 1 ? k : k ^ 1};
  }
  const int other = k < i ? k : k + 1;
  return {other, i < other ? i : i - 1};
}

}  // namespace

TEST_CASE("grids count the first dimension fastest") {
  CHECK(neighbours(make_topology("torus:4x3"), 0) == Routers{1, 3, 4, 8});
  CHECK(neighbours(make_topology("torus:4x3,directed=true"), 11) == Routers{3, 8});
  CHECK(neighbours(make_topology("mesh:4x3"), 4) == Routers{0, 5, 8});
  CHECK(neighbours(make_topology("hyperx:4x3"), 5) == Routers{1, 4, 6, 7, 9});
  CHECK(make_topology("torus:4x3,p=3").terminals()[7].router == 2);
}

TEST_CASE("a ring of two has parallel links, and a ring of one has none") {
  const Topology torus = make_topology("torus:2x1x3");
  CHECK(neighbours(torus, 0) == Routers{1, 1, 2, 4});
  CHECK(torus.channel_name(1) == "0->1#2");
  CHECK(neighbours(make_topology("mesh:2"), 0) == Routers{1});
  CHECK(make_topology("torus:1").channels().empty());
}

TEST_CASE("a hypercube's distances are Hamming distances") {
  const std::vector<int> hops = hops_from(make_topology("hypercube:n=6"), 21);
  for (RouterId router = 0; router < 64; ++router) CHECK(hops[router] == std::popcount(router ^ 21));
}

TEST_CASE("a dragonfly is wired by its arrangement at every number of groups") {
  constexpr int a = 4;
  constexpr int h = 3;
  for (const char* arrangement : {"absolute", "relative", "circulant"}) {
    for (int g = 2; g <= a * h + 1; ++g) {
      const int wired = a * h / (g - 1) * (g - 1);
      Ends expected;
      for (int i = 0; i < g; ++i) {
        for (int pair = 0; pair < a * a; ++pair) {
          if (pair / a != pair % a) expected.emplace(i * a + pair / a, i * a + pair % a);
        }
        for (int j = 0; j < wired; ++j) {
          const auto [group, port] = far_port(arrangement, g, i, j % (g - 1));
          expected.emplace(i * a + j / h, group * a + (j / (g - 1) * (g - 1) + port) / h);
        }
      }
      const std::string spec =
          fmt::format("dragonfly:p=1,a=4,h=3,g={},arrangement={},local=2,global=3", g, arrangement);
      CAPTURE(spec);
      const Topology dragonfly = make_topology(spec);
      CHECK(ends_of(dragonfly) == expected);
      CHECK(dragonfly.parts().unused_ports == g * (a * h - wired));
      CHECK(std::ranges::all_of(dragonfly.channels(), [](const Channel& channel) {
        const bool local = channel.from / a == channel.to / a;
        return channel.capacity == (local ? 2 : 3) && channel.link_class == (local ? 0 : 1);
      }));
    }
  }
}

TEST_CASE("finite fields obey the axioms") {
  for (const std::uint32_t q : {2, 3, 4, 7, 8, 9, 16, 25, 27}) {
    CAPTURE(q);
    const topology::FiniteField field(q);
    bool holds = true;
    for (std::uint32_t x = 0; x < q; ++x) {
      holds &= field.add(x, field.negative(x)) == 0 && (x == 0 || field.multiply(x, field.inverse(x)) == 1);
      for (std::uint32_t pair = 0; pair < q * q; ++pair) {
        holds &= field.multiply(x, field.add(pair / q, pair % q)) ==
                 field.add(field.multiply(x, pair / q), field.multiply(x, pair % q));
      }
    }
    CHECK(holds);
  }
}

TEST_CASE("fields are numbered as the manual says") {
  for (const auto& [prime, root] : std::map<int, int>{{3, 2}, {5, 2}, {7, 3}, {17, 3}, {23, 5}, {41, 6}}) {
    CHECK(topology::FiniteField(prime).power(1) == root);
  }
  CHECK(topology::FiniteField(4).power(2) == 3);   // x^2 = x + 1
  CHECK(topology::FiniteField(8).power(3) == 3);   // x^3 = x + 1
  CHECK(topology::FiniteField(9).power(2) == 4);   // x^2 = x + 1
  CHECK(topology::FiniteField(16).power(4) == 3);  // x^4 = x + 1
}

TEST_CASE("a Slim Fly is regular with diameter 2 for every prime power") {
  for (const int q : {3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 23, 25, 27, 32}) {
    CAPTURE(q);
    const Topology slimfly = make_topology(fmt::format("slimfly:q={}", q));
    const int degree = (3 * q - (q % 4 == 3 ? -1 : q % 4)) / 2;
    const topology::Hardware hardware = topology::count_hardware(slimfly);
    CHECK(slimfly.routers() == 2 * q * q);
    CHECK(slimfly.terminals().size() == 2 * q * q * ((degree + 1) / 2));
    CHECK(hardware.least_degree == degree);
    CHECK(hardware.most_degree == degree);
    CHECK(hardware.links == q * q * degree);
    // Only a simple graph of diameter 2 has this mean.
    CHECK(topology::measure_distances(slimfly).mean == doctest::Approx(2 - degree / (2.0 * q * q - 1)).epsilon(1e-12));
  }
}

TEST_CASE("a Slim Fly's routers have their defined numbers") {
  CHECK(most_common_neighbours(make_topology("slimfly:q=5")) == 1);  // The Hoffman-Singleton graph.
  // For q = 7, z = 3 and X = {1, 2, 6, 5}. Router (0,1,2) meets the lines with c = 2 - m.
  const Topology slimfly = make_topology("slimfly:q=7");
  CHECK(neighbours(slimfly, 9) == Routers{7, 8, 10, 11, 51, 57, 63, 76, 82, 88, 94});
  CHECK(neighbours(slimfly, 49) == Routers{0, 7, 14, 21, 28, 35, 42, 50, 52, 53, 55});
}

TEST_CASE("a PolarFly has diameter 2 and no cycle of four") {
  for (const int q : {2, 3, 4, 5, 7, 8, 9, 11}) {
    CAPTURE(q);
    const Topology polarfly = make_topology(fmt::format("polarfly:q={}", q));
    CHECK(polarfly.routers() == q * q + q + 1);
    CHECK(topology::count_hardware(polarfly).links == q * (q + 1) * (q + 1) / 2);
    CHECK(topology::measure_distances(polarfly).diameter == 2);
    CHECK(most_common_neighbours(polarfly) == 1);
  }
}

TEST_CASE("trees are numbered level by level from the leaves") {
  const Topology fattree = make_topology("fattree:k=3,n=3");
  CHECK(neighbours(fattree, 5) == Routers{12, 13, 14});
  CHECK(neighbours(fattree, 14) == Routers{3, 4, 5, 20, 23, 26});
  CHECK(fattree.terminals().back().router == 8);
  const Topology leafspine = make_topology("leafspine:leaves=3,spines=2,p=4,links=2");
  CHECK(neighbours(leafspine, 1) == Routers{3, 3, 4, 4});
  CHECK(leafspine.terminals().size() == 12);
}

TEST_CASE("a Dragonfly+ joins leaves to their group's spines, and every two groups once") {
  const Topology network = make_topology("dragonfly+:p=2,leaves=3,spines=2,h=2");
  CHECK(network.routers() == 25);
  CHECK(network.terminals().size() == 30);
  CHECK(neighbours(network, 4) == Routers{17, 18});
  Ends groups;
  for (const Channel& channel : network.channels()) {
    if (channel.link_class == 1) groups.emplace((channel.from - 15) / 2, (channel.to - 15) / 2);
  }
  CHECK(groups == ends_of(make_topology("hyperx:5")));
}

TEST_CASE("a Jellyfish is simple and regular, and far from the ring that it starts as") {
  for (int seed = 1; seed <= 5; ++seed) {
    const Topology jellyfish = make_topology("jellyfish:routers=200,degree=5", seed);
    const Ends ends = ends_of(jellyfish);
    CHECK(std::set(ends.begin(), ends.end()).size() == 1000);
    CHECK(topology::count_hardware(jellyfish).most_degree == 5);
    CHECK(topology::measure_distances(jellyfish).mean < 3.6);  // Moore's bound is 3.3.
  }
  CHECK(ends_of(make_topology("jellyfish:routers=6,degree=5")) == ends_of(make_topology("hyperx:6")));
}

TEST_CASE("a full Clos has the textbook number of switches") {
  CHECK(make_topology("clos:radix=8,terminals=8").routers() == 1);
  CHECK(make_topology("clos:radix=8,terminals=32").routers() == 12);
  CHECK(make_topology("clos:radix=8,terminals=128").routers() == 80);
  CHECK(make_topology("clos:radix=48,terminals=27648").routers() == 2880);
  CHECK(make_topology("clos:radix=12,terminals=96,taper=2").routers() == 16);
}

TEST_CASE("a partly filled Clos keeps to its radix, and blocks no more than its taper") {
  for (const int radix : {4, 5, 8, 9}) {
    for (const int taper : {1, 2}) {
      for (int terminals = radix + 1; terminals <= radix * (radix / 2) * (radix / 2); terminals += 7) {
        const std::string spec = fmt::format("clos:radix={},terminals={},taper={}", radix, terminals, taper);
        CAPTURE(spec);
        const Topology clos = make_topology(spec);
        CHECK(clos.terminals().size() == terminals);
        CHECK(topology::count_hardware(clos).radix <= radix);
        CHECK(run("throughput " + spec + " --routing min --traffic adversarial --json").number("throughput") >
              0.999 / taper);
      }
    }
  }
}

TEST_CASE("the distances of a long, damaged ring are estimated from a sample") {
  const topology::Distances line = topology::measure_distances(make_topology("torus:30000,remove-links=0-1"));
  CHECK(line.sources < 30000);
  CHECK_FALSE(line.stopped);
  CHECK(line.diameter <= 29999);
  CHECK(line.mean == doctest::Approx(30001 / 3.0).epsilon(0.04));
}

TEST_CASE("distances that were stopped say so") {
  const Ran ran = run("topology jellyfish:routers=600,degree=4 --time-limit 0 --json");
  CHECK(ran.exit == 3);
  CHECK(ran.text("distances_exact") == "false");
  CHECK(ran.number("routers") == 600);
}

}  // namespace loadline::test
