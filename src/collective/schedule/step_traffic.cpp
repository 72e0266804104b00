#include "collective/schedule/step_traffic.hpp"

#include <algorithm>

#include "collective/schedule/options.hpp"
#include "core/error.hpp"
#include "traffic/placement.hpp"

namespace loadline::collective {

std::vector<Parameter> step_parameters() {
  return call_parameters("allreduce", "", "1M") + std::vector<Parameter>{{"step", "N", "which step, counted from 1"}};
}

traffic::Job step_job(const Topology& topology, const Settings& settings, const TrafficOptions& options) {
  const Call call = call_from(settings, topology);
  const Schedule schedule(
      call, locations_of(topology, traffic::place(topology, call.ranks, options.placement, options.seed)));
  if (schedule.steps() == 0) refuse("{}: a group of one rank has no steps; give at least 2", settings.place("ranks"));
  std::vector<Message> messages;
  schedule.step(settings.integer("step", 1, schedule.steps()) - 1, messages);
  const bool all_empty = std::ranges::max(messages, {}, &Message::bytes).bytes == 0;
  std::vector<Rate> rates(messages.size());
  std::ranges::transform(messages, rates.begin(), [&](const Message& message) {
    return Rate{message.source, message.destination, all_empty ? 1.0 : message.bytes};
  });
  return {schedule.call().ranks, std::move(rates)};
}

Demand step_traffic(const Topology& topology, const Settings& settings, const TrafficOptions& options) {
  traffic::Job job = step_job(topology, settings, options);
  const std::vector<TerminalId> seats = traffic::place(topology, job.ranks, options.placement, options.seed);
  const auto terminals = static_cast<TerminalId>(topology.terminals().size());
  return {terminals, traffic::seated(std::move(job), seats, terminals).rates};
}

}  // namespace loadline::collective
