#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/charts/scale.hpp"

namespace loadline::charts {

Figure draw_histogram(const std::string& title, const std::string& axis_label, const std::string& counted,
                      std::span<const double> values, std::size_t bins, std::vector<MarkedLimit> limits) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  Plot plot{title, {.label = axis_label, .from_zero = false}, {counted}, {}, std::move(limits)};
  Series& columns = plot.series_named("", Series::Style::column);
  if (!finite.empty()) {
    const auto [least, most] = std::ranges::minmax(finite);
    const double range = most - least > 1e-6 * std::abs(most) ? most - least : std::max(std::abs(most), 1.0);
    const double step = round_step(range / std::max<double>(bins, 1));
    const double first = std::floor(least / step + 1e-9) * step;
    const auto bin_of = [&](double value) {
      return static_cast<std::size_t>(std::max(0.0, (value - first) / step + 1e-9));
    };
    columns.points.resize(std::max<std::size_t>(bin_of(most) + 1, 2));
    plot.x.range = {first, first + step * columns.points.size()};
    for (const double value : finite) ++columns.points[bin_of(value)].y;
    for (std::size_t bin = 0; bin < columns.points.size(); ++bin) {
      PlotPoint& point = columns.points[bin];
      point.x = first + (bin + 0.5) * step;
      point.label = fmt::format("{:.5g} to {:.5g}: {}", first + bin * step, first + (bin + 1) * step, point.y);
    }
  }
  return captioned(draw_plot(plot),
                   fmt::format("How many of the {} {} fall in each range.", finite.size(), lower_case(counted)));
}

}  // namespace loadline::charts
