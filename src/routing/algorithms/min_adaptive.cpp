#include <cmath>
#include <mutex>

#include "core/memory.hpp"
#include "routing/paths.hpp"

namespace loadline::routing {
namespace {

/// Of all the minimal paths of a pair, one with the least queued along it. Ties are drawn.
class LeastQueuedRule final : public Rule {
 public:
  explicit LeastQueuedRule(const Paths& paths)
      : minimal_(paths.shared_minimal()), built_(paths.topology().routers()), dags_(built_.size()) {
    if (paths.topology().terminals().empty()) return;
    const double entries = toward(paths.topology().terminals().front().router).entries();
    require_memory(entries * sizeof(PathDag::Arc) * dags_.size(), "simulating min-adaptive",
                   "use ‹routing=min› or duato, or a smaller network");
  }

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override {
    thread_local Search search;
    const IndexedDag& dag = toward(head.destination);
    if (search.best.size() < dag.states()) search.best.resize(dag.states());
    ++search.number;
    search.cost_from(dag, head.router, congestion, random);
    route.channels.clear();
    for (std::uint32_t state = head.router; !dag.leaving(state).empty(); state = search.best[state].arc->to)
      route.channels.push_back(search.best[state].arc->channel);
    route.first_leg = route.channels.size();
  }
  std::uint32_t longest() const override { return minimal_->longest(); }

 private:
  /// Visits only the states between the two routers.
  struct Search {
    struct Best {
      std::uint64_t search = 0;
      double cost = 0;
      const PathDag::Arc* arc = nullptr;
    };
    std::vector<Best> best;
    std::uint64_t number = 0;

    double cost_from(const IndexedDag& dag, std::uint32_t state, const Congestion& congestion, Random& random) {
      Best& own = best[state];
      if (dag.leaving(state).empty()) return 0;
      if (own.search == number) return own.cost;
      own = {number, HUGE_VAL};
      std::uint32_t ties = 0;
      for (const PathDag::Arc& arc : dag.leaving(state)) {
        const double cost = congestion.queued({&arc.channel, 1}) + cost_from(dag, arc.to, congestion, random);
        if (cost > own.cost) continue;
        ties = cost < own.cost ? 1 : ties + 1;
        own.cost = cost;
        if (ties == 1 || random.below(ties) == 0) own.arc = &arc;
      }
      return own.cost;
    }
  };

  const IndexedDag& toward(RouterId destination) const {
    std::call_once(built_[destination],
                   [&] { dags_[destination] = std::make_unique<IndexedDag>(*minimal_, destination); });
    return *dags_[destination];
  }

  std::shared_ptr<const MinimalPaths> minimal_;
  mutable std::vector<std::once_flag> built_;
  mutable std::vector<std::unique_ptr<IndexedDag>> dags_;
};

}  // namespace

Definition min_adaptive_routing() {
  const auto make = [](const Settings&) -> Algorithm {
    return {.mixes_dimensions = true,
            .chooser = Chooser::cheapest_minimal_path,
            .candidates = {2, 0},
            .rule = [](const Paths& paths, double) { return std::make_unique<LeastQueuedRule>(paths); }};
  };
  return {.name = "min-adaptive", .summary = "the best split over the minimal paths", .make = make};
}

}  // namespace loadline::routing
