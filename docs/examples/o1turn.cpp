// O1TURN: each packet crosses a mesh's dimensions in rising or in falling order, by the toss of a coin.
#include <algorithm>

#include "routing/grid_ports.hpp"
#include "routing/paths.hpp"

namespace loadline::routing {
namespace {

class EitherOrder final : public Detours {
 public:
  explicit EitherOrder(const Paths& paths) : Detours(paths.shared_minimal()), ports_(paths.topology()) {}

  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const override {
    paths.assign(2, {{}, 0.5});
    std::vector<GridPorts::Axis> axes = ports_.axes();
    for (ChancePath& path : paths) {
      RouterId router = source;
      for (const GridPorts::Axis& axis : axes) {
        const std::uint32_t from = axis.position(source);
        const std::uint32_t to = axis.position(destination);
        router = ports_.walk(router, axis, from, to > from, to > from ? to - from : from - to, path.channels);
      }
      std::reverse(axes.begin(), axes.end());
    }
  }
  std::uint32_t longest() const override { return minimal().longest(); }

 private:
  GridPorts ports_;
};

}  // namespace

Definition o1turn_routing() {
  const auto is_mesh = [](const TopologyParts& network) {
    return network.grid && network.grid->kind == Grid::Kind::mesh && !network.intact;
  };
  const auto make = [](const Settings& /*keys*/) -> Algorithm {
    return {.detours = [](const Paths& paths) { return std::make_shared<EitherOrder>(paths); }, .candidates = {0, 1}};
  };
  return {.name = "o1turn",
          .summary = "on meshes, the dimensions in rising or falling order",
          .networks = {is_mesh, "a mesh with no failures"},
          .make = make};
}

}  // namespace loadline::routing
