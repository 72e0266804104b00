#include "commands/simulation/routings.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"

namespace loadline::commands {
namespace {

/// Appends one routing's rows to `all`, which takes its columns from the first.
void append_rows(Table& all, const std::string& routing, const Table& own) {
  if (all.columns.empty()) {
    all = {own.key, own.title, {{"routing", "routing"}}};
    all.columns.insert(all.columns.end(), own.columns.begin(), own.columns.end());
  }
  for (const std::vector<Cell>& cells : own.rows) {
    std::vector<Cell>& row = all.rows.emplace_back(1, routing);
    row.insert(row.end(), cells.begin(), cells.end());
  }
}

Table fields_as_row(const Report& report) {
  static const std::map<std::string, std::string> headings = {{"saturation", "saturation"},
                                                              {"saturation_low", "at least"},
                                                              {"saturation_high", "at most"},
                                                              {"status", "status"},
                                                              {"accepted", "accepted"},
                                                              {"latency", "latency"},
                                                              {"mean_hops", "hops"},
                                                              {"minimal_fraction", "minimal"},
                                                              {"vcs", "VCs"},
                                                              {"mean_saturation", "of the mean"},
                                                              {"last_stable_load", "last stable load"},
                                                              {"first_saturated_load", "first saturated load"}};
  Table table{"routings", "Routings", {}, {{}}};
  for (const Report::Item& item : report.items()) {
    const auto* field = std::get_if<Field>(&item);
    if (field == nullptr) continue;
    table.columns.push_back({field->key, headings.contains(field->key) ? headings.at(field->key) : ""});
    table.rows.front().push_back(field->value);
  }
  return table;
}

// A note that does not hold for every routing names those for which it does.
void add_notes_by_routing(Report& report, std::span<const RoutingResult> results) {
  std::vector<std::string> said;
  for (const RoutingResult& result : results) {
    for (const std::string& note : result.page.report.notes()) {
      if (std::ranges::count(said, note) > 0) continue;
      said.push_back(note);
      std::vector<std::string> routings;
      for (const RoutingResult& other : results) {
        if (std::ranges::count(other.page.report.notes(), note) > 0) routings.push_back(other.routing);
      }
      report.note(routings.size() == results.size() ? note : joined(routings) + ": " + note);
    }
  }
}

std::vector<charts::Figure> routing_figures(std::span<const RoutingResult> results) {
  std::vector<charts::Series> latency;
  std::vector<charts::Series> accepted;
  std::vector<charts::Bar> bars;
  for (const auto& [routing, page] : results) {
    latency.push_back({routing, page.latency.points});
    accepted.push_back({routing, page.accepted.points});
    const Report& found = page.report;
    if (!found.has("probes")) continue;
    bars.push_back({routing, "", found.at("saturation").number(),
                    charts::Spread{found.at("saturation_low").number(), found.at("saturation_high").number()}});
  }
  const charts::Figure carried = accepted_figure(accepted);
  if (bars.empty()) return {latency_figure(latency), carried};
  return {carried, captioned(charts::draw_bars("Saturation", "Flits per cycle", bars),
                             "From flit-level simulation; whiskers reach the search's two limits.")};
}

}  // namespace

Illustrated side_by_side(std::span<const RoutingResult> results) {
  std::vector<Table> tables(1);
  for (const RoutingResult& result : results) {
    append_rows(tables.front(), result.routing, fields_as_row(result.page.report));
    for (const Report::Item& item : result.page.report.items()) {
      const auto* own = std::get_if<Table>(&item);
      if (own == nullptr) continue;
      const auto found = std::ranges::find(tables, own->key, &Table::key);
      append_rows(found != tables.end() ? *found : tables.emplace_back(), result.routing, *own);
    }
  }
  Illustrated page{{}, routing_figures(results)};
  for (const auto& [routing, own] : results) {
    append_rows(page.rows, routing, own.rows);
    page.report.stopped_if(own.report.outcome == Outcome::stopped);
  }
  for (Table& table : tables) page.report.table(std::move(table));
  add_notes_by_routing(page.report, results);
  return page;
}

}  // namespace loadline::commands
