#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

namespace loadline {

/// The one error for bad input. Its message names the place, the cause and the fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How a front end writes an option, with a value unless that is empty. The library's own way is ‹name=value›.
using Spelling = std::string (*)(std::string_view name, std::string_view value);

/// `text`, such as a parameter's help, with each ‹name› or ‹name=value› written by `spelling`.
std::string respell(std::string_view text, Spelling spelling);

/// How a long call may use the machine. A call that runs to its end gives the same result under any of these.
struct RunControl {
  unsigned threads = 0;                                         ///< 0 uses every core.
  double time_limit = std::numeric_limits<double>::infinity();  ///< Wall-clock seconds from the start of the call.
  const std::atomic<bool>* interrupt = nullptr;                 ///< Set it to true to stop the call early.
  std::function<void(std::string_view)> progress;               ///< Receives one-line summaries of the work so far.
  std::function<void(std::string_view)> log;                    ///< Receives a command's warnings, as they arise.
  Spelling spelling = nullptr;  ///< For the options that a command's errors, notes and pages name.
};

/// The library's version, such as "1.2.0".
std::string_view version();

}  // namespace loadline
