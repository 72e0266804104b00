#include "study/plan/study_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <unordered_set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "sim/options.hpp"
#include "study/plan/expansion.hpp"

namespace loadline::study {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t most_study_bytes = 16 << 20;
constexpr std::size_t most_requested_figures = 100;
constexpr charts::Size least_centimetres{6, 4};
constexpr double most_centimetres = 100;

/// Capitals, underscores and hyphens spell the same key, and the same column of results.csv.
std::string as_key(std::string_view name) { return boost::replace_all_copy(lower_case(name), "_", "-"); }
std::string as_column(std::string_view name) { return column_key(lower_case(name)); }
bool is_case_key(const std::string& key) { return std::ranges::count(case_parameters(), key, &Parameter::name) > 0; }

/// A value of the file, with what messages call it.
struct Entry {
  const toml::node& node;
  std::string written;  ///< Its key.
  std::string table;    ///< The key of the table that holds it, with a colon.

  std::string line() const { return fmt::format("{}:{}: {}", *node.source().path, node.source().begin.line, table); }
  std::string place() const { return line() + as_key(written); }
  [[noreturn]] void reject(std::string_view cause) const { refuse("{}: {}", place(), cause); }

  /// The items of a list, or else the value itself.
  std::vector<Entry> items() const {
    if (!node.is_array()) return {*this};
    std::vector<Entry> found;
    for (const toml::node& item : *node.as_array()) found.push_back({item, written, table});
    return found;
  }

  std::vector<Entry> members(std::string_view example) const {
    if (!node.is_table()) reject(fmt::format("the type is wrong; write as in {}", example));
    std::vector<Entry> found;
    for (const auto& [key, value] : *node.as_table())
      found.push_back({value, std::string(key), written.empty() ? "" : table + as_key(written) + ": "});
    return found;
  }

  std::string key_among(const Texts& keys, const char* kind = "key") const {
    if (std::ranges::count(keys, as_key(written)) == 0) refuse("{}{}", line(), unknown_name(kind, written, keys));
    return as_key(written);
  }

  std::string text() const {
    if (!node.is_string()) reject("the type is wrong; give one text in quotes");
    return node.as_string()->get();
  }

  /// A text, a number or a truth value, as text.
  std::string scalar(const char* yes, const char* no) const {
    if (node.is_boolean()) return node.value_or(false) ? yes : no;
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (node.is_number()) return fmt::format("{}", node.value_or(0.0));
    if (!node.is_string()) reject("the type is wrong; give a text, a number, a range or one flat list of them");
    return text();
  }

  std::size_t among(const Texts& names) const {
    const std::size_t at = std::ranges::find(names, lower_case(text())) - names.begin();
    if (at == names.size()) reject(unknown_name("value", text(), names));
    return at;
  }

  std::pair<double, double> two_numbers(std::string_view example) const {
    const auto at = [list = items()](std::size_t index) {
      return list.size() == 2 ? list[index].node.value_or(1e300) : 1e300;
    };
    if (!(std::abs(at(0)) + std::abs(at(1)) < 1e18)) reject(fmt::format("give two numbers, as in {}", example));
    return {at(0), at(1)};
  }
};

toml::table parse_toml(const std::string& text, const std::string& path) {
  if (text.size() > most_study_bytes) refuse("{}: the file is past the limit of 16 MiB; use ranges for lists", path);
  try {
    return toml::parse(text, std::string_view(path.empty() ? "the study" : path.c_str()));
  } catch (const toml::parse_error& error) {
    refuse("{}:{}: {}; a study is TOML, with lines such as topology = \"torus:8x8\"", path, error.source().begin.line,
           error.description());
  }
}

std::string range_text(const Entry& range) {
  std::map<std::string, double> ends{{"step", 1}};
  for (const Entry& end : range.members("")) {
    const double value = ends[end.key_among({"from", "to", "step"}, "range key")] = end.node.value_or(std::nan(""));
    if (!std::isfinite(value)) range.reject("`" + end.written + "` is no number; give one");
  }
  if (ends.size() < 3) range.reject("the range lacks an end; write as in {from = 1, to = 10, step = 1}");
  return fmt::format("{}..{}..{}", ends["from"], ends["to"], ends["step"]);
}

Texts item_values(const std::string& key, const Entry& item) {
  if (key == "job" && item.node.is_array() && item.node.is_homogeneous<std::string>()) {
    Texts specs;
    for (const Entry& job : item.items()) specs.push_back(job.text());
    return expand_text(trimmed(joined(specs, ",")), item.place());
  }
  if (!item.node.is_string() && is_spec_key(key) && !is_failure_key(key))
    item.reject("the type is wrong; give text in quotes, or a list");
  const std::string text = item.node.is_table() ? range_text(item) : item.scalar("true", "false");
  if (key != "load" || !item.node.is_string() || text.find('{') != text.npos || text.find("..") != text.npos) {
    return expand_text(trimmed(text), item.place());
  }
  Texts loads;
  for (const double load : sim::parse_loads(text, item.place())) loads.push_back(fmt::format("{}", load));
  return loads;
}

std::vector<AxisValue> read_axis(const std::string& key, const Entry& entry) {
  std::vector<AxisValue> axis;
  std::unordered_set<std::string> seen;
  for (const Entry& item : entry.items()) {
    const std::string place = item.place();
    for (const std::string& value : item_values(key, item)) {
      if (value.empty() && !is_failure_key(key)) item.reject("a value is empty; fill it in or leave it out");
      if (seen.insert(canonical(key, value)).second) axis.push_back({canonical(key, value), place});
    }
    require_few_cases(axis.size(), place);
  }
  if (axis.empty()) entry.reject("the list is empty, which leaves no case; fill it in");
  return axis;
}

void read_labels(const Entry& entry, TextMap& labels) {
  for (const Entry& label : entry.members(R"(labels = {"torus:8x8" = "Torus"})")) {
    if (is_case_key(as_key(label.written)))
      entry.reject("`" + label.written + "` is a key of the study; move it above the first [table]");
    labels[label.written] = label.text();
  }
}

void read_axis_key(std::string_view key, const Entry& entry, charts::Axis& axis) {
  if (key == "label") axis.label = entry.text();
  if (key == "scale") axis.log = entry.among({"linear", "log"}) == 1;
  if (key == "range") {
    const auto [low, high] = entry.two_numbers("[0, 1]");
    if (high - low <= 1e-6 * std::abs(high) + 1e-12) entry.reject("it is empty; give the lower end first");
    axis.range = {low, high};
  }
  if (axis.log && axis.range && axis.range->low <= 0)
    entry.reject(fmt::format("a log scale has no place for {}; start the range above 0", axis.range->low));
}

Texts columns_in(const Entry& entry) {
  Texts columns;
  for (const Entry& item : entry.items()) columns.push_back(as_column(item.text()));
  return columns;
}

void read_figure_key(const std::string& key, const Entry& entry, FigureRequest& figure) {
  if (key == "name") figure.name = entry.text();
  if (key == "title") figure.title = entry.text();
  if (key == "caption") figure.caption = entry.text();
  if (key == "kind") figure.kind = static_cast<FigureRequest::Kind>(entry.among({"auto", "lines", "dots", "bars"}));
  if (key == "series") figure.series = columns_in(entry);
  if (key == "labels") read_labels(entry, figure.labels);
  if (key[1] == '-') read_axis_key(key.substr(2), entry, key[0] == 'x' ? figure.x_axis : figure.y_axis);
  for (const Entry& column : key == "rows" ? entry.members(R"(rows = {traffic = "uniform"})") : std::vector<Entry>()) {
    const std::string name = as_column(column.written);
    for (const Entry& item : column.items()) {
      for (const std::string& value : expand_text(item.scalar("yes", "no"), entry.place()))
        figure.rows[name].push_back(name == "routing" ? canonical(name, value) : value);
    }
    if (!figure.rows.contains(name)) entry.reject("the list for `" + column.written + "` is empty; fill it in");
  }
  if (key == "bare" && !entry.node.is_boolean()) entry.reject("the type is wrong; give true or false");
  if (key == "bare") figure.is_bare = entry.node.value_or(false);
  if (key == "size") {
    const auto [width, height] = entry.two_numbers("[8.5, 7], the width and the height in centimetres");
    if (width < least_centimetres.width || height < least_centimetres.height ||
        std::max(width, height) > most_centimetres) {
      entry.reject(fmt::format("give centimetres, from [{}, {}] up to {} a side", least_centimetres.width,
                               least_centimetres.height, most_centimetres));
    }
    figure.centimetres = {width, height};
  }
}

FigureRequest read_figure(const Entry& table, const TextMap& labels) {
  const Texts keys{"name",    "title",   "caption", "kind",    "x",       "y",       "series", "rows", "labels",
                   "x-label", "y-label", "x-range", "y-range", "x-scale", "y-scale", "size",   "bare"};
  const std::vector<Entry> entries = table.members("[[figure]], with its keys on further lines");
  std::string x;
  Texts y{"throughput"};
  for (const Entry& entry : entries) {
    if (is_case_key(as_key(entry.written))) {
      refuse(
          "{0}`{1}` is a key of the study; move it above the first [table], or choose rows with rows = {{{1} = ...}}",
          entry.line(), as_key(entry.written));
    }
    if (entry.key_among(keys) == "x") x = as_column(entry.text());
    if (entry.key_among(keys) == "y") y = columns_in(entry);
  }
  if (x.empty() || y.empty())
    table.reject(R"(it needs a column for each axis; add lines such as x = "load" and y = "latency")");
  FigureRequest figure(x, y);
  figure.place = table.place();
  figure.labels = labels;
  for (const Entry& entry : entries) read_figure_key(as_key(entry.written), entry, figure);
  return figure;
}

}  // namespace

Presentation read_presentation(const std::string& text, const std::string& path) {
  const toml::table file = parse_toml(text, path);
  Presentation presentation;
  for (const Entry& entry : Entry{file}.members("")) {
    if (as_key(entry.written) == "labels") read_labels(entry, presentation.labels);
  }
  for (const Entry& entry : Entry{file}.members("")) {
    if (as_key(entry.written) != "figure") continue;
    if (entry.items().size() > most_requested_figures)
      refuse("{}: it is past the limit of {} figures", path, most_requested_figures);
    for (const Entry& table : entry.items()) presentation.figures.push_back(read_figure(table, presentation.labels));
  }
  return presentation;
}

StudyFile read_study_file(const std::string& path) {
  StudyFile file{{.title = path.substr(path.rfind('/') + 1), .file = path}};
  const std::string text = read_file(path);
  const toml::table top = parse_toml(text, path);
  Texts keys{"title", "case-time-limit", "labels", "figure"};
  for (const Parameter& parameter : case_parameters()) keys.push_back(parameter.name);
  std::unordered_set<std::string> seen;
  for (const Entry& entry : Entry{top}.members("")) {
    const std::string key = entry.key_among(keys);
    if (!seen.insert(key).second) refuse("{} is given twice; keep one", entry.place());
    if (key == "title") file.title = entry.text();
    if (key == "labels" || key == "figure") file.figures = text;
    if (is_case_key(key)) file.axes[key] = read_axis(key, entry);
    if (key != "case-time-limit") continue;
    const double seconds = file.case_time_limit.emplace(entry.node.value_or(0.0));
    if (!(seconds > 0 && seconds <= 1e9)) entry.reject("give a number of seconds");
  }
  std::string axes;
  for (const auto& [key, values] : file.axes) {
    for (const AxisValue& value : values) axes += fmt::format("{}={}\n", key, value.text);
  }
  file.axes_digest = digest_of(axes);
  return file;
}

}  // namespace loadline::study
