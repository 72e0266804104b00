#include "commands/collective/commands.hpp"

#include <fmt/core.h>

#include "collective/schedule/options.hpp"
#include "collective/schedule/step_traffic.hpp"
#include "sim/options.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::commands {
namespace {

Report run_step(Invocation& call) {
  const Settings& settings = call.settings;
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  const std::string path = settings.text("out");
  const Demand demand = collective::step_traffic(call.network(), settings, {scenario.seed, scenario.placement});
  call.write("out", [&](std::ostream& out) { traffic::print_traffic(demand, out, traffic::traffic_format(path)); });
  return Report().field("pairs", "pairs", demand.rates().size()).field("out", "written to", path);
}

}  // namespace

Command collective_step_command() {
  return {"collective step",
          "Write one step of a collective as a traffic file",
          {topology_operand()},
          collective::step_parameters() + std::vector<Parameter>{collective::job_parameters().front(),
                                                                 output_file({"out", "FILE", "a .csv or .mtx file"})},
          run_step};
}

std::vector<Parameter> replay_parameters() {
  return std::vector<Parameter>{{"simulate", "", "also replay the schedule in the flit-level simulator"},
                                whole_number(1, 1 << 30, {"flit-bytes", "BYTES", "the bytes in a flit", "64"})} +
         without(sim::router_parameters(), {"link-latency"});
}

collective::TimingOptions timing_options_from(const Settings& settings) {
  collective::TimingOptions options{.routing = analysis::scenario_from(settings).options,
                                    .flit_bytes = static_cast<std::uint32_t>(settings.integer("flit-bytes"))};
  const SimulationOptions router = sim::simulation_options_from(settings);
  if (settings.flag("simulate")) options.simulate = router;
  return options;
}

void describe_call(const collective::Call& call, Report& report) {
  report.field("op", "operation", collective::operation_name(call.operation))
      .field("algorithm", "algorithm", collective::algorithm_name(call.algorithm));
  if (call.degree > 0) report.field("degree", "degree", call.degree);
  report.field("ranks", "ranks", call.ranks);
  if (call.group_size < call.ranks) {
    report.field("group_size", "ranks in a group", call.group_size)
        .field("group_stride", "their stride", call.group_stride);
  }
  report.field("bytes", "bytes", call.bytes);
  if (call.segment_bytes > 0) report.field("segment_bytes", "segment", call.segment_bytes, "bytes");
}

void add_step_table(const collective::Job& job, std::span<const collective::StepTime> steps, const std::string& title,
                    Report& report) {
  constexpr std::size_t shown_at_each_end = 32;
  Table table{"step_times", title};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (index >= shown_at_each_end && index + shown_at_each_end < steps.size()) continue;
    const collective::StepTime& step = steps[index];
    add_row(table,
            {{"step", "step", step.run.first + 1},
             {"repeats", "repeats", step.run.steps},
             {"messages", "messages", step.messages},
             {"largest_bytes", "bytes", step.largest_bytes},
             {"max_link_flows", "flows on a link", step.link_flows}},
            time_fields("", "time", step.seconds) +
                std::vector<Field>{{"bottleneck", "bottleneck", bottleneck_text(job, step.bottleneck)}});
  }
  const std::size_t left_out = steps.size() - table.rows.size();
  report.table(std::move(table));
  if (left_out > 0) report.note(fmt::format("The table leaves out {} rows from its middle.", left_out));
}

std::vector<Field> time_fields(const std::string& prefix, const std::string& label, std::optional<double> seconds) {
  return {{prefix + "seconds", "", seconds},
          {prefix + "microseconds", label, seconds ? *seconds * microseconds_per_second : Cell(), "us"}};
}

charts::Plot time_by_size(const std::string& title) {
  return {title, {.label = "Message size", .in_bytes = true}, {"Time (us)", true}};
}

charts::Figure draw_times(const charts::Plot& plot, const std::string& caption) {
  std::vector<charts::Bar> bars;
  for (const charts::Series& series : plot.series) {
    const double bytes = plot.series[0].points[0].x;
    if (series.points.size() > 1 || series.points[0].x != bytes) return captioned(charts::draw_plot(plot), caption);
    bars.push_back({series.name, "", series.points[0].y});
  }
  return captioned(charts::draw_bars(plot.title, plot.y.label, bars), caption);
}

}  // namespace loadline::commands
