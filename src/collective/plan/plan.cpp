#include "collective/plan/plan.hpp"

#include <algorithm>

#include "collective/plan/exchange.hpp"
#include "collective/timing/transport.hpp"
#include "core/parallel.hpp"

namespace loadline::collective {
namespace {

/// The least time in which the channels of any routing can carry a step, by counting alone. All bytes must cross at
/// least the channels of a shortest path, and each router, and each group of a dragonfly, must send and receive its
/// own.
double counting_bound(const Job& job, const Exchange::NumberedStep& step, std::span<const routing::Path> shortest) {
  double byte_hops = 0;
  double capacity = 0;
  for (std::size_t leg = 0; leg < step.legs.size(); ++leg)
    byte_hops += step.legs[leg].bytes * shortest[step.pair_of[leg]].size();
  for (ChannelId id = 0; id < job.topology.channels().size(); ++id) capacity += job.channel_rate(id);
  double seconds = byte_hops > 0 ? byte_hops / capacity : 0;
  for (const RouterId size : {1U, std::max(1U, job.topology.parts().group_size)}) {
    // Entry 2i is for what leaves part i, and entry 2i + 1 for what enters it.
    const auto add = [&](std::vector<double>& sums, RouterId from, RouterId to, double amount) {
      if (from / size == to / size) return;
      sums[from / size * 2] += amount;
      sums[to / size * 2 + 1] += amount;
    };
    std::vector<double> bytes(std::size_t{2} * job.topology.routers());
    std::vector<double> rates(bytes.size());
    for (const Leg& leg : step.legs) add(bytes, job.router(leg.from), job.router(leg.to), leg.bytes);
    for (const Channel& channel : job.topology.channels())
      add(rates, channel.from, channel.to, channel.capacity * job.costs.bandwidth);
    for (std::size_t cut = 0; cut < bytes.size(); ++cut)
      seconds = std::max(seconds, bytes[cut] > 0 ? bytes[cut] / rates[cut] : 0);
  }
  return seconds;
}

class Planner {
 public:
  Planner(const Job& job, const Schedule& schedule, const PlanOptions& options, const Deadline& deadline)
      : job_(job),
        schedule_(schedule),
        options_(options),
        deadline_(deadline),
        exchange_(job, schedule),
        tiers_(job.topology) {}

  Plan plan() {
    Plan plan{.call = schedule_.call(), .steps = schedule_.steps(), .pairs = exchange_.pairs};
    add_baselines(plan);
    deadline_.progress("planning routes");
    plan.routes.push_back(best_routes(plan.routes));
    deadline_.progress("finding the bound");
    plan.bound_seconds = bound(plan);
    if (options_.simulate) replay(plan);
    plan.stopped = deadline_.should_stop();
    return plan;
  }

 private:
  double search_work() const { return static_cast<double>(exchange_.pairs.size()) * job_.topology.channels().size(); }

  void add_baselines(Plan& plan) {
    // The greedy method may search much of the network for each pair.
    constexpr double most_greedy_work = 1e10;
    const auto add = [&](const char* name, std::vector<routing::Path> paths) {
      plan.routes.push_back(evaluate(job_, exchange_, name, std::move(paths)));
    };
    add("static", forwarded_paths(job_, exchange_, *routing::digit_forwarding(job_.topology)));
    add("ecmp", forwarded_paths(job_, exchange_, *routing::hashed_forwarding(job_.topology, options_.routing.seed)));
    if (search_work() > most_greedy_work) {
      plan.notes.emplace_back("The greedy method is left out: pairs times channels is past its limit of 1e10.");
      return;
    }
    deadline_.progress("finding the greedy routes");
    if (auto paths = greedy_paths(job_, exchange_, deadline_)) add("greedy", std::move(*paths));
  }

  FixedRoutes best_routes(const std::vector<FixedRoutes>& baselines) {
    std::vector<routing::Path> coloured = baselines.front().paths;
    colour_paths(job_, exchange_, tiers_, coloured);
    FixedRoutes best = improve(evaluate(job_, exchange_, "", std::move(coloured)));
    const FixedRoutes& fastest_baseline = *std::ranges::min_element(baselines, {}, &FixedRoutes::seconds);
    if (fastest_baseline.seconds < best.seconds) best = improve(fastest_baseline);
    best.name = "planned";
    return best;
  }

  FixedRoutes improve(FixedRoutes start) {
    return improved(job_, exchange_, tiers_, std::move(start), options_.routing.seed, deadline_);
  }

  double bound(Plan& plan) const {
    // Past this, the LPs over all paths take far longer than the plan. On a tree they stay quick.
    constexpr double most_lp_work = 5e7;
    const bool solves =
        options_.always_solves_bound || !job_.topology.parts().levels.empty() || search_work() <= most_lp_work;
    if (!solves) {
      plan.notes.emplace_back(
          "At this size the bound only counts hops and the links of each router; give a ‹gap› to tighten it with the "
          "LP.");
    }
    const std::vector<routing::Path>& shortest = plan.routes.front().paths;
    StepSolver solver(job_, {.routing = Routing::optimal, .gap = options_.routing.gap}, deadline_);
    RankLoads ranks(job_);
    double seconds = 0;
    for (std::size_t index = 0; index < exchange_.steps.size(); ++index) {
      const Exchange::NumberedStep& step = exchange_.steps[index];
      FabricLoad fabric;
      for (const std::uint32_t pair : step.pair_of) fabric.hops = std::max<double>(fabric.hops, shortest[pair].size());
      ranks.assign(step);
      // Where the plan does as well as a fabric with no limit would, the LP has nothing to add.
      const bool reached =
          plan.planned().step_times[index].seconds <= ranks.time(step.run, fabric).seconds * (1 + 1e-9);
      if (!reached && !deadline_.should_stop())
        fabric.seconds = solves ? solver.solve(step.legs).least_seconds : counting_bound(job_, step, shortest);
      seconds += ranks.time(step.run, fabric).seconds * step.run.steps;
    }
    return seconds;
  }

  void replay(Plan& plan) const {
    std::uint64_t messages = 0;
    for (const Exchange::NumberedStep& step : exchange_.steps) messages += step.messages.size() * step.run.steps;
    for (FixedRoutes& routes : plan.routes) {
      GivenRoutes given{[&](TerminalId source, TerminalId destination) -> const routing::Path& {
        return plan.path(routes, {source, destination});
      }};
      for (const routing::Path& path : routes.paths)
        given.longest = std::max<std::uint32_t>(given.longest, path.size());
      routes.replay = replay_flits(job_, schedule_, messages, options_, deadline_, plan.notes, given);
    }
  }

  const Job& job_;
  const Schedule& schedule_;
  const PlanOptions& options_;
  const Deadline& deadline_;
  Exchange exchange_;
  Tiers tiers_;
};

}  // namespace

const routing::Path& Plan::path(const FixedRoutes& fixed, Pair pair) const {
  return fixed.paths[std::ranges::lower_bound(pairs, pair) - pairs.begin()];
}

Plan plan_routes(const Job& job, const Call& call, const PlanOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  const Schedule schedule = job.schedule(call);
  Plan plan;
  with_threads(control.threads, [&] { plan = Planner(job, schedule, options, deadline).plan(); });
  return plan;
}

}  // namespace loadline::collective
