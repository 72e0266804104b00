#include "throughput/kernels/dragonfly_layout.hpp"

#include <numeric>
#include <utility>

#include "core/memory.hpp"
#include "throughput/kernels/kernel.hpp"

namespace loadline::throughput {
namespace {

void lay_out_side(const Topology& topology, const DragonflyWiring& wiring, std::size_t side, DragonflyLayout& layout) {
  const std::size_t a = layout.size;
  const std::size_t links = wiring.links;
  DragonflyLayout::Side& own = layout.sides[side];
  own.channel.assign(layout.groups * layout.lanes, no_channel);
  own.port.assign(own.channel.size(), a);
  own.gate.resize(own.channel.size());
  own.first_port_lane.resize(topology.routers() + 1);
  for (std::size_t group = 0; group < layout.groups; ++group) {
    for (std::size_t lane = 0; lane < layout.lanes; ++lane) {
      const std::size_t at = group * layout.lanes + lane;
      const std::size_t transit = lane / layout.lanes_per_group;
      if (transit == group) continue;
      own.channel[at] = side == 0 ? wiring.between(group, transit, lane % links)
                                  : wiring.between(transit, group, lane / links % links);
      const Channel& channel = topology.channels()[own.channel[at]];
      own.port[at] = (side == 0 ? channel.from : channel.to) % a;
      own.gate[at] = side == 0 ? channel.to : channel.from;
      ++own.first_port_lane[group * a + own.port[at]];
    }
  }
  std::partial_sum(own.first_port_lane.begin(), own.first_port_lane.end(), own.first_port_lane.begin());
  own.port_lanes.resize(own.first_port_lane.back());
  for (std::size_t at = own.port.size(); at-- > 0;) {
    if (own.port[at] != a)
      own.port_lanes[--own.first_port_lane[at / layout.lanes * a + own.port[at]]] = at % layout.lanes;
  }
}

/// The groups of one side, sorted by their gates. The absolute arrangement has few styles, which saves most look-ups of
/// gate to gate.
struct Styles {
  std::vector<std::uint32_t> of_group;
  std::vector<std::vector<RouterId>> gates;
};

Styles find_styles(std::size_t side, DragonflyLayout& layout) {
  constexpr RouterId any = ~RouterId{0};
  DragonflyLayout::Side& own = layout.sides[side];
  Styles styles;
  std::vector<RouterId> gates(layout.lanes);
  for (std::size_t at = 0; at < own.gate.size();) {
    for (RouterId& gate : gates) gate = own.channel[at++] == no_channel ? any : own.gate[at - 1];
    auto style = std::ranges::find_if(styles.gates, [&](const std::vector<RouterId>& other) {
      return std::ranges::equal(gates, other, [](RouterId a, RouterId b) { return a == b || a == any || b == any; });
    });
    if (style == styles.gates.end()) style = styles.gates.insert(style, gates);
    std::ranges::transform(*style, gates, style->begin(), std::ranges::min);
    styles.of_group.push_back(style - styles.gates.begin());
  }
  for (std::vector<RouterId>& style : styles.gates) {
    for (std::size_t lane = 0; lane < layout.lanes; ++lane) {
      if (style[lane] == any) style[lane] = lane / layout.lanes_per_group * layout.size;
      own.transit.push_back(side == 0 ? style[lane] * (layout.size + 1) : style[lane] % layout.size);
    }
  }
  return styles;
}

/// Adds the runs of `crossings`, whose styles `run` names and have these gates.
void add_runs(DragonflyLayout::Run run, std::span<const RouterId> first_gates, std::span<const RouterId> second_gates,
              std::span<const DragonflyLayout::Crossing> crossings, DragonflyLayout& layout) {
  constexpr std::size_t longest_run = 256;
  std::size_t shared = 0;
#pragma omp simd reduction(+ : shared)
  for (std::size_t lane = 0; lane < layout.lanes; ++lane) shared += first_gates[lane] == second_gates[lane] ? 1 : 0;
  run.usually_one_gate = 2 * shared > layout.lanes;
  run.first_odd = layout.odd_lanes.size();
  run.end_odd = run.first_odd + (run.usually_one_gate ? layout.lanes - shared : shared);
  for (std::uint32_t lane = 0; layout.odd_lanes.size() < run.end_odd; ++lane) {
    if ((first_gates[lane] == second_gates[lane]) != run.usually_one_gate) layout.odd_lanes.push_back(lane);
  }
  layout.visits +=
      crossings.size() * (2 * layout.lanes / layout.size + 2 * layout.lanes_per_group + run.end_odd - run.first_odd);
  for (; !crossings.empty(); crossings = crossings.subspan(run.end - run.begin)) {
    run.begin = layout.crossings.size();
    run.end = run.begin + std::min(crossings.size(), longest_run);
    layout.crossings.insert(layout.crossings.end(), crossings.begin(), crossings.begin() + (run.end - run.begin));
    layout.runs.push_back(run);
    layout.visits += layout.lanes / 4;
  }
}

void arrange_flows(DragonflyLayout& layout) {
  const Styles sources = find_styles(0, layout);
  const Styles destinations = find_styles(1, layout);
  std::vector<std::vector<DragonflyLayout::Crossing>> by_source(sources.gates.size());
  const auto close_style = [&](std::uint32_t to) {
    check_stop();
    for (std::uint32_t from = 0; from < by_source.size(); ++from) {
      if (by_source[from].empty()) continue;
      add_runs({.from = from, .to = to}, sources.gates[from], destinations.gates[to], by_source[from], layout);
      by_source[from].clear();
    }
  };
  const auto size = static_cast<std::uint32_t>(layout.size);
  layout.crossings.reserve(layout.flows.size());
  std::uint32_t open_style = 0;
  for (std::uint32_t index = 0; index < layout.flows.size(); ++index) {
    const Flow& flow = layout.flows[index];
    const std::uint32_t from = flow.source / size;
    const std::uint32_t to = flow.destination / size;
    if (destinations.of_group[to] != open_style) close_style(std::exchange(open_style, destinations.of_group[to]));
    if (from == to) {
      layout.inner_flows.push_back(index);
    } else {
      by_source[sources.of_group[from]].push_back({index, flow.source, flow.destination, from, to});
    }
  }
  close_style(open_style);
}

}  // namespace

std::optional<DragonflyWiring> dragonfly_wiring(const routing::Paths& paths) {
  const Topology& topology = paths.topology();
  const std::size_t a = topology.parts().group_size;
  if (paths.minimal().traits().form != routing::MinimalPaths::Traits::Form::hierarchical ||
      topology.routers() < 2 * a || paths.valiant() == nullptr ||
      !goes_via_any_router(paths, paths.valiant()->keys().via)) {
    return std::nullopt;
  }
  // Hierarchical paths exist only where each group is a clique, so every other channel is a global one.
  DragonflyWiring wiring{.size = a, .groups = topology.routers() / a};
  const std::size_t globals = topology.channels().size() - topology.routers() * (a - 1);
  wiring.links = globals / (wiring.groups * (wiring.groups - 1));
  wiring.local.assign(topology.routers() * a, no_channel);
  wiring.global.assign(wiring.groups * wiring.groups * wiring.links, no_channel);
  std::vector<std::uint32_t> found(wiring.groups * wiring.groups);
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    const Channel& channel = topology.channels()[id];
    const std::size_t pair = channel.from / a * wiring.groups + channel.to / a;
    if (channel.from / a == channel.to / a) {
      wiring.local[channel.from * a + channel.to % a] = id;
    } else if (found[pair] < wiring.links) {
      wiring.global[pair * wiring.links + found[pair]++] = id;
    } else {
      return std::nullopt;
    }
  }
  return wiring;
}

std::optional<DragonflyLayout> lay_out_dragonfly(const routing::Paths& paths, std::span<const Flow> flows) {
  const std::optional<DragonflyWiring> wiring = dragonfly_wiring(paths);
  if (!wiring || goes_via(paths, routing::Via::neighbors)) return std::nullopt;
  DragonflyLayout layout{.size = wiring->size,
                         .groups = wiring->groups,
                         .lanes_per_group = wiring->links * wiring->links,
                         .local = wiring->local,
                         .flows = flows,
                         .via_groups = goes_via(paths, routing::Via::groups)};
  if (layout.lanes_per_group > 4 * layout.size) return std::nullopt;
  layout.lanes = layout.groups * layout.lanes_per_group;
  require_memory(100.0 * layout.groups * layout.lanes, "the table of paths", "use a smaller dragonfly");
  for (std::size_t side = 0; side < 2; ++side) lay_out_side(paths.topology(), *wiring, side, layout);
  arrange_flows(layout);
  return layout;
}

}  // namespace loadline::throughput
