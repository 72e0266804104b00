#include "sim/message_network.hpp"

#include "core/error.hpp"

namespace loadline::sim {

MessageNetwork::MessageNetwork(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_route)
    : fabric_(topology, options, longest_route),
      network_(fabric_),
      longest_route_(longest_route),
      outboxes_(topology.terminals().size()) {}

void MessageNetwork::send(std::uint32_t id, TerminalId from, TerminalId to, std::uint64_t flits,
                          std::span<const ChannelId> route) {
  ensure(flits > 0 && from < outboxes_.size() && to < outboxes_.size(), "a message is empty or has no terminal");
  ensure(route.empty() || (route.size() <= longest_route_ && joins(route, from, to)), "a message's route is broken");
  if (free_slots_.empty()) {
    free_slots_.push_back(messages_.size());
    messages_.emplace_back();
  }
  messages_[free_slots_.back()] = {id, to, flits, flits, {route.begin(), route.end()}};
  outboxes_[from].push_back(free_slots_.back());
  free_slots_.pop_back();
  network_.wake(from, network_.now());
}

std::optional<std::uint32_t> MessageNetwork::advance(std::uint64_t until) {
  constexpr std::uint64_t cycles_between_watchdogs = 4096;
  const auto limit = static_cast<Cycle>(std::min<std::uint64_t>(until, never / 2));
  while (arrived_.empty() && network_.now() < limit && !deadlocked_) {
    network_.advance(*this, limit, [&](const Packet& packet) { deliver(packet); });
    if (++cycles_run_ % cycles_between_watchdogs == 0) deadlocked_ = !network_.find_deadlock().empty();
  }
  if (arrived_.empty()) return std::nullopt;
  const std::uint32_t id = arrived_.front();
  arrived_.pop();
  return id;
}

bool MessageNetwork::joins(std::span<const ChannelId> route, TerminalId from, TerminalId to) const {
  const auto channels = fabric_.topology.channels();
  RouterId at = fabric_.topology.terminals()[from].router;
  for (const ChannelId channel : route) {
    if (channel >= channels.size() || channels[channel].from != at) return false;
    at = channels[channel].to;
  }
  return at == fabric_.topology.terminals()[to].router;
}

PacketFeed::Order MessageNetwork::take(TerminalId terminal) {
  std::list<std::uint32_t>& outbox = outboxes_[terminal];
  const std::uint32_t slot = outbox.front();
  Message& message = messages_[slot];
  const std::uint32_t flits = std::min<std::uint64_t>(message.unsent, fabric_.router.packet_flits);
  message.unsent -= flits;
  if (message.unsent == 0) outbox.pop_front();
  return {message.destination, flits, 0, slot, message.route, outbox.empty() ? never : network_.now()};
}

void MessageNetwork::deliver(const Packet& packet) {
  Message& message = messages_[packet.owner];
  message.undelivered -= packet.flits;
  if (message.undelivered > 0) return;
  arrived_.push(message.id);
  free_slots_.push_back(packet.owner);
}

}  // namespace loadline::sim
