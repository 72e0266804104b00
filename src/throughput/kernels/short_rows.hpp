#pragma once

#include <utility>

#include "throughput/kernels/table_layout.hpp"

namespace loadline::throughput {

/// The general kernel's rows where legs are short. An entry is a vector with a lane for each of four lengths, so a
/// listed intermediate costs one addition, and those of the usual length cost nothing. Longer legs take further
/// *planes*. Rows are made from the cells, for the places of one block at a time.
template <class Real>
class ShortRows {
 public:
  ShortRows(const TableLayout& layout, BlockCell<Real>* cells)
      : layout_(layout),
        table_(*layout.table),
        row_(quad * (table_.stride + abreast)),
        planes_(table_.planes()),
        cells_(cells),
        by_slot_(2 * layout.slots + 2 * quad) {}

  /// Adds to `sums` the first (side 0) or second legs of the flows that have that end among the block's places.
  LOADLINE_VECTORISED void price(std::size_t side, std::size_t block, Real* sums) {
    Real* const rows = block_rows();
    for_each_corner(side, block, rows, [](const std::array<Real*, quad>& by_hops, Real* row, std::size_t step) {
      const auto legs =
          Q::transposed({{Q::read(by_hops[0]), Q::read(by_hops[1]), Q::read(by_hops[2]), Q::read(by_hops[3])}});
#pragma GCC unroll 4
      for (std::size_t at = 0; at < quad; ++at) Q::write(row + at * step, legs.rows[at]);
    });
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      price_row(side, block * LegBlock::width + lane, rows + lane * planes_ * row_, sums);
  }

  /// `price`, backwards. Side 0 comes first and replaces the cells, and side 1 adds to them.
  LOADLINE_VECTORISED void load(std::size_t side, std::size_t block, const Real* amounts) {
    Real* const rows = block_rows();
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      load_row(side, block * LegBlock::width + lane, amounts, rows + lane * planes_ * row_);
    for_each_corner(
        side, block, rows, [side](const std::array<Real*, quad>& by_hops, const Real* row, std::size_t step) {
          const auto masses =
              Q::transposed({{Q::read(row), Q::read(row + step), Q::read(row + 2 * step), Q::read(row + 3 * step)}});
#pragma GCC unroll 4
          for (std::size_t at = 0; at < quad; ++at)
            Q::write(by_hops[at], side == 0 ? masses.rows[at] : Q::read(by_hops[at]) + masses.rows[at]);
        });
  }

 private:
  static constexpr std::size_t quad = BlockTable::hops_a_plane;
  static constexpr std::size_t abreast = LegLengths::abreast;
  using Q = Lanes<Real, quad>;
  using Quad = typename Q::Vector;

  /// Kept by the thread, so that it stays in the cache.
  Real* block_rows() const {
    thread_local std::vector<Real> rows;
    rows.resize(LegBlock::width * planes_ * row_);
    return rows.data();
  }

  /// Calls `visit(by_hops, row, step)` for each source, plane and four destinations, with where their legs are among
  /// the cells and in the rows.
  template <class Visit>
  [[gnu::always_inline]] void for_each_corner(std::size_t side, std::size_t own, Real* rows, const Visit& visit) {
    const std::size_t row = row_;
    const std::size_t place_rows = planes_ * row;
    BlockCell<Real>* const spare = &spare_;
    const auto for_sources = [&](std::size_t block, std::size_t first, std::size_t count, Real* corner,
                                 std::size_t source_step, std::size_t step) {
      BlockCell<Real>* const cells = cells_ + table_.first_cell[block];
      const std::uint32_t* starts = &table_.starts_by_hops[block][first * planes_ * quad];
      for (; count > 0; --count, corner += source_step) {
        for (std::size_t plane = 0; plane < place_rows; plane += row, starts += quad) {
          const auto cell = [&](std::size_t at) {
            return (starts[at] == BlockTable::no_start ? spare : cells + starts[at])->lane;
          };
          const std::array<Real*, quad> legs = {cell(0), cell(1), cell(2), cell(3)};
#pragma GCC unroll 4
          for (std::size_t lane = 0; lane < LegBlock::width; lane += quad)
            visit({legs[0] + lane, legs[1] + lane, legs[2] + lane, legs[3] + lane}, corner + plane + lane * step, step);
        }
      }
    };
    if (side == 1) return for_sources(own, 0, table_.places, rows, quad, place_rows);
    const std::size_t first = own * LegBlock::width;
    const std::size_t count = table_.maker.destinations(own).size();
    for (std::size_t block = 0; block < table_.blocks.size(); ++block) {
      if (block + 1 < table_.blocks.size()) prefetch_cells(block + 1, first, count);
      for_sources(block, first, count, rows + quad * LegBlock::width * block, place_rows, quad);
    }
  }

  [[gnu::always_inline]] void prefetch_cells(std::size_t block, std::size_t first, std::size_t count) const {
    const auto& first_start = table_.blocks[block].first_start;
    for (std::size_t at = first_start[first], end = first_start[first + count]; at < end; ++at)
      __builtin_prefetch(cells_ + table_.first_cell[block] + at);
  }

  std::size_t planes_of(std::size_t side, std::uint32_t place) const {
    return (table_.lengths[side][place].longest + quad - 1) / quad;
  }

  void clear_group(std::uint32_t place, Real* row) const {
    std::fill(row + quad * table_.groups[place].begin, row + quad * table_.groups[place].end, 0);
  }

  /// Few flows have scattered lists, and many have them in order.
  [[gnu::always_inline]] void prefetch_lists(std::size_t side, std::span<const FlowEnd> ends) const {
    for (const FlowEnd end : ends.first(std::min<std::size_t>(ends.size(), 32))) {
      const LegLengths& lengths = table_.lengths[1 - side][end.other];
      __builtin_prefetch(lengths.outer.data());
      __builtin_prefetch(lengths.places.data());
    }
  }

  void price_row(std::size_t side, std::uint32_t place, Real* row, Real* sums) {
    const TableLayout::Ends& ends = layout_.ends[side][place];
    if (ends.empty()) return;
    prefetch_lists(side, ends.outer);
    for (std::size_t plane = 0; plane < planes_of(side, place); ++plane, row += row_) {
      std::fill(row + quad * table_.places, row + row_, 0);
      Real* const by_slot = &by_slot_[1 + plane * quad];
      for (const FlowEnd end : ends.inner) {
        const LegLengths& lengths = table_.lengths[1 - side][end.other];
        price_runs(row, lengths, lengths.inner, by_slot);
        hand_over(sums + end.flow * layout_.slots);
      }
      clear_group(place, row);
      const Quad total = total_of(row);
      for (const FlowEnd end : ends.outer) {
        const LegLengths& lengths = table_.lengths[1 - side][end.other];
        const Quad listed = price_runs(row, lengths, lengths.outer, by_slot);
        Q::add(by_slot + lengths.usual, total - listed);
        hand_over(sums + end.flow * layout_.slots);
      }
    }
  }

  void load_row(std::size_t side, std::uint32_t place, const Real* amounts, Real* row) {
    const TableLayout::Ends& ends = layout_.ends[side][place];
    prefetch_lists(side, ends.outer);
    for (std::size_t plane = 0; plane < planes_of(side, place); ++plane, row += row_) {
      const Real* const by_slot = &by_slot_[1 + plane * quad];
      Quad everywhere{};
      for (const FlowEnd end : ends.outer) {
        if (take(amounts + end.flow * layout_.slots))
          everywhere += Q::read(by_slot + table_.lengths[1 - side][end.other].usual);
      }
#pragma GCC unroll 4
      for (std::size_t at = 0, end = row_; at < end; at += quad) Q::write(row + at, everywhere);
      for (const FlowEnd end : ends.outer) {
        const LegLengths& lengths = table_.lengths[1 - side][end.other];
        if (take(amounts + end.flow * layout_.slots))
          load_runs(by_slot, Q::read(by_slot + lengths.usual), lengths, lengths.outer, row);
      }
      clear_group(place, row);
      for (const FlowEnd end : ends.inner) {
        const LegLengths& lengths = table_.lengths[1 - side][end.other];
        if (take(amounts + end.flow * layout_.slots)) load_runs(by_slot, Quad{}, lengths, lengths.inner, row);
      }
    }
  }

  [[gnu::always_inline]] Quad total_of(const Real* row) const {
    Quad sums[abreast] = {};
    for (const Real* const end = row + row_; row < end; row += quad * abreast) {
#pragma GCC unroll 4
      for (std::size_t at = 0; at < abreast; ++at) sums[at] += Q::read(row + quad * at);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  /// Returns the sum of what it added to `by_slot`.
  [[gnu::always_inline]] static Quad price_runs(const Real* row, const LegLengths& lengths,
                                                std::span<const LegLengths::Run> runs, Real* by_slot) {
    const std::uint16_t* const places = lengths.places.data();
    Quad all{};
    for (const LegLengths::Run& run : runs) {
      Quad sums[abreast] = {};
      for (const std::uint16_t *next = places + run.begin, *end = places + run.end; next < end; next += abreast) {
#pragma GCC unroll 4
        for (std::size_t at = 0; at < abreast; ++at) sums[at] += Q::read(row + quad * next[at]);
      }
      const Quad sum = ((sums[0] + sums[1]) + (sums[2] + sums[3])) * static_cast<Real>(run.chance);
      Q::add(by_slot + run.hops, sum);
      all += sum;
    }
    return all;
  }

  [[gnu::always_inline]] static void load_runs(const Real* by_slot, Quad usual, const LegLengths& lengths,
                                               std::span<const LegLengths::Run> runs, Real* row) {
    const std::uint16_t* const places = lengths.places.data();
    for (const LegLengths::Run& run : runs) {
      const Quad added = (Q::read(by_slot + run.hops) - usual) * static_cast<Real>(run.chance);
      for (const std::uint16_t *next = places + run.begin, *end = places + run.end; next < end; next += abreast) {
#pragma GCC unroll 4
        for (std::size_t at = 0; at < abreast; ++at) Q::add(row + quad * next[at], added);
      }
    }
  }

  void hand_over(Real* sums) {
    for (std::size_t slot = 1; slot < layout_.slots; ++slot) sums[slot] += std::exchange(by_slot_[slot], 0);
  }

  /// Returns whether the flow has any amount.
  bool take(const Real* amounts) {
    bool any = false;
    for (std::size_t slot = 1; slot < layout_.slots; ++slot) any |= (by_slot_[slot] = amounts[slot]) != 0;
    return any;
  }

  const TableLayout& layout_;
  const BlockTable& table_;
  std::size_t row_, planes_;
  BlockCell<Real>* cells_;
  BlockCell<Real> spare_{};    // Stands in for a length that no leg has.
  std::vector<Real> by_slot_;  // One flow's. Past its slots it gives zeros, and takes what has no path.
};

}  // namespace loadline::throughput
