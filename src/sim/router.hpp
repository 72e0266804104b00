#pragma once

// A flit's way through a router: its input buffer, VC allocation, the switch and the link. These functions are the
// simulator's inner loop, and are here so that they can be inlined.
#include "sim/prefetch.hpp"
#include "sim/shard.hpp"

namespace loadline::sim {

inline void Shard::plan(VcId input, Packet& packet) {
  if (packet.undecided) planner_.plan(packet, fabric_.lanes[inputs_[port_of(input)].lane], *network_, now_);
}

inline void Shard::receive(Arrival arrival) {
  InputVc& vc = input_vcs_[arrival.vc];
  ++vc.flits;
  if (arrival.packet != no_packet) {
    Packet& packet = packets_[arrival.packet];
    if (!reads_.at_front) {
      plan(arrival.vc, packet);
      vc.back_hop = packet.hop(packet.step);
    }
    if (vc.state == VcState::idle) {
      vc.front = arrival.packet;
      request_vc(arrival.vc, asking_next_);
    } else {
      packets_[vc.back].next = arrival.packet;
    }
    vc.back = arrival.packet;
  } else if (vc.state == VcState::starved) {
    vc.state = output_vcs_[vc.out].credits > 0 ? VcState::ready : VcState::blocked;
    if (vc.state == VcState::ready) asking_.push_back({arrival.vc, vc.out});
  }
  if (!reads_.queues) return;
  const std::size_t first_exit = inputs_[port_of(arrival.vc)].first_exit;
  const LaneId wanted = first_exit + (vc.back_hop >> class_bits_);
  ++lanes_[wanted].wanted_by;
  if (reads_.class_queues) ++network_->class_queues[(first_exit << class_bits_) + vc.back_hop];
  if (lanes_[wanted].is_listed) return;
  lanes_[wanted].is_listed = true;
  listed_.push_back(wanted);
}

inline void Shard::receive_credit(VcId output) {
  OutputVc& vc = output_vcs_[output];
  ++vc.credits;
  if (vc.credits > vc.credits_to_reuse) return;
  if (vc.holder == no_vc) {
    if (vc.credits == vc.credits_to_reuse) offer(output, asking_next_);
  } else if (input_vcs_[vc.holder].state == VcState::blocked) {
    input_vcs_[vc.holder].state = VcState::ready;
    asking_.push_back({vc.holder, output});
  }
}

inline void Shard::request_vc(VcId input, Moves& list) {
  InputVc& vc = input_vcs_[input];
  Packet& packet = packets_[vc.front];
  if (reads_.at_front) plan(input, packet);
  vc.unsent = packet.flits;
  vc.head_is_next = true;
  vc.state = VcState::waiting;
  if (has_escape_vcs_ && network_->adapts(input, packet)) {
    ++packet.channels;
    if (!try_adaptive(input, list)) enqueue(network_->last_adaptive_waiter[network_->router_of(input)], input);
    return;
  }
  const std::uint32_t hop = packet.hop(packet.step++);
  const LaneId next = inputs_[port_of(input)].first_exit + (hop >> class_bits_);
  const std::uint32_t vc_class = hop & ((1U << class_bits_) - 1);
  Lane& lane = lanes_[next];
  const VcSet wanted = divisions_[lane.division].vcs_of[vc_class];
  if ((lane.available & wanted) != 0) return grant(input, claim(next, lane.available & wanted), list);
  lane.awaited |= wanted;
  enqueue(network_->last_waiter[(std::size_t{next} << class_bits_) + vc_class], input);
}

inline VcId Shard::claim(LaneId lane_id, VcSet choices) {
  Lane& lane = lanes_[lane_id];
  const std::uint32_t place = next_in_turn(choices, lane.turn);
  lane.turn = (place + 1) % 64;
  lane.available &= ~(VcSet{1} << place);
  return (lane_id << vc_bits_) + place;
}

inline void Shard::grant(VcId input, VcId output, Moves& list) {
  prefetch(&output_vcs_[output]);  // A store that misses would only start to load once it retires.
  output_vcs_[output].holder = input;
  input_vcs_[input].out = output;
  input_vcs_[input].state = VcState::ready;
  list.push_back({input, output});
}

inline void Shard::release(VcId output) {
  OutputVc& vc = output_vcs_[output];
  vc.holder = no_vc;
  if (vc.credits >= vc.credits_to_reuse) offer(output, asking_later_);
}

// Gives a VC that has become free to the head that has waited longest for its class.
inline void Shard::offer(VcId output, Moves& list) {
  Lane& lane = lanes_[port_of(output)];
  const VcSet bit = VcSet{1} << place_of(output);
  if ((lane.awaited & bit) == 0) {
    lane.available |= bit;
    if (has_escape_vcs_) retry_adaptive(fabric_.lanes[port_of(output)].from, list);
    return;
  }
  const std::uint32_t vc_class = class_of(output);
  VcId& last = network_->last_waiter[(std::size_t{port_of(output)} << class_bits_) + vc_class];
  const VcId first = input_vcs_[last].next_waiter;
  if (first == last) {
    last = no_vc;
    lane.awaited &= ~divisions_[lane.division].vcs_of[vc_class];
  } else {
    input_vcs_[last].next_waiter = input_vcs_[first].next_waiter;
  }
  grant(first, output, list);
}

inline void Shard::enqueue(VcId& last, VcId input) {
  input_vcs_[input].next_waiter = last == no_vc ? input : input_vcs_[last].next_waiter;
  if (last != no_vc) input_vcs_[last].next_waiter = input;
  last = input;
}

// A flit crosses the switch in the step after the one in which it won, which may fall in the next cycle.
inline void Shard::run_switches() {
  const auto steps_before = [&](Cycle cycle) {
    return static_cast<Cycle>(static_cast<double>(cycle) * fabric_.router.speedup);
  };
  const Cycle steps = steps_before(now_ % 4096 + 1) - steps_before(now_ % 4096);
  for (Cycle step = 1; step <= steps && asking_.size() + asking_next_.size() + asking_later_.size() > 0; ++step) {
    step_switches(step == steps ? now_ + 1 : now_);
  }
}

// A separable, input-first allocator: each input port puts its oldest request forward, and each output port takes the
// oldest that reaches it. Losers keep their places, so nothing starves.
inline void Shard::step_switches(Cycle leaves) {
  const std::uint32_t step = ++step_;
  const std::span<std::uint32_t> input_steps = network_->input_steps;
  const std::span<std::uint32_t> output_steps = network_->output_steps;
  if (winners_.size() < asking_.size()) winners_.resize(asking_.size());
  std::size_t losers = 0;
  std::size_t winners = 0;
  for (const Move move : asking_) {
    const std::uint32_t claimed = output_steps[port_of(move.to)];
    const std::uint32_t wins = static_cast<std::uint32_t>(input_steps[port_of(move.from)] != step) & (claimed != step);
    input_steps[port_of(move.from)] = step;
    output_steps[port_of(move.to)] = claimed + wins * (step - claimed);
    winners_[winners] = asking_[losers] = move;
    winners += wins;
    losers += 1 - wins;
  }
  const auto records_of = [&](Move move) {
    prefetch(&input_vcs_[move.from]);
    prefetch(&inputs_[port_of(move.from)]);
    prefetch(&lanes_[port_of(move.to)]);
    prefetch(&output_vcs_[move.to]);
  };
  for_each_prefetched(
      std::span<const Move>(winners_).first(winners), [](Move) {}, records_of,
      [&](Move move) { forward(move, leaves); });
  asking_.resize(losers);
  asking_.insert(asking_.end(), asking_next_.begin(), asking_next_.end());
  asking_next_.clear();
  asking_next_.swap(asking_later_);
}

inline void Shard::forward(Move move, Cycle leaves) {
  InputVc& vc = input_vcs_[move.from];
  OutputVc& out = output_vcs_[move.to];
  const bool is_head = std::exchange(vc.head_is_next, false);
  const bool is_tail = --vc.unsent == 0;
  const PacketId packet = vc.front;
  if (network_->audit) [[unlikely]] {
    report_move(move, leaves);
  }
  if (--vc.flits > 0 && is_tail) vc.front = packets_[packet].next;
  if (reads_.at_front && reads_.class_queues) ++class_queue(move.to);
  if (has_output_buffers_) {
    hold(move.to, is_head ? packet : no_packet);
  } else {
    transmit(move.to, leaves, packet, is_head, is_tail);
  }
  return_credit(move.from);
  --out.credits;
  if (!is_tail) {
    vc.state = vc.flits == 0 ? VcState::starved : out.credits == 0 ? VcState::blocked : VcState::ready;
    if (vc.state == VcState::ready) asking_next_.push_back(move);
    return;
  }
  vc.state = VcState::idle;
  release(move.to);
  if (vc.flits > 0) request_vc(move.from, asking_later_);
}

// Another shard gets a copy of the packet with its head, and this one forgets the packet with its tail.
inline void Shard::transmit(VcId output, Cycle leaves, PacketId packet, bool is_head, bool is_tail) {
  Lane& lane = lanes_[port_of(output)];
  const Cycle arrives = lane.send(leaves);
  const VcId vc = lane.far_end + place_of(output);
  --lane.wanted_by;
  if (reads_.class_queues) departures_.add(now_, arrives - lane.delay + 1, output);
  if (lane.end == LaneEnd::other_shard) {
    Mail& mail = outbox_[lane.far_shard];
    mail.arrivals.emplace_back(arrives, Arrival{vc, is_head ? mail.packets.acquire_copy(packets_[packet]) : no_packet});
    if (is_tail) packets_.release(packet);
  } else {
    const bool ejects = lane.end == LaneEnd::terminal;
    const Stream onward = arrives > soonest_ ? to_routers_early : to_routers;
    arrivals_[ejects ? to_terminals : onward].add(now_, arrives,
                                                  {vc, (ejects ? is_tail : is_head) ? packet : no_packet});
  }
}

inline void Shard::return_credit(VcId input) {
  const Input& port = inputs_[port_of(input)];
  const VcId output = (port.lane << vc_bits_) + place_of(input);
  if (port.near_shard == index_) return credits_.add(now_, now_ + port.delay, output);
  outbox_[port.near_shard].credits.emplace_back(now_ + port.delay, output);
  has_posted_ = true;
}

}  // namespace loadline::sim
