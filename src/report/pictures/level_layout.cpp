#include <fmt/core.h>

#include <algorithm>

#include "report/pictures/layout.hpp"

namespace loadline::pictures {
namespace {

/// Moves each router towards the mean place of its neighbours in the row before, sweeping down and then up.
void untangle(Groups& rows, const Neighbours& neighbours) {
  std::vector<double> place(neighbours.size());
  std::vector<std::size_t> row_of(neighbours.size(), rows.size());
  const auto settle = [&](std::size_t row) {
    for (std::size_t at = 0; at < rows[row].size(); ++at) {
      place[rows[row][at]] = (at + 0.5) / rows[row].size();
      row_of[rows[row][at]] = row;
    }
  };
  const auto follow = [&](std::size_t row, std::size_t guide) {
    for (const RouterId router : rows[row]) {
      double sum = 0;
      double count = 0;
      for (const RouterId other : neighbours[router]) {
        if (row_of[other] != guide) continue;
        sum += place[other];
        ++count;
      }
      if (count > 0) place[router] = sum / count;
    }
    std::ranges::stable_sort(rows[row], {}, [&](RouterId router) { return place[router]; });
    settle(row);
  };
  for (std::size_t row = 0; row < rows.size(); ++row) settle(row);
  for (int sweep = 0; sweep < 3; ++sweep) {
    for (std::size_t row = rows.size() - 1; row > 0; --row) follow(row - 1, row);
    for (std::size_t row = 1; row < rows.size(); ++row) follow(row, row - 1);
  }
}

Groups singly(std::span<const RouterId> routers) {
  Groups groups;
  for (const RouterId router : routers) groups.push_back({router});
  return groups;
}

/// The bow that keeps a line farthest from the other dots, so that it does not seem to visit one.
Point clearest_bow(std::span<const Point> dots, DotId from, DotId to) {
  const Point way = dots[to] - dots[from];
  const Point side = right_of(unit(way));
  const auto clearance = [&](double offset) {
    double least = 30;
    for (DotId other = 0; other < dots.size(); ++other) {
      const Point apart = dots[other] - dots[from];
      const double along = (apart.x * way.x + apart.y * way.y) / (length(way) * length(way));
      if (other == to || along <= 0 || along >= 1) continue;
      least = std::min(least, length(apart - along * way - 4 * along * (1 - along) * offset * side));
    }
    return least;
  };
  return std::ranges::max({0.0, -12.0, 12.0, -24.0, 24.0, -36.0, 36.0, -48.0, 48.0, -60.0, 60.0}, {}, clearance) * side;
}

}  // namespace

std::uint32_t add_row(Layout& layout, const Groups& groups, std::uint32_t most, double y, const std::string& name) {
  constexpr double left = 44;
  constexpr double room = sheet_width - left - 16;
  View& view = layout.views[0];
  layout.labels.push_back({{22, y}, name, true});
  return add_dots(view, groups, most, [&](DotId dot, double dots) {
    view.radius = std::min(view.radius, 0.32 * room / dots);
    return Point{left + room * (dot + 0.5) / dots, y};
  });
}

Layout level_layout(const Topology& topology, std::span<const std::uint32_t> levels) {
  Groups rows = groups_by(levels);
  if (topology.parts().family == "file") untangle(rows, neighbours_of(topology));
  const std::uint32_t most = topology.channels().size() <= 1200 ? 64 : 24;
  const double rise = std::clamp(540.0 / rows.size(), 70.0, 240.0);
  Layout layout{.height = rise * (rows.size() - 1) + 90, .views = {{.radius = 13}}};
  View& view = layout.views[0];
  view.dot_of.resize(topology.routers());
  std::string merging;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::uint32_t level = levels[rows[row][0]];
    const auto merged =
        add_row(layout, singly(rows[row]), most, layout.height - 45 - rise * row, fmt::format("level {}", level));
    if (merged > 1)
      merging += fmt::format("{} {} on level {}", merging.empty() ? " Routers in a dot:" : ",", merged, level);
  }
  view.bow = [dots = view.dots](DotId a, DotId b) {
    return Point{0, dots[a].y == dots[b].y ? -std::min(36.0, 0.25 * length(dots[a] - dots[b])) : 0};
  };
  layout.caption =
      "The routers stand in levels, with the leaves at the bottom." + merging + (merging.empty() ? "" : ".");
  return layout;
}

Layout step_layout(const Topology& topology, std::span<const std::uint32_t> steps) {
  Groups columns = groups_by(steps);
  untangle(columns, neighbours_of(topology));
  const std::size_t tallest = std::ranges::max(columns, {}, &std::vector<RouterId>::size).size();
  const double across = std::min(170.0, (sheet_width - 30) / columns.size());
  const double down = std::min(80.0, 620.0 / tallest);
  Layout layout{.height = down * tallest + 70, .views = {{.radius = std::min({15.0, 0.26 * across, 0.42 * down})}}};
  View& view = layout.views[0];
  view.dot_of.resize(topology.routers(), no_dot);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const double x = sheet_width / 2 + across * (column - (columns.size() - 1) / 2.0);
    add_dots(view, singly(columns[column]), tallest, [&](DotId dot, double dots) {
      return Point{x, layout.height / 2 + down * (dot - (dots - 1) / 2)};
    });
  }
  view.bow = [across, dots = view.dots](DotId a, DotId b) {
    const bool is_next = std::abs(std::abs(dots[a].x - dots[b].x) - across) < 1;
    return is_next ? Point{} : clearest_bow(dots, std::min(a, b), std::max(a, b));
  };
  layout.caption = "Only the routers that the flow visits are drawn, in columns by their hops from the source.";
  return layout;
}

}  // namespace loadline::pictures
