#include "study/output/publish.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "report/charts/page.hpp"
#include "study/output/plots.hpp"
#include "study/store/encoding.hpp"

namespace loadline::study {
namespace {

/// Takes the cases' records out of `stored`.
std::vector<Record> records_of(std::vector<Case> cases, Stored& stored) {
  std::vector<Record> records;
  records.reserve(cases.size());
  for (Case& subject : cases) {
    auto found = stored.records.extract(subject.identity());
    records.push_back(found ? std::move(found.mapped()) : Record{.subject = std::move(subject)});
  }
  return records;
}

void note_failures(const std::vector<Record>& records, Tally& tally) {
  constexpr std::size_t most_shown = 3;
  std::vector<std::string> reasons;
  for (const Record& record : records) {
    if (record.status != Status::failed || std::ranges::count(reasons, record.reason) > 0) continue;
    reasons.push_back(record.reason);
    tally.notes.push_back(fmt::format("A case on {} failed: {}", record.subject.value("topology"), record.reason));
    if (reasons.size() == most_shown) return;
  }
}

void note_unused(const Stored& rest, Tally& tally) {
  const auto others =
      std::ranges::count_if(rest.records, [](const auto& entry) { return entry.second.status == Status::ok; });
  if (others > 0)
    tally.notes.push_back(fmt::format("Stored results of cases that this study does not list: {}.", others));
  if (rest.damaged_lines > 0) {
    tally.notes.push_back(fmt::format("Damaged lines of the store that were skipped: {}.", rest.damaged_lines));
  }
}

Tally tally_of(const std::vector<Record>& records) {
  const auto count = [&](Status status) -> std::size_t { return std::ranges::count(records, status, &Record::status); };
  Tally tally{records.size(), count(Status::ok), count(Status::failed), count(Status::timeout), count(Status::pending)};
  note_failures(records, tally);
  const auto older = std::ranges::count_if(
      records, [](const Record& record) { return record.status != Status::pending && record.version != version(); });
  if (older > 0) {
    tally.notes.push_back(
        fmt::format("Results from another release of Loadline: {}; see the column `version`.", older));
  }
  if (const auto outdated = std::ranges::count_if(records, &Record::is_outdated); outdated > 0) {
    tally.notes.push_back(
        fmt::format("Results that later corrections may change: {}; `loadline study` solves them again.", outdated));
  }
  if (tally.pending > 0) tally.notes.emplace_back("`loadline study` on the same folder runs the pending cases.");
  return tally;
}

/// "Throughput: ugal" is throughput-ugal.svg, or throughput-ugal-2.svg if that is taken.
std::string plot_file_name(const std::string& title, const std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  std::string stem;
  for (const char letter : lower_case(title.substr(0, longest))) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      stem += letter;
    } else if (!stem.ends_with('-')) {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  std::string name = stem + ".svg";
  for (int copy = 2; taken.contains(name); ++copy) name = fmt::format("{}-{}.svg", stem, copy);
  return name;
}

/// Removes the plots that the last report drew and this one does not. Other files there are the user's.
void write_plots(const Folder& folder, const std::vector<charts::Figure>& figures) {
  const std::filesystem::path plots = folder.path("plots");
  std::error_code ignored;
  std::filesystem::create_directory(plots, ignored);
  std::set<std::string> names;
  for (const charts::Figure& figure : figures) {
    const std::string& name = *names.insert(plot_file_name(figure.title, names)).first;
    write_file(plots / name, [&](std::ostream& out) { out << figure.svg; });
  }
  std::ifstream earlier(folder.plot_list_path());
  for (std::filesystem::path name; earlier >> name;) {
    if (!names.contains(name)) std::filesystem::remove(plots / name.filename(), ignored);
  }
  write_file(folder.plot_list_path(), [&](std::ostream& out) {
    for (const std::string& name : names) out << name << '\n';
  });
}

}  // namespace

void describe(const Tally& tally, Report& report) {
  const auto count = [&](const char* key, const char* label, std::size_t cases) {
    report.field(key, cases > 0 ? label : "", cases);
  };
  report.field("cases", "Cases", tally.cases).field("ok", "Finished", tally.ok);
  count("failed", "Failed", tally.failed);
  count("timeout", "Timed out", tally.timeout);
  count("pending", "Pending", tally.pending);
}

Tally publish(const Folder& folder, Plan plan) {
  // Reading in turn too lets the last of several shards see them all.
  const Descriptor turn = folder.wait_for_turn();
  Stored stored = folder.load();
  Tally tally;
  Sheet sheet;
  {
    const std::vector<Record> records = records_of(std::move(plan.cases), stored);
    tally = tally_of(records);
    sheet = make_sheet(records);
  }
  note_unused(stored, tally);
  write_file(folder.path("results.csv"), [&](std::ostream& out) { write_csv(out, sheet.table); });
  write_file(folder.path("results.jsonl"), [&](std::ostream& out) { write_json_lines(out, sheet.table); });

  const Plots plots = plot_study(sheet);
  tally.plots = plots.figures.size();
  if (plots.left_out > 0) tally.notes.push_back(fmt::format("Further plots that were left out: {}.", plots.left_out));
  write_plots(folder, plots.figures);
  Report page;
  describe(tally, page);
  page.notes(tally.notes);
  page.note("Throughputs and loads are flits per cycle for the busiest sender; latencies are cycles.");
  page.table(std::move(sheet.table));
  write_file(folder.path("report.html"),
             [&](std::ostream& out) { charts::write_page(out, plan.title, page, plots.figures); });
  return tally;
}

}  // namespace loadline::study
