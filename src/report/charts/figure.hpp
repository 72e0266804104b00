#pragma once

#include <functional>
#include <optional>

#include "loadline/report.hpp"
#include "report/charts/marks.hpp"

namespace loadline::charts {

struct Size {
  double width = 0;
  double height = 0;  ///< With 0, the content decides.
};

struct LegendEntry {
  std::string text;
  std::function<void(Svg&, Point)> draw_key;  ///< Centred there, and up to 22 pixels wide.
};

/// The key of a plain line.
inline auto line_key(std::string colour, double width) {
  return [=](Svg& svg, Point at) {
    svg.line(at - Point{11, 0}, at + Point{11, 0}, {{"stroke", colour}, {"stroke-width", width}});
  };
}

/// What a chart or a picture is drawn on, from y = 0 down. The title, the legend and the caption go round it.
struct Canvas : Svg {
  Palette& palette;
  double width = 0;
  std::optional<double> room;  ///< The height that a figure of a given size leaves.

  double height = 0;  ///< Of what was drawn.
  std::vector<LegendEntry> legend;
  std::vector<std::string> remarks;  ///< Sentences that follow the figure's caption.
};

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
  std::vector<std::string> series;    ///< The names that it tells apart by colour.
  std::string narrow_svg;             ///< For a phone's screen.
  std::function<void(Canvas&)> draw;  ///< Called for each size.
};

inline constexpr double picture_width = 760;

/// `figure` with its data, drawn as it stands alone.
Figure drawn(Figure figure, const Table& data);
Figure captioned(Figure figure, std::string caption);

/// Draws the figures of one report for good. A name has one colour and marker in all, each gets a name for its files
/// that no other has, and those with no subject of their own get `subject`. `originals` gives the name behind each
/// label that the user chose.
void finish_figures(std::vector<Figure>& figures, const std::string& subject = {},
                    std::map<std::string, std::string> originals = {});

}  // namespace loadline::charts
