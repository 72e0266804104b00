#pragma once

#include "commands/invocation.hpp"
#include "report/charts/charts.hpp"
#include "study/design/compare.hpp"

// What `compare`, `design` and `table` share.
namespace loadline::commands {

/// minimal, model, gap, seeds, the costs, the failures and report.
std::vector<Parameter> ranking_parameters(const std::string& default_seeds);
study::CompareOptions ranking_options(const Settings& settings);
/// The specs of a list of ‹routing›. Throws InputError if one is wrong.
std::vector<std::string> routings_in(const Settings& settings);
void add_minimal_set(Report& report, const study::Case& base);
std::string cost_note(const study::CostModel& cost);

/// Without values if the network could not be built.
std::vector<Field> bill_fields(const std::string& spec, const study::Bill& bill, double cost);
/// Adds a picture of where the score's traffic loads the network, unless the page has many figures already.
void add_network_picture(Figures& figures, const Topology& topology, const study::Score& score,
                         const study::CompareOptions& options);
charts::PlotPoint point_of(const study::Score& score, double x, const std::string& label);
/// Gives a chart of scores its subject, which starts with `start`, and adds the method to its caption.
void describe_ranking(charts::Figure& figure, const study::CompareOptions& options, const std::string& start,
                      const std::string& routing);

inline constexpr const char* throughput_axis = "Throughput (flits per cycle per terminal)";

}  // namespace loadline::commands
