#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "throughput/kernels/block_sweep.hpp"

namespace loadline::throughput {

/// How long the legs out of, or into, one place are. Where the table has `totals`, the legs of the usual length are
/// not listed: they are all the places, less the listed ones.
struct LegLengths {
  static constexpr std::size_t abreast =
      4;  ///< Runs are padded to a multiple of this, with the place `BlockTable::stride`.
  /// Places whose legs have so many hops with this chance. `BlockTable::slots` hops mean that there is no such leg.
  struct Run {
    std::uint32_t begin = 0, end = 0;
    std::uint32_t hops = 0;
    double chance = 0;
  };

  std::vector<std::uint16_t> places;
  std::vector<Run> outer, inner;  ///< For flows between groups, or with no groups; and for those inside one.
  std::uint32_t usual = 0, longest = 0;
};

/// What the general kernel knows of a network, whatever the flows. Side 0 is the legs out of a place, and side 1 those
/// into it.
struct BlockTable {
  struct Group {
    std::uint32_t begin = 0, end = 0;
    bool holds(std::uint32_t place) const { return place >= begin && place < end; }
  };

  static constexpr std::size_t hops_a_plane = 4;
  static constexpr std::uint32_t no_start = ~std::uint32_t{0};

  /// Throws InputError if it will not fit.
  explicit BlockTable(const routing::Paths& paths);

  LegBlockMaker maker;
  std::vector<LegBlock> blocks;
  std::vector<std::size_t> first_cell;  ///< Of each block, in a table with a cell for each start, and the end.
  std::size_t places = 0, stride = 0, slots = 1;
  bool totals = false;
  std::vector<Group> groups;  ///< Of each place. Empty ranges unless it is a dragonfly.
  std::array<std::vector<LegLengths>, 2> lengths;
  /// With `totals`, for each block: entry `(place * planes() + plane) * hops_a_plane + rest` is the start of the
  /// place's legs of `plane * hops_a_plane + rest + 1` hops, or else `no_start`.
  std::vector<std::vector<std::uint32_t>> starts_by_hops;

  std::size_t planes() const { return (slots / 2 + hops_a_plane - 1) / hops_a_plane; }

  /// Calls `visit(other place, hops, value)` for the legs of one place, in a table with all the blocks' cells.
  template <class Cell, class Visit>
  void for_each_leg(std::size_t side, std::uint32_t place, Cell* cells, const Visit& visit) const {
    if (side == 1) {
      const std::uint32_t lane = place % LegBlock::width;
      cells += first_cell[place / LegBlock::width];
      for (const LegBlock::Start& start : blocks[place / LegBlock::width].starts) {
        if ((start.lanes >> lane & 1) != 0) visit(start.place, start.hops, cells->lane[lane]);
        ++cells;
      }
      return;
    }
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const LegBlock& block = blocks[index];
      for (std::uint32_t at = block.first_start[place], end = block.first_start[place + 1]; at < end; ++at) {
        Cell& cell = cells[first_cell[index] + at];
        for (unsigned lanes = block.starts[at].lanes; lanes != 0; lanes &= lanes - 1)
          visit(index * LegBlock::width + std::countr_zero(lanes), block.starts[at].hops,
                cell.lane[std::countr_zero(lanes)]);
      }
    }
  }
};

}  // namespace loadline::throughput
