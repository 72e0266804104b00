#include "topology/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace loadline::topology {
namespace {

std::vector<bool> linked_routers(const TopologyParts& parts) {
  std::vector<bool> linked(parts.routers);
  for (const Channel& channel : (parts.intact ? parts.intact->parts() : parts).channels) {
    linked[channel.from] = linked[channel.to] = true;
  }
  return linked;
}

}  // namespace

HostPorts::HostPorts(const TopologyParts& parts)
    : node_(parts.nodes), position_(parts.terminals.size()), switch_of_(parts.routers, no_node) {
  for (TerminalId host = 0; const Terminal& first : parts.terminals)
    all_.push_back({host++, first.router, first.speed});
  all_.insert(all_.end(), parts.extra_ports.begin(), parts.extra_ports.end());
  by_host_ = {parts.terminals.size(), [&](const auto& add) {
                for (TerminalId id = 0; id < all_.size(); ++id) add(all_[id].host, id);
              }};
  if (node_.empty()) return;

  for (TerminalId host = 0; host < node_.size(); ++host) {
    if (node_[host] == no_node) continue;
    if (node_[host] >= members_.size()) members_.resize(node_[host] + 1);
    position_[host] = members_[node_[host]].size();
    members_[node_[host]].push_back(host);
  }
  const std::vector<bool> linked = linked_routers(parts);
  for (const Port& port : all_) switch_of_[port.router] = linked[port.router] ? no_node : node_[port.host];
  for (const Port& port : all_) {
    if (switch_of_[port.router] != node_[port.host]) switch_of_[port.router] = no_node;
  }
}

std::vector<std::uint32_t> implied_nodes(const TopologyParts& parts) {
  if (parts.extra_ports.empty() || parts.copies) return {};
  const HostPorts hosts(parts);
  const std::vector<bool> linked = linked_routers(parts);
  std::map<std::vector<RouterId>, std::uint32_t> numbers;
  std::vector<std::uint32_t> nodes(parts.terminals.size(), no_node);
  for (TerminalId host = 0; host < nodes.size(); ++host) {
    double fastest = 0;
    for (const TerminalId id : hosts.of(host)) fastest = std::max(fastest, hosts.port(id).speed);
    std::vector<RouterId> routers;
    for (const TerminalId id : hosts.of(host)) {
      if (hosts.port(id).speed == fastest) routers.push_back(hosts.port(id).router);
    }
    if (std::ranges::any_of(routers, [&](RouterId router) -> bool { return linked[router]; })) continue;
    std::ranges::sort(routers);
    routers.erase(std::unique(routers.begin(), routers.end()), routers.end());
    nodes[host] = numbers.try_emplace(std::move(routers), numbers.size()).first->second;
  }
  return numbers.empty() ? std::vector<std::uint32_t>() : nodes;
}

TopologyParts with_ports_as_terminals(const Topology& topology) {
  const HostPorts hosts(topology.parts());
  TopologyParts parts = topology.parts();
  for (const Port& port : parts.extra_ports) parts.terminals.push_back({port.router, port.speed});
  parts.terminal_names.resize(parts.terminals.size());
  for (TerminalId host = 0; host < topology.terminals().size(); ++host) {
    std::uint32_t nics = 0;
    std::uint32_t others = 0;
    for (const TerminalId id : hosts.of(host)) {
      const std::string name = topology.terminal_name(host);
      if (!hosts.is_scale_up(hosts.port(id).router)) {
        parts.terminal_names[id] = fmt::format("{}/nic{}", name, nics++);
      } else {
        parts.terminal_names[id] = fmt::format("{}/scale-up{}", name, others++ == 0 ? "" : std::to_string(others - 1));
      }
    }
  }
  parts.extra_ports = {};
  parts.nodes = {};
  parts.relay = false;
  if (parts.intact) parts.intact = std::make_shared<Topology>(parts.intact->by_port());
  return parts;
}

}  // namespace loadline::topology
