#include "lp/solve.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "lp/first_order.hpp"
#include "lp/simplex.hpp"

namespace loadline::lp {
namespace {

constexpr double exact_gap = 1e-7;   // What CLP's tolerances leave.
constexpr double finest_gap = 3e-5;  // What single precision reaches with ease.

bool is_small(const Program& program) {
  return !program.generates() && program.spelled_size() < 1e4 && program.columns() < 2000;
}

/// The first-order method hands over to CLP once it has spent about as long as CLP will need.
std::size_t steps_before_simplex(const Program& program) {
  if (program.spelled_size() > 2e8) return SIZE_MAX;
  const std::size_t rows = program.rows();
  return 3000 + rows * rows / 500;
}

bool reaches(const Certificate& certificate, const Goal& goal) {
  return certificate.closes(std::max(goal.gap, exact_gap)) || (goal.gap > 0 && certificate.peak < goal.low_enough);
}

void checkpoint(const Goal& goal, const Certificate& certificate) {
  if (goal.on_checkpoint) goal.on_checkpoint(certificate);
}

void require_simplex_memory(const Program& program) {
  constexpr double bytes_per_entry = 40;
  constexpr double most_entries = 2e9;
  if (program.spelled_size() > most_entries) {
    refuse("the LP has about {:.2g} entries, past CLP's limit of {:.0g}; use ‹gap=0.0001› and ‹solver=auto›",
           program.spelled_size(), most_entries);
  }
  require_memory(bytes_per_entry * program.spelled_size(), "CLP's copy of the LP",
                 "use ‹gap=0.0001› and ‹solver=auto›");
}

Certificate run_first_order(Program& program, const Goal& goal, const Deadline& deadline) {
  const bool clp_follows = goal.gap < finest_gap;
  const std::size_t most_steps =
      clp_follows ? std::max<std::size_t>(1200, program.rows() / 2) : steps_before_simplex(program);
  // A small program closes its bracket in no time, so it does so even where the terminals are the limit.
  const double low_enough = goal.gap > 0 && program.columns() > 20000 ? goal.low_enough : 0;
  if (program.spelled_size() > 1e9 || program.rows() > 50000)
    checkpoint(goal, certify(program, starting_point(program)));
  const double started = deadline.elapsed();
  FirstOrder method(program, starting_point(program));
  std::size_t next_checkpoint = 16;
  for (double margin = 0.995;; margin *= 0.9) {
    const double gap = std::max(goal.gap, finest_gap) * margin;
    const auto must_end = [&] { return method.steps() >= most_steps || deadline.should_stop(); };
    do {
      if (must_end()) break;
      method.step();
      if (method.steps() % 16 == 0 && method.floor() > 0) {
        deadline.progress(fmt::format("step {}: the fabric's throughput is between {:.5g} and {:.5g}", method.steps(),
                                      1 / method.peak(), 1 / method.floor()));
      }
      if (method.steps() == next_checkpoint) {
        const bool steps_are_slow = deadline.elapsed() - started > 0.1 * static_cast<double>(next_checkpoint);
        if (steps_are_slow) checkpoint(goal, certify(program, method.best()));
        next_checkpoint *= 2;
      }
    } while (method.peak() > method.floor() * (1 + gap) && method.peak() > low_enough * (1 - 1e-5));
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
  if (finished.peak > start.peak) {
    finished.point.shares = std::move(start.point.shares);
    finished.loads = std::move(start.loads);
    finished.peak = start.peak;
  }
  if (finished.floor < start.floor) {
    finished.point.prices = std::move(start.point.prices);
    finished.floor = start.floor;
  }
  finished.floor = std::min(finished.floor, finished.peak);
  return finished;
}

/// The second stage: the least total load with the peak kept under `allowed`. The certificate's split stays valid.
std::vector<double> lighten(Program& program, Certificate& certificate, const Goal& goal, double allowed,
                            const Deadline& deadline) {
  const double least_ceiling = certificate.peak * (1 + 1e-9);
  if (goal.gap >= finest_gap && goal.method != Method::simplex && !is_small(program)) {
    FirstOrder method(program, certificate.point, std::max(least_ceiling, goal.low_enough * (1 - goal.gap / 2)));
    const auto is_done = [&] { return method.peak() <= allowed * (1 - 1e-5) && method.excess_load() <= 3 * goal.gap; };
    while (!is_done() && method.steps() < steps_before_simplex(program) && !deadline.should_stop()) {
      method.step();
      if (method.steps() % 16 == 0) deadline.progress(fmt::format("step {}: shortening the paths", method.steps()));
    }
    certificate.point.shares = method.start();
    if (is_done() || deadline.should_stop()) return method.best().shares;
  }
  return run_simplex(program, certificate.point, {.ceiling = std::max(least_ceiling, goal.low_enough)}, deadline)
      .shares;
}

void describe_least_load(Program& program, Solution& solution, const Goal& goal, const Deadline& deadline) {
  Certificate& certificate = solution.certificate;
  const double allowed = std::max({goal.low_enough, certificate.floor * (1 + goal.gap), certificate.peak});
  std::vector<double> shares = lighten(program, certificate, goal, allowed, deadline);
  std::vector<double> loads = loads_of(program, shares);
  const double peak = peak_of(loads, program.capacities());
  solution.shares = certificate.point.shares;
  if (peak > allowed * (1 + exact_gap)) return;
  if (peak > std::max(certificate.peak, goal.low_enough) * (1 + exact_gap)) {
    certificate.peak = peak;
    certificate.loads = loads;
    certificate.point.shares = shares;
  }
  solution.shares = std::move(shares);
  solution.loads = std::move(loads);
}

Solution solve_unmerged(Program& program, const Goal& goal, const Deadline& deadline) {
  Solution solution;
  Certificate& certificate = solution.certificate;
  const bool simplex_only = goal.method == Method::simplex || (goal.method == Method::automatic && is_small(program));
  if (simplex_only || goal.gap < finest_gap) require_simplex_memory(program);
  if (simplex_only) {
    certificate = certify(program, starting_point(program));
    checkpoint(goal, certificate);
    certificate = finish_by_simplex(program, certificate, true, deadline);
    solution.solver = "clp";
  } else {
    // The second stage needs half of the gap as room to move in.
    Goal first_stage = goal;
    if (goal.least_load && goal.gap >= 2 * finest_gap) first_stage.gap /= 2;
    certificate = run_first_order(program, first_stage, deadline);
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

std::optional<Solution> solve_merged(Program& program, Partition partition, const Goal& goal,
                                     const Deadline& deadline) {
  Quotient quotient(program, std::move(partition));
  Solution solution =
      solve_unmerged(quotient.program(), {goal.method, goal.gap, goal.low_enough, goal.least_load}, deadline);
  solution.certificate = certify(program, quotient.lift(solution.certificate.point));
  if (!solution.stopped && !reaches(solution.certificate, goal)) return std::nullopt;
  solution.solver = "symmetry+" + solution.solver;
  if (goal.least_load) {
    solution.shares = quotient.lift({solution.shares, std::vector<double>(quotient.program().rows())}).shares;
    solution.loads = loads_of(program, solution.shares);
    const double allowed = std::max(solution.certificate.peak, goal.low_enough) * (1 + 2 * exact_gap);
    if (peak_of(solution.loads, program.capacities()) > allowed) return std::nullopt;
  } else {
    solution.shares = solution.certificate.point.shares;
    solution.loads = solution.certificate.loads;
  }
  return solution;
}

Solution solve(Program& program, const Goal& goal, const Deadline& deadline) {
  if (goal.method == Method::automatic && !program.generates() && !is_small(program)) {
    if (auto partition = find_symmetry(program, deadline)) {
      if (auto solution = solve_merged(program, std::move(*partition), goal, deadline)) return std::move(*solution);
    }
  }
  return solve_unmerged(program, goal, deadline);
}

}  // namespace loadline::lp
