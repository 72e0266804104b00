#pragma once

#include "throughput/flow_program.hpp"
#include "throughput/kernels/kernel_maker.hpp"
#include "throughput/problem.hpp"

namespace loadline::throughput {

struct WorkingSetParameters {
  double heavy_rate_over_mean = 4;  ///< Flows this much heavier than the mean are in the set from the start.
  /// A round adds this many flows, or as many as the set has if that is more, provided that so many would save.
  std::size_t least_added_flows = 20000;
  double largest_share_of_flows = 0.5;  ///< Past this size, or after `most_rounds`, the whole LP takes over.
  int most_rounds = 40;
  double widest_round_gap = 0.02;
};

/// The key by which flows are sorted.
inline std::pair<RouterId, RouterId> ends_of(const Flow& flow) { return {flow.destination, flow.source}; }

/// Column generation over whole flows, for dense traffic. Only the flows in the working set are in the LP. All the
/// others stay on their minimal paths, as a fixed load.
class WorkingSet {
 public:
  /// `minimal_loads` are the loads of all the traffic under minimal routing. `problem` and `kernels` must outlive it.
  WorkingSet(const Problem& problem, KernelMaker& kernels, Bundling bundling, std::vector<double> minimal_loads,
             const WorkingSetParameters& parameters = {});

  std::size_t size() const { return flows_.size(); }
  bool is_too_large() const { return size() > parameters_.largest_share_of_flows * all_flows_; }
  /// The LP of the flows in the set, with the fixed load of the others.
  std::shared_ptr<FlowProgram> program();
  /// The share of all the traffic that goes minimally under a split of `program`.
  double minimal_fraction(const FlowProgram& program, std::span<const double> shares) const;

  /// Returns an upper bound on what the flows outside the set could save at these prices by leaving their minimal
  /// paths. If that is over `tolerable`, it adds the flows that save the most.
  double add_flows_that_save(std::span<const double> prices, double tolerable);

 private:
  struct Saving {
    Flow flow;
    double minimal_cost = 0;  // Of one flit.
    double most = 0;          // Of the whole flow.
  };

  std::vector<Saving> possible_savings(std::span<const double> prices) const;
  void price_exactly(std::span<Saving> savings, std::span<const double> prices);
  void add(std::vector<Flow> flows);

  const Problem& problem_;
  KernelMaker& kernels_;
  Bundling bundling_;
  WorkingSetParameters parameters_;
  std::vector<Flow> flows_;  // Sorted by `ends_of`.
  std::vector<double> fixed_loads_;
  double total_rate_ = 0, all_flows_ = 0;
};

/// `lp::Program::least_cost` of the whole LP, built a part at a time so that it fits in memory.
double least_cost_in_chunks(const Problem& problem, KernelMaker& kernels, const Bundling& bundling,
                            std::span<const double> prices);

}  // namespace loadline::throughput
