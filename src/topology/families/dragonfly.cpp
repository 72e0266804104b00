// The dragonfly and the Dragonfly+, whose groups are wired to each other in the same way.
#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"

namespace loadline::topology {
namespace {

enum class Arrangement { absolute, relative, circulant };
constexpr Choice<Arrangement> arrangements[] = {
    {"absolute", Arrangement::absolute}, {"relative", Arrangement::relative}, {"circulant", Arrangement::circulant}};

/// `ports` names the product that counts a group's global ports.
std::vector<Parameter> group_parameters(const std::string& ports) {
  return {{"g", "N", "groups; " + ports + "+1 unless given"},
          {"arrangement", "NAME", "absolute, relative or circulant", "absolute"},
          {"local", "X", "capacity of a local channel", "1"},
          {"global", "X", "capacity of a global channel", "1"}};
}

struct GroupWiring {
  const Settings& settings;
  std::uint32_t gateways = 0;  ///< The routers of a group that have global ports.
  std::uint64_t ports_each = count_setting(settings, "h");
  std::uint64_t ports = gateways * ports_each;
  std::uint32_t groups = count_setting(settings, "g", ports + 1);
  Arrangement arrangement = settings.choice("arrangement", arrangements);
  double local = settings.number("local", 1e-6, 1e6);
  double global = settings.number("global", 1e-6, 1e6);

  std::uint64_t wired_ports() const { return ports / (groups - 1) * (groups - 1); }

  /// Empty parts with room for `size` and for the global channels.
  TopologyParts sized(std::string_view family, NetworkSize size) const {
    if (groups < 2 || groups > ports + 1) {
      refuse("{} is {}, but a group's {} global ports must reach every other group; give g from 2 to {}",
             settings.place("g"), groups, ports, ports + 1);
    }
    size.channels += static_cast<double>(groups) * wired_ports();
    TopologyParts parts = sized_parts(family, size);
    parts.link_classes = {"local", "global"};
    parts.unused_ports = groups * (ports - wired_ports());
    return parts;
  }

  /// The group and the port at the other end of port k of group i, within one round of `groups - 1` ports.
  std::pair<std::uint32_t, std::uint32_t> far_end(std::uint32_t i, std::uint32_t k) const {
    if (arrangement == Arrangement::absolute) return k < i ? std::pair(k, i - 1) : std::pair(k + 1, i);
    if (arrangement == Arrangement::relative) return {(i + k + 1) % groups, groups - 2 - k};
    const std::uint32_t ahead = k % 2 == 0 ? k / 2 + 1 : groups - (k / 2 + 1);
    return {(i + ahead) % groups, (k ^ 1) == groups - 1 ? k : k ^ 1};
  }

  /// Adds one gateway's, in the order of its ports. The gateways are numbered group by group from `first`.
  void add_global_channels(TopologyParts& parts, RouterId router, RouterId first) const {
    check_stop();
    const std::uint64_t first_port = (router - first) % gateways * ports_each;
    for (std::uint64_t port = first_port; port < std::min(first_port + ports_each, wired_ports()); ++port) {
      const auto k = static_cast<std::uint32_t>(port % (groups - 1));
      const auto [far_group, far_port] = far_end((router - first) / gateways, k);
      const auto far_gateway = static_cast<RouterId>((port - k + far_port) / ports_each);
      parts.channels.push_back({router, first + far_group * gateways + far_gateway, global, 1});
    }
  }
};

TopologyParts build_dragonfly(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t p = count_setting(settings, "p");
  const std::uint32_t a = count_setting(settings, "a");
  const GroupWiring wiring{settings, a};
  const double routers = static_cast<double>(wiring.groups) * a;
  TopologyParts parts = wiring.sized("dragonfly", {routers, routers * (a - 1), routers * p});
  for (RouterId router = 0; router < parts.routers; ++router) {
    const RouterId first = router / a * a;
    for (RouterId other = first; other < first + a; ++other) {
      if (other != router) parts.channels.push_back({router, other, wiring.local, 0});
    }
    wiring.add_global_channels(parts, router, 0);
  }
  add_terminals(parts, parts.routers, p);
  parts.group_size = a;
  return parts;
}

TopologyParts build_dragonfly_plus(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t p = count_setting(settings, "p");
  const std::uint32_t leaves = count_setting(settings, "leaves");
  const std::uint32_t spines = count_setting(settings, "spines", leaves);
  const GroupWiring wiring{settings, spines};
  const double g = wiring.groups;
  TopologyParts parts = wiring.sized("dragonfly+", {g * (leaves + spines), 2 * g * leaves * spines, g * leaves * p});
  const RouterId first_spine = wiring.groups * leaves;
  for (RouterId leaf = 0; leaf < first_spine; ++leaf) {
    for (RouterId i = 0; i < spines; ++i)
      add_link(parts, leaf, first_spine + leaf / leaves * spines + i, 0, wiring.local);
  }
  for (RouterId spine = first_spine; spine < parts.routers; ++spine)
    wiring.add_global_channels(parts, spine, first_spine);
  add_terminals(parts, first_spine, p);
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

Family dragonfly_family() {
  return {
      .name = "dragonfly",
      .summary = "cliques of routers, with global links between every two",
      .parameters = std::vector<Parameter>{{"p", "N", "terminals per router"},
                                           {"a", "N", "routers per group"},
                                           {"h", "N", "global ports per router"}} +
                    group_parameters("a*h"),
      .examples = {"dragonfly:p=4,a=8,h=4", "dragonfly:p=2,a=4,h=2,g=4,arrangement=circulant",
                   "dragonfly:p=2,a=4,h=2,arrangement=relative,global=2"},
      .build = build_dragonfly,
      .fitting = fitting_dragonflies,
  };
}

Family dragonfly_plus_family() {
  return {
      .name = "dragonfly+",
      .summary = "leaf-spine groups, with global links between the spines of every two",
      .parameters = std::vector<Parameter>{{"p", "N", "terminals per leaf"},
                                           {"leaves", "N", "leaves per group"},
                                           {"spines", "N", "spines per group; as many as the leaves unless given"},
                                           {"h", "N", "global ports per spine"}} +
                    group_parameters("spines*h"),
      .examples = {"dragonfly+:p=3,leaves=3,h=3", "dragonfly+:p=2,leaves=4,spines=2,h=4,g=5"},
      .build = build_dragonfly_plus,
      .fitting = fitting_dragonflies_plus,
  };
}

}  // namespace loadline::topology
