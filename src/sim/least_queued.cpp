#include "sim/least_queued.hpp"

#include <limits>

#include "core/memory.hpp"

namespace loadline::sim {

MinimalDags::MinimalDags(const routing::Paths& paths)
    : paths_(paths), built_(paths.topology().routers()), dags_(paths.topology().routers()) {
  if (paths.topology().terminals().empty()) return;
  const Dag& one = toward(paths.topology().terminals().front().router);
  const double bytes = one.leaving.size() * sizeof(Dag::Arcs) + one.arcs.size() * sizeof(Dag::Arc);
  require_memory(bytes * dags_.size(), "simulating min-adaptive", "use ‹routing=min› or duato, or a smaller network");
}

const MinimalDags::Dag& MinimalDags::toward(RouterId destination) const {
  Dag& dag = dags_[destination];
  std::call_once(built_[destination], [&] {
    routing::PathDag full;
    paths_.minimal().toward(destination, full);
    dag.leaving.resize(full.states);
    dag.arcs.reserve(full.arcs.size());
    for (const routing::PathDag::Arc& arc : full.arcs) {
      if (dag.leaving[arc.from].count++ == 0) dag.leaving[arc.from].first = dag.arcs.size();
      dag.arcs.push_back({arc.to, arc.channel});
    }
  });
  return dag;
}

void LeastQueuedSearch::append(const MinimalDags::Dag& dag, RouterId source, const Queue& queue, Random& random,
                               routing::Path& path) {
  if (best_.size() < dag.leaving.size()) best_.resize(dag.leaving.size());
  ++search_;
  cost_from(dag, source, queue, random);
  for (std::uint32_t state = source; dag.leaving[state].count > 0; state = dag.arcs[best_[state].arc].to) {
    path.push_back(dag.arcs[best_[state].arc].channel);
  }
}

double LeastQueuedSearch::cost_from(const MinimalDags::Dag& dag, std::uint32_t state, const Queue& queue,
                                    Random& random) {
  const auto [first, count] = dag.leaving[state];
  Best& best = best_[state];
  if (count == 0) return 0;
  if (best.search == search_) return best.cost;
  best = {search_, std::numeric_limits<double>::infinity()};
  std::uint32_t ties = 0;
  for (std::uint32_t arc = first; arc < first + count; ++arc) {
    const double cost = queue(dag.arcs[arc].channel) + cost_from(dag, dag.arcs[arc].to, queue, random);
    if (cost > best.cost) continue;
    ties = cost < best.cost ? 1 : ties + 1;
    best.cost = cost;
    if (ties == 1 || random.below(ties) == 0) best.arc = arc;
  }
  return best.cost;
}

}  // namespace loadline::sim
