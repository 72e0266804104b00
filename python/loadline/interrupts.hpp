// Python runs a signal's handler only between bytecodes, so a call hears of Ctrl-C by standing in front of that
// handler. A thread for each call would need no such thing, but would double the cost of a small solve.
#pragma once

#include <pybind11/pybind11.h>

#include <array>
#include <csignal>

#include "loadline/run.hpp"

namespace loadline::python {

/// While any of these lives, SIGINT also sets its flag. Make and destroy them with the GIL held.
class InterruptListener {
 public:
  InterruptListener() : flag(flags_[signals_ % flags_.size()]) {
    ++listeners_;
    const auto handler = PyOS_getsig(SIGINT);
    if (handler == on_signal || handler == SIG_IGN || handler == SIG_DFL) return;
    next_handler_ = handler;
    PyOS_setsig(SIGINT, on_signal);
  }
  ~InterruptListener() {
    if (--listeners_ == 0 && PyOS_getsig(SIGINT) == on_signal) PyOS_setsig(SIGINT, next_handler_);
  }
  InterruptListener(const InterruptListener&) = delete;
  InterruptListener& operator=(const InterruptListener&) = delete;

  const std::atomic<bool>& flag;

 private:
  /// Calls that start after a signal get the next flag, while the stopped ones are still ending.
  static void on_signal(int signal) {
    flags_[(signals_ + 1) % flags_.size()] = false;
    flags_[signals_++ % flags_.size()] = true;
    next_handler_.load()(signal);
  }

  static inline std::array<std::atomic<bool>, 256> flags_{};
  static inline std::atomic<unsigned> signals_ = 0;
  static inline std::atomic<PyOS_sighandler_t> next_handler_ = nullptr;
  static inline std::atomic<int> listeners_ = 0;
};

[[noreturn]] inline void raise_keyboard_interrupt() {
  PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw pybind11::error_already_set();
}

/// Runs `work` without the GIL. After Ctrl-C, in any thread, it raises once the work has stopped, unless the program
/// has a handler of its own.
inline void run_interruptibly(RunControl control, const std::function<void(const RunControl&)>& work) {
  const InterruptListener listener;
  control.interrupt = &listener.flag;
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  std::exception_ptr thrown;
  // Not a guard: at exit Python ends a daemon thread inside the second call, which must not be in a destructor.
  PyThreadState* state = PyEval_SaveThread();
  try {
    work(control);
  } catch (...) {
    thrown = std::current_exception();
  }
  PyEval_RestoreThread(state);
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  if (listener.flag) {
    const auto signal = pybind11::module_::import("signal");
    if (signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"))) raise_keyboard_interrupt();
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace loadline::python
