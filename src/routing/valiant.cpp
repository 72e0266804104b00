#include "routing/valiant.hpp"

#include <algorithm>
#include <numeric>

#include "topology/reach.hpp"

namespace loadline::routing {

ValiantPaths::ValiantPaths(const Topology& topology, std::shared_ptr<const MinimalPaths> legs)
    : Detours(std::move(legs)), group_size_(topology.parts().group_size), places_(topology.routers()) {
  const RouterId routers = topology.routers();
  if (minimal().traits().form == MinimalPaths::Traits::Form::general) {
    const topology::Reach reach(topology);
    for (RouterId router = 0; router < routers; ++router) places_[router].component = reach.island(router);
  }
  std::vector<bool> has_terminals(routers);
  for (const Terminal& terminal : topology.terminals()) has_terminals[terminal.router] = true;
  std::vector<std::uint32_t> first(routers + 1);
  for (RouterId router = 0; router < routers; ++router) {
    if (has_terminals[router]) ++first[places_[router].component + 1];
  }
  std::partial_sum(first.begin(), first.end(), first.begin());
  pools_.resize(first.back());

  std::vector<std::uint32_t> next = first;
  const std::uint32_t size = std::max(group_size_, 1U);
  for (RouterId begin = 0; begin < routers; begin += size) {
    const auto group = std::span(places_).subspan(begin, std::min(size, routers - begin));
    for (Place& place : group) place.group.begin = next[place.component];
    for (RouterId router = begin; Place & place : group) {
      place.pool = {first[place.component], first[place.component + 1]};
      place.self.begin = next[place.component];
      if (has_terminals[router]) pools_[next[place.component]++] = router;
      place.self.end = next[place.component];
      ++router;
    }
    for (Place& place : group) place.group.end = next[place.component];
  }
}

Intermediates ValiantPaths::intermediates(RouterId source, RouterId destination) const {
  using Range = Intermediates::Range;
  const auto without = [&](Range pool, Range low, Range high) -> Intermediates {
    return {std::span(pools_).subspan(pool.begin, pool.end - pool.begin),
            {{low.begin - pool.begin, low.end - pool.begin}, {high.begin - pool.begin, high.end - pool.begin}}};
  };
  const Place& low = places_[std::min(source, destination)];
  const Place& high = places_[std::max(source, destination)];
  if (low.component != high.component) return {};
  const Range nothing{low.pool.end, low.pool.end};
  if (group_size_ == 0) return without(low.pool, nothing, nothing);
  if (source / group_size_ != destination / group_size_) return without(low.pool, low.group, high.group);
  return without(low.group, low.self, source == destination ? Range{low.group.end, low.group.end} : high.self);
}

Detours::Drawn ValiantPaths::draw(RouterId source, RouterId destination, Random& random, Path& path) const {
  const Intermediates choices = intermediates(source, destination);
  const RouterId middle = choices.size() == 0 ? destination : choices[random.below(choices.size())];
  const std::size_t start = path.size();
  minimal().sample(source, middle, random, path);
  const std::uint32_t first_leg = path.size() - start;
  minimal().sample(middle, destination, random, path);
  return {first_leg, choices.size() == 0};
}

void ValiantPaths::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  const Intermediates choices = intermediates(source, destination);
  if (choices.size() == 0) return minimal().list(source, destination, paths);
  paths.clear();
  std::vector<ChancePath> first_legs;
  std::vector<ChancePath> second_legs;
  for (std::uint32_t index = 0; index < choices.size(); ++index) {
    minimal().list(source, choices[index], first_legs);
    minimal().list(choices[index], destination, second_legs);
    require_listable(static_cast<double>(paths.size() + first_legs.size() * second_legs.size()), source, destination);
    for (const ChancePath& first : first_legs) {
      for (const ChancePath& second : second_legs) {
        ChancePath& path = paths.emplace_back(first);
        path.channels.insert(path.channels.end(), second.channels.begin(), second.channels.end());
        path.chance *= second.chance / choices.size();
      }
    }
  }
}

}  // namespace loadline::routing
