#pragma once

#include "report/charts/charts.hpp"

// What the kinds of chart share.
namespace loadline::charts {

/// The least of 1, 2, 5, 10, 20, ... (times a power of ten) that is at least `rough`.
double round_step(double rough);

/// Maps an axis's values to pixels, over a range of round numbers that holds them.
struct Scale {
  Scale(Axis of, std::span<const double> values);

  /// Whether `value` has a place on this kind of axis.
  bool allows(double value) const { return std::abs(value) < 1e300 && (!axis.log || value > 0); }
  bool holds(double value) const { return allows(value) && std::abs(share(value) - 0.5) <= 0.5 + 1e-6; }
  /// 0 at the start of the axis and 1 at its end.
  double share(double value) const;
  /// Values outside the range go to its nearer end.
  double pixel(double value) const { return std::lerp(first_pixel, last_pixel, std::clamp(share(value), 0.0, 1.0)); }
  std::string text(double value) const;
  double widest_tick() const;

  /// The axis's name, in lines that are no longer than it.
  std::vector<std::string> label_lines() const { return wrapped(axis.label, std::abs(last_pixel - first_pixel)); }
  /// The pixels that it takes below the frame, or to its left.
  double room_below() const { return 26 + 14.0 * label_lines().size(); }
  double room_beside() const { return 24 + 14.0 * label_lines().size() + std::max(22.0, widest_tick()); }
  /// These draw its numbers, its name and its grid.
  void draw_below(Svg& svg, const Box& frame) const;
  void draw_beside(Svg& svg, const Box& frame) const;

  Axis axis;  ///< With its range.
  std::vector<double> ticks;
  double first_pixel = 0;
  double last_pixel = 1;
};

/// As in "2 missing", and the sentence that explains it.
std::string missing_text(std::size_t missing, bool has_value);
inline constexpr const char* missing_remark = "Missing counts the runs that failed, timed out or are pending.";

}  // namespace loadline::charts
