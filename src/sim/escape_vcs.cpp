// Duato's protocol, where a head may wait for several lanes.
#include "sim/router.hpp"

namespace loadline::sim {

bool NetworkState::adapts(VcId input, const Packet& head) const {
  return fabric.rules.escape && router_of(input) != fabric.topology.terminals()[head.destination].router;
}

void NetworkState::list_requests(VcId input, const Packet& head, std::vector<Request>& requests,
                                 routing::Path& nearer) const {
  requests.clear();
  if (!adapts(input, head)) {
    const std::uint32_t hop = head.hop(head.step - 1);
    const LaneId next = inputs[input >> vc_bits].first_exit + (hop >> fabric.class_bits);
    return requests.push_back({next, fabric.divisions[lanes[next].division].vcs_of[hop % (1U << fabric.class_bits)]});
  }
  const auto add = [&](ChannelId channel, VcSet vcs) {
    const LaneRange& range = fabric.channel_lanes[channel];
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) requests.push_back({lane, vcs});
  };
  const RouterId target = fabric.topology.terminals()[head.destination].router;
  const routing::EscapeRouting::Escape escape = fabric.rules.escape->choices(router_of(input), target, nearer);
  for (const ChannelId channel : nearer) add(channel, adaptive_vcs);
  if (fabric.options.vc_classes) add(escape.channel, VcSet{1} << escape.vc);
}

// Takes any free adaptive VC with equal chance, or failing that the escape VC.
[[gnu::noinline]] bool Shard::try_adaptive(VcId input, Moves& list) {
  network_->list_requests(input, packets_[input_vcs_[input].front], requests_, nearer_);
  const Request* chosen = nullptr;
  std::uint32_t free = 0;
  for (const Request& request : requests_) {
    const std::uint32_t here = std::popcount(lanes_[request.lane].available & request.vcs);
    if (here == 0 || (chosen != nullptr && request.vcs != network_->adaptive_vcs)) continue;
    free += here;
    if (chosen == nullptr || random_.below(free) < here) chosen = &request;
  }
  if (chosen != nullptr) grant(input, claim(chosen->lane, lanes_[chosen->lane].available & chosen->vcs), list);
  return chosen != nullptr;
}

// One VC has become free, so at most one waiter can move: the earliest that has a use for it.
[[gnu::noinline]] void Shard::retry_adaptive(RouterId router, Moves& list) {
  VcId& last = network_->last_adaptive_waiter[router];
  if (last == no_vc) return;
  VcId before = last;
  do {
    const VcId waiter = input_vcs_[before].next_waiter;
    if (try_adaptive(waiter, list)) {
      input_vcs_[before].next_waiter = input_vcs_[waiter].next_waiter;
      if (waiter == last) last = waiter == before ? no_vc : before;
      return;
    }
    before = waiter;
  } while (before != last);
}

}  // namespace loadline::sim
