#include <nlohmann/json.hpp>
#include <ostream>

#include "collective/selection/model.hpp"
#include "core/error.hpp"
#include "core/input.hpp"

namespace loadline::selection {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "loadline-selection-model";
constexpr int format_version = 1;

Json json_of(const Fitted& fit) {
  Json timings = Json::array();
  for (const Point& point : fit.points) timings.push_back({point.ranks, point.bytes, point.microseconds});
  return {{"collective", fit.method.collective->name},
          {"algorithm", fit.method.algorithm->name},
          {"segment_bytes", fit.method.segment_bytes},
          {"fanout", fit.fanout},
          {"element_bytes", fit.element_bytes},
          {"latency_microseconds", fit.latency},
          {"microseconds_per_byte", fit.per_byte},
          {"child_cost", fit.child_cost},
          {"timings", timings}};
}

[[noreturn]] void refuse_damaged(const std::string& path, std::string_view cause) {
  refuse("{}: the model is damaged ({}); write it again with `loadline collective fit`", path, cause);
}

Fitted fit_from(const Json& json, const std::string& path) {
  const auto within = [&]<class Number>(const Json& value, std::string_view name, double least, Number most) {
    const auto number = value.get<double>();
    if (number < least || number > most) refuse_damaged(path, fmt::format("{} is {}", name, number));
    return static_cast<Number>(number);
  };
  const auto field = [&](const char* key, double least, auto most) { return within(json.at(key), key, least, most); };
  const auto collective_name = json.at("collective").get<std::string>();
  const Collective* collective = find_collective(collective_name);
  if (!collective) refuse_damaged(path, unknown_collective(collective_name));
  const auto algorithm_name = json.at("algorithm").get<std::string>();
  const Algorithm* algorithm = find_algorithm(*collective, algorithm_name);
  if (!algorithm) refuse_damaged(path, unknown_algorithm(*collective, algorithm_name));

  Fitted fit{.method = {collective, algorithm, field("segment_bytes", 0, most_segment_bytes)},
             .fanout = field("fanout", 1, most_fanout),
             .element_bytes = field("element_bytes", 1, most_bytes),
             .latency = field("latency_microseconds", 1e-100, 1e100),
             .per_byte = field("microseconds_per_byte", 0, 1e100),
             .child_cost = field("child_cost", 0, 1.0)};
  for (const Json& row : json.at("timings")) {
    const Point point{within(row.at(0), "a rank count", 2, most_ranks), within(row.at(1), "a size", 0, most_bytes),
                      within(row.at(2), "a time", least_microseconds, most_microseconds)};
    if (!fit.points.empty() && point.ranks < fit.points.back().ranks) refuse_damaged(path, "timings are out of order");
    fit.points.push_back(point);
  }
  if (fit.points.empty()) refuse_damaged(path, algorithm_name + " has no timings");
  return fit;
}

}  // namespace

// One line for each method keeps the file short and easy to compare.
void write_model(std::ostream& out, const Model& model) {
  out << fmt::format(R"({{"format": "{}", "version": {}, "fits": [)", format_name, format_version);
  for (const Fitted& fit : model.fits) out << (&fit == model.fits.data() ? "\n" : ",\n") << json_of(fit).dump();
  out << "\n]}\n";
}

Model read_model(const std::string& path) {
  const Json json = Json::parse(read_file(path), nullptr, false);
  if (!json.contains("format") || json["format"] != format_name) {
    refuse("{}: this is not a whole selection model; write one with `loadline collective fit` and ‹out=FILE›", path);
  }
  Model model;
  try {
    if (const auto version = json.at("version").get<double>(); version != format_version) {
      refuse("{}: the model has format version {} and this program reads version {}; fit the timings again", path,
             version, format_version);
    }
    for (const Json& fit : json.at("fits")) model.fits.push_back(fit_from(fit, path));
  } catch (const Json::exception& error) {
    refuse_damaged(path, error.what());
  }
  if (model.selectable().empty()) refuse_damaged(path, "it holds no algorithm");
  return model;
}

}  // namespace loadline::selection
