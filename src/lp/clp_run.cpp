#include "lp/clp_run.hpp"

#include <fmt/core.h>

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>
#include <future>
#include <thread>

namespace loadline::lp {
namespace {

/// Ends CLP's run at the end of an iteration, once the flag is set.
class StopOnRequest : public ClpEventHandler {
 public:
  int event(Event event) override { return event == endOfIteration && *requested ? 0 : -1; }
  ClpEventHandler* clone() const override { return new StopOnRequest(*this); }

  std::shared_ptr<std::atomic<bool>> requested = std::make_shared<std::atomic<bool>>(false);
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

// CLP cannot be stopped inside a factorisation, which can take minutes on a large basis. So it runs on a thread of its
// own, and a stop does not wait long for it.
bool run_to_optimum(const std::shared_ptr<ClpSimplex>& clp, ClpMethod method, const Deadline& deadline) {
  using namespace std::chrono_literals;
  tune(*clp);
  const StopOnRequest stop;
  clp->passInEventHandler(&stop);
  const std::string progress = fmt::format("CLP: {} rows, {} columns", clp->numberRows(), clp->numberColumns());
  std::packaged_task<bool()> solve([clp, method] {
    method == ClpMethod::dual ? clp->dual() : clp->primal(method == ClpMethod::from_values ? 1 : 0);
    return clp->isProvenOptimal();
  });
  std::future<bool> optimal = solve.get_future();
  std::thread(std::move(solve)).detach();
  while (optimal.wait_for(50ms) != std::future_status::ready) {
    deadline.progress(progress);
    if (!deadline.should_stop()) continue;
    *stop.requested = true;
    optimal.wait_for(300ms);
    return false;
  }
  return optimal.get();
}

}  // namespace loadline::lp
