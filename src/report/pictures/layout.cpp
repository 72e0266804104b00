#include "report/pictures/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace loadline::pictures {
namespace {

Ring consecutive_groups(RouterId routers, std::uint32_t size) {
  Ring ring;
  for (RouterId router = 0; router < routers; ++router) {
    if (router % size == 0) ring.groups.push_back({std::to_string(router / size)});
    ring.groups.back().routers.push_back(router);
  }
  return ring;
}

/// The routers that links of the first class hold together.
Ring local_groups(const Topology& topology) {
  Ring ring;
  Neighbours local(topology.routers());
  for (const Channel& channel : topology.channels()) {
    if (channel.link_class != 0) continue;
    local[channel.from].push_back(channel.to);
    local[channel.to].push_back(channel.from);
  }
  topology::BreadthFirst search(topology.routers());
  for (RouterId first = 0; first < topology.routers(); ++first) {
    if (search.hops[first] != unreached) continue;
    const auto found = search.extend({&first, 1}, [&](RouterId router) { return std::span(local[router]); });
    std::vector<RouterId> members(found.begin(), found.end());
    std::ranges::sort(members);
    ring.groups.push_back({std::to_string(ring.groups.size()), std::move(members)});
  }
  return ring;
}

Layout slimfly_layout(const Topology& topology, std::uint32_t q) {
  Ring ring = consecutive_groups(topology.routers(), q);
  ring.noun = "subgroup";
  ring.halves = true;
  for (std::uint32_t group = 0; group < 2 * q; ++group) ring.groups[group].label = std::to_string(group % q);
  Layout layout = ring_layout(topology, ring);
  layout.labels.push_back({{85, 14}, "routers (0, x, y), by x"});
  layout.labels.push_back({{sheet_width - 85, 14}, "routers (1, m, c), by m"});
  return layout;
}

/// In a polarity graph, the neighbours of a router of least degree and their own neighbours hold every router once.
Layout polarfly_layout(const Topology& topology) {
  const Neighbours neighbours = neighbours_of(topology);
  const RouterId root = std::ranges::min_element(neighbours, {}, &std::vector<RouterId>::size) - neighbours.begin();
  const std::vector<std::uint32_t> hops = hops_from(neighbours, {root});
  Ring ring{{{"0", {root}}}, "cluster"};
  std::vector<bool> taken(topology.routers());
  for (const RouterId head : neighbours[root]) {
    std::vector<RouterId> members;
    for (const RouterId router : neighbours[head]) {
      if (hops[router] == 2 && !taken[router]) members.push_back(router);
      taken[router] = true;
    }
    members.insert(members.begin() + members.size() / 2, head);
    ring.groups.push_back({std::to_string(ring.groups.size()), std::move(members)});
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

Layout scaled_to(Layout layout, double width) {
  const double scale = layout.scale = width / sheet_width;
  layout.height *= scale;
  for (Label& label : layout.labels) label.at = scale * label.at;
  for (View& view : layout.views) {
    for (Point& dot : view.dots) dot = scale * dot;
    for (Point& stub : view.stubs) stub = scale * stub;
    if (view.bow) view.bow = [bow = view.bow, scale](DotId from, DotId to) { return scale * bow(from, to); };
    view.radius *= std::min(1.0, 1.2 * scale);
    view.width = width;
  }
  return layout;
}

Layout lay_out(const Topology& topology) {
  const TopologyParts& parts = topology.parts();
  if (parts.intact) return lay_out(*parts.intact);
  if (topology.has_extra_ports()) {
    const bool has_other_shape = parts.copies && parts.levels.empty();
    return cluster_layout(topology, has_other_shape ? std::vector<std::uint32_t>() : levels_of(topology));
  }
  if (parts.grid) return grid_layout(*parts.grid);
  if (parts.group_size > 0) return ring_layout(topology, consecutive_groups(parts.routers, parts.group_size));
  if (parts.family == "dragonfly+") return ring_layout(topology, local_groups(topology));
  if (parts.family == "polarfly") return polarfly_layout(topology);
  const auto q = static_cast<std::uint32_t>(std::lround(std::sqrt(parts.routers / 2)));
  if (parts.family == "slimfly" && 2 * q * q == parts.routers) return slimfly_layout(topology, q);
  const std::vector<std::uint32_t> levels = levels_of(topology);
  return levels.empty() ? free_layout(topology) : level_layout(topology, levels);
}

Neighbours neighbours_of(const Topology& topology) {
  std::vector<DotId> own(topology.routers());
  std::iota(own.begin(), own.end(), 0);
  return neighbours_of(topology, own, topology.routers());
}

Neighbours neighbours_of(const Topology& topology, std::span<const DotId> dot_of, std::uint32_t dots) {
  Neighbours neighbours(dots);
  for (const Channel& channel : topology.channels()) {
    const DotId from = dot_of[channel.from];
    const DotId to = dot_of[channel.to];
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
