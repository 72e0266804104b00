#pragma once

#include <cstdio>

#include "study/store/record.hpp"

namespace loadline::study {

/// Closing it, as the end of the process does too, frees any lock on it.
using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// One run's results, appended a line at a time to a file that no other run writes. A crash can therefore tear only the
/// last line of a file, which readers skip. One thread at a time may use it.
class Journal {
 public:
  explicit Journal(std::string store) : store_(std::move(store)) {}

  /// Throws InputError if the line cannot be written whole.
  void append(const Record& record);
  /// Waits until everything is on the disk. `append` does so about once a second. Throws InputError.
  void flush();

 private:
  void require(bool written) const;

  std::string store_;
  OpenFile file_{nullptr, std::fclose};
  Deadline since_flush_{{}};
};

struct Stored {
  /// By identity. Of several records of a case, the latest of the best.
  std::unordered_map<std::string, Record> records;
  std::size_t damaged_lines = 0;  ///< Not counting a torn last line, which is what a crash leaves.

  const Record* find(const CaseKey& subject) const;
};

/// A study's folder. Every function throws InputError if the file system refuses it.
class Folder {
 public:
  /// Refuses a path that holds anything but a study.
  static void require_usable(const std::string& path);
  /// Makes the folder if it is missing or empty. Refuses one that is not usable.
  static Folder create(const std::string& path);
  /// Refuses a folder that holds no study.
  static Folder open(const std::string& path);
  static bool holds_study(const std::string& path);

  std::string path(const std::string& name) const { return path_ + (path_.ends_with('/') ? "" : "/") + name; }
  std::string store_path(const std::string& name = "") const { return path("loadline-store/" + name); }
  std::string plan_path() const { return store_path("plan.jsonl"); }
  Stored load() const;
  /// The model of a study file that names none: the default of the release that began the folder.
  std::string default_model() const;
  Journal journal() const { return Journal(store_path()); }
  /// Stores the others' results for the cases that have none here, or none that is ok.
  void merge(const std::vector<Folder>& others) const;

  /// Reserves the whole study, or the named shard of it, while the result lives. Refuses if another run has it.
  std::vector<OpenFile> claim(const std::string& shard) const;
  /// Waits for the turn to write the folder's outputs, which lasts while the result lives.
  OpenFile wait_for_turn() const;

 private:
  explicit Folder(std::string path) : path_(std::move(path)) {}
  OpenFile lock(const std::string& name, int mode) const;

  std::string path_;
};

}  // namespace loadline::study
