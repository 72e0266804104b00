#include "study/study.hpp"

#include "commands/invocation.hpp"

namespace loadline::commands {
namespace {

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

Report run_study(Invocation& call) {
  if (!call.settings.flag("dry-run")) claim_study_files(call, call.settings.text("out"));
  return study::run_study(call.settings, Deadline(with_logged_progress(call.control())));
}

Report run_report(Invocation& call) {
  const std::string target = call.settings.given("out") ? call.settings.text("out") : call.operands.front();
  claim_study_files(call, target);
  return study::report_study(call.operands, target, call.settings.optional_text("study"));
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
          {output_folder({"out", "DIR", "the folder to merge into; the first unless given"}),
           {"study", "S.toml", "take the title, labels and figures from this file, and not from the one that was run"}},
          run_report};
}

}  // namespace loadline::commands
