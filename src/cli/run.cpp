#include "cli/run.hpp"

#include <mutex>
#include <ostream>

#include "cli/parse.hpp"
#include "core/deadline.hpp"

namespace loadline::cli {
namespace {

enum class Exit { done = 0, fault = 1, bad_input = 2, stopped = 3, disagreement = 4 };

/// One line on a terminal, rewritten as work goes on and erased at the end. Quick work shows none.
class ProgressLine {
 public:
  explicit ProgressLine(std::ostream& err) : err_(err) {}
  ~ProgressLine() {
    if (shown_) err_ << erase << std::flush;
  }

  void show(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    if (clock_.elapsed() < next_time_) return;
    next_time_ = clock_.elapsed() + seconds_between_lines;
    shown_ = true;
    err_ << erase << line << std::flush;
  }

 private:
  static constexpr double quiet_seconds = 1;
  static constexpr double seconds_between_lines = 0.2;
  static constexpr std::string_view erase = "\r\033[K";
  std::ostream& err_;
  std::mutex mutex_;
  Deadline clock_{{}};
  double next_time_ = quiet_seconds;
  bool shown_ = false;
};

Report perform(const Request& request, std::ostream& err, const Console& console) {
  ProgressLine progress(err);
  RunControl control{.threads = static_cast<unsigned>(request.common.integer("threads")),
                     .interrupt = console.interrupt,
                     .log = [&](std::string_view line) { err << "loadline: " << line << std::endl; },
                     .spelling = as_flag};
  if (request.common.given("time-limit")) control.time_limit = request.common.number("time-limit");
  if (console.shows_progress) control.progress = [&](std::string_view line) { progress.show(line); };
  return commands::run(request.command, request.options, control);
}

Exit run_or_throw(std::span<const std::string> arguments, std::ostream& out, std::ostream& err,
                  const Console& console) {
  Exit exit = Exit::done;
  if (const auto request = parse_arguments(arguments, out)) {
    const Report report = perform(*request, err, console);
    // Under mpirun, all ranks but one have nothing to say.
    if (!report.items().empty())
      (request->common.flag("json") ? write_json : write_text)(request->prints_file ? err : out, report);
    if (report.outcome != Outcome::done) exit = report.outcome == Outcome::stopped ? Exit::stopped : Exit::disagreement;
  }
  if (!out.flush()) throw InputError("standard output cannot be written; check the pipe or the free space");
  return exit;
}

}  // namespace

int run(std::span<const std::string> arguments, std::ostream& out, std::ostream& err, const Console& console) {
  try {
    return static_cast<int>(run_or_throw(arguments, out, err, console));
  } catch (const InputError& error) {
    err << "loadline: " << error.what() << '\n';
    return static_cast<int>(Exit::bad_input);
  } catch (const std::bad_alloc&) {
    err << "loadline: the work is past the limit of the memory available; try a smaller network\n";
    return static_cast<int>(Exit::bad_input);
  } catch (const std::exception& error) {
    err << "loadline: internal fault: " << error.what() << '\n';
    return static_cast<int>(Exit::fault);
  }
}

}  // namespace loadline::cli
