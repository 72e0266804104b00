#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "core/deadline.hpp"
#include "loadline/traffic.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "topology/slots.hpp"

namespace loadline::routing {

/// The route of some senders on one router to one other terminal.
struct Walk {
  TerminalId source = 0;  ///< One of the senders.
  TerminalId destination = 0;
  std::uint32_t pairs = 1;
  std::uint32_t way = 0;
  double rate = 0;  ///< Of them all, on this way.
  Path channels;
  Ending ending;
};

/// The routes that a demand takes. Where the senders of a block share a route, it is followed once. Safe to share
/// between threads.
class DemandRoutes {
 public:
  /// `forwarding` must outlive this.
  DemandRoutes(const Forwarding& forwarding, const Demand& demand);
  static DemandRoutes of_all_pairs(const Forwarding& forwarding);

  const Forwarding& forwarding() const { return forwarding_; }
  const topology::Slots& slots() const { return slots_; }

  /// Calls `visit(walk)` for the traffic into a terminal, or for the part of it that starts at one router.
  template <class Visit>
  void into(TerminalId destination, const Visit& visit, std::optional<RouterId> from = {}) const {
    const std::uint32_t flows = forwarding_.traits().flows;
    Walk walk{.destination = destination};
    for (const Inflow& inflow : inflows_[destination]) {
      std::span<const Senders> all = senders_[inflow.senders];
      if (from) all = std::ranges::equal_range(all, *from, {}, &Senders::router);
      for (const Senders& senders : all) {
        const bool has_self = inflow.has_self && senders.router == terminals_[destination].router &&
                              (senders.count > 1 || senders.first == destination);
        walk.pairs = senders.count - (has_self ? 1 : 0);
        if (walk.pairs == 0) continue;
        walk.source = senders.first == destination ? senders.last : senders.first;
        walk.rate = inflow.rate * senders.rate * walk.pairs / flows;
        for (walk.way = 0; walk.way < flows; ++walk.way) {
          walk.ending = forwarding_.follow(walk.source, destination, walk.channels, walk.way);
          visit(std::as_const(walk));
        }
      }
    }
  }

  /// Calls `visit(router, rate)` for the traffic into a terminal, without following it. A router may come repeatedly.
  template <class Visit>
  void sources_of(TerminalId destination, const Visit& visit) const {
    for (const Inflow& inflow : inflows_[destination]) {
      for (const Senders& senders : senders_[inflow.senders])
        visit(senders.router, inflow.rate * senders.rate * senders.count);
    }
  }

  /// The same as `into` for all the traffic, by ascending destination.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (TerminalId destination = 0; destination < inflows_.size(); ++destination) {
      check_stop();
      into(destination, visit);
    }
  }

  /// Throws InputError, with the commonest cause, if some traffic does not arrive or its routes cannot be trusted.
  void require_delivered() const;

 private:
  struct Senders {
    RouterId router = 0;
    TerminalId first = 0;
    TerminalId last = 0;
    std::uint32_t count = 1;
    double rate = 1;
  };
  struct Inflow {
    std::uint32_t senders = 0;  ///< Into `senders_`.
    bool has_self = true;       ///< The destination may be among them.
    double rate = 1;
  };
  std::vector<Senders> senders_of(const Block& block) const;

  const Forwarding& forwarding_;
  std::span<const Terminal> terminals_;
  topology::Slots slots_;
  std::vector<std::vector<Senders>> senders_;  ///< Each by router.
  std::vector<std::vector<Inflow>> inflows_;   ///< By destination.
};

/// The demand without the pairs whose routes do not arrive, scaled again, with a note of what went. Throws InputError
/// if nothing is left.
Demand without_undelivered(const Forwarding& forwarding, const Demand& demand);

/// Throws InputError if the routing is by terminal and some of the traffic does not arrive. Returns its warnings.
std::vector<std::string> require_delivered(const Paths& paths, const Demand& demand);

}  // namespace loadline::routing
