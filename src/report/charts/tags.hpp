#pragma once

#include <optional>

#include "report/charts/svg.hpp"

namespace loadline::charts {

struct TagStyle {
  double size = 10.5;
  const char* colour = "#000000";
  bool upright = false;
};

/// Writes short texts inside a frame, clear of each other and of the marks, and if it can of the lines.
class Tags {
 public:
  Tags(Svg& svg, const Box& frame) : svg_(svg), frame_(frame) {}

  void avoid_mark(Point centre, double radius);
  void avoid_line(Point from, Point to);

  /// At the first of `centres` that has room, moved sideways into the frame. Returns the box that it took.
  std::optional<Box> write(const std::vector<Point>& centres, const std::string& text, TagStyle style = {});
  /// Returns whether there was room.
  bool write_near(Point point, const std::string& text);

 private:
  Svg& svg_;
  Box frame_;
  std::vector<Point> marks_;
  std::vector<Box> taken_;
  std::vector<Box> lines_;
};

}  // namespace loadline::charts
