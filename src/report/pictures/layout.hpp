#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "loadline/topology.hpp"
#include "topology/search.hpp"

// Where a network's routers stand in a picture, and which of them share a dot.
namespace loadline::pictures {

inline constexpr double sheet_width = 760;

/// In pixels; y grows downward.
struct Point {
  double x = 0;
  double y = 0;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
inline double length(Point a) { return std::sqrt(a.x * a.x + a.y * a.y); }
inline Point unit(Point a) { return length(a) > 0 ? 1 / length(a) * a : Point{1, 0}; }
inline Point right_of(Point heading) { return {-heading.y, heading.x}; }

using DotId = std::uint32_t;
inline constexpr DotId no_dot = ~DotId{0};

/// One view of the network. Most layouts have one; a grid of many dimensions is seen from several sides.
struct View {
  std::vector<Point> dots;
  std::vector<DotId> dot_of;  ///< For each router; `no_dot` leaves it out.
  double radius = 10;         ///< Of a dot.
  /// How far the middle of the line between two dots lies off the straight way, in either direction. May be empty.
  std::function<Point(DotId, DotId)> bow;
  /// For each dimension of a torus, the stub by which a link that wraps round leaves the last router.
  std::vector<Point> stubs;
  double width = sheet_width;  ///< Of the picture that holds it.
};

/// Whether some dot holds several routers.
bool merges_routers(const View& view);

struct Label {
  Point at;  ///< Its centre.
  std::string text;
  bool upright = false;
};

/// A grey stroke behind routers that belong together.
struct Band {
  std::string path;
  double width = 0;
};

struct Layout {
  double height = 0;
  std::vector<View> views;
  std::vector<Label> labels;
  std::vector<Band> bands;
  std::string caption;
  double scale = 1;  ///< By which the bands are to be shrunk, as everything else has been.
};

/// The natural layout, which is the same with and without failures.
Layout lay_out(const Topology& topology);

/// The same layout in a picture of another width. Text keeps its size, so dots shrink less than distances do.
Layout scaled_to(Layout layout, double width);

/// For hosts with several ports. `levels` is as for `level_layout`, or empty if the network is no tree.
Layout cluster_layout(const Topology& topology, std::vector<std::uint32_t> levels);

Layout grid_layout(const Grid& grid);

struct RouterGroup {
  std::string label;
  std::vector<RouterId> routers;
};

struct Ring {
  std::vector<RouterGroup> groups;
  std::string noun = "group";
  bool halves = false;  ///< The first half of the groups stands on the left, and faces the second.
};

Layout ring_layout(const Topology& topology, const Ring& ring);
/// `count` dots, clockwise from the top, joined by chords. The caller fills `dot_of`.
View circle_view(std::uint32_t count, Point centre, double radius);

/// `levels` holds each router's level, 0 at the bottom.
Layout level_layout(const Topology& topology, std::span<const std::uint32_t> levels);
/// Only the routers with a step other than `unreached`, in a column for each step.
Layout step_layout(const Topology& topology, std::span<const std::uint32_t> steps);

/// For a network of no known shape.
Layout free_layout(const Topology& topology);

/// For each vertex, the others that a channel joins it to in either direction, ascending and each once.
using Neighbours = std::vector<std::vector<std::uint32_t>>;
Neighbours neighbours_of(const Topology& topology);
/// The same between the dots of `dot_of`.
Neighbours neighbours_of(const Topology& topology, std::span<const DotId> dot_of, std::uint32_t dots);

using topology::unreached;
/// For each vertex, the hops from the nearest of `starts`.
std::vector<std::uint32_t> hops_from(const Neighbours& neighbours, const std::vector<std::uint32_t>& starts);

/// How many of `count` things to merge so that at most `most` are left: a divisor of `count`, if one is near.
std::uint32_t merge_size(std::uint32_t count, std::uint32_t most);
inline std::uint32_t pieces_of(std::uint32_t count, std::uint32_t size) { return (count + size - 1) / size; }

}  // namespace loadline::pictures
