// A damaged network is its intact one plus a sparse correction. With L the legs before and D what changed, a flow's
// Valiant paths are (L + D)(L + D): the intact kernel gives LL, and DL + LD + DD are listed, over the few intermediates
// that have a changed leg. Failed channels weigh nothing, and what is loaded on them cancels.
#include <array>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/kernels/changed_legs.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/mostly_ones.hpp"

namespace loadline::throughput {
namespace {

/// The correction's rows are the intact network's channels and then the changed legs' rows; its columns are the slots.
struct CorrectedLayout {
  std::size_t slots = 0, flows = 0, channels = 0;
  std::unique_ptr<ValiantKernel> intact;
  std::shared_ptr<const ChangedLegs> changed;
  MostlyOnes correction;
  std::vector<std::uint8_t> has_intermediates;
};

template <class Real>
class CorrectedEngine {
 public:
  explicit CorrectedEngine(const CorrectedLayout& layout)
      : layout_(layout),
        intact_slots_(layout.intact->slots()),
        by_intact_slot_(layout.flows * intact_slots_),
        by_slot_(layout.flows * layout.slots),
        intact_loads_(layout.channels) {
    for (auto& values : by_row_) values.resize(layout.channels + layout.changed->rows().size());
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    const auto intact_weights = std::span(by_row_[0]).first(layout_.channels);
    std::ranges::fill(intact_weights, 0);
    for (std::size_t id = 0; id < weights.size(); ++id) intact_weights[layout_.changed->intact_ids()[id]] = weights[id];
    layout_.intact->price(intact_weights, by_intact_slot_);
    layout_.changed->price<Real>(intact_weights, std::span(by_row_[0]).subspan(layout_.channels));
    layout_.correction.ones.price<Real>(by_row_[0], sums);
    layout_.correction.others.price<Real>(by_row_[0], by_slot_);
    for (std::size_t flow = 0; flow < layout_.flows; ++flow) {
      if (layout_.has_intermediates[flow] == 0) continue;
      Real* const own = &sums[flow * layout_.slots];
      for (std::size_t hops = 0; hops < layout_.slots; ++hops) own[hops] += by_slot_[flow * layout_.slots + hops];
      for (std::size_t hops = 0; hops < intact_slots_; ++hops)
        own[hops] += by_intact_slot_[flow * intact_slots_ + hops];
    }
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    for (std::size_t flow = 0; flow < layout_.flows; ++flow) {
      for (std::size_t hops = 0; hops < intact_slots_; ++hops) {
        by_intact_slot_[flow * intact_slots_ + hops] =
            layout_.has_intermediates[flow] != 0 ? amounts[flow * layout_.slots + hops] : 0;
      }
    }
    layout_.correction.ones.load<Real>(amounts, by_row_[0]);
    layout_.correction.others.load<Real>(amounts, by_row_[1]);
    for (std::size_t row = 0; row < by_row_[0].size(); ++row) by_row_[0][row] += by_row_[1][row];
    layout_.changed->load<Real>(std::span(by_row_[0]).subspan(layout_.channels), intact_loads_);
    layout_.intact->load(by_intact_slot_, intact_loads_);
    for (std::size_t id = 0; id < loads.size(); ++id) {
      const ChannelId before = layout_.changed->intact_ids()[id];
      loads[id] += intact_loads_[before] + by_row_[0][before];
    }
  }

 private:
  const CorrectedLayout& layout_;
  std::size_t intact_slots_;
  std::vector<Real> by_intact_slot_, by_slot_, intact_loads_;
  std::array<std::vector<Real>, 2> by_row_;
};

class CorrectionLister {
 public:
  CorrectionLister(const Legs& intact, const CorrectedLayout& layout)
      : intact_(intact), changed_(*layout.changed), channels_(layout.channels), by_hops_(layout.slots) {}

  void list(const Flow& flow, bool has_intermediates, MostlyOnes& correction) {
    if (has_intermediates) add_intermediates(flow);
    for (lp::Column& column : by_hops_) {
      correction.add(column);
      column.clear();
    }
  }

 private:
  using Change = ChangedLegs::Change;

  void add_intermediates(const Flow& flow) {
    const auto ranges = id_ranges(intact_.paths().valiant()->intermediates(flow.source, flow.destination));
    const auto is_intermediate = [&](RouterId router) {
      return std::ranges::any_of(ranges,
                                 [&](const auto& range) { return router >= range.begin && router < range.end; });
    };
    const auto seconds = changed_.changes(1, flow.destination);
    auto second = seconds.begin();
    for (const Change& first : changed_.changes(0, flow.source)) {
      if (!is_intermediate(first.other)) continue;
      add_with_intact(first, first.other, flow.destination);
      while (second != seconds.end() && second->other < first.other) ++second;
      if (second != seconds.end() && second->other == first.other) add_both(first, *second);
    }
    for (const Change& change : seconds) {
      if (is_intermediate(change.other)) add_with_intact(change, flow.source, change.other);
    }
  }

  void add_with_intact(const Change& change, RouterId from, RouterId to) {
    intact_.read(from, to, reading_);
    for (std::uint32_t index = change.first_row; index < change.end_row; ++index) {
      const ChangedLegs::Row& row = changed_.rows()[index];
      for (const Legs::Reading::Part& part : reading_.parts) {
        lp::Column& column = by_hops_[row.hops + part.hops];
        column.push_back({channels_ + index, part.chance});
        if (row.chance == 0) continue;
        for (const lp::Entry& entry : reading_.of(part))
          column.push_back({entry.row, row.chance * part.chance * entry.times});
      }
    }
  }

  void add_both(const Change& first, const Change& second) {
    const auto rows = changed_.rows();
    for (std::uint32_t out = first.first_row; out < first.end_row; ++out) {
      for (std::uint32_t in = second.first_row; in < second.end_row; ++in) {
        lp::Column& column = by_hops_[rows[out].hops + rows[in].hops];
        column.push_back({channels_ + out, rows[in].chance});
        column.push_back({channels_ + in, rows[out].chance});
      }
    }
  }

  const Legs& intact_;
  const ChangedLegs& changed_;
  std::uint32_t channels_;
  std::vector<lp::Column> by_hops_;
  Legs::Reading reading_;
};

class CorrectedKernel final : public KernelOf<CorrectedLayout, CorrectedEngine> {
 public:
  using KernelOf::KernelOf;
  double rounding() const override { return rounding_of_differences; }
};

}  // namespace

std::unique_ptr<ValiantKernel> corrected_kernel(const routing::Paths& damaged, const Legs& intact,
                                                std::unique_ptr<ValiantKernel> intact_kernel,
                                                const std::shared_ptr<const ChangedLegs>& changed,
                                                std::span<const Flow> flows) {
  const std::size_t intact_slots = intact_kernel->slots();
  CorrectedLayout layout{.slots = intact_slots,
                         .flows = flows.size(),
                         .channels = intact.paths().topology().channels().size(),
                         .intact = std::move(intact_kernel),
                         .changed = changed,
                         .has_intermediates = std::vector<std::uint8_t>(flows.size())};
  for (const ChangedLegs::Row& row : changed->rows())
    layout.slots = std::max<std::size_t>(layout.slots, 2 * row.hops + 1);
  require_short_legs(layout.slots / 2);
  double entries = 0;
  for (const Flow& flow : flows)
    entries +=
        static_cast<double>(changed->changes(0, flow.source).size() + changed->changes(1, flow.destination).size());
  require_memory(24 * entries + 32.0 * layout.slots * flows.size(), "the Valiant paths round the failures",
                 "use fewer flows, fewer failures or a smaller network");

  constexpr std::size_t piece = 256;
  std::vector<MostlyOnes> parts(flows.size() / piece + 1);
  parallel_pieces(flows.size(), piece, [&](std::size_t begin, std::size_t end) {
    CorrectionLister lister(intact, layout);
    for (std::size_t index = begin; index < end; ++index) {
      const Flow& flow = flows[index];
      const bool has_intermediates = damaged.valiant()->intermediates(flow.source, flow.destination).size() > 0;
      layout.has_intermediates[index] = has_intermediates ? 1 : 0;
      lister.list(flow, has_intermediates, parts[begin / piece]);
    }
  });
  layout.correction.append(parts);
  return std::make_unique<CorrectedKernel>(std::move(layout));
}

}  // namespace loadline::throughput
