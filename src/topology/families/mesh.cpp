#include "topology/building.hpp"
#include "topology/families/grid.hpp"

namespace loadline::topology {

Family mesh_family() {
  return {
      .name = "mesh",
      .summary = "a line in each dimension",
      .parameters = grid_parameters(),
      .examples = {"mesh:8x8", "mesh:4x3x2,p=2"},
      .build =
          [](const Settings& settings, std::uint64_t) {
            return build_grid("mesh", {Grid::Kind::mesh, sizes_setting(settings, "size")},
                              count_setting(settings, "p"));
          },
      .fitting = [](const Budget& budget) { return fitting_grids("mesh", Grid::Kind::mesh, budget); },
  };
}

}  // namespace loadline::topology
