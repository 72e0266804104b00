#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "loadline/routing.hpp"
#include "loadline/topology.hpp"

namespace loadline::test {

using Walk = std::vector<ChannelId>;
/// Each distinct walk with its chance of being drawn.
using Walks = std::map<Walk, double>;

/// Lists paths straight from their definitions, by trying walks. It shares no code with src/routing, and suits
/// networks of a few dozen routers.
class PathLister {
 public:
  /// `set` must not be `automatic`.
  PathLister(const Topology& topology, const MinimalSet& set)
      : now_(topology),
        intact_(topology.parts().intact ? *topology.parts().intact : topology),
        set_(set),
        hops_now_(hop_table(now_)),
        hops_intact_(hop_table(intact_)) {}

  bool connected(RouterId from, RouterId to) const { return hops_now_[from][to] < far; }
  std::size_t distance(RouterId from, RouterId to) const { return hops_now_[from][to]; }

  /// Empty for a pair that is not connected.
  const Walks& minimal(RouterId from, RouterId to) {
    const auto [entry, is_new] = minimal_.try_emplace({from, to});
    if (!is_new) return entry->second;
    std::vector<Walk> walks = survivors(intact_set(from, to));
    if (walks.empty()) walks = shortest(now_, hops_now_, from, to);
    for (const Walk& walk : walks) entry->second[walk] = 1.0 / walks.size();
    return entry->second;
  }

  std::vector<RouterId> intermediates(RouterId from, RouterId to) const {
    std::set<RouterId> found;
    const std::uint32_t size = now_.parts().group_size;
    for (const Terminal& terminal : now_.terminals()) {
      const RouterId via = terminal.router;
      if (!connected(from, via) || !connected(via, from) || !connected(via, to) || !connected(to, via)) continue;
      const bool allowed = size == 0                  ? true
                           : from / size == to / size ? via / size == from / size && via != from && via != to
                                                      : via / size != from / size && via / size != to / size;
      if (allowed) found.insert(via);
    }
    return {found.begin(), found.end()};
  }

  Walks valiant(RouterId from, RouterId to) {
    const std::vector<RouterId> vias = intermediates(from, to);
    if (vias.empty()) return minimal(from, to);
    Walks walks;
    for (const RouterId via : vias) add_joined(minimal(from, via), minimal(via, to), 1.0 / vias.size(), walks);
    return walks;
  }

  /// For `romm` and `rlb` on an intact torus.
  Walks quadrant(RouterId from, RouterId to, const Routing& routing) const {
    Walks walks;
    std::vector<Move> moves;
    add_quadrants(from, to, routing, 1, 1, moves, walks);
    return walks;
  }

  /// For `min`, `valiant`, `romm` and `rlb`.
  Walks oblivious(RouterId from, RouterId to, const Routing& routing) {
    if (routing == Routing::min) return minimal(from, to);
    return routing == Routing::valiant ? valiant(from, to) : quadrant(from, to, routing);
  }

  /// How often a flit on `walks` is expected to cross each channel.
  std::vector<double> crossings(const Walks& walks) const {
    std::vector<double> times(now_.channels().size());
    for (const auto& [walk, chance] : walks) {
      for (const ChannelId channel : walk) times[channel] += chance;
    }
    return times;
  }

 private:
  using HopTable = std::vector<std::vector<std::size_t>>;
  static constexpr std::size_t far = 1 << 20;
  /// What a quadrant path does in one dimension.
  struct Move {
    int direction;
    std::uint32_t hops[2];
  };

  static HopTable hop_table(const Topology& topology) {
    HopTable hops(topology.routers(), std::vector(topology.routers(), far));
    for (RouterId router = 0; router < topology.routers(); ++router) hops[router][router] = 0;
    for (const Channel& channel : topology.channels()) hops[channel.from][channel.to] = 1;
    for (RouterId via = 0; via < topology.routers(); ++via) {
      for (auto& row : hops) {
        for (RouterId to = 0; to < topology.routers(); ++to) row[to] = std::min(row[to], row[via] + hops[via][to]);
      }
    }
    return hops;
  }

  /// Every walk of exactly `length` hops.
  static std::vector<Walk> walks_of(const Topology& topology, const HopTable& hops, RouterId from, RouterId to,
                                    std::size_t length) {
    if (hops[from][to] > length) return {};
    if (length == 0) return {Walk{}};
    std::vector<Walk> walks;
    for (const ChannelId first : topology.channels_from(from)) {
      for (Walk& rest : walks_of(topology, hops, topology.channels()[first].to, to, length - 1)) {
        rest.insert(rest.begin(), first);
        walks.push_back(std::move(rest));
      }
    }
    return walks;
  }

  static std::vector<Walk> shortest(const Topology& topology, const HopTable& hops, RouterId from, RouterId to) {
    return hops[from][to] < far ? walks_of(topology, hops, from, to, hops[from][to]) : std::vector<Walk>{};
  }

  std::vector<Walk> intact_set(RouterId from, RouterId to) const {
    const auto class_of = [&](ChannelId channel) { return intact_.channels()[channel].link_class; };
    std::vector<Walk> walks = shortest(intact_, hops_intact_, from, to);
    if (set_ == MinimalSet::dor) {
      std::erase_if(walks, [&](const Walk& walk) { return !std::ranges::is_sorted(walk, {}, class_of); });
    }
    const std::uint32_t size = intact_.parts().group_size;
    if (set_ != MinimalSet::hierarchical || from / size == to / size) return walks;
    walks.clear();
    const std::vector<std::vector<int>> shapes = {{1}, {0, 1}, {1, 0}, {0, 1, 0}};  // 0 is local, 1 global.
    for (const auto& shape : shapes) {
      for (const Walk& walk : walks_of(intact_, hops_intact_, from, to, shape.size())) {
        if (std::ranges::equal(walk, shape, {}, class_of)) walks.push_back(walk);
      }
    }
    return walks;
  }

  std::vector<Walk> survivors(std::vector<Walk> walks) const {
    if (!now_.parts().intact) return walks;
    const std::vector<ChannelId>& ids = now_.parts().intact_ids;
    for (Walk& walk : walks) {
      for (ChannelId& channel : walk) channel = std::ranges::find(ids, channel) - ids.begin();
    }
    std::erase_if(walks, [&](const Walk& walk) { return std::ranges::count(walk, ids.size()) > 0; });
    return walks;
  }

  static void add_joined(const Walks& firsts, const Walks& seconds, double chance, Walks& walks) {
    for (const auto& [first, first_chance] : firsts) {
      for (const auto& [second, second_chance] : seconds) {
        Walk walk = first;
        walk.insert(walk.end(), second.begin(), second.end());
        walks[walk] += chance * first_chance * second_chance;
      }
    }
  }

  /// One leg in every order of the dimensions. `at` moves to its end.
  Walks leg_in_any_order(RouterId& at, const std::vector<Move>& moves, int leg) const {
    std::vector<std::size_t> order(moves.size());
    std::iota(order.begin(), order.end(), 0);
    const RouterId start = at;
    Walks walks;
    double orders = 0;
    do {
      at = start;
      Walk walk;
      for (const std::size_t dimension : order) {
        for (std::uint32_t hop = 0; hop < moves[dimension].hops[leg]; ++hop) {
          ChannelId id = now_.channels_from(at).front();
          while (now_.channels()[id].link_class != dimension ||
                 now_.channels()[id].direction != moves[dimension].direction) {
            ++id;
          }
          walk.push_back(id);
          at = now_.channels()[id].to;
        }
      }
      ++walks[walk];
      ++orders;
    } while (std::ranges::next_permutation(order).found);
    for (auto& entry : walks) entry.second /= orders;
    return walks;
  }

  void add_quadrants(RouterId from, RouterId to, const Routing& routing, std::uint32_t stride, double chance,
                     std::vector<Move>& moves, Walks& walks) const {
    const Grid& grid = *now_.parts().grid;
    if (moves.size() == grid.sizes.size()) {
      const Walks first = leg_in_any_order(from, moves, 0);
      return add_joined(first, leg_in_any_order(from, moves, 1), chance, walks);
    }
    const std::uint32_t k = grid.sizes[moves.size()];
    const std::uint32_t ahead = (to / stride % k + k - from / stride % k) % k;
    for (const int direction : {1, -1}) {
      const std::uint32_t hops = direction == 1 ? ahead : k - ahead;
      double way = 2 * hops < k ? 1 : 2 * hops == k ? 0.5 : 0;
      if (routing == Routing::rlb) way = static_cast<double>(k - hops) / k;
      if (grid.kind == Grid::Kind::directed_torus) way = direction == 1 ? 1 : 0;
      for (std::uint32_t first = 0; way > 0 && first <= hops; ++first) {
        moves.push_back({direction, {first, hops - first}});
        add_quadrants(from, to, routing, stride * k, chance * way / (hops + 1), moves, walks);
        moves.pop_back();
      }
    }
  }

  Topology now_;
  Topology intact_;
  MinimalSet set_;
  HopTable hops_now_;
  HopTable hops_intact_;
  std::map<std::pair<RouterId, RouterId>, Walks> minimal_;
};

}  // namespace loadline::test
