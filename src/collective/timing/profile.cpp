#include "collective/timing/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "traffic/jobs.hpp"

namespace loadline::collective {

StepSolver::Solution StepSolver::solve(std::span<const Leg> legs) {
  // Sizes are rounded up, so that blocks that differ by a byte give the same symmetric demand.
  constexpr double grades = 1024;
  const double largest = std::ranges::max(legs, {}, &Leg::bytes).bytes;
  std::vector<Rate> rates;
  std::uint64_t hash = 0;
  double total = 0;
  double least_unrounded = 1;
  for (const Leg& leg : legs) {
    if (job_.router(leg.from) == job_.router(leg.to) || leg.bytes == 0) continue;
    const double grade = std::ceil(grades * leg.bytes / largest);
    rates.push_back({leg.from, leg.to, grade / grades});
    hash += mixed(mixed(std::uint64_t{leg.from} << 32 | leg.to) + static_cast<std::uint64_t>(grade));
    total += grade / grades;
    least_unrounded = std::min(least_unrounded, grades * leg.bytes / largest / grade);
  }
  if (rates.empty()) return {};
  if (!solved_.contains(hash)) {
    const double flows = rates.size();
    const Demand demand(job_.topology.terminals().size(), std::move(rates));
    solved_[hash] = solve(demand, flows / demand.total(), total / demand.total());
  }
  Solution solution = solved_[hash];
  solution.fabric.seconds *= largest;
  solution.least_seconds *= largest * least_unrounded;
  return solution;
}

StepSolver::Solution StepSolver::solve(const Demand& demand, double messages, double bytes) {
  if (problem_) {
    problem_->set_demand(demand);
  } else {
    problem_.emplace(job_.topology, demand, options_);
  }
  const Throughput result = problem_->solve({}, deadline_.remaining());
  const auto seconds_at = [&](std::optional<double> throughput) {
    return throughput ? bytes / (*throughput * job_.costs.bandwidth) : 0;
  };
  if (result.stopped) return {.least_seconds = seconds_at(result.upper_bound), .stopped = true};
  FabricLoad fabric{.seconds = seconds_at(result.fabric_throughput), .hops = result.mean_hops};
  const auto utilisation = [&](ChannelId id) { return result.loads[id] / job_.channel_rate(id); };
  for (ChannelId id = 0; id < result.loads.size(); ++id) {
    fabric.link_flows = std::max(fabric.link_flows, result.loads[id] * messages);
    if (utilisation(id) > utilisation(fabric.busiest)) fabric.busiest = id;
  }
  if (!result.bottlenecks.empty()) fabric.busiest = result.bottlenecks.front();
  return {fabric, seconds_at(result.upper_bound)};
}

namespace {

/// The pairs go to the solver as blocks, and are never listed.
std::optional<FabricLoad> load_all_pairs(Profiler& profiler, const Call& call, const Step& step) {
  auto& [job, options, deadline, routes, solver, channels, ranks] = profiler;
  traffic::Job groups{call.ranks};
  for (Rank first = 0; first < call.ranks; ++first) {
    const TerminalRange group{first, call.group_size, call.group_stride};
    if (first / call.group_stride % call.group_size == 0) groups.blocks.push_back(Block::between(group, group, 1));
  }
  const TerminalId hosts = job.hosts.terminals().size();
  groups = traffic::seated(std::move(groups), job.terminals, hosts);
  const Demand demand =
      traffic::on_ports(job.hosts, Demand(hosts, std::move(groups.rates), std::move(groups.blocks))).demand;

  // The blocks also have each rank send to itself, which loads its ports and no channel.
  const double bytes = static_cast<double>(call.bytes) * call.group_size;
  std::vector<double> sent(demand.terminals());
  std::vector<double> received(demand.terminals());
  std::ranges::transform(demand.sent(), sent.begin(), [&](double rate) { return rate * bytes; });
  std::ranges::transform(demand.received(), received.begin(), [&](double rate) { return rate * bytes; });
  std::vector<Leg> loops;
  for (Rank rank = 0; rank < call.ranks; ++rank) job.add_legs(rank, rank, call.bytes, loops);
  for (const Leg& loop : loops) {
    sent[loop.from] -= loop.bytes;
    received[loop.to] -= loop.bytes;
  }
  ranks.raise_ports(sent, received);

  const double messages = static_cast<double>(step.count) / call.ranks / (call.group_size - 1) * call.group_size;
  const bool adapts = !routes.paths().algorithm().is_oblivious();
  ThroughputOptions fixed = options;
  if (adapts) fixed.routing = Routing::min;
  StepSolver::Solution solution = StepSolver(job, fixed, deadline).solve(demand, messages, bytes);
  if (adapts && ranks.is_limited_by(solution.fabric)) solution = solver.solve(demand, messages, bytes);
  return solution.stopped ? std::nullopt : std::optional(solution.fabric);
}

}  // namespace

Profile Profiler::profile(const Schedule& schedule, bool with_lp) {
  const routing::Paths& paths = routes.paths();
  const bool always_detours = paths.drawn_side() == routing::Side::detours;
  Profile profile{.is_contended = always_detours, .stopped = true};
  Step step;
  for (const Schedule::Run& run : schedule.runs()) {
    deadline.progress(fmt::format("step {} of {}", run.first + 1, schedule.steps()));
    step.assign(job, schedule, run, true);
    ranks.assign(step);
    if (paths.minimal().traits().searched) {
      // Such paths are found for a destination at a time, and a large network cannot keep them all.
      std::ranges::stable_sort(step.legs, {}, [&](const Leg& leg) { return job.router(leg.to); });
    }
    Random random(options.seed, run.first);
    for (std::size_t index = 0; const auto& [from, to, bytes] : step.legs) {
      if (index++ % 256 == 0 && deadline.should_stop()) return profile;
      const Footprint& footprint =
          always_detours && !with_lp ? routes.drawn_detour(from, to, random) : routes.spread(from, to);
      channels.add(footprint, bytes);
      profile.message_hops += (footprint.hops + 2.0) * run.steps * step.count / step.messages.size();
    }
    std::optional<FabricLoad> fabric = channels.take();
    if (schedule.is_dense()) {
      const double hops = fabric->hops;
      fabric = load_all_pairs(*this, schedule.call(), step);
      if (fabric) fabric->hops = std::max(fabric->hops, hops);
    }
    if (!fabric) return profile;
    const bool is_limited = ranks.is_limited_by(*fabric);
    profile.is_contended |= fabric->link_flows > 1 || is_limited || ranks.has_incast();
    // No routing beats minimal paths that keep up with the ports, so those need no LP.
    const bool may_detour = always_detours || (is_limited && !paths.algorithm().is_oblivious());
    if (with_lp && may_detour && fabric->seconds > 0 && !schedule.is_dense()) {
      StepSolver::Solution solution = solver.solve(step.legs);
      if (solution.stopped) return profile;
      solution.fabric.hops = std::max(solution.fabric.hops, fabric->hops);
      fabric = solution.fabric;
    }
    profile.steps.push_back(ranks.time(run, *fabric));
  }
  profile.stopped = false;
  return profile;
}

}  // namespace loadline::collective
