#include "lp/clp_run.hpp"

#include <fmt/core.h>

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>
#include <future>
#include <thread>

namespace loadline::lp {
namespace {

/// Ends CLP's run at the end of an iteration, once `should_stop` returns true.
class StopHandler : public ClpEventHandler {
 public:
  explicit StopHandler(std::function<bool()> should_stop) : should_stop_(std::move(should_stop)) {}
  int event(Event event) override { return event == endOfIteration && should_stop_() ? 0 : -1; }
  ClpEventHandler* clone() const override { return new StopHandler(*this); }

 private:
  std::function<bool()> should_stop_;
};

bool run(ClpSimplex& clp, ClpMethod method, std::function<bool()> should_stop) {
  const StopHandler handler(std::move(should_stop));
  clp.passInEventHandler(&handler);
  method == ClpMethod::dual ? clp.dual() : clp.primal(method == ClpMethod::from_values ? 1 : 0);
  return clp.isProvenOptimal();
}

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
  using namespace std::chrono_literals;
  constexpr int most_rows_of_a_quick_factorisation = 1000;
  tune(*clp);
  if (clp->numberRows() <= most_rows_of_a_quick_factorisation)
    return run(*clp, method, [&deadline] { return deadline.should_stop(); });
  // CLP cannot be stopped inside a factorisation, which can take minutes on a large basis. So it runs on a thread of
  // its own, and a stop does not wait long for it.
  const std::string progress = fmt::format("CLP: {} rows, {} columns", clp->numberRows(), clp->numberColumns());
  const auto stop = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task<bool()> solve([=] { return run(*clp, method, [stop] { return stop->load(); }); });
  std::future<bool> optimal = solve.get_future();
  std::thread(std::move(solve)).detach();
  while (optimal.wait_for(50ms) != std::future_status::ready) {
    deadline.progress(progress);
    if (!deadline.should_stop()) continue;
    *stop = true;
    optimal.wait_for(300ms);
    return false;
  }
  return optimal.get();
}

}  // namespace loadline::lp
