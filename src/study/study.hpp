#pragma once

#include <optional>
#include <span>
#include <string>

#include "loadline/run.hpp"
#include "study/output/publish.hpp"

namespace loadline::study {

/// One of `count` equal parts of a study's cases.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  /// Whether the case at `position` in the study is this shard's.
  bool holds(std::size_t position) const;
};

/// "i/n". Shard n is shard 0, so job arrays may count from either. Throws InputError.
Shard parse_shard(std::string_view text);

struct StudyOptions {
  std::string file;
  std::string folder;
  std::uint64_t seed = 1;  ///< For a file that gives none.
  Shard shard;
  std::optional<double> case_time_limit;  ///< Seconds; comes before the file's.
  bool retry = false;                     ///< Run failed and timed-out cases again.
};

struct StudyRun {
  Tally tally;
  std::size_t ran = 0;
  std::size_t reused = 0;  ///< Cases of this shard whose results were already stored.
  bool stopped = false;    ///< A time limit or an interrupt left cases of this shard pending.
};

/// Runs the cases that the folder lacks, and writes its outputs. Under `mpirun` all ranks share the cases, and only
/// rank 0 gets a result. Throws InputError for a bad file, a foreign or busy folder, or a result that cannot be stored.
std::optional<StudyRun> run_study(const StudyOptions& options, const RunControl& control = {});

/// The shard's cases, with whether `run_study` would run each. The folder may be empty. Writes nothing.
Table preview_study(const StudyOptions& options);

/// Copies the results of `sources` into `target`, which may be one of them, and writes its outputs. A new target takes
/// its cases from the first source. Solves nothing. Throws InputError.
Tally report_study(std::span<const std::string> sources, const std::string& target);

}  // namespace loadline::study
