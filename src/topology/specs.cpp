#include "topology/specs.hpp"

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
    for (Catalogue::Form& form : made.forms) form.parameters = form.parameters + failure_parameters();
    return made;
  }();
  return catalogue;
}

}  // namespace

SpecFacts inspect_topology(std::string_view spec) {
  const auto [form, settings] = topology_catalogue().match(spec);
  SpecFacts facts{(settings.declares("seed") && !settings.given("seed")) || failures_use_seed(settings)};
  if (form == families().size()) facts.files.push_back(settings.text("path"));
  return facts;
}

Topology open_topology(std::string_view spec, std::uint64_t seed) {
  const auto [form, settings] = topology_catalogue().match(spec);
  TopologyParts parts = form < families().size() ? families()[form].build(settings, seed) : read_topology(settings);
  parts.name = spec;
  if (parts.family.empty()) parts.family = topology_catalogue().forms[form].name;
  return with_failures(Topology(std::move(parts)), settings, seed);
}

}  // namespace loadline::topology

namespace loadline {

Topology make_topology(std::string_view spec, std::uint64_t seed) {
  Topology network = topology::open_topology(spec, seed);
  topology::require_known(network, topology::Need::speeds);
  return network;
}

}  // namespace loadline
