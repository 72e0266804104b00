#include "topology/cluster.hpp"

#include <numeric>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "topology/building.hpp"
#include "topology/hosts.hpp"
#include "topology/slots.hpp"

namespace loadline::topology {
namespace {

enum class Rails { none, shared, only };
constexpr Choice<Rails> rail_choices[] = {{"false", Rails::none}, {"true", Rails::shared}, {"only", Rails::only}};

constexpr std::uint32_t most_planes = 64;
constexpr std::uint32_t most_in_a_node = 4096;

struct ClusterShape {
  std::uint32_t planes = 1;
  std::uint32_t node = 0;  ///< The hosts in a node; 0 for no nodes.
  double scale_up = 0;
  Rails rails = Rails::none;
};

ClusterShape shape_from(const Settings& settings) {
  const ClusterShape shape{
      static_cast<std::uint32_t>(settings.integer("planes", 1, most_planes)),
      static_cast<std::uint32_t>(settings.given("node") ? settings.integer("node", 1, most_in_a_node) : 0),
      settings.number("scale-up", 1e-6, 1e6), settings.choice("rails", rail_choices)};
  if (shape.node == 0 && (shape.rails != Rails::none || settings.given("scale-up"))) {
    refuse("{} needs nodes; give the number of hosts in one, as in node=8",
           settings.place(shape.rails != Rails::none ? "rails" : "scale-up"));
  }
  return shape;
}

/// The host that takes the place of each of the network's terminals, unless each rail is a copy of its own.
std::vector<TerminalId> hosts_at_terminals(const Topology& network, const ClusterShape& shape,
                                           const Settings& settings) {
  const std::span<const Terminal> terminals = network.terminals();
  std::vector<TerminalId> hosts(shape.rails == Rails::only ? 0 : terminals.size());
  std::iota(hosts.begin(), hosts.end(), 0);
  if (shape.rails == Rails::none && shape.node > 0 && terminals.size() % shape.node != 0) {
    refuse("{} is {}, which does not divide the {} terminals; change it, or the size of the network",
           settings.place("node"), shape.node, terminals.size());
  }
  if (shape.rails != Rails::shared) return hosts;

  const std::uint64_t p = Slots(network).most();
  if (terminals.size() % (p * shape.node) != 0) {
    refuse(
        "{}: {} rails of {} terminals per router need a multiple of {} terminals, and there are {}; change node or "
        "the size of the network, or give rails=false",
        settings.place("rails"), shape.node, p, p * shape.node, terminals.size());
  }
  for (TerminalId host = 0; host < hosts.size(); ++host) {
    if (terminals[host].router != terminals[host - host % p].router) {
      refuse(
          "{}: it needs {} consecutive terminals on every router that has any, and router {} differs; give rails=false",
          settings.place("rails"), p, network.router_name(terminals[host - host % p].router));
    }
    const std::uint32_t node = host / shape.node;
    hosts[node / p * p * shape.node + host % shape.node * p + node % p] = host;
  }
  return hosts;
}

void add_copy(TopologyParts& cluster, const TopologyParts& network, std::uint32_t copy) {
  check_stop();
  for (Channel channel : network.channels) {
    channel.from += copy * network.routers;
    channel.to += copy * network.routers;
    cluster.channels.push_back(channel);
  }
  cluster.levels.insert(cluster.levels.end(), network.levels.begin(), network.levels.end());
  const Copies& copies = *cluster.copies;
  const std::string plane = copies.planes > 1 ? fmt::format("/plane{}", copy / copies.rails) : "";
  const std::string rail = copies.rails > 1 ? fmt::format("/rail{}", copy % copies.rails) : "";
  for (const std::string& name : network.router_names)
    cluster.router_names.push_back(fmt::format("{}{}{}", name, plane, rail));
}

/// Ports are numbered plane by plane, so that a range of hosts has a range of ports in each.
void add_nics(TopologyParts& cluster, const TopologyParts& network) {
  const Copies& copies = *cluster.copies;
  const TerminalId hosts = network.terminals.size() * copies.rails;
  cluster.terminals.resize(hosts);
  if (!network.terminal_names.empty()) cluster.terminal_names.resize(hosts);
  for (TerminalId place = 0; place < network.terminals.size(); ++place) {
    for (std::uint32_t rail = 0; rail < copies.rails; ++rail) {
      const TerminalId host = copies.host_at.empty() ? place * copies.rails + rail : copies.host_at[place];
      cluster.terminals[host] = {rail * network.routers + network.terminals[place].router,
                                 network.terminals[place].speed};
      if (network.terminal_names.empty()) continue;
      cluster.terminal_names[host] = network.terminal_names[place] + (copies.rails > 1 ? fmt::format("/{}", rail) : "");
    }
  }
  for (std::uint32_t plane = 1; plane < copies.planes; ++plane) {
    for (TerminalId host = 0; const Terminal& first : cluster.terminals) {
      cluster.extra_ports.push_back({host++, plane * copies.rails * network.routers + first.router, first.speed});
    }
  }
}

void add_nodes(TopologyParts& cluster, const ClusterShape& shape) {
  const std::uint32_t nodes = cluster.terminals.size() / shape.node;
  for (TerminalId host = 0; host < cluster.terminals.size(); ++host) {
    cluster.nodes.push_back(host / shape.node);
    cluster.extra_ports.push_back({host, cluster.routers - nodes + host / shape.node, shape.scale_up});
  }
  if (!cluster.levels.empty()) cluster.levels.resize(cluster.routers);
  for (std::uint32_t node = 0; node < nodes && !cluster.router_names.empty(); ++node) {
    cluster.router_names.push_back(fmt::format("scale-up{}", node));
  }
}

TopologyParts copied(const Topology& original, const ClusterShape& shape, const Settings& settings) {
  const TopologyParts& network = original.parts();
  const std::string place = settings.place(shape.node > 0 ? "node" : "planes");
  if (original.has_extra_ports()) {
    refuse("{}: the file's hosts have several ports already; leave the key out, or give hosts=ports", place);
  }
  if (network.terminals.empty()) refuse("{}: the network has no terminals; leave the key out", place);
  Copies copies{std::make_shared<Topology>(original), shape.planes, shape.rails == Rails::only ? shape.node : 1,
                hosts_at_terminals(original, shape, settings)};
  const double hosts = 1.0 * network.terminals.size() * copies.rails;
  const double ports = hosts * (shape.planes + (shape.node > 0 ? 1 : 0));
  const NetworkSize size{1.0 * network.routers * copies.count() + (shape.node > 0 ? hosts / shape.node : 0),
                         1.0 * network.channels.size() * copies.count(), ports};
  TopologyParts cluster = sized_parts(network.family, size);
  constexpr double bytes_per_port = 128;  // Most of it is the port's name.
  require_memory(bytes_per_port * ports + 2 * size.channels * sizeof(Channel), "this cluster",
                 "choose a smaller network");
  cluster.name = network.name;
  cluster.family = network.family;
  cluster.gbps = network.gbps;
  cluster.link_classes = network.link_classes;
  cluster.group_size = network.group_size;
  cluster.unused_ports = network.unused_ports * copies.count();
  cluster.notes = network.notes;
  cluster.unknown = network.unknown;
  cluster.copies = std::move(copies);
  for (std::uint32_t copy = 0; copy < cluster.copies->count(); ++copy) add_copy(cluster, network, copy);
  add_nics(cluster, network);
  if (shape.node > 0) add_nodes(cluster, shape);
  return cluster;
}

}  // namespace

std::vector<Parameter> cluster_parameters() {
  return {
      {"gbps", "G", "the speed of capacity 1 in Gb/s, so that results are given in Gb/s too"},
      {"planes", "P", "this many separate copies of the network, with a port of every host in each", "1"},
      {"node", "G", "each G consecutive hosts are a node, such as a server of G GPUs, with a switch of its own"},
      {"scale-up", "X", "the speed of a host's port to its node's switch", "9"},
      among(names_of(rail_choices),
            {"rails", "HOW",
             "true puts hosts of one position on a router; only gives each position a network of its own", "false"}),
      {"relay", "BOOL", "traffic changes position inside the sender's node; the default only under rails=only"},
  };
}

TopologyParts as_cluster(TopologyParts network, const Settings& settings) {
  if (settings.given("gbps")) {
    const double gbps = settings.number("gbps", 1e-6, 1e9);
    if (network.gbps && *network.gbps != gbps) {
      network.notes.push_back(fmt::format("The key gbps replaces the file's unit of {:.4g} Gb/s.", *network.gbps));
    }
    network.gbps = gbps;
  }
  const ClusterShape shape = shape_from(settings);
  if (shape.planes > 1 || shape.node > 0) network = copied(Topology(std::move(network)), shape, settings);
  if (settings.given("relay") || shape.rails == Rails::only) {
    network.relay = !settings.given("relay") || settings.flag("relay");
    if (network.relay && network.nodes.empty() && implied_nodes(network).empty()) {
      refuse("{} needs nodes; give the number of hosts in one, as in node=8", settings.place("relay"));
    }
  }
  return network;
}

}  // namespace loadline::topology
