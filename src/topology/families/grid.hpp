#pragma once

#include "topology/families/family.hpp"

namespace loadline::topology {

/// The sizes and p.
std::vector<Parameter> grid_parameters();

/// Each router's channels come dimension by dimension: +1 before -1, or in a clique by ascending router.
TopologyParts build_grid(std::string_view family, const Grid& grid, std::uint32_t terminals_each);

/// Near-cubic grids of each number of dimensions that meet the budget.
std::vector<std::string> fitting_grids(std::string_view family, Grid::Kind kind, const Budget& budget);

}  // namespace loadline::topology
