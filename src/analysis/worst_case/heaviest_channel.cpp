#include "analysis/worst_case/heaviest_channel.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "analysis/worst_case/crossings.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace loadline::analysis {
namespace {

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
