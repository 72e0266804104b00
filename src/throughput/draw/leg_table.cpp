#include "throughput/draw/leg_table.hpp"

#include <limits>

#include "core/deadline.hpp"
#include "lp/parallel_sum.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t ends_per_block = 16;  // Their entries in a source's row share a cache line.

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
  parallel_pieces(size, ends_per_block, [&](std::size_t begin, std::size_t end) {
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
  parallel_pieces(size_, ends_per_block, [&](std::size_t begin, std::size_t end) {
    routing::PathDag scratch;
    for (std::size_t at = begin; at < end; ++at) trees_[at] = unfold(ends_.routers[at], scratch);
  });
  std::vector<std::size_t> next(size_ + 1), pairs(size_, 1);
  for (const Tree& tree : trees_) {
    for (const Several& pair : tree.several) {
      next[pair.other + 1] += pair.count;
      ++pairs[pair.other];
    }
  }
  for (std::size_t source = 0; source < size_; ++source) {
    next[source + 1] += next[source];
    out_of_[source].reserve(pairs[source]);
  }
  merged_count_ = next.back();
  const Several closing{static_cast<std::uint32_t>(size_)};
  for (std::uint32_t destination = 0; destination < size_; ++destination) {
    Tree& tree = trees_[destination];
    for (const Several& pair : tree.several) {
      tree.begins_out_of.push_back(next[pair.other]);
      out_of_[pair.other].push_back({destination, tree.begins_out_of.back(), pair.count});
      next[pair.other] += pair.count;
    }
    tree.several.push_back(closing);
  }
  for (std::vector<Several>& row : out_of_) row.push_back(closing);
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
LegTable::Row<Real> LegTable::price_into(std::uint32_t destination, std::span<const Real> weights,
                                         Into<Real>& into) const {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const Tree& tree = trees_[destination];
  into.costs.assign(tree.paths + spare, infinity);
  Real* const costs = into.costs.data();
  costs[destination] = 0;
  for (const Tree::Step& step : tree.steps) costs[step.path] = weights[step.channel] + costs[step.rest];

  Merged<Real>& merged = into.merged;
  merged.costs.assign(tree.chances.size() + spare, infinity);
  merged.chances.assign(tree.chances.size() + spare, 0);
  merged.entry_of_path.resize(tree.chances.size());
  for (const auto& [other, begin, count] : tree.several) {
    if (count <= most_unsorted) {
      for (std::uint32_t path = begin; path < begin + count; ++path) {
        merged.costs[path] = costs[size_ + path];
        merged.chances[path] = static_cast<Real>(tree.chances[path]);
        merged.entry_of_path[path] = path - begin;
      }
      continue;
    }
    into.order.resize(count);
    for (std::uint32_t path = 0; path < count; ++path) into.order[path] = {costs[size_ + begin + path], begin + path};
    std::ranges::sort(into.order, {}, &std::pair<Real, std::uint32_t>::first);
    for (std::uint32_t at = 0, entry = 0; at < count; ++at) {
      const auto [cost, path] = into.order[at];
      entry += at > 0 && cost > into.order[at - 1].first ? 1 : 0;
      merged.costs[begin + entry] = cost;
      merged.chances[begin + entry] += static_cast<Real>(tree.chances[path]);
      merged.entry_of_path[path] = entry;
    }
  }
  into.masses.assign(tree.paths + spare, 0);
  into.merged_masses.assign(tree.chances.size() + spare, 0);
  return {costs,
          into.masses.data(),
          tree.several.data(),
          merged.costs.data(),
          merged.chances.data(),
          into.merged_masses.data()};
}

// Shares out the masses of a pair's merged entries, which start at `begin`, among its paths.
template <class Real>
void LegTable::unmerge(const Tree& tree, const Several& pair, const Merged<Real>& merged, std::size_t begin,
                       const Real* merged_masses, std::vector<Real>& masses) const {
  for (std::uint32_t path = 0; path < pair.count; ++path) {
    const std::size_t entry = begin + merged.entry_of_path[begin + path];
    masses[size_ + pair.begin + path] +=
        merged_masses[entry] * static_cast<Real>(tree.chances[pair.begin + path]) / merged.chances[entry];
  }
}

template <class Real>
void LegTable::spread(const Tree& tree, std::vector<Real>& masses, std::span<Real> loads) const {
  for (const Tree::Step& step : std::views::reverse(tree.steps)) {
    const Real mass = masses[step.path];
    masses[step.rest] += mass;
    loads[step.channel] += mass;
  }
}

template <class Real>
void LegTable::load_into(std::uint32_t destination, Into<Real>& into, std::span<Real> loads) const {
  const Tree& tree = trees_[destination];
  for (const Several& pair : tree.several)
    unmerge(tree, pair, into.merged, pair.begin, into.merged_masses.data(), into.masses);
  spread(tree, into.masses, loads);
}

template <class Real>
void LegTable::price_out_of_all(std::span<const Real> weights, OutOf<Real>& table) const {
  table.single_costs.resize(size_ * size_ + spare);
  table.merged.resize(merged_count_);
  parallel_pieces(size_, 4 * ends_per_block, [&](std::size_t first, std::size_t last) {
    Into<Real> into;
    std::vector<Real> block(ends_per_block * size_);
    for (std::size_t begin = first; begin < last; begin += ends_per_block) {
      const std::size_t width = std::min(last - begin, ends_per_block);
      for (std::size_t lane = 0; lane < width; ++lane) {
        const Tree& tree = trees_[begin + lane];
        std::copy_n(price_into(begin + lane, weights, into).single_costs, size_, &block[lane * size_]);
        for (std::size_t index = 0; index < tree.begins_out_of.size(); ++index) {
          const Several& pair = tree.several[index];
          for (std::size_t from = pair.begin, to = tree.begins_out_of[index]; from < pair.begin + pair.count;) {
            table.merged.costs[to] = into.merged.costs[from];
            table.merged.chances[to] = into.merged.chances[from];
            table.merged.entry_of_path[to++] = into.merged.entry_of_path[from++];
          }
        }
      }
      for (std::size_t source = 0; source < size_; ++source) {
        Real* const row = &table.single_costs[source * size_ + begin];
        for (std::size_t lane = 0; lane < width; ++lane) row[lane] = block[lane * size_ + source];
      }
    }
  });
}

template <class Real>
void LegTable::load_out_of_all(const OutOf<Real>& table, std::span<std::vector<Real>> masses,
                               std::span<Real> loads) const {
  const auto load_blocks = [&](std::size_t first, std::size_t last, std::span<Real> own) {
    std::vector<Real> block, into;
    for (std::size_t begin = first * ends_per_block; begin < last * ends_per_block; begin += ends_per_block) {
      check_stop();
      const std::size_t width = std::min(size_ - begin, ends_per_block);
      block.assign(ends_per_block * size_, 0);
      for (std::vector<Real>& part : masses) {
        for (std::size_t source = 0; source < size_; ++source) {
          Real* const row = &part[source * size_ + begin];
          Real* const sums = &block[source * ends_per_block];
#pragma omp simd
          for (std::size_t lane = 0; lane < width; ++lane) sums[lane] += std::exchange(row[lane], 0);
        }
      }
      for (std::size_t lane = 0; lane < width; ++lane) {
        const Tree& tree = trees_[begin + lane];
        into.assign(tree.paths, 0);
        for (std::size_t source = 0; source < size_; ++source) into[source] = block[source * ends_per_block + lane];
        for (std::vector<Real>& part : masses) {
          Real* const merged_masses = part.data() + size_ * size_;
          for (std::size_t index = 0; index < tree.begins_out_of.size(); ++index) {
            unmerge(tree, tree.several[index], table.merged, tree.begins_out_of[index], merged_masses, into);
            std::fill_n(merged_masses + tree.begins_out_of[index], tree.several[index].count, 0);
          }
        }
        spread(tree, into, own);
      }
    }
  };
  const std::size_t blocks = (size_ + ends_per_block - 1) / ends_per_block;
  lp::parallel_sum(blocks, mass_count() / (8 * loads.size()), loads, load_blocks);
}

template LegTable::Row<float> LegTable::price_into(std::uint32_t, std::span<const float>, Into<float>&) const;
template void LegTable::load_into(std::uint32_t, Into<float>&, std::span<float>) const;
template void LegTable::price_out_of_all(std::span<const float>, OutOf<float>&) const;
template void LegTable::load_out_of_all(const OutOf<float>&, std::span<std::vector<float>>, std::span<float>) const;
template LegTable::Row<double> LegTable::price_into(std::uint32_t, std::span<const double>, Into<double>&) const;
template void LegTable::load_into(std::uint32_t, Into<double>&, std::span<double>) const;
template void LegTable::price_out_of_all(std::span<const double>, OutOf<double>&) const;
template void LegTable::load_out_of_all(const OutOf<double>&, std::span<std::vector<double>>, std::span<double>) const;

}  // namespace loadline::throughput
