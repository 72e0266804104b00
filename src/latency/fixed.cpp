#include <numeric>

#include "latency/allocation.hpp"
#include "loadline/throughput.hpp"
#include "routing/options.hpp"
#include "sim/fabric.hpp"

namespace loadline::latency {
namespace {

/// Draws paths as the routing does or, for an adaptive one, as the LP's split does.
class PathDrawer {
 public:
  PathDrawer(const routing::Paths& paths, std::shared_ptr<const Splits> splits)
      : paths_(paths), splits_(std::move(splits)), bundles_(splits_ ? splits_->flows().size() : 0) {}

  void draw(RouterId source, RouterId destination, Random& random, routing::Route& route) {
    if (source == destination || !splits_) return draw_from(paths_.drawn_side(), source, destination, random, route);
    const Bundle& bundle = draw_bundle(source, destination, random);
    // A rare length that is never drawn is replaced by the nearest that was.
    constexpr int most_tries = 64;
    draw_from(bundle.side, source, destination, random, route);
    const auto miss = [&](const routing::Route& drawn) {
      return std::abs(static_cast<double>(drawn.channels.size()) - bundle.hops);
    };
    for (int tries = 1; tries < most_tries && miss(route) > 0.5; ++tries) {
      draw_from(bundle.side, source, destination, random, candidate_);
      if (miss(candidate_) < miss(route)) std::swap(route, candidate_);
    }
  }

 private:
  struct Bundle {
    routing::Side side = routing::Side::minimal;
    double hops = 0;
    double share = 0;
  };

  void draw_from(routing::Side side, RouterId source, RouterId destination, Random& random,
                 routing::Route& route) const {
    route.channels.clear();
    if (side == routing::Side::detours && source != destination) {
      route.first_leg = paths_.detours()->draw(source, destination, random, route.channels).first_leg;
      return;
    }
    if (source != destination) paths_.minimal().sample(source, destination, random, route.channels);
    route.first_leg = route.channels.size();
  }

  const Bundle& draw_bundle(RouterId source, RouterId destination, Random& random) {
    const auto flows = splits_->flows();
    const auto ends = [](const Flow& flow) { return std::pair(flow.destination, flow.source); };
    const std::size_t flow = std::ranges::lower_bound(flows, std::pair(destination, source), {}, ends) - flows.begin();
    std::vector<Bundle>& bundles = bundles_[flow];
    if (bundles.empty()) {
      for (const BundleShare& bundle : splits_->bundles(flow)) {
        if (bundle.share <= 0) continue;
        const bool minimal = bundle.kind == PathKind::minimal;
        bundles.push_back({minimal ? routing::Side::minimal : routing::Side::detours, 0, bundle.share});
        for (const Crossing& crossing : bundle.crossings) bundles.back().hops += crossing.times;
      }
    }
    double position = random.unit();
    return *std::find_if(bundles.begin(), bundles.end() - 1,
                         [&](const Bundle& one) { return (position -= one.share) < 0; });
  }

  const routing::Paths& paths_;
  std::shared_ptr<const Splits> splits_;
  std::vector<std::vector<Bundle>> bundles_;  // Of the flows drawn so far.
  routing::Route candidate_;
};

/// The VCs of one class on one link. A request is a pool's number.
struct Pool {
  std::uint32_t vcs = 0;
  double share = 0;  ///< Of the link's traffic.
};

class FixedPlan : public Plan {
 public:
  FixedPlan(const Fabric& fabric, const Demand& demand, const sim::RouteRules& rules, const Throughput& solved,
            std::uint64_t seed, const Deadline& deadline)
      : Plan(fabric, demand, false) {
    loads = solved.loads;
    loads.resize(fabric.topology.channels().size());
    loads.insert(loads.end(), demand.received().begin(), demand.received().end());
    for (LinkId link = 0; link < fabric.links(); ++link) {
      const std::uint32_t classes = fabric.is_channel(link) ? rules.plan->classes(link) : 1;
      for (std::uint32_t index = 0; index < classes; ++index) {
        pools.push_back({(fabric.router.vcs + classes - 1 - index) / classes});
      }
      first_pool.push_back(pools.size());
    }
    PathDrawer drawer(rules.paths, solved.splits);
    routing::Route route;
    const routing::Path& path = route.channels;
    std::vector<std::uint16_t> classes;
    const RouteDrawer draw = [&](TerminalId source, TerminalId destination, Random& random, std::vector<Hop>& hops) {
      const auto terminals = fabric.topology.terminals();
      drawer.draw(terminals[source].router, terminals[destination].router, random, route);
      classes.resize(path.size());
      rules.plan->assign(route, 0, classes.data());
      for (std::size_t at = 0; at < path.size(); ++at) hops.push_back({path[at], first_pool[path[at]] + classes[at]});
      hops.push_back({fabric.ejection(destination), first_pool[fabric.ejection(destination)]});
    };
    routes = draw_routes(fabric, demand, orbits, seed, draw, deadline);
    if (fabric.router.packet_flits > 1) find_shares(draw, Random(seed, 1), deadline);
  }

  std::unique_ptr<Allocation> start(double load) const override;

  std::vector<Pool> pools;
  std::vector<std::uint32_t> first_pool = {0};  ///< For each link, and one past the last.

 private:
  /// Blocking rises steeply with a pool's share, so the shares get a larger sample than the routes.
  void find_shares(const RouteDrawer& draw, Random random, const Deadline& deadline) {
    std::vector<Hop> hops;
    const std::uint32_t count = 8 * routes.per_sender;
    for (TerminalId source = 0; source < demand.terminals() && !deadline.should_stop(); ++source) {
      for (std::uint32_t stratum = 0; stratum < count && demand.sent()[source] > 0; ++stratum) {
        hops.clear();
        draw(source, destination_at(demand, source, (stratum + random.unit()) / count), random, hops);
        for (const Hop& hop : hops) pools[hop.request].share += demand.sent()[source];
      }
    }
    for (LinkId link = 0; link < fabric.links(); ++link) {
      const std::span own(&pools[first_pool[link]], first_pool[link + 1] - first_pool[link]);
      double total = 0;
      for (const Pool& pool : own) total += pool.share;
      for (Pool& pool : own) pool.share = total > 0 ? pool.share / total : 1.0 / own.size();
    }
  }
};

/// The pools of a link fill independently, but for the time that packets stay, which depends on their total count.
/// That gives a product form, and with one pool it is Dally's chain.
class FixedAllocation : public Allocation {
 public:
  FixedAllocation(const FixedPlan& plan, double load)
      : Allocation(plan.links(), plan.fabric.router.vcs),
        plan_(plan),
        queue_loads_(plan.pools.size()),
        mean_inflows_(plan.links(), 1) {
    const Fabric& fabric = plan.fabric;
    for (LinkId link = 0; link < fabric.links(); ++link) {
      rates[link] = load * plan.loads[link] / fabric.router.packet_flits / fabric.capacity(link);
    }
    prospects.resize(plan.pools.size());
  }

  bool update(const Holding& holding) override {
    for (LinkId link = 0; link < rates.size(); ++link) {
      if (!update_link(link, holding)) return false;
    }
    return true;
  }

 private:
  using Weights = std::vector<double>;

  /// The weight of `count` held VCs in a pool. When it is full, a geometric number of heads wait behind them.
  double pool_weight(std::uint32_t pool, std::uint32_t count) const {
    double weight = count == plan_.pools[pool].vcs ? 1 / (1 - queue_loads_[pool]) : 1;
    for (std::uint32_t index = 1; index <= count; ++index) weight *= plan_.pools[pool].share / index;
    return weight;
  }

  /// The weight of each total count over the link's pools other than `left_out`.
  void convolve(LinkId link, std::uint32_t left_out, Weights& weights) {
    weights.assign(1, 1);
    for (std::uint32_t pool = plan_.first_pool[link]; pool < plan_.first_pool[link + 1]; ++pool) {
      if (pool == left_out) continue;
      before_.swap(weights);
      weights.assign(before_.size() + plan_.pools[pool].vcs, 0);
      for (std::uint32_t count = 0; count <= plan_.pools[pool].vcs; ++count) {
        const double weight = pool_weight(pool, count);
        for (std::size_t others = 0; others < before_.size(); ++others)
          weights[others + count] += weight * before_[others];
      }
    }
  }

  bool update_link(LinkId link, const Holding& holding) {
    const auto releases = holding.releases[link];
    const auto inflow = holding.inflow[link];
    float& mean_inflow = mean_inflows_[link];
    stays_.assign(releases.size(), 1);
    for (std::uint32_t count = 1; count < stays_.size(); ++count) {
      stays_[count] = stays_[count - 1] * rates[link] * inflow[count - 1] / mean_inflow * count / releases[count];
    }
    convolve(link, UINT32_MAX, weights_);
    const double total = std::inner_product(stays_.begin(), stays_.end(), weights_.begin(), 0.0);
    for (std::uint32_t count = 0; count < stays_.size(); ++count)
      held[link][count] = stays_[count] * weights_[count] / total;
    mean_inflow = std::inner_product(inflow.begin(), inflow.end(), held[link].begin(), 0.0F);
    for (std::uint32_t pool = plan_.first_pool[link]; pool < plan_.first_pool[link + 1]; ++pool) {
      const auto [vcs, share] = plan_.pools[pool];
      convolve(link, pool, weights_);
      double full = 0, freed = 0, met_full = 0;
      for (std::uint32_t others = 0; others < weights_.size(); ++others) {
        const double weight = weights_[others] * stays_[others + vcs];
        full += weight;
        met_full += weight * inflow[others + vcs] / mean_inflow;
        freed += weight * releases[others + vcs] * vcs / (others + vcs);
      }
      if (full * share <= 0) continue;
      freed /= full;
      const double arriving = rates[link] * share * met_full / full;
      if (arriving >= freed) return false;
      prospects[pool] = {static_cast<float>(met_full * pool_weight(pool, vcs) / total),
                         wait_when_blocked(vcs, freed, arriving)};
      queue_loads_[pool] = arriving / freed;
    }
    return true;
  }

  const FixedPlan& plan_;
  std::vector<double> queue_loads_;  // For each pool, its arrivals over its releases while it is full.
  std::vector<float> mean_inflows_;  // For each link.
  // For the link at hand, by count.
  Weights stays_;
  Weights weights_;
  Weights before_;
};

std::unique_ptr<Allocation> FixedPlan::start(double load) const {
  return std::make_unique<FixedAllocation>(*this, load);
}

}  // namespace

std::unique_ptr<Plan> fixed_plan(const Fabric& fabric, const Demand& demand, const SimulationOptions& options,
                                 const Deadline& deadline) {
  const sim::RouteRules rules(fabric.topology, options);
  const bool adapts = !rules.paths.algorithm().is_oblivious();
  ThroughputOptions solving{.fewest_hops = adapts, .keep_splits = adapts};
  routing::copy_routing(options, solving);
  const Throughput solved = solve_throughput(fabric.topology, demand, solving, deadline.remaining());
  if (solved.stopped || deadline.should_stop()) return nullptr;
  auto plan = std::make_unique<FixedPlan>(fabric, demand, rules, solved, options.seed, deadline);
  return deadline.should_stop() ? nullptr : std::move(plan);
}

}  // namespace loadline::latency
