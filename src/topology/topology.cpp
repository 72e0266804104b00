#include "loadline/topology.hpp"

#include <algorithm>
#include <boost/iterator/transform_iterator.hpp>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/sorting.hpp"
#include "loadline/graph.hpp"
#include "topology/hosts.hpp"

namespace loadline {
namespace {

bool is_rate(double value) { return std::isfinite(value) && value > 0; }

void validate_sizes(const TopologyParts& parts) {
  const auto one_each = [](std::string_view list, std::size_t size, std::size_t wanted) {
    if (size != 0 && size != wanted) refuse("{} has {} entries; give {} or none", list, size, wanted);
  };
  one_each("router_names", parts.router_names.size(), parts.routers);
  one_each("terminal_names", parts.terminal_names.size(), parts.terminals.size());
  one_each("nodes", parts.nodes.size(), parts.terminals.size());
  one_each("levels", parts.levels.size(), parts.routers);
  if (parts.group_size != 0 && !parts.copies && parts.routers % parts.group_size != 0) {
    refuse("group_size is {}; it must divide the {} routers", parts.group_size, parts.routers);
  }
  if (!parts.grid) return;
  double places = 1;
  for (const std::uint32_t size : parts.grid->sizes) places *= size;
  if (places != parts.routers)
    refuse("the grid has {} places; it needs one for each of {} routers", places, parts.routers);
}

void validate_hosts(const TopologyParts& parts) {
  const std::size_t hosts = parts.terminals.size();
  const auto validate_port = [&](const Port& port) {
    if (port.host < hosts && port.router < parts.routers && is_rate(port.speed)) return;
    refuse("terminal {} on router {}: it needs a number below {}, a router below {} and a positive, finite speed",
           port.host, port.router, hosts, parts.routers);
  };
  for (TerminalId host = 0; const Terminal& first : parts.terminals) validate_port({host++, first.router, first.speed});
  std::ranges::for_each(parts.extra_ports, validate_port);
  for (const std::uint32_t node : parts.nodes) {
    if (node != no_node && node >= hosts) refuse("node {}: number the nodes from 0, below {}", node, hosts);
  }
  for (const TerminalId port : parts.failed_ports) {
    if (port >= hosts + parts.extra_ports.size()) refuse("failed_ports: there is no port {}", port);
  }
  if (parts.gbps && !is_rate(*parts.gbps)) refuse("gbps is {}; give a positive, finite speed", *parts.gbps);
}

void validate_channels(const TopologyParts& parts) {
  for (const Channel& channel : parts.channels) {
    if (channel.from >= parts.routers || channel.to >= parts.routers || channel.from == channel.to) {
      refuse("channel {}->{}: it must join two different routers, numbered below {}", channel.from, channel.to,
             parts.routers);
    }
    if (!is_rate(channel.capacity) || channel.link_class >= parts.link_classes.size()) {
      refuse("channel {}->{}: it needs a positive, finite capacity and a listed class", channel.from, channel.to);
    }
  }
}

/// Boost's graph does not expose its arrays, and searches are quickest on plain ones.
struct Adjacency {
  Graph graph;
  std::vector<ChannelId> first_out;
  std::vector<RouterId> far_ends;
};

std::shared_ptr<const Adjacency> adjacency_of(const TopologyParts& parts) {
  const auto ends = [](const Channel& channel) { return std::pair(channel.from, channel.to); };
  const auto made = std::make_shared<Adjacency>(Adjacency{{CompressedRows(
      boost::edges_are_sorted, boost::make_transform_iterator(parts.channels.cbegin(), ends),
      boost::make_transform_iterator(parts.channels.cend(), ends), parts.routers, parts.channels.size())}});
  made->first_out.resize(parts.routers + std::size_t{1});
  made->far_ends.reserve(parts.channels.size());
  for (const Channel& channel : parts.channels) {
    ++made->first_out[channel.from + 1];
    made->far_ends.push_back(channel.to);
  }
  std::partial_sum(made->first_out.begin(), made->first_out.end(), made->first_out.begin());
  return made;
}

}  // namespace

Topology::Topology(TopologyParts parts) {
  validate_sizes(parts);
  validate_hosts(parts);
  validate_channels(parts);
  stoppable_sort(parts.channels, &Channel::from);
  const std::shared_ptr<const Adjacency> adjacency = adjacency_of(parts);
  graph_ = {adjacency, &adjacency->graph};
  first_out_ = adjacency->first_out;
  far_ends_ = adjacency->far_ends;
  if (parts.nodes.empty()) parts.nodes = topology::implied_nodes(parts);
  parts_by_port_ = parts_ = std::make_shared<TopologyParts>(std::move(parts));
  if (has_extra_ports()) parts_by_port_ = std::make_shared<TopologyParts>(topology::with_ports_as_terminals(*this));
}

Topology Topology::by_port() const {
  Topology view = *this;
  view.parts_ = parts_by_port_;
  return view;
}

std::string Topology::router_name(RouterId router) const {
  return parts_->router_names.empty() ? std::to_string(router) : parts_->router_names[router];
}

std::string Topology::terminal_name(TerminalId terminal) const {
  return parts_->terminal_names.empty() ? std::to_string(terminal) : parts_->terminal_names[terminal];
}

std::string Topology::channel_name(ChannelId channel) const {
  // A channel keeps its name when a parallel one fails.
  if (parts_->intact) return parts_->intact->channel_name(parts_->intact_ids[channel]);
  const Channel& named = channels()[channel];
  const auto earlier_twins = std::ranges::count(
      channels().subspan(first_out_[named.from], channel - first_out_[named.from]), named.to, &Channel::to);
  const std::string ends = router_name(named.from) + "->" + router_name(named.to);
  return earlier_twins == 0 ? ends : fmt::format("{}#{}", ends, earlier_twins + 1);
}

}  // namespace loadline
