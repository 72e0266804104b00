#include <fmt/core.h>

#include <algorithm>

#include "topology/building.hpp"
#include "topology/families/family.hpp"

namespace loadline::topology {
namespace {

TopologyParts build_leafspine(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t leaves = count_setting(settings, "leaves");
  const std::uint32_t spines = count_setting(settings, "spines");
  const std::uint32_t p = count_setting(settings, "p");
  const std::uint32_t links = count_setting(settings, "links");
  TopologyParts parts =
      sized_parts("leafspine", {1.0 * leaves + spines, 2.0 * leaves * spines * links, 1.0 * leaves * p});
  for (RouterId leaf = 0; leaf < leaves; ++leaf) {
    for (std::uint32_t port = 0; port < spines * links; ++port) add_link(parts, leaf, leaves + port / links);
  }
  add_terminals(parts, leaves, p);
  set_levels(parts, {leaves, spines});
  return parts;
}

std::vector<std::string> fitting_leafspines(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t leaves = 2; leaves <= budget.radix; ++leaves) {
    const std::uint64_t p = divided_up(budget.terminals, leaves);
    if (p >= budget.radix || (leaves - 1) * p >= budget.terminals) continue;
    specs.push_back(fmt::format("leafspine:leaves={},spines={},p={}", leaves, std::min(p, budget.radix - p), p));
  }
  return specs;
}

}  // namespace

Family leafspine_family() {
  return {
      .name = "leafspine",
      .summary = "every leaf joined to every spine",
      .parameters = {{"leaves", "N", "routers with terminals"},
                     {"spines", "N", "routers above them"},
                     {"p", "N", "terminals per leaf"},
                     {"links", "N", "parallel links between a leaf and a spine", "1"}},
      .examples = {"leafspine:leaves=4,spines=2,p=7", "leafspine:leaves=6,spines=2,p=4,links=2"},
      .build = build_leafspine,
      .fitting = fitting_leafspines,
  };
}

}  // namespace loadline::topology
