#include "throughput/working_set.hpp"

#include <algorithm>
#include <numeric>

#include "lp/certificate.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/cheapest_paths.hpp"

namespace loadline::throughput {
namespace {

constexpr double negligible_saving = 1e-9;  // As a share of a flow's cost.

/// How many flows can be priced in one LP of modest size.
std::size_t flows_per_chunk(const routing::Paths& paths) { return 3000000 / (2 * paths.minimal().longest() + 1); }

}  // namespace

WorkingSet::WorkingSet(const Problem& problem, KernelMaker& kernels, Bundling bundling,
                       std::vector<double> minimal_loads, const WorkingSetParameters& parameters)
    : problem_(problem),
      kernels_(kernels),
      bundling_(bundling),
      parameters_(parameters),
      fixed_loads_(std::move(minimal_loads)) {
  const RouterId routers = problem.paths.topology().routers();
  std::vector<Flow> flows, heavy;
  for (RouterId destination = 0; destination < routers; ++destination) {
    check_stop();
    problem.traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) total_rate_ += flow.rate;
    all_flows_ += static_cast<double>(flows.size());
  }
  const double heavy_rate = parameters.heavy_rate_over_mean * total_rate_ / all_flows_;
  for (RouterId destination = 0; destination < routers; ++destination) {
    problem.traffic.flows_into(destination, flows);
    std::ranges::copy_if(flows, std::back_inserter(heavy), [&](const Flow& flow) { return flow.rate > heavy_rate; });
  }
  add(std::move(heavy));
}

void WorkingSet::add(std::vector<Flow> flows) {
  if (flows.empty()) return;
  std::ranges::sort(flows, {}, ends_of);
  const auto minimal = bundle_program(kernels_, flows, oblivious_bundling(routing::Side::minimal));
  std::vector<double> shares(minimal->columns(), 1);
  const std::vector<double> loads = lp::loads_of(*minimal, shares);
  for (std::size_t row = 0; row < loads.size(); ++row)
    fixed_loads_[row] = std::max(0.0, fixed_loads_[row] - loads[row]);
  const auto added = flows_.insert(flows_.end(), flows.begin(), flows.end());
  std::ranges::inplace_merge(flows_, added, {}, ends_of);
}

std::shared_ptr<FlowProgram> WorkingSet::program() {
  auto program = bundle_program(kernels_, flows_, bundling_);
  program->fixed_loads = fixed_loads_;
  return program;
}

double WorkingSet::minimal_fraction(const FlowProgram& program, std::span<const double> shares) const {
  const double rate = std::reduce(program.rates().begin(), program.rates().end());
  return 1 - (1 - program.minimal_fraction(shares)) * rate / total_rate_;
}

// An upper bound for each flow, since no allowed path is cheaper than the cheapest path of any kind.
std::vector<WorkingSet::Saving> WorkingSet::possible_savings(std::span<const double> prices) const {
  std::vector<std::vector<Saving>> by_destination(problem_.paths.topology().routers());
  visit_cheapest_paths(
      problem_.paths.topology(), prices, problem_.traffic,
      [&](RouterId destination, std::span<const Flow> flows, PathsToward& cheapest) {
        thread_local routing::PathDag dag;
        thread_local std::vector<double> minimal;
        problem_.paths.minimal().toward(destination, dag);
        dag.mean_costs(prices, minimal);
        for (const Flow& present : std::ranges::equal_range(flows_, destination, {}, &Flow::destination))
          minimal[present.source] = 0;
        for (const Flow& flow : flows) {
          const double saved = minimal[flow.source] - cheapest.cost(flow.source);
          if (saved > negligible_saving * minimal[flow.source])
            by_destination[destination].push_back({flow, minimal[flow.source], flow.rate * saved});
        }
      });
  std::vector<Saving> savings;
  for (std::vector<Saving>& some : by_destination) {
    savings.insert(savings.end(), some.begin(), some.end());
    some = {};
  }
  return savings;
}

void WorkingSet::price_exactly(std::span<Saving> savings, std::span<const double> prices) {
  std::ranges::sort(savings, {}, [](const Saving& saving) { return ends_of(saving.flow); });
  std::vector<Flow> flows;
  for (const Saving& saving : savings) flows.push_back(saving.flow);
  const std::vector<double> least = bundle_program(kernels_, std::move(flows), bundling_)->least_costs(prices);
  for (std::size_t at = 0; at < savings.size(); ++at) {
    const double saved = savings[at].minimal_cost - least[at];
    savings[at].most = saved > negligible_saving * savings[at].minimal_cost ? savings[at].flow.rate * saved : 0;
  }
}

double WorkingSet::add_flows_that_save(std::span<const double> prices, double tolerable) {
  std::vector<Saving> savings = possible_savings(prices);
  const auto sum_of = [](std::span<const Saving> some) {
    return std::transform_reduce(some.begin(), some.end(), 0.0, std::plus(),
                                 [](const Saving& one) { return one.most; });
  };
  // A random factor breaks ties, so that flows with equal savings are not all taken from one corner of the network.
  const auto perturbed = [](const Saving& saving) {
    return saving.most *
           (1 + static_cast<double>(mixed(std::uint64_t{saving.flow.source} << 32 | saving.flow.destination) >> 11) *
                    0x1p-53);
  };
  const auto take_largest = [&](std::span<Saving> some, std::size_t count) {
    count = std::min(count, some.size());
    std::ranges::nth_element(some, some.begin() + count, std::greater(), perturbed);
    return some.first(count);
  };
  const std::size_t wanted = std::max(parameters_.least_added_flows, flows_.size());
  const std::size_t chunk = flows_per_chunk(problem_.paths);
  // The savings so far are upper bounds. The largest are made exact until the sum is tolerable or enough flows are
  // found.
  std::size_t priced = bundling_.any_path ? savings.size() : 0;
  for (std::size_t savers = 0, size = 2 * wanted; priced < savings.size() && sum_of(savings) > tolerable; size *= 4) {
    const std::span<Saving> next = take_largest(std::span(savings).subspan(priced), std::min(size, chunk));
    price_exactly(next, prices);
    priced += next.size();
    savers += std::ranges::count_if(next, [](const Saving& saving) { return saving.most > 0; });
    if (savers >= wanted && sum_of(std::span(savings).first(priced)) > tolerable) break;
  }
  const double saved = sum_of(savings);
  if (saved <= tolerable) return saved;
  std::vector<Flow> added;
  for (const Saving& saving : take_largest(std::span(savings).first(priced), wanted)) {
    if (saving.most > 0) added.push_back(saving.flow);
  }
  add(std::move(added));
  return saved;
}

double least_cost_in_chunks(const Problem& problem, KernelMaker& kernels, const Bundling& bundling,
                            std::span<const double> prices) {
  const RouterId routers = problem.paths.topology().routers();
  double cost = 0;
  std::vector<Flow> chunk, flows;
  for (RouterId destination = 0; destination < routers; ++destination) {
    problem.traffic.flows_into(destination, flows);
    chunk.insert(chunk.end(), flows.begin(), flows.end());
    if (chunk.size() >= flows_per_chunk(problem.paths) || (destination + 1 == routers && !chunk.empty()))
      cost += bundle_program(kernels, std::exchange(chunk, {}), bundling)->least_cost(prices);
  }
  return cost;
}

}  // namespace loadline::throughput
