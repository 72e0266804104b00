// The keys of Valiant paths, against paths that are built from their definition.
#include "routing/walks.hpp"

namespace loadline::test {
namespace {

Walk joined_walks(Walk first, const Walk& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Walks via_neighbors(const Topology& topology, PathLister& lister, RouterId from, RouterId to) {
  Walks walks;
  for (const ChannelId first : topology.channels_from(from)) {
    for (const auto& [rest, chance] : lister.minimal(topology.channels()[first].to, to))
      walks[joined_walks({first}, rest)] += chance;
  }
  return walks;
}

/// Where every two groups have equally many links, every surviving path is as likely as any other.
Walks via_groups(const Topology& topology, RouterId from, RouterId to) {
  const auto channels = topology.channels();
  const auto group = [&](RouterId router) { return router / topology.parts().group_size; };
  const auto add_local = [&](RouterId start, RouterId end, Walk& walk) {
    for (const ChannelId id : topology.channels_from(start)) {
      if (channels[id].to == end) walk.push_back(id);
    }
    return start == end || (!walk.empty() && channels[walk.back()].to == end);
  };
  Walks walks;
  for (ChannelId in = 0; in < channels.size(); ++in) {
    const std::uint32_t transit = group(channels[in].to);
    if (group(channels[in].from) != group(from) || transit == group(from) || transit == group(to)) continue;
    for (ChannelId out = 0; out < channels.size(); ++out) {
      if (group(channels[out].from) != transit || group(channels[out].to) != group(to)) continue;
      Walk walk;
      bool whole = add_local(from, channels[in].from, walk);
      walk.push_back(in);
      whole &= add_local(channels[in].to, channels[out].from, walk);
      walk.push_back(out);
      if (add_local(channels[out].to, to, walk) && whole) walks[walk] = 1;
    }
  }
  return walks;
}

Walks limited(Walks walks, double max_hops, const Walks& minimal) {
  double total = 0;
  for (auto& [walk, chance] : walks)
    total += chance *= std::clamp(max_hops + 1 - static_cast<double>(walk.size()), 0.0, 1.0);
  std::erase_if(walks, [](const auto& entry) { return entry.second == 0; });
  for (auto& entry : walks) entry.second /= total;
  return walks.empty() ? minimal : walks;
}

void check_keys(const std::string& network, const MinimalSet& set, const std::string& via, double max_hops) {
  const Topology topology = make_topology(network);
  const std::string spec = "valiant:via=" + via + ",max-hops=" + std::to_string(max_hops);
  const routing::Paths paths(topology, spec);
  PathLister lister(topology, set);
  Random random(5);
  std::vector<ChancePath> listed;
  for (int pair = 0; pair < 8; ++pair) {
    const RouterId from = topology.terminals()[random.below(topology.terminals().size())].router;
    const RouterId to = topology.terminals()[random.below(topology.terminals().size())].router;
    if (from == to || !lister.connected(from, to)) continue;
    INFO(network, " ", spec, " from ", from, " to ", to);
    const bool transits = via == "groups" && from / topology.parts().group_size != to / topology.parts().group_size;
    const Walks unlimited = via == "neighbors" ? via_neighbors(topology, lister, from, to)
                            : transits         ? via_groups(topology, from, to)
                                               : lister.valiant(from, to);
    const bool stands_in = via != "neighbors" && !transits && lister.intermediates(from, to).empty();
    const Walks expected = limited(stands_in ? Walks() : unlimited, max_hops, lister.minimal(from, to));
    paths.detours()->list(from, to, listed);
    CHECK(same_walks(merged(listed), expected));
    CHECK(draws_fairly(expected, [&](routing::Path& path) {
      paths.detours()->draw(from, to, random, path);
      REQUIRE(path.size() - 1 <= paths.detours()->longest());
    }));
  }
}

TEST_CASE("Valiant paths through routers, groups and neighbours are listed and drawn as defined, at any limit") {
  for (const double max_hops : {1.0, 2.1, 4.0, 4.5, 99.0}) {
    for (const char* network :
         {"dragonfly:p=1,a=3,h=2,g=4", "dragonfly:p=1,a=4,h=2,fail-links=0.1", "dragonfly:p=1,a=2,h=1,g=2"}) {
      for (const char* via : {"routers", "groups", "neighbors"})
        check_keys(network, MinimalSet::hierarchical, via, max_hops);
    }
    for (const char* via : {"routers", "neighbors"}) {
      check_keys("torus:6x4", MinimalSet::dor, via, max_hops);
      check_keys("fattree:k=2,n=3,remove-links=0-4", MinimalSet::shortest, via, max_hops);
    }
  }
}

TEST_CASE("a spec has one spelling, and its stand-in keeps its keys") {
  CHECK(Routing("UGAL-G: valiant=2, via=routers").spec() == "ugal:valiant=2");
  CHECK(Routing("ugal:via=routers") == Routing::ugal);
  CHECK(Routing("par:signal=credits,max-hops=4").for_lp().spec() == "ugal:max-hops=4");
  CHECK(run("throughput torus:4 --routing ugal:valiant=2 --json").text("model") == "draw");
  CHECK(contains(run("throughput torus:4 --routing ugal:valiant=2 --model 3").err, "--model draw"));
  CHECK(contains(run("throughput torus:4 --routing ugal:via=groups").err, "no dragonfly"));
  CHECK(contains(run("throughput torus:4 --routing ugal:minimal=0").err, "minimal"));
  CHECK(contains(run("throughput torus:4 --routing ugal,via=groups").err, "keys after a colon"));
  CHECK(contains(run("throughput torus:4 --minimal kps:k=2").err, "the nearest is 'ksp'"));
  CHECK(run("list ugal --json").text("keys/1/key") == "max-hops");
}

TEST_CASE("a result names the minimal set that was used") {
  CHECK(run("throughput torus:4 --routing min --json").text("minimal") == "dor");
  CHECK(run("throughput torus:4 --routing min-adaptive --json").text("minimal") == "shortest");
  CHECK(run("throughput dragonfly:p=1,a=2,h=1 --json").text("minimal") == "hierarchical");
  CHECK(run("throughput torus:4 --minimal KSP:2 --json").text("minimal") == "ksp:k=2");
}

TEST_CASE("Valiant routing through groups has its closed form under adversarial traffic") {
  // Each global link carries two of the 31 transit groups' shares of a group's 32 flits.
  const Ran ran =
      run("throughput dragonfly:p=4,a=8,h=4,arrangement=relative --traffic adversarial --routing valiant:via=groups "
          "--json");
  CHECK(ran.number("fabric_throughput") == doctest::Approx(31.0 / 64));
}

}  // namespace
}  // namespace loadline::test
