#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "report/pictures/layout.hpp"

namespace loadline::pictures {
namespace {

std::size_t lines_in(const Neighbours& neighbours) {
  std::size_t ends = 0;
  for (const auto& others : neighbours) ends += others.size();
  return ends / 2;
}

/// Gives each router to the nearest of `count` centres, each as far as can be from those before it.
std::vector<DotId> nearest_centres(const Neighbours& neighbours, std::uint32_t count) {
  std::vector<DotId> dot_of(neighbours.size(), count - 1);
  topology::BreadthFirst search(neighbours.size());
  const auto next = [&](RouterId router) { return std::span(neighbours[router]); };
  for (DotId dot = 0; dot < count; ++dot) {
    const RouterId centre = std::ranges::max_element(search.hops) - search.hops.begin();
    for (const RouterId router : search.extend({&centre, 1}, next)) dot_of[router] = dot;
  }
  return dot_of;
}

/// Places whose distances follow the hops between vertices, by stress majorization from a seeded start.
std::vector<Point> stress_places(const Neighbours& neighbours) {
  const std::uint32_t count = neighbours.size();
  std::vector<std::vector<std::uint32_t>> hops;
  std::uint32_t longest = 1;
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    for (const std::uint32_t far : hops.emplace_back(hops_from(neighbours, {vertex}))) {
      if (far != unreached) longest = std::max(longest, far);
    }
  }
  for (auto& row : hops) std::ranges::replace(row, unreached, longest + 1);

  Random random(1);
  std::vector<Point> places(count);
  for (Point& place : places) place = {longest * random.unit(), longest * random.unit()};
  constexpr int rounds = 160;
  for (int round = 0; round < rounds; ++round) {
    // Equal weights unfold the whole; weights that favour near pairs then space the neighbours evenly.
    const bool unfolding = round < rounds / 2;
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
      Point sum;
      double weights = 0;
      for (std::uint32_t other = 0; other < count; ++other) {
        if (other == vertex) continue;
        const double far = hops[vertex][other];
        const double weight = unfolding ? 1 : 1 / (far * far);
        sum = sum + weight * (places[other] + far * unit(places[vertex] - places[other]));
        weights += weight;
      }
      places[vertex] = 1 / weights * sum;
    }
  }
  return places;
}

/// Turns the places so that they spread most from left to right.
void lay_flat(std::vector<Point>& places) {
  const Point mean = 1.0 / places.size() * std::accumulate(places.begin(), places.end(), Point{});
  Point doubled;
  for (Point& place : places) {
    place = place - mean;
    doubled = doubled + Point{place.x * place.x - place.y * place.y, 2 * place.x * place.y};
  }
  const double angle = std::atan2(doubled.y, doubled.x) / 2;
  const Point axis{std::cos(angle), -std::sin(angle)};
  for (Point& place : places) place = place.x * axis + place.y * right_of(axis);
}

Layout spread_linked(const Neighbours& neighbours) {
  std::vector<Point> places = stress_places(neighbours);
  lay_flat(places);
  const auto [left, right] = std::ranges::minmax(places, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(places, {}, &Point::y);
  const double scale =
      std::min({160.0, (sheet_width - 120) / (right.x - left.x), 620 / std::max(bottom.y - top.y, 1.0)});
  const Point middle{(left.x + right.x) / 2, (top.y + bottom.y) / 2};
  Layout layout{.height = scale * (bottom.y - top.y) + 80};
  for (Point& place : places) place = Point{sheet_width / 2, layout.height / 2} + scale * (place - middle);
  const double radius = std::clamp(std::min(0.16 * scale, 75 / std::sqrt(places.size())), 2.5, 12.0);
  layout.views.push_back({.dots = std::move(places), .radius = radius});
  layout.caption = "Distances in the picture follow hops in the network.";
  return layout;
}

/// Vertices with no link stand in rows below the others, which they would otherwise crowd into the middle.
Layout spread_out(const Neighbours& neighbours) {
  std::vector<std::uint32_t> rank(neighbours.size());
  Neighbours linked;
  for (std::size_t vertex = 0; vertex < neighbours.size(); ++vertex) {
    rank[vertex] = linked.size();
    if (!neighbours[vertex].empty()) linked.push_back(neighbours[vertex]);
  }
  for (auto& others : linked) {
    for (std::uint32_t& other : others) other = rank[other];
  }
  Layout layout = spread_linked(linked);
  View& view = layout.views[0];
  const double step = 3 * view.radius;
  constexpr double last_x = sheet_width - 40;
  double x = last_x;
  std::vector<Point> dots;
  for (std::size_t vertex = 0; vertex < neighbours.size(); ++vertex) {
    if (neighbours[vertex].empty()) x += step;
    if (x > last_x) {
      x = 40;
      layout.height += step;
    }
    view.dot_of.push_back(vertex);
    dots.push_back(neighbours[vertex].empty() ? Point{x, layout.height - step} : view.dots[rank[vertex]]);
  }
  view.dots = std::move(dots);
  if (linked.size() < neighbours.size()) layout.caption += " Routers with no link stand at the bottom.";
  return layout;
}

}  // namespace

Layout free_layout(const Topology& topology) {
  constexpr std::uint32_t most_spread = 300;
  const auto is_sparse = [](const Neighbours& graph) {
    return lines_in(graph) > 0 && graph.size() <= most_spread && lines_in(graph) <= 3.2 * graph.size();
  };
  const Neighbours routers = neighbours_of(topology);
  const bool is_small = routers.size() <= 100 && lines_in(routers) <= 600;
  // Past two links a router, a small graph seldom lies flat.
  if (is_sparse(routers) && (!is_small || lines_in(routers) < 2 * routers.size())) return spread_out(routers);
  const Ring each_router{consecutive_groups(routers.size(), 1), "router"};
  if (is_small) return circle_layout(each_router, routers.size());
  const std::vector<DotId> dot_of = nearest_centres(routers, std::min<std::uint32_t>(routers.size(), most_spread) / 2);
  const Neighbours clusters = neighbours_of(topology, dot_of);
  if (!is_sparse(clusters)) return circle_layout(each_router, 32);
  Layout layout = spread_out(clusters);
  layout.views[0].dot_of = dot_of;
  layout.caption +=
      fmt::format(" Each of the {} dots is a cluster of routers that are near each other.", clusters.size());
  return layout;
}

}  // namespace loadline::pictures
