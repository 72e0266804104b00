#pragma once

#include "collective/timing/timing.hpp"
#include "commands/invocation.hpp"

namespace loadline::commands {

inline constexpr double microseconds_per_second = 1e6;

/// simulate, flit-bytes and the router's parameters.
std::vector<Parameter> replay_parameters();
/// Reads those, and whichever of the routing's and the solver's parameters are declared.
collective::TimingOptions timing_options_from(const Settings& settings);

/// op, algorithm, ranks, bytes and what else applies to the call.
void describe_call(const collective::Call& call, Report& report);
/// A long schedule shows its first and last steps, and says so.
void add_step_table(const collective::Job& job, std::span<const collective::StepTime> steps, const std::string& title,
                    Report& report);
Cell microseconds(std::optional<double> seconds);
std::optional<double> replayed_seconds(const std::optional<collective::Replay>& replay);

}  // namespace loadline::commands
