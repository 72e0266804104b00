#pragma once

#include "sim/calendar.hpp"
#include "sim/network.hpp"
#include "sim/planner.hpp"

namespace loadline::sim {

/// Some consecutive routers and their terminals. A shard writes only its routers' ends of lanes and VCs, and a flit or
/// a credit takes more than a cycle to reach another's, so all shards can run one cycle at the same time.
///
/// It has no loop over routers. A VC that cannot move sleeps until the flit, credit or free VC that it lacks wakes it,
/// and the switches of all routers are allocated in one pass over the VCs that can.
class Network::Shard {
 public:
  Shard(Network& network, std::uint32_t index, std::vector<TerminalId> terminals, std::size_t lanes_in);

  /// `place` is the terminal's among the shard's.
  void wake(std::uint32_t place, Cycle ready);
  /// Runs the network's current cycle. The other shards read what it leaves for them in the next cycle.
  void advance();

  // Between cycles.
  /// Takes enough packets from the pool for a cycle, or gives back those that have piled up here.
  void restock();
  void hand_over_deliveries();
  /// Packets created less packets delivered.
  std::int64_t balance() const { return balance_; }
  bool owes_credits() const { return has_posted_ || !credits_.empty(); }
  Cycle next_busy() const;

 private:
  struct Arrival {
    VcId vc;
    PacketId head;  ///< None for a packet's later flits.
  };
  /// Flits that were sent before the packets that enter in the same cycle are taken early, before the snapshot.
  enum Stream { to_routers, to_terminals, to_routers_early };
  /// What is on its way to one other shard, and when it is due.
  struct alignas(64) Mail {
    std::vector<std::pair<Cycle, Arrival>> arrivals;
    std::vector<std::pair<Cycle, VcId>> credits;
  };
  /// Has room for every VC, so that adding one needs no test.
  struct VcList {
    std::vector<VcId> ids;
    std::size_t size = 0;
    void push(VcId id) { ids[size++] = id; }
    std::span<const VcId> all() const { return {ids.data(), size}; }
  };

  template <class Use>
  void for_each_arrival(std::span<const Arrival> arrivals, const Use& use);
  template <class Use>
  void for_each_request(const VcList& list, const Use& use);
  void take_credits();
  void take_flits(Stream stream);
  void take_ejected();
  // Other shards.
  void collect_mail(std::size_t parity);
  void publish_queues();
  // Terminals.
  void inject_all();
  bool inject(std::uint32_t place, LaneId lane);
  PacketId create_packet(std::uint32_t place);
  void eject(Arrival arrival);
  // Links.
  Cycle transmit(Lane& lane, Cycle leaves, Arrival arrival);
  void return_credit(VcId id);
  void receive(Arrival arrival);
  void receive_credit(VcId id);
  // Output buffers.
  void hold(Arrival flit);
  void send_held_flits();
  void receive_link_credit(VcId id);
  void request_link(VcId id);
  // For rules that read the queues of VC classes, or decide at the front of a buffer.
  std::size_t class_queue_of(VcId id) const;
  void plan_front(VcId id);
  // VC allocation. A VC that wins joins `list`, which says in how many steps it may ask for the switch.
  void request_vc(VcId id, VcList& list);
  VcId claim(LaneId lane, VcSet choices);
  void grant(VcId id, VcId out, VcList& list);
  void release(VcId id);
  void offer(VcId id, VcList& list);
  void enqueue(VcId& last, VcId id);
  // Duato's protocol, where a head may wait for several lanes.
  bool try_adaptive(VcId id, VcList& list);
  void retry_adaptive(RouterId router, VcList& list);
  // Switch allocation.
  void run_routers();
  void step_switches(Cycle leaves);
  void forward(VcId id, Cycle leaves);
  void report_move(VcId id, Cycle arrives) const;

  LaneId lane_id(VcId id) const { return id >> vc_bits_; }
  std::uint32_t place_of(VcId id) const { return id & ((1U << vc_bits_) - 1); }
  VcSet class_vcs(const Lane& lane, std::uint32_t vc_class) const { return divisions_[lane.division].vcs_of[vc_class]; }

  Network& network_;
  const std::uint32_t index_;
  // The network's, at one remove less.
  const Fabric& fabric_;
  const std::size_t vc_bits_;
  const std::size_t class_bits_;
  const std::span<Lane> lanes_;
  const std::span<Vc> vcs_;
  const std::span<const VcDivision> divisions_;
  const routing::EscapeRouting* const escape_;
  PacketView packets_;

  Cycle now_ = 0;
  std::uint32_t step_ = 0;
  Planner planner_;
  const routing::Sight reads_;
  const bool has_output_buffers_;
  const bool outgrows_cache_;  ///< On smaller networks, prefetching costs more than it saves.
  std::vector<Request> requests_;
  routing::Path nearer_;
  Random random_;

  /// The VCs that ask for the switch in this router step, oldest request first, in the next, and in the one after.
  VcList asking_;
  VcList asking_next_;
  VcList asking_later_;
  VcList winners_;
  std::array<Calendar<Arrival>, 3> arrivals_;
  Calendar<VcId> credits_;
  Calendar<VcId> departures_;    ///< When flits leave the queues of their classes.
  std::vector<LaneId> sending_;  ///< The lanes that have an output buffer with a flit and a credit.

  const std::vector<TerminalId> terminals_;
  std::vector<Cycle> next_ready_;  ///< For each of them, when the packet at the front of its queue exists.
  std::vector<Cycle> next_busy_;   ///< The same, or 0 while it is sending.
  std::vector<std::uint32_t> busy_;
  std::size_t injection_lanes_ = 0;
  std::vector<PacketId> stock_;  ///< The last was freed last, and is likely in the cache.
  std::int64_t balance_ = 0;

  std::array<std::vector<Mail>, 2> mail_;  ///< By parity, and by the shard that it is for.
  std::span<Mail> outbox_;
  Cycle soonest_ = 0;  ///< When a flit that enters the network in this cycle reaches its router.
  bool has_posted_ = false;
  std::vector<LaneId> listed_;  ///< The lanes whose queue, or either published figure for it, may be above 0.
  std::vector<Packet> delivered_;
};

}  // namespace loadline::sim
