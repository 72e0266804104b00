// What a network holds, by the links that it has yet to cross.
#include "sim/network.hpp"

namespace loadline::sim {

// A packet counts where its head is. Heads that are on a link are passed over, as they are few or not held up.
template <class Use>
void Network::for_each_link_ahead(const Use& use) const {
  // The head has taken `step` hops to `router`. Under Duato's protocol no hops are planned.
  const auto links_after = [&](Packet& packet, RouterId router, int step) {
    for (; escape_ == nullptr && step < packet.channels; ++step) {
      const LaneSpec& lane = fabric_.lanes[fabric_.first_exit[router] + (packet.hops()[step] >> class_bits_)];
      use(packet, lane.channel);
      router = lane.to;
    }
    use(packet, fabric_.channel_lanes.size() + packet.destination);
  };
  const auto for_each_head = [&](const auto& buffer, const auto& visit) {
    for (PacketId at = buffer.front;; at = packets_[at].next) {
      if (at != buffer.front || buffer.head_is_next) visit(packets_[at], at == buffer.front);
      if (at == buffer.back) break;
    }
  };
  for (VcId id = 0; id + 1 < vcs_.size(); ++id) {
    const LaneSpec& lane = fabric_.lanes[lane_id(id)];
    if (vcs_[id].state != VcState::idle) {
      // The front packet has already asked for its next hop.
      for_each_head(vcs_[id], [&](Packet& packet, bool is_front) {
        links_after(packet, lane.to, packet.step - (is_front ? 1 : 0));
      });
    }
    if (id >= outputs_.size() || outputs_[id].flits == 0) continue;
    for_each_head(outputs_[id], [&](Packet& packet, bool /*is_front*/) {
      if (!lane.ejects) use(packet, lane.channel);
      links_after(packet, lane.to, packet.step);
    });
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
