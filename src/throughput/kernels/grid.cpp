// A dimension-order leg is one segment along each dimension. Tables of segments take routers times side entries, and
// a flow's costs over all intermediates are sums of contiguous slices of them.
#include <tuple>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

struct GridAxis {
  std::size_t size = 0, stride = 0;
  /// Where its two tables begin. With `low` and `high` the coordinates before and after this one, the segment from c
  /// to e is at `outward + ((high * size + c) * size + e) * stride + low`, so that the intermediate's coordinates run
  /// fastest, and likewise at `inward + (e * stride + low) * (routers / stride) + high * size + c`.
  std::size_t outward = 0, inward = 0;
  std::size_t ports = 0;
  std::vector<ChannelId> channels;                        ///< Entry `router * ports + port`.
  std::vector<std::vector<routing::PathDag::Arc>> steps;  ///< Toward each coordinate; an arc's `channel` is a port.
  std::vector<std::uint32_t> hops;                        ///< Entry `c * size + e`.

  std::size_t coordinate(RouterId router) const { return router / stride % size; }
};

struct GridLayout {
  std::size_t slots = 1, routers = 0, table_size = 0;
  std::vector<GridAxis> axes;
  std::span<const Flow> flows;
};

/// One flow's view of the tables. A row is all the intermediates that differ in the first coordinate only.
template <class Real>
class GridFlow {
 public:
  explicit GridFlow(const GridLayout& layout)
      : layout_(layout),
        width_(layout.axes[0].size),
        rows_(layout.routers / width_),
        early_(std::max(width_, layout.axes.back().stride)),
        late_(rows_),
        by_hops_(layout.slots * width_),
        row_sums_(layout.slots),
        row_hops_(rows_),
        first_hops_(width_) {}

  LOADLINE_VECTORISED void price(const Flow& flow, const Real* tables, Real* sums) {
    count_hops(flow);
    const auto& axes = layout_.axes;
    std::fill_n(early_.begin(), width_, 0);
    for (std::size_t index = 0; index + 1 < axes.size(); ++index) {
      const GridAxis& axis = axes[index];
      const Real* const slice = tables + outward(axis, flow);
      for (std::size_t e = axis.size; e-- > 0;)
        add_up(&early_[e * axis.stride], &early_[0], slice + e * axis.stride, axis.stride);
    }
    late_[0] = 0;
    for (std::size_t index = axes.size(), highs = 1; --index > 0; highs *= axes[index].size) {
      const std::size_t size = axes[index].size;
      const Real* const slice = tables + inward(axes[index], flow);
      for (std::size_t high = highs; high-- > 0;) {
        const Real rest = late_[high];
#pragma omp simd
        for (std::size_t at = high * size; at < (high + 1) * size; ++at) late_[at] = rest + slice[at];
      }
    }

    std::ranges::fill(by_hops_, 0);
    const Real* leaving = tables + outward(axes.back(), flow);
    const Real* arriving = tables + inward(axes[0], flow);
    const std::size_t width = width_;
    for (std::size_t row = 0, low = 0; row < rows_; ++row, leaving += width, arriving += width) {
      Real* const sum = &by_hops_[row_hops_[row] * width];
      const Real* const early = &early_[low];
      const Real late = late_[row];
      std::size_t at = 0;
      for (; at + L::width <= width; at += L::width) {
        L::add(sum + at, (L::read(leaving + at) + L::read(arriving + at)) + (L::read(early + at) + late));
      }
      for (; at < width; ++at) sum[at] += (leaving[at] + arriving[at]) + (early[at] + late);
      low = low + width == early_.size() ? 0 : low + width;
    }
    std::fill_n(sums, layout_.slots, 0);
    for (std::size_t at = 0; at < width; ++at) {
      Real* const own = sums + first_hops_[at];
      for (std::size_t hops = fewest_; hops <= most_; ++hops) own[hops] += by_hops_[hops * width + at];
    }
  }

  /// `price`, backwards.
  LOADLINE_VECTORISED void load(const Flow& flow, const Real* amounts, Real* tables) {
    count_hops(flow);
    const auto& axes = layout_.axes;
    const std::size_t width = width_;
    for (std::size_t hops = fewest_; hops <= most_; ++hops) {
      Real sum = 0;
      for (std::size_t at = 0; at < width; ++at) sum += by_hops_[hops * width + at] = amounts[hops + first_hops_[at]];
      row_sums_[hops] = sum;
    }
    std::ranges::fill(early_, 0);
    Real* leaving = tables + outward(axes.back(), flow);
    Real* arriving = tables + inward(axes[0], flow);
    for (std::size_t row = 0, low = 0; row < rows_; ++row, leaving += width, arriving += width) {
      const Real* const amount = &by_hops_[row_hops_[row] * width];
      Real* const early = &early_[low];
      low = low + width == early_.size() ? 0 : low + width;
      late_[row] = row_sums_[row_hops_[row]];
      if (late_[row] == 0) continue;
      std::size_t at = 0;
      for (; at + L::width <= width; at += L::width) {
        const auto lanes = L::read(amount + at);
        L::add(leaving + at, lanes);
        L::add(arriving + at, lanes);
        L::add(early + at, lanes);
      }
      for (; at < width; ++at) {
        leaving[at] += amount[at];
        arriving[at] += amount[at];
        early[at] += amount[at];
      }
    }

    for (std::size_t index = axes.size() - 1; index-- > 0;) {
      const GridAxis& axis = axes[index];
      Real* const slice = tables + outward(axis, flow);
      add_up(slice, slice, &early_[0], axis.size * axis.stride);
      for (std::size_t e = 1; e < axis.size; ++e) add_up(&early_[0], &early_[0], &early_[e * axis.stride], axis.stride);
    }
    for (std::size_t index = 1, count = rows_; index < axes.size(); count /= axes[index++].size) {
      const std::size_t size = axes[index].size;
      Real* const slice = tables + inward(axes[index], flow);
      add_up(slice, slice, &late_[0], count);
      for (std::size_t high = 0; high * size < count; ++high) {
        Real sum = 0;
        for (std::size_t c = 0; c < size; ++c) sum += late_[high * size + c];
        late_[high] = sum;
      }
    }
  }

 private:
  using L = Lanes<Real>;

  [[gnu::always_inline]] static void add_up(Real* to, const Real* first, const Real* second, std::size_t count) {
    std::size_t at = 0;
    for (; at + L::width <= count; at += L::width) L::write(to + at, L::read(first + at) + L::read(second + at));
    for (; at < count; ++at) to[at] = first[at] + second[at];
  }
  static std::size_t outward(const GridAxis& axis, const Flow& flow) {
    return axis.outward + flow.source / axis.stride * axis.size * axis.stride;
  }
  std::size_t inward(const GridAxis& axis, const Flow& flow) const {
    return axis.inward + flow.destination % (axis.size * axis.stride) * (layout_.routers / axis.stride);
  }

  void count_hops(const Flow& flow) {
    const auto along = [&](const GridAxis& axis, std::vector<std::uint32_t>& hops) {
      const std::size_t from = axis.coordinate(flow.source);
      const std::size_t to = axis.coordinate(flow.destination);
      hops.resize(axis.size);
      for (std::size_t c = 0; c < axis.size; ++c)
        hops[c] = axis.hops[from * axis.size + c] + axis.hops[c * axis.size + to];
    };
    row_hops_[0] = fewest_ = most_ = 0;
    for (std::size_t index = 1, count = 1; index < layout_.axes.size(); count *= layout_.axes[index++].size) {
      along(layout_.axes[index], first_hops_);
      fewest_ += std::ranges::min(first_hops_);
      most_ += std::ranges::max(first_hops_);
      for (std::size_t c = first_hops_.size(); c-- > 0;) {
        const std::uint32_t added = first_hops_[c];
#pragma omp simd
        for (std::size_t low = 0; low < count; ++low) row_hops_[c * count + low] = row_hops_[low] + added;
      }
    }
    along(layout_.axes[0], first_hops_);
  }

  const GridLayout& layout_;
  std::size_t width_, rows_;
  std::vector<Real> early_;  // The first leg's segments but the last, by the coordinates that they depend on.
  std::vector<Real> late_;   // The second leg's segments but the first, by row.
  std::vector<Real> by_hops_, row_sums_;
  std::vector<std::uint32_t> row_hops_, first_hops_;
  std::size_t fewest_ = 0, most_ = 0;  // The range of `row_hops_`.
};

template <class Real>
class GridEngine {
 public:
  explicit GridEngine(const GridLayout& layout) : layout_(layout), tables_(layout.table_size) {}

  void price(std::span<const Real> weights, std::span<Real> sums) {
    for_each_line([&](const Line& line, std::vector<Real>& cost) {
      std::ranges::fill(cost, 0);
      for (const routing::PathDag::Arc& arc : line.steps) {
        cost[arc.from] += static_cast<Real>(arc.chance) * (weights[line.channel(arc)] + cost[arc.to]);
      }
      for (std::size_t c = 0; c < cost.size(); ++c) line.outward[c * line.outward_step] = line.inward[c] = cost[c];
    });
    parallel_pieces(layout_.flows.size(), 1 + (1 << 17) / layout_.routers, [&](std::size_t begin, std::size_t end) {
      GridFlow<Real> view(layout_);
      for (std::size_t at = begin; at < end; ++at)
        view.price(layout_.flows[at], tables_.data(), &sums[at * layout_.slots]);
    });
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    const std::size_t pieces = layout_.flows.size() * layout_.routers / (16 * tables_.size() + (1 << 16));
    lp::parallel_sum(layout_.flows.size(), pieces, std::span(tables_),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       GridFlow<Real> view(layout_);
                       for (std::size_t at = begin; at < end; ++at) {
                         const auto amount = amounts.subspan(at * layout_.slots, layout_.slots);
                         if (std::ranges::any_of(amount, [](Real value) { return value != 0; })) {
                           view.load(layout_.flows[at], amount.data(), own.data());
                         }
                       }
                     });
    for_each_line([&](const Line& line, std::vector<Real>& mass) {
      for (std::size_t c = 0; c < mass.size(); ++c) mass[c] = line.outward[c * line.outward_step] + line.inward[c];
      for (const routing::PathDag::Arc& arc : std::views::reverse(line.steps)) {
        const Real moved = static_cast<Real>(arc.chance) * mass[arc.from];
        mass[arc.to] += moved;
        loads[line.channel(arc)] += moved;
      }
    });
  }

 private:
  /// The segments of one line of routers that end at one coordinate.
  struct Line {
    std::span<const routing::PathDag::Arc> steps;
    const ChannelId* channels;
    std::size_t channel_step;
    Real* outward;
    std::size_t outward_step;
    Real* inward;

    ChannelId channel(const routing::PathDag::Arc& arc) const {
      return channels[arc.from * channel_step + arc.channel];
    }
  };

  template <class Visit>
  void for_each_line(const Visit& visit) {
    for (const GridAxis& axis : layout_.axes) {
      const std::size_t k = axis.size;
      parallel_pieces(layout_.routers / k, 1 + (1 << 13) / (k * k), [&](std::size_t begin, std::size_t end) {
        std::vector<Real> scratch(k);
        for (std::size_t line = begin; line < end; ++line) {
          const std::size_t low = line % axis.stride;
          const std::size_t high = line / axis.stride;
          for (std::size_t e = 0; e < k; ++e) {
            visit(Line{axis.steps[e], &axis.channels[(high * k * axis.stride + low) * axis.ports],
                       axis.stride * axis.ports, &tables_[axis.outward + (high * k * k + e) * axis.stride + low],
                       k * axis.stride,
                       &tables_[axis.inward + (e * axis.stride + low) * (layout_.routers / axis.stride) + high * k]},
                  scratch);
          }
        }
      });
    }
  }

  const GridLayout& layout_;
  std::vector<Real> tables_;
};

/// Numbers each router's channels along the axis alike on every line.
void number_ports(const Topology& topology, std::size_t dimension, GridAxis& axis) {
  const auto channels = topology.channels();
  std::vector<std::vector<ChannelId>> own(topology.routers());
  for (ChannelId id = 0; id < channels.size(); ++id) {
    if (channels[id].link_class == dimension) own[channels[id].from].push_back(id);
  }
  axis.ports = std::ranges::max(own, {}, &std::vector<ChannelId>::size).size();
  for (auto& ports : own) {
    std::ranges::sort(ports, {}, [&](ChannelId id) { return std::tuple(channels[id].to, channels[id].direction); });
    ports.resize(axis.ports, no_channel);
    axis.channels.insert(axis.channels.end(), ports.begin(), ports.end());
  }
}

/// Takes the steps along the axis from the paths into the routers of its first line.
void read_steps(const routing::Paths& paths, GridAxis& axis) {
  axis.steps.resize(axis.size);
  axis.hops.resize(axis.size * axis.size);
  routing::PathDag dag;
  for (std::size_t e = 0; e < axis.size; ++e) {
    paths.minimal().toward(e * axis.stride, dag);
    ensure(dag.states == paths.topology().routers(), "dimension order needs no hidden state");
    for (const routing::PathDag::Arc& arc : dag.arcs) {
      if (arc.from % axis.stride != 0 || arc.from / axis.stride >= axis.size) continue;
      const ChannelId* const ports = &axis.channels[arc.from * axis.ports];
      const routing::PathDag::Arc& step = axis.steps[e].emplace_back(routing::PathDag::Arc{
          static_cast<std::uint32_t>(arc.from / axis.stride), static_cast<std::uint32_t>(arc.to / axis.stride),
          static_cast<ChannelId>(std::find(ports, ports + axis.ports, arc.channel) - ports), arc.chance});
      axis.hops[step.from * axis.size + e] = axis.hops[step.to * axis.size + e] + 1;
    }
  }
}

}  // namespace

std::unique_ptr<ValiantKernel> grid_kernel(const routing::Paths& paths, std::span<const Flow> flows) {
  const Topology& topology = paths.topology();
  if (paths.minimal().traits().form != routing::MinimalPaths::Traits::Form::dimension_order ||
      !goes_via_any_router(paths))
    return nullptr;
  GridLayout layout{.routers = topology.routers(), .flows = flows};
  const auto& sizes = topology.parts().grid->sizes;
  for (std::size_t dimension = 0, stride = 1; dimension < sizes.size(); stride *= sizes[dimension++]) {
    const std::size_t size = sizes[dimension];
    if (size == 1) continue;
    GridAxis axis{size, stride, layout.table_size, layout.table_size + layout.routers * size};
    layout.table_size += 2 * layout.routers * size;
    require_memory(40.0 * layout.table_size, "the table of paths", "use a grid with shorter sides");
    number_ports(topology, dimension, axis);
    read_steps(paths, axis);
    layout.slots += 2 * std::ranges::max(axis.hops);
    layout.axes.push_back(std::move(axis));
  }
  return std::make_unique<KernelOf<GridLayout, GridEngine>>(std::move(layout));
}

}  // namespace loadline::throughput
