#include "study/study.hpp"

#include <algorithm>
#include <future>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "study/output/sheet.hpp"
#include "study/plan/expansion.hpp"
#include "study/plan/plan.hpp"
#include "study/running/cluster.hpp"
#include "study/running/dispatcher.hpp"
#include "study/store/encoding.hpp"

namespace loadline::study {
namespace {

/// The plan, and the options as the file completes them.
std::pair<Plan, StudyOptions> prepare(StudyOptions options) {
  StudyFile file = read_study_file(options.file);
  if (!options.case_time_limit) options.case_time_limit = file.case_time_limit;
  Plan plan = make_plan(std::move(file), options.seed);
  return {std::move(plan), std::move(options)};
}

bool needs_running(const Case& subject, const Stored& stored, const StudyOptions& options) {
  const auto found = stored.records.find(subject.identity());
  if (found == stored.records.end() || found->second.status == Status::pending) return true;
  const Record& record = found->second;
  if (record.is_outdated()) return true;
  const bool has_more_time = !options.case_time_limit || options.case_time_limit > record.time_limit;
  return record.status != Status::ok && (options.retry || (record.status == Status::timeout && has_more_time));
}

/// Whether an earlier run ended during this case, perhaps because of it.
bool was_cut_short(const Case& subject, const Stored& stored) {
  const auto found = stored.records.find(subject.identity());
  return found != stored.records.end() && found->second.status == Status::pending;
}

void store_plan(const Folder& folder, const Plan& plan) {
  const Descriptor turn = folder.wait_for_turn();
  write_file(folder.plan_path(), [&](std::ostream& out) { write_plan(out, plan); });
}

std::string message_of(const std::optional<Record>& record) { return record ? encode_record(*record) : ""; }

std::optional<Record> record_in(const std::string& message) {
  return message.empty() ? std::nullopt : decode_record(message, "mpirun");
}

void dispatch(Dispatcher& dispatcher, Cluster* cluster, const StudyOptions& options, const Deadline& deadline) {
  const Exchange exchange = [&](const std::optional<Record>& finished) { return dispatcher.exchange(finished); };
  const auto serve = [&] {
    cluster->serve([&](const std::string& request) { return message_of(exchange(record_in(request))); });
  };
  auto server = cluster != nullptr ? std::async(std::launch::async, serve) : std::future<void>();
  work_through(exchange, folder_of(options.file), deadline, cluster != nullptr ? cluster->local_processes() : 1);
  if (server.valid()) server.get();
}

StudyRun lead(const StudyOptions& given, Cluster* cluster, const Deadline& deadline) {
  Plan plan;
  StudyOptions options;
  std::tie(plan, options) = prepare(given);
  const Shard shard = options.shard;
  const Folder folder = Folder::create(options.folder);
  const auto claim = folder.claim(shard.count == 1 ? "" : fmt::format("shard-{}-of-{}", shard.index, shard.count));
  StudyRun run;
  std::vector<const Case*> missing;
  {
    const Stored stored = folder.load();
    for (std::size_t position = 0; position < plan.cases.size(); ++position) {
      if (!shard.holds(position)) continue;
      if (needs_running(plan.cases[position], stored, options)) {
        missing.push_back(&plan.cases[position]);
      } else {
        ++run.reused;
      }
    }
    std::ranges::stable_partition(missing, [&](const Case* subject) { return !was_cut_short(*subject, stored); });
  }
  store_plan(folder, plan);
  Dispatcher dispatcher(missing, options.case_time_limit, folder.journal(), deadline);
  run_until_stopped(deadline, [&] { dispatch(dispatcher, cluster, options, deadline); });
  run.ran = dispatcher.finish();
  run.stopped = run.ran < missing.size();
  // A run that was stopped still shows what it has.
  run_until_stopped(Deadline({}), [&] { run.tally = publish(folder, std::move(plan)); });
  return run;
}

}  // namespace

bool Shard::holds(std::size_t position) const {
  // Each run of `count` cases is dealt out from a random start, so that no shard gets every case of a slow model.
  return (position + Random(position / count).below(count)) % count == index;
}

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  const std::int64_t index = parse_integer(parts.front()).value_or(-1);
  const std::int64_t count = parse_integer(parts.back()).value_or(-1);
  if (parts.size() != 2 || index < 0 || index > count || count < 1 || count > std::int64_t{most_cases}) {
    refuse("‹shard› is '{}'; give i/n, with i from 1 to n (or from 0 to n-1) and n up to {}", text, most_cases);
  }
  return {static_cast<std::uint32_t>(index % count), static_cast<std::uint32_t>(count)};
}

std::optional<StudyRun> run_study(const StudyOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  const auto cluster = Cluster::join();
  if (!cluster || cluster->is_server()) return lead(options, cluster.get(), deadline);
  work_through([&](const std::optional<Record>& finished) { return record_in(cluster->ask(message_of(finished))); },
               folder_of(options.file), deadline, cluster->local_processes());
  return std::nullopt;
}

Table preview_study(const StudyOptions& options) {
  const auto [plan, completed] = prepare(options);
  Folder::require_usable(options.folder);
  const Stored stored = Folder::holds_study(options.folder) ? Folder::open(options.folder).load() : Stored();
  std::vector<Record> records;
  for (std::size_t position = 0; position < plan.cases.size(); ++position) {
    if (options.shard.holds(position)) records.push_back({.subject = plan.cases[position]});
  }
  Table table = list_cases(records);
  table.columns.push_back({"to_run", "to run"});
  for (std::size_t row = 0; row < records.size(); ++row) {
    table.rows[row].emplace_back(needs_running(records[row].subject, stored, completed));
  }
  return table;
}

Tally report_study(std::span<const std::string> sources, const std::string& target) {
  std::vector<Folder> others;
  for (const std::string& source : sources) {
    if (const Folder folder = Folder::open(source); source != target) others.push_back(folder);
  }
  const bool is_new = !Folder::holds_study(target);
  Plan plan = read_plan(Folder::open(is_new ? sources.front() : target).plan_path());
  const Folder folder = Folder::create(target);
  if (is_new) store_plan(folder, plan);
  if (!others.empty()) folder.merge(others);
  return publish(folder, std::move(plan));
}

}  // namespace loadline::study
