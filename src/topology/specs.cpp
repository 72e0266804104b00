#include "topology/specs.hpp"

#include "core/spec.hpp"
#include "topology/cluster.hpp"
#include "topology/cost.hpp"
#include "topology/failures.hpp"
#include "topology/families/family.hpp"
#include "topology/formats/formats.hpp"
#include "topology/unknowns.hpp"

namespace loadline::topology {
namespace {

const Catalogue& topology_catalogue() {
  static const Catalogue catalogue = [] {
    Catalogue made{.kind = "topology", .presets = topology_presets()};
    for (const Family& family : families()) made.forms.push_back({family.name, family.parameters});
    made.forms.push_back({"file", topology_file_parameters()});
    for (Catalogue::Form& form : made.forms) form.parameters = form.parameters + common_topology_parameters();
    return made;
  }();
  return catalogue;
}

Topology with_common_keys(TopologyParts parts, const Settings& settings, std::uint64_t seed) {
  Topology network(as_cluster(std::move(parts), settings));
  if (settings.given("rack")) {
    const std::vector<double> lengths = cable_lengths(network, settings.integer("rack"));
    parts = network.parts();
    for (ChannelId id = 0; id < lengths.size(); ++id) parts.channels[id].length = lengths[id];
    network = Topology(std::move(parts));
  }
  return with_failures(network, settings, seed);
}

}  // namespace

std::vector<Parameter> common_topology_parameters() {
  return cluster_parameters() + std::vector{rack_parameter()} + failure_parameters();
}

SpecFacts inspect_topology(std::string_view spec) {
  const auto [form, settings] = topology_catalogue().match(spec);
  SpecFacts facts{(settings.declares("seed") && !settings.given("seed")) || failures_use_seed(settings)};
  if (form == families().size()) return {facts.uses_seed, {settings.text("path")}};
  facts.family = &families()[form];
  for (const Parameter& key : facts.family->parameters) facts.has_own_keys |= settings.given(key.name);
  for (const Parameter& key : common_topology_parameters()) {
    if (settings.given(key.name)) facts.common_keys += fmt::format(",{}={}", key.name, settings.text(key.name));
  }
  return facts;
}

Topology open_topology(std::string_view spec, std::uint64_t seed) {
  const auto [form, settings] = topology_catalogue().match(spec);
  TopologyParts parts = form < families().size() ? families()[form].build(settings, seed) : read_topology(settings);
  parts.name = spec;
  if (parts.family.empty()) parts.family = topology_catalogue().forms[form].name;
  return with_common_keys(std::move(parts), settings, seed);
}

Topology open_graph(GraphObject& graph, std::string_view keys, std::uint64_t seed) {
  Settings settings = spec_settings(fmt::format("file:{}", keys), topology_catalogue().forms.back().parameters);
  settings.set("path", graph.name);
  TopologyParts parts = read_topology(settings, graph);
  parts.name = graph.name;
  return with_common_keys(std::move(parts), settings, seed);
}

}  // namespace loadline::topology

namespace loadline {

Topology make_topology(std::string_view spec, std::uint64_t seed) {
  Topology network = topology::open_topology(spec, seed);
  topology::require_known(network, topology::Need::speeds);
  return network;
}

}  // namespace loadline
