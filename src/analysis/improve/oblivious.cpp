#include "analysis/improve/oblivious.hpp"

#include <fmt/core.h>

#include "analysis/improve/search.hpp"

namespace loadline::analysis {

BestOblivious best_oblivious(ObliviousLp& lp, ObliviousRouting known, double most_stretch, double gap,
                             const Deadline& deadline) {
  constexpr double little_work = 2e8;  // Updates of a flow variable.
  BestOblivious best{std::move(known)};
  gap = std::max(gap, 1e-6);
  // Steps until `review`, which is given a routing, a bound and the gap to reach, returns true. The least stretch can
  // rise steeply with the throughput, so the gap starts as `fine_gap` and widens as the work grows.
  const auto solve = [&](double fine_gap, const auto& review) {
    for (std::size_t steps = 0; !best.stopped;) {
      for (const std::size_t end = steps + 100 + steps / 8; steps < end && !deadline.should_stop(); ++steps) lp.step();
      const double work = static_cast<double>(steps) * static_cast<double>(lp.flow_variables() + 500) / little_work;
      const double aim = std::min(gap, work < 1 ? fine_gap : work < 3 ? 5e-5 : gap);
      bool is_done = false;
      finish([&] { is_done = review(lp.routing(), lp.bound(), aim); });
      if (is_done) return;
      best.stopped = deadline.should_stop();
      deadline.progress(fmt::format("step {}: the worst case is between {:.5g} and {:.5g}, at a stretch of {:.5g}",
                                    steps, best.routing.throughput, best.upper_bound, best.routing.stretch));
    }
  };
  lp.maximise_throughput(most_stretch);
  solve(2e-8, [&](ObliviousRouting found, const TradeOffBound& bound, double aim) {
    const double least = bound.least - (bound.per_stretch > 0 ? bound.per_stretch * most_stretch : 0);
    if (least > 0) best.upper_bound = std::min(best.upper_bound, bound.per_load / least);
    if (found.throughput > best.routing.throughput) best.routing = std::move(found);
    return best.upper_bound <= best.routing.throughput * (1 + aim / 2);
  });
  const double reached = best.routing.throughput;
  double least_stretch = 1;
  lp.minimise_stretch(reached);
  solve(1e-6, [&](ObliviousRouting found, const TradeOffBound& bound, double aim) {
    if (found.throughput * (1 + aim / 2) >= reached && found.stretch < best.routing.stretch)
      best.routing = std::move(found);
    least_stretch = std::max(least_stretch, (bound.least - bound.per_load / reached) / bound.per_stretch);
    return best.routing.stretch <= least_stretch * (1 + aim);
  });
  return best;
}

}  // namespace loadline::analysis
