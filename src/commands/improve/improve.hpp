#pragma once

#include "analysis/improve/search.hpp"
#include "commands/invocation.hpp"
#include "loadline/throughput_problem.hpp"

// What the commands of the group `improve` share.
namespace loadline::commands {

/// None for an infinite value.
Cell finite_cell(double value);

Parameter effort_parameter();
/// The ‹effort›, the ‹seed› and the deadline of the call.
analysis::Search search_of(const Invocation& call);

/// Starts a report with the network, the traffic, `before`, `after`, `gain` and `upper_bound`. `bound_meaning` says
/// what the bound is, as in "the best split over all paths".
Report improvement_report(const analysis::Scenario& scenario, const analysis::Improvement& found,
                          const std::string& bound_meaning = {});

/// Adds the inputs' notes and writes the page that ‹report› names. The page opens with a sentence on what `changed`
/// (such as "The new tables") gains and with bars for before, after and the bound. The figures of `more` follow.
void publish_improvement(const Invocation& call, Report& report, const std::string& changed,
                         const analysis::Improvement& found, const std::function<Figures()>& more = {});

/// Each channel's utilisation when the busiest sender offers 1, busiest first. `before` may be empty.
charts::Figure utilisation_figure(const Topology& network, std::span<const double> before,
                                  std::span<const double> after);

/// Adds the table of what restoring each slow cable gains, if there are any. `now` is the throughput of `problem`,
/// which must be for the fabric alone. Returns false if the deadline came first.
bool add_repairs(Report& report, const ThroughputProblem& problem, double now, const Deadline& deadline);

std::vector<Command> improve_commands();
Command failures_command();
Command improve_links_command();
Command improve_routes_command();
Command improve_placement_command();
Command improve_worst_case_command();

}  // namespace loadline::commands
