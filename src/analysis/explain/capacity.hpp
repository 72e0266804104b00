#pragma once

#include <optional>

#include "loadline/topology.hpp"

namespace loadline::analysis {

/// What textbooks call a torus's or mesh's capacity: the fabric's throughput under uniform traffic and the best
/// routing, before any failure. Empty on other networks, and where channels or routers' terminals differ.
std::optional<double> uniform_capacity(const Topology& topology);

/// `fabric_throughput` over that, where there are both.
std::optional<double> fraction_of_capacity(const Topology& topology, std::optional<double> fabric_throughput);

}  // namespace loadline::analysis
