#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loadline/options.hpp"
#include "loadline/parameter.hpp"
#include "loadline/report.hpp"
#include "loadline/run.hpp"

// Every command of Loadline, as a function. None of them prints. Each throws InputError for bad input, and says in
// `Report::outcome` whether its `RunControl` stopped it.
namespace loadline::commands {

class Invocation;

/// What a front end needs to offer a command.
struct Command {
  std::string name;  ///< One word, or two for a command in a group, such as "collective time".
  std::string summary;
  std::vector<Parameter> operands;        ///< Required unless they have a default.
  std::vector<Parameter> options;         ///< Besides the `common_options`.
  Report (*body)(Invocation&) = nullptr;  ///< For `run`.
};

std::span<const Command> all();
/// The options that every command takes.
std::vector<Parameter> common_options();
/// Runs the command of that name.
Report run(std::string_view name, const Options& options, const RunControl& control = {});

/// These two describe a network and a matrix, and write them to ‹out›.
Report topology(const Options& options, const RunControl& control = {});
Report traffic(const Options& options, const RunControl& control = {});
/// `traffic`, for the permutation that is worst for the routing.
Report worst_case(const Options& options, const RunControl& control = {});
Report list(const Options& options, const RunControl& control = {});
Report throughput(const Options& options, const RunControl& control = {});
Report simulate(const Options& options, const RunControl& control = {});
Report check(const Options& options, const RunControl& control = {});
Report latency(const Options& options, const RunControl& control = {});
Report explain(const Options& options, const RunControl& control = {});
Report paths(const Options& options, const RunControl& control = {});
Report rates(const Options& options, const RunControl& control = {});
Report failures(const Options& options, const RunControl& control = {});
Report improve_links(const Options& options, const RunControl& control = {});
Report improve_routes(const Options& options, const RunControl& control = {});
Report improve_placement(const Options& options, const RunControl& control = {});
Report table(const Options& options, const RunControl& control = {});
Report picture(const Options& options, const RunControl& control = {});
Report compare(const Options& options, const RunControl& control = {});
Report design(const Options& options, const RunControl& control = {});
Report study(const Options& options, const RunControl& control = {});
Report report(const Options& options, const RunControl& control = {});
Report collective_time(const Options& options, const RunControl& control = {});
Report collective_plan(const Options& options, const RunControl& control = {});
Report collective_step(const Options& options, const RunControl& control = {});
Report collective_fit(const Options& options, const RunControl& control = {});
Report collective_select(const Options& options, const RunControl& control = {});
Report collective_rules(const Options& options, const RunControl& control = {});

}  // namespace loadline::commands
