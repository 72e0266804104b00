#include "study/store/folder.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "core/error.hpp"
#include "study/store/encoding.hpp"

namespace loadline::study {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view journal_prefix = "results-";

/// Names sort by age.
std::string new_journal_name() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{}{:017}-{:08x}.jsonl", journal_prefix, now / std::chrono::microseconds(1),
                     std::random_device()());
}

std::vector<std::string> journals_in(const std::string& store) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(store, error)) {
    if (entry.path().filename().string().starts_with(journal_prefix)) paths.push_back(entry.path());
  }
  if (error) refuse("{}: cannot be read ({}); check its permissions", store, error.message());
  std::ranges::sort(paths);
  return paths;
}

/// Of several records of one case, the one that stands highest counts. Any answer of today beats an outdated one.
int standing(const Record& record) {
  if (record.status == Status::pending) return 0;
  return (record.is_outdated() ? 1 : 3) + (record.status == Status::ok ? 1 : 0);
}

}  // namespace

void Journal::require(bool written) const {
  if (written) return;
  refuse("{}: a result cannot be stored ({}); make room and run the same command, which keeps what is done", store_,
         std::strerror(errno));
}

void Journal::append(const Record& record) {
  if (!file_) file_.reset(std::fopen((store_ + new_journal_name()).c_str(), "wxe"));
  require(file_ && std::fputs((encode_record(record) + '\n').c_str(), file_.get()) >= 0 &&
          std::fflush(file_.get()) == 0);
  if (since_flush_.elapsed() > 1) flush();
}

void Journal::flush() {
  require(!file_ || fdatasync(fileno(file_.get())) == 0);
  since_flush_ = Deadline({});
}

const Record* Stored::find(const CaseKey& subject) const {
  const auto found = records.find(subject.identity());
  return found != records.end() ? &found->second : nullptr;
}

// The store marks a folder as a study's, and making it is one atomic step.
void Folder::require_usable(const std::string& path) {
  std::error_code error;
  // In this order, a run that starts at the same moment cannot make the folder look foreign.
  const bool vacant = !fs::exists(path, error) || (fs::is_directory(path, error) && fs::is_empty(path, error));
  if (!vacant && !fs::is_directory(Folder(path).store_path(), error)) {
    refuse("{}: it holds something other than a study, and is left alone; name a new or empty folder", path);
  }
}

Folder Folder::create(const std::string& path) {
  if (path.empty()) refuse("‹out› is empty; name a folder");
  require_usable(path);
  Folder folder(path);
  std::error_code error;
  fs::create_directories(folder.store_path(), error);
  if (error) refuse("{}: cannot be made ({}); name a folder in a writable place", path, error.message());
  return folder;
}

bool Folder::holds_study(const std::string& path) {
  std::error_code error;
  return !path.empty() && fs::exists(Folder(path).plan_path(), error);
}

Folder Folder::open(const std::string& path) {
  if (!holds_study(path)) {
    refuse("{}: no study is stored there; give the folder that was the ‹out› of `study`", path);
  }
  return Folder(path);
}

Stored Folder::load() const {
  Stored stored;
  for (const std::string& journal : journals_in(store_path())) {
    std::ifstream in(journal);
    for (std::string line; std::getline(in, line);) {
      if (auto record = decode_record(line, journal)) {
        Record& kept = stored.records[record->subject.identity()];
        const bool is_retry = record->status == Status::pending && kept.status != Status::ok;
        if (is_retry || standing(*record) >= standing(kept)) kept = std::move(*record);
      } else if (!in.eof()) {
        ++stored.damaged_lines;
      }
    }
    if (!in.eof()) refuse("{}: cannot be read ({}); check its permissions", journal, std::strerror(errno));
  }
  return stored;
}

std::string Folder::default_model() const {
  if (std::string stated = read_default_model(plan_path()); !stated.empty()) return stated;
  // Release 0.1 stated none in its plans, and its default was model 3.
  const bool has_old_rows = std::ranges::any_of(load().records, [](const auto& entry) {
    return entry.second.revision < 4 && entry.second.subject.value("model") == "3";
  });
  return has_old_rows ? "3" : CaseKey().value("model");
}

void Folder::merge(const std::vector<Folder>& others) const {
  Stored own = load();
  Journal additions = journal();
  for (const Folder& other : others) {
    for (const auto& [identity, record] : other.load().records) {
      if (standing(record) > standing(own.records[identity])) additions.append(own.records[identity] = record);
    }
  }
  additions.flush();
}

OpenFile Folder::lock(const std::string& name, int mode) const {
  OpenFile file(std::fopen(store_path(name + ".lock").c_str(), "a+e"), std::fclose);
  if (!file) refuse("{}: cannot be written ({}); check its permissions", path_, std::strerror(errno));
  // Some cluster file systems have no locks. Work may then be done twice, but no result is harmed.
  if (flock(fileno(file.get()), mode) != 0 && errno == EWOULDBLOCK) {
    refuse("{}: another run is working there; wait for it to end, or give each run its own ‹shard›", path_);
  }
  return file;
}

std::vector<OpenFile> Folder::claim(const std::string& shard) const {
  std::vector<OpenFile> locks;
  locks.push_back(lock("run", (shard.empty() ? LOCK_EX : LOCK_SH) | LOCK_NB));
  if (!shard.empty()) locks.push_back(lock(shard, LOCK_EX | LOCK_NB));
  return locks;
}

OpenFile Folder::wait_for_turn() const { return lock("outputs", LOCK_EX); }

}  // namespace loadline::study
