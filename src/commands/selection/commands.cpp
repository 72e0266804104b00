#include <algorithm>
#include <sstream>

#include "collective/selection/rules.hpp"
#include "collective/selection/select.hpp"
#include "commands/collective/commands.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"

namespace loadline::commands {
namespace {

using namespace selection;

/// Values that a file of timings may not state, given as options for all files, or keys for one.
std::vector<Parameter> default_parameters() {
  return {{"op", "NAME", "the collective, where a file does not state it"},
          {"algorithm", "NAME", "the algorithm that was forced, where a file does not state it"},
          {"ranks", "N", "the rank count, where a file does not state it"},
          {"segment-bytes", "BYTES", "the segment size that was forced, where a file does not state it"},
          among({"ns", "us", "ms", "s"},
                {"time-unit", "UNIT", "ns, us, ms or s, where the heading of the times states none"}),
          {"where", "COLUMN=VALUE", "read only the rows with this value; run=N is a benchmark's Nth run; join with +"},
          {"merge", "COLUMN", "take rows that differ in this column as repeats; join with +"}};
}

void read_defaults(const Settings& settings, TimingFile& file) {
  if (settings.given("op")) file.collective = settings.text("op");
  if (settings.given("algorithm")) file.algorithm = settings.text("algorithm");
  if (settings.given("ranks")) file.ranks = settings.integer("ranks", 2, most_ranks);
  if (settings.given("segment-bytes")) file.segment_bytes = settings.integer("segment-bytes", 0, most_segment_bytes);
  if (settings.given("time-unit")) file.time_unit = settings.text("time-unit");
  if (settings.given("where")) file.where = settings.text("where");
  if (settings.given("merge")) file.merge = settings.text("merge");
}

TimingFile timing_file(const std::string& operand, const Settings& flags) {
  TimingFile file{.path = operand};
  read_defaults(flags, file);
  if (!operand.starts_with("file:")) return file;
  const Settings keys =
      spec_settings(operand, std::vector<Parameter>{{"path", "FILE", "the file"}} + default_parameters());
  file.path = keys.text("path");
  read_defaults(keys, file);
  return file;
}

std::string algorithm_of(const Fitted& fit) { return std::string(fit.method.algorithm->name); }

std::vector<Field> method_fields(const Fitted& fit) {
  return {{"algorithm", "algorithm", algorithm_of(fit)},
          {"segment_bytes", "segment", fit.method.segment_bytes, "bytes"}};
}

std::vector<Field> prediction_fields(const Prediction& one) {
  return method_fields(*one.fit) + std::vector<Field>{{"microseconds", "predicted time", one.microseconds, "us"},
                                                      {"extrapolated", "extrapolated", one.extrapolated()}};
}

Field default_field(const Selection& selection, bool is_shown) {
  const Cell time = selection.library_default ? Cell(selection.library_default->microseconds) : Cell();
  return {"default_microseconds", is_shown ? "Open MPI's default" : "", time, "us"};
}

Table fits_table(const selection::Model& model) {
  Table table{"fits", "Fitted formulas"};
  for (const Fitted& fit : model.fits) {
    if (fit.method.algorithm->is_default()) continue;
    add_row(
        table,
        std::vector<Field>{{"collective", "collective", std::string(fit.method.collective->name)}} + method_fields(fit),
        {{"timings", "timings", fit.points.size()},
         {"latency_microseconds", "latency", fit.latency, "us"},
         {"nanoseconds_per_byte", "per byte", fit.per_byte * 1e3, "ns"},
         {"child_cost", "child cost", fit.child_cost},
         {"median_error", "median error", fit.typical_error()}});
  }
  return table;
}

Report run_fit(Invocation& call) {
  const Settings& settings = call.settings;
  Timings timings;
  for (const std::string& operand : call.operands) read_timings(timing_file(operand, settings), timings);
  Table skipped{"skipped", "", {{"file", ""}, {"line", ""}, {"reason", ""}}};
  for (const Skipped& rows : timings.skipped) {
    warn_once(rows.sentence());
    for (const std::size_t line : rows.lines) skipped.rows.push_back({rows.path, line, rows.reason});
  }
  const Fitting fitting = fit_model(timings.rows, settings.integer("fanout", 1, most_fanout), call.control());
  const bool writes = settings.given("out") && !fitting.stopped;
  if (writes) call.write("out", [&](std::ostream& out) { write_model(out, fitting.model); });

  Report report;
  report.field("timings", "timings read", timings.rows.size())
      .field("skipped_rows", "rows skipped", skipped.rows.size());
  report.field("model", "model written to", writes ? Cell(settings.text("out")) : Cell());
  report.table(fits_table(fitting.model)).table(std::move(skipped)).notes(timings.notes).notes(fitting.notes);
  if (fitting.stopped) report.note("The fit was stopped before its end, so no model was written.");
  return report.stopped_if(fitting.stopped);
}

const Collective& chosen_collective(const Settings& settings, const selection::Model& model) {
  const auto fitted = model.selectable();
  if (!settings.given("op") && fitted.size() == 1) return *fitted.front();
  const Collective* collective = find_collective(settings.text("op"));
  if (!collective) refuse("‹op›: {}", unknown_collective(settings.text("op")));
  std::vector<std::string> names;
  for (const Collective* one : fitted) {
    if (one == collective) return *collective;
    names.emplace_back(one->name);
  }
  refuse("‹op›: the model has no algorithm for {}, only for {}; fit timings of it", collective->name, joined(names));
}

Report one_choice(const Selection& selection) {
  const Prediction& best = selection.candidates.front();
  const std::string assumes = assumptions_of(best.fit->method).names();
  Report report;
  add_fields(report,
             prediction_fields(best) + std::vector{default_field(selection, selection.library_default.has_value())})
      .field("algorithm_id", "Open MPI's number", best.fit->method.algorithm->id)
      .field("assumes", assumes.empty() ? "" : "in a rules file, it must assume", assumes.empty() ? Cell() : assumes);
  Table table{"candidates", "Candidates"};
  for (const Prediction& one : selection.candidates) add_row(table, prediction_fields(one));
  report.table(std::move(table));
  for (const Prediction& one : selection.candidates) {
    const bool passed_over = one.microseconds < best.microseconds;
    if (!passed_over && !(&one == &best && best.extrapolated())) continue;
    const auto [smallest, largest] = std::ranges::minmax(one.fit->points, {}, &Point::bytes);
    report.note(fmt::format("{}: {} was measured on {} to {} ranks and {} to {} bytes.",
                            passed_over ? "Not chosen, as it was timed too far from this call" : "This extrapolates",
                            algorithm_of(*one.fit), one.fit->points.front().ranks, one.fit->points.back().ranks,
                            smallest.bytes, largest.bytes));
  }
  return report;
}

std::string method_name(const Prediction& one) {
  const std::int64_t segment = one.fit->method.segment_bytes;
  return algorithm_of(*one.fit) + (segment > 0 ? " in segments of " + charts::bytes_text(segment) : "");
}

/// The selection at each size, for one rank count.
using BySize = std::map<std::int64_t, Selection>;

std::string best_by_size(std::int64_t ranks, const BySize& selections) {
  const auto best = [](const auto& entry) { return entry.second.candidates.front(); };
  std::vector<std::string> parts;
  for (auto first = selections.begin(), end = first; first != selections.end(); first = end) {
    while (end != selections.end() && best(*end).fit == best(*first).fit) ++end;
    const std::string from = charts::bytes_text(first->first);
    const std::string sizes =
        std::next(first) == end ? "at " + from : "from " + from + " to " + charts::bytes_text(std::prev(end)->first);
    parts.push_back(method_name(best(*first)) + " " + sizes);
  }
  return fmt::format("The best on {} ranks: {}.{}", ranks, joined(parts, "; "),
                     std::ranges::any_of(selections, &Prediction::extrapolated, best)
                         ? " This is extrapolated beyond the rank counts or sizes that were measured."
                         : "");
}

charts::Figure draw_by_size(const std::string& title, const BySize& selections, const std::string& model) {
  charts::Plot plot = time_by_size(title);
  for (const auto& [bytes, selection] : selections) {
    std::vector<Prediction> shown = selection.candidates;
    if (selection.library_default) shown.push_back(*selection.library_default);
    for (const Prediction& one : shown)
      plot.series_named(method_name(one)).points.push_back({1.0 * bytes, one.microseconds});
  }
  charts::Figure figure = draw_times(plot, "Predicted by formulas that were fitted to the cluster's timings.");
  figure.subject = "Open MPI's algorithms; model " + model;
  return figure;
}

Report run_select(Invocation& call) {
  const Settings& settings = call.settings;
  const selection::Model model = read_model(settings.text("model"));
  const Collective& collective = chosen_collective(settings, model);
  const auto rank_counts = settings.sizes("ranks", 2, most_ranks);
  const auto sizes = collective.has_size() ? settings.sizes("bytes", 0, most_bytes) : std::vector<std::uint64_t>{0};
  Table table{"choices", "Choices"};
  Report report;
  Figures figures;
  charts::Finding finding{.table = "choices", .columns = {"algorithm", "microseconds"}};
  for (const std::int64_t ranks : rank_counts) {
    const Selector selector(model, collective, ranks, !settings.flag("uncorrected"));
    BySize selections;
    for (const std::int64_t bytes : sizes) {
      const Selection& selection = selections[bytes] = selector.select(bytes);
      if (rank_counts.size() == 1 && sizes.size() == 1) report = one_choice(selection);
      add_row(table, {{"ranks", "ranks", ranks}, {"bytes", "bytes", bytes}},
              prediction_fields(selection.candidates.front()) + std::vector{default_field(selection, true)});
    }
    if (!settings.given("report")) continue;
    finding.add(best_by_size(ranks, selections));
    figures.push_back(draw_by_size(fmt::format("Time of {} on {} ranks", collective.name, ranks), selections,
                                   settings.text("model")));
  }
  if (table.rows.size() > 1) report.table(std::move(table));
  call.publish(
      fmt::format("Algorithms for {}", collective.name), report, [&] { return figures; }, finding);
  return report;
}

constexpr Choice<bool Assumptions::*> assumption_choices[] = {
    {"commutative", &Assumptions::commutative},
    {"equal-counts", &Assumptions::equal_counts},
};

Report run_rules(Invocation& call) {
  const Settings& settings = call.settings;
  const selection::Model model = read_model(settings.text("model"));
  Assumptions assumed;
  if (settings.given("assume")) {
    for (const auto assumption : settings.choices("assume", assumption_choices)) assumed.*assumption = true;
  }
  std::vector<std::int64_t> rank_counts;
  if (settings.given("ranks"))
    std::ranges::copy(settings.sizes("ranks", 2, most_ranks), std::back_inserter(rank_counts));
  const auto rules = make_rules(model, assumed, rank_counts);
  std::ostringstream text;
  write_rules(text, rules);
  Report report;
  if (settings.given("out")) {
    call.write("out", [&](std::ostream& out) { out << text.str(); });
    report.field("file", "rules written to", settings.text("out"));
  } else {
    report.listing("text", "", text.str());
  }
  Table table{"collectives", settings.given("out") ? "Rules" : ""};
  for (const CollectiveRules& one : rules) {
    std::size_t count = 0;
    for (const RuleBlock& block : one.blocks) count += block.rules.size();
    add_row(table, {{"collective", "collective", std::string(one.collective->name)},
                    {"blocks", "communicator sizes", one.blocks.size()},
                    {"rules", "rules", count},
                    {"worst_slowdown", "worst slowdown", one.against_best.factor},
                    {"assume", "could assume", one.missing.names().empty() ? Cell() : one.missing.names()},
                    {"gain_if_assumed", "which gains up to",
                     one.against_excluded.factor > 1 ? one.against_excluded.factor : Cell()}});
  }
  // Printed rules are a file, which nothing may follow.
  if (settings.given("out")) report.notes(rules_notes(rules));
  return report.table(std::move(table));
}

}  // namespace

std::vector<Command> selection_commands() {
  const Parameter model{"model", "MODEL", "a file that `collective fit` wrote"};
  return {
      {"collective fit",
       "Fit a model of Open MPI's algorithms to a cluster's timings",
       {{"timings", "TIMINGS...", "CSV, OSU or IMB files; for keys of one file, file:path=F,algorithm=A,ranks=N"}},
       std::vector<Parameter>{output_file({"out", "FILE", "write the model, as JSON"})} + default_parameters() +
           std::vector<Parameter>{{"fanout", "N", "the chains of `chain` when it was timed", "4"}},
       run_fit},
      {"collective select",
       "Choose the fastest of Open MPI's algorithms for a call",
       {model},
       {{"op", "NAME", "the collective; needed if the model holds several"},
        {"ranks", "N,...", "the rank count, or a list"},
        {"bytes", "BYTES,...", "the bytes for each rank, such as 64K; or a list; A..B doubles from A to B"},
        {"uncorrected", "", "use the formulas alone, without the residuals of the nearby timings"},
        report_parameter()},
       run_select},
      {"collective rules",
       "Write the choices as an Open MPI dynamic rules file",
       {model},
       {output_file({"out", "FILE", "write the rules here instead of printing them"}),
        {"ranks", "N,...", "the communicator sizes to decide for (default: the measured range)"},
        {"assume", "NAME,...",
         "admit algorithms that need commutative operations (commutative), or the same count and datatype on every "
         "rank (equal-counts)"}},
       run_rules},
  };
}

}  // namespace loadline::commands
