#include <fmt/core.h>

#include <algorithm>

#include "core/deadline.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/families/global_links.hpp"

namespace loadline::topology {
namespace {

TopologyParts build_dragonfly(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t p = count_setting(settings, "p");
  const std::uint32_t a = count_setting(settings, "a");
  const double local = capacity_setting(settings, "local");
  const GlobalLinks global(settings, a);
  const double routers = static_cast<double>(global.groups()) * a;
  TopologyParts parts = sized_parts("dragonfly", {routers, routers * (a - 1) + global.channels(), routers * p});
  for (RouterId router = 0; router < parts.routers; ++router) {
    check_stop();
    const RouterId first = router / a * a;
    for (RouterId other = first; other < first + a; ++other) {
      if (other != router) parts.channels.push_back({router, other, local, 0});
    }
    global.add_channels(parts, router, 0);
  }
  add_terminals(parts, parts.routers, p);
  parts.link_classes = {"local", "global"};
  parts.group_size = a;
  parts.unused_ports = global.unused_ports();
  return parts;
}

/// Around the balanced shape a = 2p = 2h, with every spare port made global.
std::vector<std::string> fitting_dragonflies(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t p = 1; p < budget.radix; ++p) {
    for (const std::uint32_t a : {p, p + (p + 1) / 2, 2 * p}) {
      const std::uint64_t g = divided_up(budget.terminals, std::uint64_t{a} * p);
      if (p + a > budget.radix || g < 2) continue;
      const std::uint64_t rounds = std::uint64_t{a} * std::min(budget.radix - p - (a - 1), 2 * p) / (g - 1);
      if (rounds == 0) continue;
      std::string spec = fmt::format("dragonfly:p={},a={},h={},g={}", p, a, divided_up(rounds * (g - 1), a), g);
      if (specs.empty() || specs.back() != spec) specs.push_back(std::move(spec));
    }
  }
  return specs;
}

}  // namespace

Family dragonfly_family() {
  return {
      .name = "dragonfly",
      .summary = "cliques of routers, with global links between every two",
      .parameters = std::vector<Parameter>{{"p", "N", "terminals per router"},
                                           {"a", "N", "routers per group"},
                                           {"h", "N", "global ports per router"}} +
                    GlobalLinks::parameters("a*h"),
      .examples = {"dragonfly:p=4,a=8,h=4", "dragonfly:p=2,a=4,h=2,g=4,arrangement=circulant",
                   "dragonfly:p=2,a=4,h=2,arrangement=relative,global=2"},
      .build = build_dragonfly,
      .fitting = fitting_dragonflies,
  };
}

}  // namespace loadline::topology
