#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/deadline.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"
#include "topology/families/field.hpp"

namespace loadline::topology {
namespace {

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

std::vector<std::string> fitting_polarflies(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t q = 2; q < std::min(budget.radix, largest_field); ++q) {
    const std::uint64_t p = divided_up(budget.terminals, q * q + q + 1);
    if (!is_prime_power(q) || p + q + 1 > budget.radix) continue;
    specs.push_back(fmt::format("polarfly:q={},p={}", q, p));
    if (p == 1) break;
  }
  return specs;
}

}  // namespace

Family polarfly_family() {
  return {
      .name = "polarfly",
      .summary = "the polarity graph of a projective plane: q*q+q+1 routers, diameter 2",
      .parameters = {{"q", "N", "a prime power"},
                     {"p", "N", "terminals per router; (q+1)/2, rounded up, unless given"}},
      .examples = {"polarfly:q=7", "polarfly:q=4,p=2"},
      .build = build_polarfly,
      .fitting = fitting_polarflies,
  };
}

}  // namespace loadline::topology
