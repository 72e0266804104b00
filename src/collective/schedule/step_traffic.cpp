#include "collective/schedule/step_traffic.hpp"

#include <algorithm>

#include "collective/schedule/options.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "traffic/placement.hpp"

namespace loadline::collective {

std::vector<Parameter> step_parameters() {
  return call_parameters("allreduce", "", "1M") + std::vector<Parameter>{{"step", "N", "which step, counted from 1"}};
}

Demand step_traffic(const Topology& topology, const Settings& settings, const TrafficOptions& options) {
  const Schedule schedule(call_from(settings, topology));
  if (schedule.steps() == 0) refuse("{}: one rank has no steps; give at least 2", settings.place("ranks"));
  std::vector<Message> messages;
  schedule.step(settings.integer("step", 1, schedule.steps()) - 1, messages);
  const std::vector<TerminalId> terminals =
      traffic::place(topology, schedule.call().ranks, options.placement, options.seed);
  const bool all_empty = std::ranges::max(messages, {}, &Message::bytes).bytes == 0;
  std::vector<Rate> rates(messages.size());
  std::ranges::transform(messages, rates.begin(), [&](const Message& message) {
    return Rate{terminals[message.source], terminals[message.destination], all_empty ? 1.0 : message.bytes};
  });
  return {static_cast<TerminalId>(topology.terminals().size()), std::move(rates)};
}

bool is_step_spec(std::string_view spec) { return spec_name(spec) == "collective"; }

Demand step_traffic(const Topology& topology, std::string_view spec, const TrafficOptions& options) {
  return step_traffic(topology, spec_settings(spec, step_parameters()), options);
}

}  // namespace loadline::collective
