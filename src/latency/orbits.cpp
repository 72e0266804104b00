#include "latency/orbits.hpp"

#include <map>
#include <numeric>

namespace loadline::latency {
namespace {

constexpr std::uint32_t unsorted = UINT32_MAX;

/// A file may describe a torus whose links or terminals differ from place to place.
bool is_even_torus(const Fabric& fabric) {
  const TopologyParts& parts = fabric.topology.parts();
  if (!parts.grid || parts.intact || parts.terminals.size() % parts.routers != 0) return false;
  if (parts.grid->kind != Grid::Kind::torus && parts.grid->kind != Grid::Kind::directed_torus) return false;
  std::vector<ChannelId> first_of_class(parts.link_classes.size(), no_channel);
  for (ChannelId id = 0; id < parts.channels.size(); ++id) {
    ChannelId& first = first_of_class[parts.channels[id].link_class];
    first = std::min(first, id);
    if (fabric.capacity(id) != fabric.capacity(first) || fabric.latency(id) != fabric.latency(first)) return false;
  }
  const std::size_t slots = parts.terminals.size() / parts.routers;
  for (TerminalId id = 0; id < parts.terminals.size(); ++id) {
    if (parts.terminals[id].router != id / slots || parts.terminals[id].speed != parts.terminals[0].speed) return false;
  }
  return true;
}

bool has_only_uniform_blocks(const Demand& demand) {
  return std::ranges::all_of(demand.blocks(), [&](const Block& block) {
    return block.sources == demand.terminals() && block.destinations == demand.terminals();
  });
}

}  // namespace

Orbits::Orbits(const Fabric& fabric, const Demand& demand, bool merge)
    : of_router_(fabric.topology.routers(), unsorted) {
  const TopologyParts& parts = fabric.topology.parts();
  if (merge && is_even_torus(fabric) && has_only_uniform_blocks(demand)) {
    sizes_ = parts.grid->sizes;
    slots_ = demand.terminals() / parts.routers;
    find_shifts(demand, parts.routers);
  }
  for (RouterId router = 0; router < parts.routers; ++router) {
    if (of_router_[router] != unsorted) continue;
    for (const RouterId shift : shifts_) of_router_[shifted_router(router, shift)] = routers_.size();
    routers_.push_back(router);
  }
  if (shifts_.size() > 1) {
    sort_links(fabric);
  } else {
    links_.resize(fabric.links());
    std::iota(links_.begin(), links_.end(), 0);
    of_link_ = links_;
  }
}

RouterId Orbits::shifted_router(RouterId router, RouterId shift) const {
  if (shift == 0) return router;
  RouterId moved = 0;
  RouterId stride = 1;
  for (const std::uint32_t size : sizes_) {
    moved += (router / stride + shift / stride) % size * stride;
    stride *= size;
  }
  return moved;
}

TerminalId Orbits::shifted(TerminalId terminal, RouterId shift) const {
  return shifted_router(terminal / slots_, shift) * slots_ + terminal % slots_;
}

bool Orbits::keeps(const Demand& demand, RouterId shift) const {
  const auto ends = [](const Rate& rate) { return std::pair(rate.source, rate.destination); };
  return std::ranges::all_of(demand.rates(), [&](const Rate& rate) {
    const std::pair image(shifted(rate.source, shift), shifted(rate.destination, shift));
    const auto found = std::ranges::lower_bound(demand.rates(), image, {}, ends);
    return found != demand.rates().end() && ends(*found) == image && std::abs(found->rate / rate.rate - 1) < 1e-9;
  });
}

// The translations that keep the traffic form a group, so only a few have to be checked in full.
void Orbits::find_shifts(const Demand& demand, RouterId routers) {
  std::vector<bool> known(routers);
  known[0] = true;
  for (RouterId shift = 1; shift < routers; ++shift) {
    if (known[shift] || !keeps(demand, shift)) continue;
    for (std::size_t index = 0; index < shifts_.size(); ++index) {
      const RouterId sum = shifted_router(shifts_[index], shift);
      if (!known[sum]) shifts_.push_back(sum);
      known[sum] = true;
    }
  }
}

void Orbits::sort_links(const Fabric& fabric) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, int>, std::uint32_t> known;
  const auto add = [&](RouterId router, std::uint32_t place, int direction) {
    const auto [entry, is_new] = known.try_emplace({of_router_[router], place, direction}, links_.size());
    if (is_new) links_.push_back(of_link_.size());
    of_link_.push_back(entry->second);
  };
  for (const Channel& channel : fabric.topology.channels()) add(channel.from, channel.link_class, channel.direction);
  for (TerminalId terminal = 0; terminal < fabric.topology.terminals().size(); ++terminal) {
    add(terminal / slots_, terminal % slots_, 0);
  }
}

}  // namespace loadline::latency
