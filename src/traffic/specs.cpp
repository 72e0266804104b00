#include "traffic/specs.hpp"

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "topology/cluster.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/jobs.hpp"

namespace loadline::traffic {
namespace {

constexpr Choice<bool> cut_off_choices[] = {{"refuse", false}, {"drop", true}};

const topology::Catalogue& traffic_catalogue() {
  static const topology::Catalogue catalogue = [] {
    topology::Catalogue made{.kind = "traffic pattern", .presets = traffic_presets()};
    for (const Pattern& pattern : patterns()) made.forms.push_back({pattern.name, pattern.parameters});
    made.forms.push_back({"file", traffic_file_parameters()});
    for (topology::Catalogue::Form& form : made.forms) form.parameters = form.parameters + common_traffic_parameters();
    return made;
  }();
  return catalogue;
}

/// Whether a plus sign between these starts a new part of a mix. A path may hold one, and so may a number.
bool starts_part(std::string_view before, std::string_view after) {
  if (traffic_catalogue().names(after)) return true;
  const bool in_path = !traffic_catalogue().names(before) || spec_name(before) == "file";
  return !in_path && !before.ends_with('=') && !(before.ends_with('e') && parse_integer(split(after, ',')[0]));
}

std::vector<topology::Catalogue::Match> parts_of_mix(std::string_view spec) {
  std::vector<std::string> texts;
  for (const std::string_view piece : split(spec, '+')) {
    if (texts.empty() || starts_part(texts.back(), piece)) {
      texts.emplace_back(piece);
    } else {
      texts.back().append("+").append(piece);
    }
  }
  std::vector<topology::Catalogue::Match> parts;
  parts.reserve(texts.size());
  for (const std::string& text : texts) parts.push_back(traffic_catalogue().match(text));
  return parts;
}

/// Whether the pattern is between places in the network, and not between numbered ranks.
bool needs_shape(const Pattern& pattern, const Settings& settings) {
  if (!settings.declares("ranks")) return !pattern.has_own_size;
  const auto counts = [&](std::string_view key) { return settings.declares(key) && settings.given(key); };
  return !settings.given("ranks") && (counts("routers") || counts("groups"));
}

/// A pattern over its own ranks.
Job unplaced_job(const topology::Catalogue::Match& part, const Topology& topology, std::uint64_t seed) {
  const auto& [form, settings] = part;
  auto ranks = static_cast<std::uint32_t>(topology.terminals().size());
  if (settings.declares("ranks") && settings.given("ranks")) ranks = settings.integer("ranks", 1, ranks);
  const Topology& intact = topology.parts().intact ? *topology.parts().intact : topology;
  const Pattern& pattern = patterns()[form];
  const Topology& shape = topology::one_copy(intact);
  const std::optional<Copies>& copies = topology.parts().copies;
  if (!copies || !needs_shape(pattern, settings))
    return diluted(pattern.build({shape, settings, ranks, seed}), settings);
  if (copies->host_at.empty()) {
    refuse(
        "{}: it follows the shape of the network, which under rails=only is one rail; give rails=true, or a pattern "
        "such as shift:by=N",
        pattern.name);
  }
  return diluted(seated(pattern.build({shape, settings, ranks, seed}), copies->host_at, ranks), settings);
}

Job job_of(const topology::Catalogue::Match& part, const Topology& topology, const TrafficOptions& options) {
  if (part.form == patterns().size()) return job_from_file(part.settings, topology, options);
  return placed(unplaced_job(part, topology, options.seed), topology, options);
}

}  // namespace

std::vector<Parameter> common_traffic_parameters() {
  return {
      {"fraction", "F", "this much of the pattern, and the rest uniform", "1"},
      {"weight", "W", "its weight in a mix, as in tornado:weight=3+uniform", "1"},
      {"cut-off", "HOW", "refuse pairs that are not connected, or drop them and say so", "refuse"},
  };
}

bool drops_cut_off(const Settings& settings) { return settings.choice("cut-off", cut_off_choices); }

OwnTraffic own_traffic(const Topology& topology, std::string_view spec, std::uint64_t seed) {
  const std::vector<topology::Catalogue::Match> parts = parts_of_mix(spec);
  if (parts.size() > 1) refuse("job {}: it mixes patterns; give each as a ‹job› of its own, or use fraction=F", spec);
  const auto& [form, settings] = parts.front();
  const bool drops = drops_cut_off(settings);
  if (form == patterns().size()) {
    TrafficMatrix matrix = read_traffic(settings, topology, true);
    if (matrix.placed) return {job_from_file(settings, topology, {.seed = seed}), true, drops};
    if (matrix.level == TrafficMatrix::Level::router)
      refuse("job {}: it is traffic between routers; give it between ranks, or name the routers", spec);
    return {diluted({matrix.size, std::move(matrix.rates), {}, std::move(matrix.notes)}, settings), false, drops};
  }
  if (!settings.declares("ranks") && !patterns()[form].has_own_size) {
    refuse("job {}: the pattern needs the whole network's shape; use one that takes ranks=N, a stencil or a file",
           spec);
  }
  return {unplaced_job(parts.front(), topology, seed), false, drops};
}

bool mix_drops_cut_off(std::string_view spec) {
  return std::ranges::any_of(parts_of_mix(spec), [](const auto& part) { return drops_cut_off(part.settings); });
}

topology::SpecFacts inspect_traffic(std::string_view spec) {
  topology::SpecFacts facts;
  for (const auto& [form, settings] : parts_of_mix(spec)) {
    facts.uses_seed |= settings.declares("seed") && !settings.given("seed");
    if (form != patterns().size()) continue;
    for (const std::string& file : traffic_files(settings.text("path"))) facts.files.push_back(file);
  }
  return facts;
}

}  // namespace loadline::traffic

namespace loadline {

Demand make_traffic(const Topology& topology, std::string_view spec, const TrafficOptions& options) {
  if (topology.terminals().empty()) refuse("{} has no terminals, so it can carry no traffic", topology.parts().name);
  const std::vector<topology::Catalogue::Match> parts = traffic::parts_of_mix(spec);
  traffic::Job sum{static_cast<std::uint32_t>(topology.terminals().size())};
  bool drops = false;
  for (const topology::Catalogue::Match& part : parts) {
    drops |= traffic::drops_cut_off(part.settings);
    const double weight = part.settings.number("weight", 1e-9, 1e9);
    if (parts.size() == 1) {
      sum = traffic::job_of(part, topology, options);
    } else {
      traffic::add_scaled(sum, traffic::job_of(part, topology, options), weight);
    }
  }
  Demand demand(sum.ranks, std::move(sum.rates), std::move(sum.blocks), std::move(sum.notes));
  if (drops) return traffic::without_cut_off(topology, demand);
  return demand;
}

}  // namespace loadline
