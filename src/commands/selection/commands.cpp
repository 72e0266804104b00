#include <algorithm>
#include <ostream>
#include <sstream>

#include "collective/selection/rules.hpp"
#include "collective/selection/select.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"
#include "report/charts/charts.hpp"

namespace loadline::commands {
namespace {

using namespace selection;

/// Values that a file of timings may not state, given as options for all files, or keys for one.
std::vector<Parameter> default_parameters() {
  return {{"op", "NAME", "the collective, where a file does not state it"},
          {"algorithm", "NAME", "the algorithm that was forced, where a file does not state it"},
          {"ranks", "N", "the rank count, where a file does not state it"},
          {"segment-bytes", "BYTES", "the segment size that was forced, where a file does not state it"},
          {"where", "COLUMN=VALUE", "read only the rows with this value; run=N is a benchmark's Nth run; join with +"},
          {"merge", "COLUMN", "take rows that differ in this column as repeats; join with +"}};
}

void read_defaults(const Settings& settings, TimingFile& file) {
  if (settings.given("op")) file.collective = settings.text("op");
  if (settings.given("algorithm")) file.algorithm = settings.text("algorithm");
  if (settings.given("ranks")) file.ranks = settings.integer("ranks", 2, most_ranks);
  if (settings.given("segment-bytes")) file.segment_bytes = settings.integer("segment-bytes", 0, most_segment_bytes);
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

Table fits_table(const selection::Model& model) {
  Table table{"fits",
              "Fitted formulas",
              {{"collective", "collective"},
               {"algorithm", "algorithm"},
               {"segment_bytes", "segment"},
               {"timings", "timings"},
               {"latency_microseconds", "latency (us)"},
               {"nanoseconds_per_byte", "per byte (ns)"},
               {"child_cost", "child cost"},
               {"median_error", "median error"}}};
  for (const Fitted& fit : model.fits) {
    if (fit.method.algorithm->is_default()) continue;
    table.rows.push_back({std::string(fit.method.collective->name), algorithm_of(fit), fit.method.segment_bytes,
                          fit.points.size(), fit.latency, fit.per_byte * 1e3, fit.child_cost, fit.typical_error()});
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

Cell default_time(const Selection& selection) {
  return selection.library_default ? Cell(selection.library_default->microseconds) : Cell();
}

Report one_choice(const Selection& selection) {
  const Prediction& best = selection.candidates.front();
  Report report;
  report.field("algorithm", "algorithm", algorithm_of(*best.fit));
  report.field("algorithm_id", "Open MPI's number", best.fit->method.algorithm->id);
  report.field("segment_bytes", best.fit->method.segment_bytes > 0 ? "segment" : "", best.fit->method.segment_bytes,
               "bytes");
  report.field("microseconds", "predicted time", best.microseconds, "us");
  report.field("default_microseconds", selection.library_default ? "Open MPI's default" : "", default_time(selection),
               "us");
  report.field("extrapolated", "extrapolated", best.extrapolated());
  const std::string assumes = assumptions_of(best.fit->method).names();
  report.field("assumes", assumes.empty() ? "" : "in a rules file, it must assume",
               assumes.empty() ? Cell() : Cell(assumes));
  Table table{"candidates",
              "Candidates",
              {{"algorithm", "algorithm"},
               {"segment_bytes", "segment"},
               {"microseconds", "time (us)"},
               {"extrapolated", "extrapolated"}}};
  for (const Prediction& one : selection.candidates) {
    table.rows.push_back({algorithm_of(*one.fit), one.fit->method.segment_bytes, one.microseconds, one.extrapolated()});
  }
  report.table(std::move(table));
  for (const Prediction& one : selection.candidates) {
    const bool passed_over = one.microseconds < best.microseconds;
    if (!passed_over && !(&one == &best && best.extrapolated())) continue;
    const Coverage covered = coverage(*one.fit);
    report.note(fmt::format("{}: {} was measured on {} to {} ranks and {} to {} bytes.",
                            passed_over ? "Not chosen, as it was timed too far from this call" : "This extrapolates",
                            algorithm_of(*one.fit), covered.least_ranks, covered.most_ranks, covered.least_bytes,
                            covered.most_bytes));
  }
  return report;
}

/// Each algorithm's time against the size, and which is the best where, for one rank count.
class SizeSweep {
 public:
  SizeSweep(std::string_view collective, std::int64_t ranks)
      : ranks_(ranks),
        plot_{fmt::format("Time of {} on {} ranks", collective, ranks),
              {.label = "Message size", .in_bytes = true},
              {"Time (us)", true}} {}

  /// In ascending order of size.
  void add(std::int64_t bytes, const Selection& selection) {
    for (const Prediction& one : selection.candidates) add_point(bytes, one);
    if (selection.library_default) add_point(bytes, *selection.library_default);
    const std::string best = name_for(selection.candidates.front());
    if (stretches_.empty() || stretches_.back().algorithm != best) stretches_.push_back({best, bytes});
    stretches_.back().last = bytes;
    extrapolates_ |= selection.candidates.front().extrapolated();
  }

  std::string sentence() const {
    std::vector<std::string> parts;
    parts.reserve(stretches_.size());
    for (const auto& [algorithm, first, last] : stretches_) {
      parts.push_back(first == last ? fmt::format("{} at {}", algorithm, charts::bytes_text(first))
                                    : fmt::format("{} from {} to {}", algorithm, charts::bytes_text(first),
                                                  charts::bytes_text(last)));
    }
    const char* caveat =
        extrapolates_ ? " This is extrapolated beyond the rank counts or sizes that were measured." : "";
    return fmt::format("The best on {} ranks: {}.{}", ranks_, joined(parts, "; "), caveat);
  }

  charts::Figure figure(const std::string& model) const {
    const bool has_one_size = stretches_.front().first == stretches_.back().last;
    charts::Figure figure =
        has_one_size ? charts::draw_bars(plot_.title, plot_.y.label, bars_) : charts::draw_plot(plot_);
    figure.subject = "Open MPI's algorithms; model " + model;
    return captioned(std::move(figure), "Predicted by formulas that were fitted to the cluster's timings.");
  }

 private:
  struct Stretch {
    std::string algorithm;
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  static std::string name_for(const Prediction& one) {
    const std::int64_t segment = one.fit->method.segment_bytes;
    return algorithm_of(*one.fit) + (segment > 0 ? fmt::format(" in segments of {}", charts::bytes_text(segment)) : "");
  }

  void add_point(std::int64_t bytes, const Prediction& one) {
    auto series = std::ranges::find(plot_.series, name_for(one), &charts::Series::name);
    if (series == plot_.series.end()) series = plot_.series.insert(series, {name_for(one)});
    series->points.push_back({1.0 * bytes, one.microseconds});
    bars_.push_back({charts::bytes_text(bytes), name_for(one), one.microseconds});
  }

  std::int64_t ranks_;
  charts::Plot plot_;
  std::vector<charts::Bar> bars_;
  std::vector<Stretch> stretches_;
  bool extrapolates_ = false;
};

Report run_select(Invocation& call) {
  const Settings& settings = call.settings;
  const selection::Model model = read_model(settings.text("model"));
  const Collective& collective = chosen_collective(settings, model);
  const auto rank_counts = settings.sizes("ranks", 2, most_ranks);
  const auto sizes = collective.has_size() ? settings.sizes("bytes", 0, most_bytes) : std::vector<std::uint64_t>{0};
  Table table{"choices",
              "Choices",
              {{"ranks", "ranks"},
               {"bytes", "bytes"},
               {"algorithm", "algorithm"},
               {"segment_bytes", "segment"},
               {"microseconds", "time (us)"},
               {"default_microseconds", "default (us)"},
               {"extrapolated", "extrapolated"}}};
  Report report;
  std::vector<SizeSweep> sweeps;
  charts::Finding finding{.table = "choices", .columns = {"algorithm", "microseconds"}};
  for (const std::int64_t ranks : rank_counts) {
    const Selector selector(model, collective, ranks, !settings.flag("uncorrected"));
    for (const std::int64_t bytes : sizes) {
      const Selection selection = selector.select(bytes);
      if (rank_counts.size() == 1 && sizes.size() == 1) report = one_choice(selection);
      const Prediction& best = selection.candidates.front();
      table.rows.push_back({ranks, bytes, algorithm_of(*best.fit), best.fit->method.segment_bytes, best.microseconds,
                            default_time(selection), best.extrapolated()});
    }
    if (!settings.given("report")) continue;
    SizeSweep& sweep = sweeps.emplace_back(collective.name, ranks);
    for (const std::int64_t bytes : sizes) sweep.add(bytes, selector.select(bytes));
    finding.add(sweep.sentence());
  }
  if (table.rows.size() > 1) report.table(std::move(table));
  const auto draw = [&] {
    Figures figures;
    for (const SizeSweep& sweep : sweeps) figures.push_back(sweep.figure(settings.text("model")));
    return figures;
  };
  call.publish(fmt::format("Algorithms for {}", collective.name), report, draw, finding);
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
  Table table{"collectives",
              settings.given("out") ? "Rules" : "",
              {{"collective", "collective"},
               {"blocks", "communicator sizes"},
               {"rules", "rules"},
               {"worst_slowdown", "worst slowdown"},
               {"assume", "could assume"},
               {"gain_if_assumed", "which gains up to"}}};
  for (const CollectiveRules& one : rules) {
    std::size_t count = 0;
    for (const RuleBlock& block : one.blocks) count += block.rules.size();
    table.rows.push_back({std::string(one.collective->name), one.blocks.size(), count, one.against_best.factor,
                          one.missing.names().empty() ? Cell() : Cell(one.missing.names()),
                          one.against_excluded.factor > 1 ? Cell(one.against_excluded.factor) : Cell()});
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
