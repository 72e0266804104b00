#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

// The records that the core's inner loops touch. An output VC's id is its lane's id followed by its place in the lane,
// and an input VC's id is its input's id followed by the same place. Flits are only counted: those of a packet follow
// its head through the same VCs, in order.
namespace loadline::sim {

using Cycle = std::int64_t;
using LaneId = std::uint32_t;
using VcId = std::uint32_t;
using PacketId = std::uint32_t;
using VcSet = std::uint64_t;  ///< Bit i stands for a lane's VC i.

inline constexpr Cycle never = std::numeric_limits<Cycle>::max();
inline constexpr VcId no_vc = ~VcId{0};
inline constexpr PacketId no_packet = ~PacketId{0};

/// What the packet at the front of a VC is doing.
enum class VcState : std::uint8_t {
  idle,     ///< There is none.
  waiting,  ///< It waits for a VC of the next lane.
  ready,    ///< It asks for the switch.
  starved,  ///< Its next flit has not arrived.
  blocked,  ///< It waits for a credit.
};

/// The buffer of a VC, at its lane's far end.
struct InputVc {
  PacketId front = no_packet;
  PacketId back = no_packet;
  VcId out = no_vc;  ///< The output VC that the front packet holds.
  VcId next_waiter = no_vc;
  std::uint16_t flits = 0;
  std::uint16_t unsent = 0;    ///< Of the front packet, arrived or not.
  std::uint16_t back_hop = 0;  ///< The hop that the back packet takes next.
  VcState state = VcState::idle;
  bool head_is_next = false;
};

/// What the sender knows of a VC.
struct OutputVc {
  VcId holder = no_vc;  ///< An input VC.
  std::uint16_t credits = 0;
  std::uint16_t credits_to_reuse = 1;
};

/// The flits of one VC that have crossed the switch and wait for the link. Where routers have these buffers,
/// `OutputVc::credits` is the room that is left in this one, and the credits for the lane's far end are kept here.
struct OutputBuffer {
  PacketId front = no_packet;
  PacketId back = no_packet;
  std::uint16_t flits = 0;
  std::uint16_t unsent = 0;  ///< Of the front packet, in the buffer or not. 0 if there is no packet.
  std::uint16_t credits = 0;
  bool head_is_next = false;
};

/// Chooses which output buffer of a lane sends next.
struct LinkArbiter {
  VcSet ready = 0;  ///< The buffers that have a flit and a credit.
  std::uint8_t turn = 0;
};

inline VcSet lowest_vcs(std::uint32_t count) { return count == 64 ? ~VcSet{0} : (VcSet{1} << count) - 1; }

/// The first VC of `choices` at or after `turn`, going round.
inline std::uint32_t next_in_turn(VcSet choices, std::uint8_t turn) {
  return (std::countr_zero(std::rotr(choices, turn)) + turn) % 64;
}

enum class LaneEnd : std::uint8_t { router, terminal, other_shard };

struct alignas(64) Lane {
  VcSet available = 0;  ///< Held by no packet, and with the credits to be given out.
  VcSet awaited = 0;    ///< The VCs of the classes for which a packet waits.
  double free_at = 0;   ///< When the last flit through the switch has left. This stands for the output queue.
  double period = 1;    ///< Cycles for each flit.
  std::uint64_t switched = 0;
  std::uint32_t wanted_by = 0;  ///< Flits in the buffers before it. Kept only if the routing reads queues.
  VcId far_end = 0;             ///< Its first input VC, or on the way to a terminal its own first VC.
  std::uint32_t delay = 2;      ///< From the cycle in which a flit or a credit leaves to the one in which it is used.
  std::uint8_t turn = 0;        ///< Where the round-robin choice of a VC starts.
  std::uint8_t division = 0;
  LaneEnd end = LaneEnd::router;
  std::uint8_t far_shard = 0;
  bool is_listed = false;  ///< Its shard already publishes its queue, or need not.

  /// Puts a flit on the link, in cycle `leaves` or as soon after it as the link is free. Returns when it arrives.
  Cycle send(Cycle leaves) {
    const double start = std::max(free_at, static_cast<double>(leaves));
    free_at = start + period;
    ++switched;
    return static_cast<Cycle>(start) + delay;
  }
  std::uint32_t output_queue(Cycle now) const {
    // Clamping the integer takes no branch.
    return std::max<Cycle>(0, static_cast<Cycle>((free_at - static_cast<double>(now)) / period));
  }
};
static_assert(sizeof(Lane) == 64);

/// Where a lane enters a router.
struct Input {
  LaneId lane = 0;
  LaneId first_exit = 0;    ///< Of the router.
  std::uint32_t delay = 2;  ///< As the lane's.
  std::uint8_t near_shard = 0;
};

/// The packet that a terminal is sending into one lane.
struct Injector {
  VcId vc = no_vc;
  std::uint32_t unsent = 0;
};

/// A channel, or the link into a terminal, at one moment.
struct LinkFlits {
  double capacity = 0;
  std::uint64_t carried = 0;
  std::uint64_t waiting = 0;  ///< Anywhere in the network, with this link still ahead of them.
};

}  // namespace loadline::sim
