#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/scene.hpp"

namespace loadline::pictures {
namespace {

constexpr double unused_below = 1e-9;

/// The lines that a part of the flow takes, the thinnest first.
std::vector<Strand> lines_of(const Topology& topology, const View& view, const FlowPart& part) {
  std::vector<double> crossings = part.crossings;
  for (double& times : crossings) times = times < unused_below ? -1 : times;
  std::vector<Strand> strands = strands_of(topology, view, crossings, Directions::apart);
  std::erase_if(strands, [](const Strand& strand) { return strand.from == strand.to; });
  std::ranges::stable_sort(strands, {}, &Strand::sum);
  return strands;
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

std::string part_colour(bool minimal) { return charts::series_colour(minimal ? 0 : 3); }

void draw_ends(Scene& scene, const View& view, const FlowPaths& flow) {
  const DotId source = view.dot_of[flow.source];
  const DotId destination = view.dot_of[flow.destination];
  std::vector<std::string> fills(view.dots.size());
  fills[source] = fills[destination] = "#222";
  const Point outward{0, (view.dots[source].y <= view.dots[destination].y ? -1 : 1) * (view.radius + 12)};
  scene.tags.write({view.dots[source] + outward, view.dots[source] - outward}, "source", {13});
  scene.tags.write({view.dots[destination] - outward, view.dots[destination] + outward}, "destination", {13});
  scene.draw_dots(view, fills);
}

void draw_paths(charts::Canvas& canvas, const Topology& topology, const Layout& layout, const FlowPaths& flow) {
  Scene scene(canvas, topology, layout);
  canvas.remarks.emplace_back("Width shows how many flits cross a line, for each 100 of the flow.");
  std::vector<std::array<std::vector<Strand>, 2>> lines;  // For each view, the other paths and the minimal ones.
  double most = unused_below;
  double widest = 6;
  for (const View& view : scene.layout.views) {
    lines.push_back({lines_of(topology, view, flow.other), lines_of(topology, view, flow.minimal)});
    for (const auto& part : lines.back()) most = std::max(most, part.empty() ? 0 : part.back().sum);
    widest = std::min(widest, std::max(0.6 * view.radius, 4.0));
  }
  const auto width_of = [&](double times) {
    return std::max(0.4, std::round(5 * widest * std::sqrt(times / most)) / 5);
  };
  const std::function tooltip_of = [&](const Strand& strand) {
    return fmt::format("{}{}: {:.3g} of 100 flits", topology.channel_name(strand.peak_channel),
                       strand.channels > 1 ? " and others" : "", 100 * strand.sum);
  };
  for (const bool minimal : {true, false}) {
    const double share = (minimal ? flow.minimal : flow.other).share;
    const std::string text =
        fmt::format("{} paths: {:.3g}% of the flow", minimal ? "minimal" : flow.other_name, 100 * share);
    if (share > 0) canvas.legend.push_back({text, charts::line_key(part_colour(minimal), 4)});
  }
  for (const double times : {most, most / 4, most / 16})
    canvas.legend.push_back(
        {fmt::format("{:.3g} of 100", 100 * times), charts::line_key(charts::quiet_ink, width_of(times))});

  for (std::size_t index = 0; const View& view : scene.layout.views) {
    const auto& parts = lines[index++];
    const auto links =
        strands_of(topology, view, std::vector<double>(topology.channels().size()), Directions::together);
    scene.draw_lines(view, links,
                     [&](const Strand&) {
                       return Pen{"unused", "#dadada", links.size() < 300 ? 1 : 0.4};
                     },
                     {});
    for (const bool minimal : {false, true}) {
      const bool few = parts[minimal].size() <= 320;
      const auto pen_of = [&](const Strand& strand) -> Pen {
        const double width = width_of(strand.sum);
        // Minimal paths keep to the middle of a link, and the others to its right, so that neither hides the other.
        const double lane =
            minimal ? 0 : std::min((flow.minimal.share > 0 ? widest / 2 : 0.4) + width / 2, view.radius);
        return {minimal ? "minimal" : "other", part_colour(minimal), width, lane,
                view.radius >= 4 && (few || width > widest / 2)};
      };
      scene.draw_lines(view, parts[minimal], pen_of, few ? tooltip_of : nullptr);
    }
    draw_ends(scene, view, flow);
    for (const bool minimal : {false, true}) {
      for (const Strand& strand : parts[minimal]) {
        const bool is_long = length(view.dots[strand.from] - view.dots[strand.to]) >= 2 * view.radius + 30;
        if (!is_long || parts[0].size() + parts[1].size() > 24) continue;
        scene.tags.write({Course(view, strand, minimal ? -17 : 24).middle()}, fmt::format("{:.3g}", 100 * strand.sum));
      }
    }
  }
  scene.write_labels();
}

}  // namespace

charts::Figure draw_flow(const Topology& topology, const FlowPaths& flow, const std::string& subject) {
  ensure(std::max(flow.source, flow.destination) < topology.routers(), "a flow runs between routers");
  const auto name = [&](RouterId router) { return charts::shortened(topology.router_name(router)); };
  const std::string title = fmt::format("Paths from router {} to router {}", name(flow.source), name(flow.destination));
  const auto draw = [topology, flow, layout = flow_layout(topology, flow)](charts::Canvas& canvas) {
    draw_paths(canvas, topology, layout, flow);
  };
  return charts::drawn({.title = title, .subject = subject, .is_picture = true, .draw = draw},
                       channel_data(topology, {{"minimal", flow.minimal.crossings}, {"other", flow.other.crossings}}));
}

}  // namespace loadline::pictures
