#include "throughput/plan.hpp"

#include "throughput/draw/draw.hpp"
#include "throughput/kernels/leg_block.hpp"

namespace loadline::throughput {
namespace {

/// At most the number of the flow's paths, found without a search of the network for each intermediate.
double least_paths_of(const routing::Paths& paths, const Flow& flow) {
  const routing::ValiantPaths* const valiant = paths.valiant();
  if (paths.algorithm().chooser == routing::Chooser::cheapest_path) return paths.topology().routers();
  if (valiant != nullptr && valiant->keys().is_plain())
    return 1 + valiant->intermediates(flow.source, flow.destination).size();
  return paths.minimal().count(flow.source, flow.destination) +
         (paths.detours() ? paths.detours()->count(flow.source, flow.destination) : 0);
}

/// One flow into each destination stands for the others.
bool has_more_paths_than(const Problem& problem, double limit) {
  std::vector<Flow> flows;
  double paths = static_cast<double>(problem.traffic.flow_bound()) > 2 * limit ? HUGE_VAL : 0;
  for (RouterId destination = 0; destination < problem.paths.topology().routers() && paths <= limit; ++destination) {
    check_stop();
    problem.traffic.flows_into(destination, flows);
    if (!flows.empty()) paths += flows.size() * least_paths_of(problem.paths, flows[flows.size() / 2]);
  }
  return paths > limit;
}

}  // namespace

Plan choose_plan(const Problem& problem, const ThroughputOptions& options, const Parameters& all_parameters) {
  const PlanParameters& parameters = all_parameters.plan;
  const routing::Paths& paths = problem.paths;
  if (paths.algorithm().is_oblivious()) return {};
  const Topology& network = paths.topology();
  const auto flows = static_cast<double>(problem.traffic.flow_bound());
  // Minimal routing is often optimal under dense traffic, and in a tree, where it fills only the leaves' own channels.
  const bool is_dense = flows > std::max(parameters.dense_flows, parameters.dense_flows_per_router * network.routers());
  const bool is_large_tree = is_every_shortest_path(paths.minimal()) &&
                             flows * network.channels().size() >= parameters.large_tree_flows_times_channels &&
                             LegBlockMaker(paths).routers().size() < network.routers();
  // It has the fewest hops only if minimal paths are shortest paths, which a dragonfly's are not.
  const bool minimal_may_answer = !options.fewest_hops || paths.minimal().traits().all_shortest;
  Plan plan{.method = Method::whole_lp,
            .presolve = options.solver == Solver::automatic && (is_dense || is_large_tree) && minimal_may_answer,
            .stops_at_terminals = options.gap > 0 && !options.fabric_only &&
                                  has_more_paths_than(problem, parameters.paths_to_stop_at_terminals)};
  if (paths.algorithm().has_model() && options.model == Model::draw) {
    if (draw_method(paths, problem.traffic, options.gap, options.solver == Solver::clp, all_parameters.draw) ==
        DrawMethod::smoothed)
      plan.method = Method::smoothed_dual;
  } else if (plan.presolve && is_dense && flows > parameters.working_set_flows &&
             options.gap >= parameters.least_working_set_gap && !options.keep_splits) {
    plan.method = Method::working_set;
  }
  return plan;
}

}  // namespace loadline::throughput
