#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "core/deadline.hpp"
#include "study/store/folder.hpp"

namespace loadline::study {

/// Takes a finished record, if there is one, and gives the next to work on, if there is one.
using Exchange = std::function<std::optional<Record>(const std::optional<Record>& finished)>;

/// Hands out cases to whichever thread or rank is free, and stores what comes back.
class Dispatcher {
 public:
  /// The cases and `deadline` must outlive this.
  Dispatcher(std::vector<const Case*> cases, std::optional<double> time_limit, Journal journal,
             const Deadline& deadline)
      : cases_(std::move(cases)), time_limit_(time_limit), journal_(std::move(journal)), deadline_(deadline) {}

  /// An `Exchange`, for any thread. It gives no more once the run must stop or a result could not be stored.
  std::optional<Record> exchange(const std::optional<Record>& finished);
  /// Returns how many results were stored. Throws InputError if one could not be.
  std::size_t finish();

 private:
  void store(const Record& record);

  std::vector<const Case*> cases_;
  std::optional<double> time_limit_;
  Journal journal_;
  const Deadline& deadline_;
  Deadline since_start_{{}};
  std::mutex mutex_;
  std::size_t handed_out_ = 0;
  std::size_t stored_ = 0;
  std::size_t not_ok_ = 0;
  std::exception_ptr error_;
};

/// Runs the cases that `exchange` gives, one on each thread, until it gives no more. `processes` share this machine.
void work_through(const Exchange& exchange, const std::string& study_folder, const Deadline& deadline,
                  unsigned processes);

}  // namespace loadline::study
