#pragma once

#include <limits>
#include <type_traits>
#include <vector>

#include "throughput/kernels/lanes.hpp"
#include "throughput/kernels/leg_block.hpp"

namespace loadline::throughput {

/// A value for each destination of a block.
template <class Real>
struct alignas(64) BlockCell {
  Real lane[LegBlock::width];
};

/// Passes over a `LegBlock`. `cells` has one for each of its starts.
template <class Real>
class BlockSweep {
 public:
  using Cell = BlockCell<Real>;

  /// Sets each cell to the chance of the start's paths.
  void find_chances(const LegBlock& block, Cell* cells) {
    if (!block.counts_paths) forward<false, false>(block, nullptr);
    for (const LegBlock::Start start : block.starts) {
      for_each_part([&](std::size_t, std::size_t at) {
        L::write(cells->lane + at,
                 block.counts_paths ? L::ones_at(start.lanes >> at) : L::read(sums_[start.node].paths.lane + at));
      });
      ++cells;
    }
  }

  /// Sets each cell to the weight of the start's paths, each times its chance.
  LOADLINE_VECTORISED void price(const LegBlock& block, const Real* weights, Cell* cells) {
    const bool counts = block.counts_paths;
    counts ? forward<true, true>(block, weights) : forward<false, true>(block, weights);
    const Sums* const all = sums_.data();
    for (const LegBlock::Start start : block.starts) {
      const Sums& sums = all[start.node];
      for_each_part([&](std::size_t, std::size_t at) {
        const Vector cost = L::read(sums.costs.lane + at);
        L::write(cells->lane + at, counts ? cost / (L::read(sums.paths.lane + at) + tiny) : cost);
      });
      ++cells;
    }
  }

  /// Adds each start's paths, times their chances and its cell, to `loads`. Idle lanes may hold anything finite.
  LOADLINE_VECTORISED void load(const LegBlock& block, const Cell* cells, Real* loads) {
    const bool counts = block.counts_paths;
    counts ? forward<true, false>(block, nullptr) : forward<false, false>(block, nullptr);
    Sums* const all = sums_.data();
    for (const LegBlock::Start start : block.starts) {
      Sums& sums = all[start.node];
      for_each_part([&](std::size_t, std::size_t at) {
        const Vector mass = L::read(cells->lane + at) * L::ones_at(start.lanes >> at);
        L::write(sums.costs.lane + at, counts ? mass / (L::read(sums.paths.lane + at) + tiny) : mass);
      });
      ++cells;
    }
    counts ? backward<true>(block, loads) : backward<false>(block, loads);
  }

 private:
  using L = Lanes<Real>;
  using Vector = typename L::Vector;
  static constexpr std::size_t parts = LegBlock::width / L::width;
  static constexpr Real tiny = std::numeric_limits<Real>::min();
  /// Counts of paths grow exponentially, so each level is scaled to about this sum.
  static constexpr Real level_sum = 1e9;

  /// Over the paths from one node: their count or chance, and their weights times that. Loading keeps masses in
  /// `costs`.
  struct Sums {
    Cell paths, costs;
  };

  template <class Visit>
  [[gnu::always_inline]] static void for_each_part(const Visit& visit) {
#pragma GCC unroll 4
    for (std::size_t part = 0; part < parts; ++part) visit(part, part * L::width);
  }

  static const Real* chances_of(const LegBlock& block) {
    if constexpr (std::is_same_v<Real, float>) {
      return block.rough_chances.data();
    } else {
      return block.chances.data();
    }
  }

  template <bool Counts, bool Prices>
  [[gnu::always_inline]] void forward(const LegBlock& block, const Real* weights) {
    if (sums_.size() < block.nodes.size()) sums_.resize(block.nodes.size());
    scales_.clear();
    Sums* const sums = sums_.data();
    const LegBlock::Arc* const arcs = block.arcs.data();
    const std::uint32_t* const first_chance = block.first_chance.data();
    const Real* const chances = chances_of(block);
    Vector level[parts] = {};
    Vector scale[parts] = {};
    std::uint16_t hops = 0;
    std::uint32_t arc = 0;
    Sums* own = sums;
    for (const LegBlock::Node node : block.nodes) {
      if (Counts && node.hops != hops) {
        hops = node.hops;
        Cell& kept = scales_.emplace_back();
        for_each_part([&](std::size_t part, std::size_t at) {
          L::write(kept.lane + at, scale[part] = level_sum / (level[part] + 1 / level_sum));
          level[part] = Vector{};
        });
      }
      Vector paths[parts] = {};
      Vector costs[parts] = {};
      const bool is_destination = arc == node.end_arc;
      for (; arc < node.end_arc; ++arc) {
        const Sums& to = sums[arcs[arc].to];
        const Real weight = Prices ? weights[arcs[arc].channel] : 0;
        for_each_part([&](std::size_t part, std::size_t at) {
          const Vector onward = L::read(to.paths.lane + at);
          const Vector cost = Prices ? weight * onward + L::read(to.costs.lane + at) : Vector{};
          if constexpr (Counts) {
            paths[part] += onward;
            if (Prices) costs[part] += cost;
          } else {
            const Vector chance = L::read(chances + first_chance[arc] + at);
            paths[part] += chance * onward;
            if (Prices) costs[part] += chance * cost;
          }
        });
      }
      for_each_part([&](std::size_t part, std::size_t at) {
        if (is_destination) {
          paths[part] = L::ones_at(node.lanes >> at);
        } else if (Counts) {
          const Vector kept = scale[part] * L::ones_at(node.lanes >> at);
          paths[part] *= kept;
          costs[part] *= kept;
        }
        if (Counts) level[part] += paths[part];
        L::write(own->paths.lane + at, paths[part]);
        L::write(own->costs.lane + at, costs[part]);
      });
      ++own;
    }
  }

  template <bool Counts>
  [[gnu::always_inline]] void backward(const LegBlock& block, Real* loads) {
    Sums* const sums = sums_.data();
    const LegBlock::Node* const nodes = block.nodes.data();
    const LegBlock::Arc* const arcs = block.arcs.data();
    const std::uint32_t* const first_chance = block.first_chance.data();
    const Real* const chances = chances_of(block);
    std::size_t level = scales_.size();
    for (std::size_t index = block.nodes.size() - 1; nodes[index].end_arc > 0; --index) {
      const LegBlock::Node node = nodes[index];
      Vector mass[parts];
      for_each_part([&](std::size_t part, std::size_t at) {
        mass[part] = L::read(sums[index].costs.lane + at);
        if (Counts) mass[part] *= L::read(scales_[level - 1].lane + at) * L::ones_at(node.lanes >> at);
      });
      if (Counts && nodes[index - 1].hops != node.hops) --level;
      for (std::uint32_t arc = nodes[index - 1].end_arc; arc < node.end_arc; ++arc) {
        const LegBlock::Arc step = arcs[arc];
        const Real* const chance = Counts ? nullptr : chances + first_chance[arc];
        Sums& to = sums[step.to];
        Vector crossing;
        for_each_part([&](std::size_t part, std::size_t at) {
          const Vector moved = Counts ? mass[part] : mass[part] * L::read(chance + at);
          L::add(to.costs.lane + at, moved);
          const Vector own = moved * L::read(to.paths.lane + at);
          crossing = part == 0 ? own : crossing + own;
        });
        loads[step.channel] += L::sum(crossing);
      }
    }
  }

  std::vector<Sums> sums_;
  std::vector<Cell> scales_;  // Of each level from the first hop on.
};

}  // namespace loadline::throughput
