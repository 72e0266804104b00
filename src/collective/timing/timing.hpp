#pragma once

#include "collective/timing/job.hpp"
#include "core/deadline.hpp"
#include "loadline/simulate.hpp"
#include "loadline/throughput.hpp"

namespace loadline::collective {

enum class Method { automatic, events, packets, flows, lockstep };

inline constexpr Choice<Method> method_choices[] = {
    {"auto", Method::automatic, "by the messages' size, number and contention"},
    {"events", Method::events, "each message takes one drawn route, whole, and queues at each link"},
    {"packets", Method::packets, "each message is cut into packets, and a full buffer holds back those behind it"},
    {"flows", Method::flows, "each message moves whole, at the rate that the busiest channel of its step allows"},
    {"lockstep", Method::lockstep, "each step runs alone, and lasts as long as its busiest link or rank"},
};

struct TimingOptions {
  ThroughputOptions routing;  ///< The routing, the seed, and how the LP of a contended step is solved.
  Method method = Method::automatic;
  /// If set, the schedule is also replayed in the flit-level core. Its routing, seed and link latencies are replaced.
  std::optional<SimulationOptions> simulate;
  std::uint32_t flit_bytes = 64;
};

/// What takes the largest share of a step.
struct Bottleneck {
  enum class Kind { latency, processor, injection, ejection, channel };
  Kind kind = Kind::latency;
  std::uint32_t id = 0;  ///< A rank, a port or a channel.
};

std::string bottleneck_text(const Job& job, const Bottleneck& bottleneck);

/// One step, or each of a run of steps that are alike, with the network to itself.
struct StepTime {
  Schedule::Run run;
  std::uint64_t messages = 0;
  std::uint64_t largest_bytes = 0;
  /// The most messages on one channel. One that spreads over several routes counts by its share on each.
  double link_flows = 0;
  double seconds = 0;
  Bottleneck bottleneck;
  double slowdown = 1;  ///< How many times as long as the busiest port the busiest channel takes, if it takes longer.
  double hops = 0;      ///< Of the longest path.
};

struct Replay {
  std::optional<double> seconds;  ///< Empty if it was stopped, or not asked for.
  std::uint64_t flit_hops = 0;
};

struct Timing {
  Call call;
  Method method = Method::automatic;       ///< The one that gave `seconds`.
  bool stopped = false;                    ///< A limit came first, and what follows is what was established.
  std::optional<double> seconds;           ///< Until the last rank is done, if all start together.
  std::optional<double> lockstep_seconds;  ///< The sum of `step_times`, if all were found.
  std::uint64_t steps = 0;
  std::uint64_t messages = 0;
  std::vector<StepTime> step_times;
  double max_link_flows = 0;
  Bottleneck bottleneck;  ///< Of the run of steps that takes longest.
  Replay replay;
};

/// Times each call, which must have as many ranks as the job, in order. After a stop, later calls are missing. A call
/// that is past a size limit is left out, and `notes` says why. Throws InputError if the routing does not apply, or if
/// every call is left out.
std::vector<Timing> time_collectives(const Job& job, std::span<const Call> calls, const TimingOptions& options,
                                     const Deadline& deadline, std::vector<std::string>& notes);

}  // namespace loadline::collective
