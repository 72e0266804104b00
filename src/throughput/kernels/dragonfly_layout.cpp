#include "throughput/kernels/dragonfly_layout.hpp"

#include <utility>

#include "core/memory.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

/// The global channels from each group to each other, or nothing if the network is not wired as a dragonfly.
std::vector<std::vector<ChannelId>> read_wiring(const Topology& topology, DragonflyLayout& layout) {
  const std::size_t a = layout.size;
  layout.local.assign(topology.routers() * a, no_channel);
  std::vector<std::vector<ChannelId>> global(layout.groups * layout.groups);
  std::size_t local_count = 0;
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    const Channel& channel = topology.channels()[id];
    if (channel.from / a != channel.to / a) {
      global[channel.from / a * layout.groups + channel.to / a].push_back(id);
    } else if (++local_count; std::exchange(layout.local[channel.from * a + channel.to % a], id) != no_channel) {
      return {};
    }
  }
  for (std::size_t pair = 0; pair < global.size(); ++pair) {
    if (pair % (layout.groups + 1) != 0 && (global[pair].empty() || global[pair].size() != global[1].size())) return {};
  }
  if (local_count != topology.routers() * (a - 1)) return {};
  return global;
}

void lay_out_side(const Topology& topology, const std::vector<std::vector<ChannelId>>& global, std::size_t side,
                  DragonflyLayout& layout) {
  const std::size_t a = layout.size;
  const std::size_t links = global[1].size();
  DragonflyLayout::Side& own = layout.sides[side];
  own.channel.assign(layout.groups * layout.lanes, no_channel);
  for (auto* table : {&own.port, &own.gate}) table->resize(own.channel.size());
  for (std::size_t group = 0; group < layout.groups; ++group) {
    for (std::size_t lane = 0; lane < layout.groups * layout.lanes_per_group; ++lane) {
      const std::size_t at = group * layout.lanes + lane;
      const std::size_t transit = lane / layout.lanes_per_group;
      own.gate[at] = transit * a;
      if (transit != group) {
        own.channel[at] = side == 0 ? global[group * layout.groups + transit][lane % links]
                                    : global[transit * layout.groups + group][lane / links % links];
        const Channel& channel = topology.channels()[own.channel[at]];
        own.port[at] = (side == 0 ? channel.from : channel.to) % a;
        own.gate[at] = side == 0 ? channel.to : channel.from;
      }
    }
  }
}

/// Returns each group's style. The absolute arrangement has few, which saves most look-ups of gate to gate.
std::vector<std::uint32_t> find_styles(std::size_t side, DragonflyLayout& layout) {
  constexpr RouterId any = ~RouterId{0};
  DragonflyLayout::Side& own = layout.sides[side];
  std::vector<std::vector<RouterId>> styles;
  std::vector<std::uint32_t> style_of;
  std::vector<RouterId> gates(layout.lanes);
  for (std::size_t at = 0; at < own.gate.size();) {
    for (RouterId& gate : gates) gate = own.channel[at++] == no_channel ? any : own.gate[at - 1];
    auto style = std::ranges::find_if(styles, [&](const std::vector<RouterId>& other) {
      return std::ranges::equal(gates, other, [](RouterId a, RouterId b) { return a == b || a == any || b == any; });
    });
    if (style == styles.end()) style = styles.insert(style, gates);
    std::ranges::transform(*style, gates, style->begin(), std::ranges::min);
    style_of.push_back(style - styles.begin());
  }
  for (const std::vector<RouterId>& style : styles) {
    for (std::size_t lane = 0; lane < layout.lanes; ++lane) {
      const std::size_t transit = std::min(lane / layout.lanes_per_group, layout.groups - 1);
      const RouterId gate = style[lane] == any ? transit * layout.size : style[lane];
      own.transit.push_back(side == 0 ? gate * layout.size : gate % layout.size);
    }
  }
  return style_of;
}

void arrange_flows(DragonflyLayout& layout) {
  const std::vector<std::uint32_t> from_styles = find_styles(0, layout);
  const std::vector<std::uint32_t> to_styles = find_styles(1, layout);
  std::vector<std::vector<DragonflyLayout::Crossing>> by_source(layout.groups);
  const auto close_style = [&](std::uint32_t to) {
    constexpr std::uint32_t longest_run = 64;
    for (std::uint32_t from = 0; from < by_source.size(); ++from) {
      const std::uint32_t first = layout.crossings.size();
      layout.crossings.insert(layout.crossings.end(), by_source[from].begin(), by_source[from].end());
      by_source[from].clear();
      const std::uint32_t last = layout.crossings.size();
      for (std::uint32_t begin = first; begin < last; begin += longest_run)
        layout.runs.push_back({begin, std::min(begin + longest_run, last), from, to});
    }
  };
  const auto size = static_cast<std::uint32_t>(layout.size);
  layout.crossings.reserve(layout.flows.size());
  std::uint32_t open_style = 0;
  for (std::uint32_t index = 0; index < layout.flows.size(); ++index) {
    const Flow& flow = layout.flows[index];
    const std::uint32_t from = flow.source / size;
    const std::uint32_t to = flow.destination / size;
    if (to_styles[to] != open_style) close_style(std::exchange(open_style, to_styles[to]));
    if (from == to) {
      layout.inner_flows.push_back(index);
    } else {
      by_source[from_styles[from]].push_back({index, flow.source, flow.destination, from, to});
    }
  }
  close_style(open_style);
}

}  // namespace

std::optional<DragonflyLayout> lay_out_dragonfly(const routing::Paths& paths, std::span<const Flow> flows) {
  const Topology& topology = paths.topology();
  const std::uint32_t a = topology.parts().group_size;
  const bool via_groups = goes_via(paths, routing::Via::groups);
  if (paths.minimal().traits().form != routing::MinimalPaths::Traits::Form::hierarchical ||
      topology.routers() < 2 * a ||
      !goes_via_any_router(paths, via_groups ? routing::Via::groups : routing::Via::routers)) {
    return std::nullopt;
  }
  DragonflyLayout layout{.size = a, .groups = topology.routers() / a, .flows = flows, .via_groups = via_groups};
  const auto global = read_wiring(topology, layout);
  if (global.empty()) return std::nullopt;
  layout.lanes_per_group = global[1].size() * global[1].size();
  if (layout.lanes_per_group > 4 * layout.size) return std::nullopt;
  layout.lanes = rounded_up(layout.groups * layout.lanes_per_group, 8);
  require_memory(24.0 * topology.routers() * layout.lanes, "the table of paths", "use a smaller dragonfly");
  for (std::size_t side = 0; side < 2; ++side) lay_out_side(topology, global, side, layout);
  arrange_flows(layout);
  return layout;
}

}  // namespace loadline::throughput
