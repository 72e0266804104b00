#include <algorithm>

#include "analysis/scenario.hpp"
#include "cli/command.hpp"
#include "cli/simulate/reports.hpp"
#include "core/deadline.hpp"
#include "core/files.hpp"
#include "report/charts/page.hpp"
#include "sim/options.hpp"

namespace loadline::cli {
namespace {

Outcome published(const Invocation& call, const std::string& title, const analysis::Workload& work, Illustrated page,
                  Exit exit) {
  page.report.notes(work.topology.parts().notes).notes(work.demand.notes());
  if (call.settings.given("svg")) {
    write_file(call.settings.text("svg"), [&](std::ostream& out) { out << page.figures.front().svg; });
  }
  charts::write_requested_page(call.settings, title + " " + work.topology.parts().name, page.report, page.figures);
  return {std::move(page.report), exit};
}

void require_output_folders(const Settings& settings) {
  for (const char* key : {"csv", "svg", "report"}) {
    if (settings.declares(key)) charts::require_page_folder(settings, key);
  }
}

void write_requested_csv(const Settings& settings, const Table& table) {
  if (settings.given("csv")) write_file(settings.text("csv"), [&](std::ostream& out) { write_csv(out, table); });
}

Outcome run_simulate(const Invocation& call) {
  const Settings& settings = call.settings;
  const Deadline deadline(call.control);
  const SimulationOptions options = sim::simulation_options_from(settings);
  std::vector<double> loads;
  if (settings.given("load")) loads = sim::parse_loads(settings.text("load"), settings.place("load"));
  require_output_folders(settings);
  const analysis::Workload work = analysis::build_workload(analysis::scenario_from(settings), deadline.remaining());
  const bool details = settings.flag("details");

  if (loads.empty()) {
    const Saturation search = find_saturation(work.topology, work.demand, options, deadline.remaining());
    write_requested_csv(settings, probe_table(search.probes));
    return published(call, "Saturation of", work, describe_search(work.topology, search, details),
                     search.stopped ? Exit::stopped : Exit::done);
  }
  const auto runs = simulate_loads(work.topology, work.demand, loads, options, deadline.remaining());
  write_requested_csv(settings, load_table(runs));
  const bool is_list = settings.text("load").find_first_of(",:") != std::string::npos;
  const bool stopped = std::ranges::count(runs, SimulationStatus::stopped, &Simulation::status) > 0;
  return published(call, "Simulation of", work,
                   is_list ? describe_runs(work.topology, runs) : describe_run(work.topology, runs.front(), details),
                   stopped ? Exit::stopped : Exit::done);
}

Outcome run_check(const Invocation& call) {
  const Deadline deadline(call.control);
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::CheckOptions options{sim::simulation_options_from(call.settings), scenario.options,
                                       call.settings.number("tolerance", 0, 1000)};
  require_output_folders(call.settings);
  const analysis::Workload work = analysis::build_workload(scenario, deadline.remaining());
  const analysis::Check check = analysis::check_throughput(work.topology, work.demand, options, deadline.remaining());
  const Exit verdict = check.agrees ? Exit::done : Exit::disagreement;
  return published(call, "Check of", work, describe_check(work.topology, check, options.tolerance),
                   check.stopped ? Exit::stopped : verdict);
}

}  // namespace

std::vector<Command> simulate_commands() {
  const std::vector<Parameter> load{
      {"load", "X",
       "flits per cycle from the busiest sender: 0.3, 0.1,0.2 or 0.1:0.9:0.1; without it, find saturation"}};
  const std::vector<Parameter> outputs{
      {"details", "", "list every channel's utilisation and every sender's accepted rate"},
      {"csv", "FILE", "also write one row for each load"},
      {"svg", "FILE", "draw latency against a list of loads, one load's channel utilisation, or a search's loads"},
      charts::report_parameter()};
  const std::vector<Parameter> verdict{
      {"tolerance", "X", "the largest error that counts as agreement", "0.1"},
      {"svg", "FILE", "draw the accepted load against the offered one, with the LP's limit"},
      charts::report_parameter()};
  return {
      {"simulate",
       "Simulate flit by flit: one load, a latency-load table, or a search for saturation",
       {topology_operand()},
       analysis::workload_parameters() + load + sim::simulation_parameters() + outputs,
       {"loadline simulate torus:8x8 --routing min --router wormhole --load 0.2",
        "loadline simulate torus:4x4 --routing duato --router wormhole --load 0.1:0.7:0.1 --svg latency.svg",
        "loadline simulate dragonfly:p=2,a=4,h=1 --traffic adversarial"},
       run_simulate},
      {"check",
       "Compare the LP's throughput with the simulated saturation",
       {topology_operand()},
       analysis::workload_parameters() + analysis::solver_parameters() + sim::simulation_parameters() + verdict,
       {"loadline check dragonfly:p=2,a=4,h=1 --traffic adversarial --model draw"},
       run_check},
  };
}

}  // namespace loadline::cli
