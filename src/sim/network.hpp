#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/fabric.hpp"
#include "sim/packets.hpp"

namespace loadline::sim {

/// Where a network's packets come from and go to.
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
  /// Takes the packet at the front of a terminal's queue.
  virtual Order take(TerminalId terminal) = 0;
  /// Its tail has arrived.
  virtual void deliver(const Packet& packet, Cycle now) = 0;
};

/// One flit crossing a router's switch, for audits.
struct FlitMove {
  PacketId packet = 0;
  std::uint32_t flit = 0;  ///< Its place in the packet.
  LaneId from = 0;
  LaneId to = 0;
  std::uint32_t from_vc = 0;
  std::uint32_t to_vc = 0;
  Cycle now = 0;
  Cycle arrives = 0;  ///< `never` if it goes into an output buffer.
};

/// The shards that suit a network. They depend on its size alone, so that a run is the same at any thread count.
std::uint32_t shards_for(const Fabric& fabric);

/// The flit-level core: input-queued routers with VCs and credits.
class Network {
 public:
  /// Several shards run on several threads. `PacketFeed::take`, for different terminals, and the audit of moves may
  /// then be called at the same time.
  Network(const Fabric& fabric, PacketFeed& feed, std::uint32_t shards = 1);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// Says that a terminal with an empty queue has a packet from cycle `ready` on.
  void wake(TerminalId terminal, Cycle ready);
  /// Runs one cycle, or if nothing is in flight, skips to the next packet, but not past `limit`.
  void advance(Cycle limit);

  Cycle now() const { return now_; }
  std::uint32_t packets_in_flight() const;
  /// The flits that have entered each channel.
  std::vector<std::uint64_t> carried() const;
  /// For each channel, and then for the link into each terminal. Takes a pass over all buffers.
  std::vector<LinkFlits> link_flits() const;
  /// The owner of each packet that has one of those links ahead of it.
  std::vector<std::uint32_t> owners_waiting_for(std::size_t link) const;
  /// A cycle of channels that can never move again, each waiting for the next; empty if there is none.
  std::vector<ChannelId> find_deadlock() const;
  void watch_moves(std::function<void(const FlitMove&)> audit) { audit_ = std::move(audit); }

 private:
  class Shard;
  class Watchdog;
  /// The VCs of a lane that would do for a head.
  struct Request {
    LaneId lane;
    VcSet vcs;
  };
  /// The packet that a terminal is sending into one lane.
  struct Injector {
    VcId vc = no_vc;
    std::uint32_t unsent = 0;
  };
  struct LaneShards {
    std::uint8_t from;
    std::uint8_t to;
  };

  void divide_into_shards();
  template <class Use>
  void for_each_link_ahead(const Use& use) const;
  /// Whether the head may wait for several lanes, by Duato's protocol.
  bool adapts(VcId id) const;
  void list_requests(VcId id, std::vector<Request>& requests, routing::Path& nearer) const;

  LaneId lane_id(VcId id) const { return id >> vc_bits_; }
  VcSet class_vcs(const Lane& lane, std::uint32_t vc_class) const { return fabric_.divisions[lane.division].vcs_of[vc_class]; }

  const Fabric& fabric_;
  PacketFeed& feed_;
  const std::uint32_t shard_count_;
  const std::size_t vc_bits_;
  const std::size_t class_bits_;
  const LaneId first_injection_;
  Cycle now_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Vc> vcs_;                ///< The last stands for any terminal as a holder.
  std::vector<OutputBuffer> outputs_;  ///< By VC; empty if the routers have none.
  std::vector<LinkArbiter> arbiters_;  ///< By lane, with them.
  /// The flits that wait for each class of each lane; empty unless the rule reads them.
  std::vector<std::uint32_t> class_queues_;
  std::vector<Injector> injectors_;
  PacketPool packets_;
  const routing::EscapeRouting* const escape_;

  /// The last of a circular list of waiting VCs: for each class of each lane, and with escape VCs for each router.
  std::vector<VcId> last_waiter_;
  std::vector<VcId> last_adaptive_waiter_;
  VcSet adaptive_vcs_ = 0;
  std::function<void(const FlitMove&)> audit_;

  std::vector<std::unique_ptr<Shard>> shards_;
  std::vector<LaneShards> lane_shards_;
  std::vector<std::uint32_t> terminal_places_;  ///< Among those of their shards.
  std::size_t parity_ = 0;                      ///< Which of its two sets of mail a shard writes in this cycle.
  /// Each lane's queue as other routers see it, whether or not they are in its shard. Empty if the rule never looks.
  std::vector<std::uint32_t> snapshot_;
  std::vector<std::uint32_t> next_snapshot_;
  Cycle snapshot_due_ = 0;
  bool takes_snapshot_ = false;  ///< At the end of this cycle.
};

}  // namespace loadline::sim
