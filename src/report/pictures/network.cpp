#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/sheet.hpp"
#include "report/pictures/strands.hpp"

namespace loadline::pictures {
namespace {

/// A solver leaves traces of load that mean nothing.
constexpr double idle_below = 1e-6;

int colour_rank(const Strand& strand) { return strand.peak < idle_below ? -1 : heat_step(strand.peak); }

std::string rank_colour(int rank) {
  return rank < 0 ? std::string(idle_colour) : charts::heat_colour(1.0 * rank / heat_steps);
}

std::string strand_tooltip(const Topology& topology, const Strand& strand) {
  std::string busiest = fmt::format("{}: {:.1f}%", topology.channel_name(strand.peak_channel), 100 * strand.peak);
  if (strand.channels == 1) return busiest;
  return fmt::format("{}, the busiest of {}; mean {:.1f}%", busiest, strand.channels,
                     100 * strand.sum / strand.channels);
}

double ink_of(const View& view, const Strand& strand) {
  return length(strand.stub) > 0 ? 2 * length(strand.stub) : length(view.dots[strand.from] - view.dots[strand.to]);
}

bool has_room_for_arrows(const View& view, std::span<const Strand> strands) {
  double ink = 0;
  for (const Strand& strand : strands) ink += strand.peak < idle_below ? 0 : ink_of(view, strand);
  const auto [left, right] = std::ranges::minmax(view.dots, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(view.dots, {}, &Point::y);
  const double area = (right.x - left.x) * (bottom.y - top.y);
  return view.radius >= 5.5 && strands.size() <= 1100 && ink <= std::max(5000.0, area / 8);
}

/// Draws the busiest lines last and widest, so that they show, and so that load reads without colour too.
void draw_loaded_lines(charts::Svg& svg, const Topology& topology, const View& view, std::vector<Strand> strands,
                       Directions directions) {
  std::erase_if(strands, [](const Strand& strand) { return strand.from == strand.to; });
  std::ranges::stable_sort(strands, {}, colour_rank);
  const bool has_arrows = directions == Directions::apart;
  const bool has_tooltips = strands.size() <= 600;
  // The more ink a line and the busier ones take, the thinner it is. A few full channels thus stand out in a crowd.

  double ink_left = 1;
  for (const Strand& strand : strands) ink_left += ink_of(view, strand);
  const double widest = std::clamp(0.3 * view.radius, 2.6, 3.2);
  for (auto next = strands.begin(); next != strands.end();) {
    const int rank = colour_rank(*next);
    const double allowed = std::clamp(45'000 / ink_left, 0.6, widest);
    const double width = std::round(10 * allowed * (rank < 0 ? 0.4 : 0.55 + 0.45 * rank / heat_steps)) / 10;
    std::string lines;
    std::string heads;
    svg.open("g", {{"class", "channels"}, {"stroke", rank_colour(rank)}, {"stroke-width", width}, {"fill", "none"}});
    for (; next != strands.end() && colour_rank(*next) == rank; ++next) {
      ink_left -= ink_of(view, *next);
      const Course course(view, *next, has_arrows ? 0.5 * width + 0.9 : 0);
      if (has_tooltips) svg.shape("path", {{"d", course.path()}}, strand_tooltip(topology, *next));
      if (!has_tooltips) lines += course.path();
      if (has_arrows && rank >= 0) heads += course.arrowhead(width);
    }
    if (!lines.empty()) svg.shape("path", {{"d", lines}});
    if (!heads.empty()) svg.shape("path", {{"d", heads}, {"fill", rank_colour(rank)}, {"stroke", "none"}});
    svg.close();
  }
}

/// A dot of a folded grid holds the channels of the other views, which show them better.
std::vector<std::string> inner_colours(const Layout& layout, const View& view, std::span<const Strand> strands) {
  std::vector<std::string> fills(view.dots.size());
  for (const Strand& strand : strands) {
    if (strand.from == strand.to && layout.views.size() == 1) fills[strand.from] = rank_colour(colour_rank(strand));
  }
  return fills;
}

void draw_load_legend(charts::Svg& svg, const Topology& topology, double top, double width) {
  const auto [least, most] = topology.channels().empty()
                                 ? std::ranges::minmax_result<Channel>{}
                                 : std::ranges::minmax(topology.channels(), {}, &Channel::capacity);
  const std::string capacity =
      least.capacity == most.capacity
          ? fmt::format("{:.4g} flit{} per cycle", most.capacity, most.capacity == 1 ? "" : "s")
          : fmt::format("{:.4g} to {:.4g} flits per cycle", least.capacity, most.capacity);
  draw_colour_bar(
      svg, {sheet_margin, top},
      fmt::format("Load, as a share of {}capacity ({})", is_narrow(width) ? "" : "the channel's ", capacity), 100, "%");
  const Point key = is_narrow(width) ? Point{sheet_margin, top + 64} : Point{350, top + 25};
  svg.line(key.x, key.y, key.x + 32, key.y, {{"stroke", idle_colour}, {"stroke-width", 1.5}});
  svg.text(key.x + 40, key.y + 4, "idle");
  if (topology.parts().intact) draw_failure_key(svg, key + Point{100, 0});
}

Sheet load_sheet(const Topology& topology, const Layout& layout, std::span<const double> shares, double width) {
  std::vector<std::vector<Strand>> strands;
  Directions directions = Directions::apart;
  for (const View& view : layout.views) {
    const auto& own = strands.emplace_back(strands_of(topology, view, shares, Directions::apart));
    if (!has_room_for_arrows(view, own)) directions = Directions::together;
  }
  bool merges_channels = false;
  bool fills_dots = false;
  for (std::size_t index = 0; index < strands.size(); ++index) {
    for (const Strand& strand : strands[index]) {
      merges_channels |= strand.from != strand.to && strand.channels > 1;
      fills_dots |= strand.from == strand.to && strands.size() == 1;
    }
    if (directions == Directions::together)
      strands[index] = strands_of(topology, layout.views[index], shares, directions);
  }

  std::string caption = layout.caption;
  if (directions == Directions::apart) {
    caption +=
        merges_channels ? " An arrow shows the busiest channel between its dots." : " Each arrow is one channel.";
  } else {
    caption += merges_channels ? " A line shows the busiest channel between its dots, in either direction."
                               : " A line shows the busier direction of its link.";
  }
  if (fills_dots) caption += " A dot's colour shows the busiest channel inside it.";
  if (topology.parts().intact && merges_channels) caption += " A cross alone marks where some of the links failed.";

  const auto draw = [=](charts::Svg& svg) {
    draw_backdrop(svg, layout);
    for (std::size_t index = 0; index < strands.size(); ++index) {
      const View& view = layout.views[index];
      draw_loaded_lines(svg, topology, view, strands[index], directions);
      if (!merges_routers(view)) draw_failures(svg, topology, view);
      draw_dots(svg, topology, view, inner_colours(layout, view, strands[index]));
      if (merges_routers(view)) draw_failures(svg, topology, view);
    }
    draw_load_legend(svg, topology, layout.height + 10, width);
  };
  return {layout.height + (is_narrow(width) ? 86 : 66), caption, draw};
}

}  // namespace

charts::Figure draw_network(const Topology& topology, std::span<const double> loads, const std::string& subject) {
  ensure(loads.size() == topology.channels().size(), "a picture needs one load for each channel");
  std::vector<double> shares(loads.size());
  for (ChannelId id = 0; id < loads.size(); ++id)
    shares[id] = std::max(0.0, loads[id] / topology.channels()[id].capacity);
  return draw_sheet("Channel loads", subject, channel_data(topology, {{"load", loads}}),
                    [topology, shares, layout = lay_out(topology)](double width) {
                      return load_sheet(topology, scaled_to(layout, width), shares, width);
                    });
}

}  // namespace loadline::pictures
