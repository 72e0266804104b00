#pragma once

#include "analysis/design/compare.hpp"
#include "commands/invocation.hpp"

namespace loadline::commands {

/// model, gap, seeds, the costs, the failures and report: what `compare` and `design` share.
std::vector<Parameter> ranking_parameters(const std::string& default_seeds);
analysis::CompareOptions ranking_options(const Settings& settings);
/// The failure flags that were given, as ",key=value,..." to follow a topology.
std::string failure_keys(const Settings& settings);
/// A sentence that states the cost model.
std::string cost_note(const analysis::CostModel& cost);

/// Adds a picture of where the score's traffic loads its network, unless the page has many figures already.
void add_network_picture(Figures& figures, const analysis::Score& score);

inline constexpr const char* throughput_axis = "Throughput (flits per cycle per terminal)";

}  // namespace loadline::commands
