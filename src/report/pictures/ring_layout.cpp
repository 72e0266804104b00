#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "report/pictures/layout.hpp"

namespace loadline::pictures {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// `turn` is the share of the way round, clockwise from the top.
Point on_circle(Point centre, double radius, double turn) {
  return centre + radius * Point{std::sin(full_turn * turn), -std::cos(full_turn * turn)};
}

/// Chords curve towards the centre, so that they clear the dots between their ends.
Point chord_bow(Point centre, Point a, Point b) {
  const Point inward = centre - 0.5 * (a + b);
  return std::min(0.2 * length(inward), 0.3 * length(a - b)) * unit(inward);
}

/// Where a share `along` of the ring's slots lies. Halves run from top to bottom, with a gap between them.
double turn_of(const Ring& ring, double along) {
  constexpr double gap = 0.045;
  if (!ring.halves) return along;
  return along < 0.5 ? -(gap + along * (1 - 4 * gap)) : gap + (along - 0.5) * (1 - 4 * gap);
}

std::string group_label(const Ring& ring, std::size_t group) {
  return std::to_string(group % (ring.groups.size() / (ring.halves ? 2 : 1)));
}

Band arc_band(Point centre, double radius, double first_turn, double last_turn, double width) {
  const auto [from, to] = std::minmax(first_turn, last_turn);
  return {fmt::format("M{0}A{1:.1f} {1:.1f} 0 {2:d} 1 {3}", coordinates(on_circle(centre, radius, from)), radius,
                      to - from > 0.5, coordinates(on_circle(centre, radius, to))),
          width};
}

/// Each group is an arc. Routers without terminals, such as the spines of a Dragonfly+, stand on an inner arc.
Layout ring_of_routers(const Topology& topology, const Ring& ring) {
  std::vector<bool> is_inner(topology.routers(), true);
  for (const Terminal& terminal : topology.terminals()) is_inner[terminal.router] = false;
  const bool two_rings = std::ranges::find(is_inner, true) != is_inner.end();
  const auto inner_count = [&](const std::vector<RouterId>& group) -> std::size_t {
    return std::ranges::count_if(group, [&](RouterId router) -> bool { return is_inner[router]; });
  };
  constexpr double gap_slots = 0.7;
  const auto slots_of = [&](const std::vector<RouterId>& group) {
    return std::max(inner_count(group), group.size() - inner_count(group)) + gap_slots;
  };
  double slots = 0;
  for (const std::vector<RouterId>& group : ring.groups) slots += slots_of(group);

  const double radius = std::min(two_rings ? 320.0 : 290.0, 130 + 5 * slots);
  const double inner_radius = 0.76 * radius;
  const double slot_pixels = full_turn * radius / slots * (ring.halves ? 0.82 : 1);
  const double longest_arc = std::max(2.0, std::ranges::max(ring.groups, {}, slots_of).size() - 1.0);
  const double rise = two_rings ? 6 : std::min(52.0, 0.5 * slot_pixels * longest_arc);
  const Point centre{sheet_width / 2, radius + rise + 34};
  Layout layout{.height = 2 * centre.y, .views = {{}}};
  View& view = layout.views[0];
  view.radius = std::min(12.0, (two_rings ? 0.24 : 0.27) * slot_pixels);
  view.dot_of.resize(topology.routers());
  std::vector<std::size_t> group_of;
  double first_slot = 0;
  for (const std::vector<RouterId>& group : ring.groups) {
    const double middle = first_slot + slots_of(group) / 2;
    const auto turn = [&](double offset) { return turn_of(ring, (middle + offset) / slots); };
    const std::size_t counts[] = {group.size() - inner_count(group), inner_count(group)};
    double offsets[] = {(1.0 - counts[0]) / 2, (1.0 - counts[1]) / 2};
    for (const bool inner : {false, true}) {
      if (counts[inner] == 0) continue;
      layout.bands.push_back(arc_band(centre, inner ? inner_radius : radius, turn(offsets[inner] - 0.01),
                                      turn(0.01 - offsets[inner]), 3.4 * view.radius));
    }
    for (const RouterId router : group) {
      view.dot_of[router] = view.dots.size();
      view.dots.push_back(
          on_circle(centre, is_inner[router] ? inner_radius : radius, turn(offsets[is_inner[router]]++)));
      group_of.push_back(layout.labels.size());
    }
    layout.labels.push_back({on_circle(centre, radius + rise + 22, turn(0)), group_label(ring, layout.labels.size())});
    first_slot += slots_of(group);
  }
  const bool arcs_outside = ring.groups.size() > 2;
  view.bow = [=, halves = ring.halves, dots = view.dots](DotId a, DotId b) {
    const double apart = std::max(a, b) - std::min(a, b);
    if (group_of[a] == group_of[b] ? two_rings || apart == 1 : halves) return Point{};
    if (group_of[a] != group_of[b] || !arcs_outside) return chord_bow(centre, dots[a], dots[b]);
    const Point outward = 0.5 * (dots[a] + dots[b]) - centre;
    return (radius - length(outward) + rise * std::pow(apart / longest_arc, 1.1)) * unit(outward);
  };
  layout.caption = fmt::format("Each grey arc is a numbered {0}. Links between {0}s cross the middle.", ring.noun);
  return layout;
}

}  // namespace

std::uint32_t add_circle(Layout& layout, const Ring& ring, std::uint32_t most, Point centre, double radius) {
  constexpr std::uint32_t most_labels = 48;
  View& view = layout.views.emplace_back();
  const std::uint32_t sides = ring.halves ? 2 : 1;
  const std::size_t each_side = ring.groups.size() / sides;
  std::uint32_t merged = 1;
  for (std::uint32_t side = 0; side < sides; ++side) {
    merged =
        add_dots(view, std::span(ring.groups).subspan(side * each_side, each_side), most, [&](DotId dot, double dots) {
          return on_circle(centre, radius, ring.halves ? turn_of(ring, (side + (dot + 0.5) / dots) / 2) : dot / dots);
        });
  }
  const std::uint32_t dots = view.dots.size();
  view.radius = std::min(merges_routers(view) ? 10.0 : 13.0, 0.25 * full_turn * radius / dots);
  for (DotId dot = 0; dot < dots && merges_routers(view); dot += pieces_of(dots, most_labels)) {
    const Point beside = view.dots[dot] + (view.radius + 16) * unit(view.dots[dot] - centre);
    layout.labels.push_back({beside, std::to_string(dot % (dots / sides) * merged)});
  }
  view.bow = [=, halves = ring.halves, places = view.dots](DotId a, DotId b) {
    const std::size_t apart = std::max(a, b) - std::min(a, b);
    const bool straight = halves || dots <= 12 || apart == 1 || apart + 1 == dots;
    return straight ? Point{} : chord_bow(centre, places[a], places[b]);
  };
  return merged;
}

Layout circle_layout(const Ring& ring, std::uint32_t most) {
  const double radius = std::min(300.0, 120.0 + 10 * ring.groups.size());
  Layout layout{.height = 2 * radius + 88, .caption = "The routers run clockwise from the top."};
  const std::uint32_t merged = add_circle(layout, ring, most, {sheet_width / 2, radius + 44}, radius);
  if (merges_routers(layout.views[0])) layout.caption = fmt::format("Each dot is a numbered {}.", ring.noun);
  if (merged > 1)
    layout.caption = fmt::format("Each dot is up to {} {}s, from the one numbered beside it.", merged, ring.noun);
  return layout;
}

Layout ring_layout(const Topology& topology, const Ring& ring) {
  const bool legible = topology.routers() <= 136 && topology.channels().size() <= 1200;
  return legible ? ring_of_routers(topology, ring) : circle_layout(ring, ring.halves ? 24 : 36);
}

}  // namespace loadline::pictures
