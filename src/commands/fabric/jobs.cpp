#include "commands/fabric/jobs.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/rates/job_rates.hpp"
#include "analysis/rates/job_runs.hpp"
#include "commands/fabric/names.hpp"
#include "commands/simulation/reports.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "study/quantities.hpp"

namespace loadline::commands {
namespace {

using JobBound = analysis::JobRate::Bound;
using PlacedJobs = std::vector<traffic::PlacedJob>;

constexpr Choice<JobBound> job_bound_choices[] = {{"its load", JobBound::load},
                                                  {"its terminals", JobBound::terminals},
                                                  {"its own traffic", JobBound::own_traffic},
                                                  {"other jobs", JobBound::other_jobs}};

PlacedJobs jobs_in(Invocation& call) {
  if (call.settings.given("traffic")) refuse("‹traffic› and ‹job› both say what is sent; keep one");
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  return analysis::build_jobs(call.network(), call.settings.text("job"), scenario);
}

void add_job_notes(Report& report, const Invocation& call, const PlacedJobs& jobs) {
  report.notes(call.input_notes());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    for (const std::string& note : jobs[job].demand.notes()) report.note(fmt::format("Job {}: {}", job + 1, note));
  }
}

std::string job_label(const PlacedJobs& jobs, std::size_t job) {
  return fmt::format("{}: {}", job + 1, jobs[job].spec);
}

std::vector<Field> job_fields(const PlacedJobs& jobs, std::size_t job) {
  return {
      {"job", "job", job + 1}, {"pattern", "pattern", jobs[job].spec}, {"ranks", "ranks", jobs[job].terminals.size()}};
}

Table job_rate_table(const PlacedJobs& jobs, const analysis::JobRates& rates) {
  Table table{"jobs", "Each job's throughput, in flits per cycle for its busiest sender"};
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const analysis::JobRate& rate = rates.jobs[job];
    std::vector<std::string> rivals(rate.rivals.size());
    std::ranges::transform(rate.rivals, rivals.begin(), [](std::size_t rival) { return std::to_string(rival + 1); });
    const bool is_slowed = !jobs[job].load && rate.throughput > 0.0;
    add_row(table, job_fields(jobs, job),
            {{"load", "", jobs[job].load},
             {"throughput", "throughput", rate.throughput},
             {"alone", "alone", rate.alone},
             {"slowdown", "slowdown", is_slowed ? Cell(*rate.alone / *rate.throughput) : Cell()},
             {"limited_by", "limited by", rate.throughput ? Cell(name_of(job_bound_choices, rate.limited_by)) : Cell()},
             {"slowed_by", "which", rivals.empty() ? Cell() : Cell(joined(rivals, " "))}});
  }
  return table;
}

charts::Finding slowdown_finding(const Table& jobs) {
  const auto slowdown = [&](std::size_t row) {
    return jobs.at(row, "slowdown").is_none() ? 0 : jobs.at(row, "slowdown").number();
  };
  std::size_t worst = 0;
  for (std::size_t row = 0; row < jobs.rows.size(); ++row) worst = slowdown(row) > slowdown(worst) ? row : worst;
  if (slowdown(worst) < 1.005) return {"No job with a free rate was found to be slowed by the others."};
  return {fmt::format("Job {} is slowed most: it gets {} flits per cycle beside the others, and {} alone.", worst + 1,
                      charts::spoken(jobs.at(worst, "throughput")), charts::spoken(jobs.at(worst, "alone")))};
}

Table contention_table(const Topology& topology, const analysis::JobRates& rates) {
  constexpr std::size_t most_jobs_shown = 10;
  Table table{"contended", "Full channels that jobs contend for, with the flits per cycle of each"};
  for (const auto& [id, loads] : rates.contended) {
    std::vector<Field> of_jobs;
    for (std::size_t job = 1; job <= loads.size(); ++job)
      of_jobs.push_back(
          {fmt::format("job_{}", job), job <= most_jobs_shown ? fmt::format("job {}", job) : "", loads[job - 1]});
    add_row(table, cable_fields(topology, id), of_jobs);
  }
  return head_of(std::move(table), 8);
}

Table job_run_table(const PlacedJobs& jobs, std::span<const analysis::JobRun> runs) {
  Table table{"jobs", "Each job, in flits per cycle for its busiest sender, and in cycles"};
  for (const analysis::JobRun& run : runs) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const JobPackets& own = run.whole.jobs[job];
      add_row(table, job_fields(jobs, job),
              {quantities::simulated::status(run.whole.status, runs.size() > 1 ? "network" : ""),
               {"offered", "offered", run.offered[job]},
               {"accepted", "accepted", run.accepted[job]},
               quantities::latency::mean(own.latency),
               quantities::latency::error(own.latency),
               quantities::latency::p99(own.latency),
               {"mean_hops", "mean hops", own.mean_hops},
               {"minimal_fraction", "", own.minimal_fraction},
               {"packets", "", own.packets}});
    }
  }
  return table;
}

charts::Figure job_latency_figure(const PlacedJobs& jobs, std::span<const analysis::JobRun> runs,
                                  std::span<const double> loads) {
  std::vector<charts::Bar> bars;
  charts::Plot plot{"Latency of each job", {"Offered load (flits per cycle)"}, {"Latency (cycles)"}};
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    charts::Series& series = plot.series.emplace_back(charts::Series{job_label(jobs, job)});
    for (std::size_t at = 0; at < runs.size(); ++at) {
      const std::optional<LatencyStatistics>& latency = runs[at].whole.jobs[job].latency;
      if (latency && runs.size() == 1) bars.push_back({series.name, "", latency->mean});
      if (runs.size() == 1) continue;
      const charts::PlotPoint whole = latency_point(runs[at].whole);
      series.points.push_back(
          {loads[at], latency && whole.spread ? latency->mean : NAN, {}, {}, whole.missing, whole.is_saturated});
    }
    std::ranges::sort(series.points, {}, &charts::PlotPoint::x);
  }
  if (runs.size() > 1) return captioned(charts::draw_plot(plot), simulated_caption);
  return captioned(charts::draw_bars(plot.title, plot.y.label, bars),
                   latency_point(runs.front().whole).is_saturated
                       ? "From flit-level simulation. The run was saturated, so a latency may grow with its length."
                       : simulated_caption);
}

}  // namespace

Parameter job_parameter() {
  return {"job", "PATTERN...",
          "one of several jobs side by side, in place of the traffic: a pattern with ranks=N, or a file; load=X holds "
          "it fixed"};
}

Report report_job_rates(Invocation& call) {
  const PlacedJobs jobs = jobs_in(call);
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::JobRates rates = analysis::fair_job_rates(call.network(), jobs, scenario.options, call.deadline);
  const Table table = job_rate_table(jobs, rates);
  Report report;
  report.field("topology", "network", scenario.topology).field("routing", "routing", scenario.options.routing.spec());
  add_paths_and_model(report, call.network(), scenario);
  report.field("placement", "placement", scenario.placement.empty() ? "linear" : scenario.placement.spec())
      .field("seed", "", scenario.seed)
      .field("solves", "", rates.solves);
  add_status(report, rates.stopped).table(table).table(contention_table(call.network(), rates)).notes(rates.notes);
  if (!rates.contended.empty() && !scenario.algorithm().is_oblivious())
    report.note("These are the few channels with the highest prices, and their loads describe one routing among many.");
  add_job_notes(report, call, jobs);
  call.write_table("csv", table);
  std::vector<charts::Bar> bars;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    bars.push_back({job_label(jobs, job), "beside the others", rates.jobs[job].throughput.value_or(NAN)});
    bars.push_back({job_label(jobs, job), "alone", rates.jobs[job].alone.value_or(NAN)});
  }
  const auto draw = [&] {
    return Figures{charts::draw_bars("Each job's throughput", "Flits per cycle for its busiest sender", bars)};
  };
  call.publish("Jobs on " + scenario.topology, report, draw, slowdown_finding(table));
  return report;
}

Report report_job_runs(Invocation& call, std::span<const double> loads) {
  const PlacedJobs jobs = jobs_in(call);
  const Topology& topology = call.network();
  const SimulationOptions options = sim::simulation_options_from(call.settings);
  std::vector<analysis::JobRun> runs;
  if (loads.empty()) runs.push_back(analysis::simulate_jobs(topology, jobs, std::nullopt, options, call.control()));
  for (const double load : loads) {
    if (!runs.empty() && call.deadline.should_stop()) break;
    runs.push_back(analysis::simulate_jobs(topology, jobs, load, options, call.control()));
  }
  std::vector<Simulation> wholes(runs.size());
  std::ranges::transform(runs, wholes.begin(), &analysis::JobRun::whole);
  const std::optional<Saturation>& search = runs.front().search;
  const bool details = call.settings.flag("details");
  Illustrated page = search             ? describe_search(topology, *search, details)
                     : loads.size() > 1 ? describe_runs(topology, wholes)
                                        : describe_run(topology, wholes.front(), details);
  const Table table = job_run_table(jobs, runs);
  page.report.table(table);
  add_job_notes(page.report, call, jobs);
  page.report.stopped_if(search ? search->stopped
                                : runs.size() < loads.size() || wholes.back().status == SimulationStatus::stopped);
  call.write_table("csv", table);
  page.figures.insert(page.figures.begin(), job_latency_figure(jobs, runs, loads));
  call.publish(
      "Jobs on " + topology.parts().name, page.report, [&] { return page.figures; }, simulation_finding(page.report));
  return page.report;
}

}  // namespace loadline::commands
