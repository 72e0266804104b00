#pragma once

#include "routing/grid_ports.hpp"
#include "routing/paths.hpp"

namespace loadline::sim {

/// Duato's protocol: any channel that brings a packet nearer on an adaptive VC, or dimension order on an escape VC.
class DuatoRouting {
 public:
  struct Escape {
    ChannelId channel = no_channel;
    std::uint32_t vc = 0;
  };

  /// Throws InputError unless the network is an intact torus or mesh.
  explicit DuatoRouting(const Topology& topology);

  /// The lowest VCs of every channel are the escape VCs.
  std::uint32_t escape_vcs() const { return ports_.kind() == Grid::Kind::mesh ? 1 : 2; }
  /// Replaces `nearer` with the channels that bring a packet nearer. The two routers must differ.
  Escape choices(RouterId router, RouterId destination, routing::Path& nearer) const;

 private:
  routing::GridPorts ports_;
};

}  // namespace loadline::sim
