#include "study/case.hpp"

#include <algorithm>

#include "analysis/scenario.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "sim/options.hpp"
#include "topology/failures.hpp"

namespace loadline::study {
namespace {

constexpr ResultColumn columns_of_results[] = {
    {"throughput", "throughput"},
    {"fabric_throughput", "", "lp"},
    {"upper_bound", "upper bound", "lp"},
    {"limited_by", "limited by", "lp"},
    {"mean_hops", "", "lp"},
    {"minimal_fraction", "", "lp"},
    {"solver", "", "lp"},
    {"sampled", "", "lp"},
    {"saturation", "saturation", "simulate"},
    {"saturation_low", "", "simulate"},
    {"saturation_high", "", "simulate"},
    {"sim_status", "simulation", "simulate"},
    {"accepted", "accepted", "simulate"},
    {"latency", "latency", "simulate"},
    {"latency_error", "", "simulate"},
    {"latency_p99", "", "simulate"},
    {"sim_mean_hops", "", "simulate"},
    {"model_latency", "modelled latency", "latency"},
    {"family", ""},
    {"terminals", "terminals"},
    {"routers", "routers"},
    {"cables", ""},
    {"ports", ""},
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

}  // namespace loadline::study
