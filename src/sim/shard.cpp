// The order of a shard's cycle, what it exchanges with other shards, and its terminals.
#include "sim/router.hpp"

namespace loadline::sim {

Shard::Shard(const NetworkState& network, std::uint32_t index, std::vector<TerminalId> terminals)
    : fabric_(network.fabric),
      index_(index),
      vc_bits_(network.vc_bits),
      class_bits_(fabric_.class_bits),
      divisions_(fabric_.divisions),
      reads_(fabric_.rules.reads),
      has_escape_vcs_(fabric_.rules.escape.has_value()),
      has_output_buffers_(!network.output_buffers.empty()),
      packets_(fabric_.rules.planned_hops()),
      planner_(fabric_, index),
      random_(fabric_.options.seed, 0x647561746f + (std::uint64_t{index} << 48)),
      terminals_(std::move(terminals)),
      next_ready_(terminals_.size(), never),
      next_busy_(next_ready_),
      busy_(terminals_.size()) {}

void Shard::wake(std::uint32_t place, Cycle ready) {
  next_ready_[place] = ready;
  next_busy_[place] = std::min(next_busy_[place], ready);
}

// Routers decide as packets enter the network. The shards meet just before that, so that they decide on fresh queues.
[[gnu::flatten]] void Shard::advance(NetworkState& network, PacketFeed& feed) {
  network_ = &network;
  lanes_ = network.lanes;
  output_vcs_ = network.output_vcs;
  inputs_ = network.inputs;
  input_vcs_ = network.input_vcs;
  outbox_ = std::span(network.outgoing).subspan(std::size_t{index_} * network.shards, network.shards);
  now_ = network.now;
  soonest_ = now_ + 2;
  has_posted_ = false;
  delivered_.clear();

  collect_mail();
  take_flits(to_routers);
  inject_all(feed);
  if (has_output_buffers_) send_held_flits();
  run_switches();
  ++now_;
  departures_.take(now_, [&](std::span<const VcId> outputs) {
    for (const VcId output : outputs) --class_queue(output);
  });
  take_credits();
  take_flits(to_routers_early);
  take_ejected();
  if (network.takes_snapshot) publish_queues();
}

inline void Shard::collect_mail() {
  for (std::size_t sender = 0; sender < outbox_.size(); ++sender) {
    const Mail& mail = network_->incoming[sender * outbox_.size() + index_];
    for (auto [due, arrival] : mail.arrivals) {
      if (arrival.packet != no_packet) arrival.packet = packets_.acquire_copy(mail.packets[arrival.packet]);
      arrivals_[due >= soonest_ ? to_routers_early : to_routers].add(now_, due, arrival);
    }
    for (const auto& [due, output] : mail.credits) credits_.add(now_, due, output);
  }
  for (Mail& mail : outbox_) {
    mail.packets.release_all();
    mail.arrivals.clear();
    mail.credits.clear();
  }
}

inline void Shard::take_credits() {
  credits_.take(now_, [&](std::span<const VcId> outputs) {
    for (const VcId output : outputs) {
      if (has_output_buffers_) {
        receive_link_credit(output);
      } else {
        receive_credit(output);
      }
    }
  });
}

inline void Shard::take_flits(Stream stream) {
  // A flit that is not a head, or a head that has no path yet, prefetches something else. That is cheaper than a test.
  const auto packet_of = [&](Arrival arrival) -> const Packet& {
    return packets_[arrival.packet != no_packet ? arrival.packet : 0];
  };
  const auto own_records = [&](Arrival arrival) {
    prefetch(&input_vcs_[arrival.vc]);
    prefetch(&inputs_[port_of(arrival.vc)]);
    prefetch(&packet_of(arrival));
    prefetch(&packet_of(arrival) + 1);
  };
  const auto next_lane = [&](Arrival arrival) {
    const Packet& packet = packet_of(arrival);
    const std::size_t lane = inputs_[port_of(arrival.vc)].first_exit + (packet.hop(packet.step) >> class_bits_);
    prefetch(lanes_.data() + lane);
    prefetch(output_vcs_.data() + (lane << vc_bits_));
  };
  arrivals_[stream].take(now_, [&](std::span<const Arrival> arrivals) {
    for_each_prefetched(arrivals, own_records, next_lane, [&](Arrival arrival) { receive(arrival); });
  });
}

inline void Shard::take_ejected() {
  arrivals_[to_terminals].take(now_, [&](std::span<const Arrival> arrivals) {
    for (const auto [output, packet] : arrivals) {
      credits_.add(now_, now_ + lanes_[port_of(output)].delay, output);
      if (packet == no_packet) continue;
      delivered_.push_back(packets_[packet]);
      packets_.release(packet);
    }
  });
  balance_ -= std::ssize(delivered_);
}

inline void Shard::publish_queues() {
  const std::span<std::uint32_t> queues = network_->next_snapshot;
  const std::span<const std::uint32_t> before = network_->snapshot;
  std::size_t kept = 0;
  for (const LaneId id : listed_) {
    Lane& lane = lanes_[id];
    queues[id] = lane.wanted_by + lane.output_queue(now_);
    lane.is_listed = (queues[id] | before[id]) != 0;
    listed_[kept] = id;
    kept += lane.is_listed ? 1 : 0;
  }
  listed_.resize(kept);
}

inline void Shard::inject_all(PacketFeed& feed) {
  std::size_t count = 0;
  for (std::uint32_t place = 0; place < next_busy_.size(); ++place) {
    busy_[count] = place;
    count += next_busy_[place] <= now_ ? 1 : 0;
  }
  for (const std::uint32_t place : std::span(busy_).first(count)) {
    const LaneRange& range = fabric_.injection_lanes[terminals_[place]];
    bool sending = false;
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) sending |= inject(feed, place, lane);
    next_busy_[place] = sending ? 0 : next_ready_[place];
  }
}

// Returns whether a packet is left partly sent.
inline bool Shard::inject(PacketFeed& feed, std::uint32_t place, LaneId lane_id) {
  Injector& injector = network_->injectors[lane_id - network_->first_injection];
  Lane& lane = lanes_[lane_id];
  PacketId head = no_packet;
  if (lane.free_at >= static_cast<double>(now_ + 1)) return injector.unsent > 0;
  if (injector.unsent == 0) {
    const VcSet choices = lane.available & divisions_[lane.division].vcs_of[0];
    if (next_ready_[place] > now_ || choices == 0) return false;
    head = create_packet(feed, place);
    injector = {claim(lane_id, choices), packets_[head].flits};
    output_vcs_[injector.vc].holder = input_vcs_.size() - 1;
  }
  OutputVc& vc = output_vcs_[injector.vc];
  if (vc.credits == 0) return true;
  --vc.credits;
  arrivals_[to_routers].add(now_, lane.send(now_), {lane.far_end + place_of(injector.vc), head});
  if (--injector.unsent > 0) return true;
  release(injector.vc);
  return false;
}

inline PacketId Shard::create_packet(PacketFeed& feed, std::uint32_t place) {
  const PacketFeed::Order order = feed.take(terminals_[place]);
  next_ready_[place] = order.next_ready;
  const PacketId id = packets_.acquire();
  ++balance_;
  Packet& packet = packets_[id];
  packet = {.created = order.created,
            .owner = order.owner,
            .destination = order.destination,
            .minimal = true,
            .undecided = true,
            .flits = static_cast<std::uint16_t>(order.flits)};
  if (!order.route.empty()) planner_.fix(packet, order.route);
  return id;
}

[[gnu::noinline]] void Shard::report_move(Move move, Cycle leaves) const {
  const InputVc& vc = input_vcs_[move.from];
  const Packet& packet = packets_[vc.front];
  const Cycle arrives = has_output_buffers_ ? never : Lane(lanes_[port_of(move.to)]).send(leaves);
  network_->audit({packet.owner, packet.flits - 1U - vc.unsent, inputs_[port_of(move.from)].lane, port_of(move.to),
                   place_of(move.from), place_of(move.to), now_, arrives});
}

}  // namespace loadline::sim
