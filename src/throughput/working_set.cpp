#include "throughput/working_set.hpp"

#include <algorithm>
#include <numeric>

#include "lp/certificate.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/path_search.hpp"

namespace loadline::throughput {
namespace {

struct WorkingSetParameters {
  double heavy_rate = 4;            // Times the mean.
  std::size_t least_added = 20000;  // In one round, if so many would save something. Later rounds may double the set.
  double columns_a_chunk = 3e6;
  double noise = 1e-9;  // Of a flow's cost.
};
constexpr WorkingSetParameters widening;

std::pair<RouterId, RouterId> ends_of(const Flow& flow) { return {flow.destination, flow.source}; }

}  // namespace

lp::Point carried_over(const FlowProgram& from, const lp::Point& point, const FlowProgram& to) {
  lp::Point carried = lp::starting_point(to);
  carried.prices = point.prices;
  if (from.generates() || to.generates()) return carried;
  for (std::size_t old = 0, flow = 0; old < from.groups(); ++old) {
    while (flow + 1 < to.groups() && ends_of(to.flows()[flow]) < ends_of(from.flows()[old])) ++flow;
    const std::size_t columns = from.first()[old + 1] - from.first()[old];
    if (ends_of(to.flows()[flow]) == ends_of(from.flows()[old]) && columns == to.first()[flow + 1] - to.first()[flow])
      std::copy_n(&point.shares[from.first()[old]], columns, &carried.shares[to.first()[flow]]);
  }
  return carried;
}

std::uint64_t scrambled(const Flow& flow) { return mixed(std::uint64_t{flow.source} << 32 | flow.destination); }

WorkingSet::WorkingSet(const Problem& problem, Bundling bundling, std::vector<double> minimal_loads)
    : problem_(problem), bundling_(bundling), kernels_(Legs(problem.paths)), fixed_loads_(std::move(minimal_loads)) {
  const RouterId routers = problem.paths.topology().routers();
  std::vector<Flow> flows, heavy;
  double count = 0;
  for (RouterId destination = 0; destination < routers; ++destination) {
    check_stop();
    problem.traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) total_rate_ += flow.rate;
    count += static_cast<double>(flows.size());
  }
  heavy_rate_ = widening.heavy_rate * total_rate_ / count;
  for (RouterId destination = 0; destination < routers; ++destination) {
    problem.traffic.flows_into(destination, flows);
    std::ranges::copy_if(flows, std::back_inserter(heavy), [&](const Flow& flow) { return is_heavy(flow); });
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

// No routing has a path that is cheaper than the cheapest of any kind.
std::vector<WorkingSet::Saving> WorkingSet::possible_savings(std::span<const double> prices) const {
  std::vector<std::vector<Saving>> by_destination(problem_.paths.topology().routers());
  visit_cheapest_paths(
      problem_.paths.topology(), problem_.traffic, prices,
      [&](RouterId destination, std::span<const Flow> flows, std::span<const double> cheapest) {
        thread_local routing::PathDag dag;
        thread_local std::vector<double> minimal;
        problem_.paths.minimal().toward(destination, dag);
        dag.mean_costs(prices, minimal);
        for (const Flow& present : std::ranges::equal_range(flows_, destination, {}, &Flow::destination))
          minimal[present.source] = 0;
        for (const Flow& flow : flows) {
          const double saved = minimal[flow.source] - cheapest[flow.source];
          if (saved > widening.noise * minimal[flow.source])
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
    savings[at].most = saved > widening.noise * savings[at].minimal_cost ? savings[at].flow.rate * saved : 0;
  }
}

double WorkingSet::widen(std::span<const double> prices, double harmless) {
  std::vector<Saving> savings = possible_savings(prices);
  const auto sum_of = [](std::span<const Saving> some) {
    return std::transform_reduce(some.begin(), some.end(), 0.0, std::plus(),
                                 [](const Saving& one) { return one.most; });
  };
  // Flows that save alike must not all be taken from one corner of the network.
  const auto shaken = [](const Saving& saving) {
    return saving.most * (1 + static_cast<double>(scrambled(saving.flow) >> 11) * 0x1p-53);
  };
  const auto take_largest = [&](std::span<Saving> some, std::size_t count) {
    count = std::min(count, some.size());
    std::ranges::nth_element(some, some.begin() + count, std::greater(), shaken);
    return some.first(count);
  };
  const std::size_t wanted = std::max(widening.least_added, flows_.size());
  const auto chunk = static_cast<std::size_t>(widening.columns_a_chunk / (2 * problem_.paths.minimal().longest() + 1));
  std::size_t priced = bundling_.any_path ? savings.size() : 0;
  for (std::size_t savers = 0, size = 2 * wanted; priced < savings.size() && sum_of(savings) > harmless; size *= 4) {
    const std::span<Saving> next = take_largest(std::span(savings).subspan(priced), std::min(size, chunk));
    price_exactly(next, prices);
    priced += next.size();
    savers += std::ranges::count_if(next, [](const Saving& saving) { return saving.most > 0; });
    if (savers >= wanted && sum_of(std::span(savings).first(priced)) > harmless) break;
  }
  const double saved = sum_of(savings);
  if (saved <= harmless) return saved;
  std::vector<Flow> added;
  for (const Saving& saving : take_largest(std::span(savings).first(priced), wanted)) {
    if (saving.most > 0) added.push_back(saving.flow);
  }
  add(std::move(added));
  return saved;
}

}  // namespace loadline::throughput
