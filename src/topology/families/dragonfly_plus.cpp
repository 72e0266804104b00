#include <fmt/core.h>

#include <algorithm>

#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/families/global_links.hpp"

namespace loadline::topology {
namespace {

TopologyParts build_dragonfly_plus(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t p = count_setting(settings, "p");
  const std::uint32_t leaves = count_setting(settings, "leaves");
  const std::uint32_t spines = count_setting(settings, "spines", leaves);
  const double local = capacity_setting(settings, "local");
  const GlobalLinks global(settings, spines);
  const double g = global.groups();
  TopologyParts parts =
      sized_parts("dragonfly+", {g * (leaves + spines), 2 * g * leaves * spines + global.channels(), g * leaves * p});
  const RouterId first_spine = global.groups() * leaves;
  for (RouterId leaf = 0; leaf < first_spine; ++leaf) {
    for (RouterId i = 0; i < spines; ++i) add_link(parts, leaf, first_spine + leaf / leaves * spines + i, 0, local);
  }
  for (RouterId spine = first_spine; spine < parts.routers; ++spine) global.add_channels(parts, spine, first_spine);
  add_terminals(parts, first_spine, p);
  parts.link_classes = {"local", "global"};
  parts.unused_ports = global.unused_ports();
  return parts;
}

/// Groups of as many leaves as spines, up to half the radix of each.
std::vector<std::string> fitting_dragonflies_plus(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint64_t side = 1; side <= budget.radix / 2; ++side) {
    for (const std::uint64_t p : {side, 2 * side}) {
      const std::uint64_t g = divided_up(budget.terminals, side * p);
      if (p + side > budget.radix || g < 2 || side * side < g - 1) continue;
      const std::uint64_t h = divided_up(side * side / (g - 1) * (g - 1), side);
      specs.push_back(fmt::format("dragonfly+:p={},leaves={},h={},g={}", p, side, h, g));
    }
  }
  return specs;
}

}  // namespace

Family dragonfly_plus_family() {
  return {
      .name = "dragonfly+",
      .summary = "leaf-spine groups, with global links between the spines of every two",
      .parameters = std::vector<Parameter>{{"p", "N", "terminals per leaf"},
                                           {"leaves", "N", "leaves per group"},
                                           {"spines", "N", "spines per group; as many as the leaves unless given"},
                                           {"h", "N", "global ports per spine"}} +
                    GlobalLinks::parameters("spines*h"),
      .examples = {"dragonfly+:p=3,leaves=3,h=3", "dragonfly+:p=2,leaves=4,spines=2,h=4,g=5"},
      .build = build_dragonfly_plus,
      .fitting = fitting_dragonflies_plus,
  };
}

}  // namespace loadline::topology
