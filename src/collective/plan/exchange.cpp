#include "collective/plan/exchange.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline::collective {

Exchange::Exchange(const Job& job, const Schedule& schedule) {
  constexpr std::size_t most_messages = 1 << 21;
  for (const Schedule::Run& run : schedule.runs()) {
    steps.emplace_back().assign(job, schedule, run);
    for (const Leg& leg : steps.back().legs) pairs.push_back({leg.from, leg.to});
    if (pairs.size() > most_messages) {
      refuse("a plan for {} ranks: its messages are past the limit of {}; use fewer ranks or another algorithm",
             schedule.call().ranks, most_messages);
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<bool> seen(pairs.size());
  for (NumberedStep& step : steps) {
    for (const Leg& leg : step.legs) {
      const std::uint32_t pair = std::ranges::lower_bound(pairs, Pair{leg.from, leg.to}) - pairs.begin();
      step.pair_of.push_back(pair);
      if (!seen[pair]) by_appearance.push_back(pair);
      seen[pair] = true;
    }
  }
}

FixedRoutes evaluate(const Job& job, const Exchange& exchange, std::string name, std::vector<routing::Path> paths) {
  FixedRoutes routes{std::move(name), std::move(paths)};
  ChannelLoads channels(job);
  RankLoads ranks(job);
  Footprint footprint;
  for (const Exchange::NumberedStep& step : exchange.steps) {
    for (std::size_t index = 0; index < step.legs.size(); ++index) {
      footprint.assign(routes.paths[step.pair_of[index]]);
      channels.add(footprint, step.legs[index].bytes);
    }
    ranks.assign(step);
    const StepTime& time = routes.step_times.emplace_back(ranks.time(step.run, channels.take()));
    routes.seconds += time.seconds * step.run.steps;
    routes.max_link_flows = std::max(routes.max_link_flows, time.link_flows);
  }
  return routes;
}

}  // namespace loadline::collective
