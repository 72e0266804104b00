#include "study/study.hpp"

#include <algorithm>
#include <ostream>

#include "cli/study/commands.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"

namespace loadline::cli {
namespace {

study::StudyOptions study_options(const Settings& settings) {
  study::StudyOptions options{.file = settings.text("study"), .retry = settings.flag("retry")};
  if (settings.given("out") || !settings.flag("dry-run")) options.folder = settings.text("out");
  options.seed = settings.integer("seed", 0, std::numeric_limits<std::int64_t>::max());
  if (settings.given("shard")) options.shard = study::parse_shard(settings.text("shard"));
  if (settings.given("case-time-limit")) options.case_time_limit = settings.number("case-time-limit", 1e-6, 1e9);
  return options;
}

/// A batch job has no terminal, so its log gets a line now and then.
RunControl with_logged_progress(RunControl control, std::ostream& err) {
  constexpr double seconds_between_lines = 30;
  if (control.progress) return control;
  control.progress = [&err, since = Deadline({})](std::string_view line) mutable {
    if (since.elapsed() < seconds_between_lines) return;
    since = Deadline({});
    err << line << std::endl;
  };
  return control;
}

void add_outputs(Report& report, const study::Tally& tally, std::string folder) {
  if (!folder.ends_with('/')) folder += '/';
  study::describe(tally, report);
  report.field("results", "results", folder + "results.csv")
      .field("report", "report", folder + "report.html")
      .field("plots", tally.plots > 0 ? "plots" : "", tally.plots, fmt::format("in {}plots/, as SVG", folder))
      .notes(tally.notes);
}

Outcome dry_run(const study::StudyOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  Table cases = study::preview_study(options, control);
  const auto to_run =
      std::ranges::count_if(cases.rows, [](const auto& row) { return std::get<bool>(row.back().value); });
  const std::size_t count = cases.rows.size();
  Outcome outcome{.exit = deadline.should_stop() ? Exit::stopped : Exit::done};
  outcome.report.table(std::move(cases)).field("cases", "cases", count).field("to_run", "to run", to_run);
  return outcome;
}

Outcome run_study(const Invocation& call) {
  const study::StudyOptions options = study_options(call.settings);
  if (call.settings.flag("dry-run")) return dry_run(options, call.control);
  const auto run = study::run_study(options, with_logged_progress(call.control, call.err));
  if (!run) return {.silent = true};
  Outcome outcome{.exit = run->stopped ? Exit::stopped : Exit::done};
  outcome.report.field("ran", "run now", run->ran).field("reused", "already stored", run->reused);
  outcome.report.field("stopped", "", run->stopped);
  add_outputs(outcome.report, run->tally, options.folder);
  return outcome;
}

Outcome run_report(const Invocation& call) {
  const std::string target = call.settings.given("out") ? call.settings.text("out") : call.operands.front();
  Outcome outcome;
  add_outputs(outcome.report, study::report_study(call.operands, target), target);
  return outcome;
}

}  // namespace

Command study_command() {
  return {"study",
          "Run every case of a study file, resuming where the last run ended",
          {{"study", "S.toml",
            R"(a TOML file such as: topology = ["torus:8x8", "slimfly:q={5,7}"], and on further lines )"
            R"(traffic = "permutation", seed = "1..20", fail-links = "0..0.2..0.05". Its keys are the flags of )"
            R"(`throughput` and `simulate`, each with a value, a list or a range; run = "both" adds the simulator)"}},
          {{"out", "DIR", "the folder for the stored results, results.csv, report.html and plots/"},
           {"dry-run", "", "check the file and list its cases"},
           {"shard", "I/N", "run one of N equal parts; I counts from 1 or from 0"},
           {"case-time-limit", "SECONDS", "make a case that takes longer a row with the status `timeout`"},
           {"retry", "", "run the cases that failed or timed out again"}},
          {"loadline study studies/first.toml --out first", "loadline study studies/models.toml --dry-run"},
          run_study};
}

Command report_command() {
  return {"report",
          "Redraw a study's tables and plots, or merge shards, without solving",
          {{"folders", "DIR...", "a study's folder; the results of further ones are merged in"}},
          {{"out", "DIR", "the folder to merge into; the first unless given"}},
          {"loadline report first"},
          run_report};
}

}  // namespace loadline::cli
