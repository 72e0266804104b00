#include <fmt/core.h>

#include "topology/building.hpp"
#include "topology/families/grid.hpp"

namespace loadline::topology {
namespace {

constexpr std::uint32_t largest_hypercube = 24;

TopologyParts build_hypercube(const Settings& settings, std::uint64_t /*seed*/) {
  const std::vector<std::uint32_t> sizes(settings.integer("n", 1, largest_hypercube), 2);
  return build_grid("hypercube", {Grid::Kind::hyperx, sizes}, count_setting(settings, "p"));
}

std::vector<std::string> fitting_hypercubes(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t n = 1; n <= largest_hypercube && (1U << n) / 2 < budget.terminals; ++n) {
    const std::uint64_t p = divided_up(budget.terminals, 1U << n);
    if (n + p <= budget.radix) specs.push_back(fmt::format("hypercube:n={},p={}", n, p));
  }
  return specs;
}

}  // namespace

Family hypercube_family() {
  return {
      .name = "hypercube",
      .summary = "2^n routers, joined where their numbers differ in one bit",
      .parameters = {{"n", "N", "dimensions"}, {"p", "N", "terminals per router", "1"}},
      .examples = {"hypercube:n=6"},
      .build = build_hypercube,
      .fitting = fitting_hypercubes,
  };
}

}  // namespace loadline::topology
