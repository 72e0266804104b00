#include <fmt/core.h>

#include <cmath>

#include "topology/building.hpp"
#include "topology/families/family.hpp"

namespace loadline::topology {
namespace {

TopologyParts build_fattree(const Settings& settings, std::uint64_t /*seed*/) {
  const auto k = static_cast<std::uint32_t>(settings.integer("k", 2, most_terminals));
  const auto n = static_cast<std::uint32_t>(settings.integer("n", 1, 24));
  const double terminals = std::pow(k, n);
  TopologyParts parts = sized_parts("fattree", {n * terminals / k, 2 * (n - 1) * terminals, terminals});
  const RouterId width = parts.routers / n;
  for (std::uint32_t level = 0, place = 1; level + 1 < n; ++level, place *= k) {
    for (RouterId w = 0; w < width; ++w) {
      const RouterId first_parent = (level + 1) * width + w - w / place % k * place;
      for (std::uint32_t digit = 0; digit < k; ++digit) {
        add_link(parts, level * width + w, first_parent + digit * place, level);
      }
    }
  }
  add_terminals(parts, width, k);
  set_levels(parts, std::vector(n, width));
  return parts;
}

std::vector<std::string> fitting_fattrees(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t n = 2; n <= 4; ++n) {
    std::uint32_t k = 2;
    while (std::pow(k, n) < budget.terminals) ++k;
    if (2 * k <= budget.radix) specs.push_back(fmt::format("fattree:k={},n={}", k, n));
  }
  return specs;
}

}  // namespace

Family fattree_family() {
  return {
      .name = "fattree",
      .summary = "the k-ary n-tree: k^n terminals",
      .parameters = {{"k", "N", "links down from a router, and up"}, {"n", "N", "levels"}},
      .examples = {"fattree:k=4,n=3"},
      .build = build_fattree,
      .fitting = fitting_fattrees,
  };
}

}  // namespace loadline::topology
