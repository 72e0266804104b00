// What every pattern must do. A new pattern is tested here through its examples.
#include <algorithm>
#include <numeric>

#include "support/respec.hpp"
#include "support/support.hpp"
#include "topology/families/family.hpp"
#include "traffic/dense.hpp"
#include "traffic/patterns/pattern.hpp"
#include "traffic/router_traffic.hpp"
#include "traffic/specs.hpp"

namespace loadline::test {
namespace {

constexpr const char* fits_all = "torus:4x4,p=4";

std::vector<std::string> examples_and_presets() {
  std::vector<std::string> specs;
  for (const traffic::Pattern& pattern : traffic::patterns())
    specs.insert(specs.end(), pattern.examples.begin(), pattern.examples.end());
  for (const topology::Preset& preset : traffic::traffic_presets()) specs.push_back(preset.name);
  return specs;
}

void check_sums(const Topology& topology, const Demand& demand) {
  const Dense matrix = dense(demand);
  std::vector<double> received(matrix.size());
  Dense between(topology.routers(), std::vector<double>(topology.routers()));
  double error = 0;
  for (TerminalId source = 0; source < matrix.size(); ++source) {
    error += std::abs(std::accumulate(matrix[source].begin(), matrix[source].end(), 0.0) - demand.sent()[source]);
    for (TerminalId destination = 0; destination < matrix.size(); ++destination) {
      received[destination] += matrix[source][destination];
      between[topology.terminals()[source].router][topology.terminals()[destination].router] +=
          matrix[source][destination];
    }
  }
  for (TerminalId id = 0; id < matrix.size(); ++id) error += std::abs(received[id] - demand.received()[id]);
  CHECK(error < 1e-9);
  CHECK(std::ranges::max(demand.sent()) == doctest::Approx(1));

  const traffic::RouterTraffic traffic(topology, demand);
  const std::vector<Flow> flows = traffic.flows();
  Dense summed(topology.routers(), std::vector<double>(topology.routers()));
  for (const Flow& flow : flows) summed[flow.source][flow.destination] = flow.rate;
  CHECK(follows(summed, [&](int from, int to) { return from == to ? 0 : between[from][to]; }));
  CHECK(traffic.flow_bound() >= flows.size());
  CHECK(traffic.flow_bound() <= 2 * flows.size());
}

}  // namespace

TEST_CASE("every example and preset is scaled, and sums to terminals and routers as its matrix does") {
  const Topology topology = make_topology(fits_all);
  for (const std::string& spec : examples_and_presets()) {
    CAPTURE(spec);
    check_sums(topology, make_traffic(topology, spec));
    check_sums(topology, make_traffic(topology, spec + "+all-to-all:size=6", {.placement = "random"}));
  }
}

TEST_CASE("on every family, a pattern is built or refused by its name") {
  for (const topology::Family& family : topology::families()) {
    const Topology topology = make_topology(family.examples.back());
    for (const traffic::Pattern& pattern : traffic::patterns()) {
      const std::string spec = pattern.examples.empty() ? pattern.name : pattern.examples.front();
      INFO(topology.parts().name, " with ", spec);
      const std::string message =
          refusal([&] { check_sums(topology, make_traffic(topology, spec, {.placement = "linear"})); });
      CHECK((message.empty() || message.starts_with(pattern.name + ": ")));
    }
  }
}

TEST_CASE("the run's seed changes a pattern exactly when its spec says so") {
  for (const std::string& spec : examples_and_presets()) {
    CAPTURE(spec);
    CHECK((dense(fits_all, spec, {.seed = 1}) != dense(fits_all, spec, {.seed = 2})) ==
          traffic::inspect_traffic(spec).uses_seed);
  }
}

TEST_CASE("failures never change a pattern") {
  for (const std::string& spec : examples_and_presets()) {
    CAPTURE(spec);
    CHECK(dense(fits_all, spec) == dense(std::string(fits_all) + ",fail-links=0.2", spec));
  }
}

TEST_CASE("every key of every pattern refuses nonsense by name") {
  const Topology topology = make_topology(fits_all);
  for (const traffic::Pattern& pattern : traffic::patterns()) {
    if (pattern.examples.empty()) continue;
    const std::vector<Parameter> keys = pattern.parameters + traffic::common_traffic_parameters();
    for (const Parameter& key : keys) {
      for (const char* value : {"soon", "1e99", "-99999999999"}) {
        const std::string spec = with_key(pattern.examples.front(), keys, key.name, value);
        CAPTURE(spec);
        CHECK(contains(refusal([&] { make_traffic(topology, spec); }), pattern.name + ": "));
      }
    }
  }
}

}  // namespace loadline::test
