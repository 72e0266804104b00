#pragma once

#include <map>

#include "collective/timing/step_loads.hpp"
#include "core/deadline.hpp"
#include "loadline/throughput_problem.hpp"

namespace loadline::collective {

/// Finds the best split of a step's traffic over a routing's paths. It keeps the LPs that it has solved, because other
/// sizes and algorithms repeat the same steps.
class StepSolver {
 public:
  struct Solution {
    FabricLoad fabric;         ///< Under the split that was found.
    double least_seconds = 0;  ///< Proved: the busiest channel is busy for at least this long under any split.
    bool stopped = false;      ///< Only `least_seconds` holds.
  };

  StepSolver(const Job& job, ThroughputOptions options, const Deadline& deadline)
      : job_(job), options_(std::move(options)), deadline_(deadline) {}

  Solution solve(std::span<const Leg> legs);
  /// A rate of 1 in the demand between ports stands for `messages` messages with `bytes` in all.
  Solution solve(const Demand& demand, double messages, double bytes);

 private:
  const Job& job_;
  ThroughputOptions options_;
  const Deadline& deadline_;
  std::optional<ThroughputProblem> problem_;  ///< Keeps its paths from one step to the next.
  std::map<std::uint64_t, Solution> solved_;  ///< By a hash of the demand, whose largest message has one byte.
};

/// Every distinct step of a schedule, with the network to itself.
struct Profile {
  std::vector<StepTime> steps;
  double message_hops = 0;    ///< The links that all messages of the schedule cross, ports included.
  bool is_contended = false;  ///< Some step has a channel that is shared or too slow, or a port that many send to.
  bool stopped = false;

  /// The packets for each message that keep `Method::packets` to a few seconds.
  double affordable_packets() const { return (1 << 24) / message_hops; }
};

/// Profiles the schedules of one job. `options` must name a routing that has an LP.
struct Profiler {
  /// Without `with_lp`, an adaptive routing counts as minimal, and each message of another takes one drawn path.
  Profile profile(const Schedule& schedule, bool with_lp);

  const Job& job;
  ThroughputOptions options;
  const Deadline& deadline;
  PairRoutes routes{{job.topology, options}};
  StepSolver solver{job, options, deadline};
  ChannelLoads channels{job};
  RankLoads ranks{job};
};

}  // namespace loadline::collective
