#include "sim/message_network.hpp"

#include <list>
#include <queue>

#include "core/error.hpp"
#include "sim/network.hpp"

namespace loadline::sim {

class MessageNetwork::State final : PacketFeed {
 public:
  State(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_route)
      : fabric(topology, options, longest_route),
        network(fabric, *this),
        longest_route_(longest_route),
        outboxes_(topology.terminals().size()) {}

  void send(std::uint32_t id, TerminalId from, TerminalId to, std::uint64_t flits, std::span<const ChannelId> route) {
    ensure(flits > 0 && from < outboxes_.size() && to < outboxes_.size(), "a message is empty or has no terminal");
    ensure(route.empty() || (route.size() <= longest_route_ && joins(route, from, to)), "a message's route is broken");
    if (free_slots_.empty()) {
      free_slots_.push_back(messages_.size());
      messages_.emplace_back();
    }
    messages_[free_slots_.back()] = {id, to, flits, flits, {route.begin(), route.end()}};
    outboxes_[from].push_back(free_slots_.back());
    free_slots_.pop_back();
    network.wake(from, network.now());
  }

  std::optional<std::uint32_t> advance(std::uint64_t until) {
    constexpr std::uint64_t cycles_between_watchdogs = 4096;
    const auto limit = static_cast<Cycle>(std::min<std::uint64_t>(until, never / 2));
    while (arrived_.empty() && network.now() < limit && !deadlocked) {
      network.advance(limit);
      if (++cycles_run_ % cycles_between_watchdogs == 0) deadlocked = !network.find_deadlock().empty();
    }
    if (arrived_.empty()) return std::nullopt;
    const std::uint32_t id = arrived_.front();
    arrived_.pop();
    return id;
  }

  Fabric fabric;
  Network network;
  bool deadlocked = false;

 private:
  struct Message {
    std::uint32_t id = 0;
    TerminalId destination = 0;
    std::uint64_t unsent = 0;
    std::uint64_t undelivered = 0;
    routing::Path route;
  };

  bool joins(std::span<const ChannelId> route, TerminalId from, TerminalId to) const {
    const auto channels = fabric.topology.channels();
    RouterId at = fabric.topology.terminals()[from].router;
    for (const ChannelId channel : route) {
      if (channel >= channels.size() || channels[channel].from != at) return false;
      at = channels[channel].to;
    }
    return at == fabric.topology.terminals()[to].router;
  }

  Order take(TerminalId terminal) override {
    std::list<std::uint32_t>& outbox = outboxes_[terminal];
    const std::uint32_t slot = outbox.front();
    Message& message = messages_[slot];
    const std::uint32_t flits = std::min<std::uint64_t>(message.unsent, fabric.router.packet_flits);
    message.unsent -= flits;
    if (message.unsent == 0) outbox.pop_front();
    return {message.destination, flits, 0, slot, message.route, outbox.empty() ? never : network.now()};
  }

  void deliver(const Packet& packet, Cycle /*now*/) override {
    Message& message = messages_[packet.owner];
    message.undelivered -= packet.flits;
    if (message.undelivered > 0) return;
    arrived_.push(message.id);
    free_slots_.push_back(packet.owner);
  }

  std::uint32_t longest_route_;
  std::vector<Message> messages_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<std::list<std::uint32_t>> outboxes_;
  std::queue<std::uint32_t> arrived_;
  std::uint64_t cycles_run_ = 0;
};

MessageNetwork::MessageNetwork(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_route)
    : state_(std::make_unique<State>(topology, options, longest_route)) {}

MessageNetwork::~MessageNetwork() = default;

void MessageNetwork::send(std::uint32_t id, TerminalId from, TerminalId to, std::uint64_t flits,
                          std::span<const ChannelId> route) {
  state_->send(id, from, to, flits, route);
}

std::optional<std::uint32_t> MessageNetwork::advance(std::uint64_t until) { return state_->advance(until); }

std::uint64_t MessageNetwork::now() const { return state_->network.now(); }

bool MessageNetwork::deadlocked() const { return state_->deadlocked; }

std::uint64_t MessageNetwork::flit_hops() const {
  std::uint64_t flits = 0;
  for (const std::uint64_t carried : state_->network.carried()) flits += carried;
  return flits;
}

const RouterConfig& MessageNetwork::router() const { return state_->fabric.router; }

std::span<const std::string> MessageNetwork::notes() const { return state_->fabric.notes; }

}  // namespace loadline::sim
