#include <algorithm>

#include "commands/improve/improve.hpp"
#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace loadline::commands {
namespace {

Report perform(const Command& command, const Options& options, const RunControl& control) {
  const AmbientScope entered({.spelling = control.spelling});
  Invocation call(command, options, control);
  ambient.options = call.settings.parameters();
  const ReadScope reads([&](const std::string& path, std::string_view /*bytes*/) { call.outputs.add_input(path); });
  Report result;
  if (!run_until_stopped(call.deadline, [&] { result = command.body(call); })) {
    result.field("status", "status", "stopped").field("stopped", "", true).stopped_if(true);
    result.note("Stopped before there was a result. Any file that was not finished is left as it was.");
  }
  call.attach_inputs(result);
  return result;
}

}  // namespace

std::span<const Command> all() {
  static const std::vector<Command> commands = [] {
    std::vector<Command> made;
    for (const auto make :
         {throughput_command, topology_command, traffic_command, list_command, simulate_command, check_command,
          latency_command, explain_command, paths_command, rates_command, table_command, picture_command,
          compare_command, design_command, study_command, report_command, collective_time_command,
          collective_plan_command, collective_step_command}) {
      made.push_back(make());
    }
    std::ranges::move(selection_commands(), std::back_inserter(made));
    std::ranges::move(improve_commands(), std::back_inserter(made));
    for (Command& command : made) {
      if (command.name != "picture" && std::ranges::count(command.options, "report", &Parameter::name) == 0) continue;
      command.options.push_back({"bare", "", "draw figures for a paper: 8.5 cm wide, with no heading or caption"});
    }
    return made;
  }();
  return commands;
}

std::vector<Parameter> common_options() {
  return {{"seed", "N", "seeds every random choice that names no seed of its own", "1"}};
}

Report run(std::string_view name, const Options& options, const RunControl& control) {
  std::vector<std::string> names;
  for (const Command& command : all()) names.push_back(command.name);
  const std::size_t at = std::ranges::find(names, name) - names.begin();
  if (at == names.size()) refuse("{}", unknown_name("command", name, names));
  Report result;
  with_threads(control.threads, [&] { result = perform(all()[at], options, control); });
  return result;
}

Report worst_case(const Options& options, const RunControl& control) {
  if (options.values().contains("traffic")) refuse("worst_case finds the traffic itself; leave ‹traffic› out");
  return run("traffic", Options(options).set("traffic", "worst-case"), control);
}

Report topology(const Options& options, const RunControl& control) { return run("topology", options, control); }
Report traffic(const Options& options, const RunControl& control) { return run("traffic", options, control); }
Report list(const Options& options, const RunControl& control) { return run("list", options, control); }
Report throughput(const Options& options, const RunControl& control) { return run("throughput", options, control); }
Report simulate(const Options& options, const RunControl& control) { return run("simulate", options, control); }
Report check(const Options& options, const RunControl& control) { return run("check", options, control); }
Report latency(const Options& options, const RunControl& control) { return run("latency", options, control); }
Report explain(const Options& options, const RunControl& control) { return run("explain", options, control); }
Report paths(const Options& options, const RunControl& control) { return run("paths", options, control); }
Report rates(const Options& options, const RunControl& control) { return run("rates", options, control); }
Report failures(const Options& options, const RunControl& control) { return run("failures", options, control); }
Report improve_links(const Options& options, const RunControl& control) {
  return run("improve links", options, control);
}
Report improve_routes(const Options& options, const RunControl& control) {
  return run("improve routes", options, control);
}
Report improve_placement(const Options& options, const RunControl& control) {
  return run("improve placement", options, control);
}
Report table(const Options& options, const RunControl& control) { return run("table", options, control); }
Report picture(const Options& options, const RunControl& control) { return run("picture", options, control); }
Report compare(const Options& options, const RunControl& control) { return run("compare", options, control); }
Report design(const Options& options, const RunControl& control) { return run("design", options, control); }
Report study(const Options& options, const RunControl& control) { return run("study", options, control); }
Report report(const Options& options, const RunControl& control) { return run("report", options, control); }
Report collective_time(const Options& options, const RunControl& control) {
  return run("collective time", options, control);
}
Report collective_plan(const Options& options, const RunControl& control) {
  return run("collective plan", options, control);
}
Report collective_step(const Options& options, const RunControl& control) {
  return run("collective step", options, control);
}
Report collective_fit(const Options& options, const RunControl& control) {
  return run("collective fit", options, control);
}
Report collective_select(const Options& options, const RunControl& control) {
  return run("collective select", options, control);
}
Report collective_rules(const Options& options, const RunControl& control) {
  return run("collective rules", options, control);
}

}  // namespace loadline::commands
