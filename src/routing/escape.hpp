#pragma once

#include "routing/dag.hpp"
#include "routing/grid_ports.hpp"

namespace loadline::routing {

/// Duato's protocol: any channel that brings a packet nearer on an adaptive VC, or dimension order on an escape VC.
class EscapeRouting {
 public:
  struct Escape {
    ChannelId channel = no_channel;
    std::uint32_t vc = 0;
  };

  /// The network must be an intact torus or mesh.
  explicit EscapeRouting(const Topology& topology) : ports_(topology) {}

  /// The lowest VCs of every channel are the escape VCs.
  std::uint32_t escape_vcs() const { return ports_.kind() == Grid::Kind::mesh ? 1 : 2; }
  /// Replaces `nearer` with the channels that bring a packet nearer. The two routers must differ.
  Escape choices(RouterId router, RouterId destination, Path& nearer) const;

 private:
  GridPorts ports_;
};

}  // namespace loadline::routing
