#include "throughput/kernels/block_table.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/legs.hpp"

namespace loadline::throughput {
namespace {

struct TableParameters {
  // Past these, totals save little, or their rounding would swamp a rare bundle.
  std::size_t most_hops_for_totals = 12;
  double least_chance_for_totals = 1e-3;
  double bytes_a_start = 220;  ///< Its cell in both precisions, and its lists.
};
constexpr TableParameters tabling;

/// Sorts one place's legs into runs.
class LengthLister {
 public:
  LengthLister(const BlockTable& table, const BlockCell<double>* chances)
      : table_(table), chances_(chances), outer_(table.slots + 1), inner_(table.slots + 1) {}

  LegLengths list(std::size_t side, std::uint32_t place) {
    const BlockTable::Group group = table_.groups[place];
    LegLengths lengths;
    missing_.assign(table_.places, 1);
    const auto add = [&](std::size_t other, std::size_t hops, double chance) {
      (group.holds(other) ? inner_ : outer_)[hops].push_back({chance, static_cast<std::uint16_t>(other)});
      if (!group.holds(other)) missing_[other] -= chance;
      lengths.longest = std::max<std::uint32_t>(lengths.longest, hops);
    };
    if (!group.holds(place)) add(place, 0, 1);
    table_.for_each_leg(side, place, chances_, add);
    lengths.usual = table_.slots;
    if (table_.totals) {
      lengths.usual = std::ranges::max_element(outer_, {}, &Bucket::size) - outer_.begin();
      outer_[lengths.usual].clear();
      for (std::size_t other = 0; other < missing_.size(); ++other) {
        if (missing_[other] > 1e-9) outer_.back().push_back({missing_[other], static_cast<std::uint16_t>(other)});
      }
    }
    add_runs(outer_, lengths.outer, lengths.places);
    add_runs(inner_, lengths.inner, lengths.places);
    lengths.places.shrink_to_fit();
    return lengths;
  }

 private:
  struct Leg {
    double chance = 0;
    std::uint16_t place = 0;
  };
  using Bucket = std::vector<Leg>;

  void add_runs(std::vector<Bucket>& by_hops, std::vector<LegLengths::Run>& runs,
                std::vector<std::uint16_t>& places) const {
    for (std::uint32_t hops = 0; hops < by_hops.size(); ++hops) {
      Bucket& legs = by_hops[hops];
      if (!std::ranges::is_sorted(legs, {}, &Leg::chance)) std::ranges::stable_sort(legs, {}, &Leg::chance);
      for (std::size_t at = 0; at < legs.size();) {
        LegLengths::Run run{static_cast<std::uint32_t>(places.size()), 0, hops, legs[at].chance};
        for (; at < legs.size() && legs[at].chance == run.chance; ++at) places.push_back(legs[at].place);
        places.resize(run.end = rounded_up(places.size(), LegLengths::abreast), table_.stride);
        runs.push_back(run);
      }
      legs.clear();
    }
  }

  const BlockTable& table_;
  const BlockCell<double>* chances_;
  std::vector<Bucket> outer_, inner_;
  std::vector<double> missing_;
};

void make_blocks(BlockTable& table) {
  if (table.stride > std::numeric_limits<std::uint16_t>::max()) {
    refuse("the table of router pairs is past the limit of 65,520 routers with terminals; use a smaller network");
  }
  table.blocks.resize(table.maker.blocks());
  const std::size_t sampled = table.blocks.size() / 2;
  const LegBlock& example = table.blocks[sampled] = table.maker.make(sampled);
  require_memory((example.bytes() + tabling.bytes_a_start * example.starts.size()) * table.blocks.size(),
                 "the table of router pairs", "use a network with fewer routers");
  parallel_for(table.blocks.size(), [&](std::size_t index) {
    if (index != sampled) table.blocks[index] = table.maker.make(index);
  });
  table.first_cell = {0};
  for (const LegBlock& block : table.blocks) {
    table.first_cell.push_back(table.first_cell.back() + block.starts.size());
    for (const LegBlock::Start& start : block.starts)
      table.slots = std::max<std::size_t>(table.slots, 2 * start.hops + 1);
  }
  require_short_legs(table.slots / 2);
}

void index_starts(BlockTable& table) {
  const std::size_t lengths = table.planes() * BlockTable::hops_a_plane;
  for (const LegBlock& block : table.blocks) {
    auto& starts = table.starts_by_hops.emplace_back(table.places * lengths, BlockTable::no_start);
    for (std::uint32_t at = 0; at < block.starts.size(); ++at)
      starts[block.starts[at].place * lengths + block.starts[at].hops - 1] = at;
  }
}

void find_groups(std::uint32_t group_size, BlockTable& table) {
  const auto routers = table.maker.routers();
  table.groups.resize(table.places);
  for (std::uint32_t begin = 0, end = 0; group_size > 0 && begin < table.places; begin = end) {
    while (end < table.places && routers[end] / group_size == routers[begin] / group_size) ++end;
    std::fill(table.groups.begin() + begin, table.groups.begin() + end, BlockTable::Group{begin, end});
  }
}

}  // namespace

BlockTable::BlockTable(const routing::Paths& paths)
    : maker(paths), places(maker.routers().size()), stride(rounded_up(places, LegBlock::width)) {
  make_blocks(*this);
  find_groups(paths.topology().parts().group_size, *this);

  std::vector<BlockCell<double>> chances(first_cell.back());
  parallel_pieces(blocks.size(), 8, [&](std::size_t begin, std::size_t end) {
    BlockSweep<double> sweep;
    for (; begin < end; ++begin) sweep.find_chances(blocks[begin], chances.data() + first_cell[begin]);
  });
  const auto has_rare_leg = [](const BlockCell<double>& cell) {
    return std::ranges::any_of(cell.lane, [](double own) { return own > 0 && own < tabling.least_chance_for_totals; });
  };
  totals = slots / 2 <= tabling.most_hops_for_totals &&
           (blocks[0].counts_paths || std::ranges::none_of(chances, has_rare_leg));
  if (totals) index_starts(*this);
  for (std::size_t side = 0; side < 2; ++side) {
    lengths[side].resize(places);
    parallel_pieces(places, 4 * std::size_t{LegBlock::width}, [&](std::size_t begin, std::size_t end) {
      LengthLister lister(*this, chances.data());
      for (std::size_t place = begin; place < end; ++place) lengths[side][place] = lister.list(side, place);
    });
  }
}

}  // namespace loadline::throughput
