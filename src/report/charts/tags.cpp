#include "report/charts/tags.hpp"

#include <algorithm>
#include <cmath>

namespace loadline::charts {
namespace {

constexpr double tag_font = 10.5;
constexpr double tag_height = 13;

double tag_width(const std::string& text) { return text_width(text) * tag_font / 12 + 2; }

bool touches_any(const Frame& box, const std::vector<Frame>& others) {
  return std::ranges::any_of(others, [&](const Frame& other) {
    return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
  });
}

double distance_to(const Frame& box, double x, double y) {
  return std::hypot(std::clamp(x, box.left, box.right) - x, std::clamp(y, box.top, box.bottom) - y);
}

}  // namespace

void Tags::avoid_mark(double x, double y, double radius) {
  marks_.emplace_back(x, y);
  taken_.push_back({x - radius, x + radius, y - radius, y + radius});
}

void Tags::avoid_line(double x1, double y1, double x2, double y2) {
  const int steps = 1 + static_cast<int>(std::hypot(x2 - x1, y2 - y1) / 6);
  for (int step = 0; step <= steps; ++step) {
    const double x = std::lerp(x1, x2, 1.0 * step / steps);
    const double y = std::lerp(y1, y2, 1.0 * step / steps);
    lines_.push_back({x - 1, x + 1, y - 1, y + 1});
  }
}

std::optional<Frame> Tags::write(const std::vector<std::pair<double, double>>& corners, const std::string& text) {
  for (const bool may_cross_lines : {false, true}) {
    for (const auto& [left, top] : corners) {
      const Frame box{left, left + tag_width(text), top, top + tag_height};
      if (box.left < frame_.left || box.right > frame_.right || box.top < frame_.top || box.bottom > frame_.bottom ||
          touches_any(box, taken_) || (!may_cross_lines && touches_any(box, lines_))) {
        continue;
      }
      if (may_cross_lines) {
        svg_.shape("rect", {{"x", left},
                            {"y", top},
                            {"width", tag_width(text)},
                            {"height", tag_height},
                            {"fill", "#fff"},
                            {"opacity", 0.8}});
      }
      svg_.text((box.left + box.right) / 2, top + 10, text, {{"font-size", tag_font}, {"text-anchor", "middle"}});
      return taken_.emplace_back(box);
    }
  }
  return std::nullopt;
}

bool Tags::write_near(double x, double y, const std::string& text) {
  static constexpr std::pair<int, int> sides[] = {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}};
  // A text with no line to its point must be plainly nearer to that than to any other.
  std::vector<std::pair<double, double>> plain;
  std::vector<std::pair<double, double>> with_line;
  for (const double distance : {5, 14, 24, 38}) {
    for (const auto& [across, down] : sides) {
      const double left = x + across * distance + (across - 1) * tag_width(text) / 2;
      const double top = y + down * distance + (down - 1) * tag_height / 2;
      const Frame box{left, left + tag_width(text), top, top + tag_height};
      const auto misleads = [&](const std::pair<double, double>& mark) {
        return std::hypot(mark.first - x, mark.second - y) > 3 &&
               distance_to(box, mark.first, mark.second) < (distance > 5 ? 8 : distance_to(box, x, y) + 6);
      };
      if (std::ranges::none_of(marks_, misleads)) (distance > 5 ? with_line : plain).emplace_back(left, top);
    }
  }
  auto box = write(plain, text);
  if (!box) box = write(with_line, text);
  if (!box) return false;
  const double end_x = std::clamp(x, box->left, box->right);
  const double end_y = std::clamp(y, box->top, box->bottom);
  if (std::hypot(end_x - x, end_y - y) > 10) {
    svg_.line(x, y, end_x, end_y, {{"stroke", "#555"}, {"stroke-width", 0.6}});
    avoid_line(x, y, end_x, end_y);
  }
  return true;
}

bool Tags::write_along(bool upright, double pixel, const std::string& text) {
  std::vector<std::pair<double, double>> corners;
  const double length = upright ? frame_.bottom - frame_.top : frame_.right - frame_.left;
  for (int along = 3; along < length; along += 14) {
    if (upright) {
      corners.insert(corners.end(),
                     {{pixel - 3 - tag_width(text), frame_.top + along}, {pixel + 3, frame_.top + along}});
    } else {
      corners.insert(corners.end(), {{frame_.left + along, pixel - 2 - tag_height}, {frame_.left + along, pixel + 2}});
    }
  }
  return write(corners, text).has_value();
}

}  // namespace loadline::charts
