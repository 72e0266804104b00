#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "core/random.hpp"
#include "latency/orbits.hpp"

namespace loadline::latency {

struct Hop {
  LinkId link = 0;            ///< In `Routes`, its orbit.
  std::uint32_t request = 0;  ///< What the head asks for here, as the `Allocation` numbers it.
  // Shares of the link's traffic, as seen from this route.
  float other_senders = 1;      ///< What comes from other terminals.
  float shared_earlier = 0;     ///< Of that, what shared an earlier link with this route.
  float shared_later = 0;       ///< Of that, what will share a later one.
  float same_input_others = 0;  ///< Of that, what entered this router as this route did.
  float same_input = 0;         ///< All that entered this router as this route did.
};

/// A drawn packet's way, up to and including its ejection port.
struct Route {
  TerminalId source = 0;
  std::uint32_t first_hop = 0;
  std::uint32_t hop_count = 0;
  float cycles_alone = 0;  ///< On its slowest link.
};

/// Two packets on `link` that come from different terminals both came over `input` with this chance.
struct Feed {
  LinkId link = 0;
  LinkId input = 0;
  float chance = 0;
};

/// The routes over which latency is averaged. Rates never come from them: those are exact.
struct Routes {
  std::uint32_t per_sender = 0;
  std::vector<Route> routes;  ///< Those of one orbit of senders are adjacent.
  std::vector<Hop> hops;
  std::vector<float> other_senders;  ///< For each orbit of links, the mean of `Hop::other_senders`.

  std::vector<Feed> feeds;  ///< By link.

  std::span<const Hop> hops_of(const Route& route) const { return {&hops[route.first_hop], route.hop_count}; }
};

/// The terminal at which `fraction` of all that `source` sends falls in its row of the matrix.
TerminalId destination_at(const Demand& demand, TerminalId source, double fraction);

/// Appends the hops of one drawn route, with their links and requests.
using RouteDrawer = std::function<void(TerminalId source, TerminalId destination, Random&, std::vector<Hop>&)>;

/// Draws the same number of routes for each orbit of senders, and finds their overlaps with a second sample, drawn from
/// every sender. The result is incomplete if `deadline` stops it.
Routes draw_routes(const Fabric& fabric, const Demand& demand, const Orbits& orbits, std::uint64_t seed,
                   const RouteDrawer& draw, const Deadline& deadline);

}  // namespace loadline::latency
