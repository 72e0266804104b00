#pragma once

#include "analysis/improve/search.hpp"
#include "loadline/throughput.hpp"
#include "topology/links.hpp"

namespace loadline::analysis {

struct NewLinks {
  Improvement throughput;
  Topology
      network;  ///< With the links. It is then a plain graph, since a grid's or a dragonfly's paths would not use them.
  std::vector<std::pair<RouterId, RouterId>> links;  ///< Empty if none were found that do as well as the given network.
  double capacity = 1;                               ///< Of each: the median of the present channels.
};

/// Searches for the `count` links that raise the fabric's throughput the most, with at most `radix` ports in use on a
/// router that gets one. Throws InputError if the free ports are too few.
NewLinks add_links(const Topology& network, const Demand& demand, ThroughputOptions options, std::uint32_t count,
                   std::uint32_t radix, const Search& search);

/// A link that is slower than most other links of its class at its two routers.
struct SlowLink {
  topology::Link link;
  double usual_capacity = 0;
};
std::vector<SlowLink> slow_links(const Topology& network);

}  // namespace loadline::analysis
