#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"

namespace loadline::topology {
namespace {

constexpr std::uint32_t largest_radix = 4096;

/// The ports of a leaf that face terminals: as many as keep down / up at or below the taper.
std::uint32_t ports_down(std::uint32_t radix, double taper) {
  return std::min(radix - 1, static_cast<std::uint32_t>(radix * taper / (taper + 1) + 1e-9));
}

std::uint64_t most_in_three_levels(std::uint32_t radix, double taper) {
  return std::uint64_t{radix} * (radix / 2) * ports_down(radix, taper);
}

/// Top switches that are each joined to every switch below by the same number of links, so that paths spread evenly.
struct TopStage {
  std::uint32_t switches = 0;
  std::uint32_t links = 0;
};

/// The fewest switches that give each of `children` between `least` and `most` links up.
TopStage top_stage(std::uint32_t radix, std::uint32_t children, std::uint32_t least, std::uint32_t most) {
  for (std::uint32_t switches = 1;; ++switches) {
    const auto links = static_cast<std::uint32_t>(divided_up(least, switches));
    if (links * children <= radix && links * switches <= most) return {switches, links};
  }
}

void join_to_top(TopologyParts& parts, RouterId child, RouterId first_top, TopStage top, std::uint16_t link_class) {
  for (std::uint32_t port = 0; port < top.switches * top.links; ++port) {
    add_link(parts, child, first_top + port / top.links, link_class);
  }
}

TopologyParts two_levels(std::uint32_t radix, std::uint32_t terminals, std::uint32_t leaves, std::uint32_t up) {
  const TopStage spines = leaves == 1 ? TopStage{} : top_stage(radix, leaves, up, up);
  TopologyParts parts = sized_parts("clos", {1.0 * leaves + spines.switches, 2.0 * leaves * up, 1.0 * terminals});
  for (RouterId leaf = 0; leaf < leaves; ++leaf) join_to_top(parts, leaf, leaves, spines, 0);
  set_levels(parts, {leaves, spines.switches});
  return parts;
}

/// A pod has a middle switch for each of a leaf's `up` ports. Those in one position share a plane of top switches.
TopologyParts three_levels(std::uint32_t radix, std::uint32_t terminals, std::uint32_t leaves, std::uint32_t up) {
  const auto pods = static_cast<std::uint32_t>(divided_up(leaves, radix / 2));
  const auto pod_leaves = static_cast<std::uint32_t>(divided_up(leaves, pods));
  const TopStage plane = top_stage(radix, pods, pod_leaves, radix - pod_leaves);
  const RouterId middles = pods * up;
  const double links = 1.0 * leaves * up + 1.0 * middles * plane.switches * plane.links;
  TopologyParts parts = sized_parts("clos", {1.0 * leaves + middles + up * plane.switches, 2 * links, 1.0 * terminals});
  for (RouterId leaf = 0; leaf < leaves; ++leaf) join_to_top(parts, leaf, leaves + leaf / pod_leaves * up, {up, 1}, 0);
  for (RouterId middle = 0; middle < middles; ++middle) {
    join_to_top(parts, leaves + middle, leaves + middles + middle % up * plane.switches, plane, 1);
  }
  set_levels(parts, {leaves, middles, up * plane.switches});
  return parts;
}

TopologyParts build_clos(const Settings& settings, std::uint64_t /*seed*/) {
  const auto radix = static_cast<std::uint32_t>(settings.integer("radix", 2, largest_radix));
  const std::uint32_t terminals = count_setting(settings, "terminals");
  const double taper = settings.number("taper", 1, largest_radix);
  if (terminals > most_in_three_levels(radix, taper)) {
    std::uint32_t enough = radix;
    while (most_in_three_levels(enough, taper) < terminals) ++enough;
    refuse("clos: three levels of radix {} hold at most {} terminals; give no more, or a radix of {} or more", radix,
           most_in_three_levels(radix, taper), enough);
  }
  const std::uint32_t down = terminals <= radix ? radix : ports_down(radix, taper);
  const auto leaves = static_cast<std::uint32_t>(divided_up(terminals, down));
  TopologyParts parts = (leaves <= radix ? two_levels : three_levels)(radix, terminals, leaves, radix - down);
  for (TerminalId terminal = 0; terminal < terminals; ++terminal) parts.terminals.push_back({terminal / down});
  parts.unused_ports = std::uint64_t{radix} * parts.routers - parts.channels.size() - terminals;
  if (leaves > 1) {
    parts.notes.push_back(
        fmt::format("Each of the {} leaves has {} ports down and {} up.", leaves, down, radix - down));
  }
  return parts;
}

std::vector<std::string> fitting_closes(const Budget& budget) {
  std::vector<std::string> specs;
  const std::uint32_t radix = std::min(budget.radix, largest_radix);
  for (const double taper : {1.0, 1.5, 2.0, 3.0}) {
    if (radix < 2 || budget.terminals > most_in_three_levels(radix, taper)) continue;
    specs.push_back(fmt::format("clos:radix={},terminals={},taper={:g}", radix, budget.terminals, taper));
    if (budget.terminals <= radix) break;
  }
  return specs;
}

}  // namespace

Family clos_family() {
  return {
      .name = "clos",
      .summary = "a partly filled folded Clos of up to three levels",
      .parameters = {{"radix", "N", "ports per switch"},
                     {"terminals", "N", "terminals in all"},
                     {"taper", "X", "a leaf's ports down for each port up", "1"}},
      .examples = {"clos:radix=8,terminals=100", "clos:radix=24,terminals=100,taper=2"},
      .build = build_clos,
      .fitting = fitting_closes,
  };
}

}  // namespace loadline::topology
