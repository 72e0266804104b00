// The sentence with which the page of a simulation, a check or a latency curve opens.
#include <fmt/core.h>

#include <algorithm>

#include "commands/simulation/reports.hpp"

namespace loadline::commands {
namespace {

using charts::spoken;

/// Of one search or one load. `at` gives a result by its key.
std::string outcome_text(const std::function<Cell(const char*)>& at, bool is_search) {
  if (is_search) {
    return fmt::format("the network saturates between {} and {} flits per cycle", spoken(at("saturation_low")),
                       spoken(at("saturation_high")));
  }
  const std::string status = at("status").text();
  if (status != "stable") return fmt::format("a load of {} ends with the status {}", spoken(at("offered")), status);
  return fmt::format("a load of {} is stable, with a mean latency of {} cycles", spoken(at("offered")),
                     spoken(at("latency")));
}

std::string sweep_text(const Table& loads, const std::function<bool(std::size_t)>& includes) {
  std::optional<double> stable;
  std::optional<double> saturated;
  for (std::size_t row = 0; row < loads.rows.size(); ++row) {
    if (!includes(row)) continue;
    const double load = loads.at(row, "offered").number();
    const std::string& status = loads.at(row, "status").text();
    if (status == "stable") stable = std::max(stable.value_or(load), load);
    if (status == "saturated" || status == "deadlock") saturated = std::min(saturated.value_or(load), load);
  }
  if (!stable && !saturated) return "no load was shown to be stable or saturated";
  if (!saturated) return fmt::format("no load was saturated, and the highest stable one is {}", spoken(stable));
  return fmt::format("the first saturated load is {}{}", spoken(saturated),
                     stable && stable < saturated ? fmt::format(", and {} is stable", spoken(stable)) : "");
}

}  // namespace

charts::Finding simulation_finding(const Report& report, const std::string& source) {
  const auto field = [&](const char* key) { return report.at(key); };
  if (report.has("verdict")) {
    const std::string& verdict = report.at("verdict").text();
    return {fmt::format("The LP and the simulator {}: the LP gives {} flits per cycle, and in the simulation {}.",
                        verdict == "stopped" ? "were not fully compared" : verdict, spoken(report.at("throughput")),
                        outcome_text(field, true))};
  }
  if (!report.has("loads") && (report.has("saturation_low") || report.has("offered")))
    return {fmt::format("{}, {}.", source, outcome_text(field, report.has("saturation_low")))};
  charts::Finding finding{.table = report.has("loads") ? "loads" : "routings"};
  const Table& table = report.table_at(finding.table);
  if (!report.has("routings")) {
    finding.add(fmt::format("{}, {}.", source, sweep_text(table, [](std::size_t /*row*/) { return true; })));
    if (report.has("saturation"))
      finding.answer =
          fmt::format("{}, the network saturates at {} flits per cycle.", source, spoken(report.at("saturation")));
    return finding;
  }
  const Table& routings = report.table_at("routings");
  for (std::size_t at = 0; at < routings.rows.size(); ++at) {
    const std::string& routing = routings.at(at, "routing").text();
    const auto is_own = [&](std::size_t row) { return table.at(row, "routing").text() == routing; };
    const auto cell = [&](const char* key) { return routings.at(at, key); };
    finding.add(
        fmt::format("{} of {} routing, {}.", source, routing,
                    report.has("loads") ? sweep_text(table, is_own) : outcome_text(cell, report.has("probes"))));
  }
  return finding;
}

}  // namespace loadline::commands
