#pragma once

#include <utility>

#include "throughput/kernels/table_layout.hpp"

namespace loadline::throughput {

/// The general kernel's rows where legs are short. An entry is a vector with a lane for each of four lengths, so a
/// listed intermediate costs one addition, and those of the usual length cost nothing. Longer legs take further
/// *planes*. `values` has the rows out of every place. Those into a place live only while its block is in hand.
template <class Real>
class ShortRows {
 public:
  static std::size_t size(const BlockTable& table) { return table.planes() * table.places * row_size(table); }
  static std::size_t position(const BlockTable& table, std::size_t source, std::size_t destination, std::size_t hops) {
    return (source * table.planes() + (hops - 1) / quad) * row_size(table) + quad * destination + (hops - 1) % quad;
  }

  ShortRows(const TableLayout& layout, Real* values)
      : layout_(layout),
        table_(*layout.table),
        row_(row_size(table_)),
        planes_(table_.planes()),
        values_(values),
        by_slot_(2 * layout.slots + 2 * quad) {}

  /// Takes the block's weights from `sweep`, and adds the second legs of the flows into it to `sums`.
  LOADLINE_VECTORISED void price_block(std::size_t block, BlockSweep<Real>& sweep, Real* sums) {
    Real* const rows = block_rows();
    for_each_corner(
        block, sweep, rows, [](const std::array<Real*, quad>& by_hops, Real* in, std::size_t step, Real* out) {
          const auto legs =
              Q::transposed({{Q::read(by_hops[0]), Q::read(by_hops[1]), Q::read(by_hops[2]), Q::read(by_hops[3])}});
#pragma GCC unroll 4
          for (std::size_t at = 0; at < quad; ++at) {
            Q::write(in + at * step, legs.rows[at]);
            Q::write(out + at * quad, legs.rows[at]);
          }
        });
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      price_row(1, block * LegBlock::width + lane, rows + lane * planes_ * row_, sums);
  }
  /// Adds the first legs of the flows out of `place`, once every block is priced.
  LOADLINE_VECTORISED void price_source(std::uint32_t place, Real* sums) {
    price_row(0, place, values_ + place * planes_ * row_, sums);
  }

  /// These two are the same, backwards.
  LOADLINE_VECTORISED void load_source(std::uint32_t place, const Real* amounts) {
    load_row(0, place, amounts, values_ + place * planes_ * row_);
  }
  LOADLINE_VECTORISED void load_block(std::size_t block, const Real* amounts, BlockSweep<Real>& sweep) {
    Real* const rows = block_rows();
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      load_row(1, block * LegBlock::width + lane, amounts, rows + lane * planes_ * row_);
    for_each_corner(
        block, sweep, rows, [](const std::array<Real*, quad>& by_hops, Real* in, std::size_t step, Real* out) {
          const auto leg = [&](std::size_t at) { return Q::read(in + at * step) + Q::read(out + at * quad); };
          const auto masses = Q::transposed({{leg(0), leg(1), leg(2), leg(3)}});
#pragma GCC unroll 4
          for (std::size_t at = 0; at < quad; ++at) Q::write(by_hops[at], masses.rows[at]);
        });
  }

 private:
  static constexpr std::size_t quad = BlockTable::hops_a_plane;
  static constexpr std::size_t abreast = LegLengths::abreast;
  using Q = Lanes<Real, quad>;
  using Quad = typename Q::Vector;

  static std::size_t row_size(const BlockTable& table) { return quad * (table.stride + abreast); }

  /// Kept by the thread, so that it stays in the cache.
  Real* block_rows() const {
    thread_local std::vector<Real> rows;
    rows.resize(LegBlock::width * planes_ * row_);
    return rows.data();
  }

  /// Calls `visit(by_hops, in, step, out)` for each place, plane and four destinations, with where they are in the
  /// sweep, in the destinations' rows and in the place's.
  template <class Visit>
  [[gnu::always_inline]] void for_each_corner(std::size_t block, BlockSweep<Real>& sweep, Real* rows,
                                              const Visit& visit) const {
    const std::size_t row = row_;
    const std::size_t step = planes_ * row;
    const std::uint32_t* nodes = table_.nodes_by_hops[block].data();
    const auto cells = sweep.cells();
    for (std::size_t plane = 0; plane < step; plane += row) {
      Real* in = rows + plane;
      Real* out = values_ + plane + quad * block * LegBlock::width;
      for (const Real* const end = in + quad * table_.places; in < end; in += quad, out += step, nodes += quad) {
        constexpr std::size_t rows_ahead = 8;
        const std::array<Real*, quad> own = {cells[nodes[0]], cells[nodes[1]], cells[nodes[2]], cells[nodes[3]]};
        const Real* const later = in + quad * rows_ahead < end ? out + rows_ahead * step : out;
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < LegBlock::width; lane += quad) {
          __builtin_prefetch(later + quad * lane);
          visit({own[0] + lane, own[1] + lane, own[2] + lane, own[3] + lane}, in + lane * step, step,
                out + quad * lane);
        }
      }
    }
  }

  std::size_t planes_of(std::size_t side, std::uint32_t place) const {
    return (table_.lengths[side][place].longest + quad - 1) / quad;
  }

  void clear_group(std::uint32_t place, Real* row) const {
    std::fill(row + quad * table_.groups[place].begin, row + quad * table_.groups[place].end, 0);
  }

  /// Few flows have scattered lists, and many have them in order.
  void prefetch_lists(std::size_t side, std::span<const FlowEnd> ends) const {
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
  Real* values_;
  std::vector<Real> by_slot_;  // One flow's. Past its slots it gives zeros, and takes what has no path.
};

}  // namespace loadline::throughput
