// At diameter 2 nearly every Valiant path has four hops. Those are all the legs out of the source and into the
// destination, less the few shorter paths, which are listed. So a flow costs its routers' degree, not their number.
#include <array>
#include <atomic>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/mostly_ones.hpp"

namespace loadline::throughput {
namespace {

/// Rows: the channels, then each router's fan (all its channels) outward, then inward.
/// Columns: each router's legs outward, then inward, then each flow's paths of 1, 2 and 3 hops.
struct TwoHopLayout {
  static constexpr std::size_t slots = 5, listed_slots = 3;
  std::size_t routers = 0;
  std::span<const Channel> channels;
  std::span<const Flow> flows;
  MostlyOnes matrix;
  std::vector<std::uint8_t> has_four_hops;

  std::size_t fan(std::size_t side, RouterId router) const { return channels.size() + side * routers + router; }
  std::size_t first_column(std::size_t flow) const { return 2 * routers + listed_slots * flow; }
};

template <class Real>
class TwoHopEngine {
 public:
  explicit TwoHopEngine(const TwoHopLayout& layout) : layout_(layout) {
    for (auto& values : by_row_) values.resize(layout.fan(2, 0));
    for (auto& values : by_column_) values.resize(layout.matrix.ones.columns());
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    std::vector<Real>& extended = by_row_[0];
    std::fill(std::ranges::copy(weights, extended.begin()).out, extended.end(), 0);
    for (std::size_t id = 0; id < weights.size(); ++id) {
      extended[layout_.fan(0, layout_.channels[id].from)] += weights[id];
      extended[layout_.fan(1, layout_.channels[id].to)] += weights[id];
    }
    layout_.matrix.ones.price<Real>(extended, by_column_[0]);
    layout_.matrix.others.price<Real>(extended, by_column_[1]);
    const auto cost = [&](std::size_t column) { return by_column_[0][column] + by_column_[1][column]; };
    for (std::size_t index = 0; index < layout_.flows.size(); ++index) {
      const Flow& flow = layout_.flows[index];
      Real* const own = &sums[index * slots];
      Real rest = cost(flow.source) + cost(layout_.routers + flow.destination);
      for (std::size_t hops = 1; hops < 4; ++hops) rest -= own[hops] = cost(layout_.first_column(index) + hops - 1);
      own[0] = 0;
      own[4] = layout_.has_four_hops[index] != 0 ? rest : 0;
    }
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    std::vector<Real>& columns = by_column_[0];
    std::fill_n(columns.begin(), 2 * layout_.routers, 0);
    for (std::size_t index = 0; index < layout_.flows.size(); ++index) {
      const Flow& flow = layout_.flows[index];
      const Real* const own = &amounts[index * slots];
      columns[flow.source] += own[4];
      columns[layout_.routers + flow.destination] += own[4];
      for (std::size_t hops = 1; hops < 4; ++hops) columns[layout_.first_column(index) + hops - 1] = own[hops] - own[4];
    }
    layout_.matrix.ones.load<Real>(columns, by_row_[0]);
    layout_.matrix.others.load<Real>(columns, by_row_[1]);
    const auto load = [&](std::size_t row) { return by_row_[0][row] + by_row_[1][row]; };
    for (std::size_t id = 0; id < loads.size(); ++id) {
      const Channel& channel = layout_.channels[id];
      loads[id] += load(id) + load(layout_.fan(0, channel.from)) + load(layout_.fan(1, channel.to));
    }
  }

 private:
  static constexpr std::size_t slots = TwoHopLayout::slots;
  const TwoHopLayout& layout_;
  std::array<std::vector<Real>, 2> by_row_, by_column_;  // For the ones, and for the others.
};

class TwoHopLister {
 public:
  TwoHopLister(const TwoHopLayout& layout, std::span<const LegDag* const> dags) : layout_(layout), dags_(dags) {
    for (auto* lists : {&near_, &fans_}) lists->fill(std::vector<std::vector<std::uint32_t>>(layout.routers));
    for (RouterId to = 0; to < layout.routers; ++to) {
      for (RouterId from = 0; from < layout.routers; ++from) {
        if (hops(from, to) == 2) continue;
        near_[0][from].push_back(to);
        near_[1][to].push_back(from);
      }
    }
    for (ChannelId id = 0; id < layout.channels.size(); ++id) {
      fans_[0][layout.channels[id].from].push_back(id);
      fans_[1][layout.channels[id].to].push_back(id);
    }
  }

  void list_legs(std::size_t side, RouterId router, MostlyOnes& matrix) const {
    lp::Column column;
    for (RouterId other = 0; other < layout_.routers; ++other)
      add_leg(side == 0 ? router : other, side == 0 ? other : router, column);
    for (const RouterId neighbour : near_[side][router]) {
      if (neighbour != router) take_out_fan(side, neighbour, column);
    }
    matrix.add(column);
  }

  /// Returns whether some of the flow's paths have four hops.
  bool list_short_paths(const Flow& flow, std::array<lp::Column, 3>& by_hops, MostlyOnes& matrix) const {
    for (lp::Column& column : by_hops) column.clear();
    std::size_t count = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const RouterId via : near_[side][side == 0 ? flow.source : flow.destination]) {
        if (side == 1 && hops(flow.source, via) < 2) continue;
        lp::Column& column = by_hops[hops(flow.source, via) + hops(via, flow.destination) - 1];
        add_leg(flow.source, via, column);
        add_leg(via, flow.destination, column);
        ++count;
      }
    }
    if (!by_hops[2].empty()) {
      take_out_fan(0, flow.source, by_hops[2]);
      take_out_fan(1, flow.destination, by_hops[2]);
    }
    for (lp::Column& column : by_hops) matrix.add(column);
    return count < layout_.routers;
  }

 private:
  std::uint32_t hops(RouterId from, RouterId to) const { return dags_[to]->nodes[from].hops; }

  void add_leg(RouterId from, RouterId to, lp::Column& column, double chance = 1) const {
    if (from == to) return;
    const LegDag& dag = *dags_[to];
    for (std::size_t at = dag.nodes[from].first_arc; at < dag.arcs.size() && dag.arcs[at].from == from; ++at) {
      column.push_back({dag.arcs[at].channel, chance * dag.arc_chances[at]});
      add_leg(dag.arcs[at].to, to, column, column.back().times);
    }
  }

  /// Changes nothing, but shortens a column that crosses most of the fan's channels once.
  void take_out_fan(std::size_t side, RouterId router, lp::Column& column) const {
    column.push_back({static_cast<std::uint32_t>(layout_.fan(side, router)), 1});
    for (const ChannelId id : fans_[side][router]) column.push_back({id, -1});
  }

  const TwoHopLayout& layout_;
  std::span<const LegDag* const> dags_;
  std::array<std::vector<std::vector<std::uint32_t>>, 2> near_, fans_;  // Outward, and inward.
};

/// The DAG toward each router, or nothing if some minimal path is longer than two hops.
std::vector<const LegDag*> two_hop_dags(const Legs& legs) {
  std::vector<const LegDag*> dags(legs.paths().topology().routers());
  std::atomic<bool> is_short = true;
  parallel_pieces(dags.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t router = begin; router < end && is_short; ++router) {
      const auto& nodes = (dags[router] = &legs.dag(router))->nodes;
      const auto is_near = [](const LegDag::Node& node) { return node.chance > 0 && node.hops <= 2; };
      if (nodes.size() != dags.size() || !std::ranges::all_of(nodes, is_near)) is_short = false;
    }
  });
  if (!is_short) dags.clear();
  return dags;
}

}  // namespace

std::unique_ptr<ValiantKernel> two_hop_kernel(const Legs& legs, std::span<const Flow> flows) {
  const Topology& topology = legs.paths().topology();
  TwoHopLayout layout{topology.routers(), topology.channels(), flows};
  const std::size_t routers = layout.routers;
  const double degree = static_cast<double>(layout.channels.size()) / static_cast<double>(routers);
  // Each pair with several minimal paths adds entries, and past about two paths a pair the tables are quicker.
  const bool is_sparse = 4 * degree < static_cast<double>(routers) && degree * degree < 2.0 * routers;
  const double entries = 6 * degree * static_cast<double>(flows.size());
  if (!is_sparse || entries > 4e8 || topology.parts().group_size > 0 || !goes_via_any_router(legs.paths()))
    return nullptr;
  const std::vector<const LegDag*> dags = two_hop_dags(legs);
  if (dags.empty()) return nullptr;
  require_memory(10 * entries, "the list of short Valiant paths", "use fewer flows or a smaller network");

  const TwoHopLister lister(layout, dags);
  constexpr std::size_t piece = 256;
  const std::size_t tasks = 2 * routers + flows.size();
  std::vector<MostlyOnes> parts(tasks / piece + 1);
  layout.has_four_hops.resize(flows.size());
  parallel_pieces(tasks, piece, [&](std::size_t begin, std::size_t end) {
    check_stop();
    std::array<lp::Column, 3> scratch;
    MostlyOnes& part = parts[begin / piece];
    for (std::size_t task = begin; task < end; ++task) {
      if (task < 2 * routers) {
        lister.list_legs(task / routers, task % routers, part);
      } else {
        const std::size_t flow = task - 2 * routers;
        layout.has_four_hops[flow] = lister.list_short_paths(flows[flow], scratch, part) ? 1 : 0;
      }
    }
  });
  layout.matrix.append(parts);
  return std::make_unique<KernelOf<TwoHopLayout, TwoHopEngine>>(std::move(layout));
}

}  // namespace loadline::throughput
