#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loadline/simulate.hpp"

namespace loadline::sim {

/// The flit-level core, fed with whole messages by a caller who decides what waits for what.
class MessageNetwork {
 public:
  /// If `send` will be given routes, `longest_route` is the most channels of any. Throws InputError as `simulate` does.
  MessageNetwork(const Topology& topology, const SimulationOptions& options, std::uint32_t longest_route = 0);
  ~MessageNetwork();

  /// Queues at least one flit at `from`, now. A terminal sends its messages one after another, cut into packets.
  /// The packets take `route` if it is not empty, whatever the routing. The two terminals must be connected.
  void send(std::uint32_t id, TerminalId from, TerminalId to, std::uint64_t flits,
            std::span<const ChannelId> route = {});
  /// Runs until a message's last flit arrives, and returns its id; `now()` is then the cycle of its arrival.
  /// Returns nothing once `now()` has reached `until`, or on a deadlock. Jumps over cycles with nothing in flight.
  std::optional<std::uint32_t> advance(std::uint64_t until);

  std::uint64_t now() const;
  bool deadlocked() const;
  std::uint64_t flit_hops() const;
  const RouterConfig& router() const;
  std::span<const std::string> notes() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace loadline::sim
