#pragma once

#include <array>

#include "loadline/throughput_problem.hpp"
#include "throughput/formulation.hpp"
#include "throughput/oblivious.hpp"

namespace loadline::throughput {

/// Solves one routing on one set of channels, again and again, as the capacities and the demand change. It builds its
/// paths and tables when they are first needed, and keeps them. `ThroughputProblem` adds failures to this.
class NetworkSolver {
 public:
  /// Throws InputError if the options do not describe an LP.
  NetworkSolver(Topology network, Demand demand, ThroughputOptions options, const Parameters& parameters = {});
  /// A copy shares the paths and the warm start, and builds its own formulation.
  NetworkSolver(const NetworkSolver& other);
  NetworkSolver& operator=(const NetworkSolver&) = delete;

  const Topology& network() const { return network_; }
  const WarmStart& warm_start() const { return start_; }
  void start_from(WarmStart start) { start_ = std::move(start); }
  void set_demand(Demand demand);

  Throughput solve(std::span<const double> capacities, const SolveRequest& request, const RunControl& control);
  /// The sum over the flows of rate times the cost of the cheapest allowed choice.
  double least_cost(std::span<const double> prices);

 private:
  class Run;

  const Problem& problem();
  Formulation& formulation(Method method, const ThroughputOptions& options);
  const ObliviousLoads& oblivious(routing::Side side);
  bool crosses_a_channel();

  Topology network_;
  Demand demand_;       // Between hosts.
  Demand port_demand_;  // Between their ports, once `problem` has been called.
  ThroughputOptions options_;
  Parameters parameters_;
  WarmStart start_;
  std::optional<Problem> problem_;
  bool has_new_demand_ = false;
  std::optional<KernelMaker> kernels_;
  std::array<std::optional<ObliviousLoads>, 2> oblivious_;  // By `routing::Side`.
  std::unique_ptr<Formulation> formulation_;
  std::pair<Method, bool> formulated_for_;  // The method, and whether the gap was 0, which allows a sample.
};

/// The channels that have a price and are full when `loads` are scaled up to saturation, highest price first. `gap` is
/// the solve's, which leaves some of them slightly short of full.
std::vector<ChannelId> find_bottlenecks(std::span<const double> loads, std::span<const double> capacities,
                                        std::span<const double> prices, double gap);

}  // namespace loadline::throughput
