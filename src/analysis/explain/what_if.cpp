#include "analysis/explain/what_if.hpp"

#include <algorithm>

#include "analysis/explain/explain.hpp"
#include "core/error.hpp"
#include "routing/paths.hpp"
#include "topology/links.hpp"

namespace loadline::analysis {
namespace {

/// Runs `solve`, unless the deadline has come. A refusal is an outcome like any other.
Trial trial_of(const std::function<Throughput()>& solve, const Deadline& deadline) {
  if (deadline.should_stop()) return {.stopped = true};
  try {
    const Throughput result = solve();
    if (result.stopped && result.throughput == 0) return {.stopped = true};
    return {result.fabric_throughput, result.upper_bound, result.stopped, result.sampled};
  } catch (const InputError& error) {
    return {.refusal = error.what()};
  }
}

}  // namespace

Trial try_fabric(const Topology& topology, const Demand& demand, ThroughputOptions options, const Deadline& deadline) {
  options.fewest_hops = options.keep_splits = false;
  return trial_of([&] { return solve_fabric(topology, demand, options, deadline.remaining()); }, deadline);
}

std::vector<Upgrade> try_upgrades(ThroughputProblem& problem, const Throughput& fabric, double extra,
                                  const Deadline& deadline) {
  const Topology topology = problem.network();
  std::vector<Upgrade> upgrades;
  const auto widen = [&](std::string what, std::span<const ChannelId> ids, double factor) {
    if (ids.empty()) return;
    double share_of_prices = 0;
    for (const ChannelId id : ids) {
      share_of_prices += fabric.prices[id] * problem.capacity(id);
      problem.set_capacity(id, factor * problem.capacity(id));
    }
    upgrades.push_back(
        {std::move(what), ids.size(), factor, *fabric.upper_bound * (1 + (factor - 1) * share_of_prices),
         trial_of([&] { return problem.solve({.bounds_only = true}, deadline.remaining()); }, deadline)});
    for (const ChannelId id : ids) problem.set_capacity(id, topology.channels()[id].capacity);
  };
  std::vector<std::vector<ChannelId>> classes(topology.parts().link_classes.size());
  for (ChannelId id = 0; id < topology.channels().size(); ++id)
    classes[topology.channels()[id].link_class].push_back(id);
  for (std::size_t at = 0; at < classes.size(); ++at)
    widen("class " + topology.parts().link_classes[at], classes[at], 1 + extra);
  if (fabric.bottlenecks.empty()) return upgrades;
  widen("the bottlenecks", fabric.bottlenecks, 1 + extra);
  const ChannelId highest_priced = fabric.bottlenecks.front();
  for (const auto [forth, back] : topology::links_of(topology)) {
    if (forth != highest_priced && back != highest_priced) continue;
    widen("the link of " + topology.channel_name(highest_priced),
          back == no_channel ? std::vector{forth} : std::vector{forth, back}, 2);
  }
  return upgrades;
}

std::vector<std::string> solvable_routings(const Topology& topology) {
  std::vector<std::string> names;
  for (const routing::Definition& definition : routing::definitions()) {
    const routing::Algorithm algorithm = Routing(definition.name).algorithm();
    if (definition.is_textbook && algorithm.has_lp() && algorithm.applies_to(topology))
      names.push_back(definition.name);
  }
  return names;
}

std::vector<Rung> climb_ladder(const Workload& workload, const ThroughputOptions& options, const Deadline& deadline) {
  std::vector<Rung> rungs;
  const routing::Algorithm asked = options.routing.algorithm();
  const std::vector<std::string> textbook = solvable_routings(workload.topology);
  if (std::ranges::count(textbook, asked.name) == 0) rungs.push_back({asked.spec});
  for (const std::string& spec : textbook) {
    if (!Routing(spec).algorithm().has_model()) {
      rungs.push_back({spec});
    } else {
      for (const Model model : {Model::m5, Model::m4, Model::m3, Model::m2, Model::m1, Model::draw, Model::m0})
        rungs.push_back({spec, model});
    }
    if (spec == asked.name && spec != asked.spec)
      rungs.push_back({asked.spec, asked.has_model() ? std::optional(options.model) : std::nullopt});
  }
  // Models 0 and draw can take far longer than the rest, so a time limit should fall on them.
  std::vector<Rung*> order(rungs.size());
  std::ranges::transform(rungs, order.begin(), [](Rung& rung) { return &rung; });
  std::ranges::stable_partition(
      order, [](const Rung* rung) { return rung->model != Model::m0 && rung->model != Model::draw; });
  for (std::size_t done = 0; done < order.size(); ++done) {
    deadline.progress(fmt::format("ladder: routing {} of {}", done + 1, order.size()));
    Rung& rung = *order[done];
    ThroughputOptions own = options;
    own.routing = rung.routing;
    own.model = rung.model.value_or(own.model);
    rung.solved = try_fabric(workload.topology, workload.demand, own, deadline);
  }
  return rungs;
}

}  // namespace loadline::analysis
