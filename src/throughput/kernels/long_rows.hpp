#pragma once

#include "throughput/kernels/table_layout.hpp"

namespace loadline::throughput {

/// The general kernel's rows where legs have many lengths, with the calls of `ShortRows`. An entry is one leg with its
/// hops; a pair's further lengths take further layers.
template <class Real>
class LongRows {
 public:
  LongRows(const TableLayout& layout, BlockCell<Real>* cells)
      : layout_(layout), table_(*layout.table), cells_(cells), layer_(table_.stride + 1) {}

  void price(std::size_t side, std::size_t block, Real* sums) {
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      price_row(side, block * LegBlock::width + lane, sums);
  }
  void load(std::size_t side, std::size_t block, const Real* amounts) {
    for (std::size_t lane = 0; lane < table_.maker.destinations(block).size(); ++lane)
      load_row(side, block * LegBlock::width + lane, amounts);
  }

 private:
  struct Leg {
    Real value = 0;
    std::uint32_t hops = 0;
  };

  void price_row(std::size_t side, std::uint32_t place, Real* sums) {
    if (layout_.ends[side][place].empty()) return;
    lay_out(side, place, [](Leg& leg, Real value) { leg.value = value; });
    for_each_pairing(side, place, sums,
                     [](const Leg& leg, Real chance, Real* own) { own[leg.hops] += chance * leg.value; });
  }

  void load_row(std::size_t side, std::uint32_t place, const Real* amounts) {
    lay_out(side, place, [](Leg&, Real) {});
    for_each_pairing(side, place, amounts,
                     [](Leg& leg, Real chance, const Real* own) { leg.value += chance * own[leg.hops]; });
    depths_.assign(layer_, 0);
    table_.for_each_leg(side, place, cells_, [&](std::size_t other, std::size_t, Real& value) {
      value = (side == 0 ? 0 : value) + legs_[depths_[other]++ * layer_ + other].value;
    });
  }

  template <class Fill>
  void lay_out(std::size_t side, std::uint32_t place, const Fill& fill) {
    legs_.assign(layer_, {});
    depths_.assign(layer_, 0);
    table_.for_each_leg(side, place, cells_, [&](std::size_t other, std::size_t hops, Real value) {
      const std::size_t at = depths_[other]++ * layer_ + other;
      if (at >= legs_.size()) legs_.resize(legs_.size() + layer_);
      legs_[at].hops = hops;
      fill(legs_[at], value);
    });
  }

  /// Calls `visit(leg, chance of the other leg, the flow's slots from the other leg's hops on)`.
  template <class Slot, class Visit>
  void for_each_pairing(std::size_t side, std::uint32_t place, Slot* by_flow, const Visit& visit) {
    const auto for_each_flow = [&](std::span<const FlowEnd> ends, bool inner, BlockTable::Group skipped) {
      for (const FlowEnd end : ends) {
        const LegLengths& lengths = table_.lengths[1 - side][end.other];
        for (std::size_t first = 0; first < legs_.size(); first += layer_) {
          for (const LegLengths::Run& run : inner ? lengths.inner : lengths.outer) {
            Slot* const own = by_flow + end.flow * layout_.slots + run.hops;
            const auto chance = static_cast<Real>(run.chance);
            for (const std::uint16_t other : std::span(lengths.places).subspan(run.begin, run.end - run.begin)) {
              if (!skipped.holds(other)) visit(legs_[first + other], chance, own);
            }
          }
        }
      }
    };
    for_each_flow(layout_.ends[side][place].outer, false, table_.groups[place]);
    for_each_flow(layout_.ends[side][place].inner, true, {});
  }

  const TableLayout& layout_;
  const BlockTable& table_;
  BlockCell<Real>* cells_;
  std::size_t layer_;
  std::vector<Leg> legs_;
  std::vector<std::uint32_t> depths_;
};

}  // namespace loadline::throughput
