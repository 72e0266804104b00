#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "loadline/report.hpp"
#include "report/charts/svg.hpp"
#include "report/pictures/layout.hpp"

// What every picture has: a title, a legend and a caption.
namespace loadline::pictures {

inline constexpr std::string_view idle_colour = "#cfcfcf";
inline constexpr std::string_view failure_colour = "#d55e00";
inline constexpr std::string_view quiet_ink = "#555";
inline constexpr double sheet_margin = 16;

struct Sheet {
  double height = 0;  ///< Of what `draw` draws.
  std::string caption;
  std::function<void(charts::Svg&)> draw;  ///< From y = 0 down.
};

/// Whether a picture is for a phone or one column of a paper, so that its keys must stand below each other.
inline bool is_narrow(double width) { return width < 600; }

/// A row for each channel, with its value in each of the `lists`. Nothing if they would swell a page.
Table channel_data(const Topology& topology, const std::map<std::string, std::span<const double>>& lists);

/// The figure keeps `compose`, to draw itself at other widths. The caption is part of it, and so travels with the file.
charts::Figure draw_sheet(const std::string& title, const std::string& subject, const Table& data,
                          const std::function<Sheet(double width)>& compose);

/// Colours come in this many steps above zero, so that shapes of one colour can share an element.
inline constexpr int heat_steps = 40;
int heat_step(double share);

/// The colours of the values from 0 to `most`, under `label`. It takes 300 by 50 pixels.
void draw_colour_bar(charts::Svg& svg, Point corner, const std::string& label, double most, std::string_view unit);

/// "x y", to a tenth of a pixel.
std::string coordinates(Point point);

}  // namespace loadline::pictures
