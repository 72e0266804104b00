#pragma once

#include "throughput/flow_program.hpp"
#include "throughput/kernels/kernel_maker.hpp"
#include "throughput/problem.hpp"

namespace loadline::throughput {

/// A point of one program, on the columns of another. Flows that are new there start on their first column.
lp::Point carried_over(const FlowProgram& from, const lp::Point& point, const FlowProgram& to);
/// Random bits that depend on the flow's ends alone.
std::uint64_t scrambled(const Flow& flow);

/// Dense traffic as a fixed load on minimal paths, and an LP of the few flows that have reason to leave them.
class WorkingSet {
 public:
  /// `minimal_loads` are those of all the traffic. It starts with the flows that are far heavier than most.
  WorkingSet(const Problem& problem, Bundling bundling, std::vector<double> minimal_loads);

  std::size_t size() const { return flows_.size(); }
  bool is_heavy(const Flow& flow) const { return flow.rate > heavy_rate_; }
  KernelMaker& kernels() { return kernels_; }
  /// The LP of the present flows, on top of the others' load.
  std::shared_ptr<FlowProgram> program();
  /// Of all the traffic.
  double minimal_fraction(const FlowProgram& program, std::span<const double> shares) const;

  /// Returns at least what the flows outside the set could save at these prices, by leaving their minimal paths, and
  /// adds those that save the most. It is more exact as long as the answer may still be under `harmless`.
  double widen(std::span<const double> prices, double harmless);

 private:
  struct Saving {
    Flow flow;
    double minimal_cost = 0;  // For one flit.
    double most = 0;
  };

  std::vector<Saving> possible_savings(std::span<const double> prices) const;
  void price_exactly(std::span<Saving> savings, std::span<const double> prices);
  void add(std::vector<Flow> flows);

  const Problem& problem_;
  Bundling bundling_;
  KernelMaker kernels_;
  std::vector<Flow> flows_;  // By destination and then source.
  std::vector<double> fixed_loads_;
  double total_rate_ = 0, heavy_rate_ = 0;
};

}  // namespace loadline::throughput
