#include "throughput/kernels/kernel_maker.hpp"

#include "routing/minimal_sets.hpp"
#include "throughput/kernels/block_table.hpp"
#include "throughput/kernels/changed_legs.hpp"

namespace loadline::throughput {
namespace {

struct CorrectionParameters {
  double most_entries = 2e8;
  /// With longer legs the general kernel visits every intermediate of every flow.
  double short_legs = 4;
  double lean_changed_legs = 8;  ///< From one router.
  std::size_t sampled_flows = 16;
};
constexpr CorrectionParameters correcting;

std::unique_ptr<ValiantKernel> family_kernel(const Legs& legs, std::span<const Flow> flows, bool lean) {
  if (auto kernel = dragonfly_kernel(legs.paths(), flows)) return kernel;
  if (auto kernel = grid_kernel(legs.paths(), flows)) return kernel;
  return lean ? nullptr : two_hop_kernel(legs, flows);
}

}  // namespace

std::unique_ptr<ValiantKernel> KernelMaker::best(std::span<const Flow> flows, bool lean) {
  if (auto kernel = family_kernel(legs_, flows, lean)) return kernel;
  if (auto kernel = corrected(flows, lean)) return kernel;
  return general(flows);
}

std::unique_ptr<ValiantKernel> KernelMaker::general(std::span<const Flow> flows) {
  if (!goes_via(legs_.paths(), routing::Via::routers)) return nullptr;
  if (!table_) table_ = std::make_shared<BlockTable>(legs_.paths());
  return table_kernel(legs_.paths(), table_, flows);
}

std::unique_ptr<ValiantKernel> KernelMaker::corrected(std::span<const Flow> flows, bool lean) {
  const routing::Paths& paths = legs_.paths();
  // Only these sets leave a pair's paths alone unless one of them fails.
  const bool is_built_in = std::ranges::count(routing::minimal_set_choices, paths.minimal_set().kind(),
                                              &Choice<MinimalSet::Kind>::value) > 0;
  if (!paths.topology().parts().intact || !is_built_in || !goes_via_any_router(paths)) return nullptr;
  if (!intact_) intact_.emplace(paths.on(routing::undamaged(paths.topology())));
  if (!is_damage_light(flows, lean)) return nullptr;
  auto kernel = family_kernel(*intact_, flows, lean);
  if (!kernel) return nullptr;
  if (!changed_) changed_ = std::make_shared<ChangedLegs>(paths, intact_->paths());
  return corrected_kernel(paths, *intact_, std::move(kernel), changed_, flows);
}

// Whether the correction would list fewer entries than the general kernel visits.
bool KernelMaker::is_damage_light(std::span<const Flow> flows, bool lean) {
  if (!changed_share_) changed_share_ = ChangedLegs::estimate_share(legs_.paths(), intact_->paths());
  const routing::MinimalPaths& minimal = intact_->paths().minimal();
  double paths_a_leg = 0;
  for (std::size_t index = 0; index < correcting.sampled_flows && !flows.empty(); ++index) {
    const Flow& flow = flows[index * flows.size() / correcting.sampled_flows];
    paths_a_leg += minimal.count(flow.source, flow.destination) / correcting.sampled_flows;
  }
  const double routers = legs_.paths().topology().routers();
  if (lean && *changed_share_ * routers > correcting.lean_changed_legs) return false;
  const double intermediates = routers * static_cast<double>(flows.size());
  // Of the searched sets, only those of two hops have a kernel to correct.
  const double longest = minimal.traits().searched ? 2 : minimal.longest();
  const double entries = 2 * *changed_share_ * intermediates * (longest > correcting.short_legs ? 1 : paths_a_leg);
  return entries < correcting.most_entries &&
         entries < routers * routers * longest + (longest > correcting.short_legs ? intermediates : 0);
}

}  // namespace loadline::throughput
