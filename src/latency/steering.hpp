#pragma once

#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "latency/fabric.hpp"
#include "latency/latency.hpp"
#include "latency/steered_queue.hpp"
#include "routing/rule.hpp"

namespace loadline::latency {

/// Shows a routing's rule a queue for each channel that it asks about, drawn from that channel's chain.
class DrawnQueues final : public routing::Congestion {
 public:
  /// It refers to `queues` as they change. With none, the network is empty.
  DrawnQueues(const Fabric& fabric, std::span<const SteeredQueue> queues, std::uint64_t seed);

  /// The rule's choice for one packet, among queues that are drawn again for it.
  const routing::Route& choose(const routing::Rule& rule, TerminalId source, TerminalId destination, Random& random);
  /// The queue as that packet saw it, or would have.
  SteeredQueue::Length length(ChannelId channel) const;
  /// The channels whose queues have been drawn for it.
  std::span<const ChannelId> looked_at() const { return looked_at_; }

 private:
  struct Sight {
    std::uint64_t packet = 0;
    SteeredQueue::Length length;
    double flits = 0;
  };

  double queued(std::span<const ChannelId> channels) const override;
  const Sight& sight(ChannelId channel) const;

  const Fabric& fabric_;
  std::span<const SteeredQueue> queues_;
  std::uint64_t packet_ = 0;
  routing::Route route_;
  mutable Random random_;
  mutable std::vector<Sight> sights_;
  mutable std::vector<ChannelId> looked_at_;
};

/// The equilibrium of an adaptive routing's choices at one load. The means are over packets.
struct Steering {
  LatencyStatus status = LatencyStatus::stable;
  std::vector<SteeredQueue> queues;  ///< Of each channel.
  double hops = 0;
  double head_cycles = 0;  ///< In an empty network, on the routes that are chosen.
  double waits = 0;        ///< Cycles in queues for links, which is all that a single flit waits.
};

/// Iterates from an empty network until the queues give the choices that give those queues.
Steering steer(const Fabric& fabric, const Demand& demand, const routing::Rule& rule, double load, std::uint64_t seed,
               const Deadline& deadline, int most_rounds);

}  // namespace loadline::latency
