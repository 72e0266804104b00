#include "collective/timing/timing.hpp"

#include <algorithm>

#include "collective/schedule/options.hpp"
#include "collective/timing/transport.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "routing/paths.hpp"

namespace loadline::collective {
namespace {

// Where the automatic method changes. Each of the last two keeps a call to some seconds.
constexpr std::uint64_t most_small_flits = 16;
constexpr std::uint64_t most_followed_messages = 1 << 23;
constexpr Rank most_solved_tree_ranks = 1 << 15;

TimingOptions with_modelled_routing(TimingOptions options) {
  options.routing.routing = options.routing.routing.for_lp();
  return options;
}

class Timer {
 public:
  Timer(const Job& job, const TimingOptions& options, const Deadline& deadline)
      : job_(job),
        options_(options),
        deadline_(deadline),
        asked_(options.routing.routing.algorithm()),
        model_(with_modelled_routing(options)),
        routes_({job.topology, model_.routing}),
        profiler_(job, routes_, model_, deadline) {
    // The LP's routing stands in for one that only the simulator has, but only where that one applies.
    routing::require_applicable(asked_, job.topology);
  }

  Timing time(const Schedule& schedule) {
    Timing timing{.call = schedule.call(), .method = options_.method, .steps = schedule.steps()};
    const bool is_small = count_messages(schedule, timing) <= most_small_flits * options_.flit_bytes;
    if (timing.method == Method::automatic && schedule.is_dense()) timing.method = Method::lockstep;
    if (timing.method == Method::automatic && suits_events(timing, is_small)) timing.method = Method::events;
    const bool with_lp = timing.method == Method::flows || (timing.method != Method::events && !is_small);
    Profile profile = profiler_.profile(schedule, with_lp);
    if (timing.method == Method::automatic) timing.method = method_for_large(timing, profile);
    timing.stopped = profile.stopped;
    if (!timing.stopped) find_seconds(schedule, profile, timing);
    summarise(std::move(profile.steps), timing);
    if (const auto& routes = routes_.paths().forwarding())
      std::ranges::move(routes->warnings(), std::back_inserter(timing.notes));
    if (!asked_.has_lp()) {
      timing.notes.push_back(
          fmt::format("Only the simulator has {}, so the model uses {}.", asked_.spec, asked_.stand_in->spec()));
    }
    if (options_.simulate && !timing.stopped) {
      timing.replay = replay_flits(job_, schedule, timing.messages, options_, deadline_, timing.notes);
      timing.stopped = !timing.replay->seconds;
    }
    return timing;
  }

 private:
  /// Returns the size of the largest.
  std::uint64_t count_messages(const Schedule& schedule, Timing& timing) const {
    std::uint64_t largest = 0;
    std::vector<Message> messages;
    for (const Schedule::Run& run : schedule.runs()) {
      if (deadline_.should_stop()) break;
      timing.messages += schedule.sample(run.first, messages) * run.steps;
      for (const Message& message : messages) largest = std::max(largest, message.bytes);
    }
    return largest;
  }

  static bool suits_events(const Timing& timing, bool is_small) {
    const bool is_vast_tree = timing.call.ranks > most_solved_tree_ranks && timing.messages < 2ULL * timing.call.ranks;
    return is_vast_tree || (is_small && timing.messages <= most_followed_messages);
  }

  /// Buffers matter only where channels are contended.
  Method method_for_large(const Timing& timing, const Profile& profile) const {
    if (timing.messages > most_followed_messages) return Method::lockstep;
    const routing::Paths& paths = routes_.paths();
    const bool affords_packets = profile.affordable_packets() >= fewest_packets(paths) &&
                                 (has_few_routes(paths) || routes_.can_keep(job_.terminals.size()));
    const bool has_router = paths.algorithm().has_router();
    return profile.is_contended && has_router && affords_packets ? Method::packets : Method::flows;
  }

  void find_seconds(const Schedule& schedule, const Profile& profile, Timing& timing) {
    timing.lockstep_seconds = 0;
    for (const StepTime& step : profile.steps) *timing.lockstep_seconds += step.seconds * step.run.steps;
    if (timing.method != Method::lockstep) {
      run_until_stopped(deadline_, [&] {
        const auto transport = packet_transport(job_, routes_, timing.method, profile, options_, deadline_);
        timing.seconds = run_ranks(job_, schedule, timing.messages, *transport, deadline_);
      });
      timing.stopped = !timing.seconds;
    }
    if (timing.seconds) return;
    timing.method = Method::lockstep;
    timing.seconds = timing.lockstep_seconds;
  }

  static void summarise(std::vector<StepTime> steps, Timing& timing) {
    if (steps.empty()) return;
    timing.max_link_flows = std::ranges::max(steps, {}, &StepTime::link_flows).link_flows;
    timing.bottleneck =
        std::ranges::max(steps, {}, [](const StepTime& s) { return s.seconds * s.run.steps; }).bottleneck;
    timing.step_times = std::move(steps);
  }

  const Job& job_;
  const TimingOptions& options_;
  const Deadline& deadline_;
  routing::Algorithm asked_;
  TimingOptions model_;
  PairRoutes routes_;
  Profiler profiler_;
};

}  // namespace

Comparison time_collectives(const Job& job, std::span<const Call> calls, const TimingOptions& options,
                            const RunControl& control) {
  const Deadline deadline(control);
  Timer timer(job, options, deadline);
  Comparison comparison;
  with_threads(control.threads, [&] {
    for (const Call& call : calls) {
      ensure(call.ranks == job.terminals.size(), "a collective was timed on a job of another size");
      try {
        comparison.timings.push_back(timer.time(job.schedule(call)));
      } catch (const InputError& error) {
        if (std::ranges::count(comparison.refused, error.what()) == 0) comparison.refused.emplace_back(error.what());
        continue;
      }
      comparison.stopped = comparison.timings.back().stopped;
      if (comparison.stopped) return;
    }
  });
  if (comparison.timings.empty() && !comparison.refused.empty()) throw InputError(comparison.refused.front());
  return comparison;
}

std::vector<const Timing*> fastest_by_size(std::span<const Timing> timings) {
  std::vector<const Timing*> fastest;
  for (const Timing& timing : timings) {
    if (!timing.seconds) continue;
    const auto same_size = std::ranges::find(fastest, timing.call.bytes, [](const Timing* t) { return t->call.bytes; });
    if (same_size == fastest.end()) {
      fastest.push_back(&timing);
    } else if (*timing.seconds < *(*same_size)->seconds * (1 - 1e-9)) {
      *same_size = &timing;
    }
  }
  return fastest;
}

}  // namespace loadline::collective
