#pragma once

#include <bit>

#include "report/charts/figure.hpp"
#include "topology/search.hpp"

// Where a network's routers stand in a picture, and which of them share a dot.
namespace loadline::pictures {

using charts::Point;
inline constexpr double sheet_width = charts::picture_width;

using DotId = std::uint32_t;
using topology::unreached;
inline constexpr DotId no_dot = unreached;

/// One view of the network. Most layouts have one; a grid of many dimensions is seen from several sides.
struct View {
  std::vector<Point> dots;
  std::vector<DotId> dot_of;  ///< For each router; `no_dot` leaves it out.
  double radius = 10;         ///< Of a dot.
  /// How far the middle of the line between two dots lies off the straight way, in either direction. May be empty.
  std::function<Point(DotId, DotId)> bow;
  /// For each dimension of a torus, the stub by which a link that wraps round leaves the last router.
  std::vector<Point> stubs;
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
};

/// The natural layout, which is the same with and without failures.
Layout lay_out(const Topology& topology);

using Groups = std::vector<std::vector<RouterId>>;
/// The routers that have each of the `values`, from the lowest. Those that are `unreached` are left out.
Groups groups_by(std::span<const std::uint32_t> values);
/// The routers in groups of `size`, by their numbers.
Groups consecutive_groups(RouterId routers, std::uint32_t size);
/// Adds a dot for each group, or for several consecutive ones if there are over `most`. `place` says where each of so
/// many dots stands. Returns the number of groups in a dot.
std::uint32_t add_dots(View& view, std::span<const std::vector<RouterId>> groups, std::uint32_t most,
                       const std::function<Point(DotId dot, double dots)>& place);
/// The same for a row across the sheet, with its name to the left.
std::uint32_t add_row(Layout& layout, const Groups& groups, std::uint32_t most, double y, const std::string& name);

/// For hosts with several ports. `levels` is as for `level_layout`, or empty if the network is no tree.
Layout cluster_layout(const Topology& topology, std::vector<std::uint32_t> levels);

Layout grid_layout(const Grid& grid);

struct Ring {
  Groups groups;
  std::string noun = "group";
  bool halves = false;  ///< The first half of the groups stands on the left, and faces the second.
};

/// Each router has a dot, unless there are too many.
Layout ring_layout(const Topology& topology, const Ring& ring);
/// Each group has a dot, unless there are over `most`.
Layout circle_layout(const Ring& ring, std::uint32_t most);
/// Adds a view of that, with chords for its lines. Returns the number of groups in a dot.
std::uint32_t add_circle(Layout& layout, const Ring& ring, std::uint32_t most, Point centre, double radius);

/// `levels` holds each router's level, 0 at the bottom.
Layout level_layout(const Topology& topology, std::span<const std::uint32_t> levels);
/// Only the routers with a step other than `unreached`, in a column for each step.
Layout step_layout(const Topology& topology, std::span<const std::uint32_t> steps);

/// For a network of no known shape.
Layout free_layout(const Topology& topology);

/// For each vertex, the others that a channel joins it to in either direction, ascending and each once.
using Neighbours = std::vector<std::vector<std::uint32_t>>;
/// The vertices are the routers, or the dots of `dot_of` if that is given.
Neighbours neighbours_of(const Topology& topology, std::span<const DotId> dot_of = {});
/// For each vertex, the hops from the nearest of `starts`.
std::vector<std::uint32_t> hops_from(const Neighbours& neighbours, const std::vector<std::uint32_t>& starts);

/// Every how-manyth of some things that stand `step` pixels apart has `room` for a label.
inline std::uint32_t stride_for(double room, double step) {
  return std::bit_ceil(static_cast<std::uint32_t>(std::ceil(room / step)));
}
/// How many of `count` things to merge so that at most `most` are left: a divisor of `count`, if one is near.
std::uint32_t merge_size(std::uint32_t count, std::uint32_t most);
inline std::uint32_t pieces_of(std::uint32_t count, std::uint32_t size) { return (count + size - 1) / size; }

}  // namespace loadline::pictures
