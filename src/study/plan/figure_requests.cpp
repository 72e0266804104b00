#include "study/plan/figure_requests.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/plan/expansion.hpp"

namespace loadline::study {
namespace {

constexpr std::size_t most_requested_figures = 100;
constexpr charts::Size least_centimetres{6, 4};
constexpr double most_centimetres = 100;

std::string respelled(std::string_view name, char from, char to) {
  std::string key = lower_case(name);
  std::ranges::replace(key, from, to);
  return key;
}

/// A value of the file, with its place for messages.
struct Entry {
  const toml::node& node;
  std::string place;

  std::string text() const {
    if (!node.is_string()) refuse("{}: the type is wrong; give one text in quotes", place);
    return node.as_string()->get();
  }

  /// One value or a list of them, as text.
  std::vector<std::string> texts() const {
    if (node.is_string()) return {text()};
    if (node.is_boolean()) return {node.value_or(false) ? "yes" : "no"};
    if (node.is_number()) return {fmt::format("{}", node.value_or(0.0))};
    if (!node.is_array()) refuse("{}: the type is wrong; give a text, a number or a list of them", place);
    std::vector<std::string> all;
    for (const toml::node& item : *node.as_array()) std::ranges::move(Entry{item, place}.texts(), back_inserter(all));
    return all;
  }

  std::vector<std::string> columns() const {
    std::vector<std::string> names = texts();
    for (std::string& name : names) name = respelled(name, '-', '_');
    return names;
  }

  std::size_t among(const std::vector<std::string>& names) const {
    const std::size_t at = std::ranges::find(names, lower_case(text())) - names.begin();
    if (at == names.size()) refuse("{}: {}", place, unknown_name("value", text(), names));
    return at;
  }

  std::pair<double, double> two_numbers(std::string_view example) const {
    const toml::array* list = node.as_array();
    const auto at = [&](std::size_t index) {
      return list && list->size() == 2 ? (*list)[index].value_or(1e300) : 1e300;
    };
    if (!(std::abs(at(0)) + std::abs(at(1)) < 1e18)) refuse("{}: give two numbers, as in {}", place, example);
    return {at(0), at(1)};
  }

  const toml::table& table(std::string_view example) const {
    if (!node.is_table()) refuse("{}: the type is wrong; write as in {}", place, example);
    return *node.as_table();
  }
};

void read_labels(const Entry& entry, TextMap& labels) {
  for (const auto& [value, label] : entry.table(R"(labels = {"torus:8x8" = "Torus"})")) {
    const bool is_key = std::ranges::count(case_parameters(), respelled(value, '_', '-'), &Parameter::name) > 0;
    if (is_key) refuse("{}: `{}` is a key of the study; move it above the first [table]", entry.place, value.str());
    labels[std::string(value.str())] = Entry{label, fmt::format("{}: {}", entry.place, value.str())}.text();
  }
}

void read_axis_key(std::string_view key, const Entry& entry, AxisRequest& axis) {
  if (key == "label") axis.label = entry.text();
  if (key == "scale") axis.log = entry.among({"linear", "log"}) == 1;
  if (key == "range") {
    const auto [low, high] = entry.two_numbers("[0, 1]");
    if (high - low <= 1e-6 * std::abs(high) + 1e-12) refuse("{}: it is empty; give the lower end first", entry.place);
    axis.range = {low, high};
  }
  if (axis.log == true && axis.range && axis.range->low <= 0) {
    refuse("{}: a log scale has no place for {}; start the range above 0", entry.place, axis.range->low);
  }
}

void read_figure_key(const std::string& key, const Entry& entry, FigureRequest& figure) {
  if (key == "name") figure.name = entry.text();
  if (key == "title") figure.title = entry.text();
  if (key == "caption") figure.caption = entry.text();
  if (key == "kind") figure.kind = static_cast<FigureRequest::Kind>(entry.among({"auto", "lines", "dots", "bars"}));
  if (key == "x") figure.x = respelled(entry.text(), '-', '_');
  if (key == "y") figure.y = entry.columns();
  if (key == "series") figure.series = entry.columns();
  if (key == "labels") read_labels(entry, figure.labels);
  if (key[1] == '-') read_axis_key(key.substr(2), entry, key[0] == 'x' ? figure.x_axis : figure.y_axis);
  if (key == "rows") {
    for (const auto& [column, node] : entry.table(R"(rows = {traffic = "uniform"})")) {
      const std::string name = respelled(column, '-', '_');
      std::vector<std::string>& values = figure.rows[name];
      for (const std::string& text : Entry{node, entry.place}.texts()) {
        for (const std::string& value : expand_text(text, entry.place))
          values.push_back(name == "routing" ? canonical(name, value) : value);
      }
      if (values.empty()) refuse("{}: the list for `{}` is empty; fill it in", entry.place, column.str());
    }
  }
  if (key == "bare" && !entry.node.is_boolean()) refuse("{}: the type is wrong; give true or false", entry.place);
  if (key == "bare") figure.is_bare = entry.node.value_or(false);
  if (key == "size") {
    const auto [width, height] = entry.two_numbers("[8.5, 7], the width and the height in centimetres");
    if (width < least_centimetres.width || height < least_centimetres.height ||
        std::max(width, height) > most_centimetres) {
      refuse("{}: give centimetres, from [{}, {}] up to {} a side", entry.place, least_centimetres.width,
             least_centimetres.height, most_centimetres);
    }
    figure.centimetres = {width, height};
  }
}

FigureRequest read_figure(const toml::node& node, const std::string& path, const TextMap& labels) {
  const std::vector<std::string> keys{"name",    "title",   "caption", "kind",    "x",       "y",
                                      "series",  "rows",    "labels",  "x-label", "y-label", "x-range",
                                      "y-range", "x-scale", "y-scale", "size",    "bare"};
  FigureRequest figure{.place = fmt::format("{}:{}: figure", path, node.source().begin.line), .labels = labels};
  for (const auto& [written, value] : Entry{node, figure.place}.table("[[figure]], with its keys on further lines")) {
    const std::string key = respelled(written, '_', '-');
    const std::string place = fmt::format("{}:{}: figure", path, written.source().begin.line);
    if (std::ranges::count(case_parameters(), key, &Parameter::name) > 0) {
      refuse(
          "{0}: `{1}` is a key of the study; move it above the first [table], or choose rows with rows = {{{1} = ...}}",
          place, key);
    }
    if (std::ranges::count(keys, key) == 0) refuse("{}: {}", place, unknown_name("key", written.str(), keys));
    read_figure_key(key, {value, fmt::format("{}: {}", place, key)}, figure);
  }
  if (figure.x.empty() || figure.y.empty()) {
    refuse("{}: it needs a column for each axis; add lines such as x = \"load\" and y = \"latency\"", figure.place);
  }
  return figure;
}

}  // namespace

Presentation read_presentation(const std::string& text, const std::string& path) {
  toml::table file;
  try {
    file = toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse("{}:{}: {}", path, error.source().begin.line, error.description());
  }
  Presentation presentation;
  for (const auto& [key, node] : file) {
    if (lower_case(key) != "labels") continue;
    read_labels({node, fmt::format("{}:{}: labels", path, key.source().begin.line)}, presentation.labels);
  }
  for (const auto& [key, node] : file) {
    if (lower_case(key) != "figure") continue;
    const toml::array* list = node.as_array();
    const std::size_t count = list != nullptr ? list->size() : 1;
    if (count > most_requested_figures) refuse("{}: it is past the limit of {} figures", path, most_requested_figures);
    for (std::size_t at = 0; at < count; ++at) {
      presentation.figures.push_back(read_figure(list != nullptr ? (*list)[at] : node, path, presentation.labels));
    }
  }
  return presentation;
}

}  // namespace loadline::study
