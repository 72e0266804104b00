#include <algorithm>
#include <map>

#include "analysis/explain/capacity.hpp"
#include "analysis/explain/what_if.hpp"
#include "commands/study/ranking.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

/// The patterns of the textbooks' tables, as far as they fit the network.
std::vector<std::string> classic_patterns(const Topology& topology) {
  if (!topology.parts().grid) return {"uniform", "permutation", "bit-complement", "adversarial", "worst-case"};
  std::vector<std::string> patterns = {"nearest-neighbor", "uniform", "bit-complement"};
  const std::size_t side = std::lround(std::sqrt(topology.terminals().size()));
  if (side * side == topology.terminals().size()) patterns.emplace_back("transpose");
  patterns.insert(patterns.end(), {"tornado:dims=1", "worst-case"});
  return patterns;
}

/// Which routing has the best worst case.
std::string best_routings(std::span<const charts::Bar> bars, bool of_capacity) {
  if (bars.empty()) return "No entry has a throughput.";
  std::map<std::string, double> least;
  for (const charts::Bar& bar : bars) {
    double& own = least.try_emplace(bar.series, bar.value).first->second;
    own = std::min(own, bar.value);
  }
  const auto [worst, best] = std::ranges::minmax_element(least, {}, [](const auto& entry) { return entry.second; });
  return fmt::format("On its worst of these patterns, {} carries {:.3f} {}{}.", best->first, best->second,
                     of_capacity ? "of capacity" : "flits per cycle",
                     least.size() > 1
                         ? fmt::format(", which no routing beats, and {} carries {:.3f}", worst->first, worst->second)
                         : "");
}

Report run_table(Invocation& call) {
  const Topology& topology = call.network();
  const auto patterns =
      call.settings.given("traffic") ? specs_in(call.settings, "traffic") : classic_patterns(topology);
  const std::vector<std::string> textbook = analysis::solvable_routings(topology);
  const auto routings = call.settings.given("routing") ? routings_in(call.settings)
                                                       : std::vector<Routing>(textbook.begin(), textbook.end());
  std::vector<study::Case> cases;
  for (const std::string& pattern : patterns) {
    for (const Routing& routing : routings) {
      if (!routing.algorithm().has_lp())
        refuse("‹routing={}›: no LP describes it; use `compare`, which simulates it", routing.spec());
      analysis::Scenario& scenario = cases.emplace_back(base_case(call.settings, routing)).scenario;
      scenario.traffic = pattern;
      scenario.options.fabric_only = true;
    }
  }
  const analysis::Scenario& base = cases.front().scenario;
  const auto answers =
      study::Runner(call.deadline, {.network = std::make_shared<study::Network>(topology), .stops_at_failure = true})
          .run_all(cases);

  const std::optional<double> capacity = analysis::uniform_capacity(topology);
  Table grid{"grid", capacity ? "The fabric's throughput, as a fraction of capacity"
                              : "The fabric's throughput, in flits per cycle for the busiest sender"};
  Table solves{"results"};
  std::vector<charts::Bar> bars;
  std::vector<std::string> notes = topology.parts().notes;
  auto next = answers.begin();
  for (const std::string& pattern : patterns) {
    std::vector<Field> row{{"traffic", "traffic", pattern}};
    for (const Routing& column : routings) {
      const std::string& routing = column.spec();
      const study::Answers& found = *next++;
      if (found.status == study::Status::failed) throw InputError(found.reason);
      const study::Solution solved = found.lp && found.lp->throughput > 0 ? *found.lp : study::Solution();
      const bool ended = found.status == study::Status::ok;
      add_row(solves, {{"traffic", "", pattern},
                       {"routing", "", routing},
                       {"fabric_throughput", "", solved.fabric_throughput},
                       {"upper_bound", "", solved.upper_bound},
                       {"fraction_of_capacity", "", analysis::fraction_of_capacity(topology, solved.fabric_throughput)},
                       {"stopped", "", !ended}});
      std::ranges::copy_if(solved.notes, std::back_inserter(notes),
                           [&](const auto& note) { return std::ranges::count(notes, note) == 0; });
      row.push_back({routing, routing});
      if (!ended || !solved.fabric_throughput) continue;
      bars.push_back({pattern, routing, *solved.fabric_throughput / capacity.value_or(1)});
      row.back().value = fmt::format("{:.3f}", bars.back().value);
    }
    add_row(grid, row);
  }
  const bool stopped = std::ranges::count(answers, study::Status::pending, &study::Answers::status) > 0;
  if (stopped) notes.emplace_back("Stopped early: the solves that did not end are left out.");
  Report report;
  add_minimal_sets(report.field("topology", "network", base.topology), base.options.minimal, {&topology, 1}, routings);
  report.field("model", "UGAL model", name_of(throughput::model_choices, base.options.model))
      .field("capacity", capacity ? "capacity" : "", capacity, "flits per cycle per terminal, under uniform traffic")
      .table(grid)
      .notes(notes);
  call.write_table("csv", solves);
  const std::string title = "Routings on " + base.topology;
  call.publish(title, report,
               [&] {
                 return bars.empty() ? Figures()
                                     : Figures{captioned(charts::draw_bars(title, grid.title, bars),
                                                         "From the LP, with no limit on the terminals.")};
               },
               {.answer = best_routings(bars, capacity.has_value()), .table = grid.key});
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
