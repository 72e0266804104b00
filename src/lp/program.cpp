#include "lp/program.hpp"

#include <algorithm>
#include <numeric>

namespace loadline::lp {

Program::Program(std::vector<double> capacities, std::vector<double> rates, SparseColumns sparse)
    : capacities_(std::move(capacities)), rates_(std::move(rates)), sparse_(std::move(sparse)) {}

void Program::price(std::span<const float> weights, std::span<float> costs) { sparse_.price(weights, costs); }
void Program::price(std::span<const double> weights, std::span<double> costs) { sparse_.price(weights, costs); }
void Program::load(std::span<const float> amounts, std::span<float> loads) { sparse_.load(amounts, loads); }
void Program::load(std::span<const double> amounts, std::span<double> loads) { sparse_.load(amounts, loads); }

std::vector<Column> Program::expand(std::size_t group) const {
  std::vector<Column> expanded;
  for (std::size_t column = first()[group]; column < first()[group + 1]; ++column) {
    expanded.push_back(sparse_.column(column));
  }
  return expanded;
}

std::vector<double> Program::least_costs(std::span<const double> weights) {
  std::vector<double> costs(columns());
  price(weights, costs);
  std::vector<double> least(groups());
  for (std::size_t group = 0; group < groups(); ++group)
    least[group] = *std::min_element(costs.begin() + first()[group], costs.begin() + first()[group + 1]);
  return least;
}

double Program::least_cost(std::span<const double> weights) {
  return std::inner_product(rates_.begin(), rates_.end(), least_costs(weights).begin(), fixed_cost(weights));
}

double Program::fixed_cost(std::span<const double> weights) const {
  return std::inner_product(fixed_loads.begin(), fixed_loads.end(), weights.begin(), 0.0);
}

double Program::generate_columns(std::span<const double> weights, std::span<std::vector<double>* const> /*shares*/,
                                 bool /*prune*/) {
  return least_cost(weights);
}

Point starting_point(const Program& program) {
  Point point{std::vector<double>(program.columns()), std::vector<double>(program.rows(), 1.0)};
  for (std::size_t group = 0; group < program.groups(); ++group) point.shares[program.first()[group]] = 1;
  return point;
}

}  // namespace loadline::lp
