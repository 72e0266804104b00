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

constexpr std::string_view twisted_prefix = "twisted-";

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

/// Gives `parts` the channels of `model`, in its order, with the file's capacities and latencies, if they join the same
/// routers.
bool adopt_channels(TopologyParts model, TopologyParts& parts) {
  const auto ends = [](const Channel* channel) { return std::pair(channel->from, channel->to); };
  const auto by_ends = [&](std::vector<Channel>& channels) {
    std::vector<Channel*> order(channels.size());
    std::ranges::transform(channels, order.begin(), [](Channel& channel) { return &channel; });
    std::ranges::stable_sort(order, {}, ends);
    return order;
  };
  const auto wanted = by_ends(model.channels);
  const auto listed = by_ends(parts.channels);
  if (!std::ranges::equal(wanted, listed, {}, ends, ends)) return false;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    wanted[at]->capacity = listed[at]->capacity;
    wanted[at]->latency = listed[at]->latency;
  }
  parts.channels = std::move(model.channels);
  parts.link_classes = std::move(model.link_classes);
  parts.grid = model.grid;
  parts.twisted_grid = model.twisted_grid;
  return true;
}

bool restore_grid(std::string_view text, TopologyParts& parts) {
  const bool is_twisted = text.starts_with(twisted_prefix);
  text.remove_prefix(is_twisted ? twisted_prefix.size() : 0);
  const auto grid = parse_grid(text, parts);
  if (!grid) return false;
  if (!is_twisted) return adopt_channels(build_grid(parts.family, *grid, 1), parts);
  try {
    return adopt_channels(make_topology(fmt::format("torus:{},twist=true", fmt::join(grid->sizes, "x"))).parts(),
                          parts);
  } catch (const InputError&) {
    return false;
  }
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

bool restore_family(const DrawnStructure& structure, TopologyParts& parts) {
  if (!levels_fit(parts)) return false;
  if (!structure.grid.empty()) return has_even_terminals(parts) && restore_grid(structure.grid, parts);
  return structure.group_size == 0 ||
         (has_even_terminals(parts) && std::ranges::is_sorted(parts.terminals, {}, &Terminal::router) &&
          restore_groups(structure.group_size, parts));
}

/// The first copy must fit the family, and every other must have the same links.
bool restore_copies(const DrawnStructure& structure, TopologyParts& parts) {
  const RouterId routers = structure.copy_routers;
  const double all_routers = 1.0 * routers * structure.planes * structure.rails;
  if (all_routers == 0 || all_routers > parts.routers || parts.extra_ports.empty()) return false;
  Copies copies{.planes = structure.planes, .rails = structure.rails};
  TopologyParts one{.name = parts.name,
                    .family = structure.family,
                    .routers = routers,
                    .gbps = parts.gbps,
                    .link_classes = parts.link_classes};
  std::ranges::copy_if(parts.channels, std::back_inserter(one.channels),
                       [&](const Channel& channel) { return std::max(channel.from, channel.to) < routers; });
  if (one.channels.size() * copies.count() != parts.channels.size()) return false;
  if (!parts.levels.empty()) one.levels.assign(parts.levels.begin(), parts.levels.begin() + routers);
  if (!parts.router_names.empty())
    one.router_names.assign(parts.router_names.begin(), parts.router_names.begin() + routers);
  std::vector<TerminalId> hosts;
  for (TerminalId host = 0; host < parts.terminals.size(); ++host) {
    if (parts.terminals[host].router < routers) hosts.push_back(host);
  }
  if (hosts.size() * copies.rails != parts.terminals.size()) return false;
  if (structure.places.size() == parts.terminals.size())
    std::ranges::stable_sort(hosts, {}, [&](TerminalId host) { return structure.places[host]; });
  for (const TerminalId host : hosts) one.terminals.push_back(parts.terminals[host]);
  if (copies.rails == 1) copies.host_at = hosts;
  if (!restore_family(structure, one)) return false;

  copies.original = std::make_shared<Topology>(std::move(one));
  TopologyParts model{.link_classes = copies.original->parts().link_classes};
  for (std::uint32_t copy = 0; copy < copies.count(); ++copy) {
    for (Channel channel : copies.original->channels()) {
      channel.from += copy * routers;
      channel.to += copy * routers;
      model.channels.push_back(channel);
    }
  }
  if (!adopt_channels(std::move(model), parts)) return false;
  parts.group_size = structure.group_size;
  parts.copies = std::move(copies);
  return true;
}

}  // namespace

DrawnStructure structure_of(const Topology& topology) {
  const std::optional<Copies>& copies = topology.parts().copies;
  if (topology.parts().intact) return {};
  const TopologyParts& parts = (copies ? *copies->original : topology).parts();
  DrawnStructure structure{.family = parts.family, .group_size = parts.group_size};
  if (const std::optional<Grid>& grid = parts.grid ? parts.grid : parts.twisted_grid) {
    structure.grid = fmt::format("{}{}:{}", parts.grid ? "" : twisted_prefix, name_of(grid_kinds, grid->kind),
                                 fmt::join(grid->sizes, "x"));
  }
  if (!copies) return structure;
  structure.copy_routers = parts.routers;
  structure.planes = copies->planes;
  structure.rails = copies->rails;
  if (std::ranges::is_sorted(copies->host_at)) return structure;
  structure.places.resize(copies->host_at.size());
  for (std::uint32_t place = 0; place < copies->host_at.size(); ++place)
    structure.places[copies->host_at[place]] = place;
  return structure;
}

void restore_structure(const DrawnStructure& structure, TopologyParts& parts) {
  const bool fits = structure.copy_routers > 0 ? restore_copies(structure, parts) : restore_family(structure, parts);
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
