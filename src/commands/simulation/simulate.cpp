#include <algorithm>

#include "commands/invocation.hpp"
#include "commands/simulation/reports.hpp"
#include "sim/options.hpp"

namespace loadline::commands {
namespace {

Report published(const Invocation& call, const std::string& title, const Topology& topology, Illustrated page,
                 bool stopped) {
  page.report.notes(call.input_notes()).stopped_if(stopped);
  call.publish(title + " " + topology.parts().name, page.report, [&] { return page.figures; });
  return page.report;
}

Report run_simulate(Invocation& call) {
  const Settings& settings = call.settings;
  const SimulationOptions options = sim::simulation_options_from(settings);
  const std::vector<double> loads = loads_in(settings);
  const auto& [topology, demand] = call.workload();
  const bool details = settings.flag("details");

  if (loads.empty()) {
    const Saturation search = find_saturation(topology, demand, options, call.control());
    call.write_table("csv", probe_table(search.probes));
    return published(call, "Saturation of", topology, describe_search(topology, search, details), search.stopped);
  }
  const auto runs = simulate_loads(topology, demand, loads, options, call.control());
  call.write_table("csv", load_table(runs));
  const bool is_list = settings.text("load").find_first_of(",:") != std::string::npos;
  const bool stopped = std::ranges::count(runs, SimulationStatus::stopped, &Simulation::status) > 0;
  return published(call, "Simulation of", topology,
                   is_list ? describe_runs(topology, runs) : describe_run(topology, runs.front(), details), stopped);
}

Report run_check(Invocation& call) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::CheckOptions options{sim::simulation_options_from(call.settings), scenario.options,
                                       call.settings.number("tolerance")};
  const auto& [topology, demand] = call.workload();
  const analysis::Check check = analysis::check_throughput(topology, demand, options, call.control());
  Illustrated page = describe_check(topology, check, options.tolerance);
  if (!check.agrees) page.report.outcome = Outcome::disagreement;
  keep_channels(page.report, check.lp);
  return published(call, "Check of", topology, std::move(page), check.stopped);
}

}  // namespace

Command simulate_command() {
  const std::vector<Parameter> load{
      {"load", "X",
       "flits per cycle from the busiest sender: 0.3, 0.1,0.2 or 0.1:0.9:0.1; without it, find saturation"}};
  const std::vector<Parameter> outputs{
      {"details", "", "list every channel's utilisation and every sender's accepted rate"},
      output_file({"csv", "FILE", "also write one row for each load"}),
      output_file(
          {"svg", "FILE", "draw latency against a list of loads, one load's channel utilisation, or a search's loads"}),
      report_parameter()};
  return {"simulate",
          "Simulate flit by flit: one load, a latency-load table, or a search for saturation",
          {topology_operand()},
          analysis::workload_parameters() + load + sim::simulation_parameters() + outputs,
          run_simulate};
}

Command check_command() {
  const std::vector<Parameter> verdict{
      real_number(0, 1000, {"tolerance", "X", "the largest error that counts as agreement", "0.1"}),
      output_file({"svg", "FILE", "draw the accepted load against the offered one, with the LP's limit"}),
      report_parameter()};
  return {"check",
          "Compare the LP's throughput with the simulated saturation",
          {topology_operand()},
          analysis::workload_parameters() + analysis::solver_parameters() + sim::simulation_parameters() + verdict,
          run_check};
}

}  // namespace loadline::commands
