#include "analysis/improve/failures.hpp"

#include <algorithm>
#include <map>

#include "analysis/improve/symmetry.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "loadline/throughput_problem.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "topology/failures.hpp"
#include "topology/links.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/ports.hpp"
#include "traffic/ranges.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::analysis {
namespace {

std::pair<double, double> harm_of(const Failure& failure) { return {failure.cut_off, -failure.fabric_throughput}; }

/// Rounding makes shares that differ only by the order of a sum equal, so that the throughput decides between them.
double share_of(const Demand& demand, double rate) {
  return std::round(1e10 * std::max(0.0, rate) / demand.total()) / 1e10;
}

/// Fills in what the failure loses, and returns whether any traffic is still delivered.
bool count_losses(const Topology& damaged, const Demand& demand, std::optional<RouterId> router, Failure& failure) {
  traffic::PortRule rule(damaged);
  std::vector<bool> is_lost(demand.terminals());
  for (TerminalId host = 0; host < is_lost.size(); ++host) {
    is_lost[host] = std::ranges::all_of(rule.hosts().of(host),
                                        [&](TerminalId port) { return rule.hosts().port(port).router == router; });
    failure.terminals_lost += is_lost[host] ? 1 : 0;
  }
  const auto working = [&](const TerminalRange& range) {
    double count = 0;
    for (TerminalId at = 0; at < range.count; ++at) count += is_lost[range[at]] ? 0 : 1;
    return count;
  };
  double cut_off = 0, delivered = 0;
  rule.divide(demand, [&](const Block& piece, traffic::PortRule::Pairs pairs) {
    (pairs.empty() ? cut_off : delivered) += piece.rate * working(piece.senders()) * working(piece.receivers());
  });
  failure.cut_off = share_of(demand, cut_off);
  return delivered > 0;
}

/// The symmetries that keep the network, its traffic and its routing. None are sought where paths may depend on ids.
std::vector<Symmetry> symmetries_of(ThroughputProblem& problem, const ThroughputOptions& options) {
  const Topology network = problem.network();
  if (options.routing.algorithm().forwarding || options.minimal.kind() > MinimalSet::Kind::shortest ||
      network.has_extra_ports() || network.parts().intact)
    return {};
  // The vertices are the routers, the terminals and the demand's blocks.
  const RouterId routers = network.routers();
  std::vector<std::uint64_t> labels(routers, 0);
  std::vector<Arc> arcs;
  for (const Channel& one : network.channels()) arcs.push_back({one.from, one.to, {one.capacity, one.link_class}});
  for (const Terminal& terminal : network.terminals()) {
    arcs.push_back({static_cast<RouterId>(labels.size()), terminal.router, {terminal.speed, -1}});
    labels.push_back(1);
  }
  for (const auto& [from, to, rate] : problem.demand().rates())
    arcs.push_back({routers + from, routers + to, {rate, -2}});
  for (const Block& block : problem.demand().blocks()) {
    const RouterId own = labels.size();
    labels.push_back(2);
    for (const TerminalId id : traffic::terminals_of(block.senders()))
      arcs.push_back({routers + id, own, {block.rate, -3}});
    for (const TerminalId id : traffic::terminals_of(block.receivers())) arcs.push_back({own, routers + id, {0, -4}});
  }
  std::vector<Symmetry> found = find_symmetries(routers, labels, arcs, false);
  if (found.empty()) return found;
  // A routing that a program has added may have detours that a symmetry does not keep. Random prices show that.
  std::vector<double> prices(network.channels().size()), moved(prices.size());
  std::ranges::generate(prices, [random = Random(1)]() mutable { return random.unit(); });
  const double bound = problem.bound(prices);
  std::erase_if(found, [&](const Symmetry& symmetry) {
    for (ChannelId id = 0; id < prices.size(); ++id) moved[symmetry.channels[id]] = prices[id];
    return std::abs(problem.bound(moved) / bound - 1) > 1e-9;
  });
  return found;
}

/// Links, or routers, that symmetry maps onto each other. Only the first is tried.
struct Suspects {
  std::vector<std::uint32_t> ids;
  double weight = 0;   ///< A guess at the harm. Trying the most harmful first ends later solves sooner.
  double transit = 0;  ///< Under tables, where there is no symmetry: the traffic that passes through it.
};

class FailureSearch {
 public:
  FailureSearch(const ThroughputProblem& solved, double intact, const ThroughputOptions& options, std::size_t top,
                const Deadline& deadline)
      : solved_(solved),
        intact_(intact),
        options_(options),
        islands_(topology::Reach(solved.network()).islands()),
        top_(top),
        deadline_(deadline) {}

  /// Keeps the worst failures in `worst`. The batches are fixed, so the result does not depend on the threads.
  void search(std::vector<Suspects> suspects, bool are_routers, std::vector<Failure>& worst) const {
    constexpr std::size_t batch = 8;
    std::ranges::stable_sort(suspects, std::greater(), reroutes_ ? &Suspects::weight : &Suspects::transit);
    for (std::size_t first = 0; first < suspects.size(); first += batch) {
      deadline_.progress(fmt::format("{} {} of {}", are_routers ? "router" : "link", first + 1, suspects.size()));
      std::vector<std::optional<Failure>> found(std::min(batch, suspects.size() - first));
      const Failure* const mildest = worst.size() == top_ ? &worst.back() : nullptr;
      parallel_for(found.size(),
                   [&](std::size_t at) { found[at] = trial(suspects[first + at], are_routers, mildest); });
      for (std::size_t at = 0; at < found.size(); ++at) {
        if (!found[at]) continue;
        for (const std::uint32_t id : suspects[first + at].ids) worst.emplace_back(*found[at]).id = id;
      }
      std::ranges::stable_sort(worst, std::greater(), harm_of);
      worst.resize(std::min(worst.size(), top_));
    }
  }

 private:
  /// Returns nothing as soon as the failure is proved to do no more harm than `mildest`, to within the gap.
  std::optional<Failure> trial(const Suspects& suspects, bool is_router, const Failure* mildest) const {
    deadline_.check();
    const std::uint32_t id = suspects.ids[0];
    const double unrouted = reroutes_ ? 0 : share_of(solved_.demand(), suspects.transit);
    if (!reroutes_ && mildest != nullptr && unrouted < mildest->cut_off) return std::nullopt;
    ThroughputProblem problem = solved_;
    is_router ? problem.fail_router(id) : problem.fail({&id, 1});
    Failure failure{id, HUGE_VAL};
    const Topology damaged = problem.network();
    const bool splits = is_router || topology::Reach(damaged).islands() > islands_;
    const bool delivers =
        !splits || count_losses(damaged, problem.demand(), is_router ? std::optional(id) : std::nullopt, failure);
    if (!reroutes_) failure.cut_off = unrouted;
    if (!delivers) return failure;
    if (mildest != nullptr && failure.cut_off < mildest->cut_off) return std::nullopt;
    const bool must_beat = mildest != nullptr && failure.cut_off == mildest->cut_off;
    const double harmless = must_beat ? mildest->fabric_throughput / (1 + options_.gap) : HUGE_VAL;
    // Under tables no load rises, except that the rest is scaled to its busiest sender, who offers at least the mean.
    const double mean_offered = (1 - unrouted) * problem.demand().total() / problem.demand().terminals();
    if (!reroutes_ && !splits && intact_ * mean_offered > harmless) return std::nullopt;
    try {
      if (splits) problem.set_demand(traffic::without_cut_off(damaged, problem.demand()));
      if (unrouted > 0)
        problem.set_demand(
            routing::without_undelivered(*routing::Paths(damaged, options_).forwarding(), problem.demand()));
    } catch (const InputError&) {
      return failure;  // Nothing that crosses a channel is still delivered.
    }
    RunControl control = deadline_.remaining();
    control.progress = nullptr;
    control.threads = 0;
    const Throughput found = problem.solve({.stop_if_above = harmless}, control);
    if (found.stopped) throw Stopped();
    failure.fabric_throughput = found.throughput;
    return found.termination == Termination::threshold ? std::nullopt : std::optional(failure);
  }

  const ThroughputProblem& solved_;
  double intact_;  ///< Its throughput.
  const ThroughputOptions& options_;
  /// False under a file's tables, which lose all the traffic that passes through a failure.
  bool reroutes_ = options_.routing.algorithm().name != "tables";
  std::uint32_t islands_;
  std::size_t top_;
  const Deadline& deadline_;
};

/// What has the highest price or load is likely to do the most harm.
double weight_of(const Throughput& intact, ChannelId id) {
  return intact.loads[id] * (intact.prices[id] + 0.01 / static_cast<double>(intact.prices.size()));
}

std::vector<Suspects> suspect_links(const Topology& network, const Throughput& intact,
                                    std::span<const Symmetry> symmetries) {
  const Orbits orbits(network.channels().size(), symmetries,
                      [](const Symmetry& by, ChannelId id) { return by.channels[id]; });
  std::map<std::pair<std::uint32_t, std::uint32_t>, Suspects> by_orbits;
  for (const auto [forth, back] : topology::links_of(network)) {
    const bool is_one_way = back == no_channel;
    Suspects& own = by_orbits[std::minmax(orbits.items[forth].orbit, orbits.items[is_one_way ? forth : back].orbit)];
    own.ids.push_back(forth);
    own.weight = weight_of(intact, forth) + (is_one_way ? 0 : weight_of(intact, back));
    own.transit = intact.loads[forth] + (is_one_way ? 0 : intact.loads[back]);
  }
  std::vector<Suspects> links;
  links.reserve(by_orbits.size());
  for (auto& entry : by_orbits) links.push_back(std::move(entry.second));
  return links;
}

std::vector<Suspects> suspect_routers(const Topology& network, const Demand& demand, const Throughput& intact,
                                      std::span<const Symmetry> symmetries) {
  const Orbits orbits(network.routers(), symmetries, [](const Symmetry& by, RouterId id) { return by.routers[id]; });
  std::vector<Suspects> routers(orbits.firsts.size());
  const traffic::RouterTraffic traffic(network, demand);
  std::vector<Flow> arriving;
  for (RouterId id = 0; id < network.routers(); ++id) {
    Suspects& own = routers[orbits.items[id].orbit];
    if (!topology::has_failed(network, id)) own.ids.push_back(id);
    traffic.flows_into(id, arriving);
    for (const Flow& flow : arriving) own.transit -= flow.rate;
  }
  for (ChannelId id = 0; const Channel& channel : network.channels()) {
    for (const RouterId end : {channel.from, channel.to})
      routers[orbits.items[end].orbit].weight += weight_of(intact, id) / orbits.sizes[orbits.items[end].orbit];
    routers[orbits.items[channel.to].orbit].transit += intact.loads[id++];
  }
  std::erase_if(routers, [](const Suspects& own) { return own.ids.empty(); });
  return routers;
}

}  // namespace

WorstFailures worst_failures(const Topology& network, const Demand& demand, ThroughputOptions options, std::size_t top,
                             const Deadline& deadline) {
  options.fabric_only = true;
  options.fewest_hops = options.keep_splits = false;
  ThroughputProblem problem(network, demand, options);
  WorstFailures found{problem.solve({}, deadline.remaining())};
  found.stopped = found.intact.stopped || !run_until_stopped(deadline, [&] {
                    const std::vector<Symmetry> symmetries = symmetries_of(problem, options);
                    const FailureSearch search(problem, found.intact.throughput, options, top, deadline);
                    search.search(suspect_links(network, found.intact, symmetries), false, found.links);
                    search.search(suspect_routers(network, demand, found.intact, symmetries), true, found.routers);
                  });
  return found;
}

}  // namespace loadline::analysis
