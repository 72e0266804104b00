#include "core/deadline.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/warning.hpp"

namespace loadline {

struct StopScope {
  const Deadline& deadline;
  /// On the deadline's clock. It starts with the first check after the stop, so each enclosing scope gets a grace of
  /// its own in which to report what an inner one saved.
  std::atomic<double> grace_ends = HUGE_VAL;
  /// The command's own scope, which keeps the warnings that were told.
  StopScope* outermost = ambient.stop == nullptr ? this : ambient.stop->outermost;
  std::mutex mutex;
  std::set<std::string> warnings;
};

double Deadline::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Deadline::should_stop() const {
  if (control_.interrupt != nullptr && control_.interrupt->load()) return true;
  return std::isfinite(control_.time_limit) && elapsed() >= control_.time_limit;
}

void Deadline::check() const {
  if (should_stop()) throw Stopped();
}

void Deadline::progress(std::string_view line) const {
  if (control_.progress) control_.progress(line);
}

RunControl Deadline::remaining() const {
  RunControl rest = control_;
  rest.time_limit = std::max(0.0, control_.time_limit - elapsed());
  return rest;
}

bool run_until_stopped(const Deadline& deadline, const std::function<void()>& work) {
  StopScope scope{deadline};
  bool ended = true;
  try {
    Ambient inner = ambient;
    inner.stop = &scope;
    const AmbientScope entered(inner);
    work();
  } catch (const Stopped&) {
    ended = false;
  }
  if (ambient.stop != nullptr && std::isfinite(scope.grace_ends)) ambient.stop->grace_ends = HUGE_VAL;
  return ended;
}

void check_stop() {
  constexpr double grace_seconds = 0.8;
  if (ambient.stop == nullptr || !ambient.stop->deadline.should_stop()) return;
  const double now = ambient.stop->deadline.elapsed();
  double ends = HUGE_VAL;
  if (!ambient.stop->grace_ends.compare_exchange_strong(ends, now + grace_seconds) && now > ends) throw Stopped();
}

void warn_once(const std::string& sentence) {
  if (ambient.stop == nullptr) return;
  StopScope& command = *ambient.stop->outermost;
  const auto log = command.deadline.remaining().log;
  const std::scoped_lock lock(command.mutex);
  if (log && command.warnings.insert(sentence).second) log(spelled(sentence));
}

}  // namespace loadline
