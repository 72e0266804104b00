#pragma once

#include "report/charts/tags.hpp"
#include "report/pictures/strands.hpp"

namespace loadline::pictures {

/// How a strand is drawn.
struct Pen {
  std::string kind;  ///< Its class in the SVG.
  std::string colour;
  double width = 1;
  double lane = 0;  ///< As for a `Course`.
  bool has_arrow = false;

  bool operator==(const Pen&) const = default;
};

/// A network on a canvas, as the pictures of loads and of a flow both show it.
class Scene {
 public:
  /// Draws the layout's bands.
  Scene(charts::Canvas& canvas, const Topology& topology, const Layout& natural);

  /// In the order given. Strands inside a dot are left out. `tooltip_of` may be empty.
  void draw_lines(const View& view, std::span<const Strand> strands, const std::function<Pen(const Strand&)>& pen_of,
                  const std::function<std::string(const Strand&)>& tooltip_of);
  /// The view's failed links, and its dots, which are named where there is room. `fills` holds a colour for each dot,
  /// or "" for a plain one.
  void draw_dots(const View& view, std::span<const std::string> fills);
  /// The layout's own, where no other text stands.
  void write_labels();

  const Layout layout;  ///< At the canvas's width.
  charts::Tags tags;

 private:
  void draw_failures(const View& view);
  void write_names(const View& view, const Groups& members, std::span<const std::string> fills);

  charts::Canvas& canvas_;
  const Topology& topology_;
};

}  // namespace loadline::pictures
