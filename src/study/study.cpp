#include "study/study.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "study/output/publish.hpp"
#include "study/output/sheet.hpp"
#include "study/plan/expansion.hpp"
#include "study/plan/study_file.hpp"
#include "study/running/cluster.hpp"
#include "study/store/encoding.hpp"

namespace loadline::study {
namespace {

/// "i/n". Shard n is shard 0, so job arrays may count from either.
Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  const std::int64_t index = parse_integer(parts.front()).value_or(-1);
  const std::int64_t count = parse_integer(parts.back()).value_or(-1);
  if (parts.size() != 2 || index < 0 || index > count || count < 1 || count > std::int64_t{most_cases}) {
    refuse("‹shard› is '{}'; give i/n, with i from 1 to n (or from 0 to n-1) and n up to {}", text, most_cases);
  }
  return {static_cast<std::uint32_t>(index % count), static_cast<std::uint32_t>(count)};
}

/// A study's plan, and this run's part in it.
struct Assignment {
  explicit Assignment(const Settings& options)
      : shard(parse_shard(options.given("shard") ? options.text("shard") : "1/1")), retries(options.flag("retry")) {
    StudyFile written = read_study_file(options.text("study"));
    const std::string out = options.optional_text("out");
    const std::string usual = CaseKey().value("model");
    const std::string model = Folder::holds_study(out) ? Folder::open(out).default_model() : usual;
    keeps_old_model = model != usual && !written.axes.contains("model");
    plan = make_plan(std::move(written), options.integer("seed", 0, INT64_MAX), model);
    check_figures(plan);
    if (options.given("case-time-limit")) plan.case_time_limit = options.number("case-time-limit");
    for (std::size_t position = 0; position < plan.cases.size(); ++position) {
      if (shard.holds(position)) cases.push_back(&plan.cases[position]);
    }
  }

  bool needs_running(const Record* stored) const {
    if (stored == nullptr || stored->status == Status::pending || stored->is_outdated()) return true;
    const bool has_more_time = !plan.case_time_limit || plan.case_time_limit > stored->time_limit;
    return stored->status != Status::ok && (retries || (stored->status == Status::timeout && has_more_time));
  }

  /// Cases that differ only in their seed, failures or router count as equal work.
  void estimate_work(const Deadline& deadline) {
    Runner runner(deadline);
    std::map<std::string, double> estimates;
    for (const CaseKey* each : cases) {
      CaseKey typical;
      for (const char* key : {"topology", "traffic", "placement", "job", "routing", "run"})
        typical.set(key, each->value(key));
      if (!each->value("load").empty()) typical.set("load", "1");
      const auto [estimate, is_new] = estimates.try_emplace(typical.identity());
      if (is_new) estimate->second = runner.estimated_work(typical.parsed(folder_of(plan.file)));
      work[each] = estimate->second;
      deadline.check();
    }
  }

  /// Leaves the cases to run, cheapest first, and returns how many others there were. A run may have died of a case
  /// that is stored as pending, so those come last.
  std::size_t drop_finished(const Stored& stored, const Deadline& deadline) {
    const std::size_t dropped =
        std::erase_if(cases, [&](const CaseKey* each) { return !needs_running(stored.find(*each)); });
    for (const CaseKey* each : cases) work[each] = 0;
    run_until_stopped(deadline, [&] { estimate_work(deadline); });
    std::ranges::stable_sort(cases, {}, [&](const CaseKey* each) { return work.at(each); });
    std::ranges::stable_partition(cases, [&](const CaseKey* each) {
      return stored.find(*each) == nullptr || stored.find(*each)->status != Status::pending;
    });
    return dropped;
  }

  Shard shard;
  bool retries;
  bool keeps_old_model = false;
  Plan plan;
  std::vector<const CaseKey*> cases;
  std::unordered_map<const CaseKey*, double> work;
};

/// Takes a finished record, if there is one, and gives the next to work on, if there is one.
using Exchange = std::function<std::optional<Record>(const std::optional<Record>& finished)>;

std::string message_of(const std::optional<Record>& record) { return record ? encode_record(*record) : ""; }

std::optional<Record> record_in(const std::string& message) {
  return message.empty() ? std::nullopt : decode_record(message, "mpirun");
}

void fill_in(Record& record, const std::string& folder, Runner& runner) {
  const Deadline clock({});
  const ReadScope reads([&](const std::string& path, std::string_view bytes) {
    if (std::ranges::count(record.subject.inputs, digest_of(bytes), &TextMap::value_type::second) > 0) return;
    refuse("{}: the file changed while the study ran; run it again", path);
  });
  Answers answers{.status = Status::failed};
  try {
    answers = runner.run(record.subject.parsed(folder), record.time_limit.value_or(HUGE_VAL));
  } catch (const InputError& error) {
    answers.reason = error.what();
  }
  std::ranges::transform(result_fields(), record.results.begin(),
                         [&](const auto& field) { return field.read(answers); });
  record.status = answers.status;
  record.reason = answers.reason;
  record.version = version();
  record.seconds = clock.elapsed();
}

void work_through(const Exchange& exchange, const std::string& file, const Deadline& deadline) {
  Runner runner(deadline, {.processes = local_processes()});
  runner.on_each_thread([&] {
    for (auto next = exchange(std::nullopt); next; next = exchange(next)) {
      fill_in(*next, folder_of(file), runner);
      if (next->status == Status::pending) return;
    }
  });
}

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

/// Hands the cases to whichever thread or rank is free, and returns how many results were stored.
std::size_t dispatch(const Assignment& work, Journal journal, const Serve& serve, const Deadline& deadline) {
  const auto& cases = work.cases;
  const Deadline clock({});
  std::mutex mutex;
  std::size_t handed_out = 0;
  std::size_t stored = 0;
  std::size_t not_ok = 0;
  // The work of the first n cases, so that the time left allows for the costly ones at the end.
  std::vector<double> work_before{0};
  for (const CaseKey* each : cases) work_before.push_back(work_before.back() + work.work.at(each) + 1);
  std::exception_ptr error;
  const Exchange exchange = [&](const std::optional<Record>& finished) -> std::optional<Record> {
    const std::scoped_lock lock(mutex);
    try {
      if (finished && !error) {
        journal.append(*finished);
        ++stored;
        not_ok += finished->status != Status::ok ? 1 : 0;
        deadline.progress(fmt::format("{} of {} cases, {} failed or timed out, about {} left", stored, cases.size(),
                                      not_ok,
                                      duration_text(clock.elapsed() * (work_before.back() / work_before[stored] - 1))));
      }
      if (error || handed_out == cases.size() || deadline.should_stop()) return std::nullopt;
      Record begun{.subject = *cases[handed_out++], .time_limit = work.plan.case_time_limit};
      journal.append(begun);  // If the case kills the process, this line tells the next run to leave it for last.
      return begun;
    } catch (...) {
      error = std::current_exception();
      return std::nullopt;
    }
  };
  const Answer answer = [&](const std::string& request) { return message_of(exchange(record_in(request))); };
  auto server = std::async(std::launch::async, [&] { serve(answer); });
  work_through(exchange, work.plan.file, deadline);
  server.get();
  if (error) std::rethrow_exception(error);
  journal.flush();
  return stored;
}

void store_plan(const Folder& folder, const Plan& plan) {
  const OpenFile turn = folder.wait_for_turn();
  write_file(folder.plan_path(), [&](std::ostream& out) { write_plan(out, plan); });
}

Report preview(const Assignment& work, const std::string& folder) {
  Folder::require_usable(folder);
  const Stored stored = Folder::holds_study(folder) ? Folder::open(folder).load() : Stored();
  std::vector<Record> records(work.cases.size());
  std::ranges::transform(work.cases, records.begin(), [](const CaseKey* each) { return Record{*each}; });
  const auto is_to_run = [&](const Record& record) { return work.needs_running(stored.find(record.subject)); };
  Table table = list_cases(records);
  add_column(table, {"to_run", "to run"}, records, is_to_run);
  Report report;
  report.table(std::move(table)).field("cases", "cases", records.size());
  return report.field("to_run", "to run", std::ranges::count_if(records, is_to_run));
}

Report lead(const Settings& options, const Serve& serve, const Deadline& deadline) {
  const std::string out = options.text("out");
  Assignment work(options);
  const auto [index, count] = work.shard;
  const Folder folder = Folder::create(out);
  const auto claim = folder.claim(count == 1 ? "" : fmt::format("shard-{}-of-{}", index, count));
  const std::size_t reused = work.drop_finished(folder.load(), deadline);
  store_plan(folder, work.plan);
  const std::size_t ran = dispatch(work, folder.journal(), serve, deadline);
  Report report;
  report.field("ran", "run now", ran).field("reused", "already stored", reused);
  report.field("stopped", "", ran < work.cases.size()).stopped_if(ran < work.cases.size());
  if (work.keeps_old_model) {
    report.note(
        fmt::format("This folder was begun when the default model was {}, and keeps that model. For today's "
                    "default, add model = \"{}\" to the study or use a new folder.",
                    work.plan.default_model, CaseKey().value("model")));
  }
  // A run that was stopped still shows what it has.
  run_until_stopped(Deadline({}), [&] { report = publish(folder, std::move(work.plan), report); });
  return report;
}

/// Takes the title, the labels and the figures from the `named` study file, or else from the plan's own, if that is
/// still there and lists the same cases. Returns whether that changed the plan.
bool take_presentation(Plan& plan, const std::string& named, Report& report) {
  std::error_code gone;
  if (named.empty() && !std::filesystem::is_regular_file(plan.file, gone)) return false;
  const Plan edited = read_study_file(named.empty() ? plan.file : named);
  if (edited.axes_digest != plan.axes_digest && named.empty()) {
    report.note(
        fmt::format("{} now lists other cases, so its figures are not used; `loadline study` runs them, and "
                    "‹study› takes the figures alone.",
                    plan.file));
    return false;
  }
  if (edited.title == plan.title && edited.figures == plan.figures) return false;
  plan.title = edited.title;
  plan.figures = edited.figures;
  plan.file = edited.file;
  check_figures(plan);
  return true;
}

}  // namespace

bool Shard::holds(std::size_t position) const {
  // Each run of `count` cases is dealt out from a random start, so that no shard gets every case of a slow model.
  return (position + Random(position / count).below(count)) % count == index;
}

Report run_study(const Settings& options, const Deadline& deadline) {
  Ambient with_keys = ambient;
  with_keys.file_keys = case_parameters();
  const AmbientScope entered(with_keys);
  if (options.flag("dry-run")) {
    return preview(Assignment(options), options.optional_text("out")).stopped_if(deadline.should_stop());
  }
  Report report;
  const auto help = [&](const Answer& ask) {
    work_through([&](const auto& finished) { return record_in(ask(message_of(finished))); }, options.text("study"),
                 deadline);
  };
  share_work([&](const Serve& serve) { report = lead(options, serve, deadline); }, help);
  return report;
}

Report report_study(std::span<const std::string> sources, const std::string& target, const std::string& study_file) {
  std::vector<Folder> others;
  for (const std::string& source : sources) {
    if (const Folder folder = Folder::open(source); source != target) others.push_back(folder);
  }
  const bool is_new = !Folder::holds_study(target);
  Plan plan = read_plan(Folder::open(is_new ? sources.front() : target).plan_path());
  Report report;
  const bool is_edited = take_presentation(plan, study_file, report);
  const Folder folder = Folder::create(target);
  if (is_new || is_edited) store_plan(folder, plan);
  if (!others.empty()) folder.merge(others);
  return publish(folder, std::move(plan), report);
}

}  // namespace loadline::study
