#pragma once

#include <vector>

#include "loadline/topology.hpp"

namespace loadline::routing {

/// Whether a channel of a torus joins the two ends of its ring.
inline bool wraps_round(const Channel& channel) { return (channel.to < channel.from) == (channel.direction > 0); }

/// Finds the channels of an intact grid by router, dimension and way, in whatever order the network lists them.
class GridPorts {
 public:
  /// A dimension with at least two routers.
  struct Axis {
    std::uint32_t size = 0;
    std::uint32_t stride = 0;
    std::uint32_t first_port = 0;

    std::uint32_t position(RouterId router) const { return router / stride % size; }
    RouterId moved(RouterId router, std::uint32_t from, std::uint32_t to) const {
      return router + (to - from) * stride;
    }
    /// The hops in the +1 direction, round the ring if need be.
    std::uint32_t ahead(std::uint32_t from, std::uint32_t to) const { return to - from + (to < from ? size : 0); }
    std::uint32_t next(std::uint32_t from, bool forward) const {
      if (forward) return from + 1 == size ? 0 : from + 1;
      return (from == 0 ? size : from) - 1;
    }
  };

  /// Throws InputError if the channels are not those of the grid that the network says it is.
  explicit GridPorts(const Topology& topology);

  Grid::Kind kind() const { return kind_; }
  const std::vector<Axis>& axes() const { return axes_; }
  /// On a torus or mesh, the channel to the next or the previous router.
  ChannelId step(RouterId router, const Axis& axis, bool forward) const { return port(router, axis, forward ? 0 : 1); }
  /// On a HyperX, the channel to the router at `position`.
  ChannelId jump(RouterId router, const Axis& axis, std::uint32_t position) const {
    return port(router, axis, position);
  }

  /// Appends `hops` steps along a torus or mesh from `router`, which is at `position`, and returns where they end.
  RouterId walk(RouterId router, const Axis& axis, std::uint32_t position, bool forward, std::uint32_t hops,
                std::vector<ChannelId>& path) const {
    for (; hops > 0; --hops) {
      path.push_back(step(router, axis, forward));
      const std::uint32_t next = axis.next(position, forward);
      router = axis.moved(router, position, next);
      position = next;
    }
    return router;
  }

 private:
  ChannelId port(RouterId router, const Axis& axis, std::uint32_t slot) const {
    return channels_[router * ports_ + axis.first_port + slot];
  }

  Grid::Kind kind_;
  std::vector<Axis> axes_;
  std::size_t ports_ = 0;
  std::vector<ChannelId> channels_;
};

}  // namespace loadline::routing
