#pragma once

#include "collective/timing/timing.hpp"
#include "commands/invocation.hpp"
#include "report/charts/charts.hpp"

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
/// A time twice: in seconds for programs, and in microseconds for people. Both keys start with `prefix`.
std::vector<Field> time_fields(const std::string& prefix, const std::string& label, std::optional<double> seconds);

/// An empty plot, for a series of microseconds against bytes for each algorithm.
charts::Plot time_by_size(const std::string& title);
/// Such a plot, or bars if it has only one size.
charts::Figure draw_times(const charts::Plot& plot, const std::string& caption);

}  // namespace loadline::commands
