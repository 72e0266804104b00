#pragma once

#include "routing/forwarding/forwarding.hpp"

// Routes by terminal that need no file. All of them are shortest paths.
namespace loadline::routing {

/// The family's own levels, or else each router's hops from the nearest terminal.
std::vector<std::uint32_t> tree_levels(const Topology& topology);

/// D-mod-k: the digits of the destination's number, lowest first, pick the way up those levels.
std::shared_ptr<const Forwarding> digit_forwarding(const Topology& topology);
/// Each router hashes the two terminals and the number of the flow to pick among the channels that lead nearer.
std::shared_ptr<const Forwarding> hashed_forwarding(const Topology& topology, std::uint64_t seed,
                                                    std::uint32_t flows = 1);

}  // namespace loadline::routing
