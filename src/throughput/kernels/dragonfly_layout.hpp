#pragma once

#include <array>
#include <optional>

#include "routing/paths.hpp"

namespace loadline::throughput {

/// A dragonfly's wiring, with one lane for each transit group and choice of the two global links through it.
struct DragonflyLayout {
  /// The global link that an end group uses in one lane. Entry `group * lanes + lane`.
  struct Side {
    std::vector<ChannelId> channel;   ///< `no_channel` in the group's own lanes and in padding.
    std::vector<std::uint32_t> port;  ///< Its router within the end group.
    std::vector<RouterId> gate;       ///< Its router in the transit group.
    /// Entry `style * lanes + lane`, where groups of one style have the same gates. The two sides' values sum to the
    /// index in `local` of gate to gate.
    std::vector<std::uint32_t> transit;
  };
  /// A flow between two groups.
  struct Crossing {
    std::uint32_t flow = 0, source = 0, destination = 0;
    std::uint32_t from = 0, to = 0;  ///< The groups.
  };
  /// Consecutive crossings between the same two styles.
  struct Run {
    std::uint32_t begin = 0, end = 0, from = 0, to = 0;
  };

  static constexpr std::size_t slots = 7;
  std::size_t size = 0, groups = 0, lanes_per_group = 0, lanes = 0;
  std::vector<ChannelId> local;  ///< Entry `router * size + other`, with `other` counted within the group.
  std::array<Side, 2> sides;     ///< The source's, and the destination's.
  std::span<const Flow> flows;
  std::vector<Crossing> crossings;
  std::vector<Run> runs;
  bool via_groups = false;                 ///< A lane is then one path, straight from gate to gate.
  std::vector<std::uint32_t> inner_flows;  ///< Those inside one group.
};

/// Empty where `dragonfly_kernel` does not apply.
std::optional<DragonflyLayout> lay_out_dragonfly(const routing::Paths& paths, std::span<const Flow> flows);

}  // namespace loadline::throughput
