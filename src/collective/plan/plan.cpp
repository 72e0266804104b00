#include "collective/plan/plan.hpp"

#include <algorithm>

#include "collective/plan/exchange.hpp"
#include "collective/timing/transport.hpp"
#include "core/parallel.hpp"

namespace loadline::collective {
namespace {

class Planner {
 public:
  Planner(const Job& job, const Schedule& schedule, const TimingOptions& options, const Deadline& deadline)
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
  void add_baselines(Plan& plan) {
    // The greedy method searches the whole network for each pair.
    constexpr double most_greedy_work = 1e10;
    const auto add = [&](const char* name, std::vector<routing::Path> paths) {
      plan.routes.push_back(evaluate(job_, exchange_, name, std::move(paths)));
    };
    add("static", forwarded_paths(job_, exchange_, *routing::digit_forwarding(job_.topology)));
    add("ecmp", forwarded_paths(job_, exchange_, *routing::hashed_forwarding(job_.topology, options_.routing.seed)));
    if (static_cast<double>(exchange_.pairs.size()) * job_.topology.channels().size() > most_greedy_work) {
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
    const FixedRoutes& rival = *std::ranges::min_element(baselines, {}, &FixedRoutes::seconds);
    if (rival.seconds < best.seconds) best = improve(rival);
    best.name = "planned";
    return best;
  }

  FixedRoutes improve(FixedRoutes start) {
    return improved(job_, exchange_, tiers_, std::move(start), options_.routing.seed, deadline_);
  }

  double bound(const Plan& plan) const {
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
      if (!reached && !deadline_.should_stop()) fabric.seconds = solver.solve(step.legs).least_seconds;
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
  const TimingOptions& options_;
  const Deadline& deadline_;
  Exchange exchange_;
  Tiers tiers_;
};

}  // namespace

const routing::Path& Plan::path(const FixedRoutes& fixed, Pair pair) const {
  return fixed.paths[std::ranges::lower_bound(pairs, pair) - pairs.begin()];
}

Plan plan_routes(const Job& job, const Call& call, const TimingOptions& options, const RunControl& control) {
  const Deadline deadline(control);
  const Schedule schedule = job.schedule(call);
  Plan plan;
  with_threads(control.threads, [&] { plan = Planner(job, schedule, options, deadline).plan(); });
  return plan;
}

}  // namespace loadline::collective
