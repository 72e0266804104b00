// The stage between a router's switch and its links, where it has output buffers. A flit crosses the switch if its
// output buffer has room, and only then waits for a credit, so it no longer blocks the packets behind it at its input.
#include "sim/shard.hpp"

namespace loadline::sim {
namespace {

void move_to_front(OutputBuffer& buffer, PacketId id, const PacketView& packets) {
  buffer.front = id;
  buffer.unsent = packets[id].flits;
  buffer.head_is_next = true;
}

}  // namespace

[[gnu::noinline]] void Network::Shard::hold(Arrival flit) {
  OutputBuffer& buffer = network_.outputs_[flit.vc];
  if (flit.head != no_packet) {
    if (buffer.unsent == 0) {
      move_to_front(buffer, flit.head, packets_);
    } else {
      packets_[buffer.back].next = flit.head;
    }
    buffer.back = flit.head;
  }
  ++buffer.flits;
  request_link(flit.vc);
}

[[gnu::noinline]] void Network::Shard::receive_link_credit(VcId id) {
  if (lane_id(id) >= network_.first_injection_) return receive_credit(id);  // A terminal has no output buffer.
  ++network_.outputs_[id].credits;
  request_link(id);
}

void Network::Shard::request_link(VcId id) {
  const OutputBuffer& buffer = network_.outputs_[id];
  if (buffer.flits == 0 || buffer.credits == 0) return;
  VcSet& ready = network_.arbiters_[lane_id(id)].ready;
  if (ready == 0) sending_.push_back(lane_id(id));
  ready |= VcSet{1} << place_of(id);
}

// The buffers of a link take turns, a packet at a time. One that runs out of flits or credits loses its turn.
[[gnu::noinline]] void Network::Shard::send_held_flits() {
  std::size_t kept = 0;
  for (const LaneId lane : sending_) {
    LinkArbiter& arbiter = network_.arbiters_[lane];
    if (lanes_[lane].free_at < static_cast<double>(now_ + 1)) {
      const std::uint32_t place = next_in_turn(arbiter.ready, arbiter.turn);
      const VcId id = (lane << vc_bits_) + place;
      OutputBuffer& buffer = network_.outputs_[id];
      transmit(lanes_[lane], now_, {id, buffer.head_is_next ? buffer.front : no_packet});
      buffer.head_is_next = false;
      --buffer.credits;
      --buffer.flits;
      const bool was_tail = --buffer.unsent == 0;
      arbiter.turn = (place + (was_tail ? 1 : 0)) % 64;
      if (was_tail && buffer.flits > 0) move_to_front(buffer, packets_[buffer.front].next, packets_);
      if (buffer.flits == 0 || buffer.credits == 0) arbiter.ready &= ~(VcSet{1} << place);
      receive_credit(id);
    }
    if (arbiter.ready != 0) sending_[kept++] = lane;
  }
  sending_.resize(kept);
}

}  // namespace loadline::sim
