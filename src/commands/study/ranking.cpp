#include "commands/study/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/pictures/pictures.hpp"
#include "sim/options.hpp"
#include "study/store/record.hpp"
#include "topology/failures.hpp"

namespace loadline::commands {
namespace {

std::string ranked_routing_text(const study::CompareOptions& options, const Routing& routing) {
  if (options.simulates(routing)) return routing.spec() + " routing (simulated)";
  analysis::Scenario scenario = options.base.scenario;
  scenario.options.routing = routing;
  return routing_text(scenario);
}

}  // namespace

std::vector<Parameter> ranking_parameters(const std::string& default_seeds) {
  const std::vector<Parameter> own{
      {"model", "NAME", "the UGAL model that ranks: draw, or 0 to 5, whose bias differs by family", "draw"},
      {"gap", "G", "stop once upper_bound / lower_bound - 1 is at most this; closer figures tie", "0.01"},
      whole_number(1, 10'000,
                   {"seeds", "N", "how many seeds whatever is random runs over, from ‹seed› up", default_seeds}),
  };
  return without(analysis::workload_parameters(), {"traffic", "placement", "routing"}) + own +
         topology::cost_parameters() + sim::simulation_parameters() + topology::failure_parameters() +
         std::vector{report_parameter()};
}

study::CompareOptions ranking_options(const Settings& settings) {
  const std::vector<Routing> routings = routings_in(settings);
  return {.base = base_case(settings, routings.front()),
          .routings = routings,
          .seeds = static_cast<std::uint32_t>(settings.integer("seeds")),
          .cost = topology::cost_model_from(settings),
          .has_router = std::ranges::any_of(sim::simulation_parameters(),
                                            [&](const Parameter& option) { return settings.given(option.name); })};
}

std::vector<Routing> routings_in(const Settings& settings) {
  std::vector<Routing> routings;
  Settings one = settings;
  for (const std::string& spec : specs_in(settings, "routing")) {
    one.set("routing", spec);
    routings.push_back(one.as<Routing>("routing"));
  }
  return routings;
}

study::Case base_case(Settings settings, const Routing& routing) {
  settings.set("routing", routing.spec());
  if (settings.declares("traffic") && !settings.given("traffic")) settings.set("traffic", "uniform");
  return study::case_from(settings);
}

void add_minimal_sets(Report& report, const MinimalSet& asked, std::span<const Topology> networks,
                      std::span<const Routing> routings) {
  std::set<std::string> used;
  for (const Topology& network : networks) {
    for (const Routing& routing : routings) used.insert(routing::resolved(asked, network, routing).spec());
  }
  report.field("minimal", asked == MinimalSet::automatic ? "" : "minimal paths",
               joined(std::vector(used.begin(), used.end()), " and "));
}

void note_simulation(Report& report, const study::CompareOptions& options) {
  std::vector<std::string> simulated;
  for (const Routing& routing : options.routings) {
    if (options.simulates(routing)) simulated.push_back(routing.spec());
  }
  if (simulated.empty()) return;
  report.note(fmt::format("Under {}, throughputs are simulated saturation loads, and those within their errors tie.",
                          joined(simulated, " and ")));
}

std::string unit_of(const study::Candidate& network) {
  return network.topology.parts().gbps ? "Gb/s" : "flits per cycle";
}

std::vector<Field> bill_fields(const std::string& spec, const study::Bill& bill, const topology::Cost& cost) {
  const std::optional<study::Bill> built = bill.routers > 0 ? std::optional(bill) : std::nullopt;
  std::vector<Field> fields{{"topology", "topology", spec}};
  for (const auto& count : study::bill_quantities) fields.push_back(count(built));
  for (const Field& field : cost_fields(cost, false))
    fields.push_back({field.key, field.label, built ? field.value : Cell()});
  return fields;
}

void add_network_picture(Figures& figures, const Topology& topology, const study::Score& score,
                         const study::CompareOptions& options) {
  constexpr std::size_t most_figures = 24;
  if (!score.first || score.first->loads.empty() || figures.size() >= most_figures) return;
  std::vector<double> loads = score.first->loads;
  for (double& load : loads) load *= score.first->throughput;
  const std::string subject = fmt::format("{}, {} traffic, {}, at saturation", topology.parts().name, score.traffic,
                                          ranked_routing_text(options, score.routing));
  figures.emplace_back(pictures::draw_network(topology, loads, subject)).name = subject;
}

charts::PlotPoint point_of(const study::Candidate& network, std::size_t score, double x, const std::string& label) {
  const study::Score& own = network.scores[score];
  if (!own.is_complete()) return {x, NAN, {}, label, own.missing};
  const double unit = network.unit();
  return {x, own.mean * unit, charts::Spread{(own.least - own.error) * unit, (own.most + own.error) * unit}, label};
}

void describe_ranking(charts::Figure& figure, const study::CompareOptions& options, const std::string& start,
                      const Routing& routing) {
  const std::string& failures = options.base.failures;
  figure.subject = start + ranked_routing_text(options, routing) + (failures.empty() ? "" : "; " + failures.substr(1));
  figure.caption += options.simulates(routing) ? " From the simulator, with its error." : " From the LP.";
  if (options.seeds == 1) return;
  figure.caption +=
      fmt::format(" What is random is the mean over {} seeds; whiskers reach the least and the most.", options.seeds);
}

}  // namespace loadline::commands
