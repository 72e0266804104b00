#include "report/pictures/scene.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace loadline::pictures {
namespace {

constexpr std::string_view failure_colour = "#d55e00";

/// Whether a picture is for a phone or for one column of a paper.
bool is_narrow(const charts::Canvas& canvas) { return canvas.width < 600; }

/// Text keeps its size, so dots shrink less than distances do.
Layout scaled(Layout layout, double scale) {
  layout.height *= scale;
  for (Label& label : layout.labels) label.at = scale * label.at;
  for (View& view : layout.views) {
    for (Point& dot : view.dots) dot = scale * dot;
    for (Point& stub : view.stubs) stub = scale * stub;
    if (view.bow) view.bow = [bow = view.bow, scale](DotId from, DotId to) { return scale * bow(from, to); };
    view.radius *= std::min(1.0, 1.2 * scale);
  }
  return layout;
}

std::string cross_at(Point at, double arm) {
  return fmt::format("M{0}l{1} {1}m0 -{1}l-{1} {1}", coordinates(at - Point{arm, arm}), 2 * arm);
}

void stroke_failures(charts::Svg& svg, const std::string& lines, const std::string& crosses, double width) {
  svg.open({{"class", "failed"}, {"stroke", failure_colour}});
  svg.path(lines, {{"stroke-width", width}, {"stroke-dasharray", "4 3"}});
  svg.path(crosses, {{"stroke", "#fff"}, {"stroke-width", 3 * width}, {"stroke-linecap", "round"}});
  svg.path(crosses, {{"stroke-width", 1.5 * width}});
  svg.close();
}

}  // namespace

Scene::Scene(charts::Canvas& canvas, const Topology& topology, const Layout& natural)
    : layout(scaled(natural, canvas.width / sheet_width)),
      tags(canvas, {0, canvas.width, -12, layout.height + 12}),
      canvas_(canvas),
      topology_(topology) {
  canvas.height = layout.height;
  canvas.remarks.push_back(layout.caption);
  canvas.open({{"stroke", "#ececec"},
               {"stroke-linecap", "round"},
               {"transform", fmt::format("scale({:.4g})", canvas.width / sheet_width)}});
  for (const Band& band : layout.bands) canvas.path(band.path, {{"stroke-width", band.width}});
  canvas.close();
}

void Scene::draw_lines(const View& view, std::span<const Strand> strands,
                       const std::function<Pen(const Strand&)>& pen_of,
                       const std::function<std::string(const Strand&)>& tooltip_of) {
  // Lines of one pen share their elements, which keeps the file small.
  for (auto next = strands.begin(); next != strands.end();) {
    const Pen pen = pen_of(*next);
    std::string lines;
    std::string heads;
    canvas_.open({{"class", pen.kind}, {"stroke", pen.colour}, {"stroke-width", pen.width}, {"fill", "none"}});
    for (; next != strands.end() && pen_of(*next) == pen; ++next) {
      if (next->from == next->to) continue;
      const Course course(view, *next, pen.lane);
      if (tooltip_of) canvas_.shape("path", {{"d", course.path()}}, tooltip_of(*next));
      if (!tooltip_of) lines += course.path();
      if (pen.has_arrow) heads += course.arrowhead(pen.width);
    }
    if (!lines.empty()) canvas_.shape("path", {{"d", lines}});
    if (!heads.empty()) canvas_.shape("path", {{"d", heads}, {"fill", pen.colour}, {"stroke", "none"}});
    canvas_.close();
  }
}

/// A failed link is dashed and crossed. A line that still has a working channel gets the cross alone.
void Scene::draw_failures(const View& view) {
  const TopologyParts& parts = topology_.parts();
  if (!parts.intact) return;
  std::vector<double> failed(parts.intact->channels().size(), 1);
  for (const ChannelId id : parts.intact_ids) failed[id] = 0;
  std::vector<Strand> strands = strands_of(*parts.intact, view, failed, Directions::together);
  std::erase_if(strands, [](const Strand& strand) { return strand.peak == 0; });
  const bool few = strands.size() <= 40;
  std::string lines;
  std::string crosses;
  for (const Strand& strand : strands) {
    const bool inside = strand.from == strand.to;
    if (!inside && strand.sum == strand.channels) lines += Course(view, strand).path();
    crosses += cross_at(inside ? view.dots[strand.from] : Course(view, strand).middle(), few ? 4 : 2.5);
  }
  stroke_failures(canvas_, lines, crosses, few ? 1.5 : 1);
  if (&view != layout.views.data()) return;
  canvas_.legend.push_back({"failed link", [](charts::Svg& svg, Point at) {
                              stroke_failures(svg, "M" + coordinates(at - Point{11, 0}) + "h22", cross_at(at, 4), 1.5);
                            }});
}

void Scene::draw_dots(const View& view, std::span<const std::string> fills) {
  // A cross inside a dot must lie on top of it.
  if (!merges_routers(view)) draw_failures(view);
  const Groups members = groups_by(view.dot_of);
  std::vector<bool> is_linked(topology_.routers());
  for (const Channel& channel : topology_.channels()) is_linked[channel.from] = is_linked[channel.to] = true;
  const auto& intact = topology_.parts().intact;
  const bool many = view.dots.size() > 320;
  std::string specks;
  canvas_.open(
      {{"class", "routers"}, {"fill", "#fff"}, {"stroke", "#333"}, {"stroke-width", view.radius < 5 ? 0.6 : 1}});
  for (const std::vector<RouterId>& routers : members) {
    const RouterId first = routers.front();
    const DotId dot = view.dot_of[first];
    const bool is_dead = routers.size() == 1 && intact && !is_linked[first] && !intact->channels_from(first).empty();
    if (many && fills[dot].empty() && !is_dead) {
      specks += "M" + coordinates(view.dots[dot]) + "h0";
      continue;
    }
    charts::Svg::Attributes attributes{{"cx", view.dots[dot].x},
                                       {"cy", view.dots[dot].y},
                                       {"r", many && routers.size() == 1 ? std::max(view.radius, 4.5) : view.radius}};
    if (!fills[dot].empty()) attributes.emplace_back("fill", fills[dot]);
    if (is_dead) attributes.insert(attributes.end(), {{"stroke", failure_colour}, {"stroke-width", 2}});
    const std::string more = routers.size() > 1 ? fmt::format(" and {} more", routers.size() - 1) : "";
    canvas_.shape("circle", attributes,
                  many ? "" : "router " + topology_.router_name(first) + (is_dead ? ", failed or cut off" : more));
  }
  canvas_.path(specks, {{"stroke", "#888"}, {"stroke-width", 1.2 * view.radius}, {"stroke-linecap", "round"}});
  canvas_.close();
  if (merges_routers(view)) return draw_failures(view);
  if (!many) write_names(view, members, fills);
}

/// Inside the dots if all fit there, and else beside them.
void Scene::write_names(const View& view, const Groups& members, std::span<const std::string> fills) {
  std::vector<std::string> names(view.dots.size());
  // A long name keeps its end, where names of one kind differ.
  for (const auto& routers : members)
    names[view.dot_of[routers[0]]] = charts::shortened(topology_.router_name(routers[0]), 0, 17);
  const double widest = charts::text_width(std::ranges::max(names, {}, &std::string::size), 1);
  const double size = std::min({11.0, 1.25 * view.radius, 1.6 * view.radius / widest});
  const Point below{0, view.radius + 9};
  for (DotId dot = 0; dot < names.size(); ++dot) {
    if (size >= (is_narrow(canvas_) ? 9 : 6.5) && widest <= 2.5) {
      canvas_.text(view.dots[dot] + Point{0, 0.36 * size}, names[dot], "middle",
                   {{"font-size", size}, {"fill", fills[dot].empty() ? "#000" : "#fff"}});
    } else if (!topology_.parts().router_names.empty() && names.size() <= 64) {
      tags.write({view.dots[dot] + below, view.dots[dot] - below}, names[dot], {10});
    }
  }
}

void Scene::write_labels() {
  for (const auto& [at, text, upright] : layout.labels)
    tags.write({at}, text, {is_narrow(canvas_) ? 10.0 : 12.0, charts::quiet_ink, upright});
}

}  // namespace loadline::pictures
