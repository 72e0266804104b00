#include "topology/formats/property_graph.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <set>
#include <utility>

#include "core/spec.hpp"
#include "topology/cluster.hpp"
#include "topology/failures.hpp"
#include "topology/hosts.hpp"

namespace loadline::topology {
namespace {

using Structure = std::map<std::string, std::string>;

/// The channels in the order in which a file's are numbered.
std::vector<ChannelId> by_ends(std::span<const Channel> channels) {
  std::vector<ChannelId> order(channels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](ChannelId id) { return std::pair(channels[id].from, channels[id].to); });
  return order;
}

/// Gives `parts` the structure and the channels of `model`, in its order, with the file's capacities and latencies, if
/// they join the same routers.
bool adopt(TopologyParts model, TopologyParts& parts) {
  if (model.routers != parts.routers || model.channels.size() != parts.channels.size()) return false;
  const std::vector<ChannelId> listed = by_ends(parts.channels);
  for (std::size_t at = 0; const ChannelId id : by_ends(model.channels)) {
    Channel& channel = model.channels[id];
    const Channel& stated = parts.channels[listed[at++]];
    if (channel.from != stated.from || channel.to != stated.to) return false;
    channel = {stated.from,       stated.to,      stated.capacity, channel.link_class,
               channel.direction, stated.latency, stated.length};
  }
  std::tie(parts.channels, parts.link_classes, parts.grid, parts.twisted_grid, parts.copies, parts.group_size) =
      std::tie(model.channels, model.link_classes, model.grid, model.twisted_grid, model.copies, model.group_size);
  return true;
}

bool restore_grid(std::string_view text, TopologyParts& parts) {
  const Match grid = R"((twisted-)?(directed-)?(torus|mesh|hyperx):([\dx]+))"_re.match(text);
  double routers = 1;
  double least_degree = 0;
  for (const std::string_view size : split(grid[4], 'x')) {
    routers *= parse_number(size).value_or(0);
    least_degree += grid[3] == "hyperx" ? parse_number(size).value_or(0) - 1 : 0;
  }
  if (routers != parts.routers || routers * least_degree > static_cast<double>(parts.channels.size())) return false;
  const std::string spec = fmt::format("{}:{}{}{}", grid[3], grid[4], grid[1].empty() ? "" : ",twist=true",
                                       grid[2].empty() ? "" : ",directed=true");
  return adopt(make_topology(spec).parts(), parts);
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

bool restore_family(Structure& structure, TopologyParts& parts) {
  if (!levels_fit(parts)) return false;
  if (!structure["grid"].empty()) return has_even_terminals(parts) && restore_grid(structure["grid"], parts);
  const auto size = std::clamp<std::int64_t>(parse_integer(structure["group_size"]).value_or(0), 0, parts.routers + 1);
  return size == 0 || (has_even_terminals(parts) && std::ranges::is_sorted(parts.terminals, {}, &Terminal::router) &&
                       restore_groups(size, parts));
}

/// The first copy must fit the family, and the keys that made the network of it must make the same again.
bool restore_copies(Structure& structure, TopologyParts& parts) {
  const RouterId routers =
      std::clamp<std::int64_t>(parse_integer(structure["copy_routers"]).value_or(1), 1, parts.routers);
  const Settings keys = spec_settings("copies:" + structure["copies"], cluster_parameters());
  TopologyParts one{.name = parts.name,
                    .family = structure["family"],
                    .routers = routers,
                    .gbps = parts.gbps,
                    .link_classes = parts.link_classes};
  std::ranges::copy_if(parts.channels, std::back_inserter(one.channels),
                       [&](const Channel& channel) { return std::max(channel.from, channel.to) < routers; });
  std::ranges::copy_if(parts.terminals, std::back_inserter(one.terminals),
                       [&](const Terminal& terminal) { return terminal.router < routers; });
  if (keys.text("rails") == "true") std::ranges::stable_sort(one.terminals, {}, &Terminal::router);
  if (!parts.levels.empty()) one.levels.assign(parts.levels.begin(), parts.levels.begin() + routers);
  if (!parts.router_names.empty())
    one.router_names.assign(parts.router_names.begin(), parts.router_names.begin() + routers);
  if (parts.extra_ports.empty() || !restore_family(structure, one)) return false;
  TopologyParts model = as_cluster(std::move(one), keys);
  return std::ranges::equal(model.terminals, parts.terminals, {}, &Terminal::router, &Terminal::router) &&
         adopt(std::move(model), parts);
}

/// Puts the channels of `failed_channels` back among those that survive. Returns whether each channel is one of them.
std::vector<bool> add_failed_channels(std::string_view list, TopologyParts& parts) {
  const std::vector<Channel> survivors = std::exchange(parts.channels, {});
  std::vector<bool> is_failed;
  auto next = survivors.begin();
  for (const Match& failed : R"((\d{1,9}):(\d{1,9}):(\d{1,9}):(\d{1,4}):(\S+))"_re.search_all(list)) {
    const auto number = [&](std::size_t group) -> std::uint32_t { return parse_integer(failed[group]).value_or(0); };
    while (parts.channels.size() < number(1) && next != survivors.end()) parts.channels.push_back(*next++);
    is_failed.resize(parts.channels.size());
    is_failed.push_back(true);
    parts.channels.push_back(
        {number(2), number(3), parse_number(failed[5]).value_or(0), static_cast<std::uint16_t>(number(4))});
  }
  parts.channels.insert(parts.channels.end(), next, survivors.end());
  is_failed.resize(parts.channels.size());
  return is_failed;
}

/// The attributes of a graph that hold its family, coordinates, groups and copies, and the channels that
/// have failed.
Properties structure_of(const Topology& topology) {
  constexpr const char* grid_kinds[] = {"torus", "directed-torus", "mesh", "hyperx"};
  const Topology& whole = undamaged(topology);
  const TopologyParts& parts = one_copy(whole).parts();
  Properties all = {{"family", parts.family}};
  if (const std::optional<Grid>& grid = parts.grid ? parts.grid : parts.twisted_grid) {
    all.emplace_back("grid", fmt::format("{}{}:{}", parts.grid ? "" : "twisted-",
                                         grid_kinds[static_cast<int>(grid->kind)], fmt::join(grid->sizes, "x")));
  }
  if (parts.group_size > 0) all.emplace_back("group_size", std::to_string(parts.group_size));
  if (const std::optional<Copies>& copies = whole.parts().copies) {
    const auto node = std::ranges::count(whole.parts().nodes, 0U);
    const char* rails = copies->host_at.empty() ? "only" : std::ranges::is_sorted(copies->host_at) ? "false" : "true";
    all.emplace_back("copy_routers", std::to_string(parts.routers));
    all.emplace_back("copies", fmt::format("planes={}{}", copies->planes,
                                           node == 0 ? "" : fmt::format(",node={},rails={}", node, rails)));
  }
  if (!topology.parts().intact) return all;
  const std::vector<ChannelId> ids = surviving_ids(topology);
  std::vector<std::string> failed;
  for (std::size_t place = 0; const ChannelId id : by_ends(whole.channels())) {
    const Channel& one = whole.channels()[id];
    if (ids[id] == no_channel)
      failed.push_back(fmt::format("{}:{}:{}:{}:{}", place, one.from, one.to, one.link_class, one.capacity));
    ++place;
  }
  all.emplace_back("failed_channels", joined(failed, " "));
  return all;
}

}  // namespace

PropertyGraph::PropertyGraph(const Topology& network, bool keeps_structure, bool keeps_host_names)
    : parts_(network.parts()),
      structure_(keeps_structure ? structure_of(network) : Properties()),
      slots_(network),
      draws_hosts_(
          keeps_host_names || network.has_extra_ports() || !parts_.failed_ports.empty() ||
          !std::ranges::is_sorted(parts_.terminals, {}, &Terminal::router) ||
          std::ranges::any_of(parts_.terminals, [](const Terminal& terminal) { return terminal.speed != 1; })) {}

Properties PropertyGraph::of_graph() const {
  Properties all = {{"loadline_format", parts_.extra_ports.empty() ? "1" : "2"},
                    {"link_classes", joined(parts_.link_classes, ",")}};
  if (parts_.gbps) all.emplace_back("gbps", fmt::format("{}", *parts_.gbps));
  if (parts_.relay) all.emplace_back("relay", "true");
  if (parts_.unused_ports > 0) all.emplace_back("unused_ports", std::to_string(parts_.unused_ports));
  all.insert(all.end(), structure_.begin(), structure_.end());
  return all;
}

Properties PropertyGraph::of_router(RouterId router) const {
  Properties all;
  if (!draws_hosts_) all.emplace_back("terminals", std::to_string(slots_.on(router).size()));
  if (structure_.empty()) return all;
  if (!parts_.levels.empty()) all.emplace_back("level", std::to_string(parts_.levels[router]));
  if (parts_.copies) return all;
  if (parts_.group_size > 0) all.emplace_back("group", std::to_string(router / parts_.group_size));
  const std::optional<Grid>& grid = parts_.grid ? parts_.grid : parts_.twisted_grid;
  if (!grid) return all;
  std::vector<std::string> coordinates;
  for (const std::uint32_t size : grid->sizes) {
    coordinates.push_back(std::to_string(router % size));
    router /= size;
  }
  all.emplace_back("coordinates", joined(coordinates, ","));
  return all;
}

Properties PropertyGraph::of_channel(const Channel& channel) const {
  Properties all = {{"capacity", fmt::format("{}", channel.capacity)}};
  if (parts_.link_classes.size() > 1) all.emplace_back("link_class", parts_.link_classes[channel.link_class]);
  if (channel.latency > 0) all.emplace_back("latency_cycles", std::to_string(channel.latency));
  if (channel.length > 0) all.emplace_back("length", fmt::format("{:.10g}", channel.length));
  return all;
}

Properties PropertyGraph::of_host(TerminalId host) const {
  Properties all = {{"type", "host"}};
  if (!parts_.nodes.empty() && parts_.nodes[host] != no_node)
    all.emplace_back("node", std::to_string(parts_.nodes[host]));
  return all;
}

std::vector<Port> PropertyGraph::ports() const {
  std::vector<Port> working;
  if (!draws_hosts_) return working;
  const HostPorts all(parts_);
  for (TerminalId id = 0; id < all.all().size(); ++id) {
    if (!std::ranges::binary_search(parts_.failed_ports, id)) working.push_back(all.port(id));
  }
  return working;
}

const char* property_type(std::string_view key) {
  if (key == "capacity" || key == "gbps" || key == "length") return "double";
  return "loadline_format|unused_ports|group_size|copy_routers|terminals|level|group|node|latency_cycles"_re.match(key)
             ? "long"
             : "string";
}

void restore_structure(Drawing& drawing) {
  Structure& structure = drawing.structure;
  TopologyParts whole = drawing.parts;
  if (!structure["family"].empty()) whole.family = structure["family"];
  whole.name = drawing.path;
  // Copies of a damaged network are copies of what is left.
  const bool is_damaged =
      !structure["failed_channels"].empty() && !drawing.keys.given("planes") && !drawing.keys.given("node");
  const std::vector<bool> is_failed = add_failed_channels(is_damaged ? structure["failed_channels"] : "", whole);
  bool fits = false;
  try {
    if (is_damaged) static_cast<void>(Topology(whole));  // It checks the failed channels.
    fits = structure.contains("copies") ? restore_copies(structure, whole) : restore_family(structure, whole);
  } catch (const InputError&) {
    fits = false;  // No family has such a network.
  }
  if (!fits) {
    drawing.parts.levels.clear();
    return drawing.note(
        "The network no longer fits the file's coordinates, groups or levels, so they were not used, and minimal paths "
        "are the shortest ones.");
  }
  drawing.parts = std::move(whole);
  if (drawing.parts.family != "file") drawing.note("It keeps the structure of its family, {}.", drawing.parts.family);
  if (!is_damaged) return;
  const Topology intact(std::move(drawing.parts));
  std::vector<bool> failed(is_failed.size());
  for (std::size_t place = 0; const ChannelId id : by_ends(intact.channels())) failed[id] = is_failed[place++];
  drawing.parts = without_channels(intact, failed).parts();
}

}  // namespace loadline::topology
