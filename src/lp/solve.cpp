#include "lp/solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "lp/progress.hpp"
#include "lp/simplex.hpp"

namespace loadline::lp {
namespace {

/// Which algorithms solve one LP.
struct Plan {
  enum class Algorithm { clp, pdhg, pdhg_then_clp };
  Algorithm algorithm = Algorithm::pdhg;
  /// After so many steps of PDHG, CLP would have been as quick.
  std::size_t handover_steps = 0;
  bool may_hand_over = false;  ///< Whether CLP can then take over.
  /// PDHG takes at least this many steps, even if the gap closes sooner.
  std::size_t min_steps = 0;
};

Plan choose_plan(const Program& program, double gap, const SolveOptions& options) {
  const PlanParameters& limits = options.parameters.plan;
  const double rows = program.rows();
  const double entries = program.expanded_size();
  const bool is_small = has_simplex() && !program.generates() && entries < limits.small_lp_entries &&
                        program.columns() < limits.small_lp_columns;
  Plan plan{.handover_steps = limits.handover_base_steps +
                              static_cast<std::size_t>(limits.handover_steps_per_squared_row * rows * rows),
            .may_hand_over = has_simplex() && entries <= limits.most_handover_entries};
  if (options.method == Method::simplex || (options.method == Method::automatic && is_small)) {
    plan.algorithm = Plan::Algorithm::clp;
  } else if (gap < least_pdhg_gap) {
    plan.algorithm = Plan::Algorithm::pdhg_then_clp;
  } else if (!has_simplex()) {
    constexpr double entries_as_slow_as_a_column = 20;
    const double work = entries + entries_as_slow_as_a_column * (program.columns() + rows);
    plan.min_steps = std::min(limits.most_extra_steps, limits.most_extra_entries / work);
  }
  return plan;
}

bool meets(const Certificate& certificate, const Goal& goal) {
  return goal.is_met(certificate.max_utilisation, certificate.lower_bound);
}

void require_simplex(const Program& program) {
  constexpr double most_entries = 2e9;
  constexpr double bytes_per_entry = 40;
  if (!has_simplex()) refuse("this Loadline was built without CLP; use ‹gap=0.0001› and ‹solver=auto›");
  if (program.expanded_size() > most_entries) {
    refuse("the LP has about {:.2g} entries, past CLP's limit of {:.0g}; use ‹gap=0.0001› and ‹solver=auto›",
           program.expanded_size(), most_entries);
  }
  require_memory(bytes_per_entry * program.expanded_size(), "CLP's copy of the LP",
                 "use ‹gap=0.0001› and ‹solver=auto›");
}

/// Runs PDHG from `start` until it meets the goal or has taken `most_steps`, and updates `solution`.
void run_pdhg(Program& program, const Point& start, const Goal& goal, const Plan& plan, std::size_t most_steps,
              const SolveOptions& options, const Deadline& deadline, Solution& solution) {
  const bool clp_follows = plan.algorithm == Plan::Algorithm::pdhg_then_clp;
  const CheckpointParameters& checkpoints = options.parameters.checkpoints;
  const auto checkpoint = [&](const Point& point) {
    if (options.on_checkpoint) options.on_checkpoint(certify(program, point));
  };
  if (program.expanded_size() > checkpoints.large_lp_entries || program.rows() > checkpoints.large_lp_rows)
    checkpoint(start);
  const double started = deadline.elapsed();
  Pdhg pdhg(program, start, options.parameters.pdhg);
  std::size_t next_checkpoint = 16;
  const auto step = [&] {
    pdhg.step();
    if (pdhg.steps() % 16 == 0 && pdhg.lower_bound() > 0)
      report_bounds(deadline, pdhg.steps(), 1 / pdhg.max_utilisation(), 1 / pdhg.lower_bound());
    if (pdhg.steps() < next_checkpoint) return;
    if (deadline.elapsed() - started > checkpoints.slow_step_seconds * static_cast<double>(next_checkpoint))
      checkpoint(pdhg.best());
    next_checkpoint *= 2;
  };
  // PDHG's bounds are estimates, so it aims a little inside the goal, and further inside if the certificate misses it.
  Goal inner{0.995 * std::max(goal.gap, least_pdhg_gap), goal.low_enough * (1 - 1e-5), goal.high_enough * (1 + 1e-5)};
  const auto seems_done = [&] {
    const Goal present{pdhg.steps() < plan.min_steps ? 0 : inner.gap, inner.low_enough, inner.high_enough};
    return present.is_met(pdhg.max_utilisation(), pdhg.lower_bound());
  };
  const auto must_end = [&] { return pdhg.steps() >= most_steps || deadline.should_stop(); };
  if (!clp_follows) pdhg.polish_toward(inner.gap, plan.min_steps);
  if (options.step_sizes) pdhg.warm_start(*options.step_sizes);
  while (true) {
    while (!seems_done() && !must_end()) step();
    solution.certificate = certify(program, pdhg.best());
    if (clp_follows || meets(solution.certificate, goal) || must_end()) break;
    pdhg.polish_toward(inner.gap *= 0.9, plan.min_steps);
    step();
  }
  solution.steps += pdhg.steps();
  solution.step_sizes = pdhg.step_sizes();
}

/// Runs CLP. As that may generate columns, it renumbers the shares of `start` to match.
Point run_simplex(Program& program, Point& start, const SimplexOptions& options, const Deadline& deadline) {
  const std::vector<std::uint32_t> first(program.first().begin(), program.first().end());
  Point reached = solve_by_simplex(program, start, options, deadline);
  std::vector<double> moved(program.columns());
  for (std::size_t group = 0; group < program.groups(); ++group)
    std::copy_n(&start.shares[first[group]], first[group + 1] - first[group], &moved[program.first()[group]]);
  start.shares = std::move(moved);
  return reached;
}

/// Runs CLP from `start`. A run that is stopped can leave either bound worse, so this keeps the better of each.
Certificate finish_by_simplex(Program& program, Certificate start, bool whole, const Deadline& deadline) {
  Certificate finished = certify(program, run_simplex(program, start.point, {.whole = whole}, deadline));
  if (finished.max_utilisation > start.max_utilisation) {
    finished.point.shares = std::move(start.point.shares);
    finished.loads = std::move(start.loads);
    finished.max_utilisation = start.max_utilisation;
  }
  if (finished.lower_bound < start.lower_bound) {
    finished.point.prices = std::move(start.point.prices);
    finished.lower_bound = start.lower_bound;
  }
  finished.lower_bound = std::min(finished.lower_bound, finished.max_utilisation);
  return finished;
}

/// Moves from the split `safe` toward the split `wanted`, as far as keeps the maximum utilisation under `allowed`.
std::vector<double> move_toward(Program& program, std::vector<double> safe, std::vector<double> wanted,
                                double allowed) {
  const std::vector<double> from = loads_of(program, safe);
  const std::vector<double> to = loads_of(program, wanted);
  double part = 1;
  for (std::size_t row = 0; row < from.size(); ++row) {
    const double room = std::max(0.0, allowed * program.capacities()[row] - from[row]);
    if (to[row] - from[row] > room) part = std::min(part, room / (to[row] - from[row]));
  }
  for (std::size_t column = 0; column < safe.size(); ++column)
    safe[column] = std::lerp(safe[column], wanted[column], part);
  return safe;
}

/// Solves `program` as it is, with no search for symmetry.
Solution solve_directly(Program& program, const Goal& goal, const SolveOptions& options, const Deadline& deadline) {
  using enum Plan::Algorithm;
  const Plan plan = choose_plan(program, goal.gap, options);
  if (plan.algorithm != pdhg) require_simplex(program);
  Solution solution{.solver = plan.algorithm == clp ? "clp" : "first-order"};
  Certificate& certificate = solution.certificate;
  if (plan.algorithm == clp) {
    certificate = certify(program, starting_point(program));
  } else {
    const std::size_t most_steps = plan.algorithm == pdhg_then_clp
                                       ? std::max(options.parameters.plan.warm_start_steps, program.rows() / 2)
                                   : plan.may_hand_over ? plan.handover_steps
                                                        : SIZE_MAX;
    run_pdhg(program, options.start != nullptr ? *options.start : starting_point(program), goal, plan, most_steps,
             options, deadline, solution);
    const bool is_done = goal.gap > 0 ? meets(certificate, goal)
                                      : goal.passes_threshold(certificate.max_utilisation, certificate.lower_bound);
    if (is_done || deadline.should_stop()) return solution;
    solution.solver += "+clp";
  }
  if (options.on_checkpoint) options.on_checkpoint(certificate);
  certificate = finish_by_simplex(program, certificate, plan.algorithm == clp, deadline);
  // If CLP has failed numerically, PDHG can still reach any gap that is not tiny.
  if (!meets(certificate, goal) && goal.gap >= least_pdhg_gap && !deadline.should_stop())
    run_pdhg(program, Point(certificate.point), goal, {}, SIZE_MAX, options, deadline, solution);
  return solution;
}

/// `minimise_load` on one LP, from the point `start`, which a solve found in `solve_steps` of PDHG.
LeastLoadSplit minimise_load_from(Program& program, Point& start, std::size_t solve_steps, const LoadGoal& goal,
                                  const SolveOptions& options, const Deadline& deadline) {
  const Plan plan = choose_plan(program, goal.gap, options);
  const auto by_simplex = [&] {
    return LeastLoadSplit{run_simplex(program, start, {.ceiling = goal.clp_ceiling}, deadline).shares};
  };
  if (plan.algorithm != Plan::Algorithm::pdhg) return by_simplex();
  const PlanParameters& limits = options.parameters.plan;
  const auto affordable_steps = static_cast<std::size_t>(
      std::max(limits.load_search_step_share * static_cast<double>(solve_steps),
               limits.load_search_work / static_cast<double>(program.columns() + program.rows())));
  const std::size_t most_steps = std::min(affordable_steps, plan.handover_steps * (plan.may_hand_over ? 1 : 2));
  Pdhg pdhg(program, start, options.parameters.pdhg, goal.iterative_ceiling);
  const auto has_converged = [&] {
    return pdhg.max_utilisation() <= goal.most_accepted * (1 - 1e-5) && pdhg.load_gap() <= 3 * goal.gap;
  };
  const auto is_exact = [&] {
    return pdhg.max_utilisation() <= goal.iterative_ceiling * (1 + 2 * exact_gap) &&
           std::abs(pdhg.load_gap()) <= 2 * exact_gap;
  };
  while ((!has_converged() || (pdhg.steps() < plan.min_steps && !is_exact())) && pdhg.steps() < most_steps &&
         !deadline.should_stop()) {
    pdhg.step();
    if (pdhg.steps() % 16 == 0) deadline.progress(fmt::format("step {}: shortening the paths", pdhg.steps()));
  }
  start.shares = pdhg.start();
  if (!has_converged() && plan.may_hand_over && most_steps < affordable_steps && !deadline.should_stop())
    return by_simplex();
  return {move_toward(program, start.shares, pdhg.best().shares, goal.most_accepted), has_converged()};
}

}  // namespace

std::optional<Solution> solve_quotient(Program& program, Partition partition, const Goal& goal,
                                       const Deadline& deadline, const SolveOptions& options) {
  const auto quotient = std::make_shared<Quotient>(program, std::move(partition));
  Solution reduced =
      solve_directly(quotient->program(), goal, {.method = options.method, .parameters = options.parameters}, deadline);
  Certificate certificate = certify(program, quotient->lift(reduced.certificate.point));
  if (!meets(certificate, goal) && !deadline.should_stop()) return std::nullopt;
  return Solution{.certificate = std::move(certificate),
                  .solver = "symmetry+" + reduced.solver,
                  .steps = reduced.steps,
                  .quotient = quotient,
                  .quotient_point = std::move(reduced.certificate.point)};
}

Solution solve(Program& program, const Goal& goal, const Deadline& deadline, const SolveOptions& options) {
  if (options.method == Method::automatic && options.tries_symmetry && !program.generates() &&
      choose_plan(program, goal.gap, options).algorithm != Plan::Algorithm::clp) {
    if (auto partition = find_symmetry(program, deadline)) {
      if (auto solution = solve_quotient(program, std::move(*partition), goal, deadline, options))
        return std::move(*solution);
    }
  }
  return solve_directly(program, goal, options, deadline);
}

LeastLoadSplit minimise_load(Program& program, Solution& solution, const LoadGoal& goal, const Deadline& deadline,
                             const SolveOptions& options) {
  if (!solution.quotient)
    return minimise_load_from(program, solution.certificate.point, solution.steps, goal, options, deadline);
  Point& start = solution.quotient_point;
  LeastLoadSplit found =
      minimise_load_from(solution.quotient->program(), start, solution.steps, goal, options, deadline);
  found.shares = solution.quotient->lift({std::move(found.shares), start.prices}).shares;
  return found;
}

}  // namespace loadline::lp
