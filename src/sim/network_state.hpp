#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "sim/fabric.hpp"
#include "sim/packets.hpp"

namespace loadline::sim {

/// Where a network's packets come from.
class PacketFeed {
 public:
  struct Order {
    TerminalId destination = 0;
    std::uint32_t flits = 1;
    std::uint32_t created = 0;
    std::uint32_t owner = 0;
    std::span<const ChannelId> route;  ///< Empty leaves it to the routing.
    Cycle next_ready = never;          ///< When the terminal's following packet exists.
  };

  virtual ~PacketFeed() = default;
  /// Takes the packet at the front of a terminal's queue. It may be called for different terminals at the same time.
  virtual Order take(TerminalId terminal) = 0;
};

/// One flit crossing a router's switch, for audits.
struct FlitMove {
  std::uint32_t owner = 0;  ///< Of its packet.
  std::uint32_t flit = 0;   ///< Its place in the packet.
  LaneId from = 0;
  LaneId to = 0;
  std::uint32_t from_vc = 0;
  std::uint32_t to_vc = 0;
  Cycle now = 0;
  Cycle arrives = 0;  ///< `never` if it goes into an output buffer.
};

/// A flit on a link.
struct Arrival {
  VcId vc;          ///< An input VC, or on the way to a terminal the output VC.
  PacketId packet;  ///< Only with a head, or on the way to a terminal only with a tail.
};

/// What one shard sends another in one cycle, and when it is due.
struct alignas(64) Mail {
  PacketPool packets;
  std::vector<std::pair<Cycle, Arrival>> arrivals;
  std::vector<std::pair<Cycle, VcId>> credits;
};

/// The VCs of a lane that would do for a head.
struct Request {
  LaneId lane;
  VcSet vcs;
};

/// The lanes and VCs of a whole network. The records of one router's inputs are adjacent, and so are those of its
/// outputs, so the shards write to different cache lines.
struct NetworkState {
  NetworkState(const Fabric& layout, std::uint32_t shard_count);

  /// Families number the routers of a group or a row together, so most lanes stay within a shard.
  std::uint8_t shard_of(RouterId router) const {
    return std::uint64_t{fabric.first_exit[router]} * shards / (first_injection + 1);
  }
  /// The router that has an input VC.
  RouterId router_of(VcId input) const { return fabric.lanes[inputs[input >> vc_bits].lane].to; }
  /// The input VC at the far end of an output VC.
  VcId far_end(VcId output) const { return lanes[output >> vc_bits].far_end + output % (1U << vc_bits); }
  /// Whether a head may wait for several lanes, by Duato's protocol.
  bool adapts(VcId input, const Packet& head) const;
  /// Replaces `requests` with what a waiting head could take. Adaptive VCs come before escape VCs.
  void list_requests(VcId input, const Packet& head, std::vector<Request>& requests, routing::Path& nearer) const;

  const Fabric& fabric;
  const std::uint32_t shards;
  const std::size_t vc_bits;
  const LaneId first_injection;
  VcSet adaptive_vcs = 0;
  Cycle now = 0;

  std::vector<Lane> lanes;
  std::vector<OutputVc> output_vcs;
  std::vector<Input> inputs;
  std::vector<InputVc> input_vcs;  ///< The last stands for any terminal as a holder.
  /// The latest router step in which the switch port of each input, and of each lane, was claimed.
  std::vector<std::uint32_t> input_steps;
  std::vector<std::uint32_t> output_steps;
  std::vector<Injector> injectors;
  std::vector<OutputBuffer> output_buffers;  ///< By output VC; empty if the routers have none.
  std::vector<LinkArbiter> arbiters;         ///< By lane, with them.
  /// The flits that wait for each class of each lane; empty unless the rule reads them.
  std::vector<std::uint32_t> class_queues;
  /// The last of a circular list of waiting VCs: for each class of each lane, and with escape VCs for each router.
  std::vector<VcId> last_waiter;
  std::vector<VcId> last_adaptive_waiter;

  /// By sender and then by receiver: what the shards write in this cycle, and what they wrote in the last.
  std::vector<Mail> outgoing;
  std::vector<Mail> incoming;
  /// Each lane's queue as other routers see it, whether or not they are in its shard. Empty if the rule never looks.
  std::vector<std::uint32_t> snapshot;
  std::vector<std::uint32_t> next_snapshot;
  bool takes_snapshot = false;  ///< At the end of this cycle.
  std::function<void(const FlitMove&)> audit;
};

}  // namespace loadline::sim
