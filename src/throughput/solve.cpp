#include "lp/solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "routing/names.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/draw_program.hpp"
#include "throughput/oblivious.hpp"
#include "throughput/path_search.hpp"
#include "throughput/question.hpp"

namespace loadline::throughput {
namespace {

constexpr double rounding = 1e-9;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The terminals' own limit, which stands until the fabric is found to be lower.
Throughput terminal_limit(const Topology& topology, const Demand& demand) {
  double ejection = 0;
  double injection = 0;
  for (TerminalId terminal = 0; terminal < demand.terminals(); ++terminal) {
    ejection = std::max(ejection, demand.received()[terminal] / topology.terminals()[terminal].speed);
    injection = std::max(injection, demand.sent()[terminal] / topology.terminals()[terminal].speed);
  }
  const bool ejection_first = ejection >= injection * (1 - rounding);
  return {.throughput = 1 / (ejection > injection * (1 + 1e-12) ? ejection : injection),
          .limited_by = ejection_first ? Limit::ejection : Limit::injection,
          .solver = "none",
          .loads = std::vector<double>(topology.channels().size()),
          .prices = std::vector<double>(topology.channels().size())};
}

/// Equal prices on the channels whose load over capacity is at least `least_use`.
std::vector<double> prices_on_fullest(const Topology& topology, std::span<const double> loads, double least_use) {
  std::vector<double> prices(loads.size());
  double budget = 0;
  for (ChannelId id = 0; id < loads.size(); ++id) {
    const double capacity = topology.channels()[id].capacity;
    prices[id] = loads[id] >= least_use * capacity * (1 - 1e-10) ? 1 : 0;
    budget += prices[id] * capacity;
  }
  for (double& price : prices) price /= budget;
  return prices;
}

/// A bracket on the least peak of load over capacity, and the routing to describe.
struct Finding {
  double peak = 0;
  double floor = 0;
  std::vector<double> loads, prices;
  double minimal_fraction = 1;
  std::string solver;
  bool stopped = false;
  bool sampled = false;
  std::shared_ptr<const Splits> splits;
  std::vector<double> loads_at_peak;  ///< Those of the routing that reaches `peak`, where another is described.
};

double peak_use(const Topology& topology, std::span<const double> loads) {
  double peak = 0;
  for (ChannelId id = 0; id < loads.size(); ++id) peak = std::max(peak, loads[id] / topology.channels()[id].capacity);
  return peak;
}

std::vector<Flow> list_flows(const traffic::RouterTraffic& traffic) {
  require_memory(200.0 * static_cast<double>(traffic.flow_bound()), "listing the flows",
                 "use ‹routing=min› or valiant, sparser traffic or a smaller network");
  return traffic.flows();
}

Finding find_oblivious(const Question& question, Routing routing) {
  const Topology& topology = question.paths.topology();
  ObliviousLoads routed = oblivious_loads(question.paths, routing, question.traffic);
  Finding finding{
      .peak = peak_use(topology, routed.loads), .minimal_fraction = routed.minimal_fraction, .solver = "direct"};
  finding.prices = prices_on_fullest(topology, routed.loads, finding.peak);
  finding.floor = finding.peak;
  finding.loads = std::move(routed.loads);
  return finding;
}

std::shared_ptr<const Splits> oblivious_splits(const Question& question, Routing routing) {
  auto program = oblivious_program(question.paths, routing, list_flows(question.traffic));
  return make_splits(program, std::vector<double>(program->columns(), 1));
}

/// Under dense traffic, `min` is often as good as any routing or good enough for the terminals. Every adaptive routing
/// allows it, and no routing beats the cheapest paths, so that is proved without listing a flow.
Finding bracket_by_minimal(const Question& question, const lp::Goal& goal, const Deadline& deadline) {
  const Topology& topology = question.paths.topology();
  Finding finding = find_oblivious(question, Routing::min);
  finding.solver = "minimal-bound";
  finding.floor = least_cost_on_any_path(topology, question.traffic, finding.prices, deadline);
  if (finding.peak > finding.floor * (1 + std::max(goal.gap, rounding))) {
    std::vector<double> even = prices_on_fullest(topology, finding.loads, 0);
    // At even prices a shortest path is a cheapest one, and `min` takes only those unless it is hierarchical.
    const bool takes_shortest = question.paths.set() != MinimalSet::hierarchical;
    const double floor = takes_shortest      ? even[0] * sum_of(finding.loads)
                         : finding.floor > 0 ? 0
                                             : least_cost_on_any_path(topology, question.traffic, even, deadline);
    if (floor > finding.floor) {
      finding.floor = floor;
      finding.prices = std::move(even);
    }
  }
  finding.floor = std::min(finding.floor, finding.peak);
  return finding;
}

/// Keeps the better side of each.
void improve(std::optional<Finding>& best, Finding found) {
  if (best && best->peak < found.peak) std::swap(*best, found);
  if (best && best->floor > found.floor) {
    found.floor = best->floor;
    found.prices = std::move(best->prices);
  }
  best = std::move(found);
}

Finding find_by_lp(const Question& question, const ThroughputOptions& options, lp::Goal goal, const Deadline& deadline,
                   std::optional<Finding>& so_far) {
  DrawProgram built;
  if (options.routing == Routing::ugal && options.model == Model::draw) {
    built = draw_program(question.paths, list_flows(question.traffic), options.seed);
  } else {
    built.program = bundle_program(question.paths, list_flows(question.traffic), bundling_of(options));
  }
  goal.on_checkpoint = [&](lp::Certificate proved) {
    improve(so_far, {proved.peak, proved.floor, std::move(proved.loads), std::move(proved.point.prices),
                     built.program->minimal_fraction(proved.point.shares), "first-order", true, built.sampled});
  };
  lp::Solution solution = lp::solve(*built.program, goal, deadline);
  return {solution.certificate.peak,
          solution.certificate.floor,
          std::move(solution.loads),
          std::move(solution.certificate.point.prices),
          built.program->minimal_fraction(solution.shares),
          solution.solver,
          solution.stopped,
          built.sampled,
          options.keep_splits ? make_splits(built.program, solution.shares) : nullptr,
          std::move(solution.certificate.loads)};
}

/// A Valiant path can be as short as a minimal one, so where `min` does as well it is the plainer routing to describe.
void prefer_minimal(const Question& question, const ThroughputOptions& options, const lp::Goal& goal,
                    Finding& finding) {
  Finding minimal = find_oblivious(question, Routing::min);
  if (minimal.peak > std::max(finding.peak, goal.low_enough) * (1 + rounding) ||
      sum_of(minimal.loads) > sum_of(finding.loads) * (1 + 1e-7)) {
    return;
  }
  finding.loads = std::move(minimal.loads);
  finding.minimal_fraction = 1;
  if (options.keep_splits) finding.splits = oblivious_splits(question, Routing::min);
}

/// `so_far` is what to report if the work is abandoned.
Finding find(const Question& question, const ThroughputOptions& options, double terminals_limit,
             const Deadline& deadline, std::optional<Finding>& so_far) {
  if (routing::is_oblivious(options.routing)) {
    Finding finding = find_oblivious(question, options.routing);
    if (options.keep_splits) finding.splits = oblivious_splits(question, options.routing);
    return finding;
  }
  constexpr lp::Method methods[] = {lp::Method::automatic, lp::Method::simplex, lp::Method::first_order};
  const lp::Goal goal{methods[static_cast<std::size_t>(options.solver)], options.gap, 1 / terminals_limit,
                      options.fewest_hops};
  const std::uint64_t flows = question.traffic.flow_bound();
  const bool is_dense = flows > 50000 && 4 * flows > std::uint64_t{question.paths.topology().routers()} * 200;
  const bool minimal_is_lightest = question.paths.set() != MinimalSet::hierarchical;
  if (!is_dense || options.solver != Solver::automatic || (options.fewest_hops && !minimal_is_lightest)) {
    Finding finding = find_by_lp(question, options, goal, deadline, so_far);
    if (options.fewest_hops && !finding.stopped) prefer_minimal(question, options, goal, finding);
    return finding;
  }
  Finding bracket = bracket_by_minimal(question, goal, deadline);
  if (bracket.peak <= bracket.floor * (1 + std::max(goal.gap, rounding)) ||
      (goal.gap > 0 && bracket.peak < goal.low_enough)) {
    if (options.keep_splits) bracket.splits = oblivious_splits(question, Routing::min);
    return bracket;
  }
  so_far = std::move(bracket);
  check_stop();
  return find_by_lp(question, options, goal, deadline, so_far);
}

/// After a stop the solver has a moment to certify its latest point. Past that, the last checkpoint is the answer.
std::optional<Finding> find_in_time(const Question& question, const ThroughputOptions& options, double terminals_limit,
                                    const Deadline& deadline) {
  std::optional<Finding> found;
  std::optional<Finding> so_far;
  if (run_until_stopped(deadline, [&] { found = find(question, options, terminals_limit, deadline, so_far); }))
    return found;
  if (so_far) so_far->stopped = true;
  return so_far;
}

std::vector<ChannelId> find_bottlenecks(const Topology& topology, const Finding& finding) {
  const double slack = 5 * (finding.floor > 0 ? finding.peak / finding.floor - 1 : 1) + 1e-6;
  const std::vector<double>& loads = finding.loads_at_peak.empty() ? finding.loads : finding.loads_at_peak;
  const double least_use = peak_use(topology, loads) * (1 - std::min(slack, 0.05));
  const double least_price = 1e-6 * std::ranges::max(finding.prices);
  std::vector<ChannelId> found;
  for (ChannelId id = 0; id < finding.loads.size(); ++id) {
    if (finding.prices[id] > least_price && loads[id] >= least_use * topology.channels()[id].capacity)
      found.push_back(id);
  }
  std::ranges::stable_sort(found, std::greater(), [&](ChannelId id) { return finding.prices[id]; });
  return found;
}

void report(const Topology& topology, const Demand& demand, Finding finding, Throughput& result) {
  result.fabric_throughput = 1 / finding.peak;
  if (finding.floor > 0) result.upper_bound = 1 / finding.floor;
  if (*result.fabric_throughput <= result.throughput * (1 + rounding)) result.limited_by = Limit::fabric;
  result.throughput = std::min(result.throughput, *result.fabric_throughput);
  result.stopped = finding.stopped;
  result.solver = finding.solver;
  result.sampled = finding.sampled;
  result.mean_hops = sum_of(finding.loads) / sum_of(demand.sent());
  result.minimal_fraction = finding.minimal_fraction;
  result.bottlenecks = find_bottlenecks(topology, finding);
  result.loads = std::move(finding.loads);
  result.prices = std::move(finding.prices);
  result.splits = std::move(finding.splits);
  if (finding.sampled)
    result.notes.emplace_back("The candidate pairs are a seeded sample; the bounds hold for that sample.");
}

bool crosses_a_channel(const traffic::RouterTraffic& traffic, RouterId routers) {
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < routers && flows.empty(); ++destination)
    traffic.flows_into(destination, flows);
  return !flows.empty();
}

}  // namespace

Question pose(const Topology& topology, const Demand& demand, const ThroughputOptions& options) {
  if (demand.terminals() != topology.terminals().size()) {
    refuse("the traffic has {} terminals and the network {}; make them equal", demand.terminals(),
           topology.terminals().size());
  }
  if (options.routing == Routing::ugal_l || options.routing == Routing::par || options.routing == Routing::duato) {
    refuse("routing {} reacts to local queues, which no LP describes; simulate it, or bound it with {}",
           name_of(routing::routing_choices, options.routing),
           options.routing == Routing::duato ? "min-adaptive" : "ugal");
  }
  if (!(options.gap >= 0)) refuse("the gap is {}; give 0 or more", options.gap);
  traffic::require_connected(topology, demand);
  return {routing::Paths(topology, options.routing, options.minimal), traffic::RouterTraffic(topology, demand)};
}

}  // namespace loadline::throughput

namespace loadline {

Throughput solve_throughput(const Topology& topology, const Demand& demand, const ThroughputOptions& options,
                            const RunControl& control) {
  const Deadline deadline(control);
  Throughput result;
  with_threads(control.threads, [&] {
    const throughput::Question question = throughput::pose(topology, demand, options);
    result = throughput::terminal_limit(topology, demand);
    if (!throughput::crosses_a_channel(question.traffic, topology.routers())) return;
    if (auto finding = throughput::find_in_time(question, options, result.throughput, deadline)) {
      throughput::report(topology, demand, std::move(*finding), result);
    } else {
      result.stopped = true;
      result.fabric_throughput = result.throughput = 0;
      result.limited_by = Limit::fabric;
      result.notes.emplace_back("The solve was stopped before any routing had been found.");
    }
  });
  return result;
}

}  // namespace loadline
