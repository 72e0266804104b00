#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/charts/charts.hpp"
#include "report/charts/scale.hpp"

namespace loadline::charts {
namespace {

constexpr double bar_height = 15;
constexpr double group_gap = 10;

std::vector<std::string> distinct_names(std::span<const Bar> bars, std::string Bar::*member) {
  std::vector<std::string> names;
  for (const Bar& bar : bars) {
    if (std::ranges::find(names, bar.*member) == names.end()) names.push_back(bar.*member);
  }
  return names;
}

double widest_label(const std::vector<std::string>& names) {
  double width = 0;
  for (const std::string& name : names) width = std::max(width, text_width(shortened(name)));
  return width;
}

double bar_end(const Bar& bar) { return bar.spread ? std::max(bar.spread->high, bar.value) : bar.value; }

void draw_bar(Svg& svg, const Scale& scale, const Bar& bar, double top, const std::string& colour) {
  const auto [left, right] = std::minmax({scale.pixel(0), scale.pixel(bar.value)});
  svg.shape("rect", {{"x", left}, {"y", top}, {"width", right - left}, {"height", bar_height - 2}, {"fill", colour}},
            fmt::format("{} {}: {:.5g}", bar.group, bar.series, bar.value));
  if (bar.spread && bar.spread->high > bar.spread->low) {
    const std::string whisker = fmt::format("M{:.1f} {:.1f}v7v-3.5H{:.1f}v-3.5v7", scale.pixel(bar.spread->low),
                                            top + 3, scale.pixel(bar.spread->high));
    svg.shape("path", {{"d", whisker}, {"stroke", colour == "#000000" ? "#999" : "#000"}, {"fill", "none"}},
              fmt::format("{:.5g} to {:.5g}", bar.spread->low, bar.spread->high));
  }
  svg.text(std::max(right, scale.pixel(bar_end(bar))) + 4, top + 10.5,
           fmt::format(fmt::runtime(std::abs(bar.value) < 999 ? "{:.3g}" : "{:.0f}"), bar.value),
           {{"font-size", 10.5}});
}

}  // namespace

Figure draw_bars(const std::string& title, const std::string& axis_label, std::span<const Bar> bars) {
  std::vector<Bar> shown(bars.begin(), bars.end());
  std::erase_if(shown, [](const Bar& bar) { return !std::isfinite(bar.value); });
  const auto groups = distinct_names(shown, &Bar::group);
  const auto series = distinct_names(shown, &Bar::series);
  std::vector<double> ends;
  for (const Bar& bar : shown) ends.insert(ends.end(), {bar.value, bar_end(bar)});

  Frame frame{.left = widest_label(groups) + 22, .top = 36};
  frame.right = frame.left + 420;
  frame.bottom = frame.top + shown.size() * bar_height + groups.size() * group_gap;
  const double legend_left = frame.right + 50;
  Svg svg(std::max(legend_left + 26 + widest_label(series), 1.15 * text_width(title) + 24), frame.bottom + 48, title);
  const Scale scale({}, ends, frame.left, frame.right);
  draw_title_and_x_axis(svg, frame, title, scale, axis_label);

  double top = frame.top + group_gap / 2;
  for (const std::string& group : groups) {
    const double group_top = top;
    for (const Bar& bar : shown) {
      if (bar.group != group) continue;
      draw_bar(svg, scale, bar, top, series_colour(std::ranges::find(series, bar.series) - series.begin()));
      top += bar_height;
    }
    svg.text(frame.left - 8, (group_top + top) / 2 + 3, shortened(group), {{"text-anchor", "end"}});
    top += group_gap;
  }
  for (std::size_t index = 0; index < series.size(); ++index) {
    if (series[index].empty()) continue;
    const double y = frame.top + group_gap / 2 + index * bar_height;
    svg.shape("rect", {{"x", legend_left}, {"y", y}, {"width", 12}, {"height", 12}, {"fill", series_colour(index)}});
    svg.text(legend_left + 18, y + 10, shortened(series[index]));
  }
  return {title, std::move(svg).finish()};
}

}  // namespace loadline::charts
