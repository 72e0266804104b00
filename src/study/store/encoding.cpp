#include "study/store/encoding.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "report/json.hpp"

namespace loadline::study {
namespace {

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Of the type of `zero`.
Cell cell_of(const Json& json, const Cell& zero) {
  const auto convert = [&]<class Value>(const Value& /*zero*/) -> Cell {
    return json.get<std::conditional_t<std::is_same_v<Value, std::monostate>, bool, Value>>();
  };
  return json.is_null() ? Cell() : std::visit(convert, zero.value);
}

/// With the defaults that its engines read, so that a line keeps its meaning if one changes.
void put_case(Json& json, const CaseKey& subject) {
  TextMap values = subject.chosen();
  for (const Parameter& key : case_parameters()) {
    const bool is_read =
        subject.simulates() || std::ranges::count(simulator_parameters(), key.name, &Parameter::name) == 0;
    if (is_read && !key.fallback.empty()) values.try_emplace(key.name, key.fallback);
  }
  json["scenario"] = values;
  json["inputs"] = subject.inputs;
}

CaseKey take_case(const Json& json) {
  CaseKey subject;
  for (const auto& item : json.at("scenario").items()) subject.set(item.key(), item.value().get<std::string>());
  for (const auto& item : json.at("inputs").items()) subject.inputs[item.key()] = item.value().get<std::string>();
  return subject;
}

void require_known_format(const Json& json, const std::string& place) {
  const auto format = json.at("format").get<std::int64_t>();
  if (format <= store_format) return;
  refuse("{}: the format is {}, and this release reads up to {}; use a newer Loadline or another folder", place, format,
         store_format);
}

}  // namespace

std::string encode_record(const Record& record) {
  Json json = Json::object();
  json["format"] = store_format;
  json["revision"] = record.revision;
  json["version"] = record.version;
  put_case(json, record.subject);
  json["status"] = name_of(status_choices, record.status);
  json["reason"] = record.reason;
  json["seconds"] = record.seconds;
  json["time_limit"] = json_of(record.time_limit);
  Json& results = json["results"] = Json::object();
  for (std::size_t at = 0; at < record.results.size(); ++at) {
    if (!record.results[at].is_none()) results[result_fields()[at].key] = json_of(record.results[at]);
  }
  return line_of(json);
}

std::optional<Record> decode_record(std::string_view line, const std::string& place) {
  try {
    const Json json = Json::parse(line);
    require_known_format(json, place);
    const auto* status = std::ranges::find(status_choices, json.at("status").get<std::string>(), &Choice<Status>::name);
    if (status == std::end(status_choices)) return std::nullopt;
    Record record{.subject = take_case(json),
                  .status = status->value,
                  .reason = json.at("reason").get<std::string>(),
                  .version = json.at("version").get<std::string>(),
                  .seconds = json.at("seconds").get<double>(),
                  .revision = json.value("revision", 1)};
    if (!json.at("time_limit").is_null()) record.time_limit = json.at("time_limit").get<double>();
    for (std::size_t at = 0; at < record.results.size(); ++at) {
      const Json value = json.at("results").value(result_fields()[at].key, Json());
      record.results[at] = cell_of(value, result_fields()[at].zero);
      if (json_of(record.results[at]) != value || (value.is_number() && value < 0)) return std::nullopt;
    }
    return record.is_possible() ? std::optional(std::move(record)) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void write_plan(std::ostream& out, const Plan& plan) {
  out << line_of({{"format", store_format},
                  {"title", plan.title},
                  {"cases", plan.cases.size()},
                  {"file", std::filesystem::absolute(plan.file.empty() ? "." : plan.file).string()},
                  {"default_model", plan.default_model},
                  {"axes", plan.axes_digest},
                  {"figures", plan.figures}})
      << '\n';
  for (const CaseKey& subject : plan.cases) {
    Json json = Json::object();
    put_case(json, subject);
    out << line_of(json) << '\n';
  }
}

Plan read_plan(const std::string& path) {
  const std::string text = read_own_file(path);
  const auto lines = split(trimmed(text), '\n');
  try {
    const Json header = Json::parse(lines.front());
    require_known_format(header, path);
    Plan plan{.title = header.at("title").get<std::string>(),
              .file = header.value("file", ""),
              .default_model = header.value("default_model", ""),
              .axes_digest = header.value("axes", ""),
              .figures = header.value("figures", "")};
    for (const auto line : std::span(lines).subspan(1)) plan.cases.push_back(take_case(Json::parse(line)));
    if (plan.cases.size() == header.at("cases").get<std::size_t>()) return plan;
  } catch (const Json::exception&) {
    // Refused below, like a file that is cut short.
  }
  refuse("{}: the list of cases is damaged; run `loadline study` on this folder again, which keeps the results", path);
}

std::string read_default_model(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  try {
    return Json::parse(line).value("default_model", "");
  } catch (const Json::exception&) {
    return {};
  }
}

void write_json_lines(std::ostream& out, const Table& table) {
  for (const auto& row : table.rows) out << line_of(json_of(table.columns, row)) << '\n';
}

}  // namespace loadline::study
