#include "loadline/topology.hpp"

#include <algorithm>
#include <boost/iterator/transform_iterator.hpp>
#include <cmath>

#include "core/error.hpp"
#include "core/sorting.hpp"
#include "loadline/graph.hpp"
#include "topology/search.hpp"

namespace loadline {
namespace {

bool is_rate(double value) { return std::isfinite(value) && value > 0; }

void validate_sizes(const TopologyParts& parts) {
  const auto one_each = [](std::string_view list, std::size_t size, std::size_t wanted) {
    if (size != 0 && size != wanted) refuse("{} has {} entries; give {} or none", list, size, wanted);
  };
  one_each("router_names", parts.router_names.size(), parts.routers);
  one_each("terminal_names", parts.terminal_names.size(), parts.terminals.size());
  one_each("levels", parts.levels.size(), parts.routers);
  if (parts.group_size != 0 && parts.routers % parts.group_size != 0) {
    refuse("group_size is {}; it must divide the {} routers", parts.group_size, parts.routers);
  }
  if (!parts.grid) return;
  double places = 1;
  for (const std::uint32_t size : parts.grid->sizes) places *= size;
  if (places != parts.routers)
    refuse("the grid has {} places; it needs one for each of {} routers", places, parts.routers);
}

void validate(const TopologyParts& parts) {
  validate_sizes(parts);
  for (const Channel& channel : parts.channels) {
    if (channel.from >= parts.routers || channel.to >= parts.routers || channel.from == channel.to) {
      refuse("channel {}->{}: it must join two different routers, numbered below {}", channel.from, channel.to,
             parts.routers);
    }
    if (!is_rate(channel.capacity) || channel.link_class >= parts.link_classes.size()) {
      refuse("channel {}->{}: it needs a positive, finite capacity and a listed class", channel.from, channel.to);
    }
  }
  for (const Terminal& terminal : parts.terminals) {
    if (terminal.router >= parts.routers || !is_rate(terminal.speed)) {
      refuse("a terminal on router {}: it needs a router below {} and a positive, finite speed", terminal.router,
             parts.routers);
    }
  }
}

}  // namespace

Topology::Topology(TopologyParts parts) {
  validate(parts);
  stoppable_sort(parts.channels, &Channel::from);
  const auto ends = [](const Channel& channel) { return std::pair(channel.from, channel.to); };
  graph_ = std::make_shared<Graph>(Graph{CompressedRows(
      boost::edges_are_sorted, boost::make_transform_iterator(parts.channels.cbegin(), ends),
      boost::make_transform_iterator(parts.channels.cend(), ends), parts.routers, parts.channels.size())});
  first_out_ = graph_->rows.m_forward.m_rowstart;
  parts_ = std::make_shared<TopologyParts>(std::move(parts));
}

std::span<const RouterId> topology::successors(const Topology& topology, RouterId router) {
  const auto& rows = topology.graph().rows.m_forward;
  return {rows.m_column.data() + rows.m_rowstart[router], rows.m_column.data() + rows.m_rowstart[router + 1]};
}

std::string Topology::router_name(RouterId router) const {
  return parts_->router_names.empty() ? std::to_string(router) : parts_->router_names[router];
}

std::string Topology::terminal_name(TerminalId terminal) const {
  return parts_->terminal_names.empty() ? std::to_string(terminal) : parts_->terminal_names[terminal];
}

std::string Topology::channel_name(ChannelId channel) const {
  const Channel& named = channels()[channel];
  const auto earlier_twins = std::ranges::count(
      channels().subspan(first_out_[named.from], channel - first_out_[named.from]), named.to, &Channel::to);
  const std::string ends = router_name(named.from) + "->" + router_name(named.to);
  return earlier_twins == 0 ? ends : fmt::format("{}#{}", ends, earlier_twins + 1);
}

}  // namespace loadline
