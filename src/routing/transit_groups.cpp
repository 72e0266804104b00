#include "routing/transit_groups.hpp"

#include "core/error.hpp"
#include "routing/copied.hpp"
#include "topology/cluster.hpp"

namespace loadline::routing {
namespace {

std::uint32_t size_of_groups(const TopologyParts& network) {
  if (network.group_size == 0) refuse("via=groups: {} is no dragonfly; use via=routers or via=neighbors", network.name);
  return network.group_size;
}

}  // namespace

TransitGroups::TransitGroups(const Topology& topology)
    : topology_(topology),
      intact_(undamaged(topology_)),
      size_(size_of_groups(topology.parts())),
      groups_(topology::one_copy(topology).routers() / size_),
      legs_(in_every_copy(intact_, hierarchical_paths)),
      ids_(surviving_ids(topology)) {}

// A hierarchical path into the group, without its last local hop. Returns where that leaves it.
RouterId TransitGroups::enter(RouterId source, std::uint32_t transit, std::uint32_t link, Path& path) const {
  legs_->append(source, transit * size_, link, path);
  if (intact_.channels()[path.back()].from / size_ == transit) path.pop_back();
  return intact_.channels()[path.back()].to;
}

bool TransitGroups::survives(std::span<ChannelId> channels) const {
  for (ChannelId& channel : channels) channel = ids_[channel];
  return std::find(channels.begin(), channels.end(), no_channel) == channels.end();
}

std::optional<std::uint32_t> TransitGroups::try_draw(RouterId source, RouterId destination, Random& random,
                                                     Path& path) const {
  if (groups_ < 3) return std::nullopt;
  std::uint32_t transit = first_group(source) + random.below(groups_ - 2);
  transit += transit >= std::min(source, destination) / size_ ? 1 : 0;
  transit += transit >= std::max(source, destination) / size_ ? 1 : 0;
  const std::size_t start = path.size();
  const RouterId gate = enter(source, transit, random.below(legs_->numbers(source, transit * size_)), path);
  const std::uint32_t hops = path.size() - start;
  legs_->sample(gate, destination, random, path);
  return survives(std::span(path).subspan(start)) ? std::optional(hops) : std::nullopt;
}

void TransitGroups::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  paths.clear();
  for (std::uint32_t transit = first_group(source); transit < first_group(source) + groups_; ++transit) {
    if (transit == source / size_ || transit == destination / size_) continue;
    const std::uint32_t ways_in = legs_->numbers(source, transit * size_);
    const std::uint32_t ways_out = legs_->numbers(transit * size_, destination);
    require_listable(static_cast<double>(paths.size()) + 1.0 * ways_in * ways_out, source, destination);
    for (std::uint32_t both = 0; both < ways_in * ways_out; ++both) {
      Path path;
      legs_->append(enter(source, transit, both / ways_out, path), destination, both % ways_out, path);
      if (survives(path)) paths.push_back({std::move(path), 1.0 / (groups_ - 2) / ways_in / ways_out});
    }
  }
}

std::uint32_t TransitGroups::first_leg(const Path& path) const {
  const Channel& first = topology_.channels()[path[0]];
  return first.from / size_ == first.to / size_ ? 2 : 1;
}

}  // namespace loadline::routing
