#include <algorithm>

#include "collective/schedule/options.hpp"
#include "commands/collective/commands.hpp"
#include "core/text.hpp"

namespace loadline::commands {
namespace {

using collective::Timing;

/// What a case's row shares with the report of one case. The replay's fields have labels if `shows_replay`.
std::vector<Field> timing_fields(const collective::Job& job, const Timing& timing, bool shows_replay) {
  const std::optional<double> replayed = timing.replay.seconds;
  const Cell error = timing.seconds && replayed > 0 ? *timing.seconds / *replayed - 1 : Cell();
  return time_fields("", "time", timing.seconds) +
         time_fields("simulated_", shows_replay ? "flit-level replay" : "", replayed) +
         std::vector<Field>{
             {"error", shows_replay ? "time / replay - 1" : "", error},
             {"steps", "steps", timing.steps},
             {"max_link_flows", "most flows on a link", timing.max_link_flows},
             {"bottleneck", "bottleneck", timing.step_times.empty() ? Cell() : bottleneck_text(job, timing.bottleneck)},
             {"method", "method", timing.seconds ? name_of(collective::method_choices, timing.method) : Cell()},
             {"bus_gbps", "bus bandwidth", bus_gbps(timing.call, timing.seconds.value_or(0)), "Gb/s"}};
}

void describe_timing(const collective::Job& job, const Timing& timing, bool replays, Report& report) {
  describe_call(timing.call, report);
  std::vector<Field> fields = timing_fields(job, timing, replays);
  std::erase_if(fields, [&](const Field& field) {
    return !replays && (field.key == "error" || field.key.starts_with("simulated_"));
  });
  add_fields(report, fields).field("bandwidth_gbps", "at a link speed of", job.costs.bandwidth * 8e-9, "Gb/s");
  add_fields(report, time_fields("lockstep_", "steps in lockstep", timing.lockstep_seconds))
      .field("messages", "messages", timing.messages);
  if (replays) report.field("flit_hops", "", timing.replay.flit_hops);
}

Table timing_table(Table table, const collective::Job& job, std::span<const Timing> timings, bool replays) {
  for (const Timing& timing : timings) {
    const collective::Call& call = timing.call;
    add_row(table,
            {{"bytes", "bytes", call.bytes},
             {"algorithm", "algorithm", collective::algorithm_name(call.algorithm)},
             {"degree", "degree", call.degree > 0 ? call.degree : Cell()}},
            timing_fields(job, timing, replays));
  }
  return table;
}

/// For each size, the timing with the least seconds; the first of those that tie. They must be in order of size.
std::vector<Timing> fastest_by_size(std::span<const Timing> timings) {
  std::vector<Timing> fastest;
  for (const Timing& timing : timings) {
    if (!timing.seconds) continue;
    if (fastest.empty() || fastest.back().call.bytes != timing.call.bytes) fastest.push_back(timing);
    if (*timing.seconds < *fastest.back().seconds * (1 - 1e-9)) fastest.back() = timing;
  }
  return fastest;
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

charts::Figure draw_comparison(std::span<const Timing> timings) {
  charts::Plot plot = time_by_size("Time by algorithm");
  for (const Timing& timing : timings) {
    if (!timing.seconds) continue;
    plot.series_named(collective::algorithm_label(timing.call))
        .points.push_back({1.0 * timing.call.bytes, *timing.seconds * microseconds_per_second});
  }
  return draw_times(plot, "The modelled time of the whole collective under each algorithm.");
}

charts::Finding fastest_finding(std::span<const Timing> fastest, std::size_t timed) {
  if (fastest.empty()) return {"No algorithm was timed."};
  const auto described = [](const Timing& timing) {
    return fmt::format("{} takes {} us for {}", collective::algorithm_label(timing.call),
                       charts::spoken(*timing.seconds * microseconds_per_second),
                       charts::bytes_text(timing.call.bytes));
  };
  charts::Finding finding{.table = "best", .columns = {"bytes", "algorithm", "microseconds"}};
  finding.add("In the model, " + described(fastest.front()) +
              (fastest.size() > 1 ? ", and " + described(fastest.back()) : "") + ".");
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
  std::vector<std::string> notes = topology.parts().notes;
  const std::vector<Timing> timings = time_collectives(job, calls, options, call.deadline, notes);
  const bool stopped = timings.back().stopped;
  const bool replays = options.simulate.has_value();

  Report report;
  report.field("topology", "network", topology.parts().name)
      .field("routing", "routing", options.routing.routing.spec())
      .field("stopped", "", stopped);
  const Table cases = timing_table({"cases", "All cases"}, job, timings, replays);
  const std::vector<Timing> fastest = fastest_by_size(timings);
  if (calls.front().bytes == calls.back().bytes)
    describe_timing(job, (fastest.empty() ? timings : fastest).front(), replays, report);
  if (calls.size() == 1) {
    add_step_table(job, timings.front().step_times, "Each step, alone on the network", report);
  } else {
    report.table(cases).table(timing_table({"best", "The fastest for each size"}, job, fastest, replays));
  }
  report.notes(notes);
  if (stopped) report.note("Stopped early: this is what was established by then.");
  call.write_table("out", cases);
  const auto draw = [&] { return Figures{calls.size() == 1 ? draw_steps(timings.front()) : draw_comparison(timings)}; };
  call.publish(collective::operation_name(calls.front().operation) + " on " + topology.parts().name, report, draw,
               fastest_finding(fastest, timings.size()));
  return report.stopped_if(stopped);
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
