#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "sim/calendar.hpp"
#include "sim/planner.hpp"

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
  Cycle arrives = 0;
};

/// The flit-level core: input-queued routers with VCs and credits.
///
/// It has no loop over routers. A VC that cannot move sleeps until the flit, credit or free VC that it lacks wakes it,
/// and the switches of all routers are allocated in one pass over the VCs that can.
class Network {
 public:
  Network(const Fabric& fabric, PacketFeed& feed);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// Says that a terminal with an empty queue has a packet from cycle `ready` on.
  void wake(TerminalId terminal, Cycle ready);
  /// Runs one cycle, or if nothing is in flight, skips to the next packet, but not past `limit`.
  void advance(Cycle limit);

  Cycle now() const { return now_; }
  std::uint32_t packets_in_flight() const { return packets_.live(); }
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
  class Watchdog;
  struct Arrival {
    VcId vc;
    PacketId head;  ///< None for a packet's later flits.
  };
  /// The VCs of a lane that would do for a head.
  struct Request {
    LaneId lane;
    VcSet vcs;
  };
  /// Has room for every VC, so that adding one needs no test.
  struct VcList {
    std::vector<VcId> ids;
    std::size_t size = 0;
    void push(VcId id) { ids[size++] = id; }
    std::span<const VcId> all() const { return {ids.data(), size}; }
  };
  /// The packet that a terminal is sending into one lane.
  struct Injector {
    VcId vc = no_vc;
    std::uint32_t unsent = 0;
  };

  template <class Use>
  void for_each_arrival(std::span<const Arrival> arrivals, const Use& use);
  template <class Use>
  void for_each_request(const VcList& list, const Use& use);
  template <class Use>
  void for_each_link_ahead(const Use& use) const;
  // Terminals.
  void inject_all();
  bool inject(TerminalId terminal, LaneId lane);
  PacketId create_packet(TerminalId terminal);
  void eject(Arrival arrival);
  // Links.
  Cycle transmit(Lane& lane, Cycle leaves, Arrival arrival);
  void receive(Arrival arrival);
  void receive_credit(VcId id);
  // VC allocation. A VC that wins joins `list`, which says in how many steps it may ask for the switch.
  void request_vc(VcId id, VcList& list);
  VcId claim(LaneId lane, VcSet choices);
  void grant(VcId id, VcId out, VcList& list);
  void release(VcId id);
  void offer(VcId id, VcList& list);
  void enqueue(VcId& last, VcId id);
  // Duato's protocol, where a head may wait for several lanes.
  bool adapts(VcId id) const;
  void list_requests(VcId id, std::vector<Request>& requests, routing::Path& nearer) const;
  bool try_adaptive(VcId id, VcList& list);
  void retry_adaptive(RouterId router, VcList& list);
  // Switch allocation.
  void run_routers();
  void step_switches(Cycle leaves);
  void forward(VcId id, Cycle leaves);
  void report_move(VcId id, Cycle arrives) const;

  LaneId lane_id(VcId id) const { return id >> vc_bits_; }
  std::uint32_t place_of(VcId id) const { return id & ((1U << vc_bits_) - 1); }
  VcSet class_vcs(const Lane& lane, std::uint32_t vc_class) const { return class_vcs_[lane.classes][vc_class]; }

  const Fabric& fabric_;
  PacketFeed& feed_;
  const std::size_t vc_bits_;
  const std::size_t class_bits_;
  Cycle now_ = 0;
  std::uint32_t step_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Vc> vcs_;  ///< The last stands for any terminal as a holder.
  PacketPool packets_;
  Planner planner_;
  const bool counts_queues_;
  const bool outgrows_cache_;  ///< On smaller networks, prefetching costs more than it saves.
  const routing::EscapeRouting* const escape_;

  /// By a lane's number of classes: the VCs of each class, and the class of each VC.
  std::vector<std::array<VcSet, 64>> class_vcs_;
  std::vector<std::array<std::uint8_t, 64>> class_of_;
  /// The last of a circular list of waiting VCs: for each class of each lane, and with escape VCs for each router.
  std::vector<VcId> last_waiter_;
  std::vector<VcId> last_adaptive_waiter_;
  VcSet adaptive_vcs_ = 0;
  std::vector<Request> requests_;
  routing::Path nearer_;
  Random random_;

  /// The VCs that ask for the switch in this router step, oldest request first, in the next, and in the one after.
  VcList asking_;
  VcList asking_next_;
  VcList asking_later_;
  VcList winners_;
  std::array<Calendar<Arrival>, 2> arrivals_;  ///< At routers, and at terminals.
  Calendar<VcId> credits_;

  std::vector<Cycle> next_ready_;  ///< For each terminal, when the packet at the front of its queue exists.
  std::vector<Cycle> next_busy_;   ///< The same, or 0 while it is sending.
  std::vector<TerminalId> busy_;
  std::vector<Injector> injectors_;
  LaneId first_injection_ = 0;
  std::function<void(const FlitMove&)> audit_;
};

}  // namespace loadline::sim
