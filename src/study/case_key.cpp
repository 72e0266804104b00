#include "study/case_key.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "analysis/scenario.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "sim/options.hpp"
#include "topology/failures.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::study {
namespace {

std::string default_of(std::string_view key) {
  const auto found = std::ranges::find(case_parameters(), key, &Parameter::name);
  return found != case_parameters().end() ? found->fallback : "";
}

std::vector<std::string> files_named(std::string_view key, const std::string& value) {
  try {
    if (key == "topology") return topology::inspect_topology(value).files;
    if (key == "routing") return Routing(value).algorithm().files;
    if (key == "minimal") {
      const std::string file = MinimalSet(value).file();
      return file.empty() ? std::vector<std::string>() : std::vector{file};
    }
    if (key == "job") {
      std::vector<std::string> files;
      for (const std::string& job : traffic::job_specs(value))
        std::ranges::move(files_named("traffic", traffic::job_pattern(job)), std::back_inserter(files));
      return files;
    }
    if (key == "traffic") return analysis::inspect_demand({.traffic = value}).files;
    return key == "placement" ? analysis::inspect_demand({.placement = value}).files : std::vector<std::string>();
  } catch (const InputError&) {
    // An unknown name may yet be that of a file beside the study. If not, building it says what is wrong.
    return {value.substr(0, value.find(','))};
  }
}

}  // namespace

const std::vector<Parameter>& simulator_parameters() {
  static const auto parameters =
      sim::simulation_parameters() +
      std::vector<Parameter>{{"load", "X", "flits per cycle; without it, saturation is found"}};
  return parameters;
}

// The product varies the last key fastest, so this order puts the cases that share the most next to each other.
const std::vector<Parameter>& case_parameters() {
  static const auto parameters =
      std::vector<Parameter>{{"topology", "TOPOLOGY", "a family, a preset or a file"}} +
      topology::failure_parameters() +
      std::vector<Parameter>{{"seed", "N", "seeds whatever names no seed of its own", "1"}} +
      std::vector<Parameter>{{"job", "PATTERNS", "jobs side by side, in place of the traffic"}} +
      analysis::workload_parameters() + analysis::solver_parameters() +
      std::vector<Parameter>{{"run", "ENGINES", "lp, simulate, both or latency", "lp"}} + simulator_parameters();
  return parameters;
}

bool is_failure_key(std::string_view key) {
  static const auto failures = topology::failure_parameters();
  return std::ranges::count(failures, key, &Parameter::name) > 0;
}

bool is_spec_key(std::string_view key) {
  static const auto workload = analysis::workload_parameters();
  return key == "topology" || key == "job" || key.starts_with("remove-") ||
         std::ranges::count(workload, key, &Parameter::name) > 0;
}

std::string column_key(std::string key) {
  std::ranges::replace(key, '-', '_');
  return key;
}

std::string canonical(const std::string& key, const std::string& text) {
  try {
    if (key == "routing") return Routing(text).spec();
  } catch (const InputError&) {
    return text;  // Checking it names its place too.
  }
  if (key == "minimal" && text.find_first_of("./:") == std::string::npos) return lower_case(text);
  if (is_spec_key(key)) return text;
  if (const auto whole = parse_integer(text)) return std::to_string(*whole);
  const auto percent = text.ends_with('%') ? parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
  if (percent && is_failure_key(key)) return fmt::format("{:.12g}", *percent / 100);
  const auto number = parse_number(text);
  return number ? fmt::format("{}", *number + 0.0) : lower_case(text);
}

bool takes_model(const std::string& routing) { return Routing(routing).for_lp().algorithm().has_model(); }

std::string with_default_keys(const std::string& spec) {
  const auto definition = std::ranges::find(routing::definitions(), spec_name(spec), &routing::Definition::name);
  if (definition == routing::definitions().end() || definition->keys.empty()) return spec;
  const Settings keys = spec_settings(spec, definition->keys);
  std::vector<std::string> items;
  for (const Parameter& key : definition->keys) {
    if (keys.given(key.name) || parse_number(key.fallback)) items.push_back(key.name + "=" + keys.text(key.name));
  }
  return items.empty() ? spec : definition->name + ":" + joined(items, ",");
}

std::string locate(std::string_view key, std::string value, const std::string& folder) {
  if (folder.empty()) return value;
  for (const std::string& path : files_named(key, value)) {
    std::size_t at = value.find(path);
    while (at != 0 && at != value.npos && value.find_first_of(":=+, ", at - 1) != at - 1) at = value.find(path, at + 1);
    const std::string beside =
        key == "traffic" || key == "job" ? traffic::traffic_files(folder + path).front() : folder + path;
    const bool is_there = access(beside.c_str(), F_OK) == 0;
    if (at != value.npos && !path.starts_with('/') && is_there) value.insert(at, folder);
  }
  return value;
}

std::string digest_of(std::string_view bytes) {
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("crc64:{:016x}", crc.checksum());
}

void CaseKey::set(const std::string& key, std::string value) {
  chosen_.erase(key);
  if (value != default_of(key)) chosen_.emplace(key, std::move(value));
}

CaseKey CaseKey::with(const std::string& key, std::string value) const {
  CaseKey changed = *this;
  changed.set(key, std::move(value));
  return changed;
}

std::string CaseKey::value(std::string_view key) const {
  const auto found = chosen_.find(key);
  if (found != chosen_.end()) return found->second;
  return key == "traffic" && chosen_.contains("job") ? "" : default_of(key);
}

Settings CaseKey::settings(const std::string& folder, const TextMap& places) const {
  Settings settings("", case_parameters());
  settings.set("model", value("model"));
  for (const auto& [key, value] : chosen_) {
    settings.set(key, locate(key, value, folder), places.contains(key) ? places.at(key) : "");
  }
  if (!chosen_.contains("topology")) settings.set("topology", "");
  return settings;
}

Case CaseKey::parsed(const std::string& folder) const {
  Case subject = case_from(settings(folder));
  subject.run = {.lp = runs("lp"), .simulate = runs("simulate"), .latency = runs("latency")};
  return subject;
}

bool CaseKey::runs(std::string_view engine) const {
  if (engine.ends_with(" jobs")) return chosen_.contains("job") && runs(engine.substr(0, engine.find(' ')));
  return std::ranges::count(split(value("run"), '+'), engine) > 0;
}

std::string CaseKey::identity() const {
  std::string identity;
  for (const TextMap* map : {&chosen_, &inputs}) {
    for (const auto& [key, value] : *map) identity.append(key).append(1, '\0').append(value).append(1, '\0');
  }
  return identity;
}

}  // namespace loadline::study
