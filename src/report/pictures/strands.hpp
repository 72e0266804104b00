#pragma once

#include "report/pictures/layout.hpp"

// The lines of one view.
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

}  // namespace loadline::pictures
