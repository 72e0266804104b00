#include "lp/clp_run.hpp"

#include <fmt/core.h>

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>
#include <future>
#include <thread>

namespace loadline::lp {
namespace {

class StopOnFlag : public ClpEventHandler {
 public:
  explicit StopOnFlag(std::shared_ptr<const std::atomic<bool>> flag) : flag_(std::move(flag)) {}
  int event(Event event) override { return event == endOfIteration && *flag_ ? 0 : -1; }
  ClpEventHandler* clone() const override { return new StopOnFlag(*this); }

 private:
  std::shared_ptr<const std::atomic<bool>> flag_;
};

void tune(ClpSimplex& clp) {
  clp.setPrimalTolerance(clp_tolerance);
  clp.setDualTolerance(clp_tolerance);
  clp.scaling(0);  // The rows and columns are scaled already.
  clp.setPerturbation(50);
  // The basis is dense, so factorising it costs as much as hundreds of pivots.
  clp.setFactorizationFrequency(1000);
  constexpr unsigned keep_recent_factorisation = 2048;
  clp.setSpecialOptions(clp.specialOptions() | keep_recent_factorisation);
}

}  // namespace

bool run_to_optimum(const std::shared_ptr<ClpSimplex>& clp, ClpMethod method, const Deadline& deadline) {
  tune(*clp);
  const auto stop = std::make_shared<std::atomic<bool>>(false);
  const StopOnFlag handler(stop);
  clp->passInEventHandler(&handler);
  const std::string line = fmt::format("CLP: {} rows, {} columns", clp->numberRows(), clp->numberColumns());
  const bool is_instant = clp->numberRows() + clp->numberColumns() < 1000;
  std::packaged_task<bool()> solve([clp, method] {
    if (method == ClpMethod::dual) {
      clp->dual();
    } else {
      clp->primal(method == ClpMethod::from_values ? 1 : 0);
    }
    return clp->isProvenOptimal();
  });
  std::future<bool> optimal = solve.get_future();
  if (is_instant) {
    solve();
    return optimal.get();
  }
  // One factorisation can take minutes and cannot be cancelled, so a stop leaves CLP to end on a thread of its own.
  std::thread(std::move(solve)).detach();
  while (optimal.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    deadline.progress(line);
    if (deadline.should_stop()) {
      *stop = true;
      optimal.wait_for(std::chrono::milliseconds(200));
      return false;
    }
  }
  return optimal.get();
}

}  // namespace loadline::lp
