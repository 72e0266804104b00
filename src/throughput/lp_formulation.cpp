#include "lp/solve.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/formulation.hpp"
#include "throughput/oblivious.hpp"

namespace loadline::throughput {
namespace {

/// The split `shares` of one program, on the columns of another. A flow keeps its shares if it is in both and has as
/// many columns in both. Any other flow starts on its first column.
std::vector<double> carried_over(const FlowProgram& from, std::span<const double> shares, const FlowProgram& to) {
  std::vector<double> carried = lp::starting_point(to).shares;
  if (from.generates() || to.generates()) return carried;
  const auto first_column = [](const FlowProgram& program, std::size_t flow) {
    return program.first()[program.first_group(flow)];
  };
  for (std::size_t old = 0, flow = 0; old < from.flows().size(); ++old) {
    while (flow + 1 < to.flows().size() && ends_of(to.flows()[flow]) < ends_of(from.flows()[old])) ++flow;
    const std::size_t columns = first_column(from, old + 1) - first_column(from, old);
    if (ends_of(to.flows()[flow]) == ends_of(from.flows()[old]) &&
        columns == first_column(to, flow + 1) - first_column(to, flow))
      std::copy_n(&shares[first_column(from, old)], columns, &carried[first_column(to, flow)]);
  }
  return carried;
}

class LpFormulation final : public Formulation {
 public:
  LpFormulation(const Problem& problem, KernelMaker& kernels, ThroughputOptions options, const Parameters& parameters,
                MinimalLoads minimal_loads)
      : problem_(problem),
        kernels_(kernels),
        options_(std::move(options)),
        parameters_(parameters),
        minimal_loads_(std::move(minimal_loads)) {}

  void update_traffic() override {
    program_.reset();
    working_set_.reset();
  }

  void solve(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline, WarmStart& start,
             Bounds& bounds) override {
    // Splits that were handed out share the program, which must then stay as it is.
    if (std::exchange(is_program_shared_, false)) program_.reset();
    if (minimal_loads_ && !program_)
      working_set_.emplace(problem_, kernels_, bundling(), minimal_loads_(), parameters_.working_set);
    if (working_set_ && solve_working_set(capacities, goal, deadline, start, bounds)) return;
    if (working_set_) update_traffic();
    solve_program(capacities, goal, deadline, start, bounds);
    bounds.offer_prices(solution_.certificate.lower_bound, solution_.certificate.point.prices);
    if (!program_->sampled) return;
    const auto fresh = draw_program(problem_.paths, list_flows(problem_.traffic), true, 1);
    bounds.set_sampling_error(fresh->least_cost(bounds.prices));
  }

  ShorterRouting minimise_hops(const lp::LoadGoal& goal, const Deadline& deadline) override {
    // Column generation renumbers the shares of `solution_`, but not those of the warm start.
    lp::LeastLoadSplit found = lp::minimise_load(*program_, solution_, goal, deadline, solve_options());
    FoundRouting routing = routing_of(lp::loads_of(*program_, found.shares), found.shares);
    routing.splits = [this, shares = std::move(found.shares)] { return splits_of(shares); };
    // The flows outside a working set are on shortest paths already, but moving them might shorten the others.
    return {std::move(routing), found.converged && !working_set_};
  }

  double least_cost(std::span<const double> prices) override {
    if (minimal_loads_) return least_cost_in_chunks(problem_, kernels_, bundling(), prices);
    if (std::exchange(is_program_shared_, false)) program_.reset();
    return program().least_cost(prices);
  }

 private:
  Bundling bundling() const { return bundling_of(problem_.paths, options_.model); }

  FlowProgram& program() {
    if (!program_) {
      program_ = working_set_ ? working_set_->program()
                              : make_program(kernels_, list_flows(problem_.traffic), options_.model, options_.gap);
    }
    return *program_;
  }

  lp::SolveOptions solve_options() const {
    constexpr lp::Method methods[] = {lp::Method::automatic, lp::Method::simplex, lp::Method::first_order};
    return {.method = methods[static_cast<std::size_t>(options_.solver)], .parameters = parameters_.lp};
  }

  FoundRouting routing_of(std::vector<double> loads, std::span<const double> shares) const {
    return {std::move(loads),
            working_set_ ? working_set_->minimal_fraction(*program_, shares) : program_->minimal_fraction(shares)};
  }

  std::shared_ptr<const Splits> splits_of(const std::vector<double>& shares) {
    is_program_shared_ = true;
    return make_splits(problem_.paths, program_, shares);
  }

  /// Solves the present program and offers its routing. Its lower bound is for the caller to offer.
  void solve_program(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline,
                     WarmStart& start, Bounds& bounds) {
    program().set_capacities(capacities);
    if (program_->sampled) bounds = {.sampled = true};
    lp::SolveOptions options = solve_options();
    options.on_checkpoint = [&](lp::Certificate proved) {
      bounds.offer_routing(proved.max_utilisation, routing_of(std::move(proved.loads), proved.point.shares));
      if (!working_set_) bounds.offer_prices(proved.lower_bound, std::move(proved.point.prices));
      bounds.solver = "first-order";
    };
    lp::Point point;
    if (!start.prices.empty()) {
      const bool is_same_program = start.program == program_;
      point = {is_same_program ? std::exchange(solution_.certificate.point.shares, {})
               : start.program ? carried_over(*start.program, start.shares, *program_)
                               : std::vector<double>(),
               start.prices};
      // The shares are lost if the last solve was abandoned.
      if (point.shares.size() != program_->columns()) point.shares = lp::starting_point(*program_).shares;
      options.start = &point;
      options.tries_symmetry = start.was_symmetric || start.is_for_other_demand || working_set_;
      if (!start.is_for_other_demand && (is_same_program || !program_->generates()))
        options.step_sizes = start.step_sizes;
    }
    solution_ = {};
    solution_ = lp::solve(*program_, goal, deadline, options);
    const lp::Certificate& proved = solution_.certificate;
    start = {.prices = proved.point.prices,
             .program = program_,
             .shares = proved.point.shares,
             .step_sizes = solution_.step_sizes,
             .was_symmetric = solution_.quotient != nullptr};
    FoundRouting routing = routing_of(proved.loads, proved.point.shares);
    routing.splits = [this] { return splits_of(solution_.certificate.point.shares); };
    bounds.offer_routing(proved.max_utilisation, std::move(routing));
    bounds.solver = (working_set_ ? "working-set+" : "") + solution_.solver;
    bounds.iterations += solution_.steps;
  }

  /// Solves the working set's LP and adds flows to it, in rounds. `bounds` must already describe minimal routing.
  /// Returns false if so many flows want to move that the whole LP is the better way.
  bool solve_working_set(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline,
                         WarmStart& start, Bounds& bounds) {
    const WorkingSetParameters& limits = parameters_.working_set;
    if (working_set_->size() == 0) {
      // The first prices are the overloads of minimal routing.
      const double level = std::min(std::max(bounds.lower_bound, goal.low_enough), 0.99 * bounds.max_utilisation);
      std::vector<double> prices = bounds.routing.loads;
      for (ChannelId id = 0; id < prices.size(); ++id) prices[id] = std::max(0.0, prices[id] / capacities[id] - level);
      working_set_->add_flows_that_save(prices, 0);
    }
    for (int round = 0; round < limits.most_rounds && working_set_->size() > 0 && !working_set_->is_too_large();
         ++round) {
      if (program_ && program_->groups() != working_set_->size()) {
        program_.reset();
        start.step_sizes.reset();
      }
      // Early rounds are solved roughly, since their optimum is not the final one.
      const double open_gap = bounds.max_utilisation / bounds.lower_bound - 1;
      const double gap = std::max(goal.gap / 2, std::min(limits.widest_round_gap, open_gap / 8));
      solve_program(capacities, {gap, std::max(goal.low_enough, bounds.lower_bound * (1 + goal.gap))}, deadline, start,
                    bounds);
      if (bounds.meets(goal) || deadline.should_stop()) return true;
      // The set's own bound holds for the whole LP after subtracting what the other flows could save.
      const lp::Certificate& proved = solution_.certificate;
      const double tolerable =
          std::max(proved.lower_bound - bounds.max_utilisation / (1 + goal.gap), proved.lower_bound * goal.gap / 4);
      bounds.offer_prices(proved.lower_bound - working_set_->add_flows_that_save(proved.point.prices, tolerable),
                          proved.point.prices);
      if (bounds.meets(goal)) return true;
    }
    start.step_sizes.reset();
    return false;
  }

  const Problem& problem_;
  KernelMaker& kernels_;
  ThroughputOptions options_;
  Parameters parameters_;
  MinimalLoads minimal_loads_;
  std::optional<WorkingSet> working_set_;
  std::shared_ptr<FlowProgram> program_;
  bool is_program_shared_ = false;
  lp::Solution solution_;
};

}  // namespace

std::unique_ptr<Formulation> lp_formulation(const Problem& problem, KernelMaker& kernels,
                                            const ThroughputOptions& options, const Parameters& parameters,
                                            MinimalLoads minimal_loads) {
  return std::make_unique<LpFormulation>(problem, kernels, options, parameters, std::move(minimal_loads));
}

}  // namespace loadline::throughput
