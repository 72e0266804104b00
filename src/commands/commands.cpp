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

}  // namespace loadline::commands
