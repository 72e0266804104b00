#include "throughput/formulation.hpp"

namespace loadline::throughput {
namespace {

class SmoothedFormulation final : public Formulation {
 public:
  SmoothedFormulation(const Problem& problem, const Parameters& parameters)
      : problem_(problem), solver_(problem.paths, problem.traffic, parameters.draw) {}

  void update_traffic() override { solver_.set_traffic(problem_.traffic); }

  void solve(std::span<const double> capacities, const lp::Goal& goal, const Deadline& deadline, WarmStart& start,
             Bounds& bounds) override {
    capacities_.assign(capacities.begin(), capacities.end());
    const lp::NoisyChoice last{start.prices, start.noise};
    solution_ = solver_.solve(capacities, goal, deadline, start.noise > 0 ? &last : nullptr);
    start = {.prices = solution_.choice.weights, .noise = solution_.choice.noise};
    const lp::Certificate& proved = solution_.certificate;
    if (solver_.is_sampled()) bounds = {.sampled = true};
    bounds.offer_routing(proved.max_utilisation,
                         routing_of(proved.loads, solution_.minimal_fraction, solution_.choice));
    bounds.offer_prices(proved.lower_bound, proved.point.prices);
    bounds.solver = "smoothed-dual";
    bounds.iterations = solution_.steps;
    if (bounds.sampled) bounds.sampling_error = solver_.sampling_error(bounds.prices);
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
  DrawSolver solver_;
  std::vector<double> capacities_;
  lp::SmoothedSolution solution_;
};

}  // namespace

std::unique_ptr<Formulation> smoothed_formulation(const Problem& problem, const Parameters& parameters) {
  return std::make_unique<SmoothedFormulation>(problem, parameters);
}

}  // namespace loadline::throughput
