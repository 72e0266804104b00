#include "analysis/worst_case/heaviest_channel.hpp"

#include <array>
#include <atomic>
#include <map>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/legs.hpp"

namespace loadline::analysis {
namespace {

constexpr std::string_view smaller_search = "use a smaller network, or ‹traffic=adversarial›";

/// How often a flit between two hosts is expected to cross one channel.
struct PairCrossing {
  std::uint32_t from;
  std::uint32_t to;
  double times;
};
using PairCrossings = std::vector<PairCrossing>;

routing::Symmetry symmetry_of(const routing::Paths& paths) {
  const TopologyParts& network = paths.topology().parts();
  const bool is_regular = network.grid && network.grid->kind != Grid::Kind::mesh && !network.intact;
  return is_regular ? paths.set(paths.drawn_side()).symmetry() : routing::Symmetry::none;
}

/// Every channel, or where the network's symmetry makes channels alike, the narrowest of each kind.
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

/// `direct_bound` for each channel under minimal routing, without keeping the pairs, which in a tree are very many.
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

/// No matching is heavier than each sender's heaviest pair, or each receiver's.
double direct_bound(const PairCrossings& crossings, const Hosts& hosts) {
  const auto by = [&](std::uint32_t PairCrossing::*end) {
    std::vector<double> most(hosts.size());
    for (const PairCrossing& crossing : crossings) most[crossing.*end] = std::max(most[crossing.*end], crossing.times);
    return std::inner_product(most.begin(), most.end(), hosts.counts.begin(), 0.0);
  };
  return std::min(by(&PairCrossing::from), by(&PairCrossing::to));
}

/// Turns a channel's crossings by minimal legs into its crossings by Valiant paths.
class ValiantLegs {
 public:
  ValiantLegs(const routing::Paths& paths, const Hosts& hosts) : paths_(paths), hosts_(hosts) {
    for (std::uint32_t from = 0; from < hosts.size(); ++from) {
      for (std::uint32_t to = 0; to < from; ++to) {
        const std::uint32_t choices = between(from, to).size();
        double& most = most_chance_[in_one_group(from, to)];
        if (choices > 0) most = std::max(most, 1.0 / choices);
      }
    }
  }

  /// A sender's first leg stays in its group or leaves it, as its partner does; and so for a receiver's second.
  double bound(const PairCrossings& legs) const {
    double total = 0;
    for (const auto end : {&PairCrossing::from, &PairCrossing::to}) {
      std::vector<std::array<double, 2>> sums(hosts_.size());
      for (const PairCrossing& leg : legs) sums[leg.*end][in_one_group(leg.from, leg.to)] += leg.times;
      for (std::uint32_t host = 0; host < hosts_.size(); ++host) {
        total += hosts_.counts[host] * std::max(sums[host][0] * most_chance_[0], sums[host][1] * most_chance_[1]);
      }
    }
    const PairCrossings direct = without_intermediate(legs);
    return direct.empty() ? total : total + direct_bound(direct, hosts_);
  }

  PairCrossings joined(const PairCrossings& legs) const {
    const std::size_t size = hosts_.size();
    require_memory(32.0 * size * size, "the exact worst case", smaller_search);
    std::vector<double> times(size * size);
    for (const PairCrossing& leg : legs) {
      for (std::uint32_t other = 0; other < size; ++other) {
        times[leg.from * size + other] += leg.times * chance(leg.from, leg.to, other);
        times[other * size + leg.to] += leg.times * chance(other, leg.from, leg.to);
      }
    }
    PairCrossings whole = without_intermediate(legs);
    for (std::size_t at = 0; at < times.size(); ++at) {
      if (times[at] > 0)
        whole.push_back({static_cast<RouterId>(at / size), static_cast<RouterId>(at % size), times[at]});
    }
    return whole;
  }

 private:
  routing::Intermediates between(std::uint32_t from, std::uint32_t to) const {
    return paths_.valiant()->intermediates(hosts_.routers[from], hosts_.routers[to]);
  }
  std::size_t in_one_group(std::uint32_t from, std::uint32_t to) const {
    const std::uint32_t size = paths_.topology().parts().group_size;
    return size > 0 && hosts_.routers[from] / size == hosts_.routers[to] / size ? 1 : 0;
  }
  double chance(std::uint32_t from, std::uint32_t via, std::uint32_t to) const {
    const routing::Intermediates choices = between(from, to);
    const std::uint32_t at = via - hosts_.position[choices.pool.front()];  // The pool is a run of the hosts.
    const auto skips = [&](routing::Intermediates::Range range) { return at >= range.begin && at < range.end; };
    return from == to || at >= choices.pool.size() || std::ranges::any_of(choices.skipped, skips)
               ? 0
               : 1.0 / choices.size();
  }
  PairCrossings without_intermediate(PairCrossings legs) const {
    std::erase_if(legs, [&](const PairCrossing& leg) { return between(leg.from, leg.to).size() > 0; });
    return legs;
  }

  const routing::Paths& paths_;
  const Hosts& hosts_;
  std::array<double, 2> most_chance_{};  // Of one intermediate: between groups, and inside one.
};

/// The senders or the receivers that load a channel. All the others are merged into a last line, of weight 0.
struct MatrixSide {
  std::vector<std::uint32_t> line, host, counts;

  MatrixSide(const PairCrossings& crossings, std::uint32_t PairCrossing::*end, const Hosts& hosts)
      : line(hosts.size(), Hosts::none) {
    std::uint32_t others = hosts.terminals;
    for (const PairCrossing& crossing : crossings) {
      if (line[crossing.*end] != Hosts::none) continue;
      line[crossing.*end] = host.size();
      host.push_back(crossing.*end);
      counts.push_back(hosts.counts[crossing.*end]);
      others -= counts.back();
    }
    counts.push_back(others);
  }
};

/// Returns the heaviest load, and the pairs that make it.
std::pair<double, std::vector<Match>> heaviest_load(const PairCrossings& crossings, const Hosts& hosts,
                                                    const Deadline& deadline) {
  const MatrixSide rows(crossings, &PairCrossing::from, hosts);
  const MatrixSide columns(crossings, &PairCrossing::to, hosts);
  const std::size_t width = columns.counts.size();
  const std::size_t cells = rows.counts.size() * width;
  if (cells > 1000000) require_memory(8.0 * cells, "the exact worst case", smaller_search);
  std::vector<double> weights(cells);
  for (const auto [from, to, times] : crossings) weights[rows.line[from] * width + columns.line[to]] = times;
  double load = 0;
  std::vector<Match> pairs;
  for (const auto [row, column, count] : heaviest_matching<double>(weights, rows.counts, columns.counts, deadline)) {
    const double weight = weights[row * width + column];
    load += count * weight;
    if (weight > 0) pairs.push_back({rows.host[row], columns.host[column], count});
  }
  return {load, pairs};
}

/// Keeps the permutation that gives the highest utilisation of any channel that it has been shown.
class HeaviestChannel {
 public:
  HeaviestChannel(const routing::Paths& paths, const Hosts& hosts, const Deadline& deadline, std::vector<Rate>& worst)
      : paths_(paths), hosts_(hosts), deadline_(deadline), worst_(worst) {}

  /// `valiant` is given if the crossings are those of legs.
  void try_channels(std::span<const ChannelId> channels, std::span<const PairCrossings> crossings,
                    const ValiantLegs* valiant = nullptr) {
    std::vector<double> bounds(channels.size());
    parallel_for(channels.size(), [&](std::size_t at) {
      bounds[at] = valiant != nullptr ? valiant->bound(crossings[at]) : direct_bound(crossings[at], hosts_);
    });
    for (const auto& [bound, at] : highest_first(channels, bounds)) {
      if (!could_be_worse(bound)) return;
      const auto [load, pairs] = valiant != nullptr ? heaviest_load(valiant->joined(crossings[at]), hosts_, deadline_)
                                                    : heaviest_load(crossings[at], hosts_, deadline_);
      if (!could_be_worse(load / capacity_of(channels[at]))) continue;
      peak_ = load / capacity_of(channels[at]);
      worst_ = hosts_.permutation(pairs);
    }
  }

  /// Bounds every channel first, and lists the pairs only of those that could be the worst, a batch at a time.
  void try_minimal_paths(std::span<const ChannelId> channels) {
    constexpr std::size_t most_table_entries = 1 << 26;
    constexpr std::size_t most_batch_pairs = 1 << 24;
    const std::size_t chunk = std::max<std::size_t>(1, most_table_entries / hosts_.size());
    std::vector<double> bounds;
    for (std::size_t at = 0; at < channels.size(); at += chunk) {
      const auto some = channels.subspan(at, std::min(chunk, channels.size() - at));
      std::ranges::copy(minimal_bounds(paths_, hosts_, some, deadline_), std::back_inserter(bounds));
    }
    const auto order = highest_first(channels, bounds);
    for (std::size_t next = 0, batch_size = 16; next < order.size() && could_be_worse(order[next].first);) {
      std::vector<ChannelId> batch;
      while (next < order.size() && batch.size() < batch_size) batch.push_back(channels[order[next++].second]);
      const std::vector<PairCrossings> crossings = minimal_crossings(paths_, hosts_, batch, deadline_);
      try_channels(batch, crossings);
      std::size_t pairs = 1;
      for (const PairCrossings& own : crossings) pairs += own.size();
      batch_size = std::clamp(batch_size * most_batch_pairs / pairs, std::size_t{1}, 16 * batch_size);
    }
  }

 private:
  double capacity_of(ChannelId id) const { return paths_.topology().channels()[id].capacity; }
  /// The margin covers the rounding of bounds to single precision.
  bool could_be_worse(double utilisation) const { return utilisation > peak_ * (1 + 1e-7); }

  /// Pairs of a utilisation and a position in `channels`.
  std::vector<std::pair<double, std::size_t>> highest_first(std::span<const ChannelId> channels,
                                                            std::span<const double> loads) const {
    std::vector<std::pair<double, std::size_t>> order(channels.size());
    for (std::size_t at = 0; at < channels.size(); ++at) order[at] = {loads[at] / capacity_of(channels[at]), at};
    std::ranges::stable_sort(order, std::greater(), [](const auto& entry) { return entry.first; });
    return order;
  }

  const routing::Paths& paths_;
  const Hosts& hosts_;
  const Deadline& deadline_;
  std::vector<Rate>& worst_;
  double peak_ = 0;
};

}  // namespace

void load_heaviest_channel(const routing::Paths& paths, const Hosts& hosts, const Deadline& deadline,
                           std::vector<Rate>& worst) {
  const bool has_two_legs = paths.valiant() != nullptr && paths.valiant()->keys().is_plain();
  // Where all pairs share their intermediates, every permutation in which no terminal sends to its own router loads the
  // channels alike.
  if (has_two_legs && paths.topology().parts().group_size == 0 &&
      2 * std::ranges::max(hosts.counts) <= hosts.terminals) {
    worst = hosts.half_turn();
    return;
  }
  const std::vector<ChannelId> channels = channels_to_try(paths, hosts);
  HeaviestChannel search(paths, hosts, deadline, worst);
  if (has_two_legs) {
    const ValiantLegs valiant(paths, hosts);
    search.try_channels(channels, minimal_crossings(paths, hosts, channels, deadline), &valiant);
  } else if (paths.drawn_side() == routing::Side::detours) {
    search.try_channels(channels, detour_crossings(paths, hosts, channels, deadline));
  } else {
    search.try_minimal_paths(channels);
  }
}

}  // namespace loadline::analysis
