#pragma once

#include <functional>
#include <map>
#include <optional>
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

  /// `title` is for screen readers, and is not drawn. With `centimetres`, it states that as its width on paper.
  Svg(double width, double height, std::string_view title, double centimetres = 0);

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

/// About how many pixels `text` takes at the default size, in Helvetica or a slightly wider font.
double text_width(std::string_view text);
/// `text` in lines of at most `width` pixels, broken at line ends and spaces, else after commas, else anywhere.
std::vector<std::string> wrapped(std::string_view text, double width);
/// `text`, with its middle left out if it is too long for a label.
std::string shortened(const std::string& text);
/// As in "512 B", "1.5 KiB" and "4 MiB".
std::string bytes_text(double bytes);

struct Size {
  double width = 0;
  double height = 0;  ///< With 0, the content decides.
};

class Palette;

struct Figure {
  std::string title;
  std::string svg;
  std::string caption;
  std::string subject;  ///< The network, the traffic and the model.
  std::string data;     ///< What is drawn, as CSV; may be empty.
  std::string beside;   ///< The key of the table next to which a page shows it.
  std::string name;     ///< Of its files, without an ending.
  std::optional<Size> centimetres;
  bool is_bare = false;     ///< For a paper: no title, subject or caption inside it, and by default one column wide.
  bool is_picture = false;  ///< Of a network. It shows load by darkness, so it stays on white in a dark page.
  std::vector<std::string> series;  ///< The names that it tells apart by colour.
  std::string narrow_svg;           ///< For a phone's screen.
  /// Draws it again, `pixels` large, with the words above.
  std::function<std::string(const Figure&, Palette&, Size pixels)> draw;
};

Figure captioned(Figure figure, std::string caption);

/// Draws the figures of one report for good. A name has one colour and marker in all, each gets a name for its files
/// that no other has, and those with no subject of their own get `subject`. `originals` gives the name behind each
/// label that the user chose.
void finish_figures(std::vector<Figure>& figures, const std::string& subject = {},
                    std::map<std::string, std::string> originals = {});

}  // namespace loadline::charts
