#include "commands/simulation/routings.hpp"

#include <algorithm>
#include <cmath>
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
  const charts::Axis offered{"Offered load (flits per cycle)"};
  charts::Plot latency{"Latency against load", offered, {"Latency (cycles)"}};
  charts::Plot accepted{"Accepted against offered load", offered, {"Accepted (flits per cycle)"}};
  std::vector<charts::Bar> bars;
  for (const auto& [routing, page, rows] : results) {
    const bool searched = !page.report.has("offered") && !page.report.has("loads");
    latency.series.push_back({routing});
    accepted.series.push_back({routing});
    for (std::size_t row = 0; row < rows.rows.size(); ++row) {
      const auto number = [&, &table = rows](const char* key) { return table.at(row, key).number(); };
      const std::string& status = rows.at(row, "status").text();
      if (status != "stopped") accepted.series.back().points.push_back({number("offered"), number("accepted")});
      if (!searched && status != "stable") {
        const bool is_unknown = status == "stopped" || status == "undecided";
        latency.series.back().points.push_back({number("offered"), NAN, {}, {}, is_unknown ? 1U : 0U, !is_unknown});
      }
      if (searched || status != "stable" || rows.at(row, "latency").is_none()) continue;
      const double mean = number("latency");
      const double error = number("latency_error");
      latency.series.back().points.push_back({number("offered"), mean, charts::Spread{mean - error, mean + error}});
    }
    for (charts::Plot* plot : {&latency, &accepted})
      std::ranges::sort(plot->series.back().points, {}, &charts::PlotPoint::x);
    if (!searched) continue;
    const Report& found = page.report;
    bars.push_back({routing, "", found.at("saturation").number(),
                    charts::Spread{found.at("saturation_low").number(), found.at("saturation_high").number()}});
  }
  const charts::Figure carried = captioned(charts::draw_plot(accepted), simulated_caption);
  if (bars.empty()) return {captioned(charts::draw_plot(latency), latency_caption), carried};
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
  for (Table& table : tables) page.report.table(std::move(table));
  add_notes_by_routing(page.report, results);
  return page;
}

Table all_rows(std::span<const RoutingResult> results) {
  Table all;
  for (const RoutingResult& result : results) append_rows(all, result.routing, result.rows);
  return all;
}

}  // namespace loadline::commands
