#pragma once

#include "loadline/traffic.hpp"

namespace loadline::traffic {

/// Throws InputError unless the demand is for as many terminals as the network has.
void require_same_terminals(const Topology& topology, const Demand& demand);

bool connects_all_hosts(const Topology& topology);

/// The demand without the pairs that are not connected and without the terminals of routers that failures left with
/// no link, scaled again, with a note of what went. Throws InputError if nothing is left.
Demand without_cut_off(const Topology& topology, const Demand& demand);

}  // namespace loadline::traffic
