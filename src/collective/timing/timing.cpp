#include "collective/timing/timing.hpp"

#include <algorithm>

#include "collective/timing/transport.hpp"
#include "core/error.hpp"

namespace loadline::collective {
namespace {

// Where the automatic method changes. Each of the last two keeps a call to some seconds.
constexpr std::uint64_t most_small_flits = 16;
constexpr std::uint64_t most_followed_messages = 1 << 23;
constexpr Rank most_solved_tree_ranks = 1 << 15;

bool suits_events(const Timing& timing, bool is_small) {
  const bool is_vast_tree = timing.call.ranks > most_solved_tree_ranks && timing.messages < 2ULL * timing.call.ranks;
  return is_vast_tree || (is_small && timing.messages <= most_followed_messages);
}

/// Buffers matter only where channels are contended.
Method method_for_large(const Timing& timing, const Profile& profile, const PairRoutes& routes) {
  if (timing.messages > most_followed_messages) return Method::lockstep;
  const routing::Paths& paths = routes.paths();
  const bool affords_packets = profile.affordable_packets() >= fewest_packets(paths) &&
                               (has_few_routes(paths) || routes.can_keep(timing.call.ranks));
  return profile.is_contended && paths.algorithm().has_router() && affords_packets ? Method::packets : Method::flows;
}

Timing time_schedule(const Schedule& schedule, Profiler& profiler, const TimingOptions& options) {
  const Deadline& deadline = profiler.deadline;
  Timing timing{.call = schedule.call(), .method = options.method, .steps = schedule.steps()};
  bool is_small = true;
  std::vector<Message> messages;
  for (const Schedule::Run& run : schedule.runs()) {
    if (deadline.should_stop()) break;
    timing.messages += schedule.sample(run.first, messages) * run.steps;
    for (const Message& message : messages) is_small &= message.bytes <= most_small_flits * options.flit_bytes;
  }
  if (timing.method == Method::automatic && schedule.is_dense()) timing.method = Method::lockstep;
  if (timing.method == Method::automatic && suits_events(timing, is_small)) timing.method = Method::events;
  const Profile profile =
      profiler.profile(schedule, timing.method == Method::flows || (timing.method != Method::events && !is_small));
  if (timing.method == Method::automatic) timing.method = method_for_large(timing, profile, profiler.routes);

  double lockstep_seconds = 0;
  double longest_run = -1;
  for (const StepTime& step : timing.step_times = profile.steps) {
    const double seconds = step.seconds * step.run.steps;
    lockstep_seconds += seconds;
    timing.max_link_flows = std::max(timing.max_link_flows, step.link_flows);
    if (seconds > longest_run) std::tie(longest_run, timing.bottleneck) = std::pair(seconds, step.bottleneck);
  }
  timing.stopped = profile.stopped;
  if (timing.stopped) return timing;
  timing.lockstep_seconds = lockstep_seconds;
  if (timing.method != Method::lockstep) {
    run_until_stopped(deadline, [&] {
      const auto transport = packet_transport(profiler.job, profiler.routes, timing.method, profile, options, deadline);
      timing.seconds = run_ranks(profiler.job, schedule, timing.messages, *transport, deadline);
    });
    timing.stopped = !timing.seconds;
  }
  if (!timing.seconds) timing.method = Method::lockstep;
  timing.seconds = timing.seconds.value_or(lockstep_seconds);
  return timing;
}

}  // namespace

std::vector<Timing> time_collectives(const Job& job, std::span<const Call> calls, const TimingOptions& options,
                                     const Deadline& deadline, std::vector<std::string>& notes) {
  const routing::Algorithm& asked = options.routing.routing.algorithm();
  ThroughputOptions modelled = options.routing;
  modelled.routing = modelled.routing.for_lp();
  Profiler profiler{job, modelled, deadline};
  // The LP's routing stands in for one that only the simulator has, but only where that one applies.
  routing::require_applicable(asked, job.topology);
  std::vector<Timing> timings;
  std::vector<std::string> refusals;
  for (const Call& call : calls) {
    if (!timings.empty() && timings.back().stopped) break;
    ensure(call.ranks == job.terminals.size(), "a collective was timed on a job of another size");
    try {
      const Schedule schedule = job.schedule(call);
      Timing timing = time_schedule(schedule, profiler, options);
      if (options.simulate && !timing.stopped) {
        timing.replay = replay_flits(job, schedule, timing.messages, options, deadline, notes);
        timing.stopped = !timing.replay.seconds;
      }
      timings.push_back(std::move(timing));
    } catch (const InputError& error) {
      if (std::ranges::count(refusals, error.what()) == 0) refusals.emplace_back(error.what());
    }
  }
  if (timings.empty()) throw InputError(refusals.at(0));
  if (const auto& routes = profiler.routes.paths().forwarding())
    std::ranges::move(routes->warnings(), std::back_inserter(notes));
  if (!asked.has_lp())
    notes.push_back(
        fmt::format("Only the simulator has {}, so the model uses {}.", asked.spec, asked.stand_in->spec()));
  for (const std::string& reason : refusals) notes.push_back("Left out: " + reason + ".");
  return timings;
}

}  // namespace loadline::collective
