#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <string_view>

#include "loadline/run.hpp"

// How a run is stopped. Work that has something to show for its time asks `Deadline::should_stop` and returns what it
// has. Any other long loop calls `check_stop`, which abandons the work up to the nearest `run_until_stopped`.
namespace loadline {

/// Abandons work when the time is up or an interrupt has come.
struct Stopped : std::exception {
  const char* what() const noexcept override { return "stopped by a time limit or an interrupt"; }
};

/// A `RunControl` whose clock is running.
class Deadline {
 public:
  explicit Deadline(RunControl control) : control_(std::move(control)) {}

  double elapsed() const;
  /// Whether the time is up or an interrupt has come. Any thread may ask.
  bool should_stop() const;
  /// Throws Stopped at once if `should_stop`.
  void check() const;
  void progress(std::string_view line) const;
  /// The control for a call made on this one's behalf: the same, with the time that is left.
  RunControl remaining() const;

 private:
  RunControl control_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Runs `work` under `deadline`. Returns false if Stopped ended it.
bool run_until_stopped(const Deadline& deadline, const std::function<void()>& work);

/// Throws Stopped if the innermost `run_until_stopped` has been due to stop for most of a second. That grace lets a
/// solver certify its last point, and quick work end under the shortest limit. It costs at most a look at the clock.
void check_stop();

}  // namespace loadline
