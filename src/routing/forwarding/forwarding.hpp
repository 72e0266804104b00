#pragma once

#include "routing/paths.hpp"

namespace loadline::routing {

class PortTables;

/// Why a route does not arrive.
enum class Loss { none, no_path, no_lid, no_table, no_entry, not_dumped, no_cable, wrong_port, loop };

/// Where a route ends. A loop ends at its router with the lowest id.
struct Ending {
  Loss loss = Loss::none;
  RouterId router = 0;
  std::uint32_t way = 0;  ///< Which of the pair's routes it is.

  bool arrives() const { return loss == Loss::none; }
  auto operator<=>(const Ending&) const = default;
};

/// Routes between terminals, found a hop at a time, as switches find them. A pair has one route, or several that are
/// numbered by `way`: one for each of its flows, or for each address of the destination. Only `next` must be written.
/// Safe to share between threads.
class Forwarding {
 public:
  struct Traits {
    bool by_source = false;     ///< Otherwise the terminals of one router share their routes.
    bool all_shortest = false;  ///< Every connected pair has a route, and no path is shorter.
    std::uint32_t flows = 1;    ///< A pair's traffic is divided evenly over its first so many ways.
  };

  Forwarding(const Topology& topology, Traits traits);
  virtual ~Forwarding() = default;

  /// The channel that a packet takes out of `router`, or `no_channel` if it goes no further.
  virtual ChannelId next(RouterId router, TerminalId source, TerminalId destination, std::uint32_t way) const = 0;
  /// The ways to a terminal, which are at least the flows. Those past the flows carry no traffic, but must arrive.
  virtual std::uint32_t ways(TerminalId /*destination*/) const { return traits_.flows; }
  /// What becomes of a packet that goes no further.
  virtual Loss loss_at(RouterId router, TerminalId destination, std::uint32_t way) const;
  /// "cause; fix", for a route that does not arrive.
  virtual std::string describe(Ending ending, TerminalId destination) const;
  /// The InfiniBand tables that it follows, or null.
  virtual const PortTables* tables() const { return nullptr; }

  /// Sentences about what is wrong with its files.
  std::vector<std::string> warnings() const;
  /// Throws InputError if its files contradict each other or the network.
  void require_trusted() const;

  const Topology& topology() const { return shortest_.topology(); }
  Traits traits() const { return traits_; }
  /// The routing that draws among all shortest paths, which is the measure of this one.
  const Paths& shortest() const { return shortest_; }

  /// Replaces `path` with the route, as far as it goes.
  Ending follow(TerminalId source, TerminalId destination, Path& path, std::uint32_t way = 0) const;
  /// The same, but it throws InputError unless the route arrives and can be trusted.
  void route(TerminalId source, TerminalId destination, Path& path, std::uint32_t way = 0) const;
  /// Appends the channels of the pair's flows, each with its share of the traffic, and returns their most hops.
  /// Throws as `route` does.
  std::uint32_t spread(TerminalId source, TerminalId destination, std::vector<Crossing>& crossings) const;
  /// Of a route that arrives.
  bool is_shortest(std::span<const ChannelId> route) const;

 private:
  Paths shortest_;
  Traits traits_;
};

/// What `candidate_rule` and `leg_plan` give a routing that has a `Forwarding`. The plan has one class if the routes
/// have no credit loop.
std::unique_ptr<const Rule> forwarding_rule(std::shared_ptr<const Forwarding> forwarding);
std::unique_ptr<const VcPlan> forwarding_plan(const Forwarding& forwarding);

}  // namespace loadline::routing
