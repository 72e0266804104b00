#include "routing/paths.hpp"

#include <cmath>

#include "loadline/throughput.hpp"
#include "routing/walks.hpp"
#include "support/support.hpp"
#include "topology/failures.hpp"

namespace loadline::test {
namespace {

routing::Paths paths_of(const Topology& topology, const Routing& routing,
                        const MinimalSet& set = MinimalSet::automatic) {
  return {topology, routing, set};
}

struct PathCase {
  Topology topology;
  MinimalSet set;
};

/// Parallel links, one-way channels, routers with no terminal, and routers that cannot be reached.
Topology random_digraph(std::uint64_t seed) {
  Random random(seed);
  TopologyParts parts{.name = "digraph " + std::to_string(seed), .routers = 5 + random.below(4)};
  while (parts.channels.size() < 2 * parts.routers + seed % 8) {
    const Channel channel{random.below(parts.routers), random.below(parts.routers)};
    if (channel.from != channel.to) parts.channels.push_back(channel);
  }
  for (int terminal = 0; terminal < 7; ++terminal) parts.terminals.push_back({random.below(parts.routers)});
  return Topology(parts);
}

std::vector<PathCase> path_cases() {
  std::vector<PathCase> cases;
  const auto add = [&](const MinimalSet& own, std::initializer_list<std::string> specs) {
    for (const std::string& spec : specs) {
      for (const char* damage : {"", ",fail-links=0.15", ",fail-links=0.45", ",fail-routers=0.15,fail-links=0.1"}) {
        const Topology topology = make_topology(spec + damage, cases.size());
        cases.push_back({topology, own});
        if (own != MinimalSet::shortest) cases.push_back({topology, MinimalSet::shortest});
      }
    }
  };
  add(MinimalSet::dor, {"torus:1", "torus:2", "torus:5", "torus:4x3", "torus:2x1x4", "torus:2x2x2",
                        "torus:3x2,directed=true", "mesh:4x3", "mesh:2x1x3", "hyperx:3x1x3", "hypercube:n=3"});
  add(MinimalSet::hierarchical,
      {"dragonfly:p=1,a=3,h=1", "dragonfly:p=1,a=3,h=2,g=3", "dragonfly:p=1,a=2,h=3,g=2", "dragonfly:p=1,a=1,h=4,g=3",
       "dragonfly:p=2,a=2,h=2,g=4,arrangement=circulant", "dragonfly:p=1,a=4,h=1,g=3,arrangement=relative"});
  add(MinimalSet::shortest, {"fattree:k=2,n=3", "leafspine:leaves=3,spines=2,p=2,links=2", "polarfly:q=2"});
  for (std::uint64_t seed = 0; seed < 16; ++seed) cases.push_back({random_digraph(seed), MinimalSet::shortest});
  return cases;
}

template <class Check>
void for_each_path_case(const Check& check) {
  for (const PathCase& each : path_cases()) {
    const Topology& topology = each.topology;
    const MinimalSet& set = each.set;
    INFO(topology.parts().name, ", set ", set.spec());
    PathLister lister(topology, set);
    check(paths_of(topology, Routing::ugal, set), lister, topology.routers());
  }
}

TEST_CASE("the minimal paths that are listed and chained are those of the definition") {
  for_each_path_case([](const routing::Paths& paths, PathLister& lister, RouterId routers) {
    std::vector<routing::ChancePath> listed;
    routing::PathDag dag;
    std::size_t longest = 0;
    for (RouterId to = 0; to < routers; ++to) {
      paths.minimal().toward(to, dag);
      const std::vector<Walks> chained = walks_of_chain(dag, to);
      for (RouterId from = 0; from < routers; ++from) {
        INFO(from, " to ", to);
        const Walks& expected = lister.minimal(from, to);
        paths.minimal().list(from, to, listed);
        REQUIRE(listed.size() == expected.size());
        REQUIRE(same_walks(merged(listed), expected));
        REQUIRE(same_walks(chained[from], expected));
        for (const auto& entry : expected) longest = std::max(longest, entry.first.size());
      }
    }
    CHECK(paths.minimal().longest() == longest);
  });
}

TEST_CASE("the intermediates and the Valiant paths are those of the definition") {
  for_each_path_case([](const routing::Paths& paths, PathLister& lister, RouterId routers) {
    std::vector<routing::ChancePath> listed;
    for (RouterId from = 0; from < routers; ++from) {
      for (RouterId to = 0; to < routers; ++to) {
        INFO(from, " to ", to);
        const routing::Intermediates intermediates = paths.valiant()->intermediates(from, to);
        std::vector<RouterId> vias(intermediates.size());
        for (std::uint32_t index = 0; index < vias.size(); ++index) vias[index] = intermediates[index];
        REQUIRE(vias == lister.intermediates(from, to));
        if ((from + to) % 3 != 0) continue;
        paths.detours()->list(from, to, listed);
        REQUIRE(same_walks(merged(listed), lister.valiant(from, to)));
      }
    }
  });
}

TEST_CASE("minimal and Valiant paths are drawn at their chances") {
  Random random(1);
  for_each_path_case([&](const routing::Paths& paths, PathLister& lister, RouterId routers) {
    for (int pair = 0; pair < 6; ++pair) {
      const RouterId from = random.below(routers);
      const RouterId to = random.below(routers);
      if (!lister.connected(from, to)) continue;
      INFO(from, " to ", to);
      CHECK(draws_fairly(lister.minimal(from, to),
                         [&](routing::Path& path) { paths.minimal().sample(from, to, random, path); }));
      if (pair > 0) continue;
      CHECK(draws_fairly(lister.valiant(from, to), [&](routing::Path& path) {
        const std::uint32_t middle = 1 + paths.detours()->draw(from, to, random, path).first_leg;
        const RouterId via = middle == 1 ? from : paths.topology().channels()[path[middle - 1]].to;
        REQUIRE(lister.minimal(from, via).contains(Walk(path.begin() + 1, path.begin() + middle)));
        REQUIRE(lister.minimal(via, to).contains(Walk(path.begin() + middle, path.end())));
      }));
    }
  });
}

/// The simulator's VC classes rely on a leg never going back to a dimension.
bool finishes_each_dimension(const Topology& topology, std::span<const ChannelId> leg) {
  unsigned left = 0;
  for (std::size_t hop = 1; hop < leg.size(); ++hop) {
    const unsigned before = 1U << topology.channels()[leg[hop - 1]].link_class;
    const unsigned now = 1U << topology.channels()[leg[hop]].link_class;
    if ((left & now) != 0) return false;
    if (now != before) left |= before;
  }
  return true;
}

void check_quadrants(const Topology& topology, const Routing& routing, RouterId from, RouterId to, Random& random) {
  INFO(topology.parts().name, " from ", from, " to ", to);
  const PathLister lister(topology, MinimalSet::dor);
  const auto paths = paths_of(topology, routing).detours();
  const Walks expected = lister.quadrant(from, to, routing);
  const std::vector<double> crossings = lister.crossings(expected);
  std::vector<double> loads(crossings.size(), 1);
  const double minimal_share = paths->add_load({from, to, 3}, loads);
  std::vector<routing::ChancePath> listed;
  paths->list(from, to, listed);
  CHECK(same_walks(merged(listed), expected));
  CHECK(std::ranges::equal(loads, crossings,
                           [](double load, double times) { return std::abs(load - 1 - 3 * times) < 1e-12; }));
  double minimal = 0;
  for (const auto& [walk, chance] : expected) minimal += walk.size() == lister.distance(from, to) ? chance : 0;
  CHECK(minimal_share == doctest::Approx(minimal));
  CHECK(draws_fairly(expected, [&](routing::Path& path) {
    const std::uint32_t middle = 1 + paths->draw(from, to, random, path).first_leg;
    REQUIRE(finishes_each_dimension(topology, std::span(path).first(middle).subspan(1)));
    REQUIRE(finishes_each_dimension(topology, std::span(path).subspan(middle)));
  }));
}

TEST_CASE("romm and rlb load and draw the paths of the definition") {
  Random random(2);
  for (const char* spec : {"torus:1", "torus:2", "torus:8", "torus:5x4", "torus:2x1x3", "torus:3x2x3"}) {
    const Topology topology = make_topology(spec);
    for (RouterId to = 0; to < topology.routers(); ++to) {
      for (const Routing& routing : {Routing::romm, Routing::rlb}) {
        check_quadrants(topology, routing, random.below(topology.routers()), to, random);
      }
    }
  }
  for (RouterId to = 0; to < 12; ++to) {
    check_quadrants(make_topology("torus:4x3,directed=true"), Routing::romm, 6, to, random);
  }
}

TEST_CASE("failures one after another leave the paths that they would leave together") {
  Settings later("", topology::failure_parameters());
  later.set("remove-links", "5-6");
  const routing::Paths paths =
      paths_of(topology::with_failures(make_topology("torus:4x3,remove-links=0-1"), later, 1), Routing::min);
  PathLister lister(make_topology("torus:4x3,remove-links=0-1+5-6"), MinimalSet::dor);
  std::vector<routing::ChancePath> listed;
  for (RouterId pair = 0; pair < 12 * 12; ++pair) {
    paths.minimal().list(pair / 12, pair % 12, listed);
    REQUIRE(same_walks(merged(listed), lister.minimal(pair / 12, pair % 12)));
  }
}

TEST_CASE("each network and routing has its default minimal set") {
  const auto default_set = [](const char* spec, const Routing& routing) {
    const auto traits = paths_of(make_topology(spec), routing).minimal().traits();
    return traits.searched ? MinimalSet::shortest : traits.all_shortest ? MinimalSet::dor : MinimalSet::hierarchical;
  };
  for (const char* grid : {"torus:4x4", "mesh:3x3", "hyperx:3x3", "torus:4x4,fail-links=0.1"}) {
    CHECK(default_set(grid, Routing::ugal) == MinimalSet::dor);
    CHECK(default_set(grid, Routing::min_adaptive) == MinimalSet::shortest);
  }
  CHECK(default_set("dragonfly:p=1,a=2,h=1", Routing::min_adaptive) == MinimalSet::hierarchical);
  CHECK(default_set("torus:4x4", Routing::duato) == MinimalSet::shortest);
  CHECK(default_set("slimfly:q=3", Routing::min) == MinimalSet::shortest);
}

TEST_CASE("paths that a network does not have are refused") {
  const auto set_refusal = [](const Topology& topology, const MinimalSet& set) {
    return refusal([&] { paths_of(topology, Routing::min, set); });
  };
  CHECK(contains(set_refusal(make_topology("slimfly:q=3"), MinimalSet::dor), "‹minimal=shortest›"));
  CHECK(contains(set_refusal(make_topology("torus:4"), MinimalSet::hierarchical), "no dragonfly"));
  TopologyParts rewired = make_topology("torus:5").parts();
  rewired.channels[0].to = 2;
  CHECK(contains(set_refusal(Topology(rewired), MinimalSet::dor), "not those of the grid"));
  TopologyParts broken = make_topology("dragonfly:p=1,a=3,h=1").parts();
  broken.channels.pop_back();
  CHECK(contains(set_refusal(Topology(broken), MinimalSet::hierarchical), "cliques"));
  for (const char* spec : {"mesh:4x4", "torus:4x4,fail-links=0.1", "torus:4,directed=true", "slimfly:q=3"}) {
    CHECK(contains(refusal([&] { paths_of(make_topology(spec), Routing::rlb); }), "needs a torus"));
  }
}

TEST_CASE("a set too large to list is refused, and can still be drawn from") {
  const routing::Paths paths = paths_of(make_topology("mesh:30x30"), Routing::min, MinimalSet::shortest);
  std::vector<routing::ChancePath> listed;
  CHECK(contains(refusal([&] { paths.minimal().list(0, 899, listed); }), "at most 5000000 are listed"));
  Random random(3);
  routing::Path path;
  paths.minimal().sample(0, 899, random, path);
  CHECK(path.size() == 58);
}

}  // namespace
}  // namespace loadline::test
