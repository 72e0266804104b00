#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collective/selection/algorithms.hpp"

namespace loadline::selection {

inline constexpr std::int64_t most_ranks = 2'147'483'647;
inline constexpr std::int64_t most_bytes = std::int64_t{1} << 40;
inline constexpr std::int64_t most_segment_bytes = 2'147'483'647;
inline constexpr std::int64_t most_fanout = 32;
inline constexpr double least_microseconds = 1e-6;
inline constexpr double most_microseconds = 1e12;

struct Point {
  std::int64_t ranks = 0;
  std::int64_t bytes = 0;
  double microseconds = 0;
};

/// One thing that a rule can ask Open MPI for.
struct Method {
  const Collective* collective = nullptr;
  const Algorithm* algorithm = nullptr;
  std::int64_t segment_bytes = 0;

  bool operator==(const Method&) const = default;
};

struct Timing {
  Method method;
  Point point;
};

/// The rows of one file that were left out for one reason.
struct Skipped {
  std::string path;
  std::string reason;
  std::vector<std::size_t> lines;

  /// "PATH: 2 rows skipped (lines 4, 9): REASON".
  std::string sentence() const;
};

struct Timings {
  /// Where a column of a call's setup was first given. A later timing is a repeat only if it has the same value.
  struct Stated {
    std::string value;
    std::string path;
    std::size_t line = 0;
  };
  /// By algorithm, and then segment size, ranks and bytes; and then by column.
  std::map<std::pair<const Algorithm*, std::array<std::int64_t, 3>>, std::map<std::string, Stated>> setups;
  std::vector<Timing> rows;
  std::vector<Skipped> skipped;
  std::vector<std::string> notes;
};

/// A file, and the values to use where it states none.
struct TimingFile {
  std::string path;
  std::string collective;
  std::string algorithm;
  std::optional<std::int64_t> ranks;
  std::int64_t segment_bytes = 0;
  std::string time_unit;  ///< Such as "ms".
  /// "COLUMN=VALUE+...": the only rows to read. The tables of a benchmark's output have the column `run`, from 1.
  std::string where;
  /// "COLUMN+...": the columns in which repeats of one call may differ.
  std::string merge;
};

/// Adds the rows of a plain CSV file, or of the output of OSU's or Intel's benchmarks, to `timings`.
/// Throws InputError if the file cannot be read, holds no usable row, lacks something that `file` does not supply, or
/// times one call under two setups.
void read_timings(const TimingFile& file, Timings& timings);

}  // namespace loadline::selection
