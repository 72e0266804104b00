#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace loadline::charts {

/// In pixels; y grows downward.
struct Point {
  double x = 0;
  double y = 0;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
inline double length(Point a) { return std::sqrt(a.x * a.x + a.y * a.y); }
inline Point unit(Point a) { return length(a) > 0 ? 1 / length(a) * a : Point{1, 0}; }
inline Point right_of(Point heading) { return {-heading.y, heading.x}; }
/// "x y", to a tenth of a pixel.
std::string coordinates(Point point);

struct Box {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
};

/// `text` as it must stand in HTML or SVG, in content or a quoted attribute, to stay text.
std::string escaped(std::string_view text);

inline constexpr const char* quiet_ink = "#555";
/// The Okabe-Ito colours, which colour-blind readers can tell apart: blue, vermilion, green, orange, purple, sky blue,
/// black, and grey for their yellow, which is faint on white. They repeat after eight.
std::string series_colour(std::size_t index);
/// A colour for a share from 0 (pale yellow) to 1 (dark purple). It darkens evenly, so it also reads in grey.
std::string heat_colour(double share);

struct Attribute {
  /// A number is rounded to a hundredth.
  Attribute(const char* key, double number);
  Attribute(const char* key, std::string_view text) : name(key), value(escaped(text)) {}

  const char* name;
  std::string value;
};

/// SVG elements, with 12-pixel text. Every value and text is escaped.
struct Svg {
  using Attributes = std::vector<Attribute>;

  /// An element with no children, as in `shape("circle", {{"cx", 4}, {"cy", 4}, {"r", 2}}, "shown on hover")`.
  void shape(const char* name, const Attributes& attributes, std::string_view tooltip = {});
  /// A path has no fill unless it is given one.
  void path(const std::string& course, Attributes attributes, std::string_view tooltip = {});
  void line(Point from, Point to, Attributes attributes, std::string_view tooltip = {});
  void rectangle(Box box, Attributes attributes, std::string_view tooltip = {});
  /// `at` is on the baseline, at the text's start, middle or end.
  void text(Point at, std::string_view content, const char* anchor = "start", Attributes attributes = {});
  /// Centred text that reads upward.
  void upright_text(Point at, std::string_view content, Attributes attributes = {});
  /// Starts a group, which lasts until `close`.
  void open(const Attributes& attributes) { start("g", attributes); }
  void close() { markup += "</g>\n"; }
  void start(const char* name, const Attributes& attributes);

  std::string markup;
};

/// About how many pixels `text` takes at that size, in Helvetica or a slightly wider font.
double text_width(std::string_view text, double size = 12);
/// `text` in lines of at most `width` pixels, broken at line ends and spaces, else after commas, else anywhere.
std::vector<std::string> wrapped(std::string_view text, double width);
/// `text`, with its middle left out if that leaves more than `start` bytes before it and `end` after it.
std::string shortened(const std::string& text, std::size_t start = 40, std::size_t end = 40);
/// As in "512 B", "1.5 KiB" and "4 MiB".
std::string bytes_text(double bytes);

}  // namespace loadline::charts
