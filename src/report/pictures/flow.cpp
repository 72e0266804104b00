#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "report/charts/scale.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/sheet.hpp"
#include "report/pictures/strands.hpp"

namespace loadline::pictures {
namespace {

constexpr double unused_below = 1e-9;
constexpr std::size_t minimal_series = 0;
constexpr std::size_t other_series = 3;

/// The part's crossings, negative where it has none, as `strands_of` wants them.
std::vector<double> used_crossings(const FlowPart& part) {
  std::vector<double> crossings = part.crossings;
  std::ranges::replace_if(
      crossings, [](double times) { return times < unused_below; }, -1);
  return crossings;
}

/// The natural layout, unless it merges the few routers that the flow visits.
Layout flow_layout(const Topology& topology, const FlowPaths& flow) {
  constexpr std::size_t most_visited = 80;
  Layout natural = lay_out(topology);
  if (!merges_routers(natural.views[0])) return natural;
  Neighbours onward(topology.routers());
  for (const FlowPart* part : {&flow.minimal, &flow.other}) {
    for (ChannelId id = 0; id < part->crossings.size(); ++id) {
      const Channel& channel = topology.channels()[id];
      if (part->crossings[id] >= unused_below) onward[channel.from].push_back(channel.to);
    }
  }
  std::vector<std::uint32_t> steps = hops_from(onward, {flow.source});
  if (steps.size() - std::ranges::count(steps, unreached) > most_visited) return natural;
  steps[flow.destination] = unreached - 1;
  return step_layout(topology, steps);
}

class FlowPainter {
 public:
  FlowPainter(const Topology& topology, const FlowPaths& flow, const Layout& layout, double width)
      : topology_(topology), flow_(flow), layout_(scaled_to(layout, width)), width_(width) {
    const std::vector<double> crossings[] = {used_crossings(flow.other), used_crossings(flow.minimal)};
    for (const View& view : layout_.views) {
      auto& lines = lines_.emplace_back();
      for (const bool minimal : {false, true}) {
        for (const Strand& strand : strands_of(topology, view, crossings[minimal], Directions::apart)) {
          if (strand.from == strand.to) continue;
          lines.push_back({strand, minimal});
          most_ = std::max(most_, strand.sum);
        }
      }
      widest_ = std::min(widest_, std::max(0.6 * view.radius, 4.0));
    }
  }

  Sheet sheet() const {
    return {layout_.height + (is_narrow(width_) ? 86 : 50),
            layout_.caption + " Width shows how many flits cross a line, for each 100 of the flow.",
            [painter = *this](charts::Svg& svg) { painter.draw(svg); }};
  }

 private:
  struct Line {
    Strand strand;
    bool minimal = false;
  };

  double width_of(double crossings) const {
    return std::max(0.4, std::round(5 * widest_ * std::sqrt(crossings / most_)) / 5);
  }
  static std::string colour_of(bool minimal) { return charts::series_colour(minimal ? minimal_series : other_series); }

  void draw(charts::Svg& svg) const {
    draw_backdrop(svg, layout_);
    for (std::size_t index = 0; index < lines_.size(); ++index) draw_view(svg, layout_.views[index], lines_[index]);
    draw_legend(svg, layout_.height + 14);
  }

  void draw_view(charts::Svg& svg, const View& view, std::span<const Line> lines) const {
    draw_unused(svg, view);
    draw_failures(svg, topology_, view);
    for (const bool minimal : {false, true}) draw_part(svg, view, lines, minimal);
    std::vector<std::string> fills(view.dots.size());
    const DotId source = view.dot_of[flow_.source];
    const DotId destination = view.dot_of[flow_.destination];
    fills[source] = fills[destination] = "#222";
    draw_dots(svg, topology_, view, fills);
    if (lines.size() <= 24) {
      std::vector<Point> tagged;
      for (const Line& line : lines) {
        if (length(view.dots[line.strand.from] - view.dots[line.strand.to]) < 2 * view.radius + 30) continue;
        const Point at = Course(view, line.strand, line.minimal ? -17 : 24).middle();
        const auto touches = [&](Point other) {
          return std::abs(at.x - other.x) < 24 && std::abs(at.y - other.y) < 12;
        };
        if (std::ranges::any_of(tagged, touches)) continue;
        tagged.push_back(at);
        draw_tag(svg, at, fmt::format("{:.3g}", 100 * line.strand.sum), 10.5, "#000");
      }
    }
    const auto tag = [&](DotId dot, double side, const std::string& text) {
      const Point at = view.dots[dot] + Point{0, side * (view.radius + 12)};
      draw_tag(svg, {std::clamp(at.x, 42.0, width_ - 42), at.y}, text, 13, "#000");
    };
    const double source_side = view.dots[source].y <= view.dots[destination].y ? -1 : 1;
    tag(source, source_side, "source");
    tag(destination, -source_side, "destination");
  }

  void draw_unused(charts::Svg& svg, const View& view) const {
    const std::vector<double> zeros(topology_.channels().size());
    std::string path;
    for (const Strand& strand : strands_of(topology_, view, zeros, Directions::together)) {
      if (strand.from != strand.to) path += Course(view, strand).path();
    }
    svg.shape("path",
              {{"d", path}, {"fill", "none"}, {"stroke", "#dadada"}, {"stroke-width", path.size() < 8000 ? 1 : 0.4}});
  }

  /// Minimal paths keep to the middle of a link, and the others to its right, so that neither hides the other.
  void draw_part(charts::Svg& svg, const View& view, std::span<const Line> lines, bool minimal) const {
    std::vector<Strand> strands;
    for (const Line& line : lines) {
      if (line.minimal == minimal) strands.push_back(line.strand);
    }
    std::ranges::stable_sort(strands, {}, &Strand::sum);
    const bool few = strands.size() <= 320;
    const double aside = flow_.minimal.share > 0 ? widest_ / 2 : 0.4;
    svg.open("g", {{"class", minimal ? "minimal" : "other"}, {"stroke", colour_of(minimal)}, {"fill", "none"}});
    std::string heads;
    for (auto next = strands.begin(); next != strands.end();) {
      const double width = width_of(next->sum);
      const std::string tooltip =
          few ? fmt::format("{}{}: {:.3g} of 100 flits", topology_.channel_name(next->peak_channel),
                            next->channels > 1 ? " and others" : "", 100 * next->sum)
              : "";
      std::string path;
      do {
        const Course course(view, *next, minimal ? 0 : std::min(aside + width / 2, view.radius));
        path += course.path();
        if (view.radius >= 4 && (few || width > widest_ / 2)) heads += course.arrowhead(width);
      } while (++next != strands.end() && !few && width_of(next->sum) == width);
      svg.shape("path", {{"d", path}, {"stroke-width", width}}, tooltip);
    }
    if (!heads.empty()) svg.shape("path", {{"d", heads}, {"fill", colour_of(minimal)}, {"stroke", "none"}});
    svg.close();
  }

  void draw_legend(charts::Svg& svg, double top) const {
    double y = top;
    for (const bool minimal : {true, false}) {
      const double share = (minimal ? flow_.minimal : flow_.other).share;
      if (share <= 0) continue;
      svg.line(sheet_margin, y, sheet_margin + 32, y, {{"stroke", colour_of(minimal)}, {"stroke-width", 4}});
      svg.text(sheet_margin + 40, y + 4,
               fmt::format("{} paths: {:.3g}% of the flow", minimal ? "minimal" : flow_.other_name, 100 * share));
      y += 20;
    }
    const Point keys = is_narrow(width_) ? Point{sheet_margin, top + 40} : Point{330, top};
    double x = keys.x;
    for (const double crossings : {most_, most_ / 4, most_ / 16}) {
      svg.line(x, keys.y, x + 32, keys.y, {{"stroke", quiet_ink}, {"stroke-width", width_of(crossings)}});
      svg.text(x + 38, keys.y + 4, fmt::format("{:.3g} of 100", 100 * crossings));
      x += is_narrow(width_) ? 113 : 135;
    }
    if (topology_.parts().intact) draw_failure_key(svg, keys + Point{0, 20});
  }

  Topology topology_;
  FlowPaths flow_;
  Layout layout_;
  double width_;
  std::vector<std::vector<Line>> lines_;  ///< For each view.
  double most_ = unused_below;            ///< Crossings of the widest line.
  double widest_ = 6;
};

}  // namespace

charts::Figure draw_flow(const Topology& topology, const FlowPaths& flow, const std::string& subject) {
  for (const FlowPart* part : {&flow.minimal, &flow.other}) {
    ensure(part->crossings.empty() || part->crossings.size() == topology.channels().size(),
           "a flow needs its crossings of each channel");
  }
  ensure(std::max(flow.source, flow.destination) < topology.routers(), "a flow runs between routers");
  const auto name = [&](RouterId router) { return charts::shortened(topology.router_name(router)); };
  return draw_sheet(fmt::format("Paths from router {} to router {}", name(flow.source), name(flow.destination)),
                    subject,
                    channel_data(topology, {{"minimal", flow.minimal.crossings}, {"other", flow.other.crossings}}),
                    [topology, flow, layout = flow_layout(topology, flow)](double width) {
                      return FlowPainter(topology, flow, layout, width).sheet();
                    });
}

}  // namespace loadline::pictures
