// What the methods of `Plan` have in common: each narrows a `Bounds`, and leaves a `WarmStart` for the next solve.
#pragma once

#include <algorithm>
#include <cmath>

#include "lp/goal.hpp"
#include "lp/pdhg.hpp"
#include "throughput/plan.hpp"

namespace loadline::throughput {

/// One way to route all the traffic.
struct FoundRouting {
  std::vector<double> loads;
  double minimal_fraction = 1;
  /// Makes its splits, if they are known. It may be called until the next solve.
  std::function<std::shared_ptr<const Splits>()> splits;
};

/// What a solve has established about the least maximum utilisation, which is 1 over the fabric's throughput.
struct Bounds {
  double max_utilisation = HUGE_VAL;  ///< The upper bound, which `routing` reaches.
  FoundRouting routing;
  double lower_bound = 0;  ///< Proved by `prices`.
  std::vector<double> prices;
  std::string solver;
  std::size_t iterations = 0;
  bool sampled = false;  ///< Both bounds are for a sample of the candidate sets of `Model::draw`.
  std::optional<double> sampling_error;

  bool meets(const lp::Goal& goal) const { return goal.is_met(max_utilisation, lower_bound); }

  /// These two keep what they are given unless the present bound is better.
  void offer_routing(double utilisation, FoundRouting found) {
    if (utilisation > max_utilisation) return;
    max_utilisation = utilisation;
    routing = std::move(found);
  }
  void offer_prices(double bound, std::vector<double> proving_prices) {
    if (!(bound >= lower_bound)) return;
    lower_bound = bound;
    prices = std::move(proving_prices);
  }
  /// The least cost at `prices` is the lower bound, so its change on a fresh sample is the bound's error.
  void set_sampling_error(double fresh_least_cost) { sampling_error = std::abs(fresh_least_cost / lower_bound - 1); }
};

/// Where the last solve ended. The prices carry over to any method, and to a network with other failures.
struct WarmStart {
  std::vector<double> prices;  ///< Empty for a cold start.
  bool is_for_other_demand = false;
  lp::Noise noise;  ///< Of the smoothed dual, on the scale of `prices`. It has no width after any other method.
  // After an LP: its split, which carries over flow by flow, and how it was solved.
  std::shared_ptr<const FlowProgram> program;
  std::vector<double> shares;
  std::optional<lp::StepSizes> step_sizes;
  bool was_symmetric = false;
};

struct ShorterRouting {
  std::optional<FoundRouting> routing;
  bool converged = true;  ///< False if the search ran out of steps, so that fewer hops may be possible.
};

/// The LP of one routing on one network, in the form that one method solves. It keeps its tables between solves.
class Formulation {
 public:
  virtual ~Formulation() = default;

  /// Call this after the traffic of its `Problem` has been replaced.
  virtual void update_traffic() = 0;
  /// Narrows `bounds` until they meet the goal or the deadline comes, and updates `start`. If it throws Stopped, the
  /// bounds still hold.
  virtual void solve(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline,
                     WarmStart& start, Bounds& bounds) = 0;
  /// Looks for the routing with the least total load, from the solution of the last `solve`.
  virtual ShorterRouting minimise_hops(const lp::LoadGoal& goal, const Deadline& deadline) = 0;
  /// The sum over the flows of rate times the cost of the cheapest allowed choice.
  virtual double least_cost(std::span<const double> prices) = 0;
};

/// Gives the loads of the present traffic under minimal routing.
using MinimalLoads = std::function<std::vector<double>()>;

/// `Method::whole_lp`, or given `minimal_loads`, `Method::working_set`. `problem` and `kernels` must outlive it.
std::unique_ptr<Formulation> lp_formulation(const Problem& problem, KernelMaker& kernels,
                                            const ThroughputOptions& options, const Parameters& parameters,
                                            MinimalLoads minimal_loads = {});
/// `Method::smoothed_dual`. `problem` must outlive it.
std::unique_ptr<Formulation> smoothed_formulation(const Problem& problem, const Parameters& parameters,
                                                  MinimalLoads minimal_loads);

}  // namespace loadline::throughput
