#include "topology/formats/assemble.hpp"

#include <numeric>
#include <set>

#include "core/tables/headings.hpp"
#include "topology/building.hpp"

namespace loadline::topology {
namespace {

const std::string& shown_name(const DrawnNode& node) { return node.label.empty() ? node.id : node.label; }

/// Names that do not decode may be equal where the file's differ.
void require_decoded_names(const Drawing& drawing) {
  for (const DrawnNode& node : drawing.nodes) {
    if (drawing.ours || (is_decoded(node.id) && is_decoded(node.label))) continue;
    drawing.refuse_at(node.line,
                      "the name {} is not valid {} text; give the file's encoding, as in encoding=windows-1252 or "
                      "encoding=gbk, or save it as UTF-8",
                      excerpt(shown_name(node)), drawing.keys.given("encoding") ? drawing.key("encoding") : "UTF-8");
  }
}

void drop_useless_edges(Drawing& drawing, bool hosts_forward) {
  if (const auto loops = std::erase_if(drawing.edges, [](const DrawnEdge& edge) { return edge.from == edge.to; }))
    drawing.note("Left out {} from a node to itself.", counted(loops, "edge"));
  const auto joins_hosts = [&](const DrawnEdge& edge) {
    return drawing.nodes[edge.from].host && drawing.nodes[edge.to].host;
  };
  if (const auto direct = std::ranges::find_if(drawing.edges, joins_hosts);
      direct != drawing.edges.end() && !hosts_forward) {
    drawing.leave_open(&Unknowns::links, direct->line,
                       "the link from {} joins two hosts, and a host's cables must lead to routers; give hosts=forward "
                       "to make the hosts routers, or remove such links",
                       drawing.ends(*direct));
    std::erase_if(drawing.edges, joins_hosts);
  }
  if (drawing.flag("parallel") != false) return;
  for (DrawnEdge& edge : drawing.edges) {
    if (!edge.arrow && edge.from > edge.to) std::swap(edge.from, edge.to);
    edge.from_port = edge.to_port = 0;
  }
  std::set<std::pair<NodeIndex, NodeIndex>> seen;
  if (const auto repeats =
          std::erase_if(drawing.edges, [&](const DrawnEdge& edge) { return !seen.emplace(edge.from, edge.to).second; }))
    drawing.note("Left out {}; parallel=true keeps repeats as parallel links.", counted(repeats, "repeated edge"));
}

/// Numbers the hosts, or the routers, and returns them in that order. It is numeric order if all their names are
/// integers, or else all their ids.
std::vector<const DrawnNode*> number_nodes(Drawing& drawing, bool hosts) {
  std::vector<std::tuple<std::optional<std::int64_t>, std::uint32_t, DrawnNode*>> order;
  for (std::uint32_t at = 0; at < drawing.nodes.size(); ++at) {
    DrawnNode& node = drawing.nodes[at];
    if (node.host == hosts && node.service == Service::none)
      order.emplace_back(0, drawing.ranks.empty() ? at : drawing.ranks[at], &node);
  }
  const auto number_by = [&](const auto& name) {
    for (auto& [number, rank, node] : order) number = parse_integer(name(*node));
    return std::ranges::all_of(order, [](const auto& entry) { return std::get<0>(entry).has_value(); });
  };
  if (!number_by(shown_name) && !number_by(std::mem_fn(&DrawnNode::id))) number_by([](const DrawnNode&) { return ""; });
  std::ranges::sort(order);
  std::vector<const DrawnNode*> nodes;
  for (const auto& [number, rank, node] : order) {
    node->number = nodes.size();
    nodes.push_back(node);
  }
  return nodes;
}

/// Labels, with the id added to those that several nodes share.
std::vector<std::string> distinct_names(const std::vector<const DrawnNode*>& nodes) {
  std::unordered_map<std::string_view, std::uint32_t> uses;
  if (std::ranges::any_of(nodes, [](const DrawnNode* node) { return !node->label.empty(); })) {
    for (const DrawnNode* node : nodes) ++uses[shown_name(*node)];
  }
  std::vector<std::string> names(nodes.size());
  std::ranges::transform(nodes, names.begin(), [&](const DrawnNode* node) {
    return !node->label.empty() && uses[node->label] > 1 ? fmt::format("{} ({})", node->label, node->id)
                                                         : shown_name(*node);
  });
  return names;
}

void forget_if_only_numbers(std::vector<std::string>& names) {
  std::size_t at = 0;
  if (std::ranges::all_of(names, [&](const std::string& name) { return name == std::to_string(at++); })) names = {};
}

struct Assembly {
  Drawing& drawing;
  TopologyParts& parts = drawing.parts;
  const std::vector<const DrawnNode*> routers = number_nodes(drawing, false);
  const std::vector<const DrawnNode*> hosts = number_nodes(drawing, true);
  const std::vector<std::uint32_t> twins = find_twins(drawing);
  const LinkListing listing = choose_listing(drawing, twins);
  Subnet subnet;

  std::uint32_t number(NodeIndex node) const { return drawing.nodes[node].number; }

  /// The host's end of a cable to a router.
  Subnet::Endpoint endpoint(DrawnEdge edge) const {
    if (!drawing.nodes[edge.from].host) edge = {edge.to, edge.from, 0, {}, edge.to_port, edge.from_port};
    const auto found = drawing.addresses.find(port_key(edge.from, edge.from_port));
    return {found == drawing.addresses.end() ? Subnet::Address{} : found->second, number(edge.to), edge.to_port};
  }

  void add_channels(bool keeps_order) {
    const std::uint32_t cables = drawing.keys.given("uplinks") ? drawing.keys.integer("uplinks", 1, 1 << 16) : 1;
    const bool all_are_arrows = drawing.keys.given("links");
    const double links =
        std::ranges::count_if(drawing.edges, [&](const DrawnEdge& edge) { return !drawing.has_host(edge); });
    parts.channels = sized_parts(drawing.path, {1.0 * routers.size(), 2 * links * cables}).channels;
    for (std::size_t at = 0; at < drawing.edges.size(); ++at) {
      const DrawnEdge& edge = drawing.edges[at];
      if (drawing.has_host(edge)) continue;
      Channel channel{number(edge.from), number(edge.to), edge.speed.value, edge.link_class, 0,
                      edge.latency,      edge.length};
      parts.channels.insert(parts.channels.end(), cables, channel);
      if (listing == LinkListing::directed && (edge.arrow || all_are_arrows)) continue;
      if (listing == LinkListing::both_ways && twins[at] != no_twin) continue;
      std::swap(channel.from, channel.to);
      if (drawing.one_way_latencies) channel.latency = 0;
      parts.channels.insert(parts.channels.end(), cables, channel);
    }
    // The order of a file's edges must not decide a route.
    if (!keeps_order)
      std::ranges::stable_sort(parts.channels, {}, [](const Channel& one) { return std::pair(one.from, one.to); });
  }

  /// Each host's cables. Unless they stay `in_listed_order`, the first leads into the network rather than to a server's
  /// own switch, if any does.
  std::vector<std::vector<const DrawnEdge*>> cables_of_hosts(bool in_listed_order) const {
    std::vector<std::vector<const DrawnEdge*>> cables(hosts.size());
    for (std::size_t at = 0; at < drawing.edges.size(); ++at) {
      const DrawnEdge& edge = drawing.edges[at];
      if (!drawing.has_host(edge) || (listing != LinkListing::once && twins[at] < at)) continue;
      cables[number(drawing.nodes[edge.from].host ? edge.from : edge.to)].push_back(&edge);
    }
    if (in_listed_order) return cables;
    std::vector<bool> is_alone(parts.routers, true);
    for (const Channel& channel : parts.channels) is_alone[channel.from] = is_alone[channel.to] = false;
    const auto order = [&](const DrawnEdge* edge) {
      return std::pair<bool, RouterId>(is_alone[endpoint(*edge).router], endpoint(*edge).router);
    };
    for (auto& own : cables) std::ranges::stable_sort(own, {}, order);
    return cables;
  }

  void add_hosts(bool splits_hosts) {
    const auto cables = cables_of_hosts(splits_hosts);
    const std::vector<std::string> names = distinct_names(hosts);
    // All the second ports come first, so that a range of hosts has a range of ports in each plane.
    std::multimap<std::size_t, Port> extra_ports;
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      for (std::size_t port = 0; port < cables[host].size(); ++port) {
        const Subnet::Endpoint end = endpoint(*cables[host][port]);
        const double speed = cables[host][port]->speed.value;
        if (port > 0 && !splits_hosts) {
          extra_ports.emplace(port, Port{static_cast<TerminalId>(parts.terminals.size() - 1), end.router, speed});
          continue;
        }
        parts.terminals.push_back({end.router, speed});
        subnet.terminals.push_back(end);
        parts.terminal_names.push_back(port == 0 ? names[host] : fmt::format("{}/{}", names[host], port));
        if (!splits_hosts) parts.nodes.push_back(hosts[host]->server.value_or(no_node));
      }
    }
    for (const auto& entry : extra_ports) parts.extra_ports.push_back(entry.second);
    if (const auto loose = std::ranges::count(cables, 0U, &std::vector<const DrawnEdge*>::size))
      drawing.note("Left out {} with no link to a router.", counted(loose, "host"));
    const auto many = std::ranges::count_if(cables, [](const auto& own) { return own.size() > 1; });
    if (many > 0 && splits_hosts)
      drawing.note("Each cable of {} with several became a terminal.", counted(many, "host"));
    if (many == 0 || splits_hosts) return;
    drawing.note(
        "The cables of {} with several are the ports of one terminal; hosts=ports makes each cable a terminal, "
        "and hosts=forward makes hosts routers.",
        counted(many, "host"));
  }

  /// Where the file gives some routers terminals, the others have none unless the user gives p.
  std::vector<std::uint32_t> count_terminals() {
    const Settings& keys = drawing.keys;
    const bool has_counts =
        std::ranges::any_of(drawing.nodes, [](const DrawnNode& node) { return node.terminals.has_value(); });
    const std::uint32_t p = count_setting(keys, "p");
    const std::size_t first = count_setting(keys, "terminal-routers", routers.size());
    if (keys.given("terminal-routers") && (has_counts || !hosts.empty() || first > routers.size())) {
      drawing.reject(
          "terminal-routers={} needs a file that names no terminals and has that many routers, and this has "
          "{} and {}; lower it, or add hosts=none",
          first, counted(routers.size(), "router"),
          has_counts || !hosts.empty() ? "its own terminals" : "no terminals");
    }
    const bool has_default = hosts.empty() && (!has_counts || keys.given("p"));
    std::vector<std::uint32_t> counts;
    std::size_t took_p = 0;
    for (const DrawnNode* router : routers) {
      const bool takes_p = router->takes_p || (has_default && !router->terminals && router->number < first);
      counts.push_back(takes_p ? p : router->terminals.value_or(0));
      took_p += takes_p ? 1 : 0;
    }
    if (std::accumulate(counts.begin(), counts.end(), 0.0) > most_nodes_in_file)
      drawing.reject("the network is past the limit of {} terminals; put fewer on each router", most_nodes_in_file);
    constexpr std::string_view others =
        "; hosts= makes some nodes terminals, and terminal-routers= limits them to the first routers";
    if (took_p > 0)
      drawing.note("The file names no terminals on {}, which got p={} each{}.", counted(took_p, "router"), p,
                   took_p == routers.size() ? others : "");
    if (took_p == 0 && keys.given("p")) drawing.note("The file names its terminals, so p was not used.");
    return counts;
  }

  void add_counted_terminals() {
    std::vector<double> leaving(routers.size());
    for (const Channel& channel : parts.channels) leaving[channel.from] += channel.capacity;
    const bool named = !hosts.empty() || !std::ranges::all_of(parts.router_names, [](const std::string& name) {
      return parse_integer(name).has_value();
    });
    for (RouterId router = 0; const std::uint32_t count : count_terminals()) {
      const bool sums_cables = routers[router]->forwards && leaving[router] > 0;
      parts.terminals.insert(parts.terminals.end(), count, {router, sums_cables ? leaving[router] / count : 1});
      const std::string& name = parts.router_names[router++];
      for (std::uint32_t slot = 0; named && slot < count; ++slot)
        parts.terminal_names.push_back(count == 1 ? name : fmt::format("{}/{}", name, slot));
    }
    if (parts.terminals.empty()) drawing.reject("no router has a terminal; give hosts=none to put p on each");
  }

  /// Stated nodes and levels are kept if they are whole. Otherwise the network finds its own nodes.
  void keep_whole_labels() {
    const auto is_wrong = [&](std::uint32_t node) { return node != no_node && node >= parts.nodes.size(); };
    if (parts.nodes.size() != parts.terminals.size() || std::ranges::any_of(parts.nodes, is_wrong) ||
        std::ranges::count(parts.nodes, no_node) == std::ssize(parts.nodes))
      parts.nodes.clear();
    parts.relay = parts.relay && !parts.nodes.empty();
    for (const DrawnNode* router : routers) {
      if (router->level) parts.levels.push_back(*router->level);
    }
    if (parts.levels.size() < routers.size()) parts.levels.clear();
  }

  /// A dump lists every cable from both ends, so each channel has an edge of its own.
  void add_subnet(const std::vector<DrawnEdge>& service_cables) {
    for (const DrawnNode* router : routers)
      subnet.switches.push_back(drawing.addresses[port_key(router - drawing.nodes.data(), 0)]);
    for (const DrawnEdge& cable : service_cables) subnet.services.push_back(endpoint(cable));
    subnet.terminals.resize(parts.terminals.size());
    // The order in which a Topology numbers its channels.
    std::ranges::stable_sort(drawing.edges, {}, [&](const DrawnEdge& edge) { return number(edge.from); });
    for (const DrawnEdge& edge : drawing.edges) {
      if (!drawing.has_host(edge)) subnet.channels.push_back({edge.from_port, edge.to_port});
    }
    parts.subnet = std::make_shared<Subnet>(std::move(subnet));
  }
};

}  // namespace

std::size_t count_parallel_channels(const std::vector<Channel>& channels) {
  std::vector<std::uint64_t> pairs;
  pairs.reserve(channels.size());
  for (const Channel& channel : channels) pairs.push_back(std::uint64_t{channel.from} << 32 | channel.to);
  std::ranges::sort(pairs);
  return std::ranges::unique(pairs).size();
}

std::string assemble(Drawing& drawing) {
  drawing.line = 0;
  require_decoded_names(drawing);
  const std::vector<DrawnEdge> service_cables = leave_out_services(drawing);
  const std::string host_cables = choose_hosts(drawing);
  drop_useless_edges(drawing, host_cables == "forward");
  scale_speeds(drawing);
  if (host_cables == "forward") let_hosts_forward(drawing);

  Assembly assembly{drawing};
  TopologyParts& parts = drawing.parts;
  if (assembly.routers.empty())
    drawing.reject("the file describes no routers; check that it is the right one, and whole");
  // Each port in a dump has an address of its own, but the keys that redraw a fabric make those untrue.
  const bool is_dump = !drawing.addresses.empty();
  const bool keeps_subnet = is_dump && is_listed(drawing.key("hosts"), " ports") && drawing.flag("parallel") != false &&
                            assembly.listing != LinkListing::once;
  parts.routers = assembly.routers.size();
  parts.router_names = distinct_names(assembly.routers);
  assembly.add_channels(keeps_subnet);
  assembly.add_hosts(is_dump || host_cables == "ports");
  assembly.add_counted_terminals();
  assembly.keep_whole_labels();
  if (keeps_subnet) assembly.add_subnet(service_cables);
  forget_if_only_numbers(parts.router_names);
  forget_if_only_numbers(parts.terminal_names);
  for (const std::string& open : {parts.unknown.links, parts.unknown.speeds, parts.unknown.latencies}) {
    if (!open.empty()) drawing.note("Left open at {}.", open);
  }
  const std::size_t each = assembly.listing == LinkListing::directed ? 1 : 2;
  return fmt::format("{}, {} and {}, {} of them parallel to another.", counted(parts.routers, "router"),
                     counted(parts.terminals.size(), "terminal"),
                     counted(parts.channels.size() / each, each == 1 ? "channel" : "link"),
                     count_parallel_channels(parts.channels) / each);
}

}  // namespace loadline::topology
