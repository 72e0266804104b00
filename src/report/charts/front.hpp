#pragma once

#include "report/charts/charts.hpp"

namespace loadline::charts {

struct Contender {
  std::string kind;               ///< Contenders of one kind share a colour.
  PlotPoint point;                ///< Less x and more y are better.
  std::optional<bool> is_beaten;  ///< Given where that is judged by more than these two axes, or with a tolerance.
};

inline constexpr const char* front_caption =
    "The staircase shows the most that each cost buys. Pale points are beaten by another.";

/// A scatter plot, with a labelled staircase through the points that no other point beats on both axes.
Figure draw_front(const std::string& title, const Axis& x, const Axis& y, std::span<const Contender> contenders);

}  // namespace loadline::charts
