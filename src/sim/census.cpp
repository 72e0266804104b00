// What a network holds, by the links that it has yet to cross.
#include "sim/network.hpp"

namespace loadline::sim {

// A packet counts where its head is. Heads that are on a link are passed over, as they are few or not held up.
template <class Use>
void Network::for_each_link_ahead(const Use& use) const {
  const Fabric& fabric = state_.fabric;
  // The head has taken `step` hops to `router`. Under Duato's protocol no hops are planned.
  const auto links_after = [&](const Packet& packet, RouterId router, int step) {
    for (; !fabric.rules.escape && step < packet.channels; ++step) {
      const LaneSpec& lane = fabric.lanes[fabric.first_exit[router] + (packet.hop(step) >> fabric.class_bits)];
      use(packet, lane.channel);
      router = lane.to;
    }
    use(packet, fabric.channel_lanes.size() + packet.destination);
  };
  const auto for_each_head = [&](const auto& buffer, RouterId router, const auto& visit) {
    const PacketPool& packets = packets_at(router);
    for (PacketId at = buffer.front;; at = packets[at].next) {
      if (at != buffer.front || buffer.head_is_next) visit(packets[at], at == buffer.front);
      if (at == buffer.back) break;
    }
  };
  for (VcId id = 0; id < state_.input_vcs.size(); ++id) {
    if (state_.input_vcs[id].state == VcState::idle) continue;
    const RouterId router = state_.router_of(id);
    // The front packet has already asked for its next hop.
    for_each_head(state_.input_vcs[id], router, [&](const Packet& packet, bool is_front) {
      links_after(packet, router, packet.step - (is_front ? 1 : 0));
    });
  }
  for (VcId id = 0; id < state_.output_buffers.size(); ++id) {
    if (state_.output_buffers[id].flits == 0) continue;
    const LaneSpec& lane = fabric.lanes[id >> state_.vc_bits];
    for_each_head(state_.output_buffers[id], lane.from, [&](const Packet& packet, bool /*is_front*/) {
      if (!lane.ejects) use(packet, lane.channel);
      links_after(packet, lane.to, packet.step);
    });
  }
}

std::vector<LinkFlits> Network::link_flits() const {
  std::vector<LinkFlits> links;
  for (const auto* ranges : {&state_.fabric.channel_lanes, &state_.fabric.ejection_lanes}) {
    for (const LaneRange& range : *ranges) {
      LinkFlits& link = links.emplace_back();
      for (const Lane& lane : std::span(state_.lanes).subspan(range.first, range.count)) {
        link.capacity += 1 / lane.period;
        link.carried += lane.switched - lane.output_queue(state_.now);
        link.waiting += lane.output_queue(state_.now);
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
