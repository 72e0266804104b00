#pragma once

#include "lp/parameters.hpp"
#include "throughput/draw/solver.hpp"
#include "throughput/problem.hpp"
#include "throughput/working_set.hpp"

namespace loadline::throughput {

/// The sizes at which the plan changes.
struct PlanParameters {
  // Traffic is dense if its flows are over both of these.
  double dense_flows = 50000;
  double dense_flows_per_router = 50;
  double large_tree_flows_times_channels = 200000;
  double working_set_flows = 200000;
  double least_working_set_gap = 1e-4;
  /// With more paths, a solve may end once the terminals are proved to be the limit. With fewer, closing the gap as
  /// well costs little.
  double paths_to_stop_at_terminals = 1e6;
};

/// Every tuning constant of a solve. They are passed by value, so a test can reach any branch with a small network.
struct Parameters {
  PlanParameters plan;
  WorkingSetParameters working_set;
  DrawParameters draw;
  lp::Parameters lp;
};

enum class Method {
  direct,         ///< An oblivious routing has no choices, so its loads are the answer.
  whole_lp,       ///< One LP of all the flows.
  working_set,    ///< An LP of only the flows that gain by leaving their minimal paths.
  smoothed_dual,  ///< `Model::draw` with no variable for any candidate set.
};

/// How one solve is done.
struct Plan {
  Method method = Method::direct;
  bool presolve = false;            ///< First see whether minimal routing already meets a cheap bound.
  bool stops_at_terminals = false;  ///< It may end with the gap open, once the terminals are proved to be the limit.
};

/// The one place that chooses the method. Within an LP, `lp::solve` then chooses the algorithm by the LP's size.
Plan choose_plan(const Problem& problem, const ThroughputOptions& options, const Parameters& parameters = {});

}  // namespace loadline::throughput
