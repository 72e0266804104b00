#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/building.hpp"
#include "topology/families/family.hpp"

namespace loadline::topology {
namespace {

/// The most channels that leave a router along one dimension.
std::uint32_t ports_along(Grid::Kind kind, std::uint32_t size) {
  if (kind == Grid::Kind::hyperx || size == 1) return size - 1;
  return kind == Grid::Kind::directed_torus || (kind == Grid::Kind::mesh && size == 2) ? 1 : 2;
}

void add_grid_channels(TopologyParts& parts, const Grid& grid, RouterId router) {
  std::uint32_t stride = 1;
  std::uint16_t dimension = 0;
  for (const std::uint32_t size : grid.sizes) {
    const std::uint32_t here = router / stride % size;
    const auto join = [&](std::uint32_t there, std::int8_t direction) {
      if (there != here) parts.channels.push_back({router, router + (there - here) * stride, 1, dimension, direction});
    };
    if (grid.kind == Grid::Kind::hyperx) {
      for (std::uint32_t there = 0; there < size; ++there) join(there, 0);
    } else {
      const bool wraps = grid.kind != Grid::Kind::mesh;
      if (wraps || here + 1 < size) join(here + 1 < size ? here + 1 : 0, +1);
      if (grid.kind != Grid::Kind::directed_torus && (wraps || here > 0)) join(here > 0 ? here - 1 : size - 1, -1);
    }
    stride *= size;
    ++dimension;
  }
}

/// Each router's channels come dimension by dimension: +1 before -1, or in a clique by ascending router.
TopologyParts build_grid(std::string_view family, const Grid& grid, std::uint32_t terminals_each) {
  double routers = 1;
  double degree = 0;
  for (const std::uint32_t size : grid.sizes) {
    routers *= size;
    degree += ports_along(grid.kind, size);
  }
  TopologyParts parts = sized_parts(family, {routers, routers * degree, routers * terminals_each});
  for (RouterId router = 0; router < parts.routers; ++router) {
    check_stop();
    add_grid_channels(parts, grid, router);
  }
  add_terminals(parts, parts.routers, terminals_each);
  parts.link_classes.clear();
  for (std::size_t i = 0; i < grid.sizes.size(); ++i) parts.link_classes.push_back(fmt::format("dimension {}", i));
  parts.grid = grid;
  return parts;
}

/// Moves each wrap-around link of a short dimension half-way round every long one.
void twist(TopologyParts& parts, const Settings& settings) {
  const std::vector<std::uint32_t> sizes = parts.grid->sizes;
  const std::uint32_t k = std::ranges::min(sizes);
  if (std::ranges::max(sizes) != 2 * k ||
      std::ranges::any_of(sizes, [&](std::uint32_t size) { return size % k != 0; })) {
    refuse("{}: every size must be k or 2k, and both must occur, as in 4x4x8; change the size",
           settings.place("twist"));
  }
  for (Channel& channel : parts.channels) {
    const bool wraps = (channel.to > channel.from) != (channel.direction > 0);
    if (!wraps || sizes[channel.link_class] != k) continue;
    for (std::uint32_t i = 0, stride = 1; i < sizes.size(); stride *= sizes[i++]) {
      if (sizes[i] == k) continue;
      channel.to = channel.to / stride % sizes[i] < k ? channel.to + k * stride : channel.to - k * stride;
    }
  }
  parts.twisted_grid = std::exchange(parts.grid, std::nullopt);
}

/// The smallest sizes that differ by at most one and hold `routers`.
std::vector<std::uint32_t> near_cube(std::uint64_t routers, std::uint32_t dimensions) {
  std::vector<std::uint32_t> sizes(dimensions, static_cast<std::uint32_t>(std::pow(routers, 1.0 / dimensions)));
  auto held = static_cast<std::uint64_t>(std::llround(std::pow(sizes[0], dimensions)));
  for (std::uint32_t next = 0; held < routers; next = (next + 1) % dimensions) {
    held /= sizes[next];
    held *= ++sizes[next];
  }
  return sizes;
}

/// The smallest sizes of a twisted torus that hold `routers`, of which the last `doubled` are 2k.
std::vector<std::uint32_t> twisted_sizes(std::uint64_t routers, std::uint32_t dimensions, std::uint32_t doubled) {
  const std::uint32_t k = near_cube(divided_up(routers, 1U << doubled), dimensions).front();
  std::vector<std::uint32_t> sizes(dimensions, k);
  std::fill(sizes.end() - doubled, sizes.end(), 2 * k);
  return sizes;
}

/// Near-cubic grids of each number of dimensions that meet the budget, and twisted tori of two and three.
std::vector<std::string> fitting_grids(std::string_view family, Grid::Kind kind, const Budget& budget) {
  constexpr std::uint32_t most_dimensions = 6;
  std::vector<std::string> specs;
  const auto offer = [&](const std::vector<std::uint32_t>& sizes, std::uint32_t p, std::string_view keys) {
    std::uint32_t ports = p;
    double routers = 1;
    for (const std::uint32_t size : sizes) {
      ports += ports_along(kind, size);
      routers *= size;
    }
    if (std::ranges::min(sizes) > 1 && ports <= budget.radix && routers * (p - 1) < budget.terminals) {
      specs.push_back(fmt::format("{}:{},p={}{}", family, fmt::join(sizes, "x"), p, keys));
    }
  };
  for (std::uint32_t dimensions = 1; dimensions <= most_dimensions; ++dimensions) {
    for (std::uint32_t p = 1; p < budget.radix; ++p) {
      const std::uint64_t routers = divided_up(budget.terminals, p);
      offer(near_cube(routers, dimensions), p, "");
      for (std::uint32_t doubled = 1; kind == Grid::Kind::torus && dimensions <= 3 && doubled < dimensions; ++doubled) {
        offer(twisted_sizes(routers, dimensions, doubled), p, ",twist=true");
      }
    }
  }
  return specs;
}

Family grid_family(const char* name, Grid::Kind kind, const char* summary, std::vector<std::string> examples) {
  const auto build = [=](const Settings& settings, std::uint64_t /*seed*/) {
    const bool is_directed = settings.declares("directed") && settings.flag("directed");
    TopologyParts parts =
        build_grid(name, {is_directed ? Grid::Kind::directed_torus : kind, sizes_setting(settings, "size")},
                   count_setting(settings, "p"));
    if (settings.declares("twist") && settings.flag("twist")) twist(parts, settings);
    return parts;
  };
  const std::vector<Parameter> parameters{{"size", "AxBx...", "routers along each dimension, such as 8x8x4"},
                                          {"p", "N", "terminals per router", "1"}};
  return {name, summary, parameters, std::move(examples), build, std::bind_front(fitting_grids, name, kind)};
}

constexpr std::uint32_t largest_hypercube = 24;

TopologyParts build_hypercube(const Settings& settings, std::uint64_t /*seed*/) {
  const std::vector<std::uint32_t> sizes(settings.integer("n", 1, largest_hypercube), 2);
  return build_grid("hypercube", {Grid::Kind::hyperx, sizes}, count_setting(settings, "p"));
}

std::vector<std::string> fitting_hypercubes(const Budget& budget) {
  std::vector<std::string> specs;
  for (std::uint32_t n = 1; n <= largest_hypercube && (1U << n) / 2 < budget.terminals; ++n) {
    const std::uint64_t p = divided_up(budget.terminals, 1U << n);
    if (n + p <= budget.radix) specs.push_back(fmt::format("hypercube:n={},p={}", n, p));
  }
  return specs;
}

}  // namespace

Family torus_family() {
  Family torus = grid_family("torus", Grid::Kind::torus, "a ring in each dimension",
                             {"torus:8x8", "torus:4x3x2,p=2", "torus:5x5,directed=true", "torus:3x6,twist=true"});
  torus.parameters.push_back({"directed", "BOOL", "keep only +1 channels", "false"});
  torus.parameters.push_back(
      {"twist", "BOOL", "with sizes k and 2k, wrap the short dimensions half-way round the long ones", "false"});
  return torus;
}

Family mesh_family() {
  return grid_family("mesh", Grid::Kind::mesh, "a line in each dimension", {"mesh:8x8", "mesh:4x3x2,p=2"});
}

Family hyperx_family() {
  return grid_family("hyperx", Grid::Kind::hyperx, "a clique in each dimension (the flattened butterfly)",
                     {"hyperx:4x4,p=4", "hyperx:5x3x2"});
}

Family hypercube_family() {
  return {
      .name = "hypercube",
      .summary = "2^n routers, joined where their numbers differ in one bit",
      .parameters = {{"n", "N", "dimensions"}, {"p", "N", "terminals per router", "1"}},
      .examples = {"hypercube:n=6"},
      .build = build_hypercube,
      .fitting = fitting_hypercubes,
  };
}

}  // namespace loadline::topology
