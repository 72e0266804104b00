#include <algorithm>
#include <cmath>

#include "analysis/explain/capacity.hpp"
#include "analysis/explain/routing_table.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "report/charts/charts.hpp"
#include "routing/names.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

/// For people: a row for each pattern and a column for each routing, in units of `unit`.
Table grid_of(std::span<const analysis::TableRow> rows, std::span<const Routing> routings, double unit) {
  Table table{.columns = {{"traffic", "traffic"}}};
  for (const Routing routing : routings)
    table.columns.push_back({name_of(routing::routing_choices, routing), name_of(routing::routing_choices, routing)});
  for (const analysis::TableRow& row : rows) {
    auto& cells = table.rows.emplace_back(1, row.pattern);
    for (const analysis::Trial& trial : row.by_routing) {
      const bool known = trial.fabric_throughput && !trial.stopped;
      cells.push_back(known ? Cell(fmt::format("{:.3f}", *trial.fabric_throughput / unit)) : Cell());
    }
  }
  return table;
}

std::vector<charts::Bar> bars_of(std::span<const analysis::TableRow> rows, std::span<const Routing> routings,
                                 double unit) {
  std::vector<charts::Bar> bars;
  for (const analysis::TableRow& row : rows) {
    for (std::size_t at = 0; at < routings.size(); ++at) {
      const analysis::Trial& trial = row.by_routing[at];
      if (trial.fabric_throughput && !trial.stopped)
        bars.push_back({row.pattern, name_of(routing::routing_choices, routings[at]), *trial.fabric_throughput / unit});
    }
  }
  return bars;
}

/// For scripts: a row for each solve.
Table solves_of(const Topology& topology, std::span<const analysis::TableRow> rows, std::span<const Routing> routings) {
  Table table{
      "results",
      "",
      {{"traffic"}, {"routing"}, {"fabric_throughput"}, {"upper_bound"}, {"fraction_of_capacity"}, {"stopped"}}};
  for (const analysis::TableRow& row : rows) {
    for (std::size_t at = 0; at < routings.size(); ++at) {
      const analysis::Trial& trial = row.by_routing[at];
      table.rows.push_back({row.pattern, name_of(routing::routing_choices, routings[at]), trial.fabric_throughput,
                            trial.upper_bound, analysis::fraction_of_capacity(topology, trial.fabric_throughput),
                            trial.stopped});
    }
  }
  return table;
}

Report run_table(Invocation& call) {
  const Deadline& deadline = call.deadline;
  Settings single = call.settings;
  single.set("traffic", "uniform");
  single.set("routing", "ugal");
  const analysis::Scenario scenario = analysis::scenario_from(single);
  const Topology& topology = call.network();
  const auto patterns =
      call.settings.given("traffic") ? patterns_in(call.settings) : analysis::classic_patterns(topology);
  const auto routings = call.settings.given("routing") ? call.settings.choices("routing", routing::routing_choices)
                                                       : analysis::classic_routings(topology);
  const std::vector<analysis::TableRow> rows =
      analysis::routing_table(topology, scenario, patterns, routings, deadline);

  const std::optional<double> capacity = analysis::uniform_capacity(topology);
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("model", "UGAL model", name_of(throughput::model_choices, scenario.options.model))
      .field("capacity", capacity ? "capacity" : "", capacity, "flits per cycle a terminal, under uniform traffic");
  Table grid = grid_of(rows, routings, capacity.value_or(1));
  grid.key = "grid";
  grid.title = capacity ? "The fabric's throughput, as a fraction of capacity"
                        : "The fabric's throughput, in flits per cycle for the busiest sender";
  report.table(grid).notes(topology.parts().notes);
  bool stopped = false;
  for (const analysis::TableRow& row : rows) {
    report.notes(row.notes);
    stopped |= std::ranges::any_of(row.by_routing, &analysis::Trial::stopped);
  }
  if (stopped) report.note("Stopped early: the solves that did not end are left out.");
  const Table solves = solves_of(topology, rows, routings);
  call.write_table("csv", solves);
  const std::string title = "Routings on " + scenario.topology;
  const std::vector<charts::Bar> bars = bars_of(rows, routings, capacity.value_or(1));
  call.publish(title, report,
               [&] { return bars.empty() ? Figures() : Figures{charts::draw_bars(title, grid.title, bars)}; });
  return report.table(solves).stopped_if(stopped);
}

}  // namespace

Command table_command() {
  std::vector<Parameter> workload = analysis::workload_parameters();
  for (Parameter& parameter : workload) {
    if (parameter.name == "traffic")
      parameter = {"traffic", "PATTERN...", "the rows, with commas between; by default the classic ones"};
    if (parameter.name == "routing")
      parameter = {"routing", "NAME...", "the columns, with commas between; by default all that apply"};
  }
  return {
      "table",
      "Tabulate routings against traffic patterns, as textbooks do",
      {topology_operand()},
      workload + without(analysis::solver_parameters(), {"fewest-hops"}) +
          std::vector<Parameter>{output_file({"csv", "FILE", "also write one row for each entry"}), report_parameter()},
      run_table};
}

}  // namespace loadline::commands
