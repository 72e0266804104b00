#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "loadline/throughput.hpp"

namespace loadline {

/// What one call of `ThroughputProblem::solve` needs to find out.
struct SolveRequest {
  std::optional<double> gap;  ///< Replaces the gap of the problem's options.
  /// The solve ends, with `Termination::threshold`, once the fabric's throughput is proved to be above the first of
  /// these or below the second. Its bounds may then be far apart.
  double stop_if_above = std::numeric_limits<double>::infinity();
  double stop_if_below = 0;
  bool bounds_only = false;  ///< Ignore the options `fewest_hops` and `keep_splits`.
};

/// A throughput problem that can be changed and solved again. It keeps its paths, its tables and its last solution, and
/// starts each solve from that solution (a warm start), so a small change costs a fraction of the first solve.
///
/// Channels always have the ids of the network that the constructor was given, also in a result's `loads`, `prices`
/// and `bottlenecks`, where a failed channel has no load and no price. Only `splits` uses the ids of `network()`.
///
/// One thread may use an object at a time. A copy shares the paths, starts from the same solution, and may be used on
/// another thread.
class ThroughputProblem {
 public:
  /// Throws InputError if the options do not describe an LP.
  ThroughputProblem(Topology network, Demand demand, const ThroughputOptions& options = {});
  ThroughputProblem(const ThroughputProblem& other);
  ThroughputProblem(ThroughputProblem&& other) noexcept;
  ThroughputProblem& operator=(ThroughputProblem other) noexcept;
  ~ThroughputProblem();

  /// The network with the present capacities, and without the failed channels.
  Topology network() const;
  const Demand& demand() const;
  double capacity(ChannelId channel) const;

  /// Changes one direction of a link. The paths stay as they are. This and the next two throw InputError for an id that
  /// is out of range, and this for a capacity that is not positive and finite.
  void set_capacity(ChannelId channel, double capacity);
  /// Fails the links of these channels, in both directions. The paths change as under the key `remove-links`.
  void fail(std::span<const ChannelId> channels);
  /// Fails every link of a router.
  void fail_router(RouterId router);
  /// Restores the links of these channels.
  void restore(std::span<const ChannelId> channels);
  /// Restores every link. The next solve starts from the last solution that had no failures, so the trials of a loop
  /// that fails, solves and restores do not affect each other.
  void restore();
  void set_demand(Demand demand);

  /// Throws InputError as `solve_throughput` does, for example if failures have cut some traffic off. The object can
  /// still be used after that, and after a solve that was stopped.
  Throughput solve(const SolveRequest& request = {}, const RunControl& control = {});
  /// The upper bound on the fabric's throughput that `prices` prove for the problem as it is now, without a solve. Any
  /// non-negative price for each channel will do, such as an earlier result's. It is infinite if they prove nothing.
  double bound(std::span<const double> prices);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace loadline
