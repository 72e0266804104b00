#pragma once

#include "report/charts/charts.hpp"

namespace loadline::charts {

struct Contender {
  std::string kind;  ///< Contenders of one kind share a colour.
  PlotPoint point;   ///< Less x and more y are better.
};

inline constexpr const char* front_caption =
    "The staircase joins the points that no other beats on both of these axes.";

/// A scatter plot, with a labelled staircase through the points that no other point beats on both axes.
Figure draw_front(const std::string& title, const Axis& x, const Axis& y, std::span<const Contender> contenders);

}  // namespace loadline::charts
