#include "bridge/live_run.hpp"

#include <algorithm>

#include "sim/options.hpp"

namespace loadline::lab {

LiveRun::LiveRun(const Json& request)
    : call_(invoke(commands::simulate_command(), request)),
      diagram_(call_->network()),
      testbed_(call_->network(), checked_workload(*call_).demand, sim::simulation_options_from(call_->settings)),
      loaded_(testbed_.itineraries, testbed_.fabric, sim::parse_loads(call_->settings.text("load"), "load").at(0)),
      held_(testbed_.fabric.lanes.size()) {
  network_.watch_moves([this](const sim::FlitMove& move) { count_move(move); });
}

void LiveRun::count_move(const sim::FlitMove& move) {
  --held_[move.from];
  ++held_[move.to];
}

Json LiveRun::advance(sim::Cycle cycles) {
  arrived_ = 0;
  summed_latency_ = 0;
  const auto count = [&](const sim::Packet& packet) {
    ++arrived_;
    summed_latency_ += network_.now() - packet.created;
  };
  for (const sim::Cycle end = network_.now() + cycles; network_.now() < end;) loaded_.advance(end, count);

  const sim::Fabric& fabric = testbed_.fabric;
  std::vector<double> queues(fabric.topology.channels().size());
  for (sim::LaneId lane = 0; lane < held_.size(); ++lane) {
    const ChannelId channel = fabric.lanes[lane].channel;
    if (channel != no_channel) queues[channel] = std::max(queues[channel], held_[lane]);
  }
  std::vector<double> is_stuck(queues.size());
  std::vector<std::string> cycle;
  for (const ChannelId id : network_.find_deadlock()) {
    is_stuck[id] = 1;
    cycle.push_back(fabric.topology.channel_name(id));
  }
  Json frame;
  frame["cycle"] = network_.now();
  frame["cycles"] = cycles;
  frame["arrived"] = arrived_;
  frame["summedLatency"] = summed_latency_;
  frame["accepted"] = static_cast<double>(arrived_) * fabric.router.packet_flits / testbed_.total_rate / cycles;
  frame["inFlight"] = network_.packets_in_flight();
  frame["room"] = fabric.router.vcs * fabric.router.buffer_flits;
  frame["vcs"] = fabric.router.vcs;
  frame["bufferFlits"] = fabric.router.buffer_flits;
  frame["packetFlits"] = fabric.router.packet_flits;
  frame["queues"] = diagram_.layer(queues);
  frame["deadlock"] = cycle;
  frame["stuck"] = cycle.empty() ? Json::array() : diagram_.layer(is_stuck);
  return frame;
}

}  // namespace loadline::lab
