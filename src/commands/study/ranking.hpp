#pragma once

#include "commands/cost.hpp"
#include "commands/invocation.hpp"
#include "report/charts/charts.hpp"
#include "study/design/compare.hpp"

// What `compare`, `design` and `table` share.
namespace loadline::commands {

/// minimal, model, gap, seeds, the costs, the router, the failures and report.
std::vector<Parameter> ranking_parameters(const std::string& default_seeds);
study::CompareOptions ranking_options(const Settings& settings);
/// The specs of a list of ‹routing›. Throws InputError if one is wrong.
std::vector<Routing> routings_in(const Settings& settings);
/// What the options say of every case, with `routing` in place of their list.
study::Case base_case(Settings settings, const Routing& routing);
/// The minimal sets that were used on these networks.
void add_minimal_sets(Report& report, const MinimalSet& asked, std::span<const Topology> networks,
                      std::span<const Routing> routings);
/// Says that the simulator ranked, if it did.
void note_simulation(Report& report, const study::CompareOptions& options);

/// Without values if the network could not be built.
std::vector<Field> bill_fields(const std::string& spec, const study::Bill& bill, const topology::Cost& cost);
/// Adds a picture of where the score's traffic loads the network, unless the page has many figures already.
void add_network_picture(Figures& figures, const Topology& topology, const study::Score& score,
                         const study::CompareOptions& options);
/// In Gb/s if the network has a unit.
charts::PlotPoint point_of(const study::Candidate& network, std::size_t score, double x, const std::string& label);
/// Gives a chart of scores its subject, which starts with `start`, and adds the method to its caption.
void describe_ranking(charts::Figure& figure, const study::CompareOptions& options, const std::string& start,
                      const Routing& routing);

/// "Gb/s" or "flits per cycle".
std::string unit_of(const study::Candidate& network);
/// The cost and the power for each unit of what all terminals deliver together.
inline std::vector<Field> cost_of_throughput(const study::Candidate& network, const study::Score& score,
                                             bool is_shown) {
  const char* unit = network.topology.parts().gbps ? "Gb/s" : "flit/cycle";
  return cost_for_each(network.cost, network.delivered(score), "throughput", is_shown ? unit : "");
}
inline std::string throughput_axis(const study::Candidate& network) {
  return "Throughput (" + unit_of(network) + " per terminal)";
}

}  // namespace loadline::commands
