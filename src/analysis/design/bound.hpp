#pragma once

#include "loadline/topology.hpp"

namespace loadline::analysis {

/// A ceiling on the fabric's throughput under uniform traffic, for every routing: capacity divided by the fewest
/// crossings that the traffic needs, over all channels, over each link class and over each router's own channels.
/// Crossings are counted from a few terminals, which is exact where all terminals are placed alike. Infinite if no
/// traffic crosses a channel.
double capacity_bound(const Topology& topology);

}  // namespace loadline::analysis
