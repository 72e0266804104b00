#include "study/running/dispatcher.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "study/running/evaluator.hpp"

namespace loadline::study {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void Dispatcher::store(const Record& record) {
  journal_.append(record);
  ++stored_;
  if (record.status != Status::ok) ++not_ok_;
  const double left = since_start_.elapsed() / stored_ * (cases_.size() - stored_);
  deadline_.progress(fmt::format("{} of {} cases, {} failed or timed out, about {} left", stored_, cases_.size(),
                                 not_ok_, duration_text(left)));
}

std::optional<Record> Dispatcher::exchange(const std::optional<Record>& finished) {
  const std::scoped_lock lock(mutex_);
  if (error_) return std::nullopt;
  try {
    if (finished) store(*finished);
    if (handed_out_ == cases_.size() || deadline_.should_stop()) return std::nullopt;
    Record begun{.subject = *cases_[handed_out_++], .time_limit = time_limit_};
    journal_.append(begun);  // If the case kills the process, this line tells the next run to leave it for last.
    return begun;
  } catch (...) {
    error_ = std::current_exception();
    return std::nullopt;
  }
}

std::size_t Dispatcher::finish() {
  if (error_) std::rethrow_exception(error_);
  journal_.flush();
  return stored_;
}

void work_through(const Exchange& exchange, const std::string& study_folder, const Deadline& deadline,
                  unsigned processes) {
  constexpr double usable_share = 0.8;
  const unsigned threads = std::clamp(std::thread::hardware_concurrency() / processes, 1U, thread_count());
  Evaluator evaluator(study_folder, deadline, threads, usable_share * available_memory() / processes);
  // A thread that finds no case left goes on to help inside the others' solves.
  with_threads(threads, [&] {
    parallel_for(threads, [&](std::size_t /*lane*/) {
      for (auto next = exchange(std::nullopt); next; next = exchange(next)) {
        next = evaluator.evaluate(std::move(*next));
        if (next->status == Status::pending) return;
      }
    });
  });
}

}  // namespace loadline::study
