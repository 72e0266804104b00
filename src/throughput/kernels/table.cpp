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
      : layout_(layout), table_(*layout.table), cells_(table_.first_cell.back()) {
    std::size_t work = 4 * cells_.size();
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

  BlockCell<Real>* cells_of(std::size_t block) { return cells_.data() + table_.first_cell[block]; }
  Real& direct(std::size_t flow) { return cells_[layout_.direct[flow].cell].lane[layout_.direct[flow].lane]; }

  template <class Rows, class Visit>
  void for_each_block(const Visit& visit) {
    const std::size_t blocks = table_.blocks.size();
    parallel_pieces(blocks, (blocks + pieces_ - 1) / pieces_, [&](std::size_t begin, std::size_t end) {
      Rows rows(layout_, cells_.data());
      for (; begin < end; ++begin) visit(rows, begin);
    });
  }

  template <class Rows>
  void price_with(std::span<const Real> weights, std::span<Real> sums) {
    std::ranges::fill(sums, 0);
    for_each_block<Rows>([&](Rows& rows, std::size_t block) {
      own_sweep().price(table_.blocks[block], weights.data(), cells_of(block));
      rows.price(1, block, sums.data());
    });
    for_each_block<Rows>([&](Rows& rows, std::size_t block) { rows.price(0, block, sums.data()); });
    for (std::size_t flow = 0; flow < layout_.direct.size(); ++flow) sums[flow * layout_.slots] = direct(flow);
  }

  template <class Rows>
  void load_with(std::span<const Real> amounts, std::span<Real> loads) {
    for_each_block<Rows>([&](Rows& rows, std::size_t block) { rows.load(0, block, amounts.data()); });
    for (std::size_t flow = 0; flow < layout_.direct.size(); ++flow) direct(flow) += amounts[flow * layout_.slots];
    std::vector<Real> added(loads.size());
    lp::parallel_sum(table_.blocks.size(), pieces_, std::span(added),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       Rows rows(layout_, cells_.data());
                       for (std::size_t block = begin; block < end; ++block) {
                         rows.load(1, block, amounts.data());
                         own_sweep().load(table_.blocks[block], cells_of(block), own.data());
                       }
                     });
    for (std::size_t channel = 0; channel < loads.size(); ++channel) loads[channel] += added[channel];
  }

  const TableLayout& layout_;
  const BlockTable& table_;
  std::vector<BlockCell<Real>> cells_;  // Of the legs: weights when pricing, and masses when loading.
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
    const std::uint32_t block = destination / LegBlock::width;
    const std::uint32_t lane = destination % LegBlock::width;
    if (table->blocks[block].counts_paths)
      layout.direct.push_back({table->first_cell[block] + table->blocks[block].start_of(source, lane), lane});
    if (paths.valiant()->intermediates(flows[index].source, flows[index].destination).size() == 0) continue;
    const auto list = table->groups[source].holds(destination) ? &TableLayout::Ends::inner : &TableLayout::Ends::outer;
    (layout.ends[0][source].*list).push_back({index, destination});
    (layout.ends[1][destination].*list).push_back({index, source});
  }
  return std::make_unique<TableKernel>(std::move(layout));
}

}  // namespace loadline::throughput
