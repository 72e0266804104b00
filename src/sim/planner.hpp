#pragma once

#include <span>

#include "sim/fabric.hpp"
#include "sim/packets.hpp"

namespace loadline::sim {

/// Chooses packets' paths in one run, from the queues as they stand.
class Planner final : routing::Congestion {
 public:
  /// It reads `lanes`, `vcs` and `now` as they change. Each shard draws from a stream of its own.
  Planner(const Fabric& fabric, const std::vector<Lane>& lanes, const std::vector<Vc>& vcs, const Cycle& now,
          std::uint32_t shard = 0);

  /// Either is empty if the network does not keep it.
  void also_read(std::span<const OutputBuffer> outputs, std::span<const std::uint32_t> class_queues) {
    outputs_ = outputs;
    class_queues_ = class_queues;
  }
  /// From now on, the lanes of every router but the one that decides are known only by these queues.
  void see_others_in(std::span<const std::uint32_t> queues) { published_ = queues; }
  /// Writes the hops of an undecided packet whose head has crossed `crossed`.
  void plan(Packet& packet, const LaneSpec& crossed);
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
  const std::vector<Lane>& lanes_;
  const std::vector<Vc>& vcs_;
  const Cycle& now_;
  std::span<const OutputBuffer> outputs_;
  std::span<const std::uint32_t> class_queues_;
  std::span<const std::uint32_t> published_;
  ChannelId first_seen_ = 0;
  ChannelId channels_seen_ = no_channel;
  Random random_;
  routing::Path planned_;
  routing::Route route_;
  mutable std::vector<std::uint16_t> classes_;
  std::vector<std::uint8_t> next_lane_;  ///< At the first lane of each link that has several.
};

}  // namespace loadline::sim
