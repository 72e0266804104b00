#include "analysis/worst_case/crossings.hpp"

#include <atomic>
#include <map>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/legs.hpp"

namespace loadline::analysis {
namespace {

routing::Symmetry symmetry_of(const routing::Paths& paths) {
  const TopologyParts& network = paths.topology().parts();
  const bool is_regular = network.grid && network.grid->kind != Grid::Kind::mesh && !network.intact;
  return is_regular ? paths.set(paths.drawn_side()).symmetry() : routing::Symmetry::none;
}

/// Where each of the network's channels stands in `channels`, or `no_channel`.
std::vector<ChannelId> places_of(const Topology& topology, std::span<const ChannelId> channels) {
  std::vector<ChannelId> place(topology.channels().size(), no_channel);
  for (ChannelId at = 0; at < channels.size(); ++at) place[channels[at]] = at;
  return place;
}

/// How often the minimal paths into one destination cross some channels, which it names by their position in the list.
class CrossingsToward {
 public:
  CrossingsToward(const routing::Paths& paths, std::span<const ChannelId> channels)
      : paths_(paths), place_(places_of(paths.topology(), channels)), sums_(channels.size()) {}

  void find(RouterId destination) {
    paths_.minimal().toward(destination, dag_);
    runs_.assign(dag_.states, {});
    std::size_t used = 0;
    for (auto arc = dag_.arcs.begin(); arc != dag_.arcs.end();) {
      const std::uint32_t state = arc->from;
      const std::size_t first = used;
      if (entries_.size() < used + sums_.size()) entries_.resize(2 * used + sums_.size());
      const auto add = [&](ChannelId at, double times) {
        if (sums_[at] == 0) entries_[used++].channel = at;
        sums_[at] += times;
      };
      for (; arc != dag_.arcs.end() && arc->from == state; ++arc) {
        if (place_[arc->channel] != no_channel) add(place_[arc->channel], arc->chance);
        for (const auto [at, times] : from(arc->to)) add(at, arc->chance * times);
      }
      for (std::size_t at = first; at < used; ++at) entries_[at].times = std::exchange(sums_[entries_[at].channel], 0);
      runs_[state] = {first, used - first};
    }
  }

  std::span<const Crossing> from(std::uint32_t state) const {
    return {entries_.data() + runs_[state].first, runs_[state].second};
  }

 private:
  const routing::Paths& paths_;
  std::vector<ChannelId> place_;
  std::vector<double> sums_;
  routing::PathDag dag_;
  std::vector<Crossing> entries_;
  std::vector<std::pair<std::size_t, std::size_t>> runs_;  // Each state's first entry, and how many it has.
};

/// Calls `visit(part, to, crossings)` for each host `to`. The hosts are divided into `parts` ranges, which run in
/// parallel.
template <class Visit>
void for_each_destination(const routing::Paths& paths, const Hosts& hosts, std::span<const ChannelId> channels,
                          std::size_t parts, const Deadline& deadline, const Visit& visit) {
  parallel_for(parts, [&](std::size_t part) {
    CrossingsToward crossings(paths, channels);
    for (std::uint32_t to = hosts.size() * part / parts; to < hosts.size() * (part + 1) / parts; ++to) {
      deadline.check();
      crossings.find(hosts.routers[to]);
      visit(part, to, crossings);
    }
  });
}

/// On a torus, `router` moved by as much as takes `from` to `to`.
RouterId translated(const Grid& grid, RouterId router, RouterId from, RouterId to) {
  RouterId moved = 0;
  RouterId stride = 1;
  for (const std::uint32_t size : grid.sizes) {
    moved += (router / stride % size + to / stride % size + size - from / stride % size) % size * stride;
    stride *= size;
  }
  return moved;
}

/// The crossings of a flit on the detours, or on the minimal paths where those stand in.
lp::Column detour_column(const throughput::Legs& legs, RouterId source, RouterId destination) {
  throughput::HopBundles bundles = legs.detours({source, destination}, true);
  if (bundles.empty()) bundles = legs.minimal(source, destination).bundles(true);
  return std::move(bundles[0].second);
}

/// On a torus whose every flow is a translation of one that starts at router 0.
std::vector<PairCrossings> translated_crossings(const throughput::Legs& legs, const Hosts& hosts,
                                                std::span<const ChannelId> channels, const Deadline& deadline) {
  const Topology& topology = legs.paths().topology();
  require_memory(24.0 * hosts.size() * hosts.size() * channels.size(), "the exact worst case", smaller_search);
  const Grid& grid = *topology.parts().grid;
  std::vector<PairCrossings> found(channels.size());
  for (RouterId offset = 1; offset < topology.routers(); ++offset) {
    deadline.check();
    for (const auto [id, times] : detour_column(legs, 0, offset)) {
      const Channel& crossed = topology.channels()[id];
      for (std::size_t at = 0; at < channels.size(); ++at) {
        const Channel& tried = topology.channels()[channels[at]];
        if (tried.link_class != crossed.link_class || tried.direction != crossed.direction) continue;
        const std::uint32_t from = hosts.position[translated(grid, 0, crossed.from, tried.from)];
        const std::uint32_t to = hosts.position[translated(grid, offset, crossed.from, tried.from)];
        if (from != Hosts::none && to != Hosts::none) found[at].push_back({from, to, times});
      }
    }
  }
  return found;
}

}  // namespace

std::vector<ChannelId> channels_to_try(const routing::Paths& paths, const Hosts& hosts) {
  const Topology& topology = paths.topology();
  const std::optional<Grid>& grid = topology.parts().grid;
  const routing::Symmetry symmetry = symmetry_of(paths);
  const bool symmetric =
      symmetry != routing::Symmetry::none && hosts.terminals == std::uint64_t{hosts.slots.most()} * topology.routers();
  const bool ordered = symmetry == routing::Symmetry::shifts_and_mirrors;
  std::map<std::uint32_t, ChannelId> narrowest;
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    const Channel& channel = topology.channels()[id];
    const std::uint32_t kind = !symmetric ? id : ordered ? channel.link_class : grid->sizes[channel.link_class];
    ChannelId& kept = narrowest.try_emplace(kind, id).first->second;
    if (channel.capacity < topology.channels()[kept].capacity) kept = id;
  }
  std::vector<ChannelId> channels;
  channels.reserve(narrowest.size());
  for (const auto& entry : narrowest) channels.push_back(entry.second);
  return channels;
}

std::vector<PairCrossings> minimal_crossings(const routing::Paths& paths, const Hosts& hosts,
                                             std::span<const ChannelId> channels, const Deadline& deadline) {
  constexpr std::size_t parts = 4;
  std::vector found(parts, std::vector<PairCrossings>(channels.size()));
  for_each_destination(paths, hosts, channels, parts, deadline,
                       [&](std::size_t part, std::uint32_t to, const CrossingsToward& crossings) {
                         double stored = 0;
                         for (std::uint32_t from = 0; from < hosts.size(); ++from) {
                           for (const auto [at, times] : crossings.from(hosts.routers[from]))
                             found[part][at].push_back({from, to, times});
                           stored += crossings.from(hosts.routers[from]).size();
                         }
                         if (to == 0 && stored * hosts.size() > 1e6)
                           require_memory(1.5 * stored * hosts.size() * sizeof(PairCrossing), "the exact worst case",
                                          smaller_search);
                       });
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t at = 0; at < channels.size(); ++at) {
      found[0][at].insert(found[0][at].end(), found[part][at].begin(), found[part][at].end());
      found[part][at] = PairCrossings();
    }
  }
  return std::move(found[0]);
}

std::vector<double> minimal_bounds(const routing::Paths& paths, const Hosts& hosts, std::span<const ChannelId> channels,
                                   const Deadline& deadline) {
  constexpr std::size_t parts = 4;
  const std::size_t size = channels.size();
  // For each sender and channel, the most crossings to any receiver. A maximum is the same in any order of updates.
  std::vector<std::atomic<float>> by_sender(hosts.size() * size);
  std::vector by_receivers(parts, std::vector<double>(size));
  std::vector to_this_receiver(parts, std::vector<double>(size));
  for_each_destination(
      paths, hosts, channels, parts, deadline,
      [&](std::size_t part, std::uint32_t to, const CrossingsToward& crossings) {
        std::vector<double>& most = to_this_receiver[part];
        for (std::uint32_t from = 0; from < hosts.size(); ++from) {
          for (const auto [at, times] : crossings.from(hosts.routers[from])) {
            most[at] = std::max(most[at], times);
            std::atomic<float>& kept = by_sender[from * size + at];
            float old = kept.load(std::memory_order_relaxed);
            while (old < static_cast<float>(times) && !kept.compare_exchange_weak(old, static_cast<float>(times)))
              continue;
          }
        }
        for (std::size_t at = 0; at < size; ++at)
          by_receivers[part][at] += hosts.counts[to] * std::exchange(most[at], 0);
      });
  std::vector<double> bounds(size);
  for (std::uint32_t from = 0; from < hosts.size(); ++from) {
    for (std::size_t at = 0; at < size; ++at)
      bounds[at] += static_cast<double>(hosts.counts[from]) * by_sender[from * size + at];
  }
  for (std::size_t at = 0; at < size; ++at) {
    double received = 0;
    for (const std::vector<double>& part : by_receivers) received += part[at];
    bounds[at] = std::min(bounds[at], received);
  }
  return bounds;
}

std::vector<PairCrossings> detour_crossings(const routing::Paths& paths, const Hosts& hosts,
                                            std::span<const ChannelId> channels, const Deadline& deadline) {
  const Topology& topology = paths.topology();
  const throughput::Legs legs(paths);
  // Valiant paths go through routers that have terminals, which a translation must then keep.
  if (symmetry_of(paths) != routing::Symmetry::none && topology.parts().grid->kind != Grid::Kind::hyperx &&
      (paths.valiant() == nullptr || hosts.size() == topology.routers())) {
    return translated_crossings(legs, hosts, channels, deadline);
  }
  const std::vector<ChannelId> place = places_of(topology, channels);
  std::vector<PairCrossings> found(channels.size());
  std::vector<lp::Column> columns(hosts.size());
  for (std::uint32_t from = 0; from < hosts.size(); ++from) {
    deadline.check();
    parallel_for(hosts.size(), [&](std::size_t to) {
      columns[to] = to == from ? lp::Column() : detour_column(legs, hosts.routers[from], hosts.routers[to]);
    });
    double stored = 0;
    for (std::uint32_t to = 0; to < hosts.size(); ++to) {
      for (const auto [id, times] : columns[to]) {
        if (place[id] == no_channel) continue;
        found[place[id]].push_back({from, to, times});
        ++stored;
      }
    }
    if (from == 0)
      require_memory(1.5 * stored * hosts.size() * sizeof(PairCrossing), "the exact worst case", smaller_search);
  }
  return found;
}

}  // namespace loadline::analysis
