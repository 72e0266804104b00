// On any network: a pass over each destination's DAG prices every leg into it, and a flow's cost is a sum over its
// intermediates of two rows of that table, sorted by hop count. Loading is the same, backwards.
#include <array>
#include <numeric>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t tile = 16;
constexpr std::int16_t no_leg = 0x3fff;  // Two of these still fit, and match no hop count.

struct TableLayout {
  using Ranges = std::array<routing::Intermediates::Range, 3>;

  std::size_t slots = 0, routers = 0, stride = 0, layers = 1, nodes = 0, arcs = 0;
  std::span<const LegDag> dags;
  std::span<const Flow> flows;
  /// Side 0 holds the legs out of a router, and side 1 those into it. Entry `row(layer, router) + intermediate`.
  std::array<std::vector<std::int16_t>, 2> hops;
  std::array<std::vector<double>, 2> chances;  ///< Empty if there is one layer.
  std::vector<Ranges> ranges;                  ///< Each flow's intermediates, by router id.
  std::array<std::vector<std::vector<std::uint32_t>>, 2> flows_at;

  std::size_t row(std::size_t layer, std::size_t router) const { return (layer * stride + router) * stride; }
};

/// to[i][j] = from[j][i] on each layer, or with `Add`, +=.
template <bool Add, class Value>
void transpose(const TableLayout& layout, const std::vector<Value>& from, std::vector<Value>& to) {
  const std::size_t n = layout.stride;
  parallel_pieces(layout.layers * n / tile, 1 + (1 << 12) / n, [&](std::size_t begin, std::size_t end) {
    for (std::size_t band = begin * tile; band < end * tile; band += tile) {
      const Value* const source = &from[band / n * n * n + band % n];
      for (std::size_t corner = 0; corner < n; corner += tile) {
        for (std::size_t i = 0; i < tile; ++i) {
          Value* const target = &to[(band + i) * n + corner];
#pragma GCC unroll 16
          for (std::size_t j = 0; j < tile; ++j) target[j] = (Add ? target[j] : 0) + source[(corner + j) * n + i];
        }
      }
    }
  });
}

template <class Real>
class TableEngine {
 public:
  explicit TableEngine(const TableLayout& layout) : layout_(layout) {
    for (std::size_t side = 0; side < 2; ++side) {
      legs_[side].resize(layout.hops[side].size());
      chances_[side].assign(layout.chances[side].begin(), layout.chances[side].end());
    }
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    const std::size_t piece = rounded_up(1 + (1 << 15) / layout_.routers, abreast);
    parallel_pieces(layout_.routers, piece, [&](std::size_t begin, std::size_t end) {
      std::vector<Real> costs;
      price_legs(begin, end, weights.data(), costs);
    });
    transpose<false>(layout_, legs_[1], legs_[0]);
    parallel_pieces(layout_.flows.size(), 4 * piece, [&](std::size_t begin, std::size_t end) {
      std::vector<Real> costs(layout_.stride);
      std::ranges::fill(sums.subspan(begin * layout_.slots, (end - begin) * layout_.slots), 0);
      for (std::size_t flow = begin; flow < end; ++flow) price_flow(flow, costs.data(), &sums[flow * layout_.slots]);
    });
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    // Each side gathers its own rows, so no two threads write one.
    parallel_pieces(2 * layout_.routers, 1 + (1 << 14) / layout_.routers, [&](std::size_t begin, std::size_t end) {
      for (std::size_t task = begin; task < end; ++task) load_router(task % 2, task / 2, amounts.data());
    });
    transpose<true>(layout_, legs_[0], legs_[1]);
    std::vector<Real> added(loads.size());
    const std::size_t pieces = layout_.arcs / (4 * loads.size() + (1 << 14));
    lp::parallel_sum(layout_.routers, pieces, std::span(added),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       std::vector<Real> masses;
                       load_legs(begin, end, masses, own.data());
                     });
    for (std::size_t channel = 0; channel < loads.size(); ++channel) loads[channel] += added[channel];
  }

 private:
  using L = Lanes<Real>;
  using Vector = typename L::Vector;
  static constexpr std::size_t abreast = 4;
  static constexpr std::size_t most_masked_slots = 25;  // Past these, one scalar pass beats several masked ones.

  /// Walks the DAGs of up to `abreast` destinations together, because each arc waits for the one before it.
  template <bool Backwards, class Visit>
  [[gnu::always_inline]] void walk_arcs(std::span<const LegDag> dags, Real* values, const Visit& visit) const {
    std::array<const LegDag::Arc*, abreast> arcs{};
    std::size_t common = dags.size() == abreast ? SIZE_MAX : 0;
    for (std::size_t index = 0; index < dags.size(); ++index) {
      arcs[index] = dags[index].arcs.data() + (Backwards ? dags[index].arcs.size() : 0);
      common = std::min(common, dags[index].arcs.size());
    }
    const std::size_t nodes = layout_.nodes;
    const auto take = [&](std::size_t index) {
      const LegDag::Arc& arc = Backwards ? *--arcs[index] : *arcs[index]++;
      if constexpr (std::is_same_v<Real, float>) {
        visit(arc, arc.rough_chance, values + index * nodes);
      } else {
        visit(arc, dags[index].arc_chances[&arc - dags[index].arcs.data()], values + index * nodes);
      }
    };
    for (std::size_t at = 0; at < common; ++at) {
#pragma GCC unroll 4
      for (std::size_t index = 0; index < abreast; ++index) take(index);
    }
    for (std::size_t index = 0; index < dags.size(); ++index) {
      for (std::size_t at = common; at < dags[index].arcs.size(); ++at) take(index);
    }
  }

  /// Calls `visit(nodes, row)` with where each layer of each DAG lies among the walk's values and in the table.
  template <class Visit>
  void for_each_layer(std::span<const LegDag> dags, Real* values, const Visit& visit) {
    for (std::size_t index = 0; index < dags.size(); ++index) {
      for (std::size_t layer = 0; layer < dags[index].layers(); ++layer) {
        visit(values + index * layout_.nodes + layer * dags[index].states,
              &legs_[1][layout_.row(layer, &dags[index] - layout_.dags.data())]);
      }
    }
  }

  LOADLINE_VECTORISED void price_legs(std::size_t begin, std::size_t end, const Real* weights,
                                      std::vector<Real>& costs) {
    for (; begin < end; begin += abreast) {
      const auto dags = layout_.dags.subspan(begin, std::min(abreast, end - begin));
      costs.assign(abreast * layout_.nodes, 0);
      walk_arcs<false>(dags, costs.data(), [=](const LegDag::Arc& arc, Real chance, Real* cost) {
        cost[arc.from] += chance * (weights[arc.channel] + cost[arc.to]);
      });
      for_each_layer(dags, costs.data(), [&](Real* nodes, Real* row) { std::copy_n(nodes, layout_.routers, row); });
    }
  }

  LOADLINE_VECTORISED void load_legs(std::size_t begin, std::size_t end, std::vector<Real>& masses, Real* loads) {
    for (; begin < end; begin += abreast) {
      const auto dags = layout_.dags.subspan(begin, std::min(abreast, end - begin));
      masses.assign(abreast * layout_.nodes, 0);
      for_each_layer(dags, masses.data(), [&](Real* nodes, Real* row) { std::copy_n(row, layout_.routers, nodes); });
      walk_arcs<true>(dags, masses.data(), [=](const LegDag::Arc& arc, Real chance, Real* mass) {
        const Real moved = chance * mass[arc.from];
        mass[arc.to] += moved;
        loads[arc.channel] += moved;
      });
    }
  }

  /// Calls `visit(out, in, count)` for each stretch of the two tables that the flow's paths pair up.
  template <class Visit>
  [[gnu::always_inline]] void for_each_stretch(std::size_t flow, const Visit& visit) const {
    for (std::size_t first = 0; first < layout_.layers; ++first) {
      for (std::size_t second = 0; second < layout_.layers; ++second) {
        for (const routing::Intermediates::Range& range : layout_.ranges[flow]) {
          if (range.begin >= range.end) continue;
          visit(layout_.row(first, layout_.flows[flow].source) + range.begin,
                layout_.row(second, layout_.flows[flow].destination) + range.begin, range.end - range.begin);
        }
      }
    }
  }

  LOADLINE_VECTORISED void price_flow(std::size_t flow, Real* costs, Real* sums) const {
    for_each_stretch(flow, [&](std::size_t out, std::size_t in, std::size_t count) {
      const Real* const first = &legs_[0][out];
      const Real* const second = &legs_[1][in];
      const std::int16_t* const first_hops = &layout_.hops[0][out];
      const std::int16_t* const second_hops = &layout_.hops[1][in];
#pragma omp simd
      for (std::size_t at = 0; at < count; ++at) costs[at] = first[at] + second[at];
      if (layout_.layers > 1) {
#pragma omp simd
        for (std::size_t at = 0; at < count; ++at) costs[at] *= chances_[0][out + at] * chances_[1][in + at];
      }
      const std::size_t masked = layout_.slots <= most_masked_slots ? count / L::width * L::width : 0;
      for (std::size_t base = 1; masked > 0 && base < layout_.slots; base += 8) {
        std::array<Vector, 8> found{};
        for (std::size_t at = 0; at < masked; at += L::width) {
          const auto hops = L::sum_of_counts(first_hops + at, second_hops + at, base);
          const Vector cost = L::read(costs + at);
#pragma GCC unroll 8
          for (int more = 0; more < 8; ++more) found[more] += hops == more ? cost : Vector{};
        }
        for (std::size_t at = 0; at < 8 && base + at < layout_.slots; ++at) sums[base + at] += L::sum(found[at]);
      }
      for (std::size_t at = masked; at < count; ++at) {
        const std::size_t hops = first_hops[at] + second_hops[at];
        if (hops < layout_.slots) sums[hops] += costs[at];
      }
    });
  }

  LOADLINE_VECTORISED void load_router(std::size_t side, std::size_t router, const Real* amounts) {
    for (std::size_t layer = 0; layer < layout_.layers; ++layer) {
      std::fill_n(&legs_[side][layout_.row(layer, router)], layout_.stride, 0);
    }
    for (const std::uint32_t flow : layout_.flows_at[side][router]) {
      const Real* const own = amounts + flow * layout_.slots;
      if (std::all_of(own, own + layout_.slots, [](Real amount) { return amount == 0; })) continue;
      for_each_stretch(flow, [&](std::size_t out, std::size_t in, std::size_t count) {
        Real* const to = &legs_[side][side == 0 ? out : in];
        const std::int16_t* const first_hops = &layout_.hops[0][out];
        const std::int16_t* const second_hops = &layout_.hops[1][in];
        const bool layered = layout_.layers > 1;
        const std::size_t masked = layout_.slots <= 3 * most_masked_slots ? count / L::width * L::width : 0;
        for (std::size_t base = 1; masked > 0 && base < layout_.slots; base += L::width) {
          std::array<Real, L::width> some{};
          std::copy_n(own + base, std::min(L::width, layout_.slots - base), some.begin());
          if (some == std::array<Real, L::width>{}) continue;
          const Vector by_hops = L::read(some.data());
          for (std::size_t at = 0; at < masked; at += L::width) {
            Vector added = L::look_up(by_hops, L::sum_of_counts(first_hops + at, second_hops + at, base));
            if (layered) added *= L::read(&chances_[0][out + at]) * L::read(&chances_[1][in + at]);
            L::add(to + at, added);
          }
        }
        for (std::size_t at = masked; at < count; ++at) {
          const std::size_t hops = first_hops[at] + second_hops[at];
          if (hops < layout_.slots)
            to[at] += layered ? own[hops] * chances_[0][out + at] * chances_[1][in + at] : own[hops];
        }
      });
    }
  }

  const TableLayout& layout_;
  std::array<std::vector<Real>, 2> legs_, chances_;  // `legs_` holds costs when pricing, and masses when loading.
};

void tabulate_legs(const Topology& topology, TableLayout& layout) {
  const std::size_t size = layout.layers * layout.stride * layout.stride;
  require_memory((layout.layers > 1 ? 68.0 : 28.0) * size, "the table of router pairs",
                 "use a network with fewer routers");
  for (std::size_t side = 0; side < 2; ++side) {
    layout.hops[side].assign(size, no_leg);
    if (layout.layers > 1) layout.chances[side].resize(size);
  }
  for (std::size_t destination = 0; destination < layout.routers; ++destination) {
    const LegDag& dag = layout.dags[destination];
    for (std::size_t layer = 0; layer < dag.layers(); ++layer) {
      for (std::size_t source = 0; source < layout.routers; ++source) {
        const LegDag::Node& node = dag.nodes[layer * dag.states + source];
        if (node.chance == 0) continue;
        layout.hops[1][layout.row(layer, destination) + source] = static_cast<std::int16_t>(node.hops);
        if (layout.layers > 1) layout.chances[1][layout.row(layer, destination) + source] = node.chance;
        layout.slots = std::max<std::size_t>(layout.slots, 2 * node.hops + 1);
      }
    }
  }
  transpose<false>(layout, layout.hops[1], layout.hops[0]);
  if (layout.layers > 1) transpose<false>(layout, layout.chances[1], layout.chances[0]);

  std::vector<bool> has_terminals(layout.stride);
  for (const Terminal& terminal : topology.terminals()) has_terminals[terminal.router] = true;
  for (std::size_t row = 0; row < size; row += layout.stride) {
    for (std::size_t router = 0; router < layout.routers; ++router) {
      if (!has_terminals[router]) layout.hops[0][row + router] = no_leg;
    }
  }
}

}  // namespace

std::unique_ptr<ValiantKernel> table_kernel(const Legs& legs, std::span<const Flow> flows) {
  if (!goes_via(legs.paths(), routing::Via::routers)) return nullptr;
  const Topology& topology = legs.paths().topology();
  TableLayout layout{.routers = topology.routers(),
                     .stride = rounded_up(topology.routers(), tile),
                     .dags = legs.dags(),
                     .flows = flows};
  for (const LegDag& dag : layout.dags) {
    layout.layers = std::max(layout.layers, dag.layers());
    layout.nodes = std::max(layout.nodes, dag.nodes.size());
    layout.arcs += dag.arcs.size();
  }
  tabulate_legs(topology, layout);
  for (auto& lists : layout.flows_at) lists.resize(layout.routers);
  layout.ranges.reserve(flows.size());
  for (std::uint32_t index = 0; index < flows.size(); ++index) {
    layout.flows_at[0][flows[index].source].push_back(index);
    layout.flows_at[1][flows[index].destination].push_back(index);
    auto& ranges = layout.ranges.emplace_back(
        id_ranges(legs.paths().valiant()->intermediates(flows[index].source, flows[index].destination)));
    // Padding matches no hop count, so running on into it saves a scalar tail.
    for (auto& range : ranges) range.end = range.end == layout.routers ? layout.stride : range.end;
  }
  return std::make_unique<KernelOf<TableLayout, TableEngine>>(std::move(layout));
}

}  // namespace loadline::throughput
