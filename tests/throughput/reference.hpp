#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"
#include "loadline/throughput.hpp"

namespace loadline::test {

/// The whole LP, from listed paths, sharing no code with src/lp, src/throughput or src/routing.
class ReferenceLp {
 public:
  /// `options.minimal` must not be `automatic`.
  ReferenceLp(const Topology& topology, const Demand& demand, const ThroughputOptions& options);

  /// The fabric's throughput, by plain CLP.
  double optimum() const;
  /// The least sum of the channels' loads, for each unit offered, among the routings that reach `throughput`.
  double least_load(double throughput) const;
  /// The upper bound that these channel prices prove.
  double bound(const std::vector<double>& prices) const;
  /// Whether some allowed routing of one unit keeps every channel within `loads`.
  bool can_route_within(const std::vector<double>& loads) const;

 private:
  struct Choice {
    double rate = 0;
    std::vector<std::vector<double>> bundles;  ///< Crossings of each channel.
  };
  double solve(const std::vector<double>& capacities, double fixed_factor) const;

  std::vector<double> capacities_;
  std::vector<Choice> choices_;
};

/// A ring with chords, some parallel or one-way, of mixed capacities; one router has no terminal.
Topology random_network(Random& random, RouterId routers);
/// Sparse, with rates over two orders of magnitude.
Demand random_matrix(Random& random, const Topology& topology);

struct NamedOptions {
  std::string name;
  ThroughputOptions options;
};
/// min, valiant, min-adaptive, and ugal under each model, all at gap 0.
std::vector<NamedOptions> every_listed_routing(const MinimalSet& set);

}  // namespace loadline::test
