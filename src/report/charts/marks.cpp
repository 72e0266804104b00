#include "report/charts/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace loadline::charts {
namespace {

// Shapes differ as well as colours, so that a plot survives printing in grey.
constexpr const char* marker_outlines[] = {
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "M-3.5-3.5h7v7h-7z",
    "M0-5.2l4.8 8.2h-9.6z",
    "M0-5l5 5l-5 5l-5-5z",
    "M0 5.2l4.8-8.2h-9.6z",
    "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
    "M0-5.8l1.6 3.6l3.9 .4l-2.9 2.6l.8 3.9l-3.4-2l-3.4 2l.8-3.9l-2.9-2.6l3.9-.4z",
    "M5.2 0l-8.2 4.8v-9.6z",
};
constexpr std::size_t marker_count = std::size(marker_outlines);

double ring_scale(std::size_t ring) { return ring == 0 ? 1 : 1.15 + 0.5 * std::min(ring, marker_count); }

std::string family_of(const std::string& name) { return lower_case(name.substr(0, name.find_first_of(":,"))); }

}  // namespace

std::size_t Palette::new_look(const std::string& name, const std::set<std::size_t>& taken) const {
  const auto is_free = [&](std::size_t look) {
    const auto clashes = [&](std::size_t other) { return other % marker_count == look % marker_count; };
    return taken.size() < marker_count ? std::ranges::none_of(taken, clashes) : !taken.contains(look);
  };
  const auto& relatives = name.find_first_of(":,") == std::string::npos ? first_of_family_ : looks_;
  if (const auto kin = relatives.find(family_of(name)); kin != relatives.end() && is_free(kin->second)) {
    return kin->second;
  }
  std::set<std::size_t> used;
  for (const auto& [other, look] : looks_) {
    if (!other.empty()) used.insert(look);
  }
  std::size_t look = 0;
  while ((!name.empty() && used.contains(look)) || !is_free(look)) ++look;
  return look;
}

std::string Palette::original_of(const std::string& name) const {
  if (originals_.contains(name)) return originals_.at(name);
  const std::size_t comma = name.find(", ");
  return comma == std::string::npos ? name
                                    : original_of(name.substr(0, comma)) + ", " + original_of(name.substr(comma + 2));
}

void Palette::keep_apart(std::span<const std::string> names) {
  std::vector<std::string> originals;
  for (const std::string& name : names) originals.push_back(original_of(name));
  for (const std::string& name : originals) neighbours_[name].insert(originals.begin(), originals.end());
}

std::vector<std::size_t> Palette::looks_of(std::span<const std::string> names) {
  keep_apart(names);
  std::vector<std::size_t> looks;
  for (const std::string& shown : names) {
    const std::string name = original_of(shown);
    if (!looks_.contains(name)) {
      std::set<std::size_t> taken;
      for (const std::string& other : neighbours_.at(name)) {
        if (looks_.contains(other)) taken.insert(looks_.at(other));
      }
      looks_.emplace(name, new_look(name, taken));
      first_of_family_.try_emplace(family_of(name), looks_.at(name));
      names_.push_back(name);
    }
    looks.push_back(looks_.at(name));
  }
  return looks;
}

std::optional<std::size_t> Palette::known_look(const std::string& name) const {
  const auto known = looks_.find(original_of(name));
  return known != looks_.end() ? std::optional(known->second) : std::nullopt;
}

void draw_marker(Svg& svg, const Mark& mark) {
  const double scale = ring_scale(mark.ring);
  Svg::Attributes attributes{{"transform", fmt::format("translate({})scale({:.3g})", coordinates(mark.at), scale)},
                             {mark.ring == 0 ? "fill" : "stroke", series_colour(mark.look)}};
  if (mark.ring > 0) attributes.emplace_back("stroke-width", 1.4 / scale);
  if (mark.is_pale) attributes.emplace_back("opacity", 0.4);
  svg.path(marker_outlines[(mark.look + mark.look / marker_count) % marker_count], attributes, mark.tooltip);
}

double Mark::radius() const { return 4.5 * ring_scale(ring); }

void Marks::add(Mark mark) {
  constexpr double hiding_distance = 3;
  constexpr std::size_t longest_tooltip = 400;
  const std::pair<int, int> cell(std::lround(mark.at.x / hiding_distance), std::lround(mark.at.y / hiding_distance));
  std::set<std::size_t> looks_below;
  std::optional<std::size_t> own_ring;
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    const auto [first, last] = by_cell_.equal_range({cell.first + neighbour % 3 - 1, cell.second + neighbour / 3 - 1});
    for (auto next = first; next != last; ++next) {
      Mark& other = marks_[next->second];
      const double distance = length(other.at - mark.at);
      if (distance > hiding_distance) continue;
      if (other.look == mark.look && distance < 1) {
        ++other.points;
        other.is_pale &= mark.is_pale;
        if (other.tooltip.size() < longest_tooltip) other.tooltip += "\n" + mark.tooltip;
        return;
      }
      if (other.look == mark.look) own_ring = other.ring;
      looks_below.insert(other.look);
    }
  }
  mark.ring = own_ring.value_or(looks_below.size());
  by_cell_.emplace(cell, marks_.size());
  marks_.push_back(std::move(mark));
}

}  // namespace loadline::charts
