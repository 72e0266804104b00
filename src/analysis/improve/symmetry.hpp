#pragma once

#include <functional>

#include "loadline/topology.hpp"

namespace loadline::analysis {

/// An automorphism of a network: the image of each router and of each channel.
struct Symmetry {
  std::vector<RouterId> routers;
  std::vector<ChannelId> channels;
  bool reverses = false;  ///< A channel's image runs the other way.
};

/// Something directed that a symmetry must map onto another with the same label, such as a channel or a flow.
struct Arc {
  RouterId from = 0;
  RouterId to = 0;
  std::pair<double, int> label;

  auto operator<=>(const Arc&) const = default;
};

/// Generators of the symmetries that keep `arcs` and each vertex's label. Each is verified. The search does limited
/// work, so on rare graphs they generate only a subgroup. Arc i gives `Symmetry::channels[i]`, so put channels first.
/// The first vertices are the `routers`. Any others only constrain those, and may hide some symmetries.
std::vector<Symmetry> find_symmetries(RouterId routers, std::span<const std::uint64_t> labels,
                                      std::span<const Arc> arcs, bool with_reversal);

/// The classes of items that some symmetries map onto each other.
struct Orbits {
  struct Item {
    std::uint32_t orbit = UINT32_MAX;
    /// An item that is not its orbit's first is the image of item `parent` under symmetry number `symmetry`.
    std::uint32_t parent = 0;
    std::uint32_t symmetry = 0;
  };

  Orbits() = default;
  Orbits(std::size_t count, std::span<const Symmetry> symmetries,
         const std::function<std::size_t(const Symmetry&, std::uint32_t item)>& image);

  std::vector<Item> items;
  std::vector<std::uint32_t> firsts, sizes;  ///< Of each orbit.
};

}  // namespace loadline::analysis
