// Each family's classic bad case for minimal routing.
#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/search.hpp"
#include "topology/slots.hpp"
#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {
namespace {

Job to_group_ahead(const PatternInput& input, std::uint32_t size) {
  if (input.ranks % size != 0) refuse("adversarial: the groups have unequal numbers of terminals; try shift");
  const std::uint32_t groups = input.ranks / size;
  const std::uint32_t ahead = offset_setting(input.settings, "groups", groups);
  Job job{input.ranks};
  for (std::uint32_t i = 0; i < groups; ++i)
    job.blocks.push_back({i * size, size, (i + ahead) % groups * size, size, 1});
  return job;
}

Job bad_for_grid(const Topology& topology, const Grid& grid) {
  const std::vector<std::uint32_t>& sizes = grid.sizes;
  const bool reversible = sizes.size() > 1 && std::equal(sizes.begin(), sizes.end(), sizes.rbegin());
  const bool is_hypercube = grid.kind == Grid::Kind::hyperx && sizes.size() > 3 && std::ranges::max(sizes) == 2;
  return moved_on_grid(topology, "adversarial", [&](std::vector<std::uint32_t>& at) {
    if (reversible && (grid.kind == Grid::Kind::mesh || is_hypercube)) {
      std::ranges::reverse(at);
      return;
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      std::uint32_t ahead = 1;
      if (grid.kind == Grid::Kind::torus) ahead = std::max(1U, (sizes[i] - 1) / 2);
      if (grid.kind == Grid::Kind::directed_torus) ahead = sizes[i] - 1;
      at[i] = grid.kind == Grid::Kind::mesh ? sizes[i] - 1 - at[i] : (at[i] + ahead) % sizes[i];
    }
  });
}

/// A permutation of the terminals, put together router by router.
struct Pairing {
  const Topology& network;
  Job job;
  topology::Slots slots{network};
  /// How many of each router's terminals have been given a destination, and a source.
  std::vector<std::uint32_t> sending = std::vector<std::uint32_t>(network.routers());
  std::vector<std::uint32_t> receiving = sending;

  /// Finds walks a-b-c-d in which a-b-c and b-c-d are the only shortest paths, and sends a to c and b to d. At
  /// diameter 2, no permutation can put more on a channel than this does on b-c.
  void overlap_two_hop_paths() {
    for (const Channel& shared : network.channels()) {
      const RouterId b = shared.from;
      const RouterId c = shared.to;
      if (!can_send(b) || !can_receive(c)) continue;
      check_stop();
      const auto a = far_neighbour(b, c, &Pairing::can_send);
      const auto d = far_neighbour(c, b, &Pairing::can_receive);
      if (!a || !d) continue;
      join(*a, c);
      join(b, *d);
    }
  }

  /// Gives each terminal that has no partner yet the farthest that is free.
  void pair_farthest() {
    constexpr double most_steps = 1e10;
    double steps = 0;
    for (RouterId router = 0; router < network.routers(); ++router) steps += can_send(router) ? 1 : 0;
    if (steps * network.channels().size() > most_steps) {
      refuse("adversarial: on this network, senders times channels is past the limit of {:g}; try permutation",
             most_steps);
    }
    topology::BreadthFirst search(network.routers());
    for (RouterId router = 0; router < network.routers(); ++router) {
      if (!can_send(router)) continue;
      check_stop();
      const auto order = search.restart(network, {&router, 1});
      for (auto far = order.rbegin(); far != order.rend() && can_send(router); ++far) join(router, *far);
    }
  }

  bool can_send(RouterId router) const { return sending[router] < slots.on(router).size(); }
  bool can_receive(RouterId router) const { return receiving[router] < slots.on(router).size(); }

  void join(RouterId from, RouterId to) {
    while (can_send(from) && can_receive(to)) {
      job.rates.push_back({slots.on(from)[sending[from]++], slots.on(to)[receiving[to]++], 1});
    }
  }

  /// A free neighbour of `middle` whose only shortest path to `end` goes through `middle`.
  std::optional<RouterId> far_neighbour(RouterId middle, RouterId end, bool (Pairing::*is_free)(RouterId) const) const {
    std::vector<bool> near_end(network.routers());
    near_end[end] = true;
    for (const RouterId router : network.successors(end)) near_end[router] = true;
    for (const RouterId router : network.successors(middle)) {
      if (near_end[router] || !(this->*is_free)(router)) continue;
      if (std::ranges::count_if(network.successors(router), [&](RouterId on) -> bool { return near_end[on]; }) == 1)
        return router;
    }
    return std::nullopt;
  }
};

Job adversarial_job(const PatternInput& input) {
  const TopologyParts& parts = input.topology.parts();
  if (const std::uint32_t size = terminals_in_group(input.topology)) return to_group_ahead(input, size);
  if (input.settings.given("groups")) refuse("adversarial: {} has no groups; leave that key out", parts.name);
  if (parts.grid) return bad_for_grid(input.topology, *parts.grid);
  if (!parts.levels.empty() && parts.family != "file") {
    return one_partner_each(input.ranks, [&](TerminalId rank) { return (rank + input.ranks / 2) % input.ranks; });
  }
  Pairing pairing{input.topology, {input.ranks}};
  if (parts.family == "slimfly" || parts.family == "polarfly") pairing.overlap_two_hop_paths();
  pairing.pair_farthest();
  return std::move(pairing.job);
}

Job worst_case_job(const PatternInput& /*input*/) {
  refuse("worst-case: it needs a routing; give it alone as the traffic of a command that takes ‹routing›");
}

}  // namespace

std::vector<Pattern> adversarial_patterns() {
  return {
      {"adversarial",
       "the family's classic bad case for minimal routing",
       {{"groups", "N", "on a dragonfly, how many groups ahead", "1"}},
       {"adversarial"},
       adversarial_job},
      {"worst-case",
       "the worst permutation for an oblivious routing; a heuristic for others",
       {{"search", "STEPS", "for an adaptive routing, solve this many other permutations in search of a worse one",
         "0"}},
       {},
       worst_case_job},
  };
}

}  // namespace loadline::traffic
