// What every family must do. A new family is tested here through its examples.
#include <fmt/core.h>

#include "support/respec.hpp"
#include "support/support.hpp"
#include "topology/families/family.hpp"
#include "topology/measures.hpp"
#include "topology/plain.hpp"
#include "topology/reach.hpp"
#include "topology/specs.hpp"

namespace loadline::test {
namespace {

void for_each_example(const std::function<void(const topology::Family&, const std::string&)>& check) {
  for (const topology::Family& family : topology::families()) {
    REQUIRE_FALSE(family.examples.empty());
    for (const std::string& example : family.examples) {
      CAPTURE(example);
      check(family, example);
    }
  }
}

void check_distances(const Topology& topology) {
  int diameter = 0;
  double total = 0;
  double pairs = 0;
  for (RouterId source = 0; source < topology.routers(); ++source) {
    for (const int hops : hops_from(topology, source)) {
      diameter = std::max(diameter, hops);
      total += std::max(hops, 0);
      pairs += hops > 0 ? 1 : 0;
    }
  }
  const topology::Distances distances = topology::measure_distances(topology);
  CHECK(distances.sources == topology.routers());
  CHECK(distances.diameter == diameter);
  CHECK(distances.mean == doctest::Approx(total / pairs));
}

}  // namespace

TEST_CASE("every family builds a connected network whose channels come in pairs") {
  for_each_example([](const topology::Family& family, const std::string& example) {
    const Topology topology = make_topology(example);
    CHECK(topology.parts().family == family.name);
    CHECK_FALSE(topology.terminals().empty());
    CHECK(topology::Reach(topology).islands() == 1);
    Ends backwards;
    for (const Channel& channel : topology.channels()) backwards.emplace(channel.to, channel.from);
    CHECK((backwards == ends_of(topology)) != contains(example, "directed=true"));
  });
}

TEST_CASE("every family's distances are those of a plain search, whole or damaged") {
  for_each_example([](const topology::Family&, const std::string& example) {
    check_distances(make_topology(example));
    check_distances(make_topology(example + ",fail-links=30%"));
  });
}

TEST_CASE("the run's seed changes a network exactly when its spec says so") {
  for_each_example([](const topology::Family&, const std::string& example) {
    CHECK(ends_of(make_topology(example, 1)) == ends_of(make_topology(example, 1)));
    CHECK((ends_of(make_topology(example, 1)) != ends_of(make_topology(example, 2))) ==
          topology::inspect_topology(example).uses_seed);
  });
}

TEST_CASE("every key of every family refuses nonsense by name") {
  for (const topology::Family& family : topology::families()) {
    const std::string& example = family.examples.front();
    CHECK(contains(refusal([&] { make_topology(example + ",colour=red"); }), "colour"));
    for (const Parameter& key : family.parameters) {
      for (const char* value : {"-1", "soon", "1e99", "99999999999999999999", ""}) {
        const std::string spec = with_key(example, family.parameters, key.name, value);
        CAPTURE(spec);
        CHECK(contains(refusal([&] { make_topology(spec); }), family.name + ": " + key.name));
      }
    }
  }
}

TEST_CASE("the networks that a family offers for a budget meet it") {
  for (const topology::Family& family : topology::families()) {
    if (family.fitting == nullptr) continue;
    std::size_t offered = 0;
    for (const topology::Budget budget : {topology::Budget{1, 2}, {7, 4}, {50, 8}, {130, 12}, {300, 24}}) {
      for (const std::string& spec : family.fitting(budget)) {
        CAPTURE(spec);
        const Topology topology = make_topology(spec);
        CHECK(topology.terminals().size() >= budget.terminals);
        CHECK(topology::count_hardware(topology).radix <= budget.radix);
        CHECK(topology::Reach(topology).islands() == 1);
        ++offered;
      }
    }
    CHECK(offered > 0);
  }
}

TEST_CASE("every family is solved and simulated, whole or damaged") {
  for (const topology::Family& family : topology::families()) {
    for (const char* damage : {"", ",fail-links=3%"}) {
      const std::string question = family.examples.front() + damage + " --traffic adversarial --json";
      CAPTURE(question);
      const double limit = run("throughput " + question + " --gap 0.02").number("throughput");
      REQUIRE(limit > 0);
      const Ran below = run(fmt::format("simulate {} --load {} --warmup-cycles 200 --cycles 600", question, limit / 3));
      CHECK(below.number("accepted") == doctest::Approx(limit / 3).epsilon(0.1).scale(0));
    }
  }
}

}  // namespace loadline::test
