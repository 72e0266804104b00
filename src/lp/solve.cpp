#include "lp/solve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "lp/first_order.hpp"
#include "lp/parameters.hpp"
#include "lp/progress.hpp"
#include "lp/simplex.hpp"

namespace loadline::lp {
namespace {

bool is_small(const Program& program) {
  return has_simplex() && !program.generates() && program.expanded_size() < solving.small_entries &&
         program.columns() < solving.small_columns;
}

/// About as many as take the time that CLP needs.
std::size_t patient_steps(const Program& program) {
  const double rows = program.rows();
  return solving.least_steps + static_cast<std::size_t>(rows * rows / solving.squared_rows_a_step);
}

std::size_t steps_before_simplex(const Program& program) {
  return has_simplex() && program.expanded_size() <= solving.entries_past_simplex ? patient_steps(program) : SIZE_MAX;
}

std::size_t spare_steps(const Program& program) {
  const double entries = program.expanded_size() + solving.entries_a_column * (program.columns() + program.rows());
  return has_simplex() ? 0 : std::min(solving.most_spare_steps, solving.spare_entries / entries);
}

bool reaches(const Certificate& certificate, const Goal& goal) {
  return certificate.closes(std::max(goal.gap, solving.exact_gap)) ||
         (goal.gap > 0 && certificate.max_utilisation < goal.low_enough);
}

void checkpoint(const Goal& goal, const Certificate& certificate) {
  if (goal.on_checkpoint) goal.on_checkpoint(certificate);
}

void require_simplex(const Program& program) {
  if (!has_simplex()) refuse("this Loadline was built without CLP; use ‹gap=0.0001› and ‹solver=auto›");
  if (program.expanded_size() > solving.most_simplex_entries) {
    refuse("the LP has about {:.2g} entries, past CLP's limit of {:.0g}; use ‹gap=0.0001› and ‹solver=auto›",
           program.expanded_size(), solving.most_simplex_entries);
  }
  require_memory(solving.simplex_bytes_an_entry * program.expanded_size(), "CLP's copy of the LP",
                 "use ‹gap=0.0001› and ‹solver=auto›");
}

Certificate run_first_order(Program& program, const Goal& goal, const Deadline& deadline, std::size_t& steps) {
  const bool clp_follows = goal.gap < solving.finest_gap;
  const std::size_t most_steps = clp_follows ? std::max<std::size_t>(solving.least_warm_up_steps, program.rows() / 2)
                                             : steps_before_simplex(program);
  const double low_enough =
      goal.gap > 0 && program.columns() > solving.columns_to_stop_at_terminals ? goal.low_enough : 0;
  if (program.expanded_size() > solving.slow_entries || program.rows() > solving.slow_rows)
    checkpoint(goal, certify(program, starting_point(program)));
  const double started = deadline.elapsed();
  FirstOrder method(program, goal.start != nullptr ? *goal.start : starting_point(program));
  std::size_t next_checkpoint = 16;
  const std::size_t spare = spare_steps(program);
  std::size_t next_steadying = solving.stalled_steps;
  const auto steady_if_stalled = [&] {
    const bool is_first = next_steadying == solving.stalled_steps;
    next_steadying = SIZE_MAX;
    if (is_first && method.max_utilisation() < method.lower_bound() * (1 + solving.stalled_gap)) return;
    method.steady_prices(is_first && goal.alike_rows ? goal.alike_rows() : std::vector<std::uint32_t>());
    if (is_first) next_steadying = solving.last_step_on_alike_rows;
  };
  for (double margin = 0.995;; margin *= 0.9) {
    const double gap = std::max(goal.gap, solving.finest_gap) * margin;
    if (!clp_follows) method.aim_for(gap, spare);
    const auto must_end = [&] { return method.steps() >= most_steps || deadline.should_stop(); };
    do {
      if (must_end()) break;
      method.step();
      if (method.steps() % 16 == 0 && method.lower_bound() > 0)
        report_bounds(deadline, method.steps(), 1 / method.max_utilisation(), 1 / method.lower_bound());
      if (program.generates() && method.steps() >= next_steadying) steady_if_stalled();
      if (method.steps() == next_checkpoint) {
        const bool steps_are_slow =
            deadline.elapsed() - started > solving.slow_step_seconds * static_cast<double>(next_checkpoint);
        if (steps_are_slow) checkpoint(goal, certify(program, method.best()));
        next_checkpoint *= 2;
      }
    } while (method.max_utilisation() >
                 method.lower_bound() * (1 + (method.steps() < spare ? solving.exact_gap : gap)) &&
             method.max_utilisation() > low_enough * (1 - 1e-5));
    steps = method.steps();
    Certificate certificate = certify(program, method.best());
    if (clp_follows || reaches(certificate, goal) || must_end()) return certificate;
  }
}

/// Runs CLP, and moves `start` onto the columns that the program has afterwards.
Point run_simplex(Program& program, Point& start, const SimplexPlan& plan, const Deadline& deadline) {
  const std::vector<std::uint32_t> first(program.first().begin(), program.first().end());
  Point reached = solve_by_simplex(program, start, plan, deadline);
  std::vector<double> moved(program.columns());
  for (std::size_t group = 0; group < program.groups(); ++group)
    std::copy_n(&start.shares[first[group]], first[group + 1] - first[group], &moved[program.first()[group]]);
  start.shares = std::move(moved);
  return reached;
}

/// A stopped simplex may be worse than where it began, on either side.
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

/// As much of the way from the split `safe` to `wanted` as keeps the maximum utilisation under `allowed`.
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

/// The second stage: the least total load with the maximum utilisation kept under `allowed`, as nearly as its
/// steps find it. The certificate's split stays valid.
std::vector<double> minimise_load(Program& program, Solution& solution, const Goal& goal, double allowed,
                                  const Deadline& deadline) {
  Certificate& certificate = solution.certificate;
  const double least_ceiling = certificate.max_utilisation * (1 + 1e-9);
  const auto by_simplex = [&] {
    return run_simplex(program, certificate.point, {.ceiling = std::max(least_ceiling, goal.low_enough)}, deadline)
        .shares;
  };
  if (has_simplex() && (goal.gap < solving.finest_gap || goal.method == Method::simplex || is_small(program)))
    return by_simplex();
  FirstOrder method(program, certificate.point, std::max(least_ceiling, goal.low_enough * (1 - goal.gap / 2)));
  const auto affordable = static_cast<std::size_t>(
      std::max(solving.second_stage_steps * static_cast<double>(solution.steps),
               solving.second_stage_work / static_cast<double>(program.columns() + program.rows())));
  const std::size_t most_steps =
      std::min(affordable, has_simplex() ? steps_before_simplex(program) : 2 * patient_steps(program));
  const auto is_done = [&] {
    return method.max_utilisation() <= allowed * (1 - 1e-5) && method.excess_load() <= 3 * goal.gap;
  };
  const std::size_t spare = spare_steps(program);
  const auto has_use_for_spare = [&] {
    return method.steps() < spare && (method.max_utilisation() > least_ceiling * (1 + 2 * solving.exact_gap) ||
                                      std::abs(method.excess_load()) > 2 * solving.exact_gap);
  };
  while ((!is_done() || has_use_for_spare()) && method.steps() < most_steps && !deadline.should_stop()) {
    method.step();
    if (method.steps() % 16 == 0) deadline.progress(fmt::format("step {}: shortening the paths", method.steps()));
  }
  certificate.point.shares = method.start();
  if (!is_done() && has_simplex() && most_steps < affordable && !deadline.should_stop()) return by_simplex();
  solution.is_least_load = is_done();
  return move_toward(program, method.start(), method.best().shares, allowed);
}

void describe_least_load(Program& program, Solution& solution, const Goal& goal, const Deadline& deadline) {
  Certificate& certificate = solution.certificate;
  const double allowed =
      std::max({goal.low_enough, certificate.lower_bound * (1 + goal.gap), certificate.max_utilisation});
  std::vector<double> shares = minimise_load(program, solution, goal, allowed, deadline);
  std::vector<double> loads = loads_of(program, shares);
  const double max_utilisation = max_utilisation_of(loads, program.capacities());
  solution.shares = certificate.point.shares;
  if (max_utilisation > allowed * (1 + solving.exact_gap)) return;
  if (max_utilisation > std::max(certificate.max_utilisation, goal.low_enough) * (1 + solving.exact_gap)) {
    certificate.max_utilisation = max_utilisation;
    certificate.loads = loads;
    certificate.point.shares = shares;
  }
  solution.shares = std::move(shares);
  solution.loads = std::move(loads);
}

Solution solve_whole(Program& program, const Goal& goal, const Deadline& deadline) {
  Solution solution;
  Certificate& certificate = solution.certificate;
  const bool simplex_only = goal.method == Method::simplex || (goal.method == Method::automatic && is_small(program));
  if (simplex_only || goal.gap < solving.finest_gap) require_simplex(program);
  if (simplex_only) {
    certificate = certify(program, starting_point(program));
    checkpoint(goal, certificate);
    certificate = finish_by_simplex(program, certificate, true, deadline);
    solution.solver = "clp";
  } else {
    // The second stage needs some of the gap as room to move in.
    Goal first_stage = goal;
    if (goal.least_load && goal.gap >= 2 * solving.finest_gap)
      first_stage.gap *= program.columns() < solving.columns_of_a_short_search ? solving.first_stage_gap
                                                                               : solving.first_stage_gap_if_short;
    certificate = run_first_order(program, first_stage, deadline, solution.steps);
    solution.solver = "first-order";
    if ((goal.gap == 0 || !reaches(certificate, goal)) && !deadline.should_stop()) {
      checkpoint(goal, certificate);
      certificate = finish_by_simplex(program, certificate, false, deadline);
      solution.solver += "+clp";
    }
  }
  solution.shares = certificate.point.shares;
  solution.loads = certificate.loads;
  if (goal.least_load && !deadline.should_stop()) {
    checkpoint(goal, certificate);
    describe_least_load(program, solution, goal, deadline);
  }
  solution.stopped = !reaches(certificate, goal) || (goal.least_load && deadline.should_stop());
  return solution;
}

}  // namespace

std::optional<Solution> solve_quotient(Program& program, Partition partition, const Goal& goal,
                                       const Deadline& deadline) {
  Quotient quotient(program, std::move(partition));
  Solution solution =
      solve_whole(quotient.program(), {goal.method, goal.gap, goal.low_enough, goal.least_load}, deadline);
  solution.certificate = certify(program, quotient.lift(solution.certificate.point));
  if (!solution.stopped && !reaches(solution.certificate, goal)) return std::nullopt;
  solution.solver = "symmetry+" + solution.solver;
  if (goal.least_load) {
    solution.shares = quotient.lift({solution.shares, std::vector<double>(quotient.program().rows())}).shares;
    solution.loads = loads_of(program, solution.shares);
    const double allowed =
        std::max(solution.certificate.max_utilisation, goal.low_enough) * (1 + 2 * solving.exact_gap);
    if (max_utilisation_of(solution.loads, program.capacities()) > allowed) return std::nullopt;
  } else {
    solution.shares = solution.certificate.point.shares;
    solution.loads = solution.certificate.loads;
  }
  return solution;
}

Solution solve(Program& program, const Goal& goal, const Deadline& deadline) {
  if (goal.method == Method::automatic && !program.generates() && !is_small(program)) {
    if (auto partition = find_symmetry(program, deadline)) {
      if (auto solution = solve_quotient(program, std::move(*partition), goal, deadline)) return std::move(*solution);
    }
  }
  return solve_whole(program, goal, deadline);
}

}  // namespace loadline::lp
