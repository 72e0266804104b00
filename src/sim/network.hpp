#pragma once

#include "sim/shard.hpp"

namespace loadline::sim {

/// The shards that suit a network. They depend on its size alone, so that a run is the same at any thread count.
std::uint32_t shards_for(const Fabric& fabric);

/// The flit-level core: input-queued routers with VCs and credits. A copy runs on from the same state.
class Network {
 public:
  /// Several shards run on several threads, from which the audit of moves may then be called at the same time.
  explicit Network(const Fabric& fabric, std::uint32_t shards = 1);

  /// Says that a terminal with an empty queue has a packet from cycle `ready` on.
  void wake(TerminalId terminal, Cycle ready);
  /// Runs one cycle, or if nothing is in flight, skips to the next packet, but not past `limit`. Then it calls
  /// `deliver` with each packet whose tail has arrived, without its hops.
  template <class Deliver>
  void advance(PacketFeed& feed, Cycle limit, const Deliver& deliver) {
    if (!run_cycle(feed, limit)) return;
    for (const Shard& shard : shards_) {
      for (const Packet& packet : shard.delivered()) deliver(packet);
    }
  }

  Cycle now() const { return state_.now; }
  std::uint32_t packets_in_flight() const;
  /// The flits that have entered any channel.
  std::uint64_t flit_hops() const;
  /// For each channel, and then for the link into each terminal. Takes a pass over all buffers.
  std::vector<LinkFlits> link_flits() const;
  /// The owner of each packet that has one of those links ahead of it.
  std::vector<std::uint32_t> owners_waiting_for(std::size_t link) const;
  /// A cycle of channels that can never move again, each waiting for the next; empty if there is none.
  std::vector<ChannelId> find_deadlock() const;
  void watch_moves(std::function<void(const FlitMove&)> audit) { state_.audit = std::move(audit); }

 private:
  class Watchdog;

  /// False if it only skipped to `limit`.
  bool run_cycle(PacketFeed& feed, Cycle limit);
  const PacketPool& packets_at(RouterId router) const { return shards_[state_.shard_of(router)].packets(); }
  template <class Use>
  void for_each_link_ahead(const Use& use) const;

  NetworkState state_;
  std::vector<Shard> shards_;
  std::vector<std::uint32_t> terminal_places_;  ///< Among those of their shards.
  Cycle snapshot_due_ = 0;
};

}  // namespace loadline::sim
