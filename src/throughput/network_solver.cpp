#include "throughput/network_solver.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "lp/certificate.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/forwarded.hpp"
#include "throughput/presolve.hpp"
#include "topology/unknowns.hpp"
#include "traffic/ports.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::throughput {
namespace {

using routing::Side;

constexpr double rounding = 1e-9;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

void require_gap(double gap) {
  if (!(gap >= 0)) refuse("the gap is {}; give 0 or more", gap);
}

}  // namespace

/// One solve, from the plan to the result.
class NetworkSolver::Run {
 public:
  Run(NetworkSolver& solver, std::span<const double> capacities, const SolveRequest& request, const Deadline& deadline)
      : solver_(solver),
        problem_(solver.problem()),
        paths_(problem_.paths),
        capacities_(capacities),
        deadline_(deadline),
        options_(solver.options_),
        requested_{request.gap.value_or(options_.gap), 1 / request.stop_if_above, 1 / request.stop_if_below} {
    options_.gap = requested_.gap;
    if (request.bounds_only) options_.fewest_hops = options_.keep_splits = false;
  }

  Throughput solve() && {
    const traffic::TerminalLimit terminals = traffic::terminal_limit(paths_.topology(), solver_.port_demand_);
    Throughput result{.throughput = options_.fabric_only ? HUGE_VAL : terminals.throughput,
                      .limited_by = terminals.ejects ? Limit::ejection : Limit::injection,
                      .solver = "none",
                      .loads = std::vector<double>(capacities_.size()),
                      .prices = std::vector<double>(capacities_.size()),
                      .termination = Termination::terminals_limit};
    if (paths_.forwarding()) result.notes = paths_.forwarding()->warnings();
    if (!solver_.crosses_a_channel()) return result;
    terminals_utilisation_ = 1 / result.throughput;
    // After a stop the method has a moment to certify its latest point. Past that, the bounds so far are the answer.
    run_until_stopped(deadline_, [&] { search(result); });
    report(result);
    return result;
  }

 private:
  void search(Throughput& result) {
    const Plan plan = choose_plan(problem_, options_, solver_.parameters_);
    lp::Goal goal = requested_;
    if (plan.stops_at_terminals) goal.low_enough = std::max(goal.low_enough, terminals_utilisation_);
    // A smoothed step can outlast the grace after a stop, so minimal routing is there to fall back on.
    if (plan.presolve || plan.method == Method::direct || plan.method == Method::smoothed_dual) {
      const Side side = plan.method == Method::direct ? paths_.drawn_side() : Side::minimal;
      bounds_.offer_routing(utilisation_of(side), oblivious_routing(side));
      bounds_.offer_prices(plan.method == Method::direct ? bounds_.max_utilisation : 0,
                           prices_on_fullest(bounds_.routing.loads, capacities_, bounds_.max_utilisation));
      bounds_.solver = plan.method == Method::direct ? "direct" : "minimal-bound";
    }
    if (plan.presolve) bound_minimal_routing(problem_, capacities_, requested_, bounds_);
    if (!bounds_.meets(goal)) optimise(plan, goal);
    is_finished_ = bounds_.meets(goal);
    const bool is_decided_early = requested_.passes_threshold(bounds_.max_utilisation, bounds_.lower_bound) &&
                                  !requested_.closes_gap(bounds_.max_utilisation, bounds_.lower_bound);
    if (plan.method != Method::direct && !is_decided_early) {
      if (options_.fewest_hops && is_finished_) describe_fewest_hops(plan, result);
      // Where the terminals are the limit, a better bound on the fabric is not worth a pass over every Valiant path.
      if (requested_.closes_gap(bounds_.max_utilisation, bounds_.lower_bound) || !is_finished_) match(Side::detours);
      match(Side::minimal);
    }
    if (options_.keep_splits && bounds_.routing.splits) result.splits = bounds_.routing.splits();
  }

  void optimise(const Plan& plan, lp::Goal goal) {
    check_stop();
    // The search for the fewest hops needs part of the gap as room to move in.
    if (options_.fewest_hops && goal.gap >= 2 * lp::least_pdhg_gap) goal.gap /= 2;
    solved_by_ = &solver_.formulation(plan.method, options_);
    WarmStart& start = solver_.start_;
    // In a tree, few channels have a price at the optimum, and the presolve's cut is usually among them.
    if (plan.presolve && plan.method == Method::smoothed_dual && (start.prices.empty() || start.is_for_other_demand))
      start = {.prices = bounds_.prices};
    // Prices from another demand can be a worse start than equal prices. The bounds that they prove tell which is
    // better.
    if (start.is_for_other_demand && bound_at(start.prices) <= bound_at(std::vector<double>(capacities_.size(), 1)))
      start = {};
    solved_by_->solve(capacities_, goal, deadline_, start, bounds_);
    if (plan.method == Method::smoothed_dual && !bounds_.meets(goal) && !deadline_.should_stop()) {
      bounds_.routing.splits = nullptr;
      solved_by_ = &solver_.formulation(Method::whole_lp, options_);
      solved_by_->solve(capacities_, goal, deadline_, start, bounds_);
    }
  }

  double bound_at(std::span<const double> prices) const {
    return solved_by_->least_cost(prices) / std::inner_product(prices.begin(), prices.end(), capacities_.begin(), 0.0);
  }

  double utilisation_of(Side side) const { return lp::max_utilisation_of(solver_.oblivious(side).loads, capacities_); }

  FoundRouting oblivious_routing(Side side) const {
    const ObliviousLoads& routed = solver_.oblivious(side);
    return {routed.loads, routed.minimal_fraction, [this, side] {
              if (paths_.forwarding()) return forwarded_splits(paths_, solver_.port_demand_, problem_.traffic.flows());
              const auto program = bundle_program(paths_, list_flows(problem_.traffic), oblivious_bundling(side));
              return make_splits(paths_, program, std::vector<double>(program->columns(), 1));
            }};
  }

  /// The one search for the fewest hops. It may give up a little throughput, but stays strictly inside the gap.
  void describe_fewest_hops(const Plan& plan, Throughput& result) {
    const double reached = bounds_.max_utilisation * (1 + rounding);
    lp::LoadGoal goal{.clp_ceiling = std::max(reached, terminals_utilisation_), .gap = options_.gap};
    goal.iterative_ceiling = std::max(reached, terminals_utilisation_ * (1 - goal.gap / 2));
    goal.most_accepted = std::max(goal.clp_ceiling, bounds_.lower_bound * (1 + 0.99 * goal.gap));
    const bool minimal_is_enough = utilisation_of(Side::minimal) <= goal.clp_ceiling;
    if (minimal_is_enough && paths_.minimal().traits().all_shortest) {
      bounds_.routing = oblivious_routing(Side::minimal);
      return;
    }
    is_finished_ = false;
    if (solved_by_ == nullptr) optimise(plan, requested_);
    auto [shorter, converged] = solved_by_->minimise_hops(goal, deadline_);
    const double utilisation = shorter ? lp::max_utilisation_of(shorter->loads, capacities_) : HUGE_VAL;
    if (utilisation <= goal.most_accepted * (1 + lp::exact_gap)) {
      if (utilisation > goal.clp_ceiling * (1 + lp::exact_gap)) bounds_.max_utilisation = utilisation;
      bounds_.routing = std::move(*shorter);
    }
    // A Valiant path can be as short as a minimal one. Where minimal routing does as well, it is the plainer answer.
    if (minimal_is_enough &&
        sum_of(solver_.oblivious(Side::minimal).loads) <= sum_of(bounds_.routing.loads) * (1 + 1e-7))
      bounds_.routing = oblivious_routing(Side::minimal);
    is_finished_ = !deadline_.should_stop();
    if (is_finished_ && !converged) {
      result.notes.emplace_back(
          "The search for the fewest hops took about as long as the solve and then ended, so the least mean hops may "
          "be a few percent lower.");
    }
  }

  /// An adaptive routing may keep to either of its path sets, so its answer is never below theirs, whatever the gap.
  void match(Side side) {
    if (bounds_.max_utilisation <= bounds_.lower_bound * (1 + rounding) || bounds_.sampled) return;
    if ((side == Side::detours && !paths_.detours()) || utilisation_of(side) >= bounds_.max_utilisation) return;
    bounds_.max_utilisation = utilisation_of(side);
    // On a tie in hops, the LP's routing is kept, because it shows how a flow splits.
    if (!options_.fewest_hops || sum_of(solver_.oblivious(side).loads) < sum_of(bounds_.routing.loads) * (1 - 1e-5))
      bounds_.routing = oblivious_routing(side);
  }

  Termination termination() const {
    if (!is_finished_) {
      const std::atomic<bool>* const interrupt = deadline_.remaining().interrupt;
      if (interrupt != nullptr && *interrupt) return Termination::interrupt;
      return deadline_.should_stop() ? Termination::time_limit : Termination::stalled;
    }
    if (bounds_.max_utilisation <= bounds_.lower_bound * (1 + options_.gap + 3 * lp::exact_gap))
      return Termination::gap_closed;
    return requested_.passes_threshold(bounds_.max_utilisation, bounds_.lower_bound) ? Termination::threshold
                                                                                     : Termination::terminals_limit;
  }

  void report(Throughput& result) {
    result.stopped = !is_finished_;
    result.termination = termination();
    result.fabric_throughput = 1 / bounds_.max_utilisation;
    if (*result.fabric_throughput <= result.throughput * (1 + rounding)) result.limited_by = Limit::fabric;
    result.throughput = std::min(result.throughput, *result.fabric_throughput);
    if (bounds_.routing.loads.empty()) {
      result.notes.emplace_back("The solve was stopped before any routing had been found.");
      return;
    }
    if (bounds_.lower_bound > 0) result.upper_bound = 1 / std::min(bounds_.lower_bound, bounds_.max_utilisation);
    result.solver = bounds_.solver;
    result.sampled = bounds_.sampled;
    result.sampling_error = bounds_.sampling_error;
    result.iterations = bounds_.iterations;
    result.loads = std::move(bounds_.routing.loads);
    if (!bounds_.prices.empty()) result.prices = std::move(bounds_.prices);
    result.mean_hops = sum_of(result.loads) / solver_.demand_.total();
    result.minimal_fraction = bounds_.routing.minimal_fraction;
    // While the gap is open, the prices and the full channels are not those of the optimum.
    if (result.termination == Termination::gap_closed) {
      result.bottlenecks = find_bottlenecks(result.loads, capacities_, result.prices,
                                            *result.upper_bound / *result.fabric_throughput - 1);
    }
    if (result.sampled)
      result.notes.emplace_back("The candidate sets are a seeded sample, so the bounds are estimates and not proved.");
  }

  NetworkSolver& solver_;
  const Problem& problem_;
  const routing::Paths& paths_;
  std::span<const double> capacities_;
  const Deadline& deadline_;
  ThroughputOptions options_;
  lp::Goal requested_;
  double terminals_utilisation_ = 0;  // Under this maximum utilisation, the terminals are the limit.
  Formulation* solved_by_ = nullptr;
  Bounds bounds_;
  bool is_finished_ = false;
};

NetworkSolver::NetworkSolver(Topology network, Demand demand, ThroughputOptions options, const Parameters& parameters)
    : network_(std::move(network)),
      demand_(std::move(demand)),
      port_demand_(demand_),
      options_(std::move(options)),
      parameters_(parameters) {
  topology::require_known(network_, topology::Need::speeds);
  require_gap(options_.gap);
  require_lp(options_);
  routing::require_applicable(options_.routing.algorithm(), network_);
}

NetworkSolver::NetworkSolver(const NetworkSolver& other)
    : network_(other.network_),
      demand_(other.demand_),
      port_demand_(other.port_demand_),
      options_(other.options_),
      parameters_(other.parameters_),
      start_(other.start_),
      problem_(other.problem_),
      has_new_demand_(other.has_new_demand_),
      kernels_(other.kernels_),
      oblivious_(other.oblivious_) {}

void NetworkSolver::set_demand(Demand demand) {
  demand_ = std::move(demand);
  has_new_demand_ = true;
  oblivious_ = {};
  start_.is_for_other_demand = !start_.prices.empty();
}

const Problem& NetworkSolver::problem() {
  if (problem_ && !has_new_demand_) return *problem_;
  const traffic::PortTraffic ports = traffic::on_ports(network_, demand_);
  port_demand_ = ports.demand;
  if (!problem_) {
    problem_ = make_problem(ports.topology, port_demand_, options_);
  } else {
    problem_->traffic = checked_traffic(problem_->paths, port_demand_);
    // If this throws, no formulation of the old traffic is left behind.
    if (auto kept = std::move(formulation_); kept && crosses_a_channel()) {
      kept->update_traffic();
      formulation_ = std::move(kept);
    }
  }
  has_new_demand_ = false;
  return *problem_;
}

Formulation& NetworkSolver::formulation(Method method, const ThroughputOptions& options) {
  const std::pair wanted(method, options.gap == 0);
  if (formulation_ && formulated_for_ == wanted) return *formulation_;
  formulation_.reset();
  formulated_for_ = wanted;
  const MinimalLoads minimal_loads = [this] { return oblivious(Side::minimal).loads; };
  if (method == Method::smoothed_dual)
    return *(formulation_ = smoothed_formulation(*problem_, parameters_, minimal_loads));
  if (!kernels_) kernels_.emplace(Legs(problem_->paths));
  return *(formulation_ = lp_formulation(*problem_, *kernels_, options, parameters_,
                                         method == Method::working_set ? minimal_loads : nullptr));
}

const ObliviousLoads& NetworkSolver::oblivious(Side side) {
  const routing::Paths& paths = problem_->paths;
  std::optional<ObliviousLoads>& kept = oblivious_[static_cast<std::size_t>(side)];
  if (!kept) {
    kept = paths.forwarding() ? forwarded_loads({*paths.forwarding(), port_demand_})
                              : oblivious_loads(paths, side, problem_->traffic);
  }
  return *kept;
}

bool NetworkSolver::crosses_a_channel() {
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < network_.routers() && flows.empty(); ++destination)
    problem_->traffic.flows_into(destination, flows);
  return !flows.empty();
}

Throughput NetworkSolver::solve(std::span<const double> capacities, const SolveRequest& request,
                                const RunControl& control) {
  require_gap(request.gap.value_or(0));
  if (!(request.stop_if_above >= 0 && request.stop_if_below >= 0))
    refuse("a threshold is negative or not a number; give a throughput of 0 or more");
  const Deadline deadline(control);
  Throughput result;
  with_threads(control.threads, [&] { result = Run(*this, capacities, request, deadline).solve(); });
  return result;
}

double NetworkSolver::least_cost(std::span<const double> prices) {
  const Method method = choose_plan(problem(), options_, parameters_).method;
  if (!crosses_a_channel()) return 0;
  if (method != Method::direct) return formulation(method, options_).least_cost(prices);
  return std::inner_product(prices.begin(), prices.end(), oblivious(problem_->paths.drawn_side()).loads.begin(), 0.0);
}

std::vector<ChannelId> find_bottlenecks(std::span<const double> loads, std::span<const double> capacities,
                                        std::span<const double> prices, double gap) {
  const double full = lp::max_utilisation_of(loads, capacities) * (1 - std::min(5 * gap, 0.01) - 1e-6);
  const double highest_price = std::ranges::max(prices);
  std::vector<ChannelId> found;
  for (ChannelId id = 0; id < loads.size(); ++id) {
    if (prices[id] > 1e-6 * highest_price && loads[id] >= full * capacities[id]) found.push_back(id);
  }
  // Prices that differ only by rounding keep the channels' order.
  std::ranges::stable_sort(found, std::greater(),
                           [&](ChannelId id) { return std::round(1e6 * prices[id] / highest_price); });
  return found;
}

}  // namespace loadline::throughput
