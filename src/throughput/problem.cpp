#include "throughput/problem.hpp"

#include "core/error.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "routing/paths.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/kernels/kernel_maker.hpp"

namespace loadline::throughput {

void require_lp(const ThroughputOptions& options) {
  const routing::Algorithm& algorithm = options.routing.algorithm();
  if (!algorithm.has_lp()) {
    refuse(
        "routing {} reacts to local queues, which no LP describes; simulate it, solve its nearest relative {}, or "
        "bound it with optimal",
        algorithm.spec, algorithm.stand_in->spec());
  }
  if (algorithm.needs_draw() && options.model != Model::draw) {
    refuse("‹routing={}›: only the model draw describes that number of candidates; give ‹model=draw›", algorithm.spec);
  }
}

Problem make_problem(const Topology& topology, const Demand& demand, const ThroughputOptions& options) {
  require_lp(options);
  routing::Paths paths(topology, options);
  traffic::RouterTraffic traffic = checked_traffic(paths, demand);
  return {std::move(paths), std::move(traffic)};
}

traffic::RouterTraffic checked_traffic(const routing::Paths& paths, const Demand& demand) {
  traffic::require_connected(paths.topology(), demand);
  routing::require_delivered(paths, demand);
  return {paths.topology(), demand};
}

std::shared_ptr<FlowProgram> make_program(const routing::Paths& paths, std::vector<Flow> flows, Model model,
                                          double gap) {
  KernelMaker kernels{Legs(paths)};
  return make_program(kernels, std::move(flows), model, gap);
}

std::shared_ptr<FlowProgram> make_program(KernelMaker& kernels, std::vector<Flow> flows, Model model, double gap) {
  const routing::Paths& paths = kernels.legs().paths();
  if (paths.algorithm().has_model() && model == Model::draw) {
    const bool sampled = draw_method(paths, flows, gap, true) == DrawMethod::sampled;
    return draw_program(paths, std::move(flows), sampled);
  }
  return bundle_program(kernels, std::move(flows), bundling_of(paths, model));
}

}  // namespace loadline::throughput
