#include "study/output/publish.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "study/design/compare.hpp"
#include "study/output/figures.hpp"
#include "study/store/encoding.hpp"

namespace loadline::study {
namespace {

/// Takes the cases' records out of `stored`.
std::vector<Record> records_of(std::vector<CaseKey> cases, Stored& stored) {
  std::vector<Record> records;
  records.reserve(cases.size());
  for (CaseKey& subject : cases) {
    auto found = stored.records.extract(subject.identity());
    records.push_back(found ? std::move(found.mapped()) : Record{.subject = std::move(subject)});
  }
  return records;
}

std::vector<std::string> notes_on(const std::vector<Record>& records, const Stored& rest) {
  constexpr std::size_t most_failures_shown = 3;
  std::vector<std::string> notes;
  std::set<std::string> reasons;
  for (const Record& record : records) {
    if (record.status != Status::failed || reasons.size() == most_failures_shown) continue;
    if (!reasons.insert(record.reason).second) continue;
    notes.push_back(fmt::format("A case on {} failed: {}", record.subject.value("topology"), record.reason));
  }
  const auto note = [&](std::size_t count, fmt::format_string<std::size_t&> sentence) {
    if (count > 0) notes.push_back(fmt::format(sentence, count));
  };
  note(std::ranges::count_if(
           records, [](const Record& each) { return each.status != Status::pending && each.version != version(); }),
       "Results from another release of Loadline: {}; see the column `version`.");
  note(std::ranges::count_if(records, &Record::is_outdated),
       "Results that later corrections may change: {}; `loadline study` solves them again.");
  note(std::ranges::count(records, Status::pending, &Record::status),
       "`loadline study` on the same folder runs the pending cases.");
  note(std::ranges::count_if(rest.records, [](const auto& entry) { return entry.second.status == Status::ok; }),
       "Stored results of cases that this study does not list: {}.");
  note(rest.damaged_lines, "Damaged lines of the store that were skipped: {}.");
  return notes;
}

std::vector<std::string> fairness_warnings(const std::vector<Record>& records) {
  std::set<std::string> families;
  std::set<std::string> coarse_routings;
  bool has_adversarial = false;
  for (const Record& record : records) {
    if (record.status == Status::ok) families.insert(cell_text(record.result("family")));
    const CaseKey& subject = record.subject;
    if (subject.runs("lp") && subject.value("model") != "draw") coarse_routings.insert(subject.value("routing"));
    has_adversarial |= spec_name(subject.value("traffic")) == "adversarial";
  }
  if (families.size() < 2) return {};
  return warnings_across_families(std::ranges::any_of(coarse_routings, takes_model), has_adversarial);
}

void add_counts(Report& report, const std::vector<Record>& records) {
  report.field("cases", "Cases", records.size());
  for (const auto& [name, status, label] : status_choices) {
    const auto count = std::ranges::count(records, status, &Record::status);
    report.field(std::string(name), count > 0 || status == Status::ok ? std::string(label) : "", count);
  }
}

/// Removes the plots that the last report drew and this one does not. Other files there are the user's.
void write_plots(const Folder& folder, const std::vector<charts::Figure>& figures) {
  const std::filesystem::path plots = folder.path("plots");
  std::error_code ignored;
  std::filesystem::create_directory(plots, ignored);
  std::set<std::string> names;
  for (const charts::Figure& figure : figures) {
    write_file(plots / *names.insert(figure.name + ".svg").first, [&](std::ostream& out) { out << figure.svg; });
    write_file(plots / *names.insert(figure.name + ".csv").first, [&](std::ostream& out) { out << figure.data; });
  }
  std::ifstream earlier(folder.store_path("plots.txt"));
  for (std::filesystem::path name; earlier >> name;) {
    if (!names.contains(name)) std::filesystem::remove(plots / name.filename(), ignored);
  }
  write_file(folder.store_path("plots.txt"), [&](std::ostream& out) {
    for (const std::string& name : names) out << name << '\n';
  });
}

}  // namespace

void check_figures(const Plan& plan) {
  if (plan.figures.empty()) return;
  const Presentation presentation = read_presentation(plan.figures, plan.file);
  Stored nothing;
  const Sheet sheet = make_sheet(records_of(plan.cases, nothing));
  for (const FigureRequest& request : presentation.figures) check_request({sheet, request.labels}, request);
}

Report publish(const Folder& folder, Plan plan, Report report) {
  // Reading in turn too lets the last of several shards see them all.
  const OpenFile turn = folder.wait_for_turn();
  Stored stored = folder.load();
  std::vector<Record> records = records_of(plan.cases, stored);
  std::vector<std::string> notes = fairness_warnings(records);
  std::ranges::move(notes_on(records, stored), std::back_inserter(notes));
  plan.cases = {};
  Report page;
  add_counts(page, records);
  add_counts(report, records);
  Sheet sheet = make_sheet(std::exchange(records, {}));
  write_file(folder.path("results.csv"), [&](std::ostream& out) { write_csv(out, sheet.table); });
  write_file(folder.path("results.jsonl"), [&](std::ostream& out) { write_json_lines(out, sheet.table); });

  const Presentation presentation = read_presentation(plan.figures, plan.file);
  const std::vector<charts::Figure> figures = plot_study(sheet, presentation, notes);
  write_plots(folder, figures);
  page.notes(notes).note("Throughputs and loads are flits per cycle for the busiest sender; latencies are cycles.");
  const charts::Finding finding = add_finding(page, Slice(sheet, presentation.labels));
  hide_empty_columns(sheet.table);
  page.table(std::move(sheet.table));
  write_file(folder.path("report.html"),
             [&](std::ostream& out) { charts::write_page(out, plan.title, page, figures, finding); });
  return report.field("results", "results", folder.path("results.csv"))
      .field("report", "report", folder.path("report.html"))
      .field("plots", figures.empty() ? "" : "plots", figures.size(),
             fmt::format("in {}, as SVG and CSV", folder.path("plots/")))
      .notes(notes);
}

}  // namespace loadline::study
