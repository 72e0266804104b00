#pragma once

#include "core/deadline.hpp"
#include "core/settings.hpp"
#include "loadline/report.hpp"

namespace loadline::study {

/// One of `count` equal parts of a study's cases.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  /// Whether the case at `position` in the study is this shard's.
  bool holds(std::size_t position) const;
};

/// Runs the cases that the folder lacks and writes its outputs, or in a dry run lists them. `options` are the
/// command's. Under `mpirun` all ranks share the cases, and only rank 0 gets a result. Throws InputError for a bad
/// file, a foreign or busy folder, or a result that cannot be stored.
Report run_study(const Settings& options, const Deadline& deadline);

/// Copies the results of `sources` into `target`, which may be one of them, and writes its outputs. A new target takes
/// its cases from the first source. The figures are those of `study_file`, or of the file that was run. Solves nothing.
/// Throws InputError.
Report report_study(std::span<const std::string> sources, const std::string& target,
                    const std::string& study_file = {});

}  // namespace loadline::study
