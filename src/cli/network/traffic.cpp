#include <algorithm>
#include <numeric>

#include "analysis/scenario.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "cli/network/commands.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::cli {
namespace {

Report traffic_report(const analysis::Scenario& scenario, const analysis::Workload& workload) {
  const Demand& demand = workload.demand;
  const auto active = [](std::span<const double> totals) { return totals.size() - std::ranges::count(totals, 0.0); };
  const auto busiest = std::ranges::max_element(demand.received());
  Report report;
  report.field("topology", "topology", scenario.topology)
      .field("traffic", "traffic", scenario.traffic)
      .field("terminals", "terminals", demand.terminals())
      .field("senders", "senders", active(demand.sent()))
      .field("receivers", "receivers", active(demand.received()))
      .field("total_rate", "total rate", std::accumulate(demand.sent().begin(), demand.sent().end(), 0.0),
             "flits/cycle, when the busiest sender offers 1")
      .field("busiest_receiver", "busiest receiver",
             workload.topology.terminal_name(busiest - demand.received().begin()))
      .field("most_received", "it receives", *busiest, "flits/cycle");
  return report;
}

Outcome run_traffic(const Invocation& call) {
  const Settings& settings = call.settings;
  const bool writes = settings.given("out");
  const bool prints = writes && settings.text("out") == "-";
  if (settings.given("format") && !writes) refuse("--format is for the file that --out names; give that too");
  if (prints && settings.flag("json")) refuse("--out - and --json both need standard output; give --out a file");
  const std::vector<std::string> formats = traffic::written_traffic_formats();
  const std::string format = settings.given("format") ? formats[settings.position("format", formats)] : "";

  const analysis::Scenario scenario = analysis::scenario_from(settings);
  const analysis::Workload workload = analysis::build_workload(scenario, call.control);
  const Exit exit = analysis::is_cut_short(workload.demand) ? Exit::stopped : Exit::done;
  if (prints) {
    traffic::print_traffic(workload.demand, call.out, format.empty() ? "csv" : format);
    for (const std::string& note : workload.demand.notes()) call.err << note << '\n';
    return {.exit = exit};
  }
  Report report = traffic_report(scenario, workload);
  if (writes) {
    traffic::write_traffic(workload.demand, settings.text("out"), format);
    report.field("out", "written to", settings.text("out"));
  }
  return {report.notes(workload.topology.parts().notes).notes(workload.demand.notes()), exit};
}

}  // namespace

Command traffic_command() {
  return {
      .name = "traffic",
      .summary = "Describe a traffic pattern, or write its matrix",
      .operands = {topology_operand()},
      .options =
          analysis::workload_parameters() +
          std::vector<Parameter>{
              {"out", "FILE", "write the matrix to this file; - is standard output"},
              {"format", "NAME", "for --out, if not by its extension: " + joined(traffic::written_traffic_formats())}},
      .examples = {"loadline traffic torus:8x8 --traffic tornado --out tornado.csv",
                   "loadline traffic slimfly:q=5 --traffic stencil:8x8 --placement random --out -"},
      .run = run_traffic,
  };
}

}  // namespace loadline::cli
