// The stage between a router's switch and its links, where it has output buffers. A flit crosses the switch if its
// output buffer has room, and only then waits for a credit, so it no longer blocks the packets behind it at its input.
#include "sim/router.hpp"

namespace loadline::sim {
namespace {

void move_to_front(OutputBuffer& buffer, PacketId id, const PacketPool& packets) {
  buffer.front = id;
  buffer.unsent = packets[id].flits;
  buffer.head_is_next = true;
}

}  // namespace

[[gnu::noinline]] void Shard::hold(VcId output, PacketId head) {
  OutputBuffer& buffer = network_->output_buffers[output];
  if (head != no_packet) {
    if (buffer.unsent == 0) {
      move_to_front(buffer, head, packets_);
    } else {
      packets_[buffer.back].next = head;
    }
    buffer.back = head;
  }
  ++buffer.flits;
  request_link(output);
}

[[gnu::noinline]] void Shard::receive_link_credit(VcId output) {
  if (port_of(output) >= network_->first_injection) return receive_credit(output);  // A terminal has no output buffer.
  ++network_->output_buffers[output].credits;
  request_link(output);
}

void Shard::request_link(VcId output) {
  const OutputBuffer& buffer = network_->output_buffers[output];
  if (buffer.flits == 0 || buffer.credits == 0) return;
  VcSet& ready = network_->arbiters[port_of(output)].ready;
  if (ready == 0) sending_.push_back(port_of(output));
  ready |= VcSet{1} << place_of(output);
}

// The buffers of a link take turns, a packet at a time. One that runs out of flits or credits loses its turn.
[[gnu::noinline]] void Shard::send_held_flits() {
  std::size_t kept = 0;
  for (const LaneId lane : sending_) {
    LinkArbiter& arbiter = network_->arbiters[lane];
    if (lanes_[lane].free_at < static_cast<double>(now_ + 1)) {
      const std::uint32_t place = next_in_turn(arbiter.ready, arbiter.turn);
      const VcId output = (lane << vc_bits_) + place;
      OutputBuffer& buffer = network_->output_buffers[output];
      const PacketId packet = buffer.front;
      const bool is_head = std::exchange(buffer.head_is_next, false);
      const bool is_tail = --buffer.unsent == 0;
      --buffer.credits;
      if (--buffer.flits > 0 && is_tail) move_to_front(buffer, packets_[packet].next, packets_);
      transmit(output, now_, packet, is_head, is_tail);
      arbiter.turn = (place + (is_tail ? 1 : 0)) % 64;
      if (buffer.flits == 0 || buffer.credits == 0) arbiter.ready &= ~(VcSet{1} << place);
      receive_credit(output);
    }
    if (arbiter.ready != 0) sending_[kept++] = lane;
  }
  sending_.resize(kept);
}

}  // namespace loadline::sim
