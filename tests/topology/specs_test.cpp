// How a network is asked for: specs, presets, a caller's own parts, and what is refused.
#include "topology/specs.hpp"

#include <boost/graph/adjacency_list.hpp>

#include "loadline/graph.hpp"
#include "support/support.hpp"
#include "topology/plain.hpp"

namespace loadline::test {

TEST_CASE("every preset has the terminals that its description states") {
  REQUIRE_FALSE(topology::topology_presets().empty());
  for (const topology::Preset& preset : topology::topology_presets()) {
    CAPTURE(preset.name);
    std::string description = preset.description;
    std::erase(description, ',');
    CHECK(description.ends_with(" " + std::to_string(make_topology(preset.name).terminals().size()) + " terminals"));
  }
}

TEST_CASE("keys after a preset replace its own") {
  CHECK(make_topology("slimfly-200,p=1").terminals().size() == 50);
  CHECK(make_topology("booksim-torus:remove-links=0-1").channels().size() == 254);
}

TEST_CASE("a spec may have capitals and spaces") {
  CHECK(ends_of(make_topology("Torus:4X3, P=2")) == ends_of(make_topology("torus:size=4x3,p=2")));
}

TEST_CASE("a network that cannot be built is refused with the rule and a way out") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"dragnfly:p=2,a=4,h=2", "the nearest is 'dragonfly'"},
      {"dragonfly:p=2,a=4,h=2,arrangment=relative", "the nearest is 'arrangement'"},
      {"dragonfly:p=2,a=4,h=2,arrangement=circular", "the nearest is 'circulant'"},
      {"dragonfly:p=2,a=4", "h is missing"},
      {"dragonfly:p=2,a=4,h=2,g=20", "from 2 to 9"},
      {"slimfly:q=6", "the nearest are 5 and 7"},
      {"slimfly:q=2", "from 3 up"},
      {"polarfly:q=21", "the nearest are 19 and 23"},
      {"torus:8x0", "such as 8x8x4"},
      {"jellyfish:routers=11,degree=3", "give 10 or 12 routers"},
      {"clos:radix=8,terminals=129", "at most 128 terminals; give no more, or a radix of 9"},
      {"torus:100000x100000x100000", "past the limit"},
      {"dragonfly:p=1,a=16777216,h=16777216", "past the limit"},
      {"fattree:k=1000,n=24", "past the limit"},
      {"hyperx:100000", "channels are past the limit"},
      {"torus:4x4,fail-links=2", "such as 0.02 or 2%"},
      {"torus:4x4,remove-links=0-5", "router 0 has 0->1, 0->3, 0->4, 0->12"},
      {"torus:4x4,remove-routers=16", "from '0' to '15'"},
      {"missing.edges", "missing.edges"},
  };
  for (const auto& one : cases) {
    const std::string message = refusal([&] { make_topology(one.first); });
    CHECK_MESSAGE(contains(message, one.second), one.first, " gave: ", message);
  }
}

TEST_CASE("a network past the memory available is refused before it is built") {
  const Ran ran = shell("ulimit -v 1000000; loadline topology torus:256x256x200");
  CHECK(ran.exit == 2);
  CHECK(contains(ran.err, "this torus needs about"));
}

TEST_CASE("a caller's parts are checked") {
  const auto spoiled = [](const std::function<void(TopologyParts&)>& spoil) {
    TopologyParts parts{.routers = 2, .channels = {{0, 1}, {1, 0}}, .terminals = {{0}, {1}}};
    spoil(parts);
    return refusal([&] { const Topology topology(parts); });
  };
  CHECK(spoiled([](auto&) {}).empty());
  CHECK(contains(spoiled([](auto& parts) { parts.channels[0].to = 2; }), "0->2"));
  CHECK(contains(spoiled([](auto& parts) { parts.channels[0].to = 0; }), "different routers"));
  CHECK(contains(spoiled([](auto& parts) { parts.channels[0].capacity = 0; }), "capacity"));
  CHECK(contains(spoiled([](auto& parts) { parts.terminals[0].speed = -1; }), "speed"));
  CHECK(contains(spoiled([](auto& parts) { parts.router_names = {"a"}; }), "router_names"));
  CHECK(contains(spoiled([](auto& parts) { parts.terminal_names = {"a"}; }), "terminal_names"));
  CHECK(contains(spoiled([](auto& parts) { parts.levels = {0}; }), "levels"));
  CHECK(contains(spoiled([](auto& parts) { parts.group_size = 3; }), "group_size"));
  CHECK(contains(spoiled([](auto& parts) { parts.grid = Grid{.sizes = {2, 2}}; }), "grid"));
}

TEST_CASE("a Boost graph gives a link for each undirected edge, and a channel for each directed one") {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property, double> path;
  add_edge(0, 1, 2.5, path);
  add_edge(1, 2, 1.0, path);
  const Topology links = topology_from(path, 2, [&](auto edge) { return path[edge]; });
  CHECK(ends_of(links) == Ends{{0, 1}, {1, 0}, {1, 2}, {2, 1}});
  CHECK(links.channels()[1].capacity == 2.5);
  CHECK(links.terminals()[5].router == 2);

  const Topology one_way = make_topology("torus:3x4,directed=true");
  CHECK(ends_of(topology_from(one_way.graph().rows)) == ends_of(one_way));
}

}  // namespace loadline::test
