#include <fmt/core.h>

#include <algorithm>

#include "core/deadline.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/families/field.hpp"

namespace loadline::topology {
namespace {

/// The exponents of the generator set X of McKay, Miller and Siran, for q = 4w + d.
std::vector<std::uint32_t> generator_exponents(std::uint32_t q) {
  const std::uint32_t w = (q + 1) / 4;
  std::vector<std::uint32_t> exponents;
  for (std::uint32_t i = 0; i < 2 * w; ++i) exponents.push_back(q % 4 == 3 && i >= w ? 2 * i - 1 : 2 * i);
  return exponents;
}

std::uint32_t slimfly_degree(std::uint32_t q) { return q + generator_exponents(q).size(); }

TopologyParts build_slimfly(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t q = field_order(settings, 3);
  const std::uint32_t p = count_setting(settings, "p", divided_up(slimfly_degree(q), 2));
  const double routers = 2.0 * q * q;
  TopologyParts parts = sized_parts("slimfly", {routers, routers * slimfly_degree(q), routers * p});
  const FiniteField field(q);
  const std::vector<std::uint32_t> exponents = generator_exponents(q);
  for (RouterId router = 0; router < parts.routers; ++router) {
    check_stop();
    const std::uint32_t side = router / (q * q);
    const std::uint32_t column = router / q % q;
    const std::uint32_t row = router % q;
    for (const std::uint32_t exponent : exponents) {
      parts.channels.push_back({router, router - row + field.add(row, field.power(exponent + side)), 1, 0});
    }
    // Point (x, y) meets line (m, c) where y = m*x + c.
    for (std::uint32_t other = 0; other < q; ++other) {
      const std::uint32_t product = field.multiply(column, other);
      const std::uint32_t other_row = field.add(row, side == 0 ? field.negative(product) : product);
      parts.channels.push_back({router, ((1 - side) * q + other) * q + other_row, 1, 1});
    }
  }
  add_terminals(parts, parts.routers, p);
  parts.link_classes = {"within a side", "between sides"};
  return parts;
}

std::vector<std::string> fitting_slimflies(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t q = 3; q < std::min(budget.radix, largest_field); ++q) {
    const std::uint64_t p = divided_up(budget.terminals, 2 * q * q);
    if (!is_prime_power(q) || p + slimfly_degree(q) > budget.radix) continue;
    specs.push_back(fmt::format("slimfly:q={},p={}", q, p));
    if (p == 1) break;
  }
  return specs;
}

}  // namespace

Family slimfly_family() {
  return {
      .name = "slimfly",
      .summary = "the McKay-Miller-Siran graph: 2*q*q routers, diameter 2",
      .parameters = {{"q", "N", "a prime power from 3 up"},
                     {"p", "N", "terminals per router; half the degree, rounded up, unless given"}},
      .examples = {"slimfly:q=5", "slimfly:q=4,p=2"},
      .build = build_slimfly,
      .fitting = fitting_slimflies,
  };
}

}  // namespace loadline::topology
