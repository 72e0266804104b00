#pragma once

#include <array>
#include <optional>

#include "routing/paths.hpp"

namespace loadline::throughput {

/// The channels of an intact dragonfly in which every two groups are joined by equally many links.
struct DragonflyWiring {
  std::size_t size = 0, groups = 0, links = 0;
  std::vector<ChannelId> local;   ///< Entry `router * size + other`, with `other` counted within the group.
  std::vector<ChannelId> global;  ///< See `between`.

  ChannelId between(std::size_t from, std::size_t to, std::size_t link) const {
    return global[(from * groups + to) * links + link];
  }
};

/// Empty unless the paths are hierarchical ones on such a dragonfly, and every router has terminals.
std::optional<DragonflyWiring> dragonfly_wiring(const routing::Paths& paths);

/// A dragonfly's wiring, with one lane for each transit group and choice of the two global links through it.
struct DragonflyLayout {
  /// The global link that an end group uses in one lane. Entry `group * lanes + lane`.
  struct Side {
    std::vector<ChannelId> channel;   ///< `no_channel` in the group's own lanes.
    std::vector<std::uint16_t> port;  ///< Its router within the end group; `size` in the group's own lanes.
    std::vector<RouterId> gate;       ///< Its router in the transit group.
    /// Entry `style * lanes + lane`, where groups of one style have the same gates. The two sides' values sum to
    /// `first gate * (size + 1) + second gate % size`.
    std::vector<std::uint32_t> transit;
    std::vector<std::uint32_t> first_port_lane, port_lanes;  ///< For each router, the lanes of which it is the port.

    std::span<const std::uint32_t> lanes_at(RouterId router) const {
      return {port_lanes.data() + first_port_lane[router], port_lanes.data() + first_port_lane[router + 1]};
    }
  };
  /// A flow between two groups.
  struct Crossing {
    std::uint32_t flow = 0, source = 0, destination = 0;
    std::uint32_t from = 0, to = 0;  ///< The groups.
  };
  /// Consecutive crossings between the same two styles.
  struct Run {
    std::uint32_t begin = 0, end = 0, from = 0, to = 0;
    bool usually_one_gate = false;             ///< In most lanes both links meet at one router.
    std::uint32_t first_odd = 0, end_odd = 0;  ///< The other lanes, in `odd_lanes`.
  };

  static constexpr std::size_t slots = 7;
  std::size_t size = 0, groups = 0, lanes_per_group = 0, lanes = 0;
  std::vector<ChannelId> local;  ///< Entry `router * size + other`, with `other` counted within the group.
  std::array<Side, 2> sides;     ///< The source's, and the destination's.
  std::span<const Flow> flows;
  bool via_groups = false;  ///< A lane is then one path, straight from gate to gate.
  std::vector<Crossing> crossings;
  std::vector<Run> runs;
  std::vector<std::uint32_t> odd_lanes;
  std::vector<std::uint32_t> inner_flows;  ///< Those inside one group.
  std::size_t visits = 0;                  ///< About how many lanes all the runs look at.
};

/// Empty where `dragonfly_kernel` does not apply.
std::optional<DragonflyLayout> lay_out_dragonfly(const routing::Paths& paths, std::span<const Flow> flows);

}  // namespace loadline::throughput
