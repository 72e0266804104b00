#include "throughput/problem.hpp"

#include "core/error.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "routing/paths.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/draw/draw.hpp"

namespace loadline::throughput {

Problem make_problem(const Topology& topology, const Demand& demand, const ThroughputOptions& options) {
  const routing::Algorithm& algorithm = options.routing.algorithm();
  if (!algorithm.has_lp()) {
    refuse(
        "routing {} reacts to local queues, which no LP describes; simulate it, solve its nearest relative {}, or "
        "bound it with optimal",
        algorithm.spec, algorithm.stand_in->spec());
  }
  if (algorithm.needs_draw() && options.model != Model::draw) {
    refuse("‹routing={}›: only the model draw describes that hand of candidates; give ‹model=draw›", algorithm.spec);
  }
  if (!(options.gap >= 0)) refuse("the gap is {}; give 0 or more", options.gap);
  traffic::require_connected(topology, demand);
  routing::Paths paths(topology, options);
  routing::require_delivered(paths, demand);
  return {std::move(paths), traffic::RouterTraffic(topology, demand)};
}

std::shared_ptr<FlowProgram> make_program(const routing::Paths& paths, std::vector<Flow> flows, Model model,
                                          double gap) {
  if (paths.algorithm().has_model() && model == Model::draw) {
    const bool sampled = draw_method(paths, flows, gap, true) == DrawMethod::sampled;
    return draw_program(paths, std::move(flows), sampled);
  }
  return bundle_program(paths, std::move(flows), bundling_of(paths, model));
}

}  // namespace loadline::throughput
