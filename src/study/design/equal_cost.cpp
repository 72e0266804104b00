#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "study/design/design.hpp"
#include "topology/building.hpp"

namespace loadline::study {
namespace {

/// A family gets routers with more ports than the named networks have only to come this near to the cost.
constexpr double near_enough = 1.1;
constexpr std::uint32_t usual_most_radix = 64;

double cost_ratio(const Configuration& size, double cost) {
  return std::max(size.cost.price / cost, cost / size.cost.price);
}

/// The size whose cost is nearest, of those that have more capacity than every cheaper one. Empty if none can be built.
std::optional<Configuration> nearest_size(const topology::Family& family, const std::string& keys,
                                          topology::Budget budget, double cost, const CompareOptions& options) {
  std::set<std::string> seen;
  std::vector<Configuration> sizes;
  std::optional<Configuration> nearest;
  for (std::uint32_t radix = 3; radix <= std::max(usual_most_radix, 2 * budget.radix); ++radix) {
    const std::size_t known = sizes.size();
    for (const std::string& spec : family.fitting({budget.terminals, radix})) {
      if (seen.insert(spec).second) sizes.push_back({spec + keys});
    }
    parallel_for(sizes.size() - known, [&](std::size_t at) { sizes[known + at].measure(options); });
    if (radix < budget.radix) continue;
    std::ranges::stable_sort(sizes, {},
                             [](const Configuration& each) { return std::pair(each.cost.price, -each.bound); });
    double bound = 0;
    for (const Configuration& size : sizes) {
      if (size.stage == Stage::failed || size.bound <= bound * (1 + 1e-9)) continue;
      bound = size.bound;
      if (!nearest || cost_ratio(size, cost) < cost_ratio(*nearest, cost)) nearest = size;
    }
    if (nearest && cost_ratio(*nearest, cost) <= near_enough) break;
  }
  if (!nearest && !sizes.empty()) refuse("‹equal-cost›: {} cannot be built: {}", sizes[0].spec, sizes[0].reason);
  return nearest;
}

}  // namespace

std::vector<std::string> resized_to_first(std::vector<std::string> specs, CompareOptions options) {
  analysis::Scenario scenario = options.base.scenario;
  scenario.topology = specs.front();
  const Network first(analysis::build_network(scenario));
  options.cost = options.cost.at_speed_of(first.topology);
  const double cost = options.cost.of(first.topology).price;
  if (cost == 0) refuse("‹equal-cost›: {} costs nothing at these prices; give one above 0", specs.front());
  for (std::string& spec : std::span(specs).subspan(1)) {
    scenario.topology = spec;
    const topology::SpecFacts facts = analysis::inspect_network(scenario);
    if (facts.family == nullptr || facts.family->fitting == nullptr) continue;
    topology::Budget budget{static_cast<std::uint32_t>(first.bill.terminals),
                            static_cast<std::uint32_t>(first.bill.radix)};
    std::string keys = facts.common_keys;
    if (facts.has_own_keys) {
      const Network given(analysis::build_network(scenario));
      budget.radix = std::max<std::uint32_t>(budget.radix, given.bill.radix);
      if (const auto& copies = given.topology.parts().copies)
        budget.terminals = topology::divided_up(budget.terminals, copies->rails);
    } else if (options.cost.gbps && keys.find(",gbps=") == std::string::npos) {
      keys += fmt::format(",gbps={}", *options.cost.gbps);
    }
    const std::optional<Configuration> nearest = nearest_size(*facts.family, keys, budget, cost, options);
    if (!nearest) refuse("‹equal-cost›: no {} has {} terminals; leave it out", facts.family->name, budget.terminals);
    spec = nearest->spec;
  }
  return specs;
}

}  // namespace loadline::study
