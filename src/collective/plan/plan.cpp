#include "collective/plan/plan.hpp"

#include <algorithm>

#include "collective/plan/exchange.hpp"
#include "collective/timing/transport.hpp"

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

double search_work(const Job& job, const Exchange& exchange) {
  return static_cast<double>(exchange.pairs.size()) * job.topology.channels().size();
}

double bound_of(Plan& plan, const Job& job, const Exchange& exchange, const PlanOptions& options,
                const Deadline& deadline) {
  // Past this, the LPs over all paths take far longer than the plan. On a tree they stay quick.
  constexpr double most_lp_work = 5e7;
  const bool solves =
      options.always_solves_bound || !job.topology.parts().levels.empty() || search_work(job, exchange) <= most_lp_work;
  if (!solves) {
    plan.notes.emplace_back(
        "At this size the bound only counts hops and the links of each router; give a ‹gap› to tighten it with the "
        "LP.");
  }
  const std::vector<routing::Path>& shortest = plan.routes.front().paths;
  StepSolver solver(job, {.routing = Routing::optimal, .gap = options.routing.gap}, deadline);
  RankLoads ranks(job);
  double seconds = 0;
  for (std::size_t index = 0; const Exchange::NumberedStep& step : exchange.steps) {
    FabricLoad fabric;
    for (const std::uint32_t pair : step.pair_of) fabric.hops = std::max<double>(fabric.hops, shortest[pair].size());
    ranks.assign(step);
    // Where the plan does as well as a fabric with no limit would, the LP has nothing to add.
    const bool reached =
        plan.planned().step_times[index++].seconds <= ranks.time(step.run, fabric).seconds * (1 + 1e-9);
    if (!reached && !deadline.should_stop())
      fabric.seconds = solves ? solver.solve(step.legs).least_seconds : counting_bound(job, step, shortest);
    seconds += ranks.time(step.run, fabric).seconds * step.run.steps;
  }
  return seconds;
}

void add_baselines(Plan& plan, const Job& job, const Exchange& exchange, std::uint64_t seed, const Deadline& deadline) {
  // The greedy method may search much of the network for each pair.
  constexpr double most_greedy_work = 1e10;
  const auto add = [&](const char* name, std::vector<routing::Path> paths) {
    plan.routes.push_back(evaluate(job, exchange, name, std::move(paths)));
  };
  add("static", forwarded_paths(job, exchange, *routing::digit_forwarding(job.topology)));
  add("ecmp", forwarded_paths(job, exchange, *routing::hashed_forwarding(job.topology, seed)));
  deadline.progress("finding the greedy routes");
  if (search_work(job, exchange) > most_greedy_work) {
    plan.notes.emplace_back("The greedy method is left out: pairs times channels is past its limit of 1e10.");
  } else if (auto paths = greedy_paths(job, exchange, deadline)) {
    add("greedy", std::move(*paths));
  }
}

}  // namespace

const routing::Path& Plan::path(const FixedRoutes& fixed, Pair pair) const {
  return fixed.paths[std::ranges::lower_bound(pairs, pair) - pairs.begin()];
}

Plan plan_routes(const Job& job, const Call& call, const PlanOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  const Schedule schedule = job.schedule(call);
  const Exchange exchange(job, schedule);
  const std::uint64_t seed = options.routing.seed;
  Plan plan{.call = schedule.call(), .steps = schedule.steps(), .pairs = exchange.pairs};
  add_baselines(plan, job, exchange, seed, deadline);

  deadline.progress("planning routes");
  std::vector<routing::Path> coloured = plan.routes.front().paths;
  colour_paths(job, exchange, coloured);
  PairRoutes shortest({job.topology, Routing::min, MinimalSet::shortest});
  FixedRoutes best =
      improved(job, exchange, shortest, evaluate(job, exchange, "", std::move(coloured)), seed, deadline);
  const FixedRoutes& baseline = *std::ranges::min_element(plan.routes, {}, &FixedRoutes::seconds);
  if (baseline.seconds < best.seconds) best = improved(job, exchange, shortest, baseline, seed, deadline);
  plan.routes.emplace_back(std::move(best)).name = "planned";

  deadline.progress("finding the bound");
  plan.bound_seconds = bound_of(plan, job, exchange, options, deadline);
  std::uint64_t messages = 0;
  for (const Exchange::NumberedStep& step : exchange.steps) messages += step.messages.size() * step.run.steps;
  for (FixedRoutes& routes : options.simulate ? plan.routes : std::span<FixedRoutes>()) {
    GivenRoutes given{[&](TerminalId from, TerminalId to) -> const routing::Path& {
      return plan.path(routes, {from, to});
    }};
    for (const routing::Path& path : routes.paths) given.longest = std::max<std::uint32_t>(given.longest, path.size());
    routes.replay = replay_flits(job, schedule, messages, options, deadline, plan.notes, given);
  }
  plan.stopped = deadline.should_stop();
  return plan;
}

}  // namespace loadline::collective
