#pragma once

#include <optional>

#include "routing/minimal_sets.hpp"

namespace loadline::routing {

/// The paths between two groups of a dragonfly that pass through a third: a global link into it and one out of it,
/// with a local hop wherever one is needed. After failures, those that survive.
class TransitGroups {
 public:
  /// Throws InputError unless the network is a dragonfly.
  explicit TransitGroups(const Topology& topology);

  /// Appends a path that is drawn as on the intact network, and returns its hops into the transit group. Empty, with
  /// anything appended, if the path has failed or there is no third group.
  std::optional<std::uint32_t> try_draw(RouterId source, RouterId destination, Random& random, Path& path) const;
  /// Replaces `paths`. They keep the chances that they have on the intact network.
  void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const;
  /// The hops of a listed path into its transit group.
  std::uint32_t first_leg(const Path& path) const;

 private:
  /// Of the router's own plane or rail.
  std::uint32_t first_group(RouterId router) const { return router / size_ / groups_ * groups_; }
  RouterId enter(RouterId source, std::uint32_t transit, std::uint32_t link, Path& path) const;
  bool survives(std::span<ChannelId> channels) const;

  Topology topology_;
  const Topology& intact_;
  std::uint32_t size_;
  std::uint32_t groups_;
  std::unique_ptr<const NumberedPaths> legs_;
  std::vector<ChannelId> ids_;
};

}  // namespace loadline::routing
