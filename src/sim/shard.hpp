#pragma once

#include "sim/calendar.hpp"
#include "sim/network_state.hpp"
#include "sim/planner.hpp"

namespace loadline::sim {

/// Some consecutive routers, with their terminals and the packets that they hold. A shard writes only its routers' ends
/// of lanes and VCs, and a flit or a credit takes more than a cycle to reach another's, so all shards can run one cycle
/// at the same time.
///
/// It has no loop over routers. A VC that cannot move sleeps until the flit, credit or free VC that it lacks wakes it,
/// and the switches of all routers are allocated in one pass over the VCs that can.
class alignas(64) Shard {
 public:
  Shard(const NetworkState& network, std::uint32_t index, std::vector<TerminalId> terminals);

  /// `place` is the terminal's among the shard's.
  void wake(std::uint32_t place, Cycle ready);
  /// Runs the network's current cycle. The other shards read what it leaves for them in the next cycle.
  void advance(NetworkState& network, PacketFeed& feed);

  const PacketPool& packets() const { return packets_; }
  /// In the latest cycle.
  std::span<const Packet> delivered() const { return delivered_; }
  /// Packets created less packets delivered.
  std::int64_t balance() const { return balance_; }
  bool owes_credits() const { return has_posted_ || !credits_.empty(); }
  Cycle next_busy() const { return next_busy_.empty() ? never : std::ranges::min(next_busy_); }

 private:
  /// Flits that were sent before the packets that enter in the same cycle are taken early, before the snapshot.
  enum Stream { to_routers, to_routers_early, to_terminals };
  /// An input VC that asks for the switch, and the output VC that it holds.
  struct Move {
    VcId from;
    VcId to;
  };
  using Moves = std::vector<Move>;

  // shard.cpp: the cycle, and the terminals.
  void collect_mail();
  void take_credits();
  void take_flits(Stream stream);
  void take_ejected();
  void publish_queues();
  void inject_all(PacketFeed& feed);
  bool inject(PacketFeed& feed, std::uint32_t place, LaneId lane);
  PacketId create_packet(PacketFeed& feed, std::uint32_t place);
  void plan(VcId input, Packet& packet);
  void report_move(Move move, Cycle leaves) const;

  // router.hpp: a flit's way through a router. A VC that is granted joins `list`, one of the three below.
  void receive(Arrival arrival);
  void receive_credit(VcId output);
  void request_vc(VcId input, Moves& list);
  VcId claim(LaneId lane, VcSet choices);
  void grant(VcId input, VcId output, Moves& list);
  void release(VcId output);
  void offer(VcId output, Moves& list);
  void enqueue(VcId& last, VcId input);
  void run_switches();
  void step_switches(Cycle leaves);
  void forward(Move move, Cycle leaves);
  void transmit(VcId output, Cycle leaves, PacketId packet, bool is_head, bool is_tail);
  void return_credit(VcId input);

  // output_buffers.cpp
  void hold(VcId output, PacketId head);
  void send_held_flits();
  void receive_link_credit(VcId output);
  void request_link(VcId output);

  // escape_vcs.cpp
  bool try_adaptive(VcId input, Moves& list);
  void retry_adaptive(RouterId router, Moves& list);

  /// The lane of an output VC, or the input of an input VC.
  std::uint32_t port_of(VcId id) const { return id >> vc_bits_; }
  std::uint32_t place_of(VcId id) const { return id & ((1U << vc_bits_) - 1); }
  std::uint32_t class_of(VcId output) const {
    return divisions_[lanes_[port_of(output)].division].class_of[place_of(output)];
  }
  std::uint32_t& class_queue(VcId output) const {
    return network_->class_queues[(std::size_t{port_of(output)} << class_bits_) + class_of(output)];
  }

  const Fabric& fabric_;
  const std::uint32_t index_;
  const std::size_t vc_bits_;
  const std::size_t class_bits_;
  const std::span<const VcDivision> divisions_;
  const routing::Sight reads_;
  const bool has_escape_vcs_;
  const bool has_output_buffers_;

  // The network's, which `advance` sets.
  NetworkState* network_ = nullptr;
  std::span<Lane> lanes_;
  std::span<OutputVc> output_vcs_;
  std::span<const Input> inputs_;
  std::span<InputVc> input_vcs_;
  std::span<Mail> outbox_;
  Cycle now_ = 0;
  Cycle soonest_ = 0;  ///< When a flit that enters the network in this cycle reaches its router.

  PacketPool packets_;
  std::vector<Packet> delivered_;
  std::int64_t balance_ = 0;
  bool has_posted_ = false;
  Planner planner_;
  std::vector<Request> requests_;
  routing::Path nearer_;
  Random random_;

  /// The VCs that ask for the switch in this router step, oldest request first, in the next, and in the one after.
  Moves asking_;
  Moves asking_next_;
  Moves asking_later_;
  Moves winners_;
  std::uint32_t step_ = 0;
  std::vector<LaneId> sending_;  ///< The lanes that have an output buffer with a flit and a credit.
  std::vector<LaneId> listed_;   ///< The lanes whose queue, or either published figure for it, may be above 0.

  const std::vector<TerminalId> terminals_;
  std::vector<Cycle> next_ready_;  ///< For each of them, when the packet at the front of its queue exists.
  std::vector<Cycle> next_busy_;   ///< The same, or 0 while it is sending.
  std::vector<std::uint32_t> busy_;

  std::array<Calendar<Arrival>, 3> arrivals_;
  Calendar<VcId> credits_;
  Calendar<VcId> departures_;  ///< When flits leave the queues of their classes.
};

}  // namespace loadline::sim
