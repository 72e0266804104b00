#include "lp/clp_run.hpp"

#include <fmt/core.h>

#include <ClpEventHandler.hpp>
#include <ClpSimplex.hpp>
#include <algorithm>

#include "core/killable.hpp"

namespace loadline::lp {
namespace {

class StopAtDeadline : public ClpEventHandler {
 public:
  explicit StopAtDeadline(const Deadline& deadline) : deadline_(&deadline) {}
  int event(Event event) override { return event == endOfIteration && deadline_->should_stop() ? 0 : -1; }
  ClpEventHandler* clone() const override { return new StopAtDeadline(*this); }

 private:
  const Deadline* deadline_;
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

bool run_to_optimum(ClpSimplex& clp, ClpMethod method, const Deadline& deadline) {
  constexpr int most_rows_factorised_at_once = 1000;
  tune(clp);
  const StopAtDeadline handler(deadline);
  clp.passInEventHandler(&handler);
  const int rows = clp.numberRows();
  const int columns = clp.numberColumns();
  bool optimal = false;
  const auto solve = [&] {
    if (method == ClpMethod::dual) {
      clp.dual();
    } else {
      clp.primal(method == ClpMethod::from_values ? 1 : 0);
    }
    optimal = clp.isProvenOptimal();
  };
  const auto show_progress = [&] { deadline.progress(fmt::format("CLP: {} rows, {} columns", rows, columns)); };
  if (rows <= most_rows_factorised_at_once) {
    solve();
    return optimal;
  }
  // One factorisation of a large basis can take minutes, and CLP cannot leave it.
  std::vector<unsigned char> basis(rows + columns);
  std::vector<double> values(columns);
  std::vector<double> prices(rows);
  const auto solve_and_keep = [&] {
    solve();
    std::copy_n(clp.statusArray(), basis.size(), basis.begin());
    std::copy_n(clp.primalColumnSolution(), columns, values.begin());
    std::copy_n(clp.dualRowSolution(), rows, prices.begin());
  };
  const std::span<std::byte> results[] = {
      std::as_writable_bytes(std::span(&optimal, 1)), std::as_writable_bytes(std::span(basis)),
      std::as_writable_bytes(std::span(values)), std::as_writable_bytes(std::span(prices))};
  if (!run_killable(solve_and_keep, results, deadline, show_progress)) return false;
  clp.copyinStatus(basis.data());
  std::ranges::copy(values, clp.primalColumnSolution());
  std::ranges::copy(prices, clp.dualRowSolution());
  return optimal;
}

}  // namespace loadline::lp
