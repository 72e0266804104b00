#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/charts/charts.hpp"

// What the kinds of chart share.
namespace loadline::charts {

/// The least of 1, 2, 5, 10, 20, ... (times a power of ten) that is at least `rough`.
double round_step(double rough);

/// Maps an axis's values to pixels, over a range of round numbers that holds them.
class Scale {
 public:
  Scale(const Axis& axis, std::span<const double> values, double first_pixel, double last_pixel);

  /// Whether `value` has a place on this kind of axis.
  bool allows(double value) const;
  bool holds(double value) const;
  /// Values outside the range go to its nearer end.
  double pixel(double value) const;
  double unbounded_pixel(double value) const;
  std::string text(double value) const;
  double widest_tick() const;
  std::span<const double> ticks() const { return ticks_; }

 private:
  double position(double value) const;
  void choose_linear_ticks(double least, double most, bool whole);
  void choose_log_ticks(double least, double most);
  void choose_byte_ticks(double least, double most);

  bool log_;
  bool in_bytes_;
  Spread range_;
  double first_pixel_;
  double last_pixel_;
  std::vector<double> ticks_;
};

struct Frame {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
};

/// The axes with their grids. A label is broken into lines of the frame's length.
void draw_x_axis(Svg& svg, const Frame& frame, const Scale& scale, const std::string& label);
void draw_y_axis(Svg& svg, const Frame& frame, const Scale& scale, const std::string& label);
/// The pixels that they take below and to the left of a frame of this length.
double x_axis_room(const std::string& label, double length);
double y_axis_room(const Scale& scale, const std::string& label, double length);

}  // namespace loadline::charts
