#include "study/plan/study_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "sim/options.hpp"
#include "study/plan/expansion.hpp"

namespace loadline::study {
namespace {

constexpr std::size_t most_study_bytes = 16 << 20;

std::string line_place(const std::string& path, const toml::source_region& source) {
  return fmt::format("{}:{}", path, source.begin.line);
}

/// Capitals and underscores, as in the columns of results.csv, spell the same key.
std::string known_key(const std::string& path, const toml::key& written) {
  std::vector<std::string> keys{"title", "case-time-limit", "labels", "figure"};
  for (const Parameter& parameter : case_parameters()) keys.push_back(parameter.name);
  std::string key = lower_case(written.str());
  std::ranges::replace(key, '_', '-');
  if (std::ranges::count(keys, key) == 0) {
    refuse("{}: {}", line_place(path, written.source()), unknown_name("key", written.str(), keys));
  }
  return key;
}

std::vector<std::string> range_values(const toml::table& range, const std::string& place) {
  const std::vector<std::string> keys{"from", "to", "step"};
  for (const auto& [key, value] : range) {
    if (std::ranges::count(keys, key.str()) == 0) refuse("{}: {}", place, unknown_name("range key", key.str(), keys));
    if (!std::isfinite(value.value_or(std::nan("")))) refuse("{}: `{}` is no number; give one", place, key.str());
  }
  if (!range.contains("from") || !range.contains("to")) {
    refuse("{}: the range lacks an end; write as in {{from = 1, to = 10, step = 1}}", place);
  }
  const auto end = [&](const char* key) { return range[key].value_or(1.0); };
  return expand_text(fmt::format("{}..{}..{}", end("from"), end("to"), end("step")), place);
}

std::vector<std::string> text_values(const std::string& key, const std::string& text, const std::string& place) {
  if (key != "load" || text.find('{') != std::string::npos || text.find("..") != std::string::npos) {
    return expand_text(trimmed(text), place);
  }
  std::vector<std::string> loads;
  for (const double load : sim::parse_loads(text, place)) loads.push_back(fmt::format("{}", load));
  return loads;
}

std::vector<std::string> item_values(const std::string& key, const toml::node& item, const std::string& place) {
  if (const auto* text = item.as_string()) return text_values(key, text->get(), place);
  if (const auto* jobs = item.as_array(); key == "job" && jobs != nullptr && jobs->is_homogeneous<std::string>()) {
    std::vector<std::string> specs;
    for (const toml::node& job : *jobs) specs.push_back(job.as_string()->get());
    return text_values(key, joined(specs, ","), place);
  }
  if (is_spec_key(key) && !is_failure_key(key)) refuse("{}: the type is wrong; give text in quotes, or a list", place);
  if (const auto* whole = item.as_integer()) return {std::to_string(whole->get())};
  if (const auto* number = item.as_floating_point()) return {fmt::format("{}", number->get())};
  if (const auto* truth = item.as_boolean()) return {truth->get() ? "true" : "false"};
  if (const auto* range = item.as_table()) return range_values(*range, place);
  refuse("{}: the type is wrong; give a text, a number, a range or one flat list of them", place);
}

std::vector<AxisValue> read_axis(const std::string& path, const std::string& key, const toml::node& node) {
  std::vector<AxisValue> axis;
  std::unordered_set<std::string> seen;
  const auto add = [&](const toml::node& item) {
    const std::string place = line_place(path, item.source()) + ": " + key;
    for (const std::string& value : item_values(key, item, place)) {
      if (value.empty() && !is_failure_key(key)) refuse("{}: a value is empty; fill it in or leave it out", place);
      if (seen.insert(canonical(key, value)).second) axis.push_back({canonical(key, value), place});
    }
    require_few_cases(axis.size(), place);
  };
  if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) add(item);
  } else {
    add(node);
  }
  if (axis.empty()) {
    refuse("{}: {}: the list is empty, which leaves no case; fill it in", line_place(path, node.source()), key);
  }
  return axis;
}

toml::table parse_toml(const std::string& text, const std::string& path) {
  if (text.size() > most_study_bytes) refuse("{}: the file is past the limit of 16 MiB; use ranges for lists", path);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse("{}: {}; a study is TOML, with lines such as topology = \"torus:8x8\"", line_place(path, error.source()),
           error.description());
  }
}

}  // namespace

StudyFile read_study_file(const std::string& path) {
  StudyFile file{.path = path, .plan = {path.substr(path.rfind('/') + 1)}};
  file.plan.file = path;
  const std::string text = read_file(path);
  std::unordered_set<std::string> seen;
  for (const auto& [written, node] : parse_toml(text, path)) {
    const std::string key = known_key(path, written);
    const std::string place = line_place(path, written.source()) + ": " + key;
    if (!seen.insert(key).second) refuse("{} is given twice; keep one", place);
    if (key == "title") {
      if (!node.is_string()) refuse("{}: the type is wrong; give one text in quotes", place);
      file.plan.title = node.as_string()->get();
    } else if (key == "case-time-limit") {
      const double seconds = file.plan.case_time_limit.emplace(node.value_or(0.0));
      if (!(seconds > 0 && seconds <= 1e9)) refuse("{}: give a number of seconds", place);
    } else if (key == "labels" || key == "figure") {
      file.plan.figures = text;
    } else {
      file.axes[key] = read_axis(path, key, node);
    }
  }
  std::string axes;
  for (const auto& [key, values] : file.axes) {
    for (const AxisValue& value : values) axes += fmt::format("{}={}\n", key, value.text);
  }
  file.plan.axes_digest = digest_of(axes);
  return file;
}

}  // namespace loadline::study
