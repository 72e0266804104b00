#include "routing/valiant.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "core/error.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/cluster.hpp"
#include "topology/reach.hpp"

namespace loadline::routing {
namespace {

void scale_to_one(auto& items) {
  double total = 0;
  for (const auto& item : items) total += item.chance;
  for (auto& item : items) item.chance /= total;
}

void sample_with_hops(const MinimalPaths& legs, RouterId source, RouterId destination, std::size_t hops, Random& random,
                      Path& path) {
  const std::size_t start = path.size();
  legs.sample(source, destination, random, path);
  if (path.size() - start == hops) return;
  std::vector<ChancePath> listed;
  legs.list(source, destination, listed);
  std::erase_if(listed, [&](const ChancePath& leg) { return leg.channels.size() != hops; });
  scale_to_one(listed);
  const Path& drawn = drawn_from(listed, random);
  path.resize(start);
  path.insert(path.end(), drawn.begin(), drawn.end());
}

/// The paths between two groups of a dragonfly that pass through a third: a global link into it and one out of it,
/// with a local hop wherever one is needed. After failures, those that survive.
struct TransitGroups {
  const Topology& topology;
  const Topology& intact = undamaged(topology);
  std::uint32_t size = topology.parts().group_size;
  std::uint32_t groups = topology::one_copy(topology).routers() / size;
  std::unique_ptr<const NumberedPaths> legs = hierarchical_paths(intact);
  std::vector<ChannelId> ids = surviving_ids(topology);

  /// Of the router's own plane or rail.
  std::uint32_t first_group(RouterId router) const { return router / size / groups * groups; }

  /// Appends a hierarchical path into the group, without its last local hop. Returns where that leaves it.
  RouterId enter(RouterId source, std::uint32_t transit, std::uint32_t link, Path& path) const {
    legs->append(source, transit * size, link, path);
    if (intact.channels()[path.back()].from / size == transit) path.pop_back();
    return intact.channels()[path.back()].to;
  }

  /// Appends a path that is drawn as on the intact network, and returns its hops into the transit group. Empty, with
  /// anything appended, if the path has failed or there is no third group.
  std::optional<std::uint32_t> try_draw(RouterId source, RouterId destination, Random& random, Path& path) const {
    if (groups < 3) return std::nullopt;
    std::uint32_t transit = first_group(source) + random.below(groups - 2);
    transit += transit >= std::min(source, destination) / size ? 1 : 0;
    transit += transit >= std::max(source, destination) / size ? 1 : 0;
    const std::size_t start = path.size();
    const RouterId gate = enter(source, transit, random.below(legs->numbers(source, transit * size)), path);
    const std::uint32_t hops = path.size() - start;
    legs->sample(gate, destination, random, path);
    return renumber(std::span(path).subspan(start), ids) ? std::optional(hops) : std::nullopt;
  }

  /// Appends the paths, in proportion to the chances that they have on the intact network.
  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
    for (std::uint32_t transit = first_group(source); transit < first_group(source) + groups; ++transit) {
      if (transit == source / size || transit == destination / size) continue;
      const std::uint32_t ways_in = legs->numbers(source, transit * size);
      const std::uint32_t ways_out = legs->numbers(transit * size, destination);
      require_listable(static_cast<double>(paths.size()) + 1.0 * ways_in * ways_out, source, destination);
      for (std::uint32_t both = 0; both < ways_in * ways_out; ++both) {
        Path path;
        legs->append(enter(source, transit, both / ways_out, path), destination, both % ways_out, path);
        if (renumber(path, ids)) paths.push_back({std::move(path), 1.0 / (groups - 2) / ways_in / ways_out});
      }
    }
  }
};

}  // namespace

struct ValiantPaths::Tables {
  static constexpr std::size_t most_kept_ways = 1 << 23;

  std::optional<TransitGroups> groups;
  // The pairs whose limit on hops leaves few ways, by `source << 32 | destination`.
  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::vector<Way>> ways;
  std::size_t kept_ways = 0;
};

ValiantPaths::~ValiantPaths() = default;

ValiantPaths::ValiantPaths(const Topology& topology, std::shared_ptr<const MinimalPaths> legs, ValiantKeys keys)
    : Detours(std::move(legs)),
      topology_(topology),
      keys_(keys),
      group_size_(topology.parts().group_size),
      places_(topology.routers()),
      tables_(std::make_unique<Tables>()) {
  if (keys.via == Via::groups && group_size_ == 0)
    refuse("via=groups: {} is no dragonfly; use via=routers or via=neighbors", topology.parts().name);
  if (keys.via == Via::groups) tables_->groups.emplace(TransitGroups{topology_});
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

// Either end's component can go on to the destination.
bool ValiantPaths::may_turn_at(RouterId neighbour, RouterId source, RouterId destination) const {
  const std::uint32_t component = places_[neighbour].component;
  return component == places_[source].component || component == places_[destination].component ||
         minimal().count(neighbour, destination) > 0;
}

void ValiantPaths::list_turns(RouterId source, RouterId destination, std::vector<Turn>& turns) const {
  turns.clear();
  if (keys_.via == Via::neighbors) {
    for (const ChannelId channel : topology_.channels_from(source)) {
      const RouterId neighbour = topology_.channels()[channel].to;
      if (may_turn_at(neighbour, source, destination)) turns.push_back({neighbour, channel});
    }
    return;
  }
  const Intermediates choices = intermediates(source, destination);
  for (std::uint32_t index = 0; index < choices.size(); ++index) turns.push_back({choices[index]});
}

// Only those that the limit leaves, in the order of their turns.
void ValiantPaths::list_ways(RouterId source, RouterId destination, std::vector<Way>& ways) const {
  std::vector<Turn> turns;
  list_turns(source, destination, turns);
  ways.clear();
  std::vector<double> first = {0, 1};
  std::vector<double> second;
  for (const Turn& turn : turns) {
    if (turn.first_leg == no_channel) minimal().lengths(source, turn.via, first);
    minimal().lengths(turn.via, destination, second);
    for (std::uint32_t out = 0; out < first.size(); ++out) {
      for (std::uint32_t in = 0; in < second.size() && first[out] > 0; ++in) {
        const double chance = first[out] * second[in] * keys_.weight(out + in);
        if (chance > 0) ways.push_back({turn, {out, in}, chance});
      }
    }
  }
  scale_to_one(ways);
}

void ValiantPaths::list_own(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  paths.clear();
  if (crosses_a_group(source, destination)) {
    tables_->groups->list(source, destination, paths);
  } else {
    std::vector<Way> ways;
    list_ways(source, destination, ways);
    std::vector<ChancePath> first_legs;
    std::vector<ChancePath> second_legs;
    for (std::size_t at = 0; at < ways.size(); ++at) {
      const auto [via, hop] = ways[at].turn;
      if (at > 0 && ways[at - 1].turn.via == via && ways[at - 1].turn.first_leg == hop) continue;
      if (hop == no_channel) minimal().list(source, via, first_legs);
      if (hop != no_channel) first_legs = {{{hop}, 1}};
      minimal().list(via, destination, second_legs);
      require_listable(static_cast<double>(paths.size() + first_legs.size() * second_legs.size()), source, destination);
      for (const ChancePath& first : first_legs) {
        for (const ChancePath& second : second_legs) {
          ChancePath& path = paths.emplace_back(first);
          path.channels.insert(path.channels.end(), second.channels.begin(), second.channels.end());
          path.chance *= second.chance;
        }
      }
    }
  }
  for (ChancePath& path : paths) path.chance *= keys_.weight(path.channels.size());
  std::erase_if(paths, [](const ChancePath& path) { return path.chance == 0; });
  scale_to_one(paths);
}

void ValiantPaths::list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const {
  list_own(source, destination, paths);
  if (paths.empty()) minimal().list(source, destination, paths);
}

double ValiantPaths::count(RouterId source, RouterId destination) const {
  if (crosses_a_group(source, destination)) {
    std::vector<ChancePath> listed;
    list_own(source, destination, listed);
    return static_cast<double>(listed.size());
  }
  std::vector<Turn> turns;
  if (keys_.is_limited()) {
    std::vector<Way> ways;
    list_ways(source, destination, ways);
    for (const auto& [turn, hops, chance] : ways) {
      if (turns.empty() || turns.back().via != turn.via || turns.back().first_leg != turn.first_leg)
        turns.push_back(turn);
    }
  } else {
    list_turns(source, destination, turns);
  }
  double paths = 0;
  for (const auto [via, hop] : turns)
    paths += (hop == no_channel ? minimal().count(source, via) : 1) * minimal().count(via, destination);
  return paths;
}

// As if no path were too long. Returns the hops of the first leg, or nothing if this try found no path.
std::optional<std::uint32_t> ValiantPaths::try_draw(RouterId source, RouterId destination, Random& random,
                                                    Path& path) const {
  if (crosses_a_group(source, destination)) return tables_->groups->try_draw(source, destination, random, path);
  const std::size_t start = path.size();
  RouterId via = 0;
  if (keys_.via == Via::neighbors) {
    const auto channels = topology_.channels_from(source);
    path.push_back(channels[random.below(channels.size())]);
    via = topology_.channels()[path.back()].to;
    if (!may_turn_at(via, source, destination)) return std::nullopt;
  } else {
    const Intermediates choices = intermediates(source, destination);
    if (choices.size() == 0) return std::nullopt;
    via = choices[random.below(choices.size())];
    minimal().sample(source, via, random, path);
  }
  const std::uint32_t first_leg = path.size() - start;
  minimal().sample(via, destination, random, path);
  return first_leg;
}

// From all that the pair has. Returns nothing if it has none.
std::optional<std::uint32_t> ValiantPaths::draw_exactly(RouterId source, RouterId destination, Random& random,
                                                        Path& path) const {
  if (crosses_a_group(source, destination)) {
    std::vector<ChancePath> listed;
    list_own(source, destination, listed);
    if (listed.empty()) return std::nullopt;
    const Path& drawn = drawn_from(listed, random);
    path.insert(path.end(), drawn.begin(), drawn.end());
    return topology_.channels()[drawn[0]].to / group_size_ == source / group_size_ ? 2 : 1;
  }
  Way way;
  {
    const std::scoped_lock lock(tables_->mutex);
    if (tables_->kept_ways > Tables::most_kept_ways) {
      tables_->ways.clear();
      tables_->kept_ways = 0;
    }
    const std::uint64_t pair = std::uint64_t{source} << 32 | destination;
    if (!tables_->ways.contains(pair)) {
      std::vector<Way> ways;
      list_ways(source, destination, ways);
      tables_->kept_ways += ways.size() + 2;
      tables_->ways[pair] = std::move(ways);
    }
    const std::vector<Way>& ways = tables_->ways[pair];
    if (ways.empty()) return std::nullopt;
    double place = random.unit();
    way = *std::find_if(ways.begin(), ways.end() - 1, [&](const Way& one) { return (place -= one.chance) < 0; });
  }
  if (way.turn.first_leg == no_channel) sample_with_hops(minimal(), source, way.turn.via, way.hops[0], random, path);
  if (way.turn.first_leg != no_channel) path.push_back(way.turn.first_leg);
  sample_with_hops(minimal(), way.turn.via, destination, way.hops[1], random, path);
  return way.hops[0];
}

// A try that is kept has the right chances, and so has the exact draw that follows when none is.
Detours::Drawn ValiantPaths::draw(RouterId source, RouterId destination, Random& random, Path& path) const {
  const int most_tries = keys_.is_plain() ? 1 : 16;
  const std::size_t start = path.size();
  for (int tries = 0; tries < most_tries; ++tries, path.resize(start)) {
    const std::optional<std::uint32_t> first_leg = try_draw(source, destination, random, path);
    if (first_leg && (!keys_.is_limited() || random.unit() < keys_.weight(path.size() - start))) return {*first_leg};
  }
  if (!keys_.is_plain()) {
    if (const auto first_leg = draw_exactly(source, destination, random, path)) return {*first_leg};
  }
  minimal().sample(source, destination, random, path);
  return {static_cast<std::uint32_t>(path.size() - start), true};
}

std::uint32_t ValiantPaths::longest() const {
  constexpr std::uint32_t through_a_group = 5;
  const std::uint32_t leg = minimal().longest();
  const std::uint32_t unlimited =
      keys_.via == Via::neighbors ? leg + 1 : std::max(2 * leg, keys_.via == Via::groups ? through_a_group : 0);
  return std::max(leg, static_cast<std::uint32_t>(std::min<double>(unlimited, std::ceil(keys_.max_hops))));
}

}  // namespace loadline::routing
