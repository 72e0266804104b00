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

/// One command, to be called like a function: `commands::throughput({{"topology", "torus:8x8"}})`.
struct Function {
  std::string_view name;
  Report operator()(const Options& options, const RunControl& control = {}) const {
    return run(name, options, control);
  }
};

/// These two describe a network and a matrix, and write them to ‹out›.
inline constexpr Function topology{"topology"};
inline constexpr Function traffic{"traffic"};
/// `traffic`, for the permutation that is worst for the routing.
Report worst_case(const Options& options, const RunControl& control = {});
inline constexpr Function list{"list"};
inline constexpr Function throughput{"throughput"};
inline constexpr Function simulate{"simulate"};
inline constexpr Function check{"check"};
inline constexpr Function latency{"latency"};
inline constexpr Function explain{"explain"};
inline constexpr Function paths{"paths"};
inline constexpr Function rates{"rates"};
inline constexpr Function failures{"failures"};
inline constexpr Function improve_links{"improve links"};
inline constexpr Function improve_routes{"improve routes"};
inline constexpr Function improve_placement{"improve placement"};
inline constexpr Function improve_worst_case{"improve worst-case"};
inline constexpr Function table{"table"};
inline constexpr Function picture{"picture"};
inline constexpr Function compare{"compare"};
inline constexpr Function design{"design"};
inline constexpr Function study{"study"};
inline constexpr Function report{"report"};
inline constexpr Function collective_time{"collective time"};
inline constexpr Function collective_plan{"collective plan"};
inline constexpr Function collective_step{"collective step"};
inline constexpr Function collective_fit{"collective fit"};
inline constexpr Function collective_select{"collective select"};
inline constexpr Function collective_rules{"collective rules"};

}  // namespace loadline::commands
