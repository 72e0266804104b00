// Between groups, a Valiant path is: to a gate of the transit group, across that group through the intermediate, and
// on from another gate. All the intermediates of one transit group sum in closed form, which makes a *lane*. Most lanes
// of a flow are alike: a local hop at each end, and two gates. They are the totals of its routers, less the others. So
// a flow visits only the lanes of which its source or destination is the port, and those with the odd number of gates.
#include <array>
#include <numeric>

#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/dragonfly_layout.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

/// Weights when pricing, and loads when loading, in one array so that threads' copies add up. Side 0 is the source's.
template <class Real>
class DragonflyTables {
 public:
  DragonflyTables(const DragonflyLayout& layout, Real* values)
      : row_(layout.size + 1), routers_(layout.groups * layout.size), lanes_(layout.lanes), values_(values) {
    links_ = routers_ * row_;
    totals_ = links_ + 2 * layout.groups * lanes_;
    side_ = totals_ + routers_ + layout.groups;
  }

  std::size_t size() const { return 2 * side_; }
  /// The local channels out of (0) or into (1) a router, by their other end. That to itself, and one more, are idle.
  Real* locals(std::size_t side, std::size_t router) const { return values_ + side * side_ + router * row_; }
  /// Two for each lane: the group's global channel, and its gate's *fan*, which is all of the gate's `locals`.
  Real* links(std::size_t side, std::size_t group) const {
    return values_ + side * side_ + links_ + 2 * group * lanes_;
  }
  /// Over all lanes: the way between the router and the gate, and the fans.
  Real& all_ends(std::size_t side, std::size_t router) const { return values_[side * side_ + totals_ + router]; }
  Real& all_fans(std::size_t side, std::size_t group) const { return all_ends(side, routers_ + group); }

 private:
  std::size_t row_, routers_, lanes_, links_ = 0, totals_ = 0, side_ = 0;
  Real* values_;
};

/// What the paths of some lanes are made of: the ways outside the transit group, the hop from gate to gate, the fans.
template <class Real>
struct LaneParts {
  Real ends = 0, direct = 0, fans = 0;

  LaneParts operator+(const LaneParts& other) const {
    return {ends + other.ends, direct + other.direct, fans + other.fans};
  }
  LaneParts operator-(const LaneParts& other) const {
    return {ends - other.ends, direct - other.direct, fans - other.fans};
  }
};

/// One flow between two groups. Its lanes fall in three classes, by their local hops at the ends: 0, 1 or 2.
template <class Real>
class GroupCrossing {
 public:
  using Parts = LaneParts<Real>;

  GroupCrossing(const DragonflyLayout& layout, const DragonflyTables<Real>& tables, const DragonflyLayout::Run& run,
                const DragonflyLayout::Crossing& flow, Real* direct)
      : layout_(layout),
        tables_(tables),
        run_(run),
        flow_(flow),
        out_ports_(&layout.sides[0].port[flow.from * layout.lanes]),
        in_ports_(&layout.sides[1].port[flow.to * layout.lanes]),
        first_(tables.locals(0, flow.source)),
        last_(tables.locals(1, flow.destination)),
        out_(tables.links(0, flow.from)),
        in_(tables.links(1, flow.to)),
        direct_(direct),
        none_(layout.size),
        source_(flow.source - flow.from * none_),
        destination_(flow.destination - flow.to * none_) {}

  /// Sets the parts of each class, and how much of its ends are in odd lanes.
  void price(Real all_direct, std::array<Parts, 3>& classes, std::array<Real, 3>& odd) const {
    Parts own;
    Parts either;
    Parts both;
    for_each_own([&](std::size_t lane) { own = own + Parts{ends(lane), direct_[lane], fans(lane)}; });
    for (const std::size_t lane : layout_.sides[0].lanes_at(flow_.source)) {
      const std::uint32_t port = in_ports_[lane];
      if (port == none_) continue;
      const Parts parts{out_[2 * lane] + in_[2 * lane] + last_[port], direct_[lane], fans(lane)};
      if (port == destination_) {
        both = both + parts;
      } else {
        either = either + parts;
      }
    }
    Parts into;
    for (const std::size_t lane : layout_.sides[1].lanes_at(flow_.destination)) {
      const std::uint32_t port = out_ports_[lane];
      if (port == none_ || port == source_) continue;
      into = into + Parts{out_[2 * lane] + in_[2 * lane] + first_[port], direct_[lane], fans(lane)};
    }
    const Parts all{tables_.all_ends(0, flow_.source) + tables_.all_ends(1, flow_.destination), all_direct,
                    tables_.all_fans(0, flow_.from) + tables_.all_fans(1, flow_.to)};
    classes = {both, either + into, all - (own + both) - (either + into)};
    Real most = 0;
    odd = {};
    for_each_odd([&](std::size_t lane, std::size_t hops) {
      if (hops == 2) {
        most += ends(lane);
      } else {
        odd[hops] += ends(lane);
      }
    });
    odd[2] = most;
  }

  /// `price`, backwards.
  void load(const std::array<Parts, 3>& classes, const std::array<Real, 3>& odd, Real& all_direct) const {
    const Parts all = classes[2];
    const Parts either = classes[1] - all;
    const Parts both = classes[0] - all;
    tables_.all_ends(0, flow_.source) += all.ends;
    tables_.all_ends(1, flow_.destination) += all.ends;
    tables_.all_fans(0, flow_.from) += all.fans;
    tables_.all_fans(1, flow_.to) += all.fans;
    all_direct += all.direct;
    for_each_own([&](std::size_t lane) {
      first_[out_ports_[lane]] -= all.ends;
      last_[in_ports_[lane]] -= all.ends;
      add_between_ports(lane, Parts{} - all);
    });
    for (const std::size_t lane : layout_.sides[0].lanes_at(flow_.source)) {
      const std::uint32_t port = in_ports_[lane];
      if (port == none_) continue;
      if (port == destination_) {
        add_between_ports(lane, both);
      } else {
        last_[port] += either.ends;
        add_between_ports(lane, either);
      }
    }
    for (const std::size_t lane : layout_.sides[1].lanes_at(flow_.destination)) {
      const std::uint32_t port = out_ports_[lane];
      if (port == none_ || port == source_) continue;
      first_[port] += either.ends;
      add_between_ports(lane, either);
    }
    for_each_odd([&](std::size_t lane, std::size_t hops) {
      const Real amount = odd[hops];
      first_[out_ports_[lane]] += amount;
      out_[2 * lane] += amount;
      in_[2 * lane] += amount;
      last_[in_ports_[lane]] += amount;
    });
  }

 private:
  using Pair = Lanes<Real, 2>;

  Real ends(std::size_t lane) const {
    return (first_[out_ports_[lane]] + out_[2 * lane]) + (in_[2 * lane] + last_[in_ports_[lane]]);
  }
  Real fans(std::size_t lane) const { return out_[2 * lane + 1] + in_[2 * lane + 1]; }

  void add_between_ports(std::size_t lane, const Parts& parts) const {
    const typename Pair::Vector added{parts.ends, parts.fans};
    Pair::add(out_ + 2 * lane, added);
    Pair::add(in_ + 2 * lane, added);
    direct_[lane] += parts.direct;
  }

  /// The lanes of the flow's own two groups, which the totals hold and it does not use.
  template <class Visit>
  void for_each_own(const Visit& visit) const {
    const std::size_t count = layout_.lanes_per_group;
    for (std::size_t index = 0; index < count; ++index) {
      visit(flow_.from * count + index);
      visit(flow_.to * count + index);
    }
  }

  template <class Visit>
  void for_each_odd(const Visit& visit) const {
    for (const std::size_t lane : std::span(layout_.odd_lanes).subspan(run_.first_odd, run_.end_odd - run_.first_odd)) {
      const std::uint32_t out = out_ports_[lane];
      const std::uint32_t in = in_ports_[lane];
      if (out != none_ && in != none_) visit(lane, (out != source_ ? 1 : 0) + (in != destination_ ? 1 : 0));
    }
  }

  const DragonflyLayout& layout_;
  const DragonflyTables<Real>& tables_;
  const DragonflyLayout::Run& run_;
  DragonflyLayout::Crossing flow_;
  const std::uint16_t *out_ports_, *in_ports_;
  Real *first_, *last_, *out_, *in_, *direct_;
  std::uint32_t none_, source_, destination_;  // As ports.
};

template <class Real>
class DragonflyEngine {
 public:
  explicit DragonflyEngine(const DragonflyLayout& layout)
      : layout_(layout), a_(layout.size), values_(Tables(layout, nullptr).size()), tables_(layout, values_.data()) {
    for (auto& fans : fans_) fans.resize(layout.groups * a_);
  }

  void price(std::span<const Real> weights, std::span<Real> sums) {
    for_each_group([&](std::size_t group) { price_locals(group, weights); });
    for_each_group([&](std::size_t group) {
      for (std::size_t side = 0; side < 2; ++side) price_links(side, group, weights);
    });
    parallel_pieces(layout_.runs.size(), 1 + (layout_.runs.size() << 14) / (layout_.visits + 1),
                    [&](std::size_t begin, std::size_t end) {
                      std::vector<Real> direct(layout_.lanes);
                      price_runs(std::span(layout_.runs).subspan(begin, end - begin), direct.data(), sums.data());
                    });
    for (const std::uint32_t index : layout_.inner_flows) {
      const Flow& flow = layout_.flows[index];
      std::ranges::fill(sums.subspan(index * slots, slots), 0);
      sums[index * slots + 2] = fans_[0][flow.source] + fans_[1][flow.destination] - 2 * link_of(flow);
    }
  }

  void load(std::span<const Real> amounts, std::span<Real> loads) {
    // Each piece costs a copy of the tables.
    const std::size_t pieces =
        layout_.visits < (1 << 16) ? 1 : std::max<std::size_t>(2, layout_.visits / (8 * values_.size()));
    lp::parallel_sum(layout_.runs.size(), pieces, std::span(values_),
                     [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                       std::vector<Real> direct(layout_.lanes);
                       load_runs(std::span(layout_.runs).subspan(begin, end - begin), Tables(layout_, own.data()),
                                 direct.data(), amounts.data());
                     });
    for (auto& fans : fans_) std::ranges::fill(fans, 0);
    for (const std::uint32_t index : layout_.inner_flows) {
      const Flow& flow = layout_.flows[index];
      const Real amount = amounts[index * slots + 2];
      fans_[0][flow.source] += amount;
      fans_[1][flow.destination] += amount;
      link_of(flow) -= 2 * amount;
    }
    // The two sides cross the same global channels.
    for (std::size_t side = 0; side < 2; ++side)
      for_each_group([&](std::size_t group) { load_links(side, group, loads); });
    parallel_pieces(2, layout_.groups * layout_.lanes < (1 << 15) ? 2 : 1, [&](std::size_t side, std::size_t end) {
      for (; side < end; ++side) gather_fans(side);
    });
    for_each_group([&](std::size_t group) { load_locals(group, loads); });
  }

 private:
  using Tables = DragonflyTables<Real>;
  using Parts = LaneParts<Real>;
  static constexpr std::size_t slots = DragonflyLayout::slots;

  /// How many paths a lane has, each times the chance of its links. Short ones have a gate as their intermediate.
  struct Counts {
    Real one_gate_short, two_gates_short, one_gate_long, two_gates_long, fans;
  };
  Counts counts() const {
    const Real each = 1 / static_cast<Real>(layout_.lanes_per_group);
    if (layout_.via_groups) return {each, each, 0, 0, 0};
    return {each, 2 * each, (static_cast<Real>(a_) - 1) * each, (static_cast<Real>(a_) - 2) * each, each};
  }

  Real& link_of(const Flow& flow) const { return tables_.locals(0, flow.source)[flow.destination % a_]; }

  template <class Visit>
  void for_each_group(const Visit& visit) const {
    parallel_pieces(layout_.groups, 1 + (1 << 15) / (a_ * a_ + layout_.lanes), [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) visit(group);
    });
  }

  void price_locals(std::size_t group, std::span<const Real> weights) {
    const std::size_t first = group * a_;
    for (std::size_t from = 0; from < a_; ++from) {
      for (std::size_t to = 0; to < a_; ++to) {
        const Real weight = from == to ? 0 : weights[layout_.local[(first + from) * a_ + to]];
        tables_.locals(0, first + from)[to] = tables_.locals(1, first + to)[from] = weight;
      }
    }
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t router = first; router < first + a_; ++router) {
        Real* const locals = tables_.locals(side, router);
        locals[a_] = 0;
        fans_[side][router] = std::accumulate(locals, locals + a_, Real{0});
      }
    }
  }

  void price_links(std::size_t side, std::size_t group, std::span<const Real> weights) {
    const DragonflyLayout::Side& wiring = layout_.sides[side];
    Real* const links = tables_.links(side, group);
    // Sums of many lanes, from which a few are taken again.
    double globals = 0;
    double fans = 0;
    for (std::size_t lane = 0, at = group * layout_.lanes; lane < layout_.lanes; ++lane, ++at) {
      const bool is_own = wiring.channel[at] == no_channel;
      globals += links[2 * lane] = is_own ? 0 : weights[wiring.channel[at]];
      fans += links[2 * lane + 1] = is_own ? 0 : fans_[side][wiring.gate[at]];
    }
    tables_.all_fans(side, group) = static_cast<Real>(fans);
    const std::uint32_t* const first_lane = &wiring.first_port_lane[group * a_];
    for (std::size_t router = group * a_; router < (group + 1) * a_; ++router) {
      const Real* const locals = tables_.locals(side, router);
      Real sum = 0;
      for (std::size_t port = 0; port < a_; ++port)
        sum += locals[port] * static_cast<Real>(first_lane[port + 1] - first_lane[port]);
      tables_.all_ends(side, router) = static_cast<Real>(globals + sum);
    }
  }

  void load_links(std::size_t side, std::size_t group, std::span<Real> loads) {
    const DragonflyLayout::Side& wiring = layout_.sides[side];
    const std::uint32_t* const first_lane = &wiring.first_port_lane[group * a_];
    Real globals = 0;
    for (std::size_t router = group * a_; router < (group + 1) * a_; ++router) {
      Real* const locals = tables_.locals(side, router);
      const Real each = tables_.all_ends(side, router);
      globals += each;
      for (std::size_t port = 0; port < a_; ++port)
        locals[port] += each * static_cast<Real>(first_lane[port + 1] - first_lane[port]);
    }
    const Real* const links = tables_.links(side, group);
    for (std::size_t lane = 0, at = group * layout_.lanes; lane < layout_.lanes; ++lane, ++at) {
      if (wiring.channel[at] != no_channel) loads[wiring.channel[at]] += links[2 * lane] + globals;
    }
  }

  void gather_fans(std::size_t side) {
    const DragonflyLayout::Side& wiring = layout_.sides[side];
    for (std::size_t group = 0; group < layout_.groups; ++group) {
      const Real* const links = tables_.links(side, group);
      const Real each = tables_.all_fans(side, group);
      for (std::size_t lane = 0, at = group * layout_.lanes; lane < layout_.lanes; ++lane, ++at) {
        if (wiring.channel[at] != no_channel) fans_[side][wiring.gate[at]] += links[2 * lane + 1] + each;
      }
    }
  }

  void load_locals(std::size_t group, std::span<Real> loads) const {
    const std::size_t first = group * a_;
    for (std::size_t from = 0; from < a_; ++from) {
      for (std::size_t to = 0; to < a_; ++to) {
        if (from == to) continue;
        loads[layout_.local[(first + from) * a_ + to]] += tables_.locals(0, first + from)[to] +
                                                          tables_.locals(1, first + to)[from] + fans_[0][first + from] +
                                                          fans_[1][first + to];
      }
    }
  }

  /// Calls `visit(lane, the hop from gate to gate)`.
  template <class Visit>
  void for_each_transit(const DragonflyLayout::Run& run, const Tables& tables, const Visit& visit) const {
    const std::uint32_t* const from_gate = &layout_.sides[0].transit[run.from * layout_.lanes];
    const std::uint32_t* const to_gate = &layout_.sides[1].transit[run.to * layout_.lanes];
    Real* const locals = tables.locals(0, 0);
#pragma GCC unroll 4
    for (std::size_t lane = 0, lanes = layout_.lanes; lane < lanes; ++lane)
      visit(lane, locals[from_gate[lane] + to_gate[lane]]);
  }

  std::span<const DragonflyLayout::Crossing> crossings_of(const DragonflyLayout::Run& run) const {
    return std::span(layout_.crossings).subspan(run.begin, run.end - run.begin);
  }

  /// On a large network each flow reads a dozen scattered places. Asks for those of the flows after `flow`: first what
  /// their routers name, and then what those routers' lanes do.
  [[gnu::always_inline]] void fetch_ahead(const DragonflyLayout::Crossing& flow, const Tables& tables,
                                          const Real* by_slot) const {
    constexpr std::size_t cached_values = 3 << 18;
    constexpr std::size_t line = 64 / sizeof(Real);
    if (values_.size() < cached_values || layout_.crossings.data() + layout_.crossings.size() - &flow <= 4) return;
    const DragonflyLayout::Crossing& later = (&flow)[4];
    const DragonflyLayout::Crossing& next = (&flow)[2];
    __builtin_prefetch(by_slot + later.flow * slots);
    for (std::size_t side = 0; side < 2; ++side) {
      const RouterId router = side == 0 ? later.source : later.destination;
      const auto later_lanes = layout_.sides[side].lanes_at(router);
      __builtin_prefetch(later_lanes.data());
      __builtin_prefetch(later_lanes.data() + later_lanes.size());
      for (std::size_t at = 0; at <= a_; at += line) __builtin_prefetch(tables.locals(side, router) + at);

      const std::size_t group = side == 0 ? next.from : next.to;
      const auto fetch_lane = [&](std::size_t lane) __attribute__((always_inline)) {
        __builtin_prefetch(tables.links(side, group) + 2 * lane);
        __builtin_prefetch(&layout_.sides[side].port[group * layout_.lanes + lane]);
      };
      fetch_lane(next.from * layout_.lanes_per_group);
      fetch_lane(next.to * layout_.lanes_per_group);
      for (const auto lanes : {layout_.sides[0].lanes_at(next.source), layout_.sides[1].lanes_at(next.destination)}) {
        for (std::size_t at = 0; at < lanes.size(); at += line / 2) fetch_lane(lanes[at]);
        if (!lanes.empty()) fetch_lane(lanes.back());
      }
    }
  }

  LOADLINE_VECTORISED void price_runs(std::span<const DragonflyLayout::Run> runs, Real* direct, Real* sums) const {
    const Counts paths = counts();
    for (const DragonflyLayout::Run& run : runs) {
      for_each_transit(run, tables_, [=](std::size_t lane, Real weight) { direct[lane] = weight; });
      Real all_direct = 0;
#pragma omp simd reduction(+ : all_direct)
      for (std::size_t lane = 0; lane < layout_.lanes; ++lane) all_direct += direct[lane];
      for (const DragonflyLayout::Crossing& flow : crossings_of(run)) {
        fetch_ahead(flow, tables_, sums);
        std::array<Parts, 3> classes;
        std::array<Real, 3> odd;
        GroupCrossing<Real>(layout_, tables_, run, flow, direct).price(all_direct, classes, odd);
        std::array<Real, slots> own{};
#pragma GCC unroll 3
        for (std::size_t hops = 0; hops < 3; ++hops) {
          const Parts& parts = classes[hops];
          const Real one_gate = run.usually_one_gate ? parts.ends - odd[hops] : odd[hops];
          const Real two_gates = run.usually_one_gate ? odd[hops] : parts.ends - odd[hops];
          own[2 + hops] += paths.one_gate_short * one_gate;
          own[3 + hops] += paths.two_gates_short * (two_gates + parts.direct);
          own[4 + hops] += paths.one_gate_long * one_gate + paths.two_gates_long * two_gates +
                           paths.fans * (parts.fans - 2 * parts.direct);
        }
        std::ranges::copy(own, sums + flow.flow * slots);
      }
    }
  }

  LOADLINE_VECTORISED void load_runs(std::span<const DragonflyLayout::Run> runs, const Tables& tables, Real* direct,
                                     const Real* amounts) const {
    const Counts paths = counts();
    for (const DragonflyLayout::Run& run : runs) {
      Real all_direct = 0;
      bool is_used = false;
      for (const DragonflyLayout::Crossing& flow : crossings_of(run)) {
        fetch_ahead(flow, tables, amounts);
        const Real* const own = amounts + flow.flow * slots;
        if (own[2] == 0 && own[3] == 0 && own[4] == 0 && own[5] == 0 && own[6] == 0) continue;
        std::array<Parts, 3> classes;
        std::array<Real, 3> odd;
#pragma GCC unroll 3
        for (std::size_t hops = 0; hops < 3; ++hops) {
          const Real shorts = paths.two_gates_short * own[3 + hops];
          const Real fans = paths.fans * own[4 + hops];
          const Real one_gate = paths.one_gate_short * own[2 + hops] + paths.one_gate_long * own[4 + hops];
          const Real two_gates = shorts + paths.two_gates_long * own[4 + hops];
          classes[hops] = {run.usually_one_gate ? one_gate : two_gates, shorts - 2 * fans, fans};
          odd[hops] = run.usually_one_gate ? two_gates - one_gate : one_gate - two_gates;
        }
        GroupCrossing<Real>(layout_, tables, run, flow, direct).load(classes, odd, all_direct);
        is_used = true;
      }
      if (!is_used) continue;
      for_each_transit(run, tables, [=](std::size_t lane, Real& load) { load += direct[lane] + all_direct; });
      std::fill_n(direct, layout_.lanes, 0);
    }
  }

  const DragonflyLayout& layout_;
  std::size_t a_;
  std::vector<Real> values_;
  Tables tables_;
  std::array<std::vector<Real>, 2> fans_;  // Of each router.
};

}  // namespace

std::unique_ptr<ValiantKernel> dragonfly_kernel(const routing::Paths& paths, std::span<const Flow> flows) {
  auto layout = lay_out_dragonfly(paths, flows);
  return layout ? std::make_unique<KernelOf<DragonflyLayout, DragonflyEngine>>(std::move(*layout)) : nullptr;
}

}  // namespace loadline::throughput
