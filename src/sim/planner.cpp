#include "sim/planner.hpp"

#include <bit>

namespace loadline::sim {

Planner::Planner(const Fabric& fabric, std::uint32_t shard)
    : fabric_(fabric),
      rules_(fabric.rules),
      random_(fabric.options.seed, 0x706c616e + (std::uint64_t{shard} << 48)),
      classes_(rules_.longest + 1) {
  const std::size_t links = fabric.channel_lanes.size() + fabric.ejection_lanes.size() + fabric.injection_lanes.size();
  if (fabric.lanes.size() > links) next_lane_.resize(fabric.lanes.size());
}

double Planner::queued(std::span<const ChannelId> channels) const {
  const auto live = [&](LaneId id) { return network_->lanes[id].wanted_by + network_->lanes[id].output_queue(now_); };
  const auto sum_over = [&](ChannelId channel, const auto& waiting) {
    const LaneRange& range = fabric_.channel_lanes[channel];
    std::int64_t flits = waiting(range.first);
    if (range.count > 1) [[unlikely]] {
      for (LaneId id = range.first + 1; id < range.first + range.count; ++id) flits += waiting(id);
    }
    return flits;
  };
  std::int64_t flits = 0;
  if (network_->snapshot.empty()) {
    for (const ChannelId channel : channels) flits += sum_over(channel, live);
  } else {
    const auto published = [&](LaneId id) { return network_->snapshot[id]; };
    for (const ChannelId id : channels) flits += sees_directly(id) ? sum_over(id, live) : sum_over(id, published);
  }
  return static_cast<double>(flits);
}

double Planner::credits_of(ChannelId channel, VcSet vcs) const {
  const LaneRange& range = fabric_.channel_lanes[channel];
  const RouterConfig& router = fabric_.router;
  std::int64_t used = 0;
  for (std::size_t lane = range.first; lane < range.first + range.count; ++lane) {
    for (VcSet rest = vcs; rest != 0; rest &= rest - 1) {
      const std::size_t id = (lane << network_->vc_bits) + std::countr_zero(rest);
      used += router.buffer_flits + router.output_buffer_flits - network_->output_vcs[id].credits;
      if (!network_->output_buffers.empty()) used -= network_->output_buffers[id].credits;
    }
  }
  return static_cast<double>(used);
}

double Planner::credits_in_use(ChannelId channel) const {
  return sees_directly(channel) ? credits_of(channel, lowest_vcs(fabric_.router.vcs)) : queued({&channel, 1});
}

std::uint32_t Planner::first_class(const routing::Route& route, std::uint32_t hops) const {
  rules_.plan->assign(route, hops, classes_.data());
  return classes_.front();
}

double Planner::class_queued(const routing::Route& route, std::uint32_t hops) const {
  const LaneRange& range = fabric_.channel_lanes[route.channels.front()];
  const std::uint32_t vc_class = first_class(route, hops);
  std::int64_t flits = 0;
  for (std::size_t lane = range.first; lane < range.first + range.count; ++lane) {
    flits += network_->class_queues[(lane << fabric_.class_bits) + vc_class];
  }
  return static_cast<double>(flits);
}

double Planner::class_credits_in_use(const routing::Route& route, std::uint32_t hops) const {
  const ChannelId channel = route.channels.front();
  const VcDivision& division = fabric_.divisions[network_->lanes[fabric_.channel_lanes[channel].first].division];
  return credits_of(channel, division.vcs_of[first_class(route, hops)]);
}

[[gnu::flatten, gnu::noinline]] void Planner::plan(Packet& packet, const LaneSpec& crossed, const NetworkState& network,
                                                   Cycle now) {
  network_ = &network;
  now_ = now;
  const RouterId router = crossed.to;
  const RouterId target = fabric_.topology.terminals()[packet.destination].router;
  if (router == target || rules_.escape) return fix(packet, {});
  if (!network_->snapshot.empty()) {
    const auto own = fabric_.topology.channels_from(router);
    first_seen_ = *own.begin();
    channels_seen_ = own.size();
  }
  planned_.clear();
  for (RouterId at = router; packet.step + planned_.size() < packet.channels;) {
    const std::uint16_t hop = packet.hop(packet.step + planned_.size());
    const LaneSpec& lane = fabric_.lanes[fabric_.first_exit[at] + (hop >> fabric_.class_bits)];
    planned_.push_back(lane.channel);
    at = lane.to;
  }
  // Each decision has its own stream, so a rule that skips a draw it does not need changes no later decision.
  Random random(random_.bits());
  rules_.rule->choose({router, target, packet.step, planned_, crossed.sender, packet.destination}, *this, random,
                      route_);
  if (!route_.minimal) packet.minimal = false;
  write(packet);
}

void Planner::fix(Packet& packet, std::span<const ChannelId> route) {
  route_.channels.assign(route.begin(), route.end());
  route_.first_leg = route.size();
  route_.provisional = false;
  write(packet);
}

inline void Planner::write(Packet& packet) {
  std::uint16_t* hop = packet.hops() + packet.step;
  rules_.plan->assign(route_, packet.step, hop);
  for (const ChannelId channel : route_.channels) *hop++ |= exit_of(fabric_.channel_lanes[channel]);
  if (!route_.provisional || route_.channels.size() > 1) *hop = exit_of(fabric_.ejection_lanes[packet.destination]);
  packet.channels = packet.step + route_.channels.size();
  packet.undecided = route_.provisional;
}

inline std::uint16_t Planner::exit_of(const LaneRange& range) {
  if (range.count == 1) [[likely]] {
    return range.exit;
  }
  std::uint8_t& lane = next_lane_[range.first];
  lane = (lane + 1) % range.count;
  return range.exit + (lane << fabric_.class_bits);
}

}  // namespace loadline::sim
