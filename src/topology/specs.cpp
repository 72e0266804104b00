#include "topology/specs.hpp"

#include "topology/failures.hpp"
#include "topology/families/family.hpp"
#include "topology/formats/formats.hpp"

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

}  // namespace loadline::topology

namespace loadline {

Topology make_topology(std::string_view spec, std::uint64_t seed) {
  const auto [form, settings] = topology::topology_catalogue().match(spec);
  TopologyParts parts = form < topology::families().size() ? topology::families()[form].build(settings, seed)
                                                           : topology::read_topology(settings);
  parts.name = spec;
  if (parts.family.empty()) parts.family = topology::topology_catalogue().forms[form].name;
  return topology::with_failures(Topology(std::move(parts)), settings, seed);
}

}  // namespace loadline
