#include "analysis/worst_case/heaviest_channel.hpp"

#include <array>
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

/// For each state of the chain, its crossings of the channels that have a `place`, named by that place.
std::vector<std::vector<Crossing>> crossings_by_state(const routing::PathDag& dag, std::span<const ChannelId> place,
                                                      std::size_t places) {
  std::vector<std::vector<Crossing>> found(dag.states);
  std::vector<double> sum(places);
  for (auto arc = dag.arcs.begin(); arc != dag.arcs.end();) {
    const std::uint32_t state = arc->from;
    const auto add = [&](ChannelId at, double times) {
      if (sum[at] == 0) found[state].push_back({at});
      sum[at] += times;
    };
    for (; arc != dag.arcs.end() && arc->from == state; ++arc) {
      if (place[arc->channel] != no_channel) add(place[arc->channel], arc->chance);
      for (const auto [at, times] : found[arc->to]) add(at, arc->chance * times);
    }
    for (Crossing& crossing : found[state]) crossing.times = std::exchange(sum[crossing.channel], 0);
  }
  return found;
}

/// Where each of the network's channels stands in `channels`, or `no_channel`.
std::vector<ChannelId> places_of(const Topology& topology, std::span<const ChannelId> channels) {
  std::vector<ChannelId> place(topology.channels().size(), no_channel);
  for (ChannelId at = 0; at < channels.size(); ++at) place[channels[at]] = at;
  return place;
}

std::vector<PairCrossings> minimal_crossings(const routing::Paths& paths, const Hosts& hosts,
                                             std::span<const ChannelId> channels, const Deadline& deadline) {
  const std::vector<ChannelId> place = places_of(paths.topology(), channels);
  std::vector<PairCrossings> found(channels.size());
  constexpr std::uint32_t batch = 16;
  double stored = 0;
  for (std::uint32_t first = 0; first < hosts.size(); first += batch) {
    deadline.check();
    std::vector<std::vector<std::vector<Crossing>>> toward(std::min(batch, hosts.size() - first));
    parallel_for(toward.size(), [&](std::size_t index) {
      routing::PathDag dag;
      paths.minimal().toward(hosts.routers[first + index], dag);
      toward[index] = crossings_by_state(dag, place, channels.size());
    });
    for (std::uint32_t index = 0; index < toward.size(); ++index) {
      for (std::uint32_t from = 0; from < hosts.size(); ++from) {
        for (const auto [at, times] : toward[index][hosts.routers[from]])
          found[at].push_back({from, first + index, times});
        stored += toward[index][hosts.routers[from]].size();
      }
    }
    const double ahead = stored * (hosts.size() - first - toward.size()) / (first + toward.size());
    if (ahead > 1e6) require_memory(1.5 * ahead * sizeof(PairCrossing), "the exact worst case", smaller_search);
  }
  return found;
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

}  // namespace

void load_heaviest_channel(const routing::Paths& paths, const Hosts& hosts, const Deadline& deadline,
                           std::vector<Rate>& worst) {
  const Topology& topology = paths.topology();
  const bool has_two_legs = paths.valiant() != nullptr && paths.valiant()->keys().is_plain();
  // Where all pairs share their intermediates, every permutation that keeps nobody at home loads every channel alike.
  if (has_two_legs && topology.parts().group_size == 0 && 2 * std::ranges::max(hosts.counts) <= hosts.terminals) {
    worst = hosts.half_turn();
    return;
  }
  const std::vector<ChannelId> channels = channels_to_try(paths, hosts);
  const std::vector<PairCrossings> crossings = paths.drawn_side() == routing::Side::detours && !has_two_legs
                                                   ? detour_crossings(paths, hosts, channels, deadline)
                                                   : minimal_crossings(paths, hosts, channels, deadline);
  const auto valiant = has_two_legs ? std::optional(ValiantLegs(paths, hosts)) : std::nullopt;
  const auto capacity = [&](std::size_t at) { return topology.channels()[channels[at]].capacity; };
  std::vector<std::pair<double, std::size_t>> bounds(channels.size());
  parallel_for(channels.size(), [&](std::size_t at) {
    bounds[at] = {(valiant ? valiant->bound(crossings[at]) : direct_bound(crossings[at], hosts)) / capacity(at), at};
  });
  std::ranges::stable_sort(bounds, std::greater(), [](const auto& entry) { return entry.first; });

  double peak = 0;
  for (const auto& [bound, at] : bounds) {
    if (bound <= peak * (1 + 1e-10)) return;
    const auto [load, pairs] = valiant ? heaviest_load(valiant->joined(crossings[at]), hosts, deadline)
                                       : heaviest_load(crossings[at], hosts, deadline);
    if (load / capacity(at) <= peak * (1 + 1e-10)) continue;
    peak = load / capacity(at);
    worst = hosts.permutation(pairs);
  }
}

}  // namespace loadline::analysis
