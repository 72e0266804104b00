#include "sim/network.hpp"

#include <bit>

#include "sim/prefetch.hpp"

namespace loadline::sim {
namespace {

VcSet lowest_vcs(std::uint32_t count) { return count == 64 ? ~VcSet{0} : (VcSet{1} << count) - 1; }

}  // namespace

Network::Network(const Fabric& fabric, PacketFeed& feed)
    : fabric_(fabric),
      feed_(feed),
      vc_bits_(std::bit_width(fabric.router.vcs - 1)),
      class_bits_(fabric.class_bits),
      vcs_((fabric.lanes.size() << vc_bits_) + 1, {.credits = static_cast<std::uint16_t>(fabric.router.buffer_flits)}),
      packets_(fabric.rules.escape ? 0 : fabric.rules.longest),
      planner_(fabric, lanes_, vcs_, now_),
      counts_queues_(planner_.reads_queues()),
      outgrows_cache_(vcs_.size() * sizeof(Vc) > 500'000),
      escape_(fabric.rules.escape ? &*fabric.rules.escape : nullptr),
      class_vcs_(fabric.router.vcs_needed + 1),
      class_of_(fabric.router.vcs_needed + 1),
      last_waiter_(fabric.lanes.size() << class_bits_, no_vc),
      last_adaptive_waiter_(fabric.topology.routers(), no_vc),
      random_(fabric.options.seed, 0x647561746f),
      next_ready_(fabric.injection_lanes.size(), never),
      next_busy_(next_ready_),
      busy_(next_ready_.size()) {
  const std::uint32_t vcs = fabric.router.vcs;
  for (std::uint32_t classes = 1; classes < class_vcs_.size(); ++classes) {
    // Spare VCs go to the lowest classes, which carry the most.
    for (std::uint32_t vc = 0; vc < vcs; ++vc) {
      class_of_[classes][vc] = vc % classes;
      class_vcs_[classes][vc % classes] |= VcSet{1} << vc;
    }
  }
  if (escape_ != nullptr)
    adaptive_vcs_ = lowest_vcs(vcs) & ~lowest_vcs(fabric.options.vc_classes ? escape_->escape_vcs() : 0);
  lanes_.reserve(fabric.lanes.size());
  for (const LaneSpec& spec : fabric.lanes) {
    for (VcSet rest = spec.channel != no_channel ? adaptive_vcs_ : 0; rest != 0; rest &= rest - 1) {
      vcs_[(lanes_.size() << vc_bits_) + std::countr_zero(rest)].credits_to_reuse = fabric.router.buffer_flits;
    }
    lanes_.push_back({.available = lowest_vcs(vcs),
                      .period = 1 / spec.capacity,
                      .first_exit = fabric.first_exit[spec.to],
                      .delay = spec.latency + 1,
                      .classes = spec.classes,
                      .ejects = spec.ejects});
  }
  for (VcList* list : {&asking_, &asking_next_, &asking_later_, &winners_}) list->ids.resize(vcs_.size());
  first_injection_ = fabric.injection_lanes.empty() ? lanes_.size() : fabric.injection_lanes.front().first;
  injectors_.resize(lanes_.size() - first_injection_);
}

template <class Use>
void Network::for_each_arrival(std::span<const Arrival> arrivals, const Use& use) {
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
void Network::for_each_request(const VcList& list, const Use& use) {
  const auto records_of = [&](VcId id) {
    prefetch(vcs_[id]);
    prefetch(lanes_[lane_id(id)]);
  };
  for_each_prefetched(
      list.all(), outgrows_cache_, records_of, [&](VcId id) { records_of(vcs_[id].out); }, use);
}

void Network::wake(TerminalId terminal, Cycle ready) {
  next_ready_[terminal] = ready;
  next_busy_[terminal] = std::min(next_busy_[terminal], ready);
}

[[gnu::flatten]] void Network::advance(Cycle limit) {
  if (packets_.live() == 0 && credits_.empty()) {
    Cycle next = limit;
    for (const Cycle ready : next_busy_) next = std::min(next, ready);
    now_ = std::max(now_, next);
    if (now_ >= limit) return;
  }
  inject_all();
  run_routers();
  ++now_;
  credits_.take(now_, [&](std::span<const VcId> ids) {
    for_each_prefetched(
        ids, outgrows_cache_, [&](VcId id) { prefetch(vcs_[id]); }, [](VcId /*id*/) {},
        [&](VcId id) { receive_credit(id); });
  });
  arrivals_[0].take(now_, [&](std::span<const Arrival> arrivals) {
    for_each_arrival(arrivals, [&](Arrival arrival) { receive(arrival); });
  });
  arrivals_[1].take(now_, [&](std::span<const Arrival> arrivals) {
    for_each_arrival(arrivals, [&](Arrival arrival) { eject(arrival); });
  });
}

std::vector<std::uint64_t> Network::carried() const {
  std::vector<std::uint64_t> flits(fabric_.channel_lanes.size());
  for (LaneId id = 0; id < first_injection_; ++id) {
    const ChannelId channel = fabric_.lanes[id].channel;
    if (channel != no_channel) flits[channel] += lanes_[id].switched - lanes_[id].output_queue(now_);
  }
  return flits;
}

inline void Network::inject_all() {
  std::size_t count = 0;
  for (TerminalId terminal = 0; terminal < next_busy_.size(); ++terminal) {
    busy_[count] = terminal;
    count += next_busy_[terminal] <= now_ ? 1 : 0;
  }
  for (const TerminalId terminal : std::span(busy_).first(count)) {
    const LaneRange& range = fabric_.injection_lanes[terminal];
    bool sending = false;
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) sending |= inject(terminal, lane);
    next_busy_[terminal] = sending ? 0 : next_ready_[terminal];
  }
}

// Returns whether a packet is left partly sent.
inline bool Network::inject(TerminalId terminal, LaneId lane_id) {
  Injector& injector = injectors_[lane_id - first_injection_];
  Lane& lane = lanes_[lane_id];
  PacketId head = no_packet;
  if (lane.free_at >= static_cast<double>(now_ + 1)) return injector.unsent > 0;
  if (injector.unsent == 0) {
    if (next_ready_[terminal] > now_ || lane.available == 0) return false;
    head = create_packet(terminal);
    injector = {claim(lane_id, lane.available), packets_[head].flits};
    vcs_[injector.vc].holder = vcs_.size() - 1;
  }
  Vc& vc = vcs_[injector.vc];
  if (vc.credits == 0) return true;
  --vc.credits;
  transmit(lane, now_, {injector.vc, head});
  if (--injector.unsent > 0) return true;
  release(injector.vc);
  return false;
}

inline PacketId Network::create_packet(TerminalId terminal) {
  const PacketFeed::Order order = feed_.take(terminal);
  next_ready_[terminal] = order.next_ready;
  const PacketId id = packets_.acquire();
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

inline void Network::eject(Arrival arrival) {
  Vc& vc = vcs_[arrival.vc];
  credits_.add(now_, now_ + lanes_[lane_id(arrival.vc)].delay, arrival.vc);
  if (arrival.head != no_packet) {
    vc.front = arrival.head;
    vc.unsent = packets_[arrival.head].flits;
  }
  if (--vc.unsent > 0) return;
  feed_.deliver(packets_[vc.front], now_);
  packets_.release(vc.front);
}

inline Cycle Network::transmit(Lane& lane, Cycle leaves, Arrival arrival) {
  const double start = std::max(lane.free_at, static_cast<double>(leaves));
  lane.free_at = start + lane.period;
  ++lane.switched;
  const Cycle arrives = static_cast<Cycle>(start) + lane.delay;
  arrivals_[lane.ejects ? 1 : 0].add(now_, arrives, arrival);
  return arrives;
}

inline void Network::receive(Arrival arrival) {
  Vc& vc = vcs_[arrival.vc];
  ++vc.flits;
  if (arrival.head != no_packet) {
    Packet& packet = packets_[arrival.head];
    if (packet.undecided) planner_.plan(packet, fabric_.lanes[lane_id(arrival.vc)]);
    vc.back_exit = packet.hops()[packet.step] >> class_bits_;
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
  if (counts_queues_) ++lanes_[lanes_[lane_id(arrival.vc)].first_exit + vc.back_exit].wanted_by;
}

inline void Network::receive_credit(VcId id) {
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

inline void Network::request_vc(VcId id, VcList& list) {
  Vc& vc = vcs_[id];
  Packet& packet = packets_[vc.front];
  vc.unsent = packet.flits;
  vc.head_is_next = true;
  vc.state = VcState::waiting;
  if (adapts(id)) {
    ++packet.channels;
    if (!try_adaptive(id, list)) enqueue(last_adaptive_waiter_[fabric_.lanes[lane_id(id)].to], id);
    return;
  }
  const std::uint32_t hop = packet.hops()[packet.step++];
  const LaneId next = lanes_[lane_id(id)].first_exit + (hop >> class_bits_);
  const std::uint32_t vc_class = hop & ((1U << class_bits_) - 1);
  Lane& lane = lanes_[next];
  const VcSet wanted = class_vcs(lane, vc_class);
  if ((lane.available & wanted) != 0) return grant(id, claim(next, lane.available & wanted), list);
  lane.awaited |= wanted;
  enqueue(last_waiter_[(std::size_t{next} << class_bits_) + vc_class], id);
}

inline VcId Network::claim(LaneId lane_id, VcSet choices) {
  Lane& lane = lanes_[lane_id];
  const std::uint32_t place = (std::countr_zero(std::rotr(choices, lane.turn)) + lane.turn) % 64;
  lane.turn = (place + 1) % 64;
  lane.available &= ~(VcSet{1} << place);
  return (lane_id << vc_bits_) + place;
}

inline void Network::grant(VcId id, VcId out, VcList& list) {
  prefetch(vcs_[out]);  // A store that misses would only start to load once it retires.
  vcs_[out].holder = id;
  vcs_[id].out = out;
  vcs_[id].state = VcState::ready;
  list.push(id);
}

inline void Network::release(VcId id) {
  Vc& vc = vcs_[id];
  vc.holder = no_vc;
  if (vc.credits >= vc.credits_to_reuse) offer(id, asking_later_);
}

// Gives a VC that has become free to the head that has waited longest for its class.
inline void Network::offer(VcId id, VcList& list) {
  Lane& lane = lanes_[lane_id(id)];
  const VcSet bit = VcSet{1} << place_of(id);
  if ((lane.awaited & bit) == 0) {
    lane.available |= bit;
    if (escape_ != nullptr) retry_adaptive(fabric_.lanes[lane_id(id)].from, list);
    return;
  }
  const std::uint32_t vc_class = class_of_[lane.classes][place_of(id)];
  VcId& last = last_waiter_[(std::size_t{lane_id(id)} << class_bits_) + vc_class];
  const VcId first = vcs_[last].next_waiter;
  if (first == last) {
    last = no_vc;
    lane.awaited &= ~class_vcs(lane, vc_class);
  } else {
    vcs_[last].next_waiter = vcs_[first].next_waiter;
  }
  grant(first, id, list);
}

inline void Network::enqueue(VcId& last, VcId id) {
  vcs_[id].next_waiter = last == no_vc ? id : vcs_[last].next_waiter;
  if (last != no_vc) vcs_[last].next_waiter = id;
  last = id;
}

inline bool Network::adapts(VcId id) const {
  return escape_ != nullptr &&
         fabric_.lanes[lane_id(id)].to != fabric_.topology.terminals()[packets_[vcs_[id].front].destination].router;
}

// What the waiting head of a VC could take. Under Duato's protocol, the adaptive VCs come before the escape VCs.
void Network::list_requests(VcId id, std::vector<Request>& requests, routing::Path& nearer) const {
  requests.clear();
  Packet& packet = packets_[vcs_[id].front];
  if (!adapts(id)) {
    const std::uint32_t hop = packet.hops()[packet.step - 1];
    const LaneId next = lanes_[lane_id(id)].first_exit + (hop >> class_bits_);
    return requests.push_back({next, class_vcs(lanes_[next], hop & ((1U << class_bits_) - 1))});
  }
  const auto add = [&](ChannelId channel, VcSet vcs) {
    const LaneRange& range = fabric_.channel_lanes[channel];
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) requests.push_back({lane, vcs});
  };
  const RouterId target = fabric_.topology.terminals()[packet.destination].router;
  const routing::EscapeRouting::Escape escape = escape_->choices(fabric_.lanes[lane_id(id)].to, target, nearer);
  for (const ChannelId channel : nearer) add(channel, adaptive_vcs_);
  if (fabric_.options.vc_classes) add(escape.channel, VcSet{1} << escape.vc);
}

// Takes any free adaptive VC with equal chance, or failing that the escape VC.
[[gnu::noinline]] bool Network::try_adaptive(VcId id, VcList& list) {
  list_requests(id, requests_, nearer_);
  const Request* chosen = nullptr;
  std::uint32_t free = 0;
  for (const Request& request : requests_) {
    const std::uint32_t here = std::popcount(lanes_[request.lane].available & request.vcs);
    if (here == 0 || (chosen != nullptr && request.vcs != adaptive_vcs_)) continue;
    free += here;
    if (chosen == nullptr || random_.below(free) < here) chosen = &request;
  }
  if (chosen != nullptr) grant(id, claim(chosen->lane, lanes_[chosen->lane].available & chosen->vcs), list);
  return chosen != nullptr;
}

// One VC has become free, so at most one waiter can move: the earliest that has a use for it.
[[gnu::noinline]] void Network::retry_adaptive(RouterId router, VcList& list) {
  VcId& last = last_adaptive_waiter_[router];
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
inline void Network::run_routers() {
  const double speedup = fabric_.router.speedup;
  const auto steps_before = [&](Cycle cycle) {
    return static_cast<Cycle>(static_cast<double>(cycle % 4096) * speedup);
  };
  const Cycle steps = static_cast<Cycle>(static_cast<double>(now_ % 4096 + 1) * speedup) - steps_before(now_);
  for (Cycle step = 1; step <= steps; ++step) step_switches(step == steps ? now_ + 1 : now_);
}

// A separable, input-first allocator: each input port puts its oldest request forward, and each output port takes the
// oldest that reaches it. Losers keep their places, so nothing starves.
inline void Network::step_switches(Cycle leaves) {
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

inline void Network::forward(VcId id, Cycle leaves) {
  Vc& vc = vcs_[id];
  Vc& out = vcs_[vc.out];
  Lane& lane = lanes_[lane_id(vc.out)];
  const Cycle arrives = transmit(lane, leaves, {vc.out, vc.head_is_next ? vc.front : no_packet});
  if (audit_) [[unlikely]] {
    report_move(id, arrives);
  }
  credits_.add(now_, now_ + lanes_[lane_id(id)].delay, id);
  --lane.wanted_by;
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

[[gnu::noinline]] void Network::report_move(VcId id, Cycle arrives) const {
  const Vc& vc = vcs_[id];
  audit_({vc.front, static_cast<std::uint32_t>(packets_[vc.front].flits - vc.unsent), lane_id(id), lane_id(vc.out),
          place_of(id), place_of(vc.out), now_, arrives});
}

}  // namespace loadline::sim
