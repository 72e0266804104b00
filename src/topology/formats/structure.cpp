#include "topology/formats/structure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "topology/families/grid.hpp"

namespace loadline::topology {
namespace {

constexpr Choice<Grid::Kind> grid_kinds[] = {{"torus", Grid::Kind::torus, ""},
                                             {"directed-torus", Grid::Kind::directed_torus, ""},
                                             {"mesh", Grid::Kind::mesh, ""},
                                             {"hyperx", Grid::Kind::hyperx, ""}};

std::optional<Grid> parse_grid(std::string_view text, const TopologyParts& parts) {
  constexpr std::size_t most_dimensions = 64;
  const auto colon = text.find(':');
  const auto kind = std::ranges::find(grid_kinds, text.substr(0, colon), &Choice<Grid::Kind>::name);
  if (kind == std::end(grid_kinds)) return std::nullopt;
  Grid grid{kind->value};
  double routers = 1;
  double least_degree = 0;
  for (const std::string_view piece : split(text.substr(colon + 1), 'x')) {
    const auto size = parse_integer(piece);
    if (!size || *size < 1 || *size > parts.routers) return std::nullopt;
    routers *= grid.sizes.emplace_back(*size);
    least_degree += grid.kind == Grid::Kind::hyperx ? grid.sizes.back() - 1 : 0;
  }
  const bool fits = routers == parts.routers && routers * least_degree <= static_cast<double>(parts.channels.size());
  return fits && grid.sizes.size() <= most_dimensions ? std::optional(grid) : std::nullopt;
}

/// Takes the grid's own channels, in its order, with the file's capacities and latencies.
bool restore_grid(std::string_view text, TopologyParts& parts) {
  const auto grid = parse_grid(text, parts);
  if (!grid) return false;
  TopologyParts built = build_grid(parts.family, *grid, 1);
  const auto ends = [](const Channel* channel) { return std::pair(channel->from, channel->to); };
  const auto by_ends = [&](std::vector<Channel>& channels) {
    std::vector<Channel*> order(channels.size());
    std::ranges::transform(channels, order.begin(), [](Channel& channel) { return &channel; });
    std::ranges::stable_sort(order, {}, ends);
    return order;
  };
  const auto wanted = by_ends(built.channels);
  const auto listed = by_ends(parts.channels);
  if (!std::ranges::equal(wanted, listed, {}, ends, ends)) return false;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    wanted[at]->capacity = listed[at]->capacity;
    wanted[at]->latency = listed[at]->latency;
  }
  parts.channels = std::move(built.channels);
  parts.link_classes = std::move(built.link_classes);
  parts.grid = grid;
  return true;
}

/// Each group must be a clique of single local links, and joined to every other group by global ones.
bool restore_groups(std::uint32_t size, TopologyParts& parts) {
  if (parts.routers % size != 0) return false;
  std::set<std::pair<RouterId, RouterId>> local;
  std::set<std::pair<RouterId, RouterId>> joined_groups;
  for (const Channel& channel : parts.channels) {
    const bool is_global = channel.from / size != channel.to / size;
    if (channel.link_class != (is_global ? 1 : 0)) return false;
    if (is_global) joined_groups.emplace(channel.from / size, channel.to / size);
    if (!is_global && !local.emplace(channel.from, channel.to).second) return false;
  }
  const std::uint64_t groups = parts.routers / size;
  if (local.size() != std::uint64_t{parts.routers} * (size - 1) || joined_groups.size() != groups * (groups - 1))
    return false;
  parts.group_size = size;
  return true;
}

bool levels_fit(const TopologyParts& parts) {
  return parts.levels.empty() || std::ranges::all_of(parts.channels, [&](const Channel& channel) {
           return std::abs(parts.levels[channel.from] - parts.levels[channel.to]) <= 1;
         });
}

/// A grid's patterns count on the same number of terminals on each router, and a dragonfly's also on their order.
bool has_even_terminals(const TopologyParts& parts) {
  std::vector<std::size_t> counts(parts.routers);
  for (const Terminal& terminal : parts.terminals) ++counts[terminal.router];
  return std::ranges::count(counts, counts[0]) == std::ssize(counts);
}

}  // namespace

DrawnStructure structure_of(const Topology& topology) {
  const TopologyParts& parts = topology.parts();
  if (parts.intact) return {};
  DrawnStructure structure{.family = parts.family, .group_size = parts.group_size};
  if (!parts.grid) return structure;
  structure.grid = fmt::format("{}:{}", name_of(grid_kinds, parts.grid->kind), fmt::join(parts.grid->sizes, "x"));
  return structure;
}

void restore_structure(const DrawnStructure& structure, TopologyParts& parts) {
  bool fits = levels_fit(parts);
  if (!structure.grid.empty()) {
    fits = fits && has_even_terminals(parts) && restore_grid(structure.grid, parts);
  } else if (structure.group_size > 0) {
    fits = fits && has_even_terminals(parts) && std::ranges::is_sorted(parts.terminals, {}, &Terminal::router) &&
           restore_groups(structure.group_size, parts);
  }
  if (!fits) {
    parts.levels.clear();
    parts.notes.emplace_back(
        "The network no longer fits the file's coordinates, groups or levels, so they were not used, and minimal "
        "paths are the shortest ones.");
  } else if (!structure.family.empty() && structure.family != "file") {
    parts.family = structure.family;
    parts.notes.push_back(fmt::format("It keeps the structure of its family, {}.", parts.family));
  }
}

}  // namespace loadline::topology
