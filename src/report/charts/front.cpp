#include "report/charts/front.hpp"

#include <algorithm>
#include <cmath>

namespace loadline::charts {

Figure draw_front(const std::string& title, const Axis& x, const Axis& y, std::span<const Contender> contenders) {
  Plot plot{title, x, y};
  plot.x.from_zero = false;
  std::vector<PlotPoint> points;
  for (const auto& [kind, point, is_beaten] : contenders) {
    if (std::isfinite(point.x + point.y) && is_beaten != true) points.push_back(point);
  }
  std::ranges::stable_sort(points, {}, [](const PlotPoint& point) { return std::pair(point.x, -point.y); });
  Series front{"Pareto front", {}, Series::Style::front};
  for (const PlotPoint& point : points) {
    if (front.points.empty() || point.y > front.points.back().y * (1 + 1e-9)) front.points.push_back(point);
  }
  for (const Contender& each : contenders) {
    const auto ties = [&](const PlotPoint& best) {
      return best.x == each.point.x && best.y <= each.point.y * (1 + 1e-9);
    };
    plot.series_named(each.kind, Series::Style::dots).points.emplace_back(each.point).is_pale =
        each.is_beaten.value_or(std::ranges::none_of(front.points, ties));
  }
  plot.series.push_back(std::move(front));
  return captioned(draw_plot(plot), front_caption);
}

}  // namespace loadline::charts
