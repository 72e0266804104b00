#include <algorithm>
#include <limits>

#include "collective/plan/exchange.hpp"
#include "core/memory.hpp"

namespace loadline::collective {
namespace {

constexpr double cost_noise = 0.01;
// Passes without a gain before the search ends. Small plans can afford to search for longer.
constexpr std::size_t idle_reroutings = 100'000;
constexpr std::size_t least_idle_passes = 2;
constexpr std::size_t most_idle_passes = 40;

/// Reroutes one pair at a time over the shortest paths. The eighth power of each channel's busy time stands in for the
/// step's maximum, which alone would not reward clearing one of several equally full channels.
class Rerouter {
 public:
  Rerouter(const Job& job, const Exchange& exchange, PairRoutes& shortest, std::vector<routing::Path> paths,
           std::uint64_t seed)
      : job_(job),
        exchange_(exchange),
        shortest_(shortest),
        paths_(std::move(paths)),
        random_(seed),
        uses_(paths_.size()),
        reached_(job.topology.routers()) {
    RankLoads ranks(job);
    for (const Exchange::NumberedStep& step : exchange.steps) {
      for (std::size_t index = 0; index < step.legs.size(); ++index) {
        uses_[step.pair_of[index]].push_back({steps_.size(), step.legs[index].bytes});
      }
      ranks.assign(step);
      steps_.push_back({std::vector<double>(job.topology.channels().size()), ranks.port_seconds()});
    }
    for (std::uint32_t pair = 0; pair < paths_.size(); ++pair) load(pair, 1);
  }

  const std::vector<routing::Path>& paths() const { return paths_; }

  /// Returns whether any channel was busier than its step's ports.
  bool pass(const Deadline& deadline) {
    if (!find_peaks()) return false;
    std::vector<std::uint32_t> order = exchange_.by_appearance;
    random_.shuffle(order);
    std::ranges::stable_sort(order, {},
                             [&](std::uint32_t pair) { return job_.router(exchange_.pairs[pair].destination); });
    for (const std::uint32_t pair : order) {
      if (deadline.should_stop()) return false;
      load(pair, -1);
      reroute(pair);
      load(pair, 1);
    }
    return true;
  }

 private:
  struct Use {
    std::size_t step;
    double bytes;
  };
  struct StepLoad {
    std::vector<double> busy;  ///< Seconds, for each channel.
    double floor = 0;          ///< Seconds that the busiest port takes.
    double peak = 0;
  };
  struct Reached {
    double cost = 0;
    ChannelId by = no_channel;
  };

  void load(std::uint32_t pair, double sign) {
    for (const auto& [step, bytes] : uses_[pair]) {
      for (const ChannelId id : paths_[pair]) steps_[step].busy[id] += sign * bytes / job_.channel_rate(id);
    }
  }

  bool find_peaks() {
    bool contended = false;
    for (StepLoad& step : steps_) {
      step.peak = step.floor;
      for (const double busy : step.busy) step.peak = std::max(step.peak, busy);
      contended |= step.peak > step.floor * (1 + 1e-9);
    }
    return contended;
  }

  static double eighth_power(double share) {
    const double fourth = share * share * share * share;
    return fourth * fourth;
  }

  /// A little noise lets a pair move among equal paths, which makes room for others.
  double cost(std::uint32_t pair, ChannelId channel) {
    double total = 0;
    for (const auto& [index, bytes] : uses_[pair]) {
      const StepLoad& step = steps_[index];
      if (bytes == 0) continue;
      const double before = step.busy[channel] / step.peak;
      const double after = before + bytes / job_.channel_rate(channel) / step.peak;
      total += exchange_.steps[index].run.steps * step.peak * (eighth_power(after) - eighth_power(before));
    }
    return total * (1 + cost_noise * random_.unit());
  }

  void reroute(std::uint32_t pair) {
    const RouterId source = job_.router(exchange_.pairs[pair].source);
    const RouterId destination = job_.router(exchange_.pairs[pair].destination);
    std::vector<RouterId> routers{source};
    reached_[source] = {};
    const routing::IndexedDag& dag = shortest_.toward(destination);
    for (std::size_t done = 0; done < routers.size(); ++done) {
      for (const routing::PathDag::Arc& arc : dag.leaving(routers[done])) {
        const Reached offer{reached_[arc.from].cost + cost(pair, arc.channel), arc.channel};
        Reached& next = reached_[arc.to];
        if (next.by == no_channel) routers.push_back(arc.to);
        if (next.by == no_channel || offer.cost < next.cost) next = offer;
      }
    }
    routing::Path& path = paths_[pair];
    double old_cost = 0;
    for (const ChannelId channel : path) old_cost += cost(pair, channel);
    if (reached_[destination].cost < old_cost) {
      path.clear();
      for (RouterId router = destination; router != source; router = job_.topology.channels()[path.back()].from) {
        path.push_back(reached_[router].by);
      }
      std::ranges::reverse(path);
    }
    for (const RouterId router : routers) reached_[router] = {};
  }

  const Job& job_;
  const Exchange& exchange_;
  PairRoutes& shortest_;
  std::vector<routing::Path> paths_;
  Random random_;
  std::vector<std::vector<Use>> uses_;
  std::vector<StepLoad> steps_;
  std::vector<Reached> reached_;
};

}  // namespace

FixedRoutes improved(const Job& job, const Exchange& exchange, PairRoutes& shortest, FixedRoutes start,
                     std::uint64_t seed, const Deadline& deadline) {
  const std::size_t allowed_idle_passes =
      std::clamp(idle_reroutings / (1 + exchange.pairs.size()), least_idle_passes, most_idle_passes);
  require_memory(8.0 * exchange.steps.size() * job.topology.channels().size(), "the load of each channel in each step",
                 "use fewer ranks or an algorithm with fewer steps");
  Rerouter rerouter(job, exchange, shortest, start.paths, seed);
  FixedRoutes best = std::move(start);
  for (std::size_t idle_passes = 0; idle_passes < allowed_idle_passes && rerouter.pass(deadline); ++idle_passes) {
    FixedRoutes tried = evaluate(job, exchange, best.name, rerouter.paths());
    if (tried.seconds >= best.seconds * (1 - 1e-9)) continue;
    best = std::move(tried);
    idle_passes = 0;
  }
  return best;
}

}  // namespace loadline::collective
