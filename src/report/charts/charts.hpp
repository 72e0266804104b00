#pragma once

#include "report/charts/figure.hpp"

// Values that are not finite, or not positive on a logarithmic axis, are left out of every chart.
namespace loadline::charts {

/// A range, such as that of a whisker.
struct Spread {
  double low = 0;
  double high = 0;
};

struct Axis {
  std::string label;  ///< With its unit, such as "Latency (cycles)".
  bool log = false;
  bool from_zero = true;        ///< For a linear axis.
  std::optional<double> most;   ///< What lies beyond is cut off, such as the latency of a saturated network.
  bool in_bytes = false;        ///< Logarithmic, and reads in KiB and MiB.
  std::optional<Spread> range;  ///< Its exact ends.
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::optional<Spread> spread;  ///< Of y.
  std::string label;             ///< Shown on hover.
  std::size_t missing = 0;       ///< Runs that gave no result. With none left, y is not a number.
  bool is_saturated = false;     ///< Its y means nothing. The first such point is marked, and ends its series.
  bool is_pale = false;          ///< Such as a point that another beats.
};

struct Series {
  enum class Style {
    line,    ///< Marked points, joined in their order.
    curve,   ///< A dotted line with no marks, for a model.
    dots,    ///< Marked points alone.
    front,   ///< A grey staircase through points in ascending x, which are named by their labels.
    column,  ///< Touching columns, centred on evenly spaced x. Each starts where that of an earlier series ends.
  };
  std::string name;  ///< Empty leaves it out of the legend.
  std::vector<PlotPoint> points;
  Style style = Style::line;
  std::optional<std::size_t> colour;  ///< By default its place. Series with one number look like the first of them.
};

/// A dashed line across a plot, such as the LP's limit.
struct MarkedLimit {
  std::string label;
  double value = 0;
  bool on_x = true;                   ///< Whether `value` is an x, which makes the line upright.
  std::optional<std::size_t> colour;  ///< That of the series to which it belongs.
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<MarkedLimit> limits;

  /// Adds it if it is new.
  Series& series_named(const std::string& name, Series::Style style = Series::Style::line);
};

/// Lines, scatter plots and fronts.
Figure draw_plot(Plot plot);

/// How many of `values` fall in each of about `bins` equal ranges. `counted` labels the y axis, as in "Channels".
Figure draw_histogram(const std::string& title, const std::string& axis_label, const std::string& counted,
                      std::span<const double> values, std::size_t bins = 20, std::vector<MarkedLimit> limits = {});

struct Bar {
  std::string group;   ///< Bars of one group stand together, beside this name.
  std::string series;  ///< Bars of one series share a colour. May be empty.
  double value = 0;
  std::optional<Spread> spread;
  std::size_t missing = 0;  ///< As for a point.
  bool is_saturated = false;
};

/// Horizontal bars from zero, which leave room for long names. Groups and series keep their order of appearance.
Figure draw_bars(const std::string& title, const std::string& axis_label, std::vector<Bar> bars,
                 std::optional<Spread> range = {});

}  // namespace loadline::charts
