#include <algorithm>

#include "analysis/worst_case/worst_case.hpp"
#include "commands/fabric/jobs.hpp"
#include "commands/invocation.hpp"
#include "commands/simulation/routings.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "sim/options.hpp"

namespace loadline::commands {
namespace {

Report published(const Invocation& call, const std::string& title, const Topology& topology, Illustrated page) {
  page.report.notes(call.input_notes());
  call.publish(
      title + " " + topology.parts().name, page.report, [&] { return page.figures; }, simulation_finding(page.report));
  return page.report;
}

std::vector<SimulationOptions> options_by_routing(const Settings& settings) {
  std::vector<SimulationOptions> all;
  for (const std::string& routing : specs_in(settings, "routing")) {
    Settings one = settings;
    one.set("routing", routing);
    const SimulationOptions options = sim::simulation_options_from(one);
    if (std::ranges::count(all, options.routing, &SimulationOptions::routing) == 0) all.push_back(options);
  }
  if (all.size() > 1 && analysis::is_worst_case(settings.text("traffic"))) {
    refuse(
        "‹traffic=worst-case› differs from one routing to the next; give one ‹routing›, or write the matrix with the "
        "traffic command and give its file");
  }
  return all;
}

Illustrated simulated(const Settings& settings, const analysis::Workload& workload, const SimulationOptions& options,
                      std::span<const double> loads, const RunControl& control) {
  const auto& [topology, demand] = workload;
  const bool details = settings.flag("details");
  if (chooses_loads(settings)) {
    const auto [search, runs] = simulate_curve(topology, demand, options, control);
    return describe_runs(topology, runs, &search);
  }
  if (loads.empty()) return describe_search(topology, find_saturation(topology, demand, options, control), details);
  const auto runs = simulate_loads(topology, demand, loads, options, control);
  const bool is_list = settings.text("load").find_first_of(",:") != std::string::npos;
  return is_list ? describe_runs(topology, runs) : describe_run(topology, runs.front(), details);
}

Report run_simulate(Invocation& call) {
  const std::vector<SimulationOptions> routings = options_by_routing(call.settings);
  const std::vector<double> loads = loads_in(call.settings);
  if (call.settings.given("job")) {
    if (routings.size() > 1) refuse("‹job› takes one ‹routing›; compare several in a study");
    if (chooses_loads(call.settings))
      refuse("‹load=auto› does not apply to ‹job›; leave ‹load› out to find the saturation, or list the loads");
    return report_job_runs(call, loads);
  }
  // A workload knows of one routing, which only worst-case traffic reads.
  const Settings given = call.settings;
  call.settings.set("routing", routings.front().routing.spec());
  const analysis::Workload& workload = call.workload();
  call.settings = given;

  std::vector<RoutingResult> results(routings.size());
  with_threads(call.control().threads, [&] {
    if (routings.size() > 1) {
      // A routing that cannot run here is refused before any long work.
      for (const SimulationOptions& options : routings) router_config(workload.topology, options);
    }
    // Each result holds what was established when the time ran out, so none may be abandoned.
    run_until_stopped(Deadline({}), [&] {
      parallel_for(routings.size(), [&](std::size_t index) {
        RunControl control = call.control();
        if (index > 0) control.progress = nullptr;
        results[index] = {routings[index].routing.spec(), simulated(given, workload, routings[index], loads, control)};
      });
    });
  });
  Illustrated page = results.size() == 1 ? std::move(results.front().page) : side_by_side(results);
  call.write_table("csv", page.rows);
  return published(call, given.given("load") ? "Simulation of" : "Saturation of", workload.topology, std::move(page));
}

Report run_check(Invocation& call) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::CheckOptions options{
      sim::simulation_options_from(call.settings), scenario.options,
      call.settings.given("tolerance") ? std::optional(call.settings.number("tolerance")) : std::nullopt};
  const auto& [topology, demand] = call.workload();
  const analysis::Check check = analysis::check_throughput(topology, demand, options, call.control());
  Illustrated page = describe_check(topology, scenario, check);
  if (!check.agrees) page.report.outcome = Outcome::disagreement;
  keep_channels(page.report, check.lp);
  page.report.stopped_if(check.stopped);
  return published(call, "Check of", topology, std::move(page));
}

}  // namespace

Command simulate_command() {
  const std::vector<Parameter> load{{"load", "X",
                                     "flits per cycle from the busiest sender: 0.3, 0.1,0.2, 0.1:0.9:0.1, or auto for "
                                     "a curve around the knee; without it, find saturation"}};
  const std::vector<Parameter> outputs{
      {"details", "", "list every channel's utilisation and every sender's accepted rate"},
      output_file({"csv", "FILE", "also write one row for each load"}),
      output_file(
          {"svg", "FILE", "draw latency against a list of loads, one load's channel utilisation, or a search's loads"}),
      report_parameter()};
  std::vector<Parameter> workload = analysis::workload_parameters();
  std::ranges::find(workload, "routing", &Parameter::name)->help += "; several, with commas between, share one figure";
  return {"simulate",
          "Simulate flit by flit: one load, a latency-load table, or a search for saturation",
          {topology_operand()},
          workload + std::vector{job_parameter()} + load + sim::simulation_parameters() + outputs,
          run_simulate};
}

Command check_command() {
  const std::vector<Parameter> verdict{
      real_number(0, 1000,
                  {"tolerance", "X", "the largest error that counts as agreement; 0.05 under draw, and otherwise 0.1"}),
      output_file({"svg", "FILE", "draw the accepted load against the offered one, with the LP's limit"}),
      report_parameter()};
  return {"check",
          "Compare the LP's throughput with the simulated saturation",
          {topology_operand()},
          analysis::workload_parameters() + analysis::solver_parameters() + sim::simulation_parameters() + verdict,
          run_check};
}

}  // namespace loadline::commands
