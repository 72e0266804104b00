#pragma once

#include <string>

#include "loadline/topology.hpp"
#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// The coordinates and groups worth writing: none after failures, which they no longer describe.
DrawnStructure structure_of(const Topology& topology);

/// Gives `parts` its coordinates, groups, levels and family back, if its channels still fit them. Routing trusts these,
/// and the file may have been edited since it was written.
void restore_structure(const DrawnStructure& structure, TopologyParts& parts);

}  // namespace loadline::topology
