#include "study/study.hpp"

#include <algorithm>

#include "commands/invocation.hpp"
#include "core/error.hpp"

namespace loadline::commands {
namespace {

study::StudyOptions study_options(const Settings& settings) {
  study::StudyOptions options{.file = settings.text("study"), .retry = settings.flag("retry")};
  if (settings.given("out") || !settings.flag("dry-run")) options.folder = settings.text("out");
  options.seed = settings.integer("seed", 0, std::numeric_limits<std::int64_t>::max());
  if (settings.given("shard")) options.shard = study::parse_shard(settings.text("shard"));
  if (settings.given("case-time-limit")) options.case_time_limit = settings.number("case-time-limit");
  return options;
}

/// A batch job has no terminal, so its log gets a line now and then.
RunControl with_logged_progress(RunControl control) {
  constexpr double seconds_between_lines = 30;
  if (control.progress || !control.log) return control;
  control.progress = [log = control.log, since = Deadline({})](std::string_view line) mutable {
    if (since.elapsed() < seconds_between_lines) return;
    since = Deadline({});
    log(line);
  };
  return control;
}

void claim_study_files(Invocation& call, const std::string& folder) {
  for (const char* name : {"/results.csv", "/results.jsonl", "/report.html"})
    call.outputs.add_file("out", folder + name);
}

void add_outputs(Report& report, const study::Tally& tally, std::string folder) {
  if (!folder.ends_with('/')) folder += '/';
  study::describe(tally, report);
  report.field("results", "results", folder + "results.csv")
      .field("report", "report", folder + "report.html")
      .field("plots", tally.plots > 0 ? "plots" : "", tally.plots, fmt::format("in {}plots/, as SVG", folder))
      .notes(tally.notes);
}

Report dry_run(const study::StudyOptions& options, const Deadline& deadline) {
  Table cases = study::preview_study(options);
  const auto to_run =
      std::ranges::count_if(cases.rows, [](const auto& row) { return std::get<bool>(row.back().value); });
  const std::size_t count = cases.rows.size();
  return Report()
      .table(std::move(cases))
      .field("cases", "cases", count)
      .field("to_run", "to run", to_run)
      .stopped_if(deadline.should_stop());
}

Report run_study(Invocation& call) {
  const study::StudyOptions options = study_options(call.settings);
  if (call.settings.flag("dry-run")) return dry_run(options, call.deadline);
  claim_study_files(call, options.folder);
  const auto run = study::run_study(options, with_logged_progress(call.control()));
  if (!run) return {};  // Another rank has the result.
  Report report;
  report.field("ran", "run now", run->ran).field("reused", "already stored", run->reused);
  report.field("stopped", "", run->stopped).stopped_if(run->stopped);
  add_outputs(report, run->tally, options.folder);
  return report;
}

Report run_report(Invocation& call) {
  const std::string target = call.settings.given("out") ? call.settings.text("out") : call.operands.front();
  claim_study_files(call, target);
  Report report;
  add_outputs(report, study::report_study(call.operands, target), target);
  return report;
}

}  // namespace

Command study_command() {
  return {"study",
          "Run every case of a study file, resuming where the last run ended",
          {{"study", "S.toml",
            R"(a TOML file such as: topology = ["torus:8x8", "slimfly:q={5,7}"], and on further lines )"
            R"(traffic = "permutation", seed = "1..20", fail-links = "0..0.2..0.05". Its keys are the options of )"
            R"(`throughput` and `simulate`, each with a value, a list or a range; run = "both" adds the simulator)"}},
          {output_folder({"out", "DIR", "the folder for the stored results, results.csv, report.html and plots/"}),
           {"dry-run", "", "check the file and list its cases"},
           {"shard", "I/N", "run one of N equal parts; I counts from 1 or from 0"},
           real_number(1e-6, 1e9,
                       {"case-time-limit", "SECONDS", "make a case that takes longer a row with the status `timeout`"}),
           {"retry", "", "run the cases that failed or timed out again"}},
          run_study};
}

Command report_command() {
  return {"report",
          "Redraw a study's tables and plots, or merge shards, without solving",
          {{"folders", "DIR...", "a study's folder; the results of further ones are merged in"}},
          {output_folder({"out", "DIR", "the folder to merge into; the first unless given"})},
          run_report};
}

}  // namespace loadline::commands
