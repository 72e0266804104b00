#include "report/charts/tags.hpp"

#include <algorithm>

namespace loadline::charts {
namespace {

Box around(Point centre, Point half) {
  return {centre.x - half.x, centre.x + half.x, centre.y - half.y, centre.y + half.y};
}

Point half_size(const std::string& text, TagStyle style) {
  const Point half{text_width(text, style.size) / 2 + 1, style.size / 2 + 1};
  return style.upright ? Point{half.y, half.x} : half;
}

bool touches_any(const Box& box, const std::vector<Box>& others) {
  return std::ranges::any_of(others, [&](const Box& other) {
    return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
  });
}

Point nearest_in(const Box& box, Point point) {
  return {std::clamp(point.x, box.left, box.right), std::clamp(point.y, box.top, box.bottom)};
}

}  // namespace

void Tags::avoid_mark(Point centre, double radius) {
  marks_.push_back(centre);
  taken_.push_back(around(centre, {radius, radius}));
}

void Tags::avoid_line(Point from, Point to) {
  const int steps = 1 + static_cast<int>(length(to - from) / 6);
  for (int step = 0; step <= steps; ++step) lines_.push_back(around(from + 1.0 * step / steps * (to - from), {1, 1}));
}

std::optional<Box> Tags::write(const std::vector<Point>& centres, const std::string& text, TagStyle style) {
  const Point half = half_size(text, style);
  for (const bool may_cross_lines : {false, true}) {
    for (Point centre : centres) {
      centre.x = std::min(std::max(centre.x, frame_.left + half.x), frame_.right - half.x);
      const Box box = around(centre, half);
      if (2 * half.x > frame_.right - frame_.left || box.top < frame_.top || box.bottom > frame_.bottom ||
          touches_any(box, taken_) || (!may_cross_lines && touches_any(box, lines_))) {
        continue;
      }
      // A copy with a white edge goes first, so that the text reads over lines.
      for (Svg::Attributes ink :
           {Svg::Attributes{{"stroke", "#fff"}, {"stroke-width", 3.5}, {"stroke-linejoin", "round"}},
            Svg::Attributes{{"fill", style.colour}}}) {
        ink.emplace_back("font-size", style.size);
        if (style.upright) svg_.upright_text(centre + Point{0.36 * style.size, 0}, text, ink);
        if (!style.upright) svg_.text(centre + Point{0, 0.36 * style.size}, text, "middle", ink);
      }
      return taken_.emplace_back(box);
    }
  }
  return std::nullopt;
}

bool Tags::write_near(Point point, const std::string& text) {
  static constexpr Point sides[] = {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}};
  const Point half = half_size(text, {});
  // A text with no line to its point must be plainly nearer to that than to any other.
  std::vector<Point> plain;
  std::vector<Point> with_line;
  for (const double distance : {5, 14, 24, 38}) {
    for (const Point side : sides) {
      const Point centre = point + Point{side.x * (distance + half.x), side.y * (distance + half.y)};
      const Box box = around(centre, half);
      const double clearance = distance > 5 ? 8 : length(nearest_in(box, point) - point) + 6;
      const auto misleads = [&](Point mark) {
        return length(mark - point) > 3 && length(nearest_in(box, mark) - mark) < clearance;
      };
      if (box.left < frame_.left || box.right > frame_.right || std::ranges::any_of(marks_, misleads)) continue;
      (distance > 5 ? with_line : plain).push_back(centre);
    }
  }
  auto box = write(plain, text);
  if (!box) box = write(with_line, text);
  if (box && length(nearest_in(*box, point) - point) > 10) {
    svg_.line(point, nearest_in(*box, point), {{"stroke", quiet_ink}, {"stroke-width", 0.6}});
    avoid_line(point, nearest_in(*box, point));
  }
  return box.has_value();
}

}  // namespace loadline::charts
