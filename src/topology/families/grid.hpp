#pragma once

#include "topology/families/family.hpp"

namespace loadline::topology {

/// Each router's channels come dimension by dimension: +1 before -1, or in a clique by ascending router.
TopologyParts build_grid(std::string_view family, const Grid& grid, std::uint32_t terminals_each);

}  // namespace loadline::topology
