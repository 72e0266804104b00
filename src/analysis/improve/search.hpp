#pragma once

#include <cmath>
#include <optional>

#include "core/deadline.hpp"

// What the searches for a better network share.
namespace loadline::analysis {

/// A search does a fixed amount of work, so its result depends on these and never on the clock. If the deadline stops
/// it, it returns the best that it has found.
struct Search {
  double effort = 1;  ///< Multiplies the default amount of work.
  std::uint64_t seed = 1;
  const Deadline& deadline;
};

/// Fabric throughputs, which are infinite if no traffic crosses a channel.
struct Improvement {
  double before = 0;
  double after = 0;
  std::optional<double> upper_bound;  ///< What no result can pass, if that is proved.
  bool stopped = false;
};

/// Runs work that turns a search's best so far into a result, and that no deadline may therefore abandon.
inline void finish(const std::function<void()>& work) { run_until_stopped(Deadline({}), work); }

/// A geometric schedule, as `progress` goes from 0 to 1.
inline double scheduled(double first, double last, double progress) { return first * std::pow(last / first, progress); }

/// `value` to the power 2^squarings.
inline double squared(double value, int squarings) {
  for (; squarings > 0; --squarings) value *= value;
  return value;
}

}  // namespace loadline::analysis
