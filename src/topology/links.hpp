#pragma once

#include <vector>

#include "loadline/topology.hpp"

namespace loadline::topology {

/// A channel and the one that runs back beside it, which is `no_channel` on a one-way link.
struct Link {
  ChannelId forth = 0;
  ChannelId back = no_channel;
};

/// Every channel in exactly one link, by ascending `forth`.
std::vector<Link> links_of(const Topology& topology);

/// For each router, the near end of each channel that enters it.
using Predecessors = std::vector<std::vector<RouterId>>;
Predecessors predecessors_of(const Topology& topology);

}  // namespace loadline::topology
