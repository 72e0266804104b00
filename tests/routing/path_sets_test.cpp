// The k shortest paths, and files of paths.
#include <fmt/core.h>

#include "core/input.hpp"
#include "routing/walks.hpp"

namespace loadline::test {
namespace {

void add_loopless_walks(const Topology& topology, RouterId at, RouterId to, Walk& walk, Walks& found) {
  if (at == to) found[walk] = 1;
  if (at == to || std::ranges::any_of(walk, [&](ChannelId id) { return topology.channels()[id].from == at; })) return;
  for (const ChannelId id : topology.channels_from(at)) {
    walk.push_back(id);
    add_loopless_walks(topology, topology.channels()[id].to, to, walk, found);
    walk.pop_back();
  }
}

std::vector<std::size_t> lengths_of(const Walks& walks) {
  std::vector<std::size_t> lengths;
  for (const auto& entry : walks) lengths.push_back(entry.first.size());
  std::ranges::sort(lengths);
  return lengths;
}

Walks walks_between(const routing::Paths& paths, RouterId from, RouterId to) {
  std::vector<ChancePath> listed;
  paths.minimal().list(from, to, listed);
  routing::PathDag dag;
  paths.minimal().toward(to, dag);
  CHECK(same_walks(walks_of_chain(dag, to)[from], merged(listed)));
  return merged(listed);
}

TEST_CASE("ksp has the k shortest of all the paths that visit no router twice") {
  for (const char* network :
       {"torus:9", "torus:2x3", "mesh:3x3,remove-links=0-1", "torus:3x3,directed=true", "fattree:k=2,n=2"}) {
    const Topology topology = make_topology(network);
    for (const std::size_t k : {1, 3, 14}) {
      const routing::Paths paths(topology, Routing::min, "ksp:k=" + std::to_string(k));
      for (RouterId to = 1; to < topology.routers(); ++to) {
        INFO(topology.parts().name, " k ", k, " to ", to);
        Walk walk;
        Walks all;
        add_loopless_walks(topology, 0, to, walk, all);
        std::vector<std::size_t> expected = lengths_of(all);
        expected.resize(std::min(k, expected.size()));
        const Walks found = walks_between(paths, 0, to);
        CHECK(lengths_of(found) == expected);
        CHECK(std::ranges::all_of(found, [&](const auto& entry) { return all.contains(entry.first); }));
      }
    }
  }
}

TEST_CASE("the seed breaks ksp's ties evenly") {
  for (const auto& [network, to, ties] : {std::tuple("hyperx:6", 1, 4), {"mesh:3x3", 8, 6}}) {
    const Topology topology = make_topology(network);
    Walks seen;
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
      std::vector<ChancePath> listed;
      routing::Paths(topology, Routing::min, "ksp:k=2", seed).minimal().list(0, to, listed);
      for (const ChancePath& path : listed) ++seen[path.channels];
    }
    std::erase_if(seen, [](const auto& entry) { return entry.first.size() == 1; });
    REQUIRE(std::ssize(seen) == ties);
    const auto [least, most] = std::ranges::minmax(seen | std::views::values);
    CHECK(most < 1.4 * least);
  }
}

TEST_CASE("a file gives its pairs' paths by weight, however it was saved, and leaves the rest to the family") {
  // Channels 0 and 1 both lead from router 0 to router 1.
  const Topology topology = make_topology("torus:2x4");
  const Scratch scratch;
  const auto paths_in = [&](const std::string& text) {
    return routing::Paths(topology, Routing::min_adaptive, scratch.write("own.paths", text));
  };
  const routing::Paths paths = paths_in("# weight: routers\n3: 0 1 3\n0 2 0 1#2 3\n");
  const Walks found = walks_between(paths, 0, 3);
  REQUIRE(found.size() == 3);
  for (const auto& [walk, chance] : found) CHECK(chance == doctest::Approx(walk.size() == 2 ? 0.375 : 0.25));
  PathLister lister(topology, MinimalSet::dor);
  for (RouterId from = 1; from < 8; ++from) CHECK(same_walks(walks_between(paths, from, 3), lister.minimal(from, 3)));
  for (const char* saved : {"\xEF\xBB\xBFMy own paths\r\n\r\n3,0 :\t0\t\"1\" 3\r\n0 2 0 \"1\"#2 3",
                            "3:,0,1,3,,\n0;2;0;1#2;3\n", "```\n3.0 : 0.0 1.0 3.0\n0E+00 2 0 1#2 3\n```\n"})
    CHECK(same_walks(walks_between(paths_in(saved), 0, 3), found));
  for (const auto& [text, message] : {std::pair("0 1\n0 3\n", "own.paths:2: router 0 has no channel to router 3"),
                                      {"0 1#3", "only 2 channels"},
                                      {"0 99", "own.paths:1: no router is called"},
                                      {"-1: 0 1", "the weight"},
                                      {"0 1 0", "ends where it starts"},
                                      {"0 \"1", "never closed"},
                                      {"# nothing\n", "no path"}}) {
    const std::string content = text;
    CHECK(contains(refusal([&] { paths_in(content); }), message));
  }
}

TEST_CASE("written paths give the same throughput again") {
  const Scratch scratch;
  const std::string named =
      scratch.write("named.csv", "source,target\n\"a b\",c\nc,\"d:e\"\n\"d:e\",f\nf,\"a b\"\nc,f\nc,f\nf,g\ng,c\n");
  const std::string file = scratch.path("found.paths");
  for (const std::string& network :
       {std::string("torus:4x3,p=3"), std::string("dragonfly:p=3,a=3,h=2,g=4"), named + ",p=4"}) {
    for (const std::string routing :
         {"ugal", "ugal --model 5", "ugal:valiant=2", "valiant:max-hops=3.5", "min-adaptive", "optimal"}) {
      INFO(network, " ", routing);
      const std::string question = "throughput " + network + " --traffic permutation --json --routing ";
      const Ran found = run(fmt::format("{}{} --write-paths {}", question, routing, file));
      REQUIRE(found.err == "");
      const Ran again = run(fmt::format("{}min --minimal {}", question, file));
      CHECK(again.number("fabric_throughput") == doctest::Approx(found.number("fabric_throughput")).epsilon(1e-7));
    }
  }
  const std::string before = read_file(file);
  CHECK(contains(run("throughput dragonfly:p=8,a=16,h=8 --routing valiant --write-paths " + file).err, " GB"));
  CHECK(read_file(file) == before);
}

}  // namespace
}  // namespace loadline::test
