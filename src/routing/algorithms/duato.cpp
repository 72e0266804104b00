#include "routing/algorithms/hop_by_hop.hpp"
#include "routing/minimal_sets.hpp"
#include "routing/paths.hpp"

namespace loadline::routing {
namespace {

/// No path is chosen ahead: the head takes whichever VC `EscapeRouting` allows and is free.
class HopByHopRule final : public Rule {
 public:
  explicit HopByHopRule(const Paths& paths) : longest_(dimension_order_paths(paths.topology())->longest()) {
    require_own_minimal_paths(paths);
  }

  void choose(const Head& /*head*/, const Congestion& /*congestion*/, Random& /*random*/, Route& route) const override {
    route = {};
  }
  std::uint32_t longest() const override { return longest_; }

 private:
  std::uint32_t longest_;
};

}  // namespace

Definition duato_routing() {
  const auto make = [](const Settings&) -> Algorithm {
    return {.mixes_dimensions = true,
            .chooser = Chooser::routers_on_the_way,
            .stand_in = "min-adaptive",
            .rule = [](const Paths& paths, double) { return std::make_unique<HopByHopRule>(paths); },
            .vc_plan = [](const Paths&) { return single_class_plan(); },
            .has_escape_vcs = true};
  };
  const auto is_torus_or_mesh = [](const TopologyParts& network) {
    return network.grid && network.grid->kind != Grid::Kind::hyperx && !network.intact;
  };
  return {.name = "duato",
          .summary = "fully adaptive minimal with escape channels",
          .networks = {is_torus_or_mesh, "a torus or mesh with no failures"},
          .make = make};
}

}  // namespace loadline::routing
