#include "throughput/oblivious.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "lp/certificate.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/kernels/block_sweep.hpp"
#include "throughput/kernels/kernel.hpp"
#include "topology/reach.hpp"

namespace loadline::throughput {
namespace {

/// The rate that each router sends to each intermediate on the first leg of Valiant paths. It is stored as the
/// differences from one intermediate to the next.
class FirstLegs {
 public:
  FirstLegs(const routing::Paths& paths, const traffic::RouterTraffic& traffic)
      : changes_(paths.topology().routers() + 1) {
    const RouterId routers = paths.topology().routers();
    // Consecutive flows of one source mostly share their intermediates, so dense traffic needs few changes.
    std::vector<Stretch> open(routers);
    std::vector<Flow> flows;
    for (RouterId destination = 0; destination < routers; ++destination) {
      check_stop();
      traffic.flows_into(destination, flows);
      for (const Flow& flow : flows) {
        const routing::Intermediates intermediates = paths.valiant()->intermediates(flow.source, flow.destination);
        if (intermediates.size() == 0) continue;
        const auto ranges = id_ranges(intermediates);
        const auto same = [](routing::Intermediates::Range a, routing::Intermediates::Range b) {
          return a.begin == b.begin && a.end == b.end;
        };
        Stretch& stretch = open[flow.source];
        if (!std::ranges::equal(ranges, stretch.ranges, same)) close(flow.source, std::exchange(stretch, {ranges}));
        stretch.rate += flow.rate / intermediates.size();
      }
    }
    for (RouterId source = 0; source < routers; ++source) close(source, open[source]);
  }

  /// Turns the rates toward `intermediate - 1` into those toward `intermediate`.
  void advance_to(RouterId intermediate, std::span<double> rates) const {
    for (const lp::Entry& change : changes_[intermediate]) rates[change.row] += change.times;
  }

 private:
  struct Stretch {
    std::array<routing::Intermediates::Range, 3> ranges{};
    double rate = 0;
  };

  void close(RouterId source, const Stretch& stretch) {
    for (const auto [begin, end] : stretch.ranges) {
      if (begin == end) continue;
      changes_[begin].push_back({source, stretch.rate});
      changes_[end].push_back({source, -stretch.rate});
    }
  }

  std::vector<lp::Column> changes_;
};

constexpr RouterId no_pool = ~RouterId{0};

/// Labels the routers that have terminals by their connected component, and the others `no_pool`.
std::vector<RouterId> label_pools(const Topology& topology) {
  const topology::Reach reach(topology);
  std::vector<RouterId> pools(topology.routers(), no_pool);
  for (const Terminal& terminal : topology.terminals()) pools[terminal.router] = reach.island(terminal.router);
  return pools;
}

/// Routes the traffic into one destination after another, in ascending order. Traffic on shortest paths is collected
/// for a block of destinations, and routed together by `end_block`.
class Sweep {
 public:
  Sweep(const routing::Paths& paths, const LegBlockMaker& blocks, const std::optional<FirstLegs>& first_legs,
        std::span<const RouterId> pools)
      : paths_(paths), blocks_(blocks), first_legs_(first_legs), pools_(pools), first_rates_(pools.size()) {}

  void end_block(std::size_t index, std::span<double> loads) {
    if (waiting_.empty()) return;
    const LegBlock block = blocks_.make(index);
    cells_.clear();
    for (const LegBlock::Start& start : block.starts) cells_.push_back(waiting_[start.place]);
    block_sweep_.load(block, cells_.data(), loads.data());
    waiting_.clear();
  }

  void route_minimally(RouterId destination, std::span<const Flow> flows, std::span<double> loads) {
    const auto has_few_paths = [&](const Flow& flow) {
      return is_worth_listing(paths_.minimal(), flow.source, destination);
    };
    // A few flows are quicker one by one than a pass over every router.
    if (50 * flows.size() < first_rates_.size() &&
        (paths_.minimal().traits().quick_to_list || std::ranges::all_of(flows, has_few_paths))) {
      for (const Flow& flow : flows) {
        paths_.minimal().list(flow.source, destination, listed_);
        for (const auto& [channels, chance] : listed_) {
          for (const ChannelId channel : channels) loads[channel] += flow.rate * chance;
        }
      }
    } else if (!flows.empty()) {
      masses_.assign(first_rates_.size(), 0);
      for (const Flow& flow : flows) masses_[flow.source] += flow.rate;
      propagate(destination, loads);
    }
  }

  /// Returns the rate that goes minimally because it has no intermediate.
  double route_valiant_legs(RouterId destination, std::span<const Flow> flows, std::span<double> loads) {
    if (pools_[destination] == no_pool) return 0;
    while (reached_ <= destination) first_legs_->advance_to(reached_++, first_rates_);
    masses_.assign(first_rates_.size() + 1, 0);
    std::vector<Flow> direct;
    for (const Flow& flow : flows) {
      const routing::Intermediates intermediates = paths_.valiant()->intermediates(flow.source, destination);
      if (intermediates.size() == 0) direct.push_back(flow);
      for (const auto [begin, end] : id_ranges(intermediates)) {
        if (begin == end) continue;
        masses_[begin] += flow.rate / intermediates.size();
        masses_[end] -= flow.rate / intermediates.size();
      }
    }
    masses_.pop_back();
    std::partial_sum(masses_.begin(), masses_.end(), masses_.begin());
    // A range of ids can span routers with no terminals or in another component.
    const auto in_pool = [&](std::size_t router) { return pools_[router] == pools_[destination] ? 1.0 : 0.0; };
    for (std::size_t router = 0; router < masses_.size(); ++router) {
      masses_[router] = std::max(0.0, masses_[router] + first_rates_[router]) * in_pool(router);
    }
    double minimal = 0;
    for (const Flow& flow : direct) {
      masses_[flow.source] += flow.rate;
      minimal += flow.rate;
    }
    propagate(destination, loads);
    return minimal;
  }

 private:
  void propagate(RouterId destination, std::span<double> loads) {
    if (!is_every_shortest_path(paths_.minimal())) {
      paths_.minimal().toward(destination, dag_);
      return dag_.spread(masses_, loads);
    }
    waiting_.resize(blocks_.routers().size());
    const std::uint32_t lane = blocks_.place_of(destination) % LegBlock::width;
    for (std::size_t place = 0; place < waiting_.size(); ++place)
      waiting_[place].lane[lane] = masses_[blocks_.routers()[place]];
  }

  const routing::Paths& paths_;
  const LegBlockMaker& blocks_;
  const std::optional<FirstLegs>& first_legs_;
  std::span<const RouterId> pools_;
  std::vector<double> first_rates_, masses_;
  RouterId reached_ = 0;
  routing::PathDag dag_;
  std::vector<routing::ChancePath> listed_;
  std::vector<BlockCell<double>> waiting_, cells_;  // Masses by place, and by start.
  BlockSweep<double> block_sweep_;
};

/// If few of a dragonfly's pairs of routers have traffic, its kernel is quicker than a pass for each destination.
std::optional<ObliviousLoads> valiant_loads_by_kernel(const routing::Paths& paths,
                                                      const traffic::RouterTraffic& traffic) {
  constexpr double pairs_per_flow = 100;
  const double routers = paths.topology().routers();
  if (paths.topology().parts().group_size == 0 || pairs_per_flow * traffic.flow_bound() > routers * routers)
    return std::nullopt;
  const std::vector<Flow> flows = traffic.flows();
  const auto kernel = dragonfly_kernel(paths, flows);
  if (!kernel) return std::nullopt;
  std::vector<double> amounts;
  for (const Flow& flow : flows) {
    const std::uint32_t intermediates = paths.valiant()->intermediates(flow.source, flow.destination).size();
    if (intermediates == 0) return std::nullopt;
    amounts.insert(amounts.end(), kernel->slots(), flow.rate / intermediates);
  }
  ObliviousLoads result{std::vector<double>(paths.topology().channels().size()), 0};
  kernel->load(amounts, result.loads);
  for (double& load : result.loads) load = std::max(load, 0.0);
  return result;
}

/// The least rate between any two routers, if the network is a torus whose detours look the same from every router.
/// Otherwise 0.
double even_rate_on_torus(const routing::Paths& paths, const traffic::RouterTraffic& traffic) {
  const TopologyParts& network = paths.topology().parts();
  const bool is_torus =
      network.grid && (network.grid->kind == Grid::Kind::torus || network.grid->kind == Grid::Kind::directed_torus);
  if (!is_torus || network.intact || paths.detours()->symmetry() == routing::Symmetry::none) return 0;
  double least = HUGE_VAL;
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < network.routers; ++destination) {
    check_stop();
    traffic.flows_into(destination, flows);
    if (flows.size() + 1 < network.routers) return 0;
    for (const Flow& flow : flows) least = std::min(least, flow.rate);
  }
  return least;
}

/// Adds `rate` between all pairs, and returns how much of it counts as minimal. Each channel carries what one source
/// sends over all the channels of that dimension and direction.
double add_even_detours(const routing::Paths& paths, double rate, std::span<double> loads) {
  const Topology& torus = paths.topology();
  std::vector<double> from_one(loads.size());
  std::vector<double> minimal(torus.routers());
  lp::parallel_sum(torus.routers() - 1, torus.routers() / 64, std::span(from_one),
                   [&](std::size_t begin, std::size_t end, std::span<double> own) {
                     for (RouterId destination = begin + 1; destination <= end; ++destination) {
                       check_stop();
                       minimal[destination] = rate * paths.detours()->add_load({0, destination, rate}, own);
                     }
                   });
  std::vector<double> by_way(2 * torus.parts().link_classes.size());
  const auto way_of = [&](ChannelId id) {
    return 2 * torus.channels()[id].link_class + (torus.channels()[id].direction > 0 ? 1 : 0);
  };
  for (ChannelId id = 0; id < loads.size(); ++id) by_way[way_of(id)] += from_one[id];
  for (ChannelId id = 0; id < loads.size(); ++id) loads[id] += by_way[way_of(id)];
  return torus.routers() * std::accumulate(minimal.begin(), minimal.end(), 0.0);
}

/// Adds what the flows have above `even_rate`, and returns how much of it counts as minimal.
double add_detours(const routing::Paths& paths, std::span<const Flow> flows, double even_rate,
                   std::span<double> loads) {
  double minimal = 0;
  for (Flow flow : flows) {
    flow.rate -= even_rate;
    if (flow.rate == 0) continue;
    check_stop();
    minimal += flow.rate * paths.detours()->add_load(flow, loads);
  }
  return minimal;
}

}  // namespace

std::vector<Flow> list_flows(const traffic::RouterTraffic& traffic) {
  require_memory(200.0 * static_cast<double>(traffic.flow_bound()), "listing the flows",
                 "use ‹routing=min› or valiant, sparser traffic or a smaller network");
  return traffic.flows();
}

ObliviousLoads oblivious_loads(const routing::Paths& paths, routing::Side side, const traffic::RouterTraffic& traffic) {
  const Topology& topology = paths.topology();
  std::optional<FirstLegs> first_legs;
  const bool detours = side == routing::Side::detours;
  if (detours && paths.valiant() != nullptr && !paths.valiant()->keys().is_plain()) {
    // Such a leg's chance depends on the other leg, so legs cannot be routed apart.
    const auto program = bundle_program(paths, list_flows(traffic), oblivious_bundling(side));
    std::vector<double> shares(program->columns(), 1);
    return {lp::loads_of(*program, shares), program->minimal_fraction(shares)};
  }
  if (detours && paths.valiant() != nullptr) {
    if (auto loads = valiant_loads_by_kernel(paths, traffic)) return std::move(*loads);
    first_legs.emplace(paths, traffic);
  }
  const double even_rate = detours && !first_legs ? even_rate_on_torus(paths, traffic) : 0;
  const std::vector<RouterId> pools = first_legs ? label_pools(topology) : std::vector<RouterId>(topology.routers());

  ObliviousLoads result{std::vector<double>(topology.channels().size())};
  std::vector<double> total(topology.routers());
  std::vector<double> minimal(topology.routers());
  const LegBlockMaker blocks(paths);
  const std::size_t pieces = std::min<std::size_t>(blocks.blocks() / 2, 2 + (1 << 23) / result.loads.size());
  const auto route_blocks = [&](std::size_t begin, std::size_t end, std::span<double> own) {
    Sweep sweep(paths, blocks, first_legs, pools);
    std::vector<Flow> flows;
    for (std::size_t block = begin; block < end; ++block) {
      for (const RouterId destination : blocks.destinations(block)) {
        check_stop();
        traffic.flows_into(destination, flows);
        total[destination] =
            std::transform_reduce(flows.begin(), flows.end(), 0.0, std::plus(), std::mem_fn(&Flow::rate));
        if (first_legs) {
          minimal[destination] = sweep.route_valiant_legs(destination, flows, own);
        } else if (detours) {
          minimal[destination] = add_detours(paths, flows, even_rate, own);
        } else {
          sweep.route_minimally(destination, flows, own);
          minimal[destination] = total[destination];
        }
      }
      sweep.end_block(block, own);
    }
  };
  lp::parallel_sum(blocks.blocks(), pieces, std::span(result.loads), route_blocks);
  if (even_rate > 0) minimal[0] += add_even_detours(paths, even_rate, result.loads);
  result.minimal_fraction =
      std::accumulate(minimal.begin(), minimal.end(), 0.0) / std::accumulate(total.begin(), total.end(), 0.0);
  return result;
}

}  // namespace loadline::throughput
