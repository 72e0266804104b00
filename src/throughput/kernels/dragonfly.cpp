// Between groups, a Valiant path is: to a gate of the transit group, across that group through the intermediate, and
// on from another gate. All the intermediates of one transit group sum in closed form, so a flow costs one vector lane
// for each transit group (and choice of its two global links), not one for each router.
#include <array>
#include <utility>

#include "core/parallel.hpp"
#include "throughput/kernels/dragonfly_layout.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

template <class Real>
class DragonflyEngine {
 public:
  explicit DragonflyEngine(const DragonflyLayout& layout)
      : layout_(layout), a_(layout.size), lanes_(layout.lanes), slice_(slice_for(layout)), local_(layout.local.size()) {
    for (std::size_t side = 0; side < 2; ++side) {
      const auto& links = layout.sides[side];
      for (std::size_t at = 0; at < links.port.size(); ++at) {
        port_[side].push_back(links.channel[at] == no_channel ? -1 : static_cast<Real>(links.port[at]));
        gate_[side].push_back(static_cast<Real>(links.gate[at]));
      }
      end_[side].resize(layout.groups * a_ * rounded_up(lanes_, slice_));
      lane_fan_[side].resize(layout.groups * rounded_up(lanes_, slice_));
      fan_[side].resize(layout.groups * a_);
    }
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    for (auto& fan : fan_) std::ranges::fill(fan, 0);
    for_each_local([&](std::size_t at, std::size_t from, std::size_t to) {
      local_[at] = layout_.local[at] == no_channel ? 0 : weights[layout_.local[at]];
      fan_[0][from] += local_[at];
      fan_[1][to] += local_[at];
    });
    parallel_pieces(layout_.groups, pieces_of(a_ * lanes_), [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) price_ends(group, weights);
    });
    parallel_pieces(layout_.runs.size(),
                    pieces_of(lanes_ * layout_.crossings.size() / (layout_.runs.size() + 1) + lanes_),
                    [&](std::size_t begin, std::size_t end) {
                      std::vector<Real> direct(lanes_);
                      price_runs(begin, end, direct.data(), sums.data());
                    });
    for (const std::uint32_t index : layout_.inner_flows) {
      const Flow& flow = layout_.flows[index];
      std::ranges::fill(sums.subspan(index * slots, slots), 0);
      sums[index * slots + 2] = fan_[0][flow.source] + fan_[1][flow.destination] - 2 * local_[link_of(flow)];
    }
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    for (auto* table : {&local_, &fan_[0], &fan_[1], &lane_fan_[0], &lane_fan_[1]}) std::ranges::fill(*table, 0);
    parallel_pieces(lanes_, slice_, [&](std::size_t begin, std::size_t end) {
      for (auto& table : end_) std::fill_n(&table[begin * routers()], slice_ * routers(), 0);
      std::vector<Real> direct(lanes_);
      load_runs(begin, end, direct.data(), amounts.data());
    });
    for (const std::uint32_t index : layout_.inner_flows) {
      const Flow& flow = layout_.flows[index];
      const Real amount = amounts[index * slots + 2];
      fan_[0][flow.source] += amount;
      fan_[1][flow.destination] += amount;
      local_[link_of(flow)] -= 2 * amount;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      parallel_pieces(layout_.groups, pieces_of(a_ * lanes_), [&](std::size_t begin, std::size_t end) {
        for (std::size_t group = begin; group < end; ++group) load_ends(side, group, loads);
      });
      const auto& gates = layout_.sides[side].gate;
      for (std::size_t group = 0; group < layout_.groups; ++group) {
        for_each_link(side, group, [&](std::size_t at, Real*, Real& fan) { fan_[side][gates[at]] += fan; });
      }
    }
    for_each_local([&](std::size_t at, std::size_t from, std::size_t to) {
      if (layout_.local[at] != no_channel) loads[layout_.local[at]] += local_[at] + fan_[0][from] + fan_[1][to];
    });
  }

 private:
  using L = Lanes<Real>;
  using Vector = typename L::Vector;
  static constexpr std::size_t slots = DragonflyLayout::slots;

  /// In each lane, a flow's paths fall in two kinds. Short ones have a gate as their intermediate.
  struct LanePaths {
    Vector short_hops, long_hops;  ///< 0 where the lane is not the flow's.
    Vector short_count, long_count;
  };

  /// Each thread loads a slice of whole transit groups, in tables of its own, so any cut gives the same sums.
  static std::size_t slice_for(const DragonflyLayout& layout) {
    const std::size_t slices = layout.flows.size() * layout.lanes > 100000 ? thread_count() : 1;
    return slices == 1 ? layout.lanes : rounded_up((layout.lanes + slices - 1) / slices, 8 * layout.lanes_per_group);
  }
  std::size_t routers() const { return layout_.groups * a_; }
  static std::size_t pieces_of(std::size_t work_each) { return 1 + (1 << 15) / work_each; }
  std::size_t link_of(const Flow& flow) const { return flow.source * a_ + flow.destination % a_; }

  template <class Visit>
  void for_each_local(const Visit& visit) const {
    for (std::size_t first = 0, at = 0; at < local_.size(); first += a_) {
      for (std::size_t from = first; from < first + a_; ++from) {
        for (std::size_t to = first; to < first + a_; ++to) visit(at++, from, to);
      }
    }
  }

  /// The local channel between a router and a port, outward on the source's side and inward on the destination's.
  std::size_t end_link(std::size_t side, std::size_t group, std::size_t router, std::size_t port) const {
    return side == 0 ? (group * a_ + router) * a_ + port : (group * a_ + port) * a_ + router;
  }

  /// Calls `visit(at, ends, fan)` for each of the group's lanes, with its first router's entry in `end_`.
  template <class Visit>
  [[gnu::always_inline]] void for_each_link(std::size_t side, std::size_t group, const Visit& visit) {
    const ChannelId* const channels = layout_.sides[side].channel.data();
    for (std::size_t begin = 0; begin < lanes_; begin += slice_) {
      Real* const ends = &end_[side][begin * routers() + group * a_ * slice_];
      Real* const fans = &lane_fan_[side][begin * layout_.groups + group * slice_];
      for (std::size_t lane = 0, at = group * lanes_ + begin; lane < std::min(slice_, lanes_ - begin); ++lane, ++at) {
        if (channels[at] != no_channel) visit(at, ends + lane, fans[lane]);
      }
    }
  }

  void price_ends(std::size_t group, std::span<const Real> weights) {
    for (std::size_t side = 0; side < 2; ++side) {
      const auto& links = layout_.sides[side];
      for_each_link(side, group, [&, step = side == 0 ? a_ : 1](std::size_t at, Real* ends, Real& fan) {
        fan = fan_[side][links.gate[at]];
        const Real global = weights[links.channel[at]];
        const Real* const from = &local_[end_link(side, group, 0, links.port[at])];
#pragma GCC unroll 4
        for (std::size_t router = 0; router < a_; ++router) ends[router * slice_] = global + from[router * step];
      });
    }
  }

  void load_ends(std::size_t side, std::size_t group, std::span<Real> loads) {
    const auto& links = layout_.sides[side];
    for_each_link(side, group, [&, step = side == 0 ? a_ : 1](std::size_t at, const Real* ends, Real&) {
      Real* const to = &local_[end_link(side, group, 0, links.port[at])];
      Real global = 0;
#pragma GCC unroll 4
      for (std::size_t router = 0; router < a_; ++router) {
        global += ends[router * slice_];
        to[router * step] += ends[router * slice_];
      }
      loads[links.channel[at]] += global;
    });
  }

  /// One flow's rows of the tables, from the start of a slice.
  struct Rows {
    const Real *out_port, *in_port, *out_gate, *in_gate;
    Real *first, *last, *out_fan, *in_fan;
    Vector source, destination, size;
    bool via_groups;

    [[gnu::always_inline]] LanePaths kinds(std::size_t lane) const {
      const Vector zero{};
      const Vector one = zero + 1;
      const Vector out = L::read(out_port + lane);
      const Vector in = L::read(in_port + lane);
      const Vector gates = L::read(out_gate + lane) == L::read(in_gate + lane) ? one : one + one;
      const Vector hops = (out == source ? zero : one) + (in == destination ? zero : one) + 4;
      const Vector long_hops = (out < in ? out : in) < zero ? zero : hops;
      if (via_groups) return {long_hops + gates - 3, zero, one, zero};
      return {long_hops + gates - 3, long_hops, gates, size - gates};
    }
  };

  [[gnu::always_inline]] Rows rows_of(const DragonflyLayout::Crossing& flow, std::size_t begin) {
    const std::size_t out = flow.from * lanes_ + begin;
    const std::size_t in = flow.to * lanes_ + begin;
    return {&port_[0][out],
            &port_[1][in],
            &gate_[0][out],
            &gate_[1][in],
            &end_[0][begin * routers() + flow.source * slice_],
            &end_[1][begin * routers() + flow.destination * slice_],
            &lane_fan_[0][begin * layout_.groups + flow.from * slice_],
            &lane_fan_[1][begin * layout_.groups + flow.to * slice_],
            L::all(static_cast<int>(flow.source - flow.from * a_)),
            L::all(static_cast<int>(flow.destination - flow.to * a_)),
            L::all(static_cast<int>(a_)),
            layout_.via_groups};
  }
  std::span<const DragonflyLayout::Crossing> crossings_of(const DragonflyLayout::Run& run) const {
    return std::span(layout_.crossings).subspan(run.begin, run.end - run.begin);
  }

  LOADLINE_VECTORISED void price_runs(std::size_t first_run, std::size_t end_run, Real* direct, Real* sums) {
    const Vector zero{};
    for (const DragonflyLayout::Run& run : std::span(layout_.runs).subspan(first_run, end_run - first_run)) {
      const std::uint32_t* const from_gate = &layout_.sides[0].transit[run.from * lanes_];
      const std::uint32_t* const to_gate = &layout_.sides[1].transit[run.to * lanes_];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes_; ++lane) direct[lane] = gates_ * local_[from_gate[lane] + to_gate[lane]];
      for (const DragonflyLayout::Crossing& flow : crossings_of(run)) {
        Vector two{}, three{}, four{}, five{}, six{};
        for (std::size_t begin = 0; begin < lanes_; begin += slice_) {
          const Rows rows = rows_of(flow, begin);
          for (std::size_t lane = 0, count = std::min(slice_, lanes_ - begin); lane < count; lane += L::width) {
            const LanePaths kind = rows.kinds(lane);
            const Vector ends = L::read(rows.first + lane) + L::read(rows.last + lane);
            const Vector across = L::read(direct + begin + lane);
            const Vector fans = L::read(rows.out_fan + lane) + L::read(rows.in_fan + lane);
            const Vector shorts = kind.short_count * ends + across;
            const Vector longs = kind.long_count * ends + (fans - across);
            two += kind.short_hops == 2 ? shorts : zero;
            three += kind.short_hops == 3 ? shorts : zero;
            four += (kind.short_hops == 4 ? shorts : zero) + (kind.long_hops == 4 ? longs : zero);
            five += (kind.short_hops == 5 ? shorts : zero) + (kind.long_hops == 5 ? longs : zero);
            six += kind.long_hops == 6 ? longs : zero;
          }
        }
        Real* const own = sums + flow.flow * slots;
        own[0] = own[1] = 0;
        own[2] = L::sum(two);
        own[3] = L::sum(three);
        own[4] = L::sum(four);
        own[5] = L::sum(five);
        own[6] = L::sum(six);
      }
    }
  }

  LOADLINE_VECTORISED void load_runs(std::size_t begin, std::size_t end, Real* direct, const Real* amounts) {
    const Vector zero{};
    for (const DragonflyLayout::Run& run : layout_.runs) {
      bool started = false;
      for (const DragonflyLayout::Crossing& flow : crossings_of(run)) {
        const Real* const own = amounts + flow.flow * slots;
        if (own[2] == 0 && own[3] == 0 && own[4] == 0 && own[5] == 0 && own[6] == 0) continue;
        const Vector two = L::all(own[2]), three = L::all(own[3]), four = L::all(own[4]);
        const Vector five = L::all(own[5]), six = L::all(own[6]);
        const Rows rows = rows_of(flow, begin);
        for (std::size_t lane = 0; lane < end - begin; lane += L::width) {
          const LanePaths kind = rows.kinds(lane);
          const Vector hops = kind.short_hops;
          const Vector shorts = hops == 5 ? five : hops == 4 ? four : hops == 3 ? three : hops == 2 ? two : zero;
          const Vector longs = kind.long_hops == 6   ? six
                               : kind.long_hops == 5 ? five
                               : kind.long_hops == 4 ? four
                                                     : zero;
          const Vector ends = kind.short_count * shorts + kind.long_count * longs;
          L::add(rows.first + lane, ends);
          L::add(rows.last + lane, ends);
          L::add(rows.out_fan + lane, longs);
          L::add(rows.in_fan + lane, longs);
          L::write(direct + lane, gates_ * (shorts - longs) + (started ? L::read(direct + lane) : zero));
        }
        started = true;
      }
      if (!started) continue;
      const std::uint32_t* const from_gate = &layout_.sides[0].transit[run.from * lanes_];
      const std::uint32_t* const to_gate = &layout_.sides[1].transit[run.to * lanes_];
      const std::size_t last_lane = std::min(end, layout_.groups * layout_.lanes_per_group);
#pragma GCC unroll 8
      for (std::size_t lane = begin; lane < last_lane; ++lane)
        local_[from_gate[lane] + to_gate[lane]] += direct[lane - begin];
    }
  }

  const DragonflyLayout& layout_;
  std::size_t a_, lanes_, slice_;
  Real gates_ = layout_.via_groups ? 1 : 2;       // How many paths of a lane take the hop from gate to gate.
  std::array<std::vector<Real>, 2> port_, gate_;  // The layout's, in a type that compares lane by lane.
  // Weights when pricing, and loads when loading. A fan is all the local channels out of (0) or into (1) one router.
  std::vector<Real> local_;
  std::array<std::vector<Real>, 2> fan_, lane_fan_;
  std::array<std::vector<Real>, 2> end_;  // Between a router and each lane's gate. Like `lane_fan_`, slice after slice.
};

}  // namespace

std::unique_ptr<ValiantKernel> dragonfly_kernel(const routing::Paths& paths, std::span<const Flow> flows) {
  auto layout = lay_out_dragonfly(paths, flows);
  return layout ? std::make_unique<KernelOf<DragonflyLayout, DragonflyEngine>>(std::move(*layout)) : nullptr;
}

}  // namespace loadline::throughput
