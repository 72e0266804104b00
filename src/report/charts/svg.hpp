#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadline::charts {

/// `text` as it must stand in HTML or SVG, in content or a quoted attribute, to stay text.
std::string escaped(std::string_view text);

/// The Okabe-Ito colours, which colour-blind readers can tell apart: blue, vermilion, green, orange, purple, sky blue,
/// black, and grey for their yellow, which is faint on white. They repeat after eight.
std::string series_colour(std::size_t index);
/// A colour for a share from 0 (pale yellow) to 1 (dark purple). It darkens evenly, so it also reads in grey.
std::string heat_colour(double share);

struct Attribute {
  Attribute(const char* key, double number);
  Attribute(const char* key, std::string_view text) : name(key), value(escaped(text)) {}

  const char* name;
  std::string value;
};

/// Writes one SVG picture with a white ground and 12-pixel text. Every value and text is escaped.
class Svg {
 public:
  using Attributes = std::vector<Attribute>;

  /// `title` is for screen readers, and is not drawn.
  Svg(double width, double height, std::string_view title);

  /// An element with no children, as in `shape("circle", {{"cx", 4}, {"cy", 4}, {"r", 2}}, "shown on hover")`.
  void shape(const char* name, const Attributes& attributes, std::string_view tooltip = {});
  void line(double x1, double y1, double x2, double y2, Attributes attributes, std::string_view tooltip = {});
  void text(double x, double y, std::string_view content, Attributes attributes = {});
  /// Starts an element with children, such as "g" or "marker", which lasts until `close`.
  void open(const char* name, const Attributes& attributes = {});
  void close();

  /// The whole picture, fit for a file of its own or for a page.
  std::string finish() &&;

 private:
  std::string markup_;
  std::vector<const char*> open_;
};

/// About how many pixels `text` takes at the default size.
double text_width(std::string_view text);

struct Figure {
  std::string title;
  std::string svg;
  std::string caption;  ///< Shown below the picture on a page; may be empty.
};

}  // namespace loadline::charts
