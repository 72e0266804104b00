#include "commands/improve/improve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/charts/charts.hpp"

namespace loadline::commands {

Cell finite_cell(double value) { return std::isfinite(value) ? Cell(value) : Cell(); }

Parameter effort_parameter() {
  return {"effort", "X", "multiplies the work of the search; the same effort and seed give the same result", "1"};
}

analysis::Search search_of(const Invocation& call) {
  return {call.settings.number("effort", 0.001, 1000),
          static_cast<std::uint64_t>(call.settings.integer("seed", 0, INT64_MAX)), call.deadline};
}

Report improvement_report(const analysis::Scenario& scenario, const analysis::Improvement& found,
                          const std::string& bound_meaning) {
  const Cell gain = found.before > 0 ? finite_cell(found.after / found.before) : Cell();
  const Cell bound = found.upper_bound ? finite_cell(*found.upper_bound) : Cell();
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("traffic", "traffic", scenario.traffic)
      .field("routing", "routing", scenario.options.routing.spec())
      .field("before", "before", finite_cell(found.before), "(the fabric's throughput, in flits per cycle)")
      .field("after", "after", finite_cell(found.after))
      .field("gain", gain.is_none() ? "" : "gain", gain, "times")
      .field("upper_bound", bound.is_none() ? "" : "upper bound", bound, "(" + bound_meaning + ")")
      .field("stopped", "", found.stopped);
  if (!std::isfinite(found.after)) report.note("No traffic crosses a channel, so the fabric sets no limit.");
  if (found.stopped) report.note("The search was stopped early, and this is the best that it had found.");
  return report.stopped_if(found.stopped);
}

void publish_improvement(const Invocation& call, Report& report, const std::string& changed,
                         const analysis::Improvement& found, const std::function<Figures()>& more) {
  const auto spoken = [](double value) { return std::isfinite(value) ? fmt::format("{:.3g}", value) : "no limit"; };
  const std::string answer = fmt::format(
      "{} take the fabric's throughput from {} to {}{}{}.", changed, spoken(found.before), spoken(found.after),
      found.upper_bound ? ", and the upper bound is " + spoken(*found.upper_bound) : "",
      found.stopped ? "; the search was stopped early" : "");
  const auto draw = [&] {
    std::vector<charts::Bar> bars = {{"before", "", found.before}, {"after", "", found.after}};
    if (found.upper_bound) bars.push_back({"upper bound", "", *found.upper_bound});
    Figures figures = {charts::draw_bars("What the change gains", "Fabric throughput (flits per cycle)", bars)};
    if (more) std::ranges::move(more(), std::back_inserter(figures));
    return figures;
  };
  call.publish(changed + " for " + call.settings.text("topology"), report.notes(call.input_notes()), draw, {answer});
}

charts::Figure utilisation_figure(const Topology& network, std::span<const double> before,
                                  std::span<const double> after) {
  constexpr std::size_t most_points = 200;
  charts::Plot plot{
      "Utilisation of the channels", {"Channels, busiest first"}, {"Utilisation at an offered load of 1"}};
  for (const auto& [name, loads] : {std::pair("before", before), std::pair("after", after)}) {
    if (loads.empty()) continue;
    std::vector<double> used(loads.begin(), loads.end());
    for (ChannelId id = 0; id < used.size(); ++id) used[id] /= network.channels()[id].capacity;
    std::ranges::sort(used, std::greater());
    charts::Series& series = plot.series.emplace_back(charts::Series{name, {}, charts::Series::Style::curve});
    for (std::size_t at = 0; at < used.size(); at += used.size() / most_points + 1)
      series.points.push_back({static_cast<double>(at + 1), used[at]});
  }
  return charts::draw_plot(plot);
}

std::vector<Command> improve_commands() {
  return {improve_routes_command(), improve_placement_command(), improve_links_command(), improve_worst_case_command(),
          failures_command()};
}

}  // namespace loadline::commands
