#include <algorithm>

#include "collective/schedule/options.hpp"
#include "commands/collective/commands.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "routing/paths.hpp"

namespace loadline::commands {
namespace {

using collective::Timing;

/// The model's time over the replay's, less 1.
Cell replay_error(const Timing& timing) {
  const std::optional<double> replayed = replayed_seconds(timing.replay);
  return timing.seconds && replayed > 0 ? Cell(*timing.seconds / *replayed - 1) : Cell();
}

Cell bus_gbps_of(const Timing& timing) { return bus_gbps(timing.call, timing.seconds.value_or(0)); }

void describe_timing(const collective::Job& job, const Timing& timing, Report& report) {
  describe_call(timing.call, report);
  report.field("seconds", "", timing.seconds).field("microseconds", "time", microseconds(timing.seconds), "us");
  report.field("bus_gbps", "bus bandwidth", bus_gbps_of(timing), "Gb/s")
      .field("bandwidth_gbps", "at a link speed of", job.costs.bandwidth * 8e-9, "Gb/s");
  if (timing.replay) {
    report.field("simulated_seconds", "", timing.replay->seconds)
        .field("simulated_microseconds", "flit-level replay", microseconds(timing.replay->seconds), "us")
        .field("error", "time / replay - 1", replay_error(timing))
        .field("flit_hops", "", timing.replay->flit_hops);
  }
  report.field("lockstep_seconds", "", timing.lockstep_seconds)
      .field("lockstep_microseconds", "steps in lockstep", microseconds(timing.lockstep_seconds), "us")
      .field("steps", "steps", timing.steps)
      .field("messages", "messages", timing.messages)
      .field("max_link_flows", "most flows on a link", timing.max_link_flows)
      .field("bottleneck", "bottleneck", timing.step_times.empty() ? Cell() : bottleneck_text(job, timing.bottleneck))
      .field("method", "method", timing.seconds ? name_of(collective::method_choices, timing.method) : Cell());
}

Table timing_table(const collective::Job& job, std::string key, std::string title,
                   const std::vector<const Timing*>& timings) {
  const bool replayed = std::ranges::any_of(timings, [](const Timing* timing) { return timing->replay.has_value(); });
  Table table{std::move(key),
              std::move(title),
              {{"bytes", "bytes"},
               {"algorithm", "algorithm"},
               {"degree", "degree"},
               {"seconds", ""},
               {"microseconds", "time (us)"},
               {"simulated_seconds", ""},
               {"simulated_microseconds", replayed ? "replay (us)" : ""},
               {"error", replayed ? "error" : ""},
               {"steps", "steps"},
               {"max_link_flows", "flows on a link"},
               {"bottleneck", "bottleneck"},
               {"method", "method"},
               {"bus_gbps", "bus (Gb/s)"}}};
  for (const Timing* timing : timings) {
    const collective::Call& call = timing->call;
    const std::optional<double> replay = replayed_seconds(timing->replay);
    table.rows.push_back({call.bytes, collective::algorithm_name(call.algorithm),
                          call.degree > 0 ? Cell(call.degree) : Cell(), timing->seconds, microseconds(timing->seconds),
                          replay, microseconds(replay), replay_error(*timing), timing->steps, timing->max_link_flows,
                          bottleneck_text(job, timing->bottleneck), name_of(collective::method_choices, timing->method),
                          bus_gbps_of(*timing)});
  }
  return table;
}

charts::Figure draw_steps(const Timing& timing) {
  charts::Series series;
  for (const collective::StepTime& step : timing.step_times) {
    const double time = step.seconds * microseconds_per_second;
    series.points.push_back({step.run.first + 1.0, time});
    if (step.run.steps > 1) series.points.push_back({1.0 * (step.run.first + step.run.steps), time});
  }
  return captioned(charts::draw_plot({"Each step, alone on the network", {"Step"}, {"Time (us)"}, {series}}),
                   "The modelled time of each step of the schedule, were it the only traffic.");
}

charts::Figure draw_comparison(std::span<const Timing> timings, bool several_sizes) {
  charts::Plot plot{"Time by size", {.label = "Message size", .in_bytes = true}, {"Time (us)", true}};
  std::vector<charts::Bar> bars;
  for (const Timing& timing : timings) {
    if (!timing.seconds) continue;
    const std::string label = collective::algorithm_label(timing.call);
    const double time = *timing.seconds * microseconds_per_second;
    if (std::ranges::count(plot.series, label, &charts::Series::name) == 0) plot.series.push_back({label});
    std::ranges::find(plot.series, label, &charts::Series::name)->points.push_back({1.0 * timing.call.bytes, time});
    bars.push_back({label, "", time});
  }
  return captioned(several_sizes ? charts::draw_plot(plot) : charts::draw_bars("Time by algorithm", "Time (us)", bars),
                   "The modelled time of the whole collective under each algorithm.");
}

void add_timing_notes(const collective::Comparison& comparison, Report& report) {
  std::vector<std::string> notes;
  for (const Timing& timing : comparison.timings) {
    for (const std::string& note : timing.notes) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  }
  report.notes(notes);
  for (const std::string& reason : comparison.refused) report.note("Left out: " + reason + ".");
  if (comparison.stopped) report.note("Stopped early: this is what was established by then.");
}

charts::Finding fastest_finding(const std::vector<const Timing*>& fastest, std::size_t timed) {
  charts::Finding finding{
      .answer = "No algorithm was timed.", .table = "best", .columns = {"bytes", "algorithm", "microseconds"}};
  const auto described = [](const Timing* timing) {
    return fmt::format("{} takes {} us for {}", collective::algorithm_label(timing->call),
                       charts::spoken(microseconds(timing->seconds)), charts::bytes_text(timing->call.bytes));
  };
  if (fastest.empty()) return finding;
  finding.answer = fmt::format("In the model, {}{}.", described(fastest.front()),
                               fastest.size() > 1 ? ", and " + described(fastest.back()) : "");
  if (timed > fastest.size()) finding.add("No other algorithm that was timed is faster at the same size.");
  return finding;
}

Report run_time(Invocation& call) {
  const Settings& settings = call.settings;
  collective::TimingOptions options = timing_options_from(settings);
  options.method = settings.choice("method", collective::method_choices);
  const Topology& topology = call.network();
  const std::vector<collective::Call> calls = collective::calls_from(settings, topology);
  const collective::Job job = collective::job_from(settings, topology, calls.front(), options.routing.seed);
  const collective::Comparison comparison = time_collectives(job, calls, options, call.control());

  Report report;
  report.field("topology", "network", topology.parts().name)
      .field("routing", "routing", options.routing.routing.spec())
      .field("stopped", "", comparison.stopped);
  std::vector<const Timing*> all;
  all.reserve(comparison.timings.size());
  for (const Timing& timing : comparison.timings) all.push_back(&timing);
  const Table cases = timing_table(job, "cases", "All cases", all);
  const std::vector<const Timing*> fastest = fastest_by_size(comparison.timings);
  const bool several_sizes = calls.front().bytes != calls.back().bytes;
  if (!several_sizes) describe_timing(job, fastest.empty() ? *all.front() : *fastest.front(), report);
  if (calls.size() == 1) {
    add_step_table(job, all.front()->step_times, "Each step, alone on the network", report);
  } else {
    report.table(cases).table(timing_table(job, "best", "The fastest for each size", fastest));
  }
  add_timing_notes(comparison, report.notes(topology.parts().notes));

  call.write_table("out", cases);
  call.publish(
      collective::operation_name(calls.front().operation) + " on " + topology.parts().name, report,
      [&] {
        return Figures{calls.size() == 1 ? draw_steps(*all.front())
                                         : draw_comparison(comparison.timings, several_sizes)};
      },
      fastest_finding(fastest, all.size()));
  return report.stopped_if(comparison.stopped);
}

std::vector<Parameter> time_parameters() {
  std::vector<Parameter> call = collective::call_parameters("", "all", "");
  for (Parameter& parameter : call) {
    if (parameter.name == "algorithm") parameter.help += "; a list, or all, compares them";
    if (parameter.name == "bytes" || parameter.name == "degree")
      parameter.help += "; or a list; A..B doubles from A to B";
  }
  return call + collective::job_parameters() +
         without(analysis::workload_parameters() + analysis::solver_parameters(),
                 {"traffic", "placement", "fewest-hops"}) +
         std::vector<Parameter>{among(names_of(collective::method_choices),
                                      {"method", "NAME", joined(names_of(collective::method_choices)), "auto"}),
                                output_file({"out", "FILE", "write one row for each case as CSV"}),
                                report_parameter()} +
         replay_parameters();
}

}  // namespace

Command collective_time_command() {
  return {"collective time",
          "Find how long an MPI collective takes on a network, and why",
          {topology_operand()},
          time_parameters(),
          run_time};
}

}  // namespace loadline::commands
