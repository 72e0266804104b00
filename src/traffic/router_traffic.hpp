#pragma once

#include <memory>
#include <span>
#include <vector>

#include "loadline/traffic.hpp"

namespace loadline::traffic {

/// A demand summed to routers. Blocks stay implicit, and traffic inside one router is left out. Safe to share between
/// threads, and cheap to copy.
class RouterTraffic {
 public:
  RouterTraffic(const Topology& topology, const Demand& demand);

  /// At least the number of flows and at most twice it, found without listing them.
  std::uint64_t flow_bound() const;
  /// Replaces `flows` with those into `destination`, by ascending source, in time proportional to their number.
  void flows_into(RouterId destination, std::vector<Flow>& flows) const;
  /// Every flow, by destination and then source.
  std::vector<Flow> flows() const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

/// Throws InputError naming a pair of terminals that has traffic and is not connected, and how many such pairs there
/// are; or if the demand is for another number of terminals. Takes linear time on a connected network.
void require_connected(const Topology& topology, const Demand& demand);

}  // namespace loadline::traffic
