#include <algorithm>

#include "commands/invocation.hpp"
#include "commands/simulation/reports.hpp"
#include "latency/latency.hpp"
#include "report/charts/charts.hpp"
#include "sim/options.hpp"

namespace loadline::commands {
namespace {

struct Part {
  const char* key;
  const char* label;
  double latency::LatencyParts::*cycles;
};

constexpr Part latency_parts[] = {{"source_wait", "source wait", &latency::LatencyParts::source_wait},
                                  {"hops", "hops", &latency::LatencyParts::hops},
                                  {"transmission", "transmission", &latency::LatencyParts::transmission},
                                  {"blocking", "blocking", &latency::LatencyParts::blocking},
                                  {"multiplexing", "multiplexing", &latency::LatencyParts::multiplexing}};

std::optional<double> stable_latency(const Simulation& run) {
  if (run.status != SimulationStatus::stable || !run.latency) return std::nullopt;
  return run.latency->mean;
}

/// One load's results, which are fields when it is the only one and a table's row otherwise.
std::vector<Field> fields_of(const latency::LatencyPoint& point, const Simulation* run) {
  std::vector<Field> fields = {{"offered", "offered", point.load, "flits per cycle"},
                               {"status", "status", name_of(latency::latency_status_choices, point.status)},
                               {"latency", "latency", point.parts ? Cell(point.parts->total()) : Cell(), "cycles"}};
  for (const Part& part : latency_parts) {
    fields.push_back({part.key, part.label, point.parts ? Cell(*point.parts.*part.cycles) : Cell(), "cycles"});
  }
  fields.push_back({"mean_hops", "mean hops", point.mean_hops});
  if (run == nullptr) return fields;
  const auto simulated = stable_latency(*run);
  fields.push_back({"simulated_status", "", name_of(sim::simulation_status_choices, run->status)});
  fields.push_back({"simulated_latency", "simulated", simulated, "cycles"});
  fields.push_back({"error", "error", simulated && point.parts ? Cell(point.parts->total() / *simulated - 1) : Cell()});
  return fields;
}

Table points_table(const latency::LatencyCurve& curve, std::span<const Simulation> runs) {
  Table table{"loads", curve.points.size() > 1 ? "Mean latency in cycles" : ""};
  for (std::size_t index = 0; index < curve.points.size(); ++index)
    add_row(table, fields_of(curve.points[index], runs.empty() ? nullptr : &runs[index]));
  return table;
}

Report latency_report(const latency::LatencyCurve& curve, std::span<const Simulation> runs) {
  Report report;
  if (curve.points.size() == 1) {
    for (const Field& field : fields_of(curve.points[0], runs.empty() ? nullptr : runs.data())) {
      if (field.key != "mean_hops") report.field(field.key, field.label, field.value, field.unit);
    }
  }
  if (curve.saturation) report.field("saturation", "the model saturates at", curve.saturation, "flits per cycle");
  report.field("mean_hops", "mean hops", curve.mean_hops > 0 || !curve.stopped() ? Cell(curve.mean_hops) : Cell());
  report.field("packet_flits", "packet", curve.router.packet_flits, "flits");
  report.field("vcs", "VCs", curve.router.vcs);
  report.field("buffer_flits", "buffer", curve.router.buffer_flits, "flits for each VC");
  report.table(points_table(curve, runs)).notes(curve.notes);
  if (std::ranges::count(curve.points, latency::LatencyStatus::unconverged, &latency::LatencyPoint::status) > 0)
    report.note("Where the model did not converge it says nothing, not even that the load is too high; simulate it.");
  return report;
}

charts::Figure model_figure(const latency::LatencyCurve& curve, std::span<const Simulation> runs) {
  charts::Series model{
      "Queueing model", {}, curve.points.size() > 1 ? charts::Series::Style::curve : charts::Series::Style::dots};
  charts::Series empty{"Empty network", {}, charts::Series::Style::curve, 2};
  for (const latency::LatencyPoint& point : curve.points) {
    if (point.status == latency::LatencyStatus::saturated)
      model.points.push_back({.x = point.load, .is_saturated = true});
    if (!point.parts) continue;
    model.points.push_back({point.load, point.parts->total()});
    empty.points.push_back({point.load, point.parts->hops + point.parts->transmission});
  }
  std::ranges::sort(model.points, {}, &charts::PlotPoint::x);
  charts::Series simulated{"Simulated", {}, charts::Series::Style::dots, 1};
  for (const Simulation& run : runs) simulated.points.push_back(latency_point(run));
  std::ranges::sort(simulated.points, {}, &charts::PlotPoint::x);
  charts::Plot plot{
      "Latency against load", {"Offered load (flits per cycle)"}, {"Mean latency (cycles)"}, {model, empty}};
  if (curve.saturation) plot.limits.push_back({"The model saturates", *curve.saturation});
  if (!runs.empty()) plot.series.push_back(simulated);
  if (!empty.points.empty()) {
    const double most = 6 * empty.points.front().y;
    const auto towers = [&](const charts::PlotPoint& point) { return point.y > most; };
    if (std::ranges::any_of(model.points, towers) || std::ranges::any_of(simulated.points, towers)) plot.y.most = most;
  }
  return captioned(charts::draw_plot(plot),
                   runs.empty()
                       ? "From the queueing model, which is meant for loads up to 70% of saturation."
                       : "From the queueing model and flit-level simulation; whiskers are 95% confidence intervals.");
}

Report run_latency(Invocation& call) {
  const Settings& settings = call.settings;
  const SimulationOptions options = sim::simulation_options_from(settings);
  std::vector<double> loads = loads_in(settings);
  const auto& [topology, demand] = call.workload();
  const latency::LatencyCurve curve = latency::model_latency(topology, demand, loads, options, call.control());

  std::vector<Simulation> runs;
  if (settings.flag("simulate") && !curve.stopped()) {
    loads.clear();
    for (const latency::LatencyPoint& point : curve.points) loads.push_back(point.load);
    runs = simulate_loads(topology, demand, loads, options, call.control());
  }
  const bool stopped = curve.stopped() || std::ranges::count(runs, SimulationStatus::stopped, &Simulation::status) > 0;
  Report report = latency_report(curve, runs).notes(call.input_notes()).stopped_if(stopped);

  const std::string title =
      settings.text("topology") + ", " + settings.text("traffic") + ", " + settings.text("routing");
  call.write_table("csv", report.table_at("loads"));
  call.publish(
      "Latency of " + title, report, [&] { return Figures{model_figure(curve, runs)}; },
      simulation_finding(report, "In the queueing model"));
  return report;
}

}  // namespace

Command latency_command() {
  const std::vector<Parameter> own = {
      {"load", "X", "flits per cycle from the busiest sender: 0.3, 0.1,0.2 or 0.1:0.9:0.1; without it, a whole curve"},
      {"simulate", "", "also simulate each load, and show both"}};
  const std::vector<Parameter> outputs = {
      output_file({"csv", "FILE", "also write one row for each load"}),
      output_file({"svg", "FILE", "draw latency against load; with ‹simulate›, the model's and the simulator's"}),
      report_parameter()};
  return {"latency",
          "Predict packet latency with a queueing model",
          {topology_operand()},
          analysis::workload_parameters() + own + sim::simulation_parameters() + outputs,
          run_latency};
}

}  // namespace loadline::commands
