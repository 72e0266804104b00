#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/charts/charts.hpp"
#include "report/charts/scale.hpp"

namespace loadline::charts {
namespace {

using Style = Series::Style;

constexpr Frame plot_frame{.left = 78, .right = 600, .top = 38, .bottom = 350};
constexpr double legend_step = 18;
constexpr const char* neutral_colour = "#555";

/// Shapes differ as well as colours, so that a plot survives printing in grey.
void draw_mark(Svg& svg, double x, double y, std::size_t colour, std::string_view tooltip = {}) {
  static constexpr const char* outlines[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z",
                                             "m0-5l5 5l-5 5l-5-5z", "m0 5l4.5-8h-9z"};
  const std::string path = fmt::format("M{:.1f} {:.1f}{}", x, y, outlines[colour % std::size(outlines)]);
  svg.shape("path", {{"d", path}, {"fill", series_colour(colour)}}, tooltip);
}

Svg::Attributes stroke_of(const Series& series, std::size_t colour) {
  return {{"stroke", series.style == Style::front ? neutral_colour : series_colour(colour)},
          {"stroke-width", series.style == Style::front ? 1 : 1.8},
          {"stroke-dasharray", series.style == Style::curve ? "2 2.5" : "none"},
          {"fill", "none"}};
}

bool is_marked(const Series& series) { return series.style == Style::line || series.style == Style::dots; }
bool is_joined(const Series& series) { return series.style != Style::dots && series.style != Style::column; }

class Painter {
 public:
  Painter(Svg& svg, Scale x, Scale y) : svg_(svg), x_(std::move(x)), y_(std::move(y)) {}

  void draw_series(const Series& series, std::size_t colour) {
    std::vector<PlotPoint> points = series.points;
    std::erase_if(points, [&](const PlotPoint& point) { return !x_.holds(point.x) || !y_.allows(point.y); });
    if (is_joined(series) && !points.empty()) draw_line(series, points, colour);
    if (series.style == Style::column) draw_columns(points, colour);
    if (series.style == Style::front) draw_labels(points);
    if (!is_marked(series)) return;
    for (const PlotPoint& point : points) {
      if (y_.holds(point.y)) draw_point(point, point.label.empty() ? series.name : point.label, colour);
    }
  }

  void draw_limit(const MarkedLimit& limit) {
    if (!(limit.on_x ? x_ : y_).holds(limit.value)) return;
    const std::string colour = limit.colour ? series_colour(*limit.colour) : neutral_colour;
    const Svg::Attributes dashes{{"stroke", colour}, {"stroke-dasharray", "5 4"}, {"stroke-width", 1.3}};
    const std::string tooltip = fmt::format("{}: {:.4g}", limit.label, limit.value);
    if (limit.on_x) {
      const double x = x_.pixel(limit.value);
      svg_.line(x, plot_frame.top, x, plot_frame.bottom, dashes, tooltip);
      svg_.text(-plot_frame.top - 4, x - 4, limit.label,
                {{"text-anchor", "end"}, {"transform", "rotate(-90)"}, {"fill", colour}});
    } else {
      const double y = y_.pixel(limit.value);
      svg_.line(plot_frame.left, y, plot_frame.right, y, dashes, tooltip);
      svg_.text(plot_frame.right - 4, y - 4, limit.label, {{"text-anchor", "end"}, {"fill", colour}});
    }
  }

 private:
  /// Where the line between a point on the plot and one above it leaves the frame.
  double x_at_top(const PlotPoint& one, const PlotPoint& other) const {
    return std::lerp(x_.pixel(one.x), x_.pixel(other.x), y_.share_to_end(one.y, other.y));
  }

  void draw_line(const Series& series, const std::vector<PlotPoint>& points, std::size_t colour) {
    std::string path;
    const auto add = [&](char command, double x, double y) { path += fmt::format("{}{:.1f} {:.1f}", command, x, y); };
    for (std::size_t index = 0; index < points.size(); ++index) {
      const PlotPoint& point = points[index];
      const PlotPoint& before = points[index > 0 ? index - 1 : 0];
      const bool inside = y_.holds(point.y);
      if (inside != y_.holds(before.y)) add(inside ? 'M' : 'L', x_at_top(before, point), plot_frame.top);
      if (!inside) continue;
      if (!path.empty() && series.style == Style::front) path += fmt::format("H{:.1f}", x_.pixel(point.x));
      add(path.empty() ? 'M' : 'L', x_.pixel(point.x), y_.pixel(point.y));
    }
    Svg::Attributes attributes = stroke_of(series, colour);
    attributes.emplace_back("d", path);
    svg_.shape("path", attributes, series.name);
  }

  void draw_point(const PlotPoint& point, const std::string& name, std::size_t colour) {
    const double x = x_.pixel(point.x);
    if (point.spread && point.spread->high > point.spread->low) {
      const std::string whisker = fmt::format("M{:.1f} {:.1f}h6h-3V{:.1f}h-3h6", x - 3, y_.pixel(point.spread->low),
                                              y_.pixel(point.spread->high));
      svg_.shape("path", {{"d", whisker}, {"stroke", series_colour(colour)}, {"fill", "none"}});
    }
    draw_mark(svg_, x, y_.pixel(point.y), colour, fmt::format("{} ({:.5g}, {:.5g})", name, point.x, point.y));
  }

  void draw_columns(const std::vector<PlotPoint>& points, std::size_t colour) {
    const double width = points.size() > 1 ? x_.pixel(points[1].x) - x_.pixel(points[0].x) : 20;
    for (const PlotPoint& point : points) {
      if (point.y <= 0) continue;
      svg_.shape("rect",
                 {{"x", x_.pixel(point.x) - width / 2},
                  {"y", y_.pixel(point.y)},
                  {"width", std::max(1.0, width - 1)},
                  {"height", plot_frame.bottom - y_.pixel(point.y)},
                  {"fill", series_colour(colour)}},
                 point.label);
    }
  }

  /// Above a rising front there are no points, so the labels go there, each clear of the one before.
  void draw_labels(const std::vector<PlotPoint>& points) {
    double ceiling = plot_frame.bottom;
    for (const PlotPoint& point : points) {
      const std::string label = shortened(point.label);
      ceiling = std::min(y_.pixel(point.y) - 7, ceiling - 12);
      const double end = std::max(x_.pixel(point.x) - 3, plot_frame.left + 0.85 * text_width(label));
      if (ceiling > plot_frame.top - 8) svg_.text(end, ceiling, label, {{"text-anchor", "end"}, {"font-size", 10.5}});
    }
  }

  Svg& svg_;
  Scale x_;
  Scale y_;
};

std::vector<double> values_on(const Plot& plot, bool on_x) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      values.push_back(on_x ? point.x : point.y);
      if (!on_x && point.spread) values.insert(values.end(), {point.spread->low, point.spread->high});
    }
    if (on_x && series.style == Style::column && series.points.size() > 1) {
      const double half = (series.points[1].x - series.points[0].x) / 2;
      values.insert(values.end(), {series.points.front().x - half, series.points.back().x + half});
    }
  }
  for (const MarkedLimit& limit : plot.limits) {
    if (limit.on_x == on_x) values.push_back(limit.value);
  }
  return values;
}

void draw_legend_entry(Svg& svg, const Series& series, std::size_t colour, double y) {
  const double x = plot_frame.right + 22;
  if (is_joined(series)) svg.line(x, y, x + 22, y, stroke_of(series, colour));
  if (is_marked(series) || series.style == Style::column) draw_mark(svg, x + 11, y, colour);
  svg.text(x + 28, y + 4, shortened(series.name));
}

}  // namespace

Figure draw_plot(const Plot& plot) {
  double width = std::max(plot_frame.right + 30, 1.15 * text_width(plot.title) + 24);
  double legend_bottom = plot_frame.top;
  for (const Series& series : plot.series) {
    if (series.name.empty()) continue;
    width = std::max(width, plot_frame.right + 62 + text_width(shortened(series.name)));
    legend_bottom += legend_step;
  }
  Svg svg(width, std::max(plot_frame.bottom + 48, legend_bottom + 8), plot.title);
  const Scale x(plot.x, values_on(plot, true), plot_frame.left, plot_frame.right);
  const Scale y(plot.y, values_on(plot, false), plot_frame.bottom, plot_frame.top);
  draw_y_axis(svg, plot_frame, y, plot.y.label);
  draw_title_and_x_axis(svg, plot_frame, plot.title, x, plot.x.label);

  Painter painter(svg, x, y);
  double legend_y = plot_frame.top + 6;
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const Series& series = plot.series[index];
    painter.draw_series(series, series.colour.value_or(index));
    if (series.name.empty()) continue;
    draw_legend_entry(svg, series, series.colour.value_or(index), legend_y);
    legend_y += legend_step;
  }
  for (const MarkedLimit& limit : plot.limits) painter.draw_limit(limit);
  return {plot.title, std::move(svg).finish()};
}

Figure draw_histogram(const std::string& title, const std::string& axis_label, const std::string& counted,
                      std::span<const double> values, std::size_t bins, std::vector<MarkedLimit> limits) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  Series columns{.style = Style::column};
  if (!finite.empty()) {
    const auto [least, most] = std::ranges::minmax(finite);
    const double range = most - least > 1e-6 * std::abs(most) ? most - least : std::max(std::abs(most), 1.0);
    const double step = round_step(range / std::max<double>(bins, 1));
    const double first = std::floor(least / step + 1e-9) * step;
    const auto bin_of = [&](double value) {
      return static_cast<std::size_t>(std::max(0.0, (value - first) / step + 1e-9));
    };
    columns.points.resize(std::max<std::size_t>(bin_of(most) + 1, 2));
    for (const double value : finite) ++columns.points[bin_of(value)].y;
    for (std::size_t bin = 0; bin < columns.points.size(); ++bin) {
      PlotPoint& point = columns.points[bin];
      point.x = first + (bin + 0.5) * step;
      point.label = fmt::format("{:.5g} to {:.5g}: {}", first + bin * step, first + (bin + 1) * step, point.y);
    }
  }
  return draw_plot({title, {.label = axis_label, .from_zero = false}, {counted}, {columns}, std::move(limits)});
}

}  // namespace loadline::charts
