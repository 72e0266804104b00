#include "topology/formats/assemble.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"

namespace loadline::topology {
namespace {

using Names = std::vector<std::string>;

bool is_integer(const std::string& name) { return parse_integer(name).has_value(); }

void drop_useless_edges(Drawing& drawing) {
  if (const auto loops = std::erase_if(drawing.edges, [](const DrawnEdge& edge) { return edge.from == edge.to; })) {
    drawing.notes.push_back(fmt::format("Left out {} from a node to itself.", counted(loops, "edge")));
  }
  const auto joins_hosts = [&](const DrawnEdge& edge) {
    return drawing.nodes[edge.from].host && drawing.nodes[edge.to].host;
  };
  const auto direct = std::ranges::find_if(drawing.edges, joins_hosts);
  if (direct != drawing.edges.end() && drawing.options.host_cables != HostCables::forward) {
    drawing.leave_open(&Unknowns::links, direct->line,
                       "the link from {} joins two hosts, and a host's cables must lead to routers; give hosts=forward "
                       "to make the hosts routers, or remove such links",
                       drawing.ends(*direct));
    std::erase_if(drawing.edges, joins_hosts);
  }
  if (drawing.options.parallel.value_or(true)) return;
  std::set<std::pair<NodeIndex, NodeIndex>> seen;
  std::vector<DrawnEdge> kept;
  for (DrawnEdge edge : drawing.edges) {
    if (!edge.arrow && edge.from > edge.to) std::swap(edge.from, edge.to);
    edge.from_port = edge.to_port = 0;
    if (seen.emplace(edge.from, edge.to).second) kept.push_back(edge);
  }
  if (kept.size() < drawing.edges.size()) {
    drawing.notes.push_back(fmt::format("Left out {}; parallel=true keeps repeats as parallel links.",
                                        counted(drawing.edges.size() - kept.size(), "repeated edge")));
  }
  drawing.edges = std::move(kept);
}

const std::string& shown_name(const DrawnNode& node) { return node.label.empty() ? node.id : node.label; }

/// Sorts `order` if every node's name is an integer.
template <class Name>
bool sort_numerically(std::vector<NodeIndex>& order, const Name& name) {
  std::vector<std::pair<std::int64_t, NodeIndex>> numbered;
  for (const NodeIndex node : order) {
    const auto number = parse_integer(name(node));
    if (!number) return false;
    numbered.emplace_back(*number, node);
  }
  std::ranges::sort(numbered);
  std::ranges::transform(numbered, order.begin(), [](const auto& entry) { return entry.second; });
  return true;
}

/// The hosts, or the routers, in the order of their numbers.
std::vector<NodeIndex> numbered_nodes(const Drawing& drawing, bool hosts) {
  std::vector<NodeIndex> order;
  for (NodeIndex node = 0; node < drawing.nodes.size(); ++node) {
    if (drawing.nodes[node].host == hosts && drawing.nodes[node].service == Service::none) order.push_back(node);
  }
  if (!sort_numerically(order, [&](NodeIndex node) { return std::string_view(shown_name(drawing.nodes[node])); })) {
    sort_numerically(order, [&](NodeIndex node) { return std::string_view(drawing.nodes[node].id); });
  }
  return order;
}

/// Labels, with the id added to those that several nodes share.
Names distinct_names(const Drawing& drawing, const std::vector<NodeIndex>& order) {
  std::unordered_map<std::string_view, std::uint32_t> uses;
  if (std::ranges::any_of(order, [&](NodeIndex node) { return !drawing.nodes[node].label.empty(); })) {
    for (const NodeIndex node : order) ++uses[shown_name(drawing.nodes[node])];
  }
  Names names;
  for (const NodeIndex index : order) {
    const DrawnNode& node = drawing.nodes[index];
    const bool shared = !node.label.empty() && uses[node.label] > 1;
    names.push_back(shared ? fmt::format("{} ({})", node.label, node.id) : shown_name(node));
  }
  return names;
}

/// Names that do not decode may be equal where the file's differ.
void require_decoded_names(const Drawing& drawing) {
  for (const DrawnNode& node : drawing.nodes) {
    if (drawing.ours || (is_decoded(node.id) && is_decoded(node.label))) continue;
    drawing.refuse_at(node.line,
                      "the name {} is not valid {} text; give the file's encoding, as in encoding=windows-1252 or "
                      "encoding=gbk, or save it as UTF-8",
                      excerpt(shown_name(node)), drawing.options.encoding.empty() ? "UTF-8" : drawing.options.encoding);
  }
}

void forget_if_only_numbers(Names& names) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at] != std::to_string(at)) return;
  }
  names = {};
}

class Assembly {
 public:
  explicit Assembly(Drawing& drawing)
      : drawing_(drawing),
        routers_(numbered_nodes(drawing, false)),
        hosts_(numbered_nodes(drawing, true)),
        twins_(find_twins(drawing)),
        listing_(choose_listing(drawing, twins_)),
        counts_terminals_(
            std::ranges::any_of(drawing.nodes, [](const DrawnNode& node) { return node.terminals.has_value(); })),
        // The options that redraw a fabric make its addresses and ports untrue.
        keeps_subnet_(!drawing.addresses.empty() && drawing.options.hosts.empty() &&
                      drawing.options.host_cables != HostCables::forward && drawing.options.parallel.value_or(true) &&
                      listing_ != LinkListing::once) {
    for (std::uint32_t at = 0; at < routers_.size(); ++at) drawing.nodes[routers_[at]].number = at;
    for (std::uint32_t at = 0; at < hosts_.size(); ++at) drawing.nodes[hosts_[at]].number = at;
  }

  TopologyParts build(const std::vector<DrawnEdge>& service_cables) {
    if (const auto first = drawing_.options.terminal_routers;
        first && (counts_terminals_ || !hosts_.empty() || *first > routers_.size())) {
      drawing_.refuse_at(0,
                         "terminal-routers={} needs a file that names no terminals and has that many routers, and this "
                         "has {} and {}; lower it, or add hosts=none",
                         *first, counted(routers_.size(), "router"),
                         counts_terminals_ || !hosts_.empty() ? "its own terminals" : "no terminals");
    }
    const auto links =
        std::ranges::count_if(drawing_.edges, [&](const DrawnEdge& edge) { return !drawing_.has_host(edge); });
    NetworkSize size{static_cast<double>(routers_.size()),
                     2.0 * drawing_.options.uplinks.value_or(1) * static_cast<double>(links), 0};
    for (const NodeIndex router : routers_) size.terminals += counted_terminals(router);
    if (size.terminals > most_nodes_in_file) {
      drawing_.refuse_at(0, "the network is past the limit of {} terminals; put fewer on each router",
                         most_nodes_in_file);
    }
    parts_ = sized_parts(drawing_.options.path, size);
    parts_.family = "file";
    parts_.routers = routers_.size();
    parts_.router_names = distinct_names(drawing_, routers_);
    parts_.unused_ports = drawing_.unused_ports;
    parts_.gbps = drawing_.gbps;
    if (!drawing_.link_classes.empty()) parts_.link_classes = drawing_.link_classes;
    add_channels();
    add_host_terminals();
    add_counted_terminals();
    if (parts_.terminals.empty()) drawing_.refuse_at(0, "no router has a terminal; give hosts=none to put p on each");
    check_nodes();
    add_levels();
    if (keeps_subnet_) add_subnet(service_cables);
    forget_if_only_numbers(parts_.router_names);
    forget_if_only_numbers(parts_.terminal_names);
    parts_.unknown = drawing_.unknown;
    parts_.notes = std::move(drawing_.notes);
    for (const auto what : {&Unknowns::links, &Unknowns::speeds, &Unknowns::latencies}) {
      if (!(parts_.unknown.*what).empty())
        parts_.notes.push_back(fmt::format("Left open at {}.", parts_.unknown.*what));
    }
    parts_.notes.insert(parts_.notes.begin(), summary());
    return std::move(parts_);
  }

 private:
  std::uint32_t number(NodeIndex node) const { return drawing_.nodes[node].number; }

  /// Where the file gives some routers terminals, the others have none unless the user gives p.
  std::uint32_t counted_terminals(NodeIndex router) const {
    const ReadOptions& options = drawing_.options;
    if (const auto stated = drawing_.nodes[router].terminals) return *stated;
    if (!hosts_.empty() || number(router) >= options.terminal_routers.value_or(routers_.size())) return 0;
    return options.terminals_each.value_or(counts_terminals_ ? 0 : 1);
  }

  Subnet::Address address(NodeIndex node, std::uint32_t port) const {
    const auto found = drawing_.addresses.find(port_key(node, port));
    return found == drawing_.addresses.end() ? Subnet::Address{} : found->second;
  }

  /// The host's end of a cable to a router.
  Subnet::Endpoint endpoint(const DrawnEdge& edge) const {
    if (drawing_.nodes[edge.from].host) return {address(edge.from, edge.from_port), number(edge.to), edge.to_port};
    return {address(edge.to, edge.to_port), number(edge.from), edge.from_port};
  }

  /// A dump lists every cable from both ends, so each channel has an edge of its own.
  void add_subnet(const std::vector<DrawnEdge>& service_cables) {
    for (const NodeIndex router : routers_) subnet_.switches.push_back(address(router, 0));
    for (const DrawnEdge& cable : service_cables) subnet_.services.push_back(endpoint(cable));
    subnet_.terminals.resize(parts_.terminals.size());
    // The order in which a Topology numbers its channels.
    std::ranges::stable_sort(cables_, {}, [&](const DrawnEdge* edge) { return number(edge->from); });
    for (const DrawnEdge* edge : cables_) subnet_.channels.push_back({edge->from_port, edge->to_port});
    parts_.subnet = std::make_shared<Subnet>(std::move(subnet_));
  }

  void add_channels() {
    const std::uint32_t cables = drawing_.options.uplinks.value_or(1);
    for (std::size_t at = 0; at < drawing_.edges.size(); ++at) {
      const DrawnEdge& edge = drawing_.edges[at];
      if (drawing_.has_host(edge)) continue;
      Channel channel{number(edge.from), number(edge.to), edge.speed.value, edge.link_class, 0, edge.latency};
      parts_.channels.insert(parts_.channels.end(), cables, channel);
      if (keeps_subnet_) cables_.push_back(&edge);
      if (listing_ == LinkListing::directed && (edge.arrow || drawing_.options.links)) continue;
      if (listing_ == LinkListing::both_ways && twins_[at] != no_twin) continue;
      std::swap(channel.from, channel.to);
      if (drawing_.one_way_latencies) channel.latency = 0;
      parts_.channels.insert(parts_.channels.end(), cables, channel);
    }
    // The order of a file's edges must not decide a route. A dump's channels stay in the order of their ports.
    if (!keeps_subnet_)
      std::ranges::stable_sort(parts_.channels, {}, [](const Channel& one) { return std::pair(one.from, one.to); });
  }

  /// Each host's cables. The first leads into the network rather than to a server's own switch, if any does.
  std::vector<std::vector<const DrawnEdge*>> cables_of_hosts(bool in_listed_order) const {
    std::vector<std::vector<const DrawnEdge*>> cables(hosts_.size());
    for (std::size_t at = 0; at < drawing_.edges.size(); ++at) {
      const DrawnEdge& edge = drawing_.edges[at];
      if (!drawing_.has_host(edge) || (listing_ != LinkListing::once && twins_[at] < at)) continue;
      cables[number(drawing_.nodes[edge.from].host ? edge.from : edge.to)].push_back(&edge);
    }
    if (in_listed_order) return cables;
    std::vector<bool> is_alone(parts_.routers, true);
    for (const Channel& channel : parts_.channels) is_alone[channel.from] = is_alone[channel.to] = false;
    for (auto& own : cables) {
      std::ranges::stable_sort(own, {}, [&](const DrawnEdge* edge) {
        const RouterId router = endpoint(*edge).router;
        return std::pair<bool, RouterId>(is_alone[router], router);
      });
    }
    return cables;
  }

  void add_host_terminals() {
    // Each port in an InfiniBand dump has an address of its own.
    const bool splits_hosts = drawing_.options.host_cables == HostCables::ports || !drawing_.addresses.empty();
    const auto cables = cables_of_hosts(splits_hosts);
    const Names names = distinct_names(drawing_, hosts_);
    std::vector<std::pair<std::size_t, Port>> extra_ports;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      for (std::size_t port = 0; port < cables[host].size(); ++port) {
        const Subnet::Endpoint end = endpoint(*cables[host][port]);
        const double speed = cables[host][port]->speed.value;
        if (port > 0 && !splits_hosts) {
          extra_ports.emplace_back(port, Port{static_cast<TerminalId>(parts_.terminals.size() - 1), end.router, speed});
          continue;
        }
        parts_.terminals.push_back({end.router, speed});
        if (keeps_subnet_) subnet_.terminals.push_back(end);
        parts_.terminal_names.push_back(port == 0 ? names[host] : fmt::format("{}/{}", names[host], port));
        if (splits_hosts) continue;
        parts_.nodes.push_back(drawing_.nodes[hosts_[host]].server.value_or(no_node));
        if (const auto place = drawing_.nodes[hosts_[host]].place) drawing_.structure.places.push_back(*place);
      }
    }
    // All the second ports come first, so that a range of hosts has a range of ports in each plane.
    std::ranges::stable_sort(extra_ports, {}, [](const auto& entry) { return entry.first; });
    for (const auto& entry : extra_ports) parts_.extra_ports.push_back(entry.second);
    if (const auto loose = std::ranges::count(cables, 0U, &std::vector<const DrawnEdge*>::size); loose > 0) {
      drawing_.notes.push_back(fmt::format("Left out {} with no link to a router.", counted(loose, "host")));
    }
    if (const auto many = std::ranges::count_if(cables, [](const auto& own) { return own.size() > 1; }); many > 0) {
      drawing_.notes.push_back(
          splits_hosts ? fmt::format("Each cable of {} with several became a terminal.", counted(many, "host"))
                       : fmt::format("The cables of {} with several are the ports of one terminal; hosts=ports makes "
                                     "each cable a terminal, and hosts=forward makes hosts routers.",
                                     counted(many, "host")));
    }
  }

  /// Stated nodes are kept if they are whole; otherwise the network finds its own.
  void check_nodes() {
    std::vector<std::uint32_t>& nodes = parts_.nodes;
    const auto is_wrong = [&](std::uint32_t node) { return node != no_node && node >= nodes.size(); };
    if (nodes.size() != parts_.terminals.size() || std::ranges::any_of(nodes, is_wrong) ||
        std::ranges::count(nodes, no_node) == std::ssize(nodes))
      nodes.clear();
    parts_.relay = drawing_.relay && !nodes.empty();
  }

  void add_counted_terminals() {
    std::vector<double> leaving(routers_.size());
    for (const Channel& channel : parts_.channels) leaving[channel.from] += channel.capacity;
    const bool named = !hosts_.empty() || !std::ranges::all_of(parts_.router_names, is_integer);
    for (RouterId router = 0; router < routers_.size(); ++router) {
      const std::uint32_t count = counted_terminals(routers_[router]);
      const bool sums_cables = drawing_.nodes[routers_[router]].forwards && leaving[router] > 0;
      parts_.terminals.insert(parts_.terminals.end(), count, {router, sums_cables ? leaving[router] / count : 1});
      const std::string& name = parts_.router_names[router];
      for (std::uint32_t slot = 0; named && slot < count; ++slot) {
        parts_.terminal_names.push_back(count == 1 ? name : fmt::format("{}/{}", name, slot));
      }
    }
    const auto takes_p = std::ranges::count_if(
        routers_, [&](NodeIndex router) { return counted_terminals(router) > 0 && !drawing_.nodes[router].terminals; });
    if (takes_p > 0) {
      drawing_.notes.push_back(fmt::format(
          "The file names no terminals on {}, which got p={} each{}.", counted(takes_p, "router"),
          drawing_.options.terminals_each.value_or(1),
          takes_p == std::ssize(routers_)
              ? "; hosts= makes some nodes terminals, and terminal-routers= limits them to the first routers"
              : ""));
    } else if (drawing_.options.terminals_each) {
      drawing_.notes.emplace_back("The file names its terminals, so p was not used.");
    }
  }

  void add_levels() {
    if (!std::ranges::all_of(routers_, [&](NodeIndex router) { return drawing_.nodes[router].level.has_value(); })) {
      return;
    }
    for (const NodeIndex router : routers_) parts_.levels.push_back(*drawing_.nodes[router].level);
  }

  std::string summary() const {
    const std::size_t each = listing_ == LinkListing::directed ? 1 : 2;
    return fmt::format("{}, {} and {}, {} of them parallel to another.", counted(parts_.routers, "router"),
                       counted(parts_.terminals.size(), "terminal"),
                       counted(parts_.channels.size() / each, each == 1 ? "channel" : "link"),
                       count_parallel_channels(parts_.channels) / each);
  }

  Drawing& drawing_;
  std::vector<NodeIndex> routers_;
  std::vector<NodeIndex> hosts_;
  std::vector<std::uint32_t> twins_;
  LinkListing listing_;
  bool counts_terminals_;
  bool keeps_subnet_;
  std::vector<const DrawnEdge*> cables_;
  Subnet subnet_;
  TopologyParts parts_;
};

}  // namespace

std::size_t count_parallel_channels(const std::vector<Channel>& channels) {
  std::vector<std::uint64_t> pairs;
  pairs.reserve(channels.size());
  for (const Channel& channel : channels) pairs.push_back(std::uint64_t{channel.from} << 32 | channel.to);
  std::ranges::sort(pairs);
  return std::ranges::unique(pairs).size();
}

TopologyParts assemble(Drawing& drawing) {
  require_decoded_names(drawing);
  const std::vector<DrawnEdge> service_cables = leave_out_services(drawing);
  choose_hosts(drawing);
  drop_useless_edges(drawing);
  scale_speeds(drawing);
  if (drawing.options.host_cables == HostCables::forward) let_hosts_forward(drawing);
  if (std::ranges::all_of(drawing.nodes,
                          [](const DrawnNode& node) { return node.host || node.service != Service::none; })) {
    drawing.refuse_at(0, "the file describes no routers; check that it is the right one, and whole");
  }
  return Assembly(drawing).build(service_cables);
}

}  // namespace loadline::topology
