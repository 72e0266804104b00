#include "analysis/improve/failures.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "loadline/throughput_problem.hpp"
#include "topology/failures.hpp"
#include "topology/links.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/ports.hpp"

namespace loadline::analysis {
namespace {

std::pair<double, double> harm_of(const Failure& failure) { return {failure.cut_off, -failure.fabric_throughput}; }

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
  // Rounding makes shares that differ only by the order of a sum equal, so that the throughput decides between them.
  failure.cut_off = std::round(1e12 * cut_off / demand.total()) / 1e12;
  return delivered > 0;
}

class FailureSearch {
 public:
  FailureSearch(const ThroughputProblem& solved, std::size_t top, const Deadline& deadline)
      : solved_(solved), islands_(topology::Reach(solved.network()).islands()), top_(top), deadline_(deadline) {}

  /// Keeps the worst of `ids` in `worst`. The batches are fixed, so the result does not depend on the threads.
  void search(std::span<const std::uint32_t> ids, bool are_routers, std::vector<Failure>& worst) const {
    constexpr std::size_t batch = 8;
    for (std::size_t first = 0; first < ids.size(); first += batch) {
      deadline_.progress(fmt::format("{} {} of {}", are_routers ? "router" : "link", first + 1, ids.size()));
      std::vector<std::optional<Failure>> found(std::min(batch, ids.size() - first));
      const Failure* const mildest = worst.size() == top_ ? &worst.back() : nullptr;
      parallel_for(found.size(), [&](std::size_t at) { found[at] = trial(ids[first + at], are_routers, mildest); });
      for (const std::optional<Failure>& failure : found) {
        if (failure) worst.push_back(*failure);
      }
      std::ranges::stable_sort(worst, std::greater(), harm_of);
      worst.resize(std::min(worst.size(), top_));
    }
  }

 private:
  /// Returns nothing as soon as the failure is proved to do less harm than `mildest`.
  std::optional<Failure> trial(std::uint32_t id, bool is_router, const Failure* mildest) const {
    deadline_.check();
    ThroughputProblem problem = solved_;
    is_router ? problem.fail_router(id) : problem.fail({&id, 1});
    Failure failure{id, HUGE_VAL};
    const Topology damaged = problem.network();
    if (is_router || topology::Reach(damaged).islands() > islands_) {
      if (!count_losses(damaged, problem.demand(), is_router ? std::optional(id) : std::nullopt, failure))
        return failure;
      try {
        problem.set_demand(traffic::without_cut_off(damaged, problem.demand()));
      } catch (const InputError&) {
        return failure;  // What is still delivered stays inside routers that have no link left.
      }
    }
    if (mildest != nullptr && failure.cut_off < mildest->cut_off) return std::nullopt;
    const bool must_beat = mildest != nullptr && failure.cut_off == mildest->cut_off;
    RunControl control = deadline_.remaining();
    control.progress = nullptr;
    control.threads = 0;
    const Throughput found =
        problem.solve({.stop_if_above = must_beat ? mildest->fabric_throughput : HUGE_VAL}, control);
    if (found.stopped) throw Stopped();
    failure.fabric_throughput = found.throughput;
    return found.termination == Termination::threshold ? std::nullopt : std::optional(failure);
  }

  const ThroughputProblem& solved_;
  std::uint32_t islands_;
  std::size_t top_;
  const Deadline& deadline_;
};

}  // namespace

WorstFailures worst_failures(const Topology& network, const Demand& demand, ThroughputOptions options, std::size_t top,
                             const Deadline& deadline) {
  options.fabric_only = true;
  options.fewest_hops = options.keep_splits = false;
  ThroughputProblem problem(network, demand, options);
  WorstFailures found{problem.solve({}, deadline.remaining())};
  // What has the highest price or load is likely to do the most harm. Trying it first ends later solves sooner.
  const double highest_price = found.intact.prices.empty() ? 0 : std::ranges::max(found.intact.prices);
  std::vector<double> by_channel(network.channels().size()), by_router(network.routers());
  std::vector<std::uint32_t> links, routers(network.routers());
  for (const auto [forth, back] : topology::links_of(network)) {
    links.push_back(forth);
    for (const ChannelId id : {forth, back == no_channel ? forth : back})
      by_channel[forth] += found.intact.loads[id] * (found.intact.prices[id] + 0.01 * highest_price);
    by_router[network.channels()[forth].from] += by_channel[forth];
    by_router[network.channels()[forth].to] += by_channel[forth];
  }
  std::iota(routers.begin(), routers.end(), 0);
  std::erase_if(routers, [&](RouterId id) { return topology::has_failed(network, id); });
  std::ranges::stable_sort(links, std::greater(), [&](ChannelId id) { return by_channel[id]; });
  std::ranges::stable_sort(routers, std::greater(), [&](RouterId id) { return by_router[id]; });
  const FailureSearch search(problem, top, deadline);
  found.stopped = found.intact.stopped || !run_until_stopped(deadline, [&] {
                    search.search(links, false, found.links);
                    search.search(routers, true, found.routers);
                  });
  return found;
}

}  // namespace loadline::analysis
