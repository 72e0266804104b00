#include "sim/shard.hpp"

#include <bit>

#include "sim/prefetch.hpp"

namespace loadline::sim {

Network::Shard::Shard(Network& network, std::uint32_t index, std::vector<TerminalId> terminals, std::size_t lanes_in)
    : network_(network),
      index_(index),
      fabric_(network.fabric_),
      vc_bits_(network.vc_bits_),
      class_bits_(network.class_bits_),
      lanes_(network.lanes_),
      vcs_(network.vcs_),
      divisions_(fabric_.divisions),
      escape_(network.escape_),
      planner_(fabric_, network.lanes_, network.vcs_, now_, index),
      reads_(fabric_.rules.reads),
      has_output_buffers_(!network.outputs_.empty()),
      outgrows_cache_(vcs_.size() * sizeof(Vc) > 500'000),
      random_(fabric_.options.seed, 0x647561746f + (std::uint64_t{index} << 48)),
      terminals_(std::move(terminals)),
      next_ready_(terminals_.size(), never),
      next_busy_(next_ready_),
      busy_(terminals_.size()) {
  for (VcList* list : {&asking_, &asking_next_, &asking_later_, &winners_}) list->ids.resize(lanes_in << vc_bits_);
  for (const TerminalId terminal : terminals_) injection_lanes_ += fabric_.injection_lanes[terminal].count;
  planner_.also_read(network.outputs_, network.class_queues_);
  mail_.fill(std::vector<Mail>(network.shard_count_));
}

template <class Use>
void Network::Shard::for_each_arrival(std::span<const Arrival> arrivals, const Use& use) {
  const auto own_records = [&](Arrival arrival) {
    prefetch(vcs_[arrival.vc]);
    prefetch(lanes_[lane_id(arrival.vc)]);
    if (arrival.head != no_packet) prefetch(packets_[arrival.head]);
  };
  const auto next_lane = [&](Arrival arrival) {
    if (arrival.head == no_packet) return;
    Packet& packet = packets_[arrival.head];
    if (packet.undecided || packet.step > packet.channels || escape_ != nullptr) return;
    prefetch(lanes_[lanes_[lane_id(arrival.vc)].first_exit + (packet.hops()[packet.step] >> class_bits_)]);
  };
  for_each_prefetched(arrivals, outgrows_cache_, own_records, next_lane, use);
}

template <class Use>
void Network::Shard::for_each_request(const VcList& list, const Use& use) {
  const auto records_of = [&](VcId id) {
    prefetch(vcs_[id]);
    prefetch(lanes_[lane_id(id)]);
  };
  for_each_prefetched(
      list.all(), outgrows_cache_, records_of, [&](VcId id) { records_of(vcs_[id].out); }, use);
}

void Network::Shard::wake(std::uint32_t place, Cycle ready) {
  next_ready_[place] = ready;
  next_busy_[place] = std::min(next_busy_[place], ready);
}

Cycle Network::Shard::next_busy() const { return next_busy_.empty() ? never : std::ranges::min(next_busy_); }

void Network::Shard::restock() {
  // A lane starts at most one packet a cycle.
  if (stock_.size() < injection_lanes_) {
    while (stock_.size() < 2 * injection_lanes_) stock_.push_back(network_.packets_.acquire());
  } else {
    for (; stock_.size() > 4 * injection_lanes_; stock_.pop_back()) network_.packets_.release(stock_.back());
  }
}

void Network::Shard::hand_over_deliveries() {
  for (const Packet& packet : delivered_) network_.feed_.deliver(packet, now_);
  delivered_.clear();
}

// Routers decide as packets enter the network. The shards meet just before that, so that they decide on fresh queues.
[[gnu::flatten]] void Network::Shard::advance() {
  now_ = network_.now_;
  soonest_ = now_ + 2;
  packets_ = network_.packets_.view();
  outbox_ = mail_[network_.parity_];
  has_posted_ = false;
  planner_.see_others_in(network_.snapshot_);
  collect_mail(1 - network_.parity_);
  take_flits(to_routers);
  inject_all();
  if (has_output_buffers_) send_held_flits();
  run_routers();
  ++now_;
  if (reads_.class_queues) {
    departures_.take(now_, [&](std::span<const VcId> ids) {
      for (const VcId id : ids) --network_.class_queues_[class_queue_of(id)];
    });
  }
  take_credits();
  take_flits(to_routers_early);
  take_ejected();
  if (network_.takes_snapshot_) publish_queues();
}

inline void Network::Shard::take_credits() {
  credits_.take(now_, [&](std::span<const VcId> ids) {
    if (has_output_buffers_) {
      for (const VcId id : ids) receive_link_credit(id);
      return;
    }
    for_each_prefetched(
        ids, outgrows_cache_, [&](VcId id) { prefetch(vcs_[id]); }, [](VcId /*id*/) {},
        [&](VcId id) { receive_credit(id); });
  });
}

inline void Network::Shard::take_flits(Stream stream) {
  arrivals_[stream].take(now_, [&](std::span<const Arrival> arrivals) {
    for_each_arrival(arrivals, [&](Arrival arrival) { receive(arrival); });
  });
}

inline void Network::Shard::take_ejected() {
  arrivals_[to_terminals].take(now_, [&](std::span<const Arrival> arrivals) {
    for_each_arrival(arrivals, [&](Arrival arrival) { eject(arrival); });
  });
}

void Network::Shard::collect_mail(std::size_t parity) {
  for (const auto& sender : network_.shards_) {
    Mail& mail = sender->mail_[parity][index_];
    for (const auto& [due, arrival] : mail.arrivals)
      arrivals_[due >= soonest_ ? to_routers_early : to_routers].add(now_, due, arrival);
    for (const auto& [due, id] : mail.credits) credits_.add(now_, due, id);
    mail.arrivals.clear();
    mail.credits.clear();
  }
}

void Network::Shard::publish_queues() {
  const std::span<std::uint32_t> queues = network_.next_snapshot_;
  const std::span<const std::uint32_t> before = network_.snapshot_;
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

inline void Network::Shard::inject_all() {
  std::size_t count = 0;
  for (std::uint32_t place = 0; place < next_busy_.size(); ++place) {
    busy_[count] = place;
    count += next_busy_[place] <= now_ ? 1 : 0;
  }
  for (const std::uint32_t place : std::span(busy_).first(count)) {
    const LaneRange& range = fabric_.injection_lanes[terminals_[place]];
    bool sending = false;
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) sending |= inject(place, lane);
    next_busy_[place] = sending ? 0 : next_ready_[place];
  }
}

// Returns whether a packet is left partly sent.
inline bool Network::Shard::inject(std::uint32_t place, LaneId lane_id) {
  Injector& injector = network_.injectors_[lane_id - network_.first_injection_];
  Lane& lane = lanes_[lane_id];
  PacketId head = no_packet;
  if (lane.free_at >= static_cast<double>(now_ + 1)) return injector.unsent > 0;
  if (injector.unsent == 0) {
    const VcSet choices = lane.available & class_vcs(lane, 0);
    if (next_ready_[place] > now_ || choices == 0) return false;
    head = create_packet(place);
    injector = {claim(lane_id, choices), packets_[head].flits};
    vcs_[injector.vc].holder = vcs_.size() - 1;
  }
  Vc& vc = vcs_[injector.vc];
  if (vc.credits == 0) return true;
  --vc.credits;
  arrivals_[to_routers].add(now_, lane.send(now_), {injector.vc, head});
  if (--injector.unsent > 0) return true;
  release(injector.vc);
  return false;
}

inline PacketId Network::Shard::create_packet(std::uint32_t place) {
  const PacketFeed::Order order = network_.feed_.take(terminals_[place]);
  next_ready_[place] = order.next_ready;
  const PacketId id = stock_.back();
  stock_.pop_back();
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

inline void Network::Shard::eject(Arrival arrival) {
  Vc& vc = vcs_[arrival.vc];
  credits_.add(now_, now_ + lanes_[lane_id(arrival.vc)].delay, arrival.vc);
  if (arrival.head != no_packet) {
    vc.front = arrival.head;
    vc.unsent = packets_[arrival.head].flits;
  }
  if (--vc.unsent > 0) return;
  delivered_.push_back(packets_[vc.front]);
  stock_.push_back(vc.front);
  --balance_;
}

Cycle Network::Shard::transmit(Lane& lane, Cycle leaves, Arrival arrival) {
  const Cycle arrives = lane.send(leaves);
  --lane.wanted_by;
  if (reads_.class_queues) departures_.add(now_, arrives - lane.delay + 1, arrival.vc);
  if (lane.end == LaneEnd::other_shard) {
    outbox_[network_.lane_shards_[lane_id(arrival.vc)].to].arrivals.emplace_back(arrives, arrival);
  } else {
    const Stream onward = arrives > soonest_ ? to_routers_early : to_routers;
    arrivals_[lane.end == LaneEnd::terminal ? to_terminals : onward].add(now_, arrives, arrival);
  }
  return arrives;
}

inline void Network::Shard::return_credit(VcId id) {
  const Lane& lane = lanes_[lane_id(id)];
  if (lane.end != LaneEnd::other_shard) return credits_.add(now_, now_ + lane.delay, id);
  outbox_[network_.lane_shards_[lane_id(id)].from].credits.emplace_back(now_ + lane.delay, id);
  has_posted_ = true;
}

inline void Network::Shard::receive(Arrival arrival) {
  Vc& vc = vcs_[arrival.vc];
  ++vc.flits;
  if (arrival.head != no_packet) {
    Packet& packet = packets_[arrival.head];
    if (!reads_.at_front) {
      if (packet.undecided) planner_.plan(packet, fabric_.lanes[lane_id(arrival.vc)]);
      vc.back_hop = packet.hops()[packet.step];
    }
    if (vc.state == VcState::idle) {
      vc.front = arrival.head;
      request_vc(arrival.vc, asking_next_);
    } else {
      packets_[vc.back].next = arrival.head;
    }
    vc.back = arrival.head;
  } else if (vc.state == VcState::starved) {
    vc.state = vcs_[vc.out].credits > 0 ? VcState::ready : VcState::blocked;
    if (vc.state == VcState::ready) asking_.push(arrival.vc);
  }
  if (!reads_.queues) return;
  const std::size_t first_exit = lanes_[lane_id(arrival.vc)].first_exit;
  const LaneId wanted = first_exit + (vc.back_hop >> class_bits_);
  ++lanes_[wanted].wanted_by;
  if (reads_.class_queues) ++network_.class_queues_[(first_exit << class_bits_) + vc.back_hop];
  if (lanes_[wanted].is_listed) return;
  lanes_[wanted].is_listed = true;
  listed_.push_back(wanted);
}

void Network::Shard::receive_credit(VcId id) {
  Vc& vc = vcs_[id];
  ++vc.credits;
  if (vc.credits > vc.credits_to_reuse) return;
  if (vc.holder == no_vc) {
    if (vc.credits == vc.credits_to_reuse) offer(id, asking_next_);
  } else if (vcs_[vc.holder].state == VcState::blocked) {
    vcs_[vc.holder].state = VcState::ready;
    asking_.push(vc.holder);
  }
}

inline std::size_t Network::Shard::class_queue_of(VcId id) const {
  return (std::size_t{lane_id(id)} << class_bits_) + divisions_[lanes_[lane_id(id)].division].class_of[place_of(id)];
}

[[gnu::noinline]] void Network::Shard::plan_front(VcId id) {
  Packet& packet = packets_[vcs_[id].front];
  if (packet.undecided) planner_.plan(packet, fabric_.lanes[lane_id(id)]);
}

inline void Network::Shard::request_vc(VcId id, VcList& list) {
  if (reads_.at_front) plan_front(id);
  Vc& vc = vcs_[id];
  Packet& packet = packets_[vc.front];
  vc.unsent = packet.flits;
  vc.head_is_next = true;
  vc.state = VcState::waiting;
  if (escape_ != nullptr && network_.adapts(id)) {
    ++packet.channels;
    if (!try_adaptive(id, list)) enqueue(network_.last_adaptive_waiter_[fabric_.lanes[lane_id(id)].to], id);
    return;
  }
  const std::uint32_t hop = packet.hops()[packet.step++];
  const LaneId next = lanes_[lane_id(id)].first_exit + (hop >> class_bits_);
  const std::uint32_t vc_class = hop & ((1U << class_bits_) - 1);
  Lane& lane = lanes_[next];
  const VcSet wanted = class_vcs(lane, vc_class);
  if ((lane.available & wanted) != 0) return grant(id, claim(next, lane.available & wanted), list);
  lane.awaited |= wanted;
  enqueue(network_.last_waiter_[(std::size_t{next} << class_bits_) + vc_class], id);
}

inline VcId Network::Shard::claim(LaneId lane_id, VcSet choices) {
  Lane& lane = lanes_[lane_id];
  const std::uint32_t place = next_in_turn(choices, lane.turn);
  lane.turn = (place + 1) % 64;
  lane.available &= ~(VcSet{1} << place);
  return (lane_id << vc_bits_) + place;
}

inline void Network::Shard::grant(VcId id, VcId out, VcList& list) {
  prefetch(vcs_[out]);  // A store that misses would only start to load once it retires.
  vcs_[out].holder = id;
  vcs_[id].out = out;
  vcs_[id].state = VcState::ready;
  list.push(id);
}

inline void Network::Shard::release(VcId id) {
  Vc& vc = vcs_[id];
  vc.holder = no_vc;
  if (vc.credits >= vc.credits_to_reuse) offer(id, asking_later_);
}

// Gives a VC that has become free to the head that has waited longest for its class.
inline void Network::Shard::offer(VcId id, VcList& list) {
  Lane& lane = lanes_[lane_id(id)];
  const VcSet bit = VcSet{1} << place_of(id);
  if ((lane.awaited & bit) == 0) {
    lane.available |= bit;
    if (escape_ != nullptr) retry_adaptive(fabric_.lanes[lane_id(id)].from, list);
    return;
  }
  const std::uint32_t vc_class = divisions_[lane.division].class_of[place_of(id)];
  VcId& last = network_.last_waiter_[(std::size_t{lane_id(id)} << class_bits_) + vc_class];
  const VcId first = vcs_[last].next_waiter;
  if (first == last) {
    last = no_vc;
    lane.awaited &= ~class_vcs(lane, vc_class);
  } else {
    vcs_[last].next_waiter = vcs_[first].next_waiter;
  }
  grant(first, id, list);
}

inline void Network::Shard::enqueue(VcId& last, VcId id) {
  vcs_[id].next_waiter = last == no_vc ? id : vcs_[last].next_waiter;
  if (last != no_vc) vcs_[last].next_waiter = id;
  last = id;
}

// Takes any free adaptive VC with equal chance, or failing that the escape VC.
[[gnu::noinline]] bool Network::Shard::try_adaptive(VcId id, VcList& list) {
  network_.list_requests(id, requests_, nearer_);
  const Request* chosen = nullptr;
  std::uint32_t free = 0;
  for (const Request& request : requests_) {
    const std::uint32_t here = std::popcount(lanes_[request.lane].available & request.vcs);
    if (here == 0 || (chosen != nullptr && request.vcs != network_.adaptive_vcs_)) continue;
    free += here;
    if (chosen == nullptr || random_.below(free) < here) chosen = &request;
  }
  if (chosen != nullptr) grant(id, claim(chosen->lane, lanes_[chosen->lane].available & chosen->vcs), list);
  return chosen != nullptr;
}

// One VC has become free, so at most one waiter can move: the earliest that has a use for it.
[[gnu::noinline]] void Network::Shard::retry_adaptive(RouterId router, VcList& list) {
  VcId& last = network_.last_adaptive_waiter_[router];
  if (last == no_vc) return;
  VcId before = last;
  do {
    const VcId waiter = vcs_[before].next_waiter;
    if (try_adaptive(waiter, list)) {
      vcs_[before].next_waiter = vcs_[waiter].next_waiter;
      if (waiter == last) last = waiter == before ? no_vc : before;
      return;
    }
    before = waiter;
  } while (before != last);
}

// A flit crosses the switch in the step after the one in which it won, which may fall in the next cycle.
inline void Network::Shard::run_routers() {
  const double speedup = fabric_.router.speedup;
  const auto steps_before = [&](Cycle cycle) {
    return static_cast<Cycle>(static_cast<double>(cycle % 4096) * speedup);
  };
  const Cycle steps = static_cast<Cycle>(static_cast<double>(now_ % 4096 + 1) * speedup) - steps_before(now_);
  for (Cycle step = 1; step <= steps && asking_.size + asking_next_.size + asking_later_.size > 0; ++step) {
    step_switches(step == steps ? now_ + 1 : now_);
  }
}

// A separable, input-first allocator: each input port puts its oldest request forward, and each output port takes the
// oldest that reaches it. Losers keep their places, so nothing starves.
inline void Network::Shard::step_switches(Cycle leaves) {
  const std::uint32_t step = ++step_;
  std::size_t losers = 0;
  std::size_t winners = 0;
  for_each_request(asking_, [&](VcId id) {
    Lane& input = lanes_[lane_id(id)];
    Lane& output = lanes_[lane_id(vcs_[id].out)];
    const std::uint32_t claimed = output.output_step;
    const std::uint32_t wins = static_cast<std::uint32_t>(input.input_step != step) & (claimed != step);
    input.input_step = step;
    output.output_step = claimed + wins * (step - claimed);
    winners_.ids[winners] = id;
    asking_.ids[losers] = id;
    winners += wins;
    losers += 1 - wins;
  });
  winners_.size = winners;
  for_each_request(winners_, [&](VcId id) { forward(id, leaves); });
  asking_.size = std::ranges::copy(asking_next_.all(), asking_.ids.data() + losers).out - asking_.ids.data();
  asking_next_.size = 0;
  std::swap(asking_next_, asking_later_);
}

inline void Network::Shard::forward(VcId id, Cycle leaves) {
  Vc& vc = vcs_[id];
  Vc& out = vcs_[vc.out];
  const Arrival flit{vc.out, vc.head_is_next ? vc.front : no_packet};
  if (reads_.at_front && reads_.class_queues) ++network_.class_queues_[class_queue_of(vc.out)];
  Cycle arrives = never;
  if (has_output_buffers_) {
    hold(flit);
  } else {
    arrives = transmit(lanes_[lane_id(vc.out)], leaves, flit);
  }
  if (network_.audit_) [[unlikely]] {
    report_move(id, arrives);
  }
  return_credit(id);
  --out.credits;
  --vc.flits;
  vc.head_is_next = false;
  if (--vc.unsent > 0) {
    vc.state = vc.flits == 0 ? VcState::starved : out.credits == 0 ? VcState::blocked : VcState::ready;
    if (vc.state == VcState::ready) asking_next_.push(id);
    return;
  }
  vc.state = VcState::idle;
  release(vc.out);
  if (vc.flits > 0) {
    vc.front = packets_[vc.front].next;
    request_vc(id, asking_later_);
  }
}

[[gnu::noinline]] void Network::Shard::report_move(VcId id, Cycle arrives) const {
  const Vc& vc = vcs_[id];
  network_.audit_({vc.front, static_cast<std::uint32_t>(packets_[vc.front].flits - vc.unsent), lane_id(id),
                   lane_id(vc.out), place_of(id), place_of(vc.out), now_, arrives});
}

}  // namespace loadline::sim
