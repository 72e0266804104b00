#include "study/store/encoding.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace loadline::study {
namespace {

using Json = nlohmann::ordered_json;

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const Cell& cell) {
  const auto convert = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, std::monostate>) {
      return Json();
    } else {
      return Json(value);
    }
  };
  return std::visit(convert, cell.value);
}

Cell cell_of(const Json& json, Kind kind) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer() && kind == Kind::count) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.is_null() ? Cell() : Cell(json.get<std::string>());
}

void put_case(Json& json, const Case& subject) {
  json["scenario"] = subject.scenario();
  json["inputs"] = subject.inputs;
}

Case take_case(const Json& json) {
  Case subject;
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
  for (const ResultColumn& column : result_columns()) {
    Json value = json_of(record.results[column.key]);
    if (!value.is_null()) results[column.key] = std::move(value);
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
    const Json& results = json.at("results");
    for (const ResultColumn& column : result_columns()) {
      if (results.contains(column.key)) record.results[column.key] = cell_of(results.at(column.key), column.kind);
    }
    return record.is_possible() ? std::optional(std::move(record)) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void write_plan(std::ostream& out, const Plan& plan) {
  out << line_of({{"format", store_format}, {"title", plan.title}, {"cases", plan.cases.size()}}) << '\n';
  for (const Case& subject : plan.cases) {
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
    Plan plan{.title = header.at("title").get<std::string>()};
    for (const auto line : std::span(lines).subspan(1)) plan.cases.push_back(take_case(Json::parse(line)));
    if (plan.cases.size() == header.at("cases").get<std::size_t>()) return plan;
  } catch (const Json::exception&) {
    // Refused below, like a file that is cut short.
  }
  refuse("{}: the list of cases is damaged; run `loadline study` on this folder again, which keeps the results", path);
}

void write_json_lines(std::ostream& out, const Table& table) {
  for (const auto& row : table.rows) {
    Json json = Json::object();
    for (std::size_t column = 0; column < row.size(); ++column) json[table.columns[column].key] = json_of(row[column]);
    out << line_of(json) << '\n';
  }
}

}  // namespace loadline::study
