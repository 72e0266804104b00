#pragma once

#include "collective/timing/timing.hpp"
#include "routing/paths.hpp"

namespace loadline::collective {

/// Two ports.
struct Pair {
  TerminalId source = 0;
  TerminalId destination = 0;
  auto operator<=>(const Pair&) const = default;
};

/// One path for each pair, kept through all the steps.
struct FixedRoutes {
  std::string name;  ///< "static", "ecmp", "greedy" or "planned".
  std::vector<routing::Path> paths;
  double seconds = 0;  ///< With the steps in lockstep.
  double max_link_flows = 0;
  std::vector<StepTime> step_times;
  Replay replay;
};

struct Plan {
  Call call;
  std::uint64_t steps = 0;
  bool stopped = false;     ///< A limit came first: the routes are the best found so far, and the bound still holds.
  std::vector<Pair> pairs;  ///< Those that communicate, ascending.
  std::vector<FixedRoutes> routes;  ///< The static ones come first, and the planned ones, which no other beats, last.
  /// No routing takes less in lockstep, even one that splits messages over all paths.
  double bound_seconds = 0;
  std::vector<std::string> notes;

  const FixedRoutes& planned() const { return routes.back(); }
  const routing::Path& path(const FixedRoutes& fixed, Pair pair) const;
};

/// A plan reads the seed, the LP's gap and what concerns the replay.
struct PlanOptions : TimingOptions {
  bool always_solves_bound = false;  ///< Otherwise a large plan gets a weaker bound, which needs no LP.
};

/// Throws InputError if the schedule is past the size limit. A limit in `control` is no error.
Plan plan_routes(const Job& job, const Call& call, const PlanOptions& options, const RunControl& control = {});

}  // namespace loadline::collective
