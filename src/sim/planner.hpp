#pragma once

#include "sim/network_state.hpp"

namespace loadline::sim {

/// Chooses packets' paths in one run, from the queues as they stand.
class Planner final : routing::Congestion {
 public:
  /// Each shard draws from a stream of its own.
  explicit Planner(const Fabric& fabric, std::uint32_t shard = 0);

  /// Writes the hops of an undecided packet whose head has crossed `crossed`. If the network has a snapshot, the lanes
  /// of other routers are known only by that.
  void plan(Packet& packet, const LaneSpec& crossed, const NetworkState& network, Cycle now);
  /// Writes the hops of a packet that must take `route`.
  void fix(Packet& packet, std::span<const ChannelId> route);

 private:
  double queued(std::span<const ChannelId> channels) const override;
  double credits_in_use(ChannelId channel) const override;
  double class_queued(const routing::Route& route, std::uint32_t hops) const override;
  double class_credits_in_use(const routing::Route& route, std::uint32_t hops) const override;
  std::uint32_t first_class(const routing::Route& route, std::uint32_t hops) const;
  double credits_of(ChannelId channel, VcSet vcs) const;
  bool sees_directly(ChannelId channel) const { return channel - first_seen_ < channels_seen_; }
  void write(Packet& packet);
  std::uint16_t exit_of(const LaneRange& range);

  const Fabric& fabric_;
  const RouteRules& rules_;
  const NetworkState* network_ = nullptr;
  Cycle now_ = 0;
  ChannelId first_seen_ = 0;
  ChannelId channels_seen_ = no_channel;
  Random random_;
  routing::Path planned_;
  routing::Route route_;
  mutable std::vector<std::uint16_t> classes_;
  std::vector<std::uint8_t> next_lane_;  ///< At the first lane of each link that has several.
};

}  // namespace loadline::sim
