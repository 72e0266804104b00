#include "topology/reach.hpp"

#include <boost/graph/strong_components.hpp>

#include "core/deadline.hpp"
#include "loadline/graph.hpp"

namespace loadline::topology {

Reach::Reach(const Topology& topology) : island_(topology.routers()) {
  if (island_.empty()) return;
  const CompressedRows& rows = topology.graph().rows;
  onward_.resize(boost::strong_components(
      rows, boost::make_iterator_property_map(island_.begin(), get(boost::vertex_index, rows))));
  if (islands() == 1) return;
  for (const Channel& channel : topology.channels()) {
    if (island_[channel.from] != island_[channel.to]) onward_[island_[channel.from]].push_back(island_[channel.to]);
  }
}

bool Reach::connects(RouterId from, RouterId to) {
  const std::uint32_t start = island_[from];
  if (start == island_[to] || onward_[start].empty()) return start == island_[to];
  if (explored_ != start) {
    check_stop();
    explored_ = start;
    from_explored_ = BreadthFirst(islands());
    from_explored_.extend({&start, 1}, [&](std::uint32_t island) { return std::span(onward_[island]); });
  }
  return from_explored_.hops[island_[to]] != unreached;
}

}  // namespace loadline::topology
