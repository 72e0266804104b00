#include <algorithm>
#include <set>

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "routing/forwarding/tables.hpp"
#include "study/plan/expansion.hpp"
#include "study/plan/study_file.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::study {
namespace {

/// `run` lists the engines that every case uses, so it is taken out of the product.
std::string take_engines(StudyFile& file) {
  const auto axis = file.axes.extract("run");
  if (!axis) return file.axes.contains("load") ? "lp+simulate" : "lp";
  const std::vector<std::string> names{"lp", "simulate", "latency", "both"};
  std::set<std::string> asked;
  for (const auto& [text, place] : axis.mapped()) {
    if (std::ranges::count(names, text) == 0) refuse("{}: {}", place, unknown_name("value", text, names));
    if (text == "latency" && !file.axes.contains("load")) refuse("{}: latency needs loads; add `load`", place);
    asked.insert(text);
  }
  if (asked.erase("both") > 0) asked.insert({"lp", "simulate"});
  return joined(std::vector(asked.begin(), asked.end()), "+");
}

/// Checks the value, and returns the digest of every file that using it reads, such as one that another includes.
TextMap checked_inputs(const CaseKey& base, const std::string& key, const AxisValue& value, const std::string& folder) {
  check_stop();
  if (!base.simulates() && std::ranges::count(simulator_parameters(), key, &Parameter::name) > 0) {
    refuse("{}: only the simulator reads this key; set run = \"both\", or remove it", value.place);
  }
  const std::string located = locate(key, value.text, folder);
  const std::string added = located != value.text ? folder : "";
  TextMap digests;
  const ReadScope reads([&](const std::string& path, std::string_view bytes) {
    if (!is_failure_key(key)) digests[path.substr(path.starts_with(added) ? added.size() : 0)] = digest_of(bytes);
  });
  const Case subject = case_from(base.with(key, value.text).settings(folder, {{key, value.place}}));
  const analysis::Scenario scenario = subject.whole();
  if (key == "routing" && !base.simulates() && !scenario.algorithm().has_lp()) {
    refuse("{}: only the simulator has {}; set run = \"both\"", value.place, value.text);
  }
  try {
    if (key == "topology" || is_failure_key(key)) make_topology(scenario.topology, scenario.seed);
    std::ranges::for_each(analysis::inspect_demand(scenario).files, read_file);
    if (const std::string file = scenario.options.minimal.file(); !file.empty()) read_file(file);
    for (const std::string& path : scenario.algorithm().files)
      std::ranges::for_each(routing::files_at(path), read_file);
    for (const std::string& job : key == "job" ? traffic::job_specs(located) : std::vector<std::string>())
      std::ranges::for_each(analysis::inspect_demand({.traffic = traffic::job_pattern(job)}).files, read_file);
  } catch (const InputError& error) {
    refuse("{}: {}", value.place, error.what());
  }
  return digests;
}

}  // namespace

Plan make_plan(StudyFile file, std::uint64_t seed, const std::string& default_model) {
  if (!file.axes.contains("topology")) {
    refuse("{}: the key `topology` is missing; add a line such as topology = \"torus:8x8\"", file.file);
  }
  CaseKey base = CaseKey().with("run", take_engines(file)).with("seed", std::to_string(seed));
  base.set("model", file.default_model = default_model);
  if (file.axes.contains("job") && (file.axes.contains("traffic") || base.runs("latency"))) {
    refuse("{}: jobs take the place of `traffic`, and have no latency model; remove that, or `job`",
           file.axes["job"].front().place);
  }
  base.set("topology", file.axes["topology"].front().text);
  double count = 1;
  for (const auto& [key, values] : file.axes) count *= values.size();
  require_few_cases(count, file.file);

  std::vector<CaseKey>& cases = file.cases = {base};
  for (const Parameter& key : case_parameters()) {
    const std::vector<AxisValue>& values = file.axes[key.name];
    if (values.empty()) continue;
    std::vector<CaseKey> longer(cases.size() * values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      const TextMap digests = checked_inputs(base, key.name, values[index], folder_of(file.file));
      // Only `draw` describes other numbers of candidates. The file's own models, if any, are set after this.
      const bool needs_draw = key.name == "routing" && Routing(values[index].text).for_lp().algorithm().needs_draw();
      for (std::size_t outer = 0; outer < cases.size(); ++outer) {
        CaseKey& subject = longer[outer * values.size() + index] = cases[outer].with(key.name, values[index].text);
        if (needs_draw) subject.set("model", "draw");
        subject.inputs.insert(digests.begin(), digests.end());
      }
    }
    cases = std::move(longer);
  }
  return file;
}

}  // namespace loadline::study
