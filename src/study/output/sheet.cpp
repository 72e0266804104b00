#include "study/output/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/regex/regex.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"

namespace loadline::study {
namespace {

Cell typed(const std::string& text) {
  if (const auto whole = parse_integer(text)) return *whole;
  if (const auto number = parse_number(text)) return *number;
  return text.empty() ? Cell() : Cell(text);
}

std::vector<std::string> scenario_keys(std::span<const Record> records) {
  std::vector<std::string> keys{"topology", "traffic", "routing", "model", "seed"};
  for (const Parameter& parameter : case_parameters()) {
    const auto chooses = [&](const Record& record) { return record.subject.chosen().contains(parameter.name); };
    if (std::ranges::count(keys, parameter.name) == 0 && std::ranges::any_of(records, chooses)) {
      keys.push_back(parameter.name);
    }
  }
  return keys;
}

/// Each `key=value` of a spec, and each number of an expression. Those of `cost` are named `cost_1`, `cost_2` and so
/// on.
std::map<std::string, std::string_view> values_in(std::string_view spec) {
  std::map<std::string, std::string_view> values;
  for (const std::string_view item : split_spec(spec.substr(spec.find(':') + 1), ',')) {
    const auto equals = item.find('=');
    if (equals == item.npos) continue;
    const std::string key = column_key(lower_case(trimmed(item.substr(0, equals))));
    const std::string_view value = values[key] = trimmed(item.substr(equals + 1));
    if (!value.starts_with('(')) continue;
    for (int count = 0; const Match& number : R"([\d.][\d.e]*)"_re.search_all(value))
      values[fmt::format("{}_{}", key, ++count)] = number[0];
  }
  return values;
}

/// The keys that take two numbers in specs of one name.
std::set<std::string> inner_keys(std::span<const Record> records, const std::string& outer) {
  std::set<std::string> specs;
  for (const Record& record : records) specs.insert(record.subject.value(outer));
  std::set<std::string> varied;
  TextMap first_values;
  for (const std::string& spec : specs) {
    for (const std::string whole = with_default_keys(spec); const auto& [key, value] : values_in(whole)) {
      // The numbers of two expressions are the same parameter only if all else is equal.
      const std::string family = key.starts_with("cost_") ? spec_without(spec, key) : spec_name(spec);
      const std::string& first = first_values.try_emplace(fmt::format("{}:{}", family, key), value).first->second;
      if (first != value && parse_number(value)) varied.insert(key);
    }
  }
  return varied;
}

void add_inner_axes(Sheet& sheet, std::span<const Record> records, const std::string& outer) {
  for (const std::string& inner : inner_keys(records, outer)) {
    const std::string key = fmt::format("{}_{}", outer, inner);
    add_column(sheet.table, {key, ""}, records, [&](const Record& record) {
      return typed(std::string(values_in(with_default_keys(record.subject.value(outer)))[inner]));
    });
    sheet.inner_axes.push_back(key);
  }
}

Cell inputs_of(const Record& record) {
  std::vector<std::string> digests;
  for (const auto& [path, digest] : record.subject.inputs)
    digests.push_back(std::string(path).append(" ").append(digest));
  return digests.empty() ? Cell() : Cell(joined(digests, "; "));
}

}  // namespace

void add_column(Table& table, Column column, std::span<const Record> records,
                const std::function<Cell(const Record&)>& cell_of) {
  table.columns.push_back(std::move(column));
  table.rows.resize(records.size());
  for (std::size_t row = 0; row < records.size(); ++row) table.rows[row].push_back(cell_of(records[row]));
}

void hide_empty_columns(Table& table) {
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[at].is_none(); }))
      table.columns[at].heading = "";
  }
}

std::string spec_without(const std::string& written, std::string_view key) {
  std::string spec = with_default_keys(written);
  const std::string_view value = values_in(spec)[std::string(key)];
  if (value.empty()) return written;
  spec.replace(value.data() - spec.data(), value.size(), key.starts_with("cost_") ? "#" : "*");
  std::vector<std::string> items;
  for (const std::string_view item : split_spec(std::string_view(spec).substr(spec.find(':') + 1), ',')) {
    if (item.ends_with('*') || item.find('#') != item.npos || written.find(item) != written.npos)
      items.emplace_back(item);
  }
  return spec.substr(0, spec.find(':') + 1) + joined(items, ",");
}

Table list_cases(std::span<const Record> records) {
  Table table{.key = "rows", .title = "Cases"};
  for (const std::string& key : scenario_keys(records)) {
    add_column(table, {column_key(key), key}, records, [&](const Record& record) {
      const std::string value = record.subject.value(key);
      return (is_spec_key(key) || key == "model") && !value.empty() ? Cell(value) : typed(value);
    });
  }
  return table;
}

Sheet make_sheet(std::span<const Record> records) {
  Sheet sheet{list_cases(records)};
  for (const std::string& key : scenario_keys(records)) {
    const auto differs = [&](const Record& record) {
      return record.subject.value(key) != records[0].subject.value(key);
    };
    if (std::ranges::any_of(records, differs)) sheet.axes.push_back(column_key(key));
  }
  Table& table = sheet.table;
  const auto text_or_none = [](const std::string& text) { return text.empty() ? Cell() : Cell(text); };
  add_column(table, {"status", "status"}, records,
             [](const Record& record) { return name_of(status_choices, record.status); });
  for (std::size_t at = 0; at < result_fields().size(); ++at) {
    const ResultField& column = result_fields()[at];
    const auto fills = [&](const Record& record) {
      return column.engine.empty() || record.subject.runs(column.engine);
    };
    if (std::ranges::none_of(records, fills)) continue;
    add_column(table, {column.key, column.label}, records, [&](const Record& record) { return record.results[at]; });
  }
  for (const char* spec : {"topology", "traffic", "routing", "minimal"}) add_inner_axes(sheet, records, spec);
  for (const Record& record : records) sheet.routings_with_models.insert(record.subject.value("routing"));
  std::erase_if(sheet.routings_with_models, std::not_fn(takes_model));
  add_column(table, {"reason", "reason"}, records, [&](const Record& record) { return text_or_none(record.reason); });
  add_column(table, {"version", ""}, records, [&](const Record& record) { return text_or_none(record.version); });
  add_column(table, {"inputs", ""}, records, inputs_of);
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (!table.at(row, "terminals").is_none())
      sheet.built_rows.try_emplace(records[row].subject.value("topology"), row);
  }
  return sheet;
}

}  // namespace loadline::study
