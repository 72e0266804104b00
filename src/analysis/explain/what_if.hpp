#pragma once

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "loadline/throughput_problem.hpp"

// The same traffic solved again, on another network or with another routing.
namespace loadline::analysis {

/// One more solve of the fabric. It has no bounds if it was refused, or stopped before it found any.
struct Trial {
  std::optional<double> fabric_throughput, upper_bound;
  bool stopped = false;
  bool sampled = false;
  std::string refusal;
};
Trial try_fabric(const Topology& topology, const Demand& demand, ThroughputOptions options, const Deadline& deadline);

struct Upgrade {
  std::string what;
  std::size_t channels = 0;
  double factor = 1;   ///< It multiplies their capacity.
  double ceiling = 0;  ///< The upper bound that the old prices prove for the new capacities.
  Trial solved;
};
/// Solves with each class of links wider by the share `extra`, then with the bottlenecks wider, and then with the link
/// of the highest price doubled. `fabric` is the solution of `problem`, and must have an upper bound.
std::vector<Upgrade> try_upgrades(ThroughputProblem& problem, const Throughput& fabric, double extra,
                                  const Deadline& deadline);

/// The names of the textbook routings that apply to the network and have an LP.
std::vector<std::string> solvable_routings(const Topology& topology);

struct Rung {
  std::string routing;
  std::optional<Model> model;
  Trial solved;
};
/// Solves the traffic under each routing: the oblivious ones, UGAL's models from coarse to fine, and `optimal`.
std::vector<Rung> climb_ladder(const Workload& workload, const ThroughputOptions& options, const Deadline& deadline);

}  // namespace loadline::analysis
