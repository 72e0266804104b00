#include <fmt/core.h>

#include <algorithm>

#include "report/pictures/layout.hpp"

namespace loadline::pictures {
namespace {

/// A dimension with more than one router.
struct Dimension {
  std::uint32_t index = 0;
  std::uint32_t size = 1;
  std::uint32_t stride = 1;
  std::uint32_t merged = 1;  ///< Consecutive routers that share a dot.

  std::uint32_t dots() const { return pieces_of(size, merged); }
  std::uint32_t place(RouterId router) const { return router / stride % size / merged; }
  std::string name() const {
    return fmt::format("dimension {}{}", index, merged > 1 ? fmt::format(", in blocks of {}", merged) : "");
  }
  Dimension with_at_most(std::uint32_t most) const { return {index, size, stride, merge_size(size, most)}; }
};

class GridPlanner {
 public:
  explicit GridPlanner(const Grid& grid)
      : grid_(grid),
        is_hyperx_(grid.kind == Grid::Kind::hyperx && std::ranges::max(grid.sizes) > 2),
        wraps_(grid.kind == Grid::Kind::torus || grid.kind == Grid::Kind::directed_torus) {
    for (std::uint32_t index = 0; index < grid.sizes.size(); ++index) {
      if (grid.sizes[index] > 1) dimensions_.push_back({index, grid.sizes[index], routers_});
      routers_ *= grid.sizes[index];
    }
    if (dimensions_.empty()) dimensions_.emplace_back();
  }

  Layout plan() && {
    const std::uint32_t longest = std::ranges::max(grid_.sizes);
    const std::size_t count = dimensions_.size();
    if (count == 1 && !wraps_ && !is_hyperx_ && routers_ <= 24) {
      add_line();
    } else if (count == 1) {
      return circle_layout({consecutive_groups(routers_, 1), "router"}, is_hyperx_ ? 36 : 128);
    } else if (count == 2 && (!is_hyperx_ || longest <= 8)) {
      add_planes({{0, 1}});
    } else if (count >= 3 && count <= 5 && longest <= 4 && routers_ <= (count == 3 && !is_hyperx_ ? 64 : 36)) {
      add_solid();
    } else if (is_hyperx_) {
      add_circles();
    } else {
      std::vector<std::pair<std::size_t, std::size_t>> pairs;
      for (std::size_t first = 0; first < count; first += 2) pairs.emplace_back(first, first + 1);
      if (count % 2 == 1) pairs.back() = {0, count - 1};
      add_planes(pairs);
    }
    if (!layout_.views[0].stubs.empty()) {
      layout_.caption += " A link that wraps round leaves at one edge and comes back at the other.";
    }
    return std::move(layout_);
  }

 private:
  /// A view in which each of `shown` runs along its step, and the other dimensions are folded away.
  View& add_lattice(std::span<const Dimension> shown, std::span<const Point> steps, Point origin) {
    View& view = layout_.views.emplace_back();
    view.dots = {origin};
    view.dot_of.resize(routers_);
    if (wraps_) view.stubs.resize(grid_.sizes.size());
    double nearest = 1e9;
    for (std::size_t axis = 0; axis < shown.size(); ++axis) {
      const std::uint32_t stride = view.dots.size();
      for (DotId dot = stride; dot < stride * shown[axis].dots(); ++dot) {
        view.dots.push_back(view.dots[dot - stride] + steps[axis]);
      }
      for (RouterId router = 0; router < routers_; ++router) view.dot_of[router] += stride * shown[axis].place(router);
      if (wraps_) view.stubs[shown[axis].index] = std::min(0.7 * length(steps[axis]), 44.0) * unit(steps[axis]);
      nearest = std::min(nearest, length(steps[axis]));
    }
    view.radius = std::min(13.0, nearest * (nearest >= 40 ? 0.22 : 0.16));
    if (is_hyperx_) {
      view.bow = [dots = view.dots, steps = std::vector(steps.begin(), steps.end())](DotId a, DotId b) {
        const Point way = dots[std::max(a, b)] - dots[std::min(a, b)];
        const Point step = std::ranges::min(steps, {}, [&](Point own) { return length(unit(own) - unit(way)); });
        const double skipped = length(way) / length(step) - 1;
        return (skipped < 0.5 ? 0 : -std::min(length(step), 110.0) * 0.25 * std::pow(skipped, 0.55)) *
               right_of(unit(way));
      };
    }
    return view;
  }

  void add_coordinates(const Dimension& dimension, Point first, Point step) {
    for (std::uint32_t dot = 0; dot < dimension.dots(); dot += stride_for(34, length(step))) {
      layout_.labels.push_back({first + dot * step, std::to_string(dot * dimension.merged)});
    }
  }

  void add_line() {
    const double step = std::min(110.0, (sheet_width - 40) / routers_);
    add_lattice(dimensions_, std::vector<Point>{{step, 0}}, {(sheet_width - step * (routers_ - 1)) / 2, 40});
    layout_.height = 80;
    layout_.caption = "The routers stand in a row.";
  }

  void add_planes(const std::vector<std::pair<std::size_t, std::size_t>>& pairs) {
    const std::size_t columns = std::min<std::size_t>(pairs.size(), pairs.size() > 4 ? 3 : 2);
    const double room = (sheet_width - 20) / columns;
    double top = 0;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      // Merged dots are coloured one by one, so fewer of them keep the file small.
      const auto fitted = [&](const Dimension& whole) {
        return whole.with_at_most((whole.size <= 64 / columns ? 64 : 32) / columns);
      };
      const Dimension across = fitted(dimensions_[pairs[index].first]);
      const Dimension down = fitted(dimensions_[pairs[index].second]);
      const double step = std::min(120.0, std::min(room - 64, 640.0) / (std::max(across.dots(), down.dots()) + 0.4));
      const double margin = is_hyperx_ ? 0.7 * step : wraps_ ? std::min(0.7 * step, 44.0) : 18;
      const Point size{step * (across.dots() - 1), step * (down.dots() - 1)};
      if (index % columns == 0) top = layout_.height;
      const Point origin{26 + (index % columns + 0.5) * room - size.x / 2, top + 42 + margin};
      add_lattice(std::vector{across, down}, std::vector<Point>{{step, 0}, {0, step}}, origin);
      layout_.labels.push_back({{origin.x + size.x / 2, top + 12}, across.name()});
      layout_.labels.push_back({{origin.x - margin - 34, origin.y + size.y / 2}, down.name(), true});
      add_coordinates(across, origin - Point{0, margin + 11}, {step, 0});
      add_coordinates(down, origin - Point{margin + 14, 0}, {0, step});
      layout_.height = std::max(layout_.height, origin.y + size.y + margin + 10);
    }
    layout_.caption = pairs.size() == 1 ? "The routers stand on their grid, with router 0 at the top left."
                                        : "Each panel shows two dimensions, with the others folded into its dots.";
  }

  /// Three dimensions in oblique projection, and copies of that for a fourth and a fifth.
  void add_solid() {
    const double depth = dimensions_[2].size - (is_hyperx_ ? 0.5 : 0);
    std::vector<Point> steps{{1, 0}, {0, 1}, {0.88 / depth, 0.64 / depth}};
    const auto extent = [&] {
      Point sum;
      for (std::size_t axis = 0; axis < steps.size(); ++axis) sum = sum + (dimensions_[axis].size - 1) * steps[axis];
      return sum;
    };
    const Point cube = extent();
    if (dimensions_.size() > 3) steps.push_back({cube.x + 0.7, 0.22});
    if (dimensions_.size() > 4) steps.push_back({0.2, cube.y + 0.8});
    const double scale = std::min({220.0, (sheet_width - 130) / extent().x, 640 / extent().y});
    for (Point& step : steps) step = scale * step;
    add_lattice(dimensions_, steps, {(sheet_width - extent().x) / 2, 56});
    layout_.height = extent().y + 112;
    layout_.caption = fmt::format("Dimension {} runs to the right, {} down and {} diagonally{}.", dimensions_[0].index,
                                  dimensions_[1].index, dimensions_[2].index,
                                  dimensions_.size() > 3 ? "; the others join copies of that block" : "");
  }

  void add_circles() {
    const std::size_t count = dimensions_.size();
    const std::size_t columns = std::min<std::size_t>(count, count == 3 || count > 4 ? 3 : 2);
    const double room = (sheet_width - 20) / columns;
    for (std::size_t index = 0; index < count; ++index) {
      const Dimension& whole = dimensions_[index];
      Ring ring{Groups(whole.size)};
      for (RouterId router = 0; router < routers_; ++router) ring.groups[whole.place(router)].push_back(router);
      const Dimension shown = whole.with_at_most(18);
      const double radius = std::min(room / 2 - 40, 70.0 + 11 * shown.dots());
      const std::size_t row = index / columns;
      const Point centre{10 + (index % columns + 0.5) * room, (row + 0.5) * (room + 20) + 10};
      add_circle(layout_, ring, 18, centre, radius);
      layout_.labels.push_back({{centre.x, centre.y - radius - 44}, shown.name()});
      layout_.height = std::max(layout_.height, centre.y + radius + 34);
    }
    layout_.caption = "Each circle is one dimension, clockwise from the top, with the others folded into its dots.";
  }

  const Grid& grid_;
  bool is_hyperx_;  ///< A hypercube is drawn as the mesh that it also is.
  bool wraps_;
  RouterId routers_ = 1;
  std::vector<Dimension> dimensions_;
  Layout layout_;
};

}  // namespace

Layout grid_layout(const Grid& grid) { return GridPlanner(grid).plan(); }

}  // namespace loadline::pictures
