#include "collective/timing/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace loadline::collective {

Profile Profiler::profile(const Schedule& schedule, bool with_lp) {
  const routing::Paths& paths = routes_.paths();
  const bool always_detours = paths.drawn_side() == routing::Side::detours;
  const bool may_detour = with_lp && (always_detours || !paths.algorithm().is_oblivious());
  Profile profile{.stopped = true};
  std::vector<Message> messages;
  for (const Schedule::Run& run : schedule.runs()) {
    deadline_.progress(fmt::format("step {} of {}", run.first + 1, schedule.steps()));
    schedule.step(run.first, messages);
    if (paths.minimal().traits().searched) {
      // Such paths are found for a destination at a time, and a large network cannot keep them all.
      std::ranges::stable_sort(messages, {}, [&](const Message& message) { return job_.router(message.destination); });
    }
    ranks_.assign(messages);
    std::optional<FabricLoad> fabric = follow(messages, run, always_detours && !with_lp, profile);
    if (!fabric) return profile;
    profile.is_contended |= fabric->link_flows > 1 || ranks_.is_limited_by(*fabric);
    std::optional<Pace> pace;
    // No routing beats minimal paths that keep up with the terminals, so those need no LP.
    if (may_detour && fabric->seconds > 0 && (always_detours || ranks_.is_limited_by(*fabric))) {
      const std::uint64_t largest_bytes = std::ranges::max(messages, {}, &Message::bytes).bytes;
      const std::optional<Solution> solution = solve(messages, largest_bytes);
      if (!solution) return profile;
      const double hops = std::max(fabric->hops, solution->pace.hops);
      fabric = solution->fabric;
      fabric->seconds *= largest_bytes;
      fabric->hops = hops;
      pace = solution->pace;
    }
    profile.steps.push_back(ranks_.time(run, *fabric));
    profile.paces.push_back(pace);
  }
  profile.stopped = false;
  return profile;
}

std::optional<FabricLoad> Profiler::follow(std::span<const Message> messages, const Schedule::Run& run, bool draws,
                                           Profile& profile) {
  Random random(options_.seed, run.first);
  routing::Path path;
  Footprint drawn;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    if (index % 256 == 0 && deadline_.should_stop()) return std::nullopt;
    const RouterId source = job_.router(messages[index].source);
    const RouterId destination = job_.router(messages[index].destination);
    if (draws) {
      path.clear();
      if (source != destination) routes_.paths().detours()->draw(source, destination, random, path);
      drawn.assign(path);
    }
    const Footprint& footprint =
        draws ? drawn
              : routes_.spread(job_.terminals[messages[index].source], job_.terminals[messages[index].destination]);
    channels_.add(footprint, messages[index].bytes);
    profile.crossings += (footprint.crossings.size() + 1.0) * run.steps;
    profile.packet_hops += packets_of(messages[index].bytes, flit_bytes_) * (footprint.hops + 2.0) * run.steps;
  }
  return channels_.take();
}

std::optional<Profiler::Solution> Profiler::solve(std::span<const Message> messages, std::uint64_t largest_bytes) {
  // Sizes are rounded up, so that blocks that differ by a byte give the same symmetric demand.
  constexpr double grades = 64;
  std::vector<Rate> rates;
  std::uint64_t hash = 0;
  double total = 0;
  for (const Message& message : messages) {
    if (job_.router(message.source) == job_.router(message.destination)) continue;
    const double grade = std::ceil(grades * message.bytes / largest_bytes);
    rates.push_back({job_.terminals[message.source], job_.terminals[message.destination], grade / grades});
    hash += mixed(mixed(std::uint64_t{message.source} << 32 | message.destination) + static_cast<std::uint64_t>(grade));
    total += grade / grades;
  }
  if (const auto found = solved_.find(hash); found != solved_.end()) return found->second;

  const double count = rates.size();
  const Demand demand(job_.topology.terminals().size(), std::move(rates));
  const Throughput result = solve_throughput(job_.topology, demand, options_, deadline_.remaining());
  if (result.stopped) return std::nullopt;
  const double scaled_total = total_rate(demand);
  const double rate = *result.fabric_throughput * job_.costs.bandwidth;
  const FabricLoad fabric{.seconds = total / scaled_total / rate,
                          .busiest = result.bottlenecks.empty() ? 0 : result.bottlenecks.front(),
                          .link_flows = std::ranges::max(result.loads) * count / scaled_total};
  const bool binds = result.limited_by == Limit::fabric;
  return solved_[hash] = {fabric, {binds ? rate : std::numeric_limits<double>::infinity(), result.mean_hops}};
}

}  // namespace loadline::collective
