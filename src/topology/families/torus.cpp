#include "topology/building.hpp"
#include "topology/families/grid.hpp"

namespace loadline::topology {

Family torus_family() {
  return {
      .name = "torus",
      .summary = "a ring in each dimension",
      .parameters = grid_parameters() + std::vector<Parameter>{{"directed", "BOOL", "keep only +1 channels", "false"}},
      .examples = {"torus:8x8", "torus:4x3x2,p=2", "torus:5x5,directed=true"},
      .build =
          [](const Settings& settings, std::uint64_t) {
            const auto kind = settings.flag("directed") ? Grid::Kind::directed_torus : Grid::Kind::torus;
            return build_grid("torus", {kind, sizes_setting(settings, "size")}, count_setting(settings, "p"));
          },
      .fitting = [](const Budget& budget) { return fitting_grids("torus", Grid::Kind::torus, budget); },
  };
}

}  // namespace loadline::topology
