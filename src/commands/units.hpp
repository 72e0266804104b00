#pragma once

#include "loadline/report.hpp"
#include "loadline/topology.hpp"

namespace loadline::commands {

/// Adds the key `gbps`, which is `flits_per_cycle` in Gb/s, if the network knows its unit.
inline void add_gbps(Report& report, const Topology& topology, double flits_per_cycle) {
  if (const auto unit = topology.parts().gbps) report.field("gbps", "  which is", flits_per_cycle * *unit, "Gb/s");
}

}  // namespace loadline::commands
