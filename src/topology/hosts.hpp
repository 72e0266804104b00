#pragma once

#include "core/grouped.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// Each host's ports and each node's hosts. A port's number is that of its terminal in `Topology::by_port`.
class HostPorts {
 public:
  explicit HostPorts(const TopologyParts& parts);

  /// In ascending order, failed ones included.
  std::span<const TerminalId> of(TerminalId host) const { return by_host_[host]; }
  const Port& port(TerminalId id) const { return all_[id]; }
  std::span<const Port> all() const { return all_; }

  std::uint32_t nodes() const { return members_.size(); }
  std::uint32_t node(TerminalId host) const { return node_.empty() ? no_node : node_[host]; }
  /// By position.
  std::span<const TerminalId> members(std::uint32_t node) const { return members_[node]; }
  std::uint32_t position(TerminalId host) const { return position_[host]; }
  /// Whether the router is a node's own switch: it has no links, and all its ports are of that node's hosts.
  bool is_scale_up(RouterId router) const { return switch_of_[router] != no_node; }

 private:
  std::vector<Port> all_;
  Grouped<TerminalId> by_host_;
  std::vector<std::uint32_t> node_;
  std::vector<std::uint32_t> position_;
  std::vector<std::vector<TerminalId>> members_;
  std::vector<std::uint32_t> switch_of_;
};

/// Each host's node, where a node is the hosts whose fastest ports lead to the same routers and those have no links.
/// Empty if there is no such node, or no host has several ports.
std::vector<std::uint32_t> implied_nodes(const TopologyParts& parts);

/// What `Topology::by_port` is made of. Ports are named after their hosts, as in "gpu3/nic0" and "gpu3/scale-up".
TopologyParts with_ports_as_terminals(const Topology& topology);

}  // namespace loadline::topology
