#include "analysis/design/bound.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>

#include "core/random.hpp"

namespace loadline::analysis {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

/// A link class, or every channel.
using Counted = std::optional<std::uint16_t>;

bool is_counted(const Channel& channel, Counted counted) { return !counted || channel.link_class == *counted; }

/// The mean, over the terminals that `source` reaches, of the fewest counted channels on a path to them.
double mean_crossings(const Topology& topology, RouterId source, Counted counted) {
  constexpr auto unreached = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> crossings(topology.routers(), unreached);
  crossings[source] = 0;
  for (std::deque<RouterId> queue{source}; !queue.empty();) {
    const RouterId router = queue.front();
    queue.pop_front();
    for (const ChannelId id : topology.channels_from(router)) {
      const Channel& channel = topology.channels()[id];
      const std::uint32_t onward = crossings[router] + (is_counted(channel, counted) ? 1 : 0);
      if (onward >= crossings[channel.to]) continue;
      crossings[channel.to] = onward;
      queue.insert(onward == crossings[router] ? queue.begin() : queue.end(), channel.to);
    }
  }
  double sum = 0;
  for (const Terminal& terminal : topology.terminals()) {
    if (crossings[terminal.router] != unreached) sum += crossings[terminal.router];
  }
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
  return needed > 0 ? capacity / (needed / sources * terminals.size()) : no_bound;
}

double exit_bound(const Topology& topology) {
  std::vector<double> hosted(topology.routers());
  for (const Terminal& terminal : topology.terminals()) ++hosted[terminal.router];
  double bound = no_bound;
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

}  // namespace loadline::analysis
