#pragma once

#include <span>

#include "sim/fabric.hpp"
#include "sim/packets.hpp"

namespace loadline::sim {

/// Chooses packets' paths in one run, from the queues as they stand.
class Planner final : routing::Congestion {
 public:
  /// It reads `lanes`, `vcs` and `now` as they change.
  Planner(const Fabric& fabric, const std::vector<Lane>& lanes, const std::vector<Vc>& vcs, const Cycle& now);

  /// Whether `Lane::wanted_by` must be kept.
  bool reads_queues() const;
  /// Writes the hops of an undecided packet whose head has crossed `crossed`.
  void plan(Packet& packet, const LaneSpec& crossed);
  /// Writes the hops of a packet that must take `route`.
  void fix(Packet& packet, std::span<const ChannelId> route);

 private:
  double queued(std::span<const ChannelId> channels) const override;
  double credits_in_use(ChannelId channel) const override;
  void write(Packet& packet);
  std::uint16_t exit_of(const LaneRange& range);

  const Fabric& fabric_;
  const RouteRules& rules_;
  const std::vector<Lane>& lanes_;
  const std::vector<Vc>& vcs_;
  const Cycle& now_;
  Random random_;
  routing::Path planned_;
  routing::Route route_;
  std::vector<std::uint8_t> next_lane_;  ///< At the first lane of each link that has several.
};

}  // namespace loadline::sim
