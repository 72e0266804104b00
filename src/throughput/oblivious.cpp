#include "throughput/oblivious.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "lp/certificate.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/legs.hpp"
#include "topology/reach.hpp"

namespace loadline::throughput {
namespace {

/// What each router sends to each intermediate on first legs, kept as its changes from one intermediate to the next.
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

/// Routers with one label have terminals and can reach each other.
std::vector<RouterId> label_pools(const Topology& topology) {
  const topology::Reach reach(topology);
  std::vector<RouterId> pools(topology.routers(), no_pool);
  for (const Terminal& terminal : topology.terminals()) pools[terminal.router] = reach.island(terminal.router);
  return pools;
}

/// Routes traffic into one destination after another, ascending.
class Sweep {
 public:
  Sweep(const routing::Paths& paths, const std::optional<FirstLegs>& first_legs, std::span<const RouterId> pools)
      : paths_(paths), first_legs_(first_legs), pools_(pools), first_rates_(pools.size()) {}

  void route_minimally(RouterId destination, std::span<const Flow> flows, std::span<double> loads) {
    // A few flows are quicker one by one than a pass over every router.
    if (paths_.minimal().traits().quick_to_list && 50 * flows.size() < first_rates_.size()) {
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

  /// Returns the rate that goes minimally for want of an intermediate.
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
    paths_.minimal().toward(destination, dag_);
    dag_.spread(masses_, loads);
  }

  const routing::Paths& paths_;
  const std::optional<FirstLegs>& first_legs_;
  std::span<const RouterId> pools_;
  std::vector<double> first_rates_, masses_;
  RouterId reached_ = 0;
  routing::PathDag dag_;
  std::vector<routing::ChancePath> listed_;
};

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
  if (detours && paths.valiant() != nullptr) first_legs.emplace(paths, traffic);
  const std::vector<RouterId> pools = first_legs ? label_pools(topology) : std::vector<RouterId>(topology.routers());

  ObliviousLoads result{std::vector<double>(topology.channels().size())};
  std::vector<double> total(topology.routers());
  std::vector<double> minimal(topology.routers());
  const std::size_t pieces = std::min<std::size_t>(topology.routers() / 32, 2 + (1 << 23) / result.loads.size());
  lp::parallel_sum(topology.routers(), pieces, std::span(result.loads),
                   [&](std::size_t begin, std::size_t end, std::span<double> own) {
                     Sweep sweep(paths, first_legs, pools);
                     std::vector<Flow> flows;
                     for (RouterId destination = begin; destination < end; ++destination) {
                       check_stop();
                       traffic.flows_into(destination, flows);
                       for (const Flow& flow : flows) total[destination] += flow.rate;
                       if (first_legs) {
                         minimal[destination] = sweep.route_valiant_legs(destination, flows, own);
                       } else if (detours) {
                         for (const Flow& flow : flows) {
                           check_stop();
                           minimal[destination] += flow.rate * paths.detours()->add_load(flow, own);
                         }
                       } else {
                         sweep.route_minimally(destination, flows, own);
                         minimal[destination] = total[destination];
                       }
                     }
                   });
  result.minimal_fraction =
      std::accumulate(minimal.begin(), minimal.end(), 0.0) / std::accumulate(total.begin(), total.end(), 0.0);
  return result;
}

}  // namespace loadline::throughput
