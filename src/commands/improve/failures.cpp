#include "analysis/improve/failures.hpp"

#include <fmt/core.h>

#include "commands/fabric/names.hpp"
#include "commands/improve/improve.hpp"
#include "report/charts/charts.hpp"

namespace loadline::commands {
namespace {

Report run_failures(Invocation& call) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const Topology& network = call.network();
  const analysis::WorstFailures found = analysis::worst_failures(network, call.workload().demand, scenario.options,
                                                                 call.settings.integer("top"), call.deadline);
  const double intact = found.intact.throughput;
  const bool stopped = found.stopped || call.is_cut_short();
  Report report;
  report.field("topology", "network", scenario.topology).field("traffic", "traffic", scenario.traffic);
  add_paths_and_model(report.field("routing", "routing", scenario.options.routing.spec()), network, scenario);
  report.field("intact", "intact", found.intact.fabric_throughput, "(the fabric's throughput, in flits per cycle)")
      .field("stopped", "", stopped);
  add_gbps(report, network, intact);
  std::vector<charts::Bar> bars = {{"intact", "", intact}};
  charts::Finding finding{fmt::format("The intact fabric carries {}{}.", charts::spoken(report.at("intact")),
                                      stopped ? "; the search was stopped early" : "")};
  for (const std::string kind : {"link", "router"}) {
    Table table{kind + "s",
                "The " + kind + "s whose failure does the most harm",
                {{"name", kind},
                 {"fabric_throughput", "fabric's throughput"},
                 {"terminals_lost", "terminals lost"},
                 {"cut_off", "share cut off"}}};
    for (const analysis::Failure& failure : kind == "link" ? found.links : found.routers) {
      const std::string name = kind == "link" ? cable_name(network, failure.id) : network.router_name(failure.id);
      const Cell throughput = finite_cell(failure.fabric_throughput);
      if (table.rows.empty()) {
        finding.add(fmt::format("Without {} {}, it carries {} and {:.3g}% of the traffic is cut off.", kind, name,
                                charts::spoken(throughput), 100 * failure.cut_off));
      }
      table.rows.push_back({name, throughput, failure.terminals_lost, failure.cut_off});
      bars.push_back({fmt::format("{} {}", kind, name), "", failure.fabric_throughput});
    }
    report.table(std::move(table));
  }
  report.notes(call.input_notes()).notes(found.intact.notes);
  if (stopped) report.note("The search was stopped early, so these are the worst of the failures that were tried.");
  call.publish(
      "Single failures of " + scenario.topology, report,
      [&] { return Figures{charts::draw_bars("After each failure", "Fabric throughput (flits per cycle)", bars)}; },
      finding);
  return report.stopped_if(stopped);
}

}  // namespace

Command failures_command() {
  return {"failures",
          "Find the single links and routers whose failure does the most harm",
          {topology_operand()},
          analysis::workload_parameters() + without(analysis::solver_parameters(), {"fewest-hops"}) +
              std::vector<Parameter>{whole_number(1, 1e6, {"top", "N", "list this many links and routers", "10"}),
                                     report_parameter()},
          run_failures};
}

}  // namespace loadline::commands
