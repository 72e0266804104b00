#include "study/case.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/scenario.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "sim/options.hpp"
#include "throughput/names.hpp"
#include "topology/failures.hpp"

namespace loadline::study {
namespace {

constexpr ResultColumn columns_of_results[] = {
    {"throughput", "throughput"},
    {"fabric_throughput", "", "lp"},
    {"upper_bound", "upper bound", "lp"},
    {"limited_by", "limited by", "lp", Kind::text},
    {"mean_hops", "", "lp"},
    {"minimal_fraction", "", "lp", Kind::share},
    {"solver", "", "lp", Kind::text},
    {"sampled", "", "lp", Kind::truth},
    {"saturation", "saturation", "simulate"},
    {"saturation_low", "", "simulate"},
    {"saturation_high", "", "simulate"},
    {"sim_status", "simulation", "simulate", Kind::text},
    {"accepted", "accepted", "simulate"},
    {"latency", "latency", "simulate"},
    {"latency_error", "", "simulate"},
    {"latency_p99", "", "simulate"},
    {"sim_mean_hops", "", "simulate"},
    {"model_latency", "modelled latency", "latency"},
    {"family", "", "", Kind::text},
    {"terminals", "terminals", "", Kind::count},
    {"routers", "routers", "", Kind::count},
    {"cables", "", "", Kind::count},
    {"ports", "", "", Kind::count},
};

const Parameter* find_parameter(const std::vector<Parameter>& parameters, std::string_view key) {
  const auto found = std::ranges::find(parameters, key, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::string default_of(std::string_view key) {
  const Parameter* parameter = find_parameter(case_parameters(), key);
  return parameter != nullptr ? parameter->fallback : "";
}

std::size_t result_index(std::string_view key) {
  const auto* found = std::ranges::find(columns_of_results, key, &ResultColumn::key);
  ensure(found != std::end(columns_of_results), "a result was named that no column declares");
  return found - columns_of_results;
}

bool is_of_kind(const Cell& cell, Kind kind) {
  if (const auto* number = std::get_if<double>(&cell.value)) {
    return *number >= 0 && (kind == Kind::number || (kind == Kind::share && *number <= 1.001));
  }
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) return kind == Kind::count && *whole >= 0;
  if (std::holds_alternative<std::string>(cell.value)) return kind == Kind::text;
  return kind == Kind::truth || std::holds_alternative<std::monostate>(cell.value);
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
  static const auto parameters = std::vector<Parameter>{{"topology", "TOPOLOGY", "a family, a preset or a file"}} +
                                 topology::failure_parameters() +
                                 std::vector<Parameter>{{"seed", "N", "seeds whatever names no seed of its own", "1"}} +
                                 analysis::workload_parameters() + analysis::solver_parameters() +
                                 std::vector<Parameter>{{"run", "ENGINES", "lp, simulate, both or latency", "lp"}} +
                                 simulator_parameters();
  return parameters;
}

bool is_failure_key(std::string_view key) {
  static const auto failures = topology::failure_parameters();
  return find_parameter(failures, key) != nullptr;
}

bool is_spec_key(std::string_view key) {
  return key == "topology" || key == "traffic" || key == "placement" || key.starts_with("remove-");
}

void Case::set(const std::string& key, std::string value) {
  if (value == default_of(key)) {
    chosen_.erase(key);
  } else {
    chosen_[key] = std::move(value);
  }
}

std::string Case::value(std::string_view key) const {
  const auto found = chosen_.find(key);
  return found != chosen_.end() ? found->second : default_of(key);
}

TextMap Case::scenario() const {
  TextMap values = chosen_;
  const bool simulates = runs("simulate") || runs("latency");
  for (const Parameter& parameter : case_parameters()) {
    const bool is_read = simulates || find_parameter(simulator_parameters(), parameter.name) == nullptr;
    if (is_read && !parameter.fallback.empty()) values.try_emplace(parameter.name, parameter.fallback);
  }
  return values;
}

bool Case::runs(std::string_view engine) const { return std::ranges::count(split(value("run"), '+'), engine) > 0; }

std::string Case::identity() const {
  std::string identity;
  for (const TextMap* map : {&chosen_, &inputs}) {
    for (const auto& [key, value] : *map) identity.append(key).append(1, '\0').append(value).append(1, '\0');
  }
  return identity;
}

std::span<const ResultColumn> result_columns() { return columns_of_results; }

Cell& Results::operator[](std::string_view key) { return cells_[result_index(key)]; }

const Cell& Results::operator[](std::string_view key) const { return cells_[result_index(key)]; }

bool Record::is_outdated() const {
  // Revision 2 corrected the readers of files and the search for saturation.
  return revision < 2 && (!subject.inputs.empty() || (subject.runs("simulate") && subject.value("load").empty()));
}

bool Record::is_possible() const {
  const auto fits = [&](const ResultColumn& column) { return is_of_kind(results[column.key], column.kind); };
  const auto has = [&](const char* key) { return !std::holds_alternative<std::monostate>(results[key].value); };
  const auto number = [&](const char* key) { return has(key) ? std::get<double>(results[key].value) : NAN; };
  const auto exceeds = [&](const char* key, const char* bound) { return number(key) > number(bound) * (1 + 1e-4); };
  const auto names = [&](const char* key, const auto& choices) {
    return !has(key) || std::ranges::count(names_of(choices), cell_text(results[key])) > 0;
  };
  if (!std::ranges::all_of(result_columns(), fits) || seconds < 0 || time_limit.value_or(1) <= 0) return false;
  if (status != Status::ok) return true;
  const bool by_fabric = cell_text(results["limited_by"]) == name_of(throughput::limit_choices, Limit::fabric);
  const bool lp_holds = number("throughput") > 0 && has("limited_by") && !exceeds("throughput", "fabric_throughput") &&
                        !exceeds("fabric_throughput", "upper_bound") &&
                        (!by_fabric || (has("fabric_throughput") && !exceeds("fabric_throughput", "throughput")));
  const bool simulation_holds =
      has(subject.value("load").empty() ? "saturation" : "accepted") && !exceeds("saturation_low", "saturation_high");
  return has("terminals") && (lp_holds || !subject.runs("lp")) && (simulation_holds || !subject.runs("simulate")) &&
         names("limited_by", throughput::limit_choices) && names("sim_status", sim::simulation_status_choices);
}

}  // namespace loadline::study
