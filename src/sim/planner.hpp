#pragma once

#include <span>

#include "sim/fabric.hpp"
#include "sim/packets.hpp"

namespace loadline::sim {

/// Chooses packets' paths in one run, from the queues as they stand.
class Planner {
 public:
  /// It reads `lanes` and `now` as they change.
  Planner(const Fabric& fabric, const std::vector<Lane>& lanes, const Cycle& now);

  /// Whether `Lane::wanted_by` must be kept.
  bool reads_queues() const;
  /// Writes the hops of an undecided packet whose head has reached `router`.
  void plan(Packet& packet, RouterId router);
  /// Writes the hops of a packet that must take `route`.
  void fix(Packet& packet, std::span<const ChannelId> route);

 private:
  /// The flits that wait for the channel in the router before it.
  double queue(ChannelId channel) const;
  double cost(const routing::Path& path) const;
  void plan_oblivious(Packet& packet, RouterId router, RouterId target);
  /// Takes a drawn Valiant path if it costs less than `minimal_`.
  bool divert(Packet& packet, RouterId router, RouterId target);
  void reconsider(Packet& packet, RouterId router, RouterId target);
  void write(Packet& packet, std::span<const ChannelId> path, std::size_t first_leg);
  std::uint16_t exit_of(const LaneRange& range);

  const Fabric& fabric_;
  const RouteRules& rules_;
  const std::vector<Lane>& lanes_;
  const Cycle& now_;
  Random random_;
  routing::Path minimal_;
  routing::Path detour_;
  LeastQueuedSearch search_;
  std::vector<std::uint8_t> next_lane_;  ///< At the first lane of each link that has several.
};

}  // namespace loadline::sim
