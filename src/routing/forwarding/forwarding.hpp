#pragma once

#include "routing/paths.hpp"

namespace loadline::routing {

/// Why a route does not arrive.
enum class Loss { none, no_path, no_lid, no_table, no_entry, no_cable, wrong_port, loop };

/// Where a route ends. A loop ends at its router with the lowest id.
struct Ending {
  Loss loss = Loss::none;
  RouterId router = 0;

  bool arrives() const { return loss == Loss::none; }
  auto operator<=>(const Ending&) const = default;
};

/// One route for each pair of terminals, found a hop at a time, as switches find it. Only `next` must be written.
/// Safe to share between threads.
class Forwarding {
 public:
  struct Traits {
    bool by_source = false;     ///< Otherwise the terminals of one router share their routes.
    bool all_shortest = false;  ///< Every connected pair has a route, and no path is shorter.
  };

  Forwarding(const Topology& topology, Traits traits);
  virtual ~Forwarding() = default;

  /// The channel that a packet takes out of `router`, or `no_channel` if it goes no further.
  virtual ChannelId next(RouterId router, TerminalId source, TerminalId destination) const = 0;
  /// What becomes of a packet that goes no further.
  virtual Loss loss_at(RouterId router, TerminalId destination) const;
  /// "cause; fix", for a route that does not arrive.
  virtual std::string describe(Ending ending, TerminalId destination) const;
  /// Sentences about what is wrong with its files.
  virtual std::vector<std::string> warnings() const { return {}; }

  const Topology& topology() const { return shortest_.topology(); }
  Traits traits() const { return traits_; }
  /// The routing that draws among all shortest paths, which is the measure of this one.
  const Paths& shortest() const { return shortest_; }

  /// Replaces `path` with the route, as far as it goes.
  Ending follow(TerminalId source, TerminalId destination, Path& path) const;
  /// The same, but it throws InputError unless the route arrives.
  void route(TerminalId source, TerminalId destination, Path& path) const;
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
