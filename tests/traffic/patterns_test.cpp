// Each pattern against its definition.
#include <algorithm>
#include <map>

#include "support/support.hpp"
#include "topology/families/family.hpp"
#include "traffic/dense.hpp"

namespace loadline::test {
namespace {

using Partners = std::vector<int>;

/// Each terminal's only destination; -1 if it has not exactly one.
Partners partners(const std::string& topology, const std::string& traffic, std::uint64_t seed = 1) {
  Partners found;
  for (const std::vector<double>& row : dense(topology, traffic, {.seed = seed})) {
    const auto place = std::find(row.begin(), row.end(), 1.0);
    found.push_back(place == row.end() ? -1 : static_cast<int>(place - row.begin()));
  }
  return found;
}

}  // namespace

TEST_CASE("permutations of the terminals' numbers") {
  CHECK(partners("torus:4,p=2", "bit-complement") == Partners{7, 6, 5, 4, 3, 2, 1, 0});
  CHECK(partners("torus:4,p=2", "bit-reversal") == Partners{0, 4, 2, 6, 1, 5, 3, 7});
  CHECK(partners("torus:4,p=2", "shuffle") == Partners{0, 2, 4, 6, 1, 3, 5, 7});
  CHECK(partners("torus:3,p=3", "transpose") == Partners{0, 3, 6, 1, 4, 7, 2, 5, 8});
  CHECK(partners("torus:3,p=2", "shift:by=-1") == Partners{5, 0, 1, 2, 3, 4});
  CHECK(partners("torus:3,p=2", "shift:routers=4") == Partners{2, 3, 4, 5, 0, 1});
  CHECK(partners("dragonfly:p=2,a=2,h=1", "shift:groups=2")[1] == 9);
  CHECK(partners("dragonfly+:p=2,leaves=3,spines=2,h=1", "shift:groups=1")[1] == 7);
}

TEST_CASE("a random permutation is fair, and is the same in every release") {
  std::map<Partners, int> counts;
  for (int seed = 0; seed < 1200; ++seed) ++counts[partners("torus:3", "permutation", seed)];
  CHECK(counts.size() == 6);
  for (const auto& counted : counts) CHECK(std::abs(counted.second - 200) < 52);  // Four standard deviations.
  CHECK(partners("torus:8", "permutation:seed=1", 9) == Partners{2, 1, 0, 6, 5, 3, 7, 4});
}

TEST_CASE("patterns on a grid move the router and keep the slot") {
  // Terminal 3 is slot 1 of router (1,0).
  CHECK(partners("torus:8x5,p=2", "tornado")[3] == 2 * (4 + 8 * 2) + 1);
  CHECK(partners("torus:8x5,p=2", "tornado:dims=1")[3] == 2 * 4 + 1);
  CHECK(partners("mesh:3x2x3,p=2", "digit-reversal")[3] == 2 * 6 + 1);
  CHECK(dense("mesh:3,p=2", "nearest-neighbor")[3] == std::vector<double>{0, 0.5, 0, 0, 0, 0.5});
  CHECK(dense("mesh:3,p=2", "nearest-neighbor")[0] == std::vector<double>{0, 0, 1, 0, 0, 0});
}

TEST_CASE("a stencil reaches the ranks one step away") {
  const auto apart = [](int one, int other) {
    return std::vector{std::abs(one % 4 - other % 4), std::abs(one / 4 % 3 - other / 4 % 3),
                       std::abs(one / 12 - other / 12)};
  };
  CHECK(follows(dense("torus:36", "stencil:4x3x3,periodic=false,diagonals=true"),
                [&](int from, int to) { return std::ranges::max(apart(from, to)) == 1 ? 1.0 / 26 : 0; }));
  const Dense neighbours = dense("torus:5x4x3", "nearest-neighbor");
  CHECK(follows(dense("torus:60", "stencil:5x4x3"), [&](int from, int to) { return neighbours[from][to]; }));
}

TEST_CASE("patterns with many partners") {
  CHECK(follows(dense("torus:10", "uniform"), [](int, int) { return 0.1; }));
  CHECK(follows(dense("torus:10", "hotspot:fraction=0.3,at=4"), [](int, int to) { return to == 4 ? 0.37 : 0.07; }));
  CHECK(follows(dense("torus:10", "all-to-all:size=4"),
                [](int from, int to) { return from / 4 != to / 4 ? 0 : (from < 8 ? 0.25 : 0.5); }));
  CHECK(follows(dense("dragonfly:p=2,a=2,h=1", "all-to-all"),
                [](int from, int to) { return from / 4 == to / 4 ? 0.25 : 0; }));
  CHECK(follows(dense("dragonfly:p=2,a=2,h=1", "adversarial:groups=2"),
                [](int from, int to) { return (from / 4 + 2) % 3 == to / 4 ? 0.25 : 0; }));
  CHECK(partners("torus:6", "many-to-one:size=3,at=1") == Partners{1, -1, 1, 4, -1, 4});
}

TEST_CASE("uniform and group traffic are never stored pair by pair") {
  const Topology large = make_topology("dragonfly:p=8,a=16,h=8");
  for (const char* spec : {"uniform", "adversarial:fraction=0.5", "all-to-all+hotspot:fraction=0.1"}) {
    const Demand demand = make_traffic(large, spec);
    CHECK(demand.rates().size() + demand.blocks().size() <= 129 + 2);
  }
}

TEST_CASE("fractions and mixes weigh the scaled patterns") {
  CHECK(follows(dense("torus:5", "shift:by=1,fraction=0.25"),
                [](int from, int to) { return 0.15 + (to == (from + 1) % 5 ? 0.25 : 0); }));
  CHECK(follows(dense("torus:5", "shift:by=1,weight=3+many-to-one"), [](int from, int to) {
    return (to == (from + 1) % 5 ? 0.75 : 0) + (from != 0 && to == 0 ? 0.25 : 0);
  }));
}

TEST_CASE("a plus sign in a number or a path starts no mix") {
  const Scratch scratch;
  const std::string path = scratch.write("a+b.csv", "src,dst,rate\n0,4,1\n");
  CHECK(dense("torus:5", "shift:weight=1e+0,by=1") == dense("torus:5", "shift:by=1"));
  CHECK(dense("torus:5", path)[0][4] == 1);
  CHECK(dense("torus:5", "shift:by=1+" + path)[0] == std::vector<double>{0, 0.5, 0, 0, 0.5});
}

TEST_CASE("on an irregular network, adversarial traffic goes to the farthest free terminal") {
  const Scratch scratch;
  CHECK(partners(scratch.write("line.edges", "0 1\n1 2\n2 3\n"), "adversarial") == Partners{3, 2, 0, 1});
}

TEST_CASE("adversarial traffic overloads no terminal, and holds minimal routing to its closed form") {
  for (const topology::Family& family : topology::families()) {
    const Demand demand = make_traffic(make_topology(family.examples.front()), "adversarial");
    CHECK(std::ranges::max(demand.received()) == doctest::Approx(1));
  }
  const std::map<std::string, double> limits = {{"torus:8x8", 1.0 / 3},
                                                {"mesh:8x8", 1.0 / 7},
                                                {"dragonfly:p=2,a=4,h=2", 1.0 / 8},
                                                {"slimfly:q=5", 1.0 / 8},
                                                {"polarfly:q=7", 1.0 / 8},
                                                {"hyperx:4x4,p=4", 1.0 / 4},
                                                {"hypercube:n=6", 1.0 / 4},
                                                {"leafspine:leaves=4,spines=2,p=7", 2.0 / 7}};
  for (const auto& limit : limits) {
    CAPTURE(limit.first);
    CHECK(run("throughput " + limit.first + " --traffic adversarial --routing min --json").number("throughput") ==
          doctest::Approx(limit.second));
  }
}

TEST_CASE("a pattern that does not fit says why") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"tornedo", "the nearest is 'tornado'"},
      {"uniform+tornedo", "the nearest is 'tornado'"},
      {"bit-reversal", "there are 72; use a network of 64 or 128"},
      {"shuffle", "power of two"},
      {"transpose", "a network of 64 or 81"},
      {"tornado", "coordinates"},
      {"shift", "exactly one of by, routers and groups"},
      {"hotspot", "fraction is missing"},
      {"hotspot:fraction=0.1,at=72", "71"},
      {"uniform:fraction=1.5", "fraction"},
      {"stencil:9x9", "81 ranks"},
      {"stencil:8x8", "placement"},
  };
  for (const auto& one : cases) {
    const std::string message = refusal([&] { dense("dragonfly:p=2,a=4,h=2", one.first); });
    CHECK_MESSAGE(contains(message, one.second), one.first, " gave: ", message);
  }
  CHECK(contains(refusal([] { dense("torus:4x3", "digit-reversal"); }), "read the same both ways"));
}

}  // namespace loadline::test
