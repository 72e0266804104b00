#include "throughput/formulation.hpp"

namespace loadline::throughput {
namespace {

class SmoothedFormulation final : public Formulation {
 public:
  SmoothedFormulation(const Problem& problem, const Parameters& parameters, MinimalLoads minimal_loads)
      : problem_(problem),
        minimal_loads_(std::move(minimal_loads)),
        solver_(problem.paths, problem.traffic, minimal_loads_(), parameters.draw) {}

  void update_traffic() override { solver_.set_traffic(problem_.traffic, minimal_loads_()); }

  void solve(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline, WarmStart& start,
             Bounds& bounds) override {
    capacities_.assign(capacities.begin(), capacities.end());
    // The noise that suited another demand can be far too small for this one.
    solution_ = lp::solve_smoothed(solver_.program(capacities_), goal, deadline,
                                   {start.prices, start.is_for_other_demand ? lp::Noise() : start.noise});
    start = {.prices = solution_.choice.weights, .noise = solution_.choice.noise};
    const lp::Certificate& proved = solution_.certificate;
    if (solver_.is_sampled()) bounds = {.sampled = true};
    bounds.offer_routing(proved.max_utilisation,
                         routing_of(proved.loads, solution_.minimal_fraction, solution_.choice));
    bounds.offer_prices(proved.lower_bound, proved.point.prices);
    bounds.solver = "smoothed-dual";
    bounds.iterations = solution_.steps;
    if (bounds.sampled) bounds.set_sampling_error(solver_.least_cost_on_fresh_sample(bounds.prices));
  }

  ShorterRouting minimise_hops(const lp::LoadGoal& goal, const Deadline& deadline) override {
    auto [found, converged] = lp::minimise_load(solver_.program(capacities_), solution_, goal, deadline);
    if (!found) return {std::nullopt, converged};
    return {routing_of(std::move(found->response.loads), found->response.minimal_fraction, found->choice), converged};
  }

  double least_cost(std::span<const double> prices) override { return solver_.least_cost(prices); }

 private:
  FoundRouting routing_of(std::vector<double> loads, double minimal_fraction, const lp::NoisyChoice& choice) const {
    return {std::move(loads), minimal_fraction, [this, choice] { return solver_.splits(choice); }};
  }

  const Problem& problem_;
  MinimalLoads minimal_loads_;
  DrawSolver solver_;
  std::vector<double> capacities_;
  lp::SmoothedSolution solution_;
};

}  // namespace

std::unique_ptr<Formulation> smoothed_formulation(const Problem& problem, const Parameters& parameters,
                                                  MinimalLoads minimal_loads) {
  return std::make_unique<SmoothedFormulation>(problem, parameters, std::move(minimal_loads));
}

}  // namespace loadline::throughput
