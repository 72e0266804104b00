#pragma once

#include <list>
#include <optional>
#include <queue>

#include "sim/network.hpp"

namespace loadline::sim {

/// The flit-level core, fed with whole messages by a caller who decides what waits for what.
class MessageNetwork final : PacketFeed {
 public:
  /// If `send` will be given routes, `longest_route` is the most channels of any. Throws InputError as `simulate` does.
  MessageNetwork(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_route = 0);

  /// Queues at least one flit at `from`, now. A terminal sends its messages one after another, cut into packets.
  /// The packets take `route` if it is not empty, whatever the routing. The two terminals must be connected.
  void send(std::uint32_t id, TerminalId from, TerminalId to, std::uint64_t flits,
            std::span<const ChannelId> route = {});
  /// Runs until a message's last flit arrives, and returns its id; `now()` is then the cycle of its arrival.
  /// Returns nothing once `now()` has reached `until`, or on a deadlock. Jumps over cycles with nothing in flight.
  std::optional<std::uint32_t> advance(std::uint64_t until);

  std::uint64_t now() const { return network_.now(); }
  bool deadlocked() const { return deadlocked_; }
  std::uint64_t flit_hops() const { return network_.flit_hops(); }
  const RouterConfig& router() const { return fabric_.router; }
  std::span<const std::string> notes() const { return fabric_.notes; }

 private:
  struct Message {
    std::uint32_t id = 0;
    TerminalId destination = 0;
    std::uint64_t unsent = 0;
    std::uint64_t undelivered = 0;
    routing::Path route;
  };

  bool joins(std::span<const ChannelId> route, TerminalId from, TerminalId to) const;
  Order take(TerminalId terminal) override;
  void deliver(const Packet& packet);

  Fabric fabric_;
  Network network_;
  std::uint32_t longest_route_;
  std::vector<Message> messages_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<std::list<std::uint32_t>> outboxes_;
  std::queue<std::uint32_t> arrived_;
  std::uint64_t cycles_run_ = 0;
  bool deadlocked_ = false;
};

}  // namespace loadline::sim
