#include "commands/study/ranking.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/pictures/pictures.hpp"
#include "topology/failures.hpp"

namespace loadline::commands {
namespace {

std::string ranked_routing_text(const study::CompareOptions& options, const std::string& routing) {
  return routing_text(analysis::scenario_from(options.base.with("routing", routing).settings()));
}

}  // namespace

std::vector<Parameter> ranking_parameters(const std::string& default_seeds) {
  const study::CostModel usual;
  const auto price = [](const char* name, const char* help, double fallback) {
    return real_number(0, 1e12, {name, "PRICE", help, fmt::format("{}", fallback)});
  };
  const std::vector<Parameter> own{
      {"model", "NAME", "the UGAL model that ranks: draw, or 0 to 5, whose bias differs by family", "draw"},
      {"gap", "G", "stop once upper_bound / lower_bound - 1 is at most this; closer figures tie", "0.01"},
      whole_number(1, 10'000,
                   {"seeds", "N", "how many seeds whatever is random runs over, from ‹seed› up", default_seeds}),
      price("router-cost", "of a router, without its ports", usual.router),
      price("port-cost", "of a router port in use", usual.port),
      price("cable-cost", "of a cable between routers", usual.cable),
  };
  return without(analysis::workload_parameters(), {"traffic", "placement", "routing"}) + own +
         topology::failure_parameters() + std::vector{report_parameter()};
}

study::CompareOptions ranking_options(const Settings& settings) {
  return {.base = study::Case(settings),
          .seeds = static_cast<std::uint32_t>(settings.integer("seeds")),
          .cost = {settings.number("router-cost"), settings.number("port-cost"), settings.number("cable-cost")}};
}

std::vector<std::string> routings_in(const Settings& settings) {
  std::vector<std::string> routings = specs_in(settings, "routing");
  for (std::string& routing : routings) {
    routing = study::canonical("routing", routing);
    analysis::scenario_from(study::Case().with("routing", routing).settings());
  }
  return routings;
}

void add_minimal_set(Report& report, const study::Case& base) {
  report.field("minimal", base.chosen().contains("minimal") ? "minimal paths" : "", base.value("minimal"));
}

std::string cost_note(const study::CostModel& cost) {
  return fmt::format("Cost is {} a router, {} a router port in use and {} a cable between routers.", cost.router,
                     cost.port, cost.cable);
}

std::vector<Field> bill_fields(const std::string& spec, const study::Bill& bill, double cost) {
  const auto field = [&](const char* key, Cell value) {
    return Field{key, key, bill.routers > 0 ? std::move(value) : Cell()};
  };
  return {{"topology", "topology", spec},
          field("terminals", bill.terminals),
          field("routers", bill.routers),
          field("radix", bill.radix),
          field("cables", bill.cables),
          field("ports", bill.ports),
          field("cost", cost)};
}

void add_network_picture(Figures& figures, const Topology& topology, const study::Score& score,
                         const study::CompareOptions& options) {
  constexpr std::size_t most_figures = 24;
  if (!score.first || figures.size() >= most_figures) return;
  std::vector<double> loads = score.first->loads;
  for (double& load : loads) load *= score.first->throughput;
  const std::string subject = fmt::format("{}, {} traffic, {}, at saturation", topology.parts().name, score.traffic,
                                          ranked_routing_text(options, score.routing));
  figures.emplace_back(pictures::draw_network(topology, loads, subject)).name = subject;
}

charts::PlotPoint point_of(const study::Score& score, double x, const std::string& label) {
  if (score.runs == 0) return {x, NAN, {}, label, score.missing};
  return {x, score.mean, charts::Spread{score.least, score.most}, label, score.missing};
}

void describe_ranking(charts::Figure& figure, const study::CompareOptions& options, const std::string& start,
                      const std::string& routing) {
  const std::string failures = options.base.network_spec();
  figure.subject = start + ranked_routing_text(options, routing) + (failures.empty() ? "" : "; " + failures.substr(1));
  figure.caption += " From the LP.";
  if (options.seeds == 1) return;
  figure.caption +=
      fmt::format(" What is random is the mean over {} seeds; whiskers reach the least and the most.", options.seeds);
}

}  // namespace loadline::commands
