// What a network holds, by the links that it has yet to cross.
#include "sim/network.hpp"

namespace loadline::sim {

// A packet counts where its head is. Heads that are on a link are passed over, as they are few or not held up.
template <class Use>
void Network::for_each_link_ahead(const Use& use) const {
  for (VcId id = 0; id + 1 < vcs_.size(); ++id) {
    const Vc& vc = vcs_[id];
    if (vc.state == VcState::idle) continue;
    for (PacketId at = vc.front;; at = packets_[at].next) {
      Packet& packet = packets_[at];
      if (at != vc.front || vc.head_is_next) {
        RouterId router = fabric_.lanes[lane_id(id)].to;
        // The front packet has already asked for its next hop. Under Duato's protocol no hops are planned.
        for (int step = packet.step - (at == vc.front ? 1 : 0); escape_ == nullptr && step < packet.channels; ++step) {
          const LaneSpec& lane = fabric_.lanes[fabric_.first_exit[router] + (packet.hops()[step] >> class_bits_)];
          use(packet, lane.channel);
          router = lane.to;
        }
        use(packet, fabric_.channel_lanes.size() + packet.destination);
      }
      if (at == vc.back) break;
    }
  }
}

std::vector<LinkFlits> Network::link_flits() const {
  std::vector<LinkFlits> links;
  for (const auto* ranges : {&fabric_.channel_lanes, &fabric_.ejection_lanes}) {
    for (const LaneRange& range : *ranges) {
      LinkFlits& link = links.emplace_back();
      for (const Lane& lane : std::span(lanes_).subspan(range.first, range.count)) {
        link.capacity += 1 / lane.period;
        link.carried += lane.switched - lane.output_queue(now_);
        link.waiting += lane.output_queue(now_);
      }
    }
  }
  for_each_link_ahead([&](const Packet& packet, std::size_t link) { links[link].waiting += packet.flits; });
  return links;
}

std::vector<std::uint32_t> Network::owners_waiting_for(std::size_t link) const {
  std::vector<std::uint32_t> owners;
  for_each_link_ahead([&](const Packet& packet, std::size_t ahead) {
    if (ahead == link) owners.push_back(packet.owner);
  });
  return owners;
}

}  // namespace loadline::sim
