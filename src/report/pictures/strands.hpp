#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/charts/svg.hpp"
#include "report/pictures/layout.hpp"

// The lines and dots of one view, which the pictures of loads and of a flow share.
namespace loadline::pictures {

/// The channels that one line stands for, and their values.
struct Strand {
  DotId from = 0;
  DotId to = 0;  ///< Equal to `from` for the channels inside a dot.
  Point stub;    ///< Not zero if they wrap round a torus.
  std::uint32_t channels = 0;
  ChannelId peak_channel = 0;
  double peak = 0;
  double sum = 0;
};

enum class Directions { apart, together };

/// Every channel whose ends are in the view and whose value is not negative, in exactly one strand.
std::vector<Strand> strands_of(const Topology& topology, const View& view, std::span<const double> values,
                               Directions directions);

/// A strand's way across the view, `lane` pixels to the right of the middle of its link.
class Course {
 public:
  Course(const View& view, const Strand& strand, double lane = 0);

  std::string path() const;
  /// A barb for a line of that width. It stands on the right, clear of the lane that runs the other way.
  std::string arrowhead(double width) const;
  Point middle() const;

 private:
  Point at(double along) const;

  Point from_;
  Point control_;
  Point to_;
  Point stub_;
  double radius_;
};

/// The failed links of `topology` as dashed lines with a cross. A line that still has a working channel gets the cross
/// alone.
void draw_failures(charts::Svg& svg, const Topology& topology, const View& view);
/// A sample of that, and its name.
void draw_failure_key(charts::Svg& svg, Point at);

/// The view's dots, named where there is room. `fills` holds a colour for each, or "" for a plain one.
void draw_dots(charts::Svg& svg, const Topology& topology, const View& view, std::span<const std::string> fills);

/// The layout's bands and labels.
void draw_backdrop(charts::Svg& svg, const Layout& layout);

/// Text with a white edge, which reads over lines.
void draw_tag(charts::Svg& svg, Point at, const std::string& text, double size, std::string_view colour);

}  // namespace loadline::pictures
