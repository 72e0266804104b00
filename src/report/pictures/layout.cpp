#include "report/pictures/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace loadline::pictures {
namespace {

/// The routers that links of the first class hold together, within two hops.
Groups local_groups(const Topology& topology) {
  std::vector<std::uint32_t> first(topology.routers());
  std::iota(first.begin(), first.end(), 0);
  for (int hop = 0; hop < 2; ++hop) {
    for (const Channel& channel : topology.channels()) {
      if (channel.link_class == 0) first[channel.to] = std::min(first[channel.to], first[channel.from]);
    }
  }
  return groups_by(first);
}

Layout slimfly_layout(const Topology& topology, std::uint32_t q) {
  Layout layout = ring_layout(topology, {consecutive_groups(topology.routers(), q), "subgroup", true});
  layout.labels.push_back({{85, 14}, "routers (0, x, y), by x"});
  layout.labels.push_back({{sheet_width - 85, 14}, "routers (1, m, c), by m"});
  return layout;
}

/// In a polarity graph, the neighbours of a router of least degree and their own neighbours hold every router once.
Layout polarfly_layout(const Topology& topology) {
  const Neighbours neighbours = neighbours_of(topology);
  const RouterId root = std::ranges::min_element(neighbours, {}, &std::vector<RouterId>::size) - neighbours.begin();
  const std::vector<std::uint32_t> hops = hops_from(neighbours, {root});
  Ring ring{{{root}}, "cluster"};
  std::vector<bool> taken(topology.routers());
  for (const RouterId head : neighbours[root]) {
    std::vector<RouterId>& members = ring.groups.emplace_back();
    for (const RouterId router : neighbours[head]) {
      if (hops[router] == 2 && !taken[router]) members.push_back(router);
      taken[router] = true;
    }
    members.insert(members.begin() + members.size() / 2, head);
  }
  // A file that names this family may have been edited.
  if (std::ranges::max(hops) > 2) return free_layout(topology);
  Layout layout = ring_layout(topology, ring);
  layout.caption += fmt::format(" Cluster 0 is router {}; each other cluster surrounds one of its neighbours.",
                                topology.router_name(root));
  return layout;
}

/// The levels that the network states. Otherwise the hops from the routers with terminals, if those look like a tree's
/// levels: there are few of them, and few links inside one.
std::vector<std::uint32_t> levels_of(const Topology& topology) {
  const std::vector<std::uint8_t>& stated = topology.parts().levels;
  if (!stated.empty()) return {stated.begin(), stated.end()};
  constexpr std::uint32_t highest = 5;
  std::vector<RouterId> leaves;
  for (const Terminal& terminal : topology.terminals()) leaves.push_back(terminal.router);
  for (const Port& port : topology.parts().extra_ports) leaves.push_back(port.router);
  std::vector<std::uint32_t> levels = hops_from(neighbours_of(topology), leaves);
  const std::uint32_t top = std::ranges::max(levels);
  const std::size_t flat = std::ranges::count_if(
      topology.channels(), [&](const Channel& channel) { return levels[channel.from] == levels[channel.to]; });
  if (top == 0 || top > highest || 4 * flat > topology.channels().size()) levels.clear();
  return levels;
}

}  // namespace

bool merges_routers(const View& view) {
  return view.dot_of.size() - std::ranges::count(view.dot_of, no_dot) > view.dots.size();
}

Groups groups_by(std::span<const std::uint32_t> values) {
  std::map<std::uint32_t, std::vector<RouterId>> by_value;
  for (RouterId router = 0; router < values.size(); ++router) by_value[values[router]].push_back(router);
  by_value.erase(unreached);
  Groups groups;
  for (auto& [value, routers] : by_value) groups.push_back(std::move(routers));
  return groups;
}

Groups consecutive_groups(RouterId routers, std::uint32_t size) {
  Groups groups(pieces_of(routers, size));
  for (RouterId router = 0; router < routers; ++router) groups[router / size].push_back(router);
  return groups;
}

std::uint32_t add_dots(View& view, std::span<const std::vector<RouterId>> groups, std::uint32_t most,
                       const std::function<Point(DotId, double)>& place) {
  const std::uint32_t merged = merge_size(groups.size(), most);
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    if (group % merged == 0) view.dots.push_back(place(group / merged, pieces_of(groups.size(), merged)));
    for (const RouterId router : groups[group]) {
      if (router >= view.dot_of.size()) view.dot_of.resize(router + 1, no_dot);
      view.dot_of[router] = view.dots.size() - 1;
    }
  }
  return merged;
}

Layout lay_out(const Topology& topology) {
  const TopologyParts& parts = topology.parts();
  if (parts.intact) return lay_out(*parts.intact);
  if (topology.has_extra_ports()) {
    const bool has_other_shape = parts.copies && parts.levels.empty();
    return cluster_layout(topology, has_other_shape ? std::vector<std::uint32_t>() : levels_of(topology));
  }
  if (parts.grid) return grid_layout(*parts.grid);
  if (parts.group_size > 0) return ring_layout(topology, {consecutive_groups(parts.routers, parts.group_size)});
  if (parts.family == "dragonfly+") return ring_layout(topology, {local_groups(topology)});
  if (parts.family == "polarfly") return polarfly_layout(topology);
  const auto q = static_cast<std::uint32_t>(std::lround(std::sqrt(parts.routers / 2)));
  if (parts.family == "slimfly" && 2 * q * q == parts.routers) return slimfly_layout(topology, q);
  const std::vector<std::uint32_t> levels = levels_of(topology);
  return levels.empty() ? free_layout(topology) : level_layout(topology, levels);
}

Neighbours neighbours_of(const Topology& topology, std::span<const DotId> dot_of) {
  Neighbours neighbours(dot_of.empty() ? topology.routers() : std::ranges::max(dot_of) + 1);
  for (const Channel& channel : topology.channels()) {
    const DotId from = dot_of.empty() ? channel.from : dot_of[channel.from];
    const DotId to = dot_of.empty() ? channel.to : dot_of[channel.to];
    if (from == to) continue;
    neighbours[from].push_back(to);
    neighbours[to].push_back(from);
  }
  for (auto& others : neighbours) {
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
  }
  return neighbours;
}

std::vector<std::uint32_t> hops_from(const Neighbours& neighbours, const std::vector<std::uint32_t>& starts) {
  topology::BreadthFirst search(neighbours.size());
  search.extend(starts, [&](std::uint32_t vertex) { return std::span(neighbours[vertex]); });
  return std::move(search.hops);
}

std::uint32_t merge_size(std::uint32_t count, std::uint32_t most) {
  const std::uint32_t least = std::max(1U, pieces_of(count, most));
  for (std::uint32_t size = least; size < 2 * least; ++size) {
    if (count % size == 0) return size;
  }
  return least;
}

}  // namespace loadline::pictures
