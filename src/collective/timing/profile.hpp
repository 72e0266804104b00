#pragma once

#include <map>

#include "collective/timing/step_loads.hpp"
#include "core/deadline.hpp"

namespace loadline::collective {

/// How the messages of a step move when the LP, and not their minimal paths, says where they go.
struct Pace {
  double rate = 0;  ///< The most bytes a second that the fabric lets one sender send.
  double hops = 0;  ///< The mean.
};

/// How many packets `Method::packets` cuts a message into: enough to spread evenly, and few enough to be quick.
inline std::uint32_t packets_of(std::uint64_t bytes, std::uint32_t flit_bytes) {
  constexpr std::uint64_t flits_each = 32;
  constexpr std::uint64_t fewest = 32;
  constexpr std::uint64_t most = 256;
  const std::uint64_t flits = std::max<std::uint64_t>(1, bytes / flit_bytes);
  return std::min(flits, std::clamp(flits / flits_each, fewest, most));
}

/// Every distinct step of a schedule, with the network to itself.
struct Profile {
  std::vector<StepTime> steps;
  std::vector<std::optional<Pace>> paces;  ///< For each of `steps`.
  double crossings = 0;                    ///< Over every message of the schedule: the work to follow them all.
  double packet_hops = 0;                  ///< The same for their packets.
  bool is_contended = false;               ///< On minimal paths, some step has a channel that is shared or too slow.
  bool stopped = false;
};

/// Keeps the LPs that it has solved, because other sizes and algorithms repeat the same steps.
class Profiler {
 public:
  Profiler(const Job& job, PairRoutes& routes, const TimingOptions& options, const Deadline& deadline)
      : job_(job),
        routes_(routes),
        options_(options.routing),
        flit_bytes_(options.flit_bytes),
        deadline_(deadline),
        channels_(job),
        ranks_(job) {}

  /// Without `with_lp`, an adaptive routing counts as minimal, and each message of another takes one drawn path.
  Profile profile(const Schedule& schedule, bool with_lp);

 private:
  /// For a step whose largest message has one byte.
  struct Solution {
    FabricLoad fabric;
    Pace pace;
  };
  std::optional<FabricLoad> follow(std::span<const Message> messages, const Schedule::Run& run, bool draws,
                                   Profile& profile);
  std::optional<Solution> solve(std::span<const Message> messages, std::uint64_t largest_bytes);

  const Job& job_;
  PairRoutes& routes_;
  const ThroughputOptions& options_;
  std::uint32_t flit_bytes_;
  const Deadline& deadline_;
  ChannelLoads channels_;
  RankLoads ranks_;
  std::map<std::uint64_t, Solution> solved_;  ///< By a hash of the demand.
};

}  // namespace loadline::collective
