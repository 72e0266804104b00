#pragma once

#include <string>
#include <vector>

#include "report/charts/scale.hpp"

namespace loadline::charts {

/// Writes short texts inside a frame, clear of each other and of the marks, and if it can of the lines.
class Tags {
 public:
  Tags(Svg& svg, const Frame& frame) : svg_(svg), frame_(frame) {}

  void avoid_mark(double x, double y, double radius);
  void avoid_line(double x1, double y1, double x2, double y2);

  /// These return whether there was room.
  bool write_near(double x, double y, const std::string& text);
  /// Along the upright line at x = `pixel`, or the level one at y = `pixel`.
  bool write_along(bool upright, double pixel, const std::string& text);

 private:
  /// `corners` are the top left ones to try, best first. Returns the box that was taken.
  std::optional<Frame> write(const std::vector<std::pair<double, double>>& corners, const std::string& text);

  Svg& svg_;
  Frame frame_;
  std::vector<std::pair<double, double>> marks_;
  std::vector<Frame> taken_;
  std::vector<Frame> lines_;
};

}  // namespace loadline::charts
