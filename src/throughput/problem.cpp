#include "throughput/problem.hpp"

#include "core/error.hpp"
#include "routing/options.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/draw_program.hpp"

namespace loadline::throughput {

Problem make_problem(const Topology& topology, const Demand& demand, const ThroughputOptions& options) {
  routing::Algorithm algorithm = routing::algorithm_of(options);
  if (!algorithm.has_lp()) {
    refuse(
        "routing {} reacts to local queues, which no LP describes; simulate it, solve its nearest relative {}, or "
        "bound it with optimal",
        algorithm.spec, algorithm.stand_in);
  }
  if (!(options.gap >= 0)) refuse("the gap is {}; give 0 or more", options.gap);
  traffic::require_connected(topology, demand);
  return {routing::Paths(topology, std::move(algorithm)), traffic::RouterTraffic(topology, demand)};
}

std::shared_ptr<FlowProgram> make_program(const routing::Paths& paths, std::vector<Flow> flows, Model model) {
  if (paths.algorithm().has_model() && model == Model::draw) return draw_program(paths, std::move(flows));
  return bundle_program(paths, std::move(flows), bundling_of(paths, model));
}

}  // namespace loadline::throughput
