#include "lp/solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/deadline.hpp"
#include "core/parallel.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/cuts.hpp"
#include "throughput/dense.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/forwarded.hpp"
#include "throughput/kernels/leg_block.hpp"
#include "throughput/oblivious.hpp"
#include "throughput/path_search.hpp"
#include "throughput/problem.hpp"
#include "traffic/ports.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::throughput {
namespace {

using routing::Side;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Equal prices on the channels whose utilisation is at least `least`.
std::vector<double> prices_on_fullest(const Topology& topology, std::span<const double> loads, double least) {
  std::vector<double> prices(loads.size());
  double budget = 0;
  for (ChannelId id = 0; id < loads.size(); ++id) {
    const double capacity = topology.channels()[id].capacity;
    prices[id] = loads[id] >= least * capacity * (1 - 1e-10) ? 1 : 0;
    budget += prices[id] * capacity;
  }
  for (double& price : prices) price /= budget;
  return prices;
}

class ThroughputSolver {
 public:
  ThroughputSolver(const Problem& problem, const Demand& demand, const ThroughputOptions& options,
                   double terminals_limit, const Deadline& deadline)
      : problem_(problem),
        demand_(demand),
        paths_(problem.paths),
        topology_(paths_.topology()),
        options_(options),
        deadline_(deadline),
        goal_{methods[static_cast<std::size_t>(options.solver)], options.gap, 1 / terminals_limit,
              options.fewest_hops} {}

  /// After a stop the solver has a moment to certify its latest point. Past that, the last checkpoint is the answer.
  std::optional<Bracket> solve() && {
    if (!run_until_stopped(deadline_, [&] { search(); }) && best_) best_->stopped = true;
    return std::move(best_);
  }

 private:
  static constexpr lp::Method methods[] = {lp::Method::automatic, lp::Method::simplex, lp::Method::first_order};

  void search() {
    if (paths_.algorithm().is_oblivious()) {
      Bracket direct = route_obliviously(paths_.drawn_side());
      direct.splits = oblivious_splits(paths_.drawn_side());
      best_ = std::move(direct);
      return;
    }
    if (settles_tree_by_minimal()) return;
    if (tries_minimal_first()) {
      best_ = route_obliviously(Side::minimal);
      bound_minimal();
      const bool terminals_bind = goal_.gap > 0 && best_->max_utilisation < goal_.low_enough;
      if (terminals_bind || best_->closes(goal_.gap)) {
        best_->splits = oblivious_splits(Side::minimal);
        if (!terminals_bind) match_oblivious(Side::detours);
        return;
      }
      check_stop();
      if (is_too_dense_to_list() &&
          solve_dense(problem_, bundling_of(paths_, options_.model), goal_, deadline_, *best_))
        return match_oblivious(Side::detours);
    }
    best_ = solve_lp();
    if (options_.fewest_hops && !best_->stopped) prefer_minimal();
    match_oblivious(Side::detours);
    match_oblivious(Side::minimal);
  }

  Bracket route_obliviously(Side side) const {
    ObliviousLoads routed = paths_.forwarding() ? forwarded_loads({*paths_.forwarding(), demand_})
                                                : oblivious_loads(paths_, side, problem_.traffic);
    const double utilisation = lp::max_utilisation_of(routed.loads, capacities_of(topology_));
    std::vector<double> prices = prices_on_fullest(topology_, routed.loads, utilisation);
    return {utilisation, utilisation, std::move(routed.loads), std::move(prices), routed.minimal_fraction, "direct"};
  }

  std::shared_ptr<const Splits> oblivious_splits(Side side) const {
    if (!options_.keep_splits) return nullptr;
    if (paths_.forwarding()) return forwarded_splits(paths_, demand_, problem_.traffic.flows());
    const auto program = bundle_program(paths_, list_flows(problem_.traffic), oblivious_bundling(side));
    return make_splits(paths_, program, std::vector<double>(program->columns(), 1));
  }

  /// Where some routers only forward, as in a tree, `min` often fills nothing but the leaves' own channels.
  bool settles_tree_by_minimal() {
    constexpr std::uint64_t small_lp = 200000;  // In flows times channels.
    const bool is_small = problem_.traffic.flow_bound() * topology_.channels().size() < small_lp;
    if (options_.solver != Solver::automatic || !is_every_shortest_path(paths_.minimal()) || is_small ||
        LegBlockMaker(paths_).routers().size() == topology_.routers()) {
      return false;
    }
    Cut cut = tightest_router_cut(topology_, problem_.traffic);
    best_ = route_obliviously(Side::minimal);
    best_->solver = "minimal-bound";
    best_->lower_bound = std::min(cut.utilisation, best_->max_utilisation);
    best_->prices = std::move(cut.prices);
    if (!best_->closes(goal_.gap)) return false;
    best_->splits = oblivious_splits(Side::minimal);
    match_oblivious(Side::detours);
    return true;
  }

  /// Under dense traffic, `min` is often as good as any routing or good enough for the terminals.
  bool tries_minimal_first() const {
    constexpr std::uint64_t dense_flows = 50000;
    constexpr std::uint64_t dense_flows_a_router = 50;
    return problem_.traffic.flow_bound() > std::max(dense_flows, dense_flows_a_router * topology_.routers()) &&
           options_.solver == Solver::automatic && (!options_.fewest_hops || paths_.minimal().traits().all_shortest);
  }

  /// Every adaptive routing allows `min`, and none beats the cheapest paths, so this needs no list of flows.
  void bound_minimal() {
    Bracket& bracket = *best_;
    bracket.lower_bound = 0;
    bracket.solver = "minimal-bound";
    const double on_fullest = least_cost_on_any_path(topology_, problem_.traffic, bracket.prices);
    bracket.raise_bound(on_fullest, bracket.prices);
    if (bracket.closes(goal_.gap)) return;
    const std::vector<double> even = prices_on_fullest(topology_, bracket.loads, 0);
    // At even prices a shortest path is a cheapest one.
    if (paths_.minimal().traits().all_shortest) {
      bracket.raise_bound(even[0] * sum_of(bracket.loads), even);
    } else if (on_fullest == 0) {
      bracket.raise_bound(least_cost_on_any_path(topology_, problem_.traffic, even), even);
    }
    if (bracket.closes(goal_.gap)) return;
    Cut cut = tightest_half_cut(topology_, problem_.traffic, bracket.loads);
    bracket.raise_bound(cut.utilisation, std::move(cut.prices));
  }

  /// The classes that a coarse LP of the same flows has, if it is symmetric.
  std::vector<std::uint32_t> alike_channels(std::span<const Flow> flows) const {
    using enum Bundling::Grain;
    const auto coarse =
        bundle_program(paths_, {flows.begin(), flows.end()}, {all_in_one, paths_.detours() ? all_in_one : none});
    std::optional<lp::Partition> partition = lp::find_symmetry(*coarse, deadline_);
    return partition ? std::move(partition->rows) : std::vector<std::uint32_t>();
  }

  bool is_too_dense_to_list() const {
    constexpr std::uint64_t least_flows = 200000;
    constexpr double least_gap = 1e-4;
    return problem_.traffic.flow_bound() > least_flows && goal_.gap >= least_gap && !options_.keep_splits &&
           !(paths_.algorithm().has_model() && options_.model == Model::draw);
  }

  Bracket solve_without_hands() {
    // One step can outlast a stop's grace, and then this is the answer.
    if (!best_) {
      best_ = route_obliviously(Side::minimal);
      best_->lower_bound = 0;
    }
    DrawSolver solver(paths_, problem_.traffic);
    const std::vector<double> capacities = capacities_of(topology_);
    lp::SmoothedSolution solution = solver.solve(capacities, {goal_.gap, goal_.low_enough}, deadline_);
    lp::Certificate& proved = solution.certificate;
    lp::LighterSplit split{solution.choice, {proved.loads, 0, solution.minimal_fraction}};
    lp::LoadSearch search{.converged = true};
    if (goal_.least_load && !solution.stopped) {
      const double ceiling = std::max(proved.max_utilisation, goal_.low_enough);
      search = lp::minimise_load(solver.program(capacities), solution, ceiling, ceiling * (1 + goal_.gap), goal_.gap,
                                 deadline_);
      if (search.found) split = std::move(*search.found);
    }
    return {proved.max_utilisation,
            proved.lower_bound,
            std::move(split.response.loads),
            std::move(proved.point.prices),
            split.response.minimal_fraction,
            "smoothed-dual",
            solution.stopped,
            solver.is_sampled(),
            options_.keep_splits ? solver.splits(std::move(split.choice)) : nullptr,
            std::move(proved.loads),
            solution.steps,
            search.converged};
  }

  Bracket solve_lp() {
    if (paths_.algorithm().has_model() && options_.model == Model::draw &&
        draw_method(paths_, problem_.traffic, goal_.gap, options_.solver == Solver::clp) == DrawMethod::smoothed) {
      return solve_without_hands();
    }
    std::vector<Flow> flows = list_flows(problem_.traffic);
    const auto program = make_program(paths_, std::move(flows), options_.model, goal_.gap);
    lp::Goal goal = goal_;
    goal.alike_rows = [&] { return alike_channels(program->flows()); };
    goal.on_checkpoint = [&](lp::Certificate proved) {
      Bracket found{proved.max_utilisation,
                    proved.lower_bound,
                    std::move(proved.loads),
                    std::move(proved.point.prices),
                    program->minimal_fraction(proved.point.shares),
                    "first-order",
                    true,
                    program->sampled};
      if (best_) return best_->improve(std::move(found));
      best_ = std::move(found);
    };
    lp::Solution solution = lp::solve(*program, goal, deadline_);
    return {solution.certificate.max_utilisation,
            solution.certificate.lower_bound,
            std::move(solution.loads),
            std::move(solution.certificate.point.prices),
            program->minimal_fraction(solution.shares),
            solution.solver,
            solution.stopped,
            program->sampled,
            options_.keep_splits ? make_splits(paths_, program, solution.shares) : nullptr,
            std::move(solution.certificate.loads),
            solution.steps,
            solution.is_least_load};
  }

  void describe(Side side, Bracket oblivious) {
    best_->splits = oblivious_splits(side);
    best_->loads = std::move(oblivious.loads);
    best_->minimal_fraction = oblivious.minimal_fraction;
  }

  /// A Valiant path can be as short as a minimal one, so where `min` does as well it is the plainer routing to
  /// describe.
  void prefer_minimal() {
    Bracket minimal = route_obliviously(Side::minimal);
    if (minimal.max_utilisation <= std::max(best_->max_utilisation, goal_.low_enough) * (1 + rounding) &&
        sum_of(minimal.loads) <= sum_of(best_->loads) * (1 + 1e-7)) {
      describe(Side::minimal, std::move(minimal));
      best_->has_fewest_hops |= paths_.minimal().traits().all_shortest;
    }
  }

  /// An adaptive routing may keep to either of its path sets, so its answer is never below theirs, whatever the gap.
  void match_oblivious(Side side) {
    if (best_->closes(0) || best_->sampled || (side == Side::detours && !paths_.detours())) return;
    std::optional<Bracket> found;
    if (!run_until_stopped(deadline_, [&] { found = route_obliviously(side); })) return;
    if (found->max_utilisation >= best_->max_utilisation) return;
    best_->max_utilisation = found->max_utilisation;
    best_->lower_bound = std::min(best_->lower_bound, best_->max_utilisation);
    best_->proving_loads = found->loads;
    // A tie in hops keeps the LP's routing, which shows how a flow splits.
    if (!options_.fewest_hops || sum_of(found->loads) < sum_of(best_->loads) * (1 - 1e-5))
      describe(side, std::move(*found));
  }

  const Problem& problem_;
  const Demand& demand_;
  const routing::Paths& paths_;
  const Topology& topology_;
  const ThroughputOptions& options_;
  const Deadline& deadline_;
  const lp::Goal goal_;
  std::optional<Bracket> best_;  // What to report if the work is abandoned.
};

std::vector<ChannelId> find_bottlenecks(const Topology& topology, const Bracket& bracket) {
  const double slack = 5 * (bracket.lower_bound > 0 ? bracket.max_utilisation / bracket.lower_bound - 1 : 1) + 1e-6;
  const std::vector<double>& loads = bracket.proving_loads.empty() ? bracket.loads : bracket.proving_loads;
  const double least_use = lp::max_utilisation_of(loads, capacities_of(topology)) * (1 - std::min(slack, 0.05));
  const double least_price = 1e-6 * std::ranges::max(bracket.prices);
  std::vector<ChannelId> found;
  for (ChannelId id = 0; id < bracket.loads.size(); ++id) {
    if (bracket.prices[id] > least_price && loads[id] >= least_use * topology.channels()[id].capacity)
      found.push_back(id);
  }
  std::ranges::stable_sort(found, std::greater(), [&](ChannelId id) { return bracket.prices[id]; });
  return found;
}

void report(const Topology& topology, const Demand& demand, Bracket bracket, Throughput& result) {
  result.fabric_throughput = 1 / bracket.max_utilisation;
  if (bracket.lower_bound > 0) result.upper_bound = 1 / bracket.lower_bound;
  if (*result.fabric_throughput <= result.throughput * (1 + rounding)) result.limited_by = Limit::fabric;
  result.throughput = std::min(result.throughput, *result.fabric_throughput);
  result.stopped = bracket.stopped;
  result.solver = bracket.solver;
  result.sampled = bracket.sampled;
  result.iterations = bracket.iterations;
  result.mean_hops = sum_of(bracket.loads) / demand.total();
  result.minimal_fraction = bracket.minimal_fraction;
  result.bottlenecks = find_bottlenecks(topology, bracket);
  result.loads = std::move(bracket.loads);
  result.prices = std::move(bracket.prices);
  result.splits = std::move(bracket.splits);
  if (!bracket.has_fewest_hops && !bracket.stopped) {
    result.notes.emplace_back(
        "The search for the fewest hops was kept as short as the solve, so a few percent fewer may be possible.");
  }
  if (bracket.sampled)
    result.notes.emplace_back("The hands of candidates are a seeded sample; the bounds hold for that sample.");
}

bool crosses_a_channel(const traffic::RouterTraffic& traffic, RouterId routers) {
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < routers && flows.empty(); ++destination)
    traffic.flows_into(destination, flows);
  return !flows.empty();
}

Termination termination_of(const Throughput& result, double gap, const Deadline& deadline) {
  if (result.stopped) {
    const std::atomic<bool>* const interrupt = deadline.remaining().interrupt;
    if (interrupt != nullptr && *interrupt) return Termination::interrupt;
    return deadline.should_stop() ? Termination::time_limit : Termination::stalled;
  }
  const bool closed = result.upper_bound && *result.upper_bound <= *result.fabric_throughput * (1 + gap + 1e-6);
  return closed ? Termination::gap_closed : Termination::terminals_limit;
}

}  // namespace
}  // namespace loadline::throughput

namespace loadline {

Throughput solve_throughput(const Topology& network, const Demand& between_hosts, const ThroughputOptions& options,
                            const RunControl& control) {
  const Deadline deadline(control);
  const traffic::PortTraffic ports = traffic::on_ports(network, between_hosts);
  const Topology& topology = ports.topology;
  const Demand& demand = ports.demand;
  Throughput result{.solver = "none", .loads = std::vector<double>(topology.channels().size())};
  result.prices = result.loads;
  with_threads(control.threads, [&] {
    const throughput::Problem problem = throughput::make_problem(topology, demand, options);
    if (problem.paths.forwarding()) result.notes = problem.paths.forwarding()->warnings();
    const traffic::TerminalLimit terminals = traffic::terminal_limit(topology, demand);
    result.throughput = terminals.throughput;
    result.limited_by = terminals.ejects ? Limit::ejection : Limit::injection;
    if (!throughput::crosses_a_channel(problem.traffic, topology.routers())) return;
    if (auto bracket = throughput::ThroughputSolver(problem, demand, options, result.throughput, deadline).solve()) {
      throughput::report(topology, demand, std::move(*bracket), result);
    } else {
      result.stopped = true;
      result.fabric_throughput = result.throughput = 0;
      result.limited_by = Limit::fabric;
      result.notes.emplace_back("The solve was stopped before any routing had been found.");
    }
  });
  result.termination = throughput::termination_of(result, options.gap, deadline);
  return result;
}

}  // namespace loadline
