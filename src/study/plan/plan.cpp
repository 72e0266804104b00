#include "study/plan/plan.hpp"

#include <algorithm>
#include <set>

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "routing/bounding.hpp"
#include "sim/limits.hpp"
#include "sim/options.hpp"
#include "study/plan/expansion.hpp"
#include "study/plan/inputs.hpp"

namespace loadline::study {
namespace {

StudyAxis* find_axis(StudyFile& file, std::string_view key) {
  const auto found = std::ranges::find(file.axes, key, &StudyAxis::key);
  return found == file.axes.end() ? nullptr : &*found;
}

/// `run` lists the engines that every case uses, so it is taken out of the product.
std::string take_engines(StudyFile& file) {
  const StudyAxis* axis = find_axis(file, "run");
  if (axis == nullptr) return find_axis(file, "load") != nullptr ? "lp+simulate" : "lp";
  const std::vector<std::string> names{"lp", "simulate", "latency", "both"};
  std::set<std::string> asked;
  for (const auto& [text, place] : axis->values) {
    if (std::ranges::count(names, text) == 0) refuse("{}: {}", place, unknown_name("value", text, names));
    if (text == "latency" && find_axis(file, "load") == nullptr) refuse("{}: latency needs loads; add `load`", place);
    asked.insert(text);
  }
  if (asked.erase("both") > 0) asked.insert({"lp", "simulate"});
  std::erase_if(file.axes, [](const StudyAxis& each) { return each.key == "run"; });
  return joined(std::vector(asked.begin(), asked.end()), "+");
}

void refuse_unread_keys(StudyFile& file, const Case& base) {
  if (base.runs("simulate") || base.runs("latency")) return;
  for (const Parameter& parameter : simulator_parameters()) {
    if (const StudyAxis* axis = find_axis(file, parameter.name)) {
      refuse("{}: only the simulator reads this key; set run = \"both\", or remove it", axis->values.front().place);
    }
  }
}

void check_value(Case probe, const std::string& key, const StudyAxis::Value& value, const std::string& folder) {
  probe.set(key, value.text);
  const Settings settings = settings_of(probe, folder, {{key, value.place}});
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  sim::simulation_options_from(settings);
  const Routing routing = scenario.options.routing;
  if (key == "routing" && probe.value("run") == "lp" && routing::bounding_routing(routing) != routing) {
    refuse("{}: only the simulator has {}; set run = \"both\"", value.place, value.text);
  }
  if (key == "load") settings.number("load", 1e-6, sim::most_load);
  try {
    if (key == "topology" || is_failure_key(key)) make_topology(scenario.topology, scenario.seed);
    if (key != "traffic" && key != "placement") return;
    for (const std::string& path : analysis::inspect_demand(scenario.traffic, scenario.placement).files)
      read_file(path);
  } catch (const InputError& error) {
    refuse("{}: {}", value.place, error.what());
  }
}

/// Checks the value, and returns the digest of every file that using it reads, such as one that another includes.
TextMap checked_inputs(const Case& base, const std::string& key, const StudyAxis::Value& value,
                       const std::string& folder) {
  check_stop();
  const std::string added = locate(key, value.text, folder) != value.text ? folder : "";
  TextMap digests;
  const ReadScope reads([&](const std::string& path, std::string_view bytes) {
    if (!is_failure_key(key)) digests[path.substr(path.starts_with(added) ? added.size() : 0)] = digest_of(bytes);
  });
  check_value(base, key, value, folder);
  return digests;
}

std::vector<Case> product(const Case& base, const std::vector<StudyAxis>& axes, const std::string& folder) {
  std::vector<Case> cases{base};
  for (const StudyAxis& axis : axes) {
    std::vector<Case> longer(cases.size() * axis.values.size());
    for (std::size_t index = 0; index < axis.values.size(); ++index) {
      const TextMap digests = checked_inputs(base, axis.key, axis.values[index], folder);
      for (std::size_t outer = 0; outer < cases.size(); ++outer) {
        Case& subject = longer[outer * axis.values.size() + index] = cases[outer];
        subject.set(axis.key, axis.values[index].text);
        subject.inputs.insert(digests.begin(), digests.end());
      }
    }
    cases = std::move(longer);
  }
  return cases;
}

}  // namespace

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

Plan make_plan(StudyFile file, std::uint64_t seed) {
  if (find_axis(file, "topology") == nullptr) {
    refuse("{}: the key `topology` is missing; add a line such as topology = \"torus:8x8\"", file.path);
  }
  Case base;
  base.set("run", take_engines(file));
  base.set("seed", std::to_string(seed));
  refuse_unread_keys(file, base);
  double count = 1;
  for (const StudyAxis& axis : file.axes) count *= axis.values.size();
  require_few_cases(count, file.path);

  const std::string folder = folder_of(file.path);
  base.set("topology", file.axes.front().values.front().text);
  return {file.title, product(base, file.axes, folder)};
}

}  // namespace loadline::study
