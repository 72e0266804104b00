#include <algorithm>

#include "core/random.hpp"
#include "study/design/design.hpp"
#include "topology/search.hpp"

namespace loadline::study {
namespace {

/// A link class, or every channel.
using Counted = std::optional<std::uint16_t>;

bool is_counted(const Channel& channel, Counted counted) { return !counted || channel.link_class == *counted; }

/// The mean, over the terminals that `source` reaches, of the fewest counted channels on a path to them.
double mean_crossings(const Topology& topology, RouterId source, Counted counted) {
  topology::BreadthFirst search(topology.routers());
  std::vector<std::uint32_t> crossings(topology.routers());
  std::vector<RouterId> free_ends;
  // Each round takes in all that lies no further counted channel away, and then steps over one.
  std::vector<RouterId> starts{source};
  for (std::uint32_t round = 0; !starts.empty(); ++round) {
    const auto found = search.extend(std::exchange(starts, {}), [&](RouterId router) {
      free_ends.clear();
      for (const ChannelId id : topology.channels_from(router)) {
        const Channel& channel = topology.channels()[id];
        if (search.hops[channel.to] == topology::unreached)
          (is_counted(channel, counted) ? starts : free_ends).push_back(channel.to);
      }
      return std::span(free_ends);
    });
    for (const RouterId router : found) crossings[router] = round;
    std::erase_if(starts, [&](RouterId router) { return search.hops[router] != topology::unreached; });
  }
  double sum = 0;
  for (const Terminal& terminal : topology.terminals()) sum += crossings[terminal.router];
  return sum / topology.terminals().size();
}

double crossing_bound(const Topology& topology, Counted counted) {
  constexpr int sources = 6;
  const auto terminals = topology.terminals();
  Random random(1);
  double needed = 0;
  for (int source = 0; source < sources; ++source) {
    needed += mean_crossings(topology, terminals[random.below(terminals.size())].router, counted);
  }
  double capacity = 0;
  for (const Channel& channel : topology.channels()) capacity += is_counted(channel, counted) ? channel.capacity : 0;
  return needed > 0 ? capacity / (needed / sources * terminals.size()) : HUGE_VAL;
}

double exit_bound(const Topology& topology) {
  std::vector<double> hosted(topology.routers());
  for (const Terminal& terminal : topology.terminals()) ++hosted[terminal.router];
  double bound = HUGE_VAL;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    const double leaving = hosted[router] * (1 - hosted[router] / topology.terminals().size());
    double capacity = 0;
    for (const ChannelId id : topology.channels_from(router)) capacity += topology.channels()[id].capacity;
    if (leaving > 0 && capacity > 0) bound = std::min(bound, capacity / leaving);
  }
  return bound;
}

}  // namespace

double capacity_bound(const Topology& topology) {
  double bound = std::min(exit_bound(topology), crossing_bound(topology, std::nullopt));
  const std::size_t classes = topology.parts().link_classes.size();
  for (std::size_t link_class = 0; classes > 1 && link_class < classes; ++link_class) {
    bound = std::min(bound, crossing_bound(topology, link_class));
  }
  return bound;
}

}  // namespace loadline::study
