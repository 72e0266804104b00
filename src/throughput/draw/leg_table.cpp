#include "throughput/draw/leg_table.hpp"

#include <limits>

#include "core/deadline.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t ends_per_piece = 16;

/// `std::vector::assign` is not vectorised, and would take an eighth of an evaluation.
template <class Real>
void fill(std::vector<Real>& values, std::size_t size, Real value) {
  values.resize(size);
  Real* const first = values.data();
#pragma omp simd
  for (std::size_t at = 0; at < size; ++at) first[at] = value;
}

/// Moves the masses of a pair's merged entries to its paths, in proportion to their `chances`.
template <class Real>
void unmerge(const LegTable::Several& pair, const LegTable::Costs<Real>& costs, Real* merged_masses,
             const double* chances, Real* masses) {
  Real* const own = merged_masses + pair.begin;
  if (pair.count <= LegTable::most_unsorted) {
    for (std::uint32_t path = 0; path < pair.count; ++path) masses[path] += std::exchange(own[path], 0);
    return;
  }
  for (std::uint32_t path = 0; path < pair.count; ++path) {
    const std::uint32_t entry = costs.entry_of_path[pair.begin + path];
    masses[path] += own[entry] * static_cast<Real>(chances[path]) / costs.merged_chances[pair.begin + entry];
  }
  std::fill_n(own, pair.count, 0);
}

std::vector<double> paths_from_each_state(const routing::PathDag& dag, RouterId destination) {
  std::vector<double> counts(dag.states);
  counts[destination] = 1;
  for (const routing::PathDag::Arc& arc : dag.arcs) counts[arc.from] += counts[arc.to];
  return counts;
}

}  // namespace

LegEnds::LegEnds(const routing::Paths& paths) : positions(paths.topology().routers()) {
  // A router with no channel, such as a node's own switch, is on no path.
  std::vector<bool> has_channel(positions.size());
  for (const Channel& channel : paths.topology().channels()) has_channel[channel.from] = has_channel[channel.to] = true;
  for (const RouterId router : paths.valiant()->all_intermediates()) {
    positions[router] = routers.size();
    if (has_channel[router]) routers.push_back(router);
  }
}

LegEnds::Ranges LegEnds::ranges_of(const routing::Intermediates& intermediates) const {
  if (intermediates.pool.empty()) return {};
  const std::uint32_t base = positions[intermediates.pool[0]];
  const auto& [low, high] = intermediates.skipped;
  const auto end = static_cast<std::uint32_t>(base + intermediates.pool.size());
  return {{{base, base + low.begin}, {base + low.end, base + high.begin}, {base + high.end, end}}};
}

std::vector<float> count_legs(const routing::Paths& paths, const LegEnds& ends) {
  const std::size_t size = ends.routers.size();
  std::vector<float> counts(size * size);
  parallel_pieces(size, ends_per_piece, [&](std::size_t begin, std::size_t end) {
    routing::PathDag dag;
    for (std::size_t to = begin; to < end; ++to) {
      paths.minimal().toward(ends.routers[to], dag);
      const std::vector<double> own = paths_from_each_state(dag, ends.routers[to]);
      for (std::size_t from = 0; from < size; ++from)
        counts[from * size + to] = static_cast<float>(std::min(own[ends.routers[from]], 1e15));
    }
  });
  return counts;
}

LegTable::LegTable(const routing::Paths& paths)
    : paths_(paths), ends_(paths), size_(ends_.routers.size()), trees_(size_), out_of_(size_) {
  parallel_pieces(size_, ends_per_piece, [&](std::size_t begin, std::size_t end) {
    routing::PathDag scratch;
    for (std::size_t at = begin; at < end; ++at) trees_[at] = unfold(ends_.routers[at], scratch);
  });
  std::vector<std::uint32_t> pairs(size_), entries(size_);
  for (const Tree& tree : trees_) {
    for (const Several& pair : tree.several) ++pairs[pair.other];
  }
  for (std::size_t source = 0; source < size_; ++source) {
    out_of_[source].several.reserve(pairs[source] + 1);
    out_of_[source].begins_in_tree.reserve(pairs[source]);
  }
  const auto past_all = static_cast<std::uint32_t>(size_);
  for (std::uint32_t destination = 0; destination < size_; ++destination) {
    for (const auto [source, begin, count] : trees_[destination].several) {
      out_of_[source].several.push_back({destination, std::exchange(entries[source], entries[source] + count), count});
      out_of_[source].begins_in_tree.push_back(begin);
      merged_count_ += count;
      has_sorted_pairs_ |= count > most_unsorted;
    }
    trees_[destination].several.push_back({past_all});
  }
  for (std::size_t source = 0; source < size_; ++source) out_of_[source].several.push_back({past_all, entries[source]});
}

LegTable::Tree LegTable::unfold(RouterId destination, routing::PathDag& dag) const {
  constexpr std::uint32_t unused = ~std::uint32_t{0}, unplaced = unused - 1;
  paths_.minimal().toward(destination, dag);
  const std::vector<double> counts = paths_from_each_state(dag, destination);
  Tree tree{.paths = static_cast<std::uint32_t>(size_)};
  std::vector<std::uint32_t> first(dag.states, unused);
  for (std::uint32_t end = 0; end < size_; ++end) {
    const auto count = static_cast<std::uint32_t>(counts[ends_.routers[end]]);
    first[ends_.routers[end]] = count > 1 ? tree.paths : end;
    if (count <= 1) continue;
    tree.several.push_back({end, static_cast<std::uint32_t>(tree.paths - size_), count});
    tree.paths += count;
  }
  const std::size_t last_of_several = tree.paths;
  // Another state has paths here only if a leg passes through it.
  for (const routing::PathDag::Arc& arc : dag.arcs | std::views::reverse) {
    if (first[arc.from] != unused && first[arc.to] == unused) first[arc.to] = unplaced;
  }
  for (std::uint32_t state = 0; state < dag.states; ++state) {
    if (first[state] == unplaced) first[state] = std::exchange(tree.paths, tree.paths + counts[state]);
  }
  tree.steps.reserve(tree.paths - tree.several.size());
  std::vector<double> chances(tree.paths, 1);
  std::vector<std::uint32_t> next = first;
  for (const routing::PathDag::Arc& arc : dag.arcs) {
    if (first[arc.from] == unused) continue;
    for (std::uint32_t rest = first[arc.to]; rest < first[arc.to] + counts[arc.to]; ++rest) {
      chances[next[arc.from]] = arc.chance * chances[rest];
      tree.steps.push_back({next[arc.from]++, rest, arc.channel});
    }
  }
  tree.chances.assign(chances.begin() + size_, chances.begin() + last_of_several);
  return tree;
}

template <class Real>
void LegTable::price_tree(std::uint32_t destination, std::span<const Real> weights, Costs<Real>& costs) const {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const Tree& tree = trees_[destination];
  fill(costs.single, tree.paths + spare, infinity);
  Real* const of_path = costs.single.data();
  of_path[destination] = 0;
  for (const Tree::Step& step : tree.steps) of_path[step.path] = weights[step.channel] + of_path[step.rest];

  costs.merged.assign(of_path + size_, of_path + size_ + tree.chances.size() + spare);
  costs.merged_chances.assign(tree.chances.begin(), tree.chances.end());
  costs.merged_chances.resize(costs.merged.size());
  if (!has_sorted_pairs_) return;
  costs.entry_of_path.resize(tree.chances.size());
  std::vector<std::pair<Real, std::uint32_t>> order;
  for (const auto& [other, begin, count] : tree.several) {
    if (count <= most_unsorted) continue;
    order.resize(count);
    for (std::uint32_t path = 0; path < count; ++path) {
      order[path] = {std::exchange(costs.merged[begin + path], infinity), begin + path};
      costs.merged_chances[begin + path] = 0;
    }
    // Where legs are many, most cost nothing.
    std::ranges::sort(std::ranges::partition(order, [](const auto& leg) { return leg.first == 0; }), {},
                      [](const auto& leg) { return leg.first; });
    for (std::uint32_t at = 0, entry = 0; at < count; ++at) {
      const auto [cost, path] = order[at];
      entry += at > 0 && cost > order[at - 1].first ? 1 : 0;
      costs.merged[begin + entry] = cost;
      costs.merged_chances[begin + entry] += static_cast<Real>(tree.chances[path]);
      costs.entry_of_path[path] = entry;
    }
  }
}

template <class Real>
LegTable::Row<Real> LegTable::price_into(std::uint32_t destination, std::span<const Real> weights,
                                         Into<Real>& into) const {
  price_tree(destination, weights, into.costs);
  fill<Real>(into.masses, into.costs.single.size(), 0);
  fill<Real>(into.merged_masses, into.costs.merged.size(), 0);
  return {into.costs.single.data(),           into.masses.data(),
          trees_[destination].several.data(), into.costs.merged.data(),
          into.costs.merged_chances.data(),   into.merged_masses.data()};
}

template <class Real>
void LegTable::Tree::spread(std::vector<Real>& masses, std::span<Real> loads) const {
  for (const Step& step : std::views::reverse(steps)) {
    const Real mass = masses[step.path];
    masses[step.rest] += mass;
    loads[step.channel] += mass;
  }
}

template <class Real>
void LegTable::load_into(std::uint32_t destination, Into<Real>& into, std::span<Real> loads) const {
  const Tree& tree = trees_[destination];
  for (const Several& pair : tree.several) {
    unmerge(pair, into.costs, into.merged_masses.data(), tree.chances.data() + pair.begin,
            into.masses.data() + size_ + pair.begin);
  }
  tree.spread(into.masses, loads);
}

// A visit to a source's row misses the cache, so it serves as many destinations as have about 32 legs in all.
std::size_t LegTable::block_width() const { return std::max<std::size_t>(2, 32 * size_ * size_ / mass_count()); }

/// Calls `visit(pair, its begin in the destination's tree)` for the source's pairs with a destination in a range.
template <class Visit>
void LegTable::for_each_several(std::uint32_t source, std::size_t first, std::size_t last, const Visit& visit) const {
  const auto& [several, begins_in_tree] = out_of_[source];
  for (auto pair = std::ranges::lower_bound(several, first, {}, &Several::other); pair->other < last; ++pair)
    visit(*pair, begins_in_tree[pair - several.begin()]);
}

template <class Real>
void LegTable::price_out_of_all(std::span<const Real> weights, OutOf<Real>& table) const {
  for (std::size_t source = table.size(); source < size_; ++source) {
    const std::size_t entries = out_of_[source].several.back().begin + spare;
    table.push_back({std::vector<Real>(size_ + spare), std::vector<Real>(entries), std::vector<Real>(entries),
                     std::vector<std::uint32_t>(has_sorted_pairs_ ? entries : 0)});
  }
  constexpr std::size_t pieces = 8;  // Few, as each allocates a block.
  parallel_pieces(size_, rounded_up(size_ / pieces + 1, block_width()), [&](std::size_t first, std::size_t last) {
    std::vector<Costs<Real>> block(block_width());
    for (std::size_t begin = first; begin < last; begin += block_width()) {
      check_stop();
      const std::size_t width = std::min(last - begin, block_width());
      for (std::size_t lane = 0; lane < width; ++lane) price_tree(begin + lane, weights, block[lane]);
      for (std::uint32_t source = 0; source < size_; ++source) {
        Costs<Real>& row = table[source];
        for (std::size_t lane = 0; lane < width; ++lane) row.single[begin + lane] = block[lane].single[source];
        for_each_several(source, begin, begin + width, [&](const Several& pair, std::uint32_t from) {
          const Costs<Real>& into = block[pair.other - begin];
          for (std::uint32_t to = pair.begin; to < pair.begin + pair.count; ++to, ++from) {
            row.merged[to] = into.merged[from];
            row.merged_chances[to] = into.merged_chances[from];
            if (pair.count > most_unsorted) row.entry_of_path[to] = into.entry_of_path[from];
          }
        });
      }
    }
  });
}

template <class Real>
void LegTable::load_out_of_all(const OutOf<Real>& table, std::span<MassesOutOf<Real>> masses,
                               std::span<Real> loads) const {
  const auto load_blocks = [&](std::size_t first, std::size_t last, std::span<Real> own) {
    std::vector<std::vector<Real>> block(block_width());
    for (std::size_t begin = first * block_width(); begin < last * block_width(); begin += block_width()) {
      check_stop();
      const std::size_t width = std::min(size_ - begin, block_width());
      for (std::size_t lane = 0; lane < width; ++lane) fill<Real>(block[lane], trees_[begin + lane].paths, 0);
      for (MassesOutOf<Real>& part : masses) {
        for (std::uint32_t source = 0; source < size_; ++source) {
          if (part[source].empty()) continue;
          Real* const row = part[source].data();
          for (std::size_t lane = 0; lane < width; ++lane) block[lane][source] += std::exchange(row[begin + lane], 0);
          for_each_several(source, begin, begin + width, [&](const Several& pair, std::uint32_t in_tree) {
            unmerge(pair, table[source], row + size_, &trees_[pair.other].chances[in_tree],
                    &block[pair.other - begin][size_ + in_tree]);
          });
        }
      }
      for (std::size_t lane = 0; lane < width; ++lane) trees_[begin + lane].spread(block[lane], own);
    }
  };
  const std::size_t blocks = (size_ + block_width() - 1) / block_width();
  lp::parallel_sum(blocks, mass_count() / (8 * loads.size()), loads, load_blocks);
}

template LegTable::Row<float> LegTable::price_into(std::uint32_t, std::span<const float>, Into<float>&) const;
template void LegTable::load_into(std::uint32_t, Into<float>&, std::span<float>) const;
template void LegTable::price_out_of_all(std::span<const float>, OutOf<float>&) const;
template void LegTable::load_out_of_all(const OutOf<float>&, std::span<MassesOutOf<float>>, std::span<float>) const;
template LegTable::Row<double> LegTable::price_into(std::uint32_t, std::span<const double>, Into<double>&) const;
template void LegTable::load_into(std::uint32_t, Into<double>&, std::span<double>) const;
template void LegTable::price_out_of_all(std::span<const double>, OutOf<double>&) const;
template void LegTable::load_out_of_all(const OutOf<double>&, std::span<MassesOutOf<double>>, std::span<double>) const;

}  // namespace loadline::throughput
