// Planes, rails and nodes, drawn around the layout of the network that they are made of.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/pictures/layout.hpp"
#include "topology/hosts.hpp"

namespace loadline::pictures {
namespace {

/// Every copy's router shares the dot of the original's.
Layout folded_copies(const Topology& topology, const Copies& copies) {
  Layout layout = lay_out(*copies.original);
  for (View& view : layout.views) {
    const std::vector<DotId> one = view.dot_of;
    for (std::uint32_t copy = 1; copy < copies.count(); ++copy)
      view.dot_of.insert(view.dot_of.end(), one.begin(), one.end());
    view.dot_of.resize(topology.routers(), no_dot);
  }
  if (copies.count() > 1) {
    layout.caption += fmt::format(" The {} separate {} are drawn on top of each other.", copies.count(),
                                  copies.rails == 1    ? "planes"
                                  : copies.planes == 1 ? "rails"
                                                       : "rails of all planes");
  }
  return layout;
}

/// Writes the plane and the rail under each run of leaves that has only one.
void label_leaves(Layout& layout, const Topology& topology, const topology::HostPorts& hosts) {
  const View& view = layout.views[0];
  const std::optional<Copies>& copies = topology.parts().copies;
  std::vector<std::set<std::uint32_t>> planes(view.dots.size());
  std::vector<std::set<std::uint32_t>> rails(view.dots.size());
  for (const Port& port : hosts.all()) {
    if (hosts.is_scale_up(port.router)) continue;
    const DotId dot = view.dot_of[port.router];
    if (copies && copies->planes > 1) planes[dot].insert(port.router / copies->original->routers() / copies->rails);
    if (hosts.node(port.host) != no_node) rails[dot].insert(hosts.position(port.host));
  }
  const auto label = [&](std::span<const std::set<std::uint32_t>> values, std::string_view noun, double below) {
    for (DotId first = 0, end = 0; first < values.size(); first = end) {
      while (end < values.size() && values[end] == values[first]) ++end;
      if (values[first].size() != 1) continue;
      const bool is_wide = (end - first) * view.radius >= 13;
      layout.labels.push_back({0.5 * (view.dots[first] + view.dots[end - 1]) + Point{0, view.radius + below},
                               fmt::format("{}{}", is_wide ? noun : noun.substr(0, 1), *values[first].begin())});
    }
  };
  label(rails, "rail ", 10);
  label(planes, "plane ", 26);
}

/// A row of the nodes' switches below everything else, with grey lines to the routers of their hosts.
void add_node_row(Layout& layout, const topology::HostPorts& hosts, bool joins_every_node) {
  View& view = layout.views[0];
  Groups switches(hosts.nodes());
  for (const Port& port : hosts.all()) {
    if (hosts.node(port.host) != no_node && hosts.is_scale_up(port.router))
      switches[hosts.node(port.host)].push_back(port.router);
  }
  const DotId first = view.dots.size();
  const std::uint32_t merged =
      add_row(layout, switches, std::min(32.0, 220 / view.radius), layout.height + 70, "nodes");
  layout.height += 100;
  std::set<std::pair<DotId, DotId>> cables;
  for (const Port& port : hosts.all()) {
    if (hosts.node(port.host) == no_node || hosts.is_scale_up(port.router) || view.dot_of[port.router] == no_dot)
      continue;
    const DotId own = first + hosts.node(port.host) / merged;
    if (joins_every_node || own == first) cables.emplace(own, view.dot_of[port.router]);
  }
  Band& lines = layout.bands.emplace_back(Band{.width = 2});
  for (const auto& [node, router] : cables) {
    lines.path += fmt::format("M{}L{}", coordinates(view.dots[node]), coordinates(view.dots[router]));
  }
  layout.caption += fmt::format(
      " Below are the nodes' own switches{}; grey lines lead from {} to the routers of its hosts.",
      merged > 1 ? fmt::format(", {} in a dot", merged) : "", joins_every_node ? "each dot" : "the first dot");
}

}  // namespace

Layout cluster_layout(const Topology& topology, std::vector<std::uint32_t> levels) {
  const topology::HostPorts hosts(topology.parts());
  const std::optional<Copies>& copies = topology.parts().copies;
  const bool is_tree = !levels.empty();
  if (!is_tree && !copies) return free_layout(topology);
  for (RouterId router = 0; router < levels.size(); ++router) {
    if (hosts.is_scale_up(router)) levels[router] = unreached;
  }
  Layout layout = is_tree ? level_layout(topology, levels) : folded_copies(topology, *copies);
  if (is_tree) {
    label_leaves(layout, topology, hosts);
    layout.height += 10;
  }
  if (hosts.nodes() > 0) add_node_row(layout, hosts, is_tree);
  return layout;
}

}  // namespace loadline::pictures
