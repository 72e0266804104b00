// On any network. Passes over `LegBlock`s price every leg. A Valiant path's weight is its first leg's plus its
// second's, and its slot is fixed by the two lengths. So a flow takes its source's row of weights and sums it over the
// places whose legs into the destination have each length, and then the same from the other end. Loading is that,
// backwards.
#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/long_rows.hpp"
#include "throughput/kernels/short_rows.hpp"

namespace loadline::throughput {
namespace {

template <class Real>
class TableEngine {
 public:
  explicit TableEngine(const TableLayout& layout)
      : layout_(layout),
        table_(*layout.table),
        values_(table_.totals ? ShortRows<Real>::size(table_) : LongRows<Real>::size(table_)) {
    std::size_t work = values_.size() / 4;
    for (const LegBlock& block : table_.blocks) work += block.arcs.size();
    pieces_ = std::clamp<std::size_t>(work >> 14, 1, std::min<std::size_t>(16, table_.blocks.size()));
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    table_.totals ? price_with<ShortRows<Real>>(weights, sums) : price_with<LongRows<Real>>(weights, sums);
  }
  void load(std::span<const Real> amounts, std::span<Real> loads) {
    table_.totals ? load_with<ShortRows<Real>>(amounts, loads) : load_with<LongRows<Real>>(amounts, loads);
  }

 private:
  /// Kept by the thread, so that it stays in the cache.
  static BlockSweep<Real>& own_sweep() {
    thread_local BlockSweep<Real> sweep;
    return sweep;
  }

  template <class Rows, class Visit>
  void for_each(std::size_t count, const Visit& visit) {
    parallel_pieces(count, (count + pieces_ - 1) / pieces_, [&](std::size_t begin, std::size_t end) {
      Rows rows(layout_, values_.data());
      for (; begin < end; ++begin) visit(rows, begin);
    });
  }

  template <class Rows>
  void price_with(std::span<const Real> weights, std::span<Real> sums) {
    std::ranges::fill(sums, 0);
    for_each<Rows>(table_.blocks.size(), [&](Rows& rows, std::size_t block) {
      own_sweep().price(table_.blocks[block], weights.data());
      rows.price_block(block, own_sweep(), sums.data());
    });
    for (std::size_t flow = 0; flow < layout_.direct.size(); ++flow)
      sums[flow * layout_.slots] = values_[layout_.direct[flow]];
    for_each<Rows>(table_.places, [&](Rows& rows, std::size_t place) { rows.price_source(place, sums.data()); });
  }

  template <class Rows>
  void load_with(std::span<const Real> amounts, std::span<Real> loads) {
    for_each<Rows>(table_.places, [&](Rows& rows, std::size_t place) { rows.load_source(place, amounts.data()); });
    for (std::size_t flow = 0; flow < layout_.direct.size(); ++flow)
      values_[layout_.direct[flow]] += amounts[flow * layout_.slots];
    std::vector<Real> added(loads.size());
    lp::parallel_sum(table_.blocks.size(), pieces_, std::span(added),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       Rows rows(layout_, values_.data());
                       for (std::size_t block = begin; block < end; ++block) {
                         own_sweep().begin_load(table_.blocks[block]);
                         rows.load_block(block, amounts.data(), own_sweep());
                         own_sweep().end_load(table_.blocks[block], own.data());
                       }
                     });
    for (std::size_t channel = 0; channel < loads.size(); ++channel) loads[channel] += added[channel];
  }

  const TableLayout& layout_;
  const BlockTable& table_;
  std::vector<Real> values_;  // Of the legs: weights when pricing, and masses when loading.
  std::size_t pieces_ = 1;
};

class TableKernel final : public KernelOf<TableLayout, TableEngine> {
 public:
  using KernelOf::KernelOf;

  double rounding() const override { return layout().table->totals ? rounding_of_differences : 0; }

  std::uint32_t minimal_hops(const Flow& flow, routing::Path& only_path) const override {
    const BlockTable& table = *layout().table;
    const std::uint32_t destination = table.maker.place_of(flow.destination);
    const LegBlock& block = table.blocks[destination / LegBlock::width];
    if (!block.counts_paths) return 0;
    const std::uint32_t lane = destination % LegBlock::width;
    const LegBlock::Start& start = block.starts[block.start_of(table.maker.place_of(flow.source), lane)];
    if (!block.find_only_path(start.node, lane, only_path)) only_path.clear();
    return start.hops;
  }
};

}  // namespace

std::unique_ptr<ValiantKernel> table_kernel(const routing::Paths& paths, const std::shared_ptr<const BlockTable>& table,
                                            std::span<const Flow> flows) {
  TableLayout layout{.table = table, .slots = table->slots};
  for (auto& ends : layout.ends) ends.resize(table->places);
  for (std::uint32_t index = 0; index < flows.size(); ++index) {
    const std::uint32_t source = table->maker.place_of(flows[index].source);
    const std::uint32_t destination = table->maker.place_of(flows[index].destination);
    if (const LegBlock& block = table->blocks[destination / LegBlock::width]; block.counts_paths) {
      const std::size_t hops = block.starts[block.start_of(source, destination % LegBlock::width)].hops;
      const auto position = table->totals ? ShortRows<float>::position : LongRows<float>::position;
      layout.direct.push_back(position(*table, source, destination, hops));
    }
    if (paths.valiant()->intermediates(flows[index].source, flows[index].destination).size() == 0) continue;
    const auto list = table->groups[source].holds(destination) ? &TableLayout::Ends::inner : &TableLayout::Ends::outer;
    (layout.ends[0][source].*list).push_back({index, destination});
    (layout.ends[1][destination].*list).push_back({index, source});
  }
  return std::make_unique<TableKernel>(std::move(layout));
}

}  // namespace loadline::throughput
