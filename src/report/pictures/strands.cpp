#include "report/pictures/strands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/pictures/sheet.hpp"

namespace loadline::pictures {
namespace {

/// The two dots, and whether the strand wraps round.
using StrandKey = std::tuple<DotId, DotId, bool>;

StrandKey key_of(const Strand& strand) { return {strand.from, strand.to, length(strand.stub) > 0}; }

std::string cross_at(Point at, double arm) {
  return fmt::format("M{0}l{1} {1}m0 -{1}l-{1} {1}", coordinates(at - Point{arm, arm}), 2 * arm);
}

void stroke_failures(charts::Svg& svg, const std::string& lines, const std::string& crosses, double width) {
  svg.open("g", {{"class", "failed"}, {"fill", "none"}, {"stroke", failure_colour}});
  if (!lines.empty()) svg.shape("path", {{"d", lines}, {"stroke-width", width}, {"stroke-dasharray", "4 3"}});
  svg.shape("path", {{"d", crosses}, {"stroke", "#fff"}, {"stroke-width", 3 * width}, {"stroke-linecap", "round"}});
  svg.shape("path", {{"d", crosses}, {"stroke-width", 1.5 * width}});
  svg.close();
}

/// What a dot holds.
struct Members {
  std::uint32_t routers = 0;
  RouterId first = 0;
  bool has_failed = false;
};

std::vector<Members> members_of(const Topology& topology, const View& view) {
  const auto& intact = topology.parts().intact;
  std::vector<Members> members(view.dots.size());
  std::vector<bool> is_linked(topology.routers());
  for (const Channel& channel : topology.channels()) is_linked[channel.from] = is_linked[channel.to] = true;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (view.dot_of[router] == no_dot) continue;
    Members& own = members[view.dot_of[router]];
    if (own.routers++ == 0) own.first = router;
    own.has_failed |= intact && !is_linked[router] && !intact->channels_from(router).empty();
  }
  return members;
}

/// A long name keeps its end, where names of one kind differ.
std::string name_ending(const std::string& name) {
  constexpr std::size_t most_bytes = 20;
  if (name.size() <= most_bytes) return name;
  std::size_t first = name.size() - most_bytes + 3;
  while (first < name.size() && (name[first] & 0xc0) == 0x80) ++first;
  return "..." + name.substr(first);
}

/// Each name below its dot or else above it, unless one has no room.
void draw_names_beside(charts::Svg& svg, const View& view, std::span<const std::string> names) {
  constexpr double size = 10;
  const auto half_width = [&](DotId dot) { return charts::text_width(names[dot]) * size / 24; };
  std::vector<Point> places;
  for (DotId dot = 0; dot < names.size(); ++dot) {
    Point at{std::clamp(view.dots[dot].x, half_width(dot), view.width - half_width(dot)),
             view.dots[dot].y + view.radius + 9};
    const auto is_taken = [&] {
      for (DotId other = 0; other < dot; ++other) {
        const Point apart = at - places[other];
        if (std::abs(apart.y) < size && std::abs(apart.x) < half_width(dot) + half_width(other)) return true;
      }
      return false;
    };
    if (is_taken()) at.y -= 2 * (view.radius + 9);
    if (is_taken()) return;
    places.push_back(at);
  }
  for (DotId dot = 0; dot < names.size(); ++dot) draw_tag(svg, places[dot], names[dot], size, "#000");
}

void draw_router_names(charts::Svg& svg, const Topology& topology, const View& view, std::span<const Members> members,
                       std::span<const std::string> fills) {
  std::vector<std::string> names;
  for (const Members& own : members) names.push_back(name_ending(topology.router_name(own.first)));
  const double widest = charts::text_width(std::ranges::max(names, {}, &std::string::size)) / 12;
  const double size = std::min({11.0, 1.25 * view.radius, 1.6 * view.radius / widest});
  if (size < (is_narrow(view.width) ? 9 : 6.5) || widest > 2.5) {
    if (!topology.parts().router_names.empty() && names.size() <= 64) draw_names_beside(svg, view, names);
    return;
  }
  svg.open("g", {{"text-anchor", "middle"}, {"font-size", std::round(10 * size) / 10}});
  for (DotId dot = 0; dot < names.size(); ++dot) {
    svg.text(std::round(10 * view.dots[dot].x) / 10, std::round(10 * view.dots[dot].y + 3.6 * size) / 10, names[dot],
             fills[dot].empty() ? charts::Svg::Attributes{} : charts::Svg::Attributes{{"fill", "#fff"}});
  }
  svg.close();
}

}  // namespace

std::vector<Strand> strands_of(const Topology& topology, const View& view, std::span<const double> values,
                               Directions directions) {
  std::map<StrandKey, Strand> found;
  for (ChannelId id = 0; id < values.size(); ++id) {
    const Channel& channel = topology.channels()[id];
    Strand own{view.dot_of[channel.from], view.dot_of[channel.to]};
    if (values[id] < 0 || own.from == no_dot || own.to == no_dot) continue;
    const bool wraps =
        !view.stubs.empty() && own.from != own.to && (channel.direction > 0) != (channel.to > channel.from);
    if (wraps) own.stub = channel.direction * view.stubs[channel.link_class];
    if (directions == Directions::together && own.from > own.to) own = {own.to, own.from, -1 * own.stub};
    Strand& strand = found.try_emplace(key_of(own), own).first->second;
    if (strand.channels++ == 0 || values[id] > strand.peak) {
      strand.peak = values[id];
      strand.peak_channel = id;
    }
    strand.sum += values[id];
  }
  std::vector<Strand> strands;
  strands.reserve(found.size());
  for (const auto& [key, strand] : found) strands.push_back(strand);
  return strands;
}

Course::Course(const View& view, const Strand& strand, double lane)
    : from_(view.dots[strand.from]), to_(view.dots[strand.to]), stub_(strand.stub), radius_(view.radius) {
  const bool wraps = length(stub_) > 0;
  const Point bow = view.bow && !wraps ? view.bow(strand.from, strand.to) : Point{};
  control_ = 0.5 * (from_ + to_) + 2 * bow;
  // Each end moves square to its own tangent, which keeps the lanes of a curve apart.
  const Point first = wraps ? unit(stub_) : unit(control_ - from_);
  const Point last = wraps ? unit(stub_) : unit(to_ - control_);
  from_ = from_ + lane * right_of(first);
  to_ = to_ + lane * right_of(last);
  control_ = control_ + 2 * lane / std::max(length(first + last), 1.0) * right_of(unit(first + last));
}

Point Course::at(double along) const {
  return (1 - along) * (1 - along) * from_ + 2 * along * (1 - along) * control_ + along * along * to_;
}

Point Course::middle() const { return length(stub_) > 0 ? from_ + 0.7 * stub_ : at(0.5); }

std::string Course::path() const {
  if (length(stub_) > 0) {
    return fmt::format("M{0}l{1}M{2}l{1}", coordinates(from_), coordinates(stub_), coordinates(to_ - stub_));
  }
  if (length(control_ - 0.5 * (from_ + to_)) < 0.1) return fmt::format("M{} {}", coordinates(from_), coordinates(to_));
  return fmt::format("M{}Q{} {}", coordinates(from_), coordinates(control_), coordinates(to_));
}

std::string Course::arrowhead(double width) const {
  const double clear = length(stub_) > 0 ? 1.5 * length(stub_) - radius_ : length(to_ - from_) - 2 * radius_;
  const double size = std::min(6 + 1.6 * width, 0.3 * clear + width);
  const auto triangle = [&](Point centre, Point heading) {
    const Point base = centre - 0.6 * size * heading;
    return fmt::format("M{} {} {}z", coordinates(base), coordinates(base + 1.4 * size * heading),
                       coordinates(base + 0.62 * size * right_of(heading)));
  };
  if (length(stub_) > 0) return triangle(from_ + 0.75 * stub_, unit(stub_)) + triangle(to_ - 0.75 * stub_, unit(stub_));
  const double along = std::clamp(0.75 - (radius_ + size) / (2 * length(to_ - from_)), 0.5, 0.7);
  return triangle(at(along), unit(at(along + 0.01) - at(along)));
}

void draw_failures(charts::Svg& svg, const Topology& topology, const View& view) {
  const TopologyParts& parts = topology.parts();
  if (!parts.intact) return;
  std::vector<double> failed(parts.intact->channels().size(), 1);
  for (const ChannelId id : parts.intact_ids) failed[id] = 0;
  std::vector<Strand> strands = strands_of(*parts.intact, view, failed, Directions::together);
  std::erase_if(strands, [](const Strand& strand) { return strand.peak == 0; });
  if (strands.empty()) return;
  const bool few = strands.size() <= 40;
  std::string lines;
  std::string crosses;
  for (const Strand& strand : strands) {
    const bool inside = strand.from == strand.to;
    const Point at = inside ? view.dots[strand.from] : Course(view, strand).middle();
    if (!inside && strand.sum == strand.channels) lines += Course(view, strand).path();
    crosses += cross_at(at, few ? 4 : 2.5);
  }
  stroke_failures(svg, lines, crosses, few ? 1.5 : 1);
}

void draw_failure_key(charts::Svg& svg, Point at) {
  stroke_failures(svg, fmt::format("M{}h32", coordinates(at)), cross_at(at + Point{16, 0}, 4), 1.5);
  svg.text(at.x + 40, at.y + 4, "failed link");
}

void draw_dots(charts::Svg& svg, const Topology& topology, const View& view, std::span<const std::string> fills) {
  const std::vector<Members> members = members_of(topology, view);
  const double radius = std::round(10 * view.radius) / 10;
  const bool many = view.dots.size() > 320;
  std::string specks;
  svg.open("g", {{"class", "routers"}, {"fill", "#fff"}, {"stroke", "#333"}, {"stroke-width", radius < 5 ? 0.6 : 1}});
  for (DotId dot = 0; dot < view.dots.size(); ++dot) {
    const Members& own = members[dot];
    const bool is_dead = own.has_failed && own.routers == 1;
    if (many && fills[dot].empty() && !is_dead) {
      specks += fmt::format("M{}h0", coordinates(view.dots[dot]));
      continue;
    }
    charts::Svg::Attributes attributes{{"cx", std::round(10 * view.dots[dot].x) / 10},
                                       {"cy", std::round(10 * view.dots[dot].y) / 10},
                                       {"r", many && own.routers == 1 ? std::max(radius, 4.5) : radius}};
    if (!fills[dot].empty()) attributes.emplace_back("fill", fills[dot]);
    if (is_dead) attributes.insert(attributes.end(), {{"stroke", failure_colour}, {"stroke-width", 2}});
    const std::string name = "router " + topology.router_name(own.first);
    svg.shape("circle", attributes,
              many               ? ""
              : own.routers == 1 ? name + (is_dead ? ", failed or cut off" : "")
                                 : fmt::format("{} and {} more", name, own.routers - 1));
  }
  if (!specks.empty())
    svg.shape("path", {{"d", specks}, {"stroke", "#888"}, {"stroke-width", 1.2 * radius}, {"stroke-linecap", "round"}});
  svg.close();
  if (!many && !merges_routers(view)) draw_router_names(svg, topology, view, members, fills);
}

void draw_backdrop(charts::Svg& svg, const Layout& layout) {
  svg.open("g", {{"fill", "none"},
                 {"stroke", "#ececec"},
                 {"stroke-linecap", "round"},
                 {"transform", fmt::format("scale({:.4g})", layout.scale)}});
  for (const Band& band : layout.bands) svg.shape("path", {{"d", band.path}, {"stroke-width", std::round(band.width)}});
  svg.close();
  const double width = layout.scale * sheet_width;
  const double size = is_narrow(width) ? 10 : 12;
  svg.open("g", {{"fill", quiet_ink}, {"text-anchor", "middle"}, {"font-size", size}});
  std::vector<std::pair<Point, Point>> written;  // Each label's centre, and half its width and height.
  for (const Label& label : layout.labels) {
    Point half{charts::text_width(label.text) * size / 24, size / 2};
    if (label.upright) std::swap(half.x, half.y);
    const Point at{std::round(std::min(std::max(label.at.x, half.x), width - half.x)), std::round(label.at.y)};
    const auto overlaps = [&](const std::pair<Point, Point>& other) {
      return std::abs(at.x - other.first.x) < half.x + other.second.x &&
             std::abs(at.y - other.first.y) < half.y + other.second.y;
    };
    if (std::ranges::any_of(written, overlaps)) continue;
    written.emplace_back(at, half);
    if (label.upright) {
      svg.text(-at.y, at.x + 4, label.text, {{"transform", "rotate(-90)"}});
    } else {
      svg.text(at.x, at.y + 4, label.text);
    }
  }
  svg.close();
}

void draw_tag(charts::Svg& svg, Point at, const std::string& text, double size, std::string_view colour) {
  const Point base{std::round(at.x), std::round(at.y + 0.36 * size)};
  svg.open("g", {{"text-anchor", "middle"}, {"font-size", size}, {"fill", colour}});
  svg.text(base.x, base.y, text, {{"stroke", "#fff"}, {"stroke-width", 3.5}, {"stroke-linejoin", "round"}});
  svg.text(base.x, base.y, text);
  svg.close();
}

}  // namespace loadline::pictures
