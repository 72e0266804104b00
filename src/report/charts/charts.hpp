#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/charts/svg.hpp"

// Values that are not finite, or not positive on a logarithmic axis, are left out of every chart.
namespace loadline::charts {

struct Axis {
  std::string label;  ///< With its unit, such as "Latency (cycles)".
  bool log = false;
  bool from_zero = true;       ///< For a linear axis.
  std::optional<double> most;  ///< What lies beyond is cut off, such as the latency of a saturated network.
};

/// The range around a value, drawn as a whisker.
struct Spread {
  double low = 0;
  double high = 0;
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::optional<Spread> spread;  ///< Of y.
  std::string label;             ///< Shown on hover.
};

struct Series {
  enum class Style {
    line,    ///< Marked points, joined in their order.
    curve,   ///< A dotted line with no marks, for a model.
    dots,    ///< Marked points alone.
    front,   ///< A grey staircase through points in ascending x, with each point's label written beside it.
    column,  ///< Touching columns, centred on evenly spaced x.
  };
  std::string name;  ///< Empty leaves it out of the legend.
  std::vector<PlotPoint> points;
  Style style = Style::line;
  std::optional<std::size_t> colour;  ///< For `series_colour`; by default its place among the series.
};

/// A dashed line across a plot, such as the LP's limit.
struct MarkedLimit {
  std::string label;
  double value = 0;
  bool on_x = true;                   ///< Whether `value` is an x, which makes the line upright.
  std::optional<std::size_t> colour;  ///< For `series_colour`; grey by default.
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<MarkedLimit> limits;
};

/// Lines, scatter plots and fronts.
Figure draw_plot(const Plot& plot);

/// How many of `values` fall in each of about `bins` equal ranges. `counted` labels the y axis, as in "Channels".
Figure draw_histogram(const std::string& title, const std::string& axis_label, const std::string& counted,
                      std::span<const double> values, std::size_t bins = 20, std::vector<MarkedLimit> limits = {});

struct Bar {
  std::string group;   ///< Bars of one group stand together, beside this name.
  std::string series;  ///< Bars of one series share a colour. May be empty.
  double value = 0;
  std::optional<Spread> spread;
};

/// Horizontal bars from zero, which leave room for long names. Groups and series keep their order of appearance.
Figure draw_bars(const std::string& title, const std::string& axis_label, std::span<const Bar> bars);

}  // namespace loadline::charts
