// Slim Fly and PolarFly: graphs of diameter 2 over a finite field.
#include <algorithm>
#include <array>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/families/field.hpp"

namespace loadline::topology {
namespace {

constexpr std::uint32_t largest_field = 1024;

bool is_prime_power(std::uint32_t number) {
  if (number < 2) return false;
  const std::uint32_t prime = smallest_factor(number);
  while (number % prime == 0) number /= prime;
  return number == 1;
}

std::uint32_t field_order(const Settings& settings, std::uint32_t least) {
  const auto q = static_cast<std::uint32_t>(settings.integer("q", 0, largest_field));
  if (q < least) refuse("{} is {}, but must be a prime power from {} up", settings.place("q"), q, least);
  if (is_prime_power(q)) return q;
  std::uint32_t below = q;
  std::uint32_t above = q;
  while (!is_prime_power(below)) --below;
  while (!is_prime_power(above)) ++above;
  refuse("{} is {}, but must be a prime power; the nearest are {} and {}", settings.place("q"), q, below, above);
}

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

/// The q + 1 points orthogonal to one. Point (1, y, z) is y*q + z, (0, 1, z) is q*q + z, and (0, 0, 1) is the last.
std::vector<RouterId> polar_line(const FiniteField& field, std::uint32_t q, RouterId point) {
  using Vector = std::array<std::uint32_t, 3>;
  const RouterId last = q * q + q;
  const auto [a, b, c] = point < q * q  ? Vector{1, point / q, point % q}
                         : point < last ? Vector{0, 1, point % q}
                                        : Vector{0, 0, 1};
  const auto root = [&](std::uint32_t constant, std::uint32_t slope) {
    return field.negative(field.multiply(constant, field.inverse(slope)));
  };
  std::vector<RouterId> line(q + 1, c != 0 ? q * q + root(b, c) : last);
  for (std::uint32_t free = 0; free < q; ++free) {
    if (c != 0) {
      line[free] = free * q + root(field.add(a, field.multiply(b, free)), c);
    } else {
      line[free] = (b != 0 ? root(a, b) : q) * q + free;
    }
  }
  return line;
}

TopologyParts build_polarfly(const Settings& settings, std::uint64_t /*seed*/) {
  const std::uint32_t q = field_order(settings, 2);
  const std::uint32_t p = count_setting(settings, "p", divided_up(q + 1, 2));
  const double routers = q * q + q + 1;
  TopologyParts parts = sized_parts("polarfly", {routers, routers * (q + 1), routers * p});
  const FiniteField field(q);
  for (RouterId router = 0; router < parts.routers; ++router) {
    check_stop();
    for (const RouterId other : polar_line(field, q, router)) {
      if (other != router) parts.channels.push_back({router, other});
    }
  }
  add_terminals(parts, parts.routers, p);
  parts.unused_ports = q + 1;  // One on each point that is orthogonal to itself.
  return parts;
}

std::vector<std::string> fitting_fields(bool is_slimfly, const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t q = is_slimfly ? 3 : 2; q < std::min(budget.radix, largest_field); ++q) {
    const std::uint64_t p = divided_up(budget.terminals, is_slimfly ? 2 * q * q : q * q + q + 1);
    if (!is_prime_power(q) || p + (is_slimfly ? slimfly_degree(q) : q + 1) > budget.radix) continue;
    specs.push_back(fmt::format("{}:q={},p={}", is_slimfly ? "slimfly" : "polarfly", q, p));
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
      .fitting = std::bind_front(fitting_fields, true),
  };
}

Family polarfly_family() {
  return {
      .name = "polarfly",
      .summary = "the polarity graph of a projective plane: q*q+q+1 routers, diameter 2",
      .parameters = {{"q", "N", "a prime power"},
                     {"p", "N", "terminals per router; (q+1)/2, rounded up, unless given"}},
      .examples = {"polarfly:q=7", "polarfly:q=4,p=2"},
      .build = build_polarfly,
      .fitting = std::bind_front(fitting_fields, false),
  };
}

}  // namespace loadline::topology
