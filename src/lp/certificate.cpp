#include "lp/certificate.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace loadline::lp {
namespace {

double usable(double value) { return value > 0 && std::isfinite(value) ? value : 0; }

}  // namespace

void normalise_prices(std::vector<double>& prices, std::span<const double> capacities) {
  double capacity_value = 0;
  for (std::size_t row = 0; row < prices.size(); ++row) capacity_value += usable(prices[row]) * capacities[row];
  if (capacity_value == 0) {
    std::ranges::fill(prices, 1.0);
    return normalise_prices(prices, capacities);
  }
  for (double& price : prices) price = usable(price) / capacity_value;
}

std::vector<double> loads_of(Program& program, std::vector<double>& shares) {
  std::vector<double> amounts(shares.size());
  for (std::size_t group = 0; group < program.groups(); ++group) {
    const std::size_t begin = program.first()[group];
    const std::size_t end = program.first()[group + 1];
    double sum = 0;
    for (std::size_t column = begin; column < end; ++column) sum += usable(shares[column]);
    if (sum == 0) sum = shares[begin] = 1;
    for (std::size_t column = begin; column < end; ++column) {
      shares[column] = usable(shares[column]) / sum;
      amounts[column] = shares[column] * program.rates()[group];
    }
  }
  std::vector<double> loads(program.rows());
  program.load(amounts, loads);
  // Structured kernels subtract, which can leave -1e-17 on an idle row.
  for (double& load : loads) load = std::max(load, 0.0);
  for (std::size_t row = 0; row < program.fixed_loads.size(); ++row) loads[row] += program.fixed_loads[row];
  return loads;
}

double max_utilisation_of(std::span<const double> loads, std::span<const double> capacities) {
  double max_utilisation = 0;
  for (std::size_t row = 0; row < loads.size(); ++row)
    max_utilisation = std::max(max_utilisation, loads[row] / capacities[row]);
  return max_utilisation;
}

Certificate certify(Program& program, Point point) {
  Certificate certificate{std::move(point)};
  certificate.loads = loads_of(program, certificate.point.shares);
  certificate.max_utilisation = max_utilisation_of(certificate.loads, program.capacities());
  // Weak duality: any split costs at least `least_cost`, and at most its maximum utilisation times the sum of price
  // times capacity, which is 1.
  normalise_prices(certificate.point.prices, program.capacities());
  certificate.lower_bound = program.least_cost(certificate.point.prices);
  ensure(certificate.lower_bound <= certificate.max_utilisation * (1 + 1e-9), "the proved bounds cross");
  certificate.lower_bound = std::min(certificate.lower_bound, certificate.max_utilisation);
  return certificate;
}

}  // namespace loadline::lp
