#pragma once

#include "analysis/improve/search.hpp"
#include "routing/forwarding/demand_routes.hpp"

namespace loadline::analysis {

/// What a column of the forwarding tables leads to.
struct RouteTarget {
  enum class Kind {
    terminal,  ///< It receives the terminal's traffic.
    alias,     ///< A further LID of a terminal.
    service,   ///< A switch, or something else that runs no job.
  };
  Kind kind = Kind::service;
  RouterId router = 0;
  TerminalId terminal = 0;
};

/// For each target and then each router, which of the router's channels leads on, counted from 0.
using NextHops = std::vector<std::uint8_t>;
inline constexpr std::uint8_t no_hop = 255;

/// How a search treats the routes from which it starts.
struct RouteRules {
  /// Without it, the routes from and to the switches themselves must be free of credit loops too. With it, only those
  /// between terminals must, so that a fabric's present tables can be a starting point.
  bool keeps_start = false;
  /// It first allows credit loops at a rising price, which finds better turns on networks that are not trees.
  bool relaxes = false;
  std::optional<std::size_t> most_changes;  ///< From the start.
};

struct FoundRoutes {
  NextHops hops;           ///< Empty if no routes without a credit loop were found within the rules.
  double peak = HUGE_VAL;  ///< The highest utilisation of a channel.
  std::size_t changes = 0;
};

/// Simulated annealing over the entries of forwarding tables. `traffic` gives the network and the demand. Entries of
/// `start` that do not arrive are replaced first.
FoundRoutes search_routes(const routing::DemandRoutes& traffic, std::span<const RouteTarget> targets,
                          const NextHops& start, const RouteRules& rules, const Search& search);

}  // namespace loadline::analysis
