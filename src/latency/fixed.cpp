#include <numeric>

#include "latency/allocation.hpp"
#include "latency/steering.hpp"
#include "sim/fabric.hpp"

namespace loadline::latency {
namespace {

/// The VCs of one class on one link. A request is a pool's number.
struct Pool {
  std::uint32_t vcs = 0;
  double share = 0;  ///< Of the link's traffic.
};

class FixedPlan : public Plan {
 public:
  FixedPlan(const Fabric& fabric, const Demand& demand, const sim::RouteRules& rules, ChannelUse use,
            std::uint64_t seed, const Deadline& deadline)
      : Plan(fabric, demand, false), queues(use.queues) {
    loads = std::move(use.loads);
    loads.resize(fabric.topology.channels().size());
    loads.insert(loads.end(), demand.received().begin(), demand.received().end());
    for (LinkId link = 0; link < fabric.links(); ++link) {
      const bool has_classes = fabric.is_channel(link);
      pools.resize(pools.size() + (has_classes ? rules.plan->classes(link) : 1));
      for (std::uint32_t vc = 0; vc < fabric.router.vcs; ++vc)
        ++pools[first_pool.back() + (has_classes ? rules.plan->class_of(link, vc, fabric.router.vcs) : 0)].vcs;
      first_pool.push_back(pools.size());
    }
    DrawnQueues drawn(fabric, queues, seed);
    std::vector<std::uint16_t> classes;
    const RouteDrawer draw = [&](TerminalId source, TerminalId destination, Random& random, std::vector<Hop>& hops) {
      const routing::Route& route = drawn.choose(*rules.rule, source, destination, random);
      const routing::Path& path = route.channels;
      classes.resize(path.size());
      rules.plan->assign(route, 0, classes.data());
      for (std::size_t at = 0; at < path.size(); ++at) hops.push_back({path[at], first_pool[path[at]] + classes[at]});
      hops.push_back({fabric.ejection(destination), first_pool[fabric.ejection(destination)]});
    };
    routes = draw_routes(fabric, demand, orbits, seed, draw, deadline);
    if (fabric.router.packet_flits > 1) find_shares(draw, Random(seed, 1), deadline);
  }

  std::unique_ptr<Allocation> start(double load) const override;

  std::span<const SteeredQueue> queues;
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
        full_weights_(plan.pools.size(), 1),
        mean_inflows_(plan.links(), 1) {
    const Fabric& fabric = plan.fabric;
    for (LinkId link = 0; link < fabric.links(); ++link) {
      rates[link] = load * plan.loads[link] / fabric.router.packet_flits / fabric.capacity(link);
    }
    blocking_of.resize(plan.pools.size());
  }

  bool update(const Holding& holding) override {
    for (LinkId link = 0; link < rates.size(); ++link) {
      if (!update_link(link, holding)) return false;
    }
    return true;
  }

 private:
  using Weights = std::vector<double>;

  /// The weight of `count` held VCs in a pool. When it is full, some heads may wait behind them.
  double pool_weight(std::uint32_t pool, std::uint32_t count) const {
    double weight = count == plan_.pools[pool].vcs ? full_weights_[pool] : 1;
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

  /// The heads that wait for a full pool.
  struct Waiters {
    double weight = 0;  ///< Of any number of them, where none has the weight 1.
    double inflow = 0;  ///< Its mean, relative to that with none.
    double ahead = 0;   ///< How many an arriving head finds.
  };

  /// With no waiters, heads come `load` times as fast as VCs come free. Their number is then geometric, unless routers
  /// see them and keep away. Empty if they grow without end.
  std::optional<Waiters> waiters_at(LinkId link, std::uint32_t holders, double load) const {
    if (link >= plan_.queues.size() || plan_.queues[link].utilisation() <= 0) {
      return load < 1 ? std::optional(Waiters{1 / (1 - load), 1, load / (1 - load)}) : std::nullopt;
    }
    const SteeredQueue& queue = plan_.queues[link];
    const double first = queue.inflow(holders) + 1e-9;
    double weight = 1, all = 0, arriving = 1e-300, ahead = 0;
    for (std::uint32_t count = 0; weight > 1e-4 * all; ++count) {
      const double inflow = queue.inflow(holders + count) / first;
      all += weight;
      arriving += weight * inflow;
      ahead += weight * inflow * count;
      weight *= load * inflow;
      if (weight > 1e100) return std::nullopt;
    }
    return Waiters{all, arriving / all, ahead / arriving};
  }

  bool update_link(LinkId link, const Holding& holding) {
    const auto releases = holding.releases[link];
    std::vector<float>& inflow = inflow_;
    inflow.assign(holding.inflow[link].begin(), holding.inflow[link].end());
    if (link < plan_.queues.size()) {
      for (std::uint32_t count = 0; count < inflow.size(); ++count) inflow[count] *= plan_.queues[link].inflow(count);
    }
    float& mean_inflow = mean_inflows_[link];
    holding_weights_.assign(releases.size(), 1);
    for (std::uint32_t count = 1; count < holding_weights_.size(); ++count) {
      holding_weights_[count] =
          holding_weights_[count - 1] * rates[link] * inflow[count - 1] / mean_inflow * count / releases[count];
    }
    convolve(link, UINT32_MAX, weights_);
    const double total = std::inner_product(holding_weights_.begin(), holding_weights_.end(), weights_.begin(), 0.0);
    for (std::uint32_t count = 0; count < holding_weights_.size(); ++count)
      held[link][count] = holding_weights_[count] * weights_[count] / total;
    mean_inflow = std::inner_product(inflow.begin(), inflow.end(), held[link].begin(), 0.0F);
    for (std::uint32_t pool = plan_.first_pool[link]; pool < plan_.first_pool[link + 1]; ++pool) {
      const auto [vcs, share] = plan_.pools[pool];
      convolve(link, pool, weights_);
      double full = 0, freed = 0, found_full = 0, holders = 0;
      for (std::uint32_t others = 0; others < weights_.size(); ++others) {
        const double weight = weights_[others] * holding_weights_[others + vcs];
        full += weight;
        holders += weight * (others + vcs);
        found_full += weight * inflow[others + vcs] / mean_inflow;
        freed += weight * releases[others + vcs] * vcs / (others + vcs);
      }
      if (full * share <= 0) continue;
      freed /= full;
      const double arriving = rates[link] * share * found_full / full;
      const auto waiters = waiters_at(link, std::lround(holders / full), arriving / freed);
      if (!waiters) return false;
      blocking_of[pool] = {static_cast<float>(found_full * pool_weight(pool, vcs) / total * waiters->inflow),
                           wait_when_blocked(vcs, freed, 0) * static_cast<float>(1 + waiters->ahead)};
      full_weights_[pool] = waiters->weight;
    }
    return true;
  }

  const FixedPlan& plan_;
  std::vector<double> full_weights_;  // For each pool, `Waiters::weight`.
  std::vector<float> mean_inflows_;   // For each link.
  // For the current link, by count.
  std::vector<float> inflow_;
  Weights holding_weights_;
  Weights weights_;
  Weights before_;
};

std::unique_ptr<Allocation> FixedPlan::start(double load) const {
  return std::make_unique<FixedAllocation>(*this, load);
}

}  // namespace

std::unique_ptr<Plan> fixed_plan(const Fabric& fabric, const Demand& demand, const sim::RouteRules& rules,
                                 ChannelUse use, std::uint64_t seed, const Deadline& deadline) {
  auto plan = std::make_unique<FixedPlan>(fabric, demand, rules, std::move(use), seed, deadline);
  return deadline.should_stop() ? nullptr : std::move(plan);
}

}  // namespace loadline::latency
