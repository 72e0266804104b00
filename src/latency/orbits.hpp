#pragma once

#include <vector>

#include "latency/fabric.hpp"

namespace loadline::latency {

/// The routers and links that a translation of a torus maps onto each other, with its traffic. They behave alike, so
/// the model solves one of each orbit.
class Orbits {
 public:
  /// Without `merge`, and on other networks, everything is of its own orbit.
  Orbits(const Fabric& fabric, const Demand& demand, bool merge);

  /// The first router and the first link of each orbit.
  const std::vector<RouterId>& routers() const { return routers_; }
  const std::vector<LinkId>& links() const { return links_; }
  std::uint32_t of_router(RouterId router) const { return of_router_[router]; }
  std::uint32_t of_link(LinkId link) const { return of_link_[link]; }

  /// Where each translation takes router 0. Every orbit has this many members.
  const std::vector<RouterId>& shifts() const { return shifts_; }
  TerminalId shifted(TerminalId terminal, RouterId shift) const;

 private:
  RouterId shifted_router(RouterId router, RouterId shift) const;
  bool keeps(const Demand& demand, RouterId shift) const;
  void find_shifts(const Demand& demand, RouterId routers);
  void sort_links(const Fabric& fabric);

  std::vector<std::uint32_t> sizes_;
  std::uint32_t slots_ = 1;  // Terminals on a router.
  std::vector<RouterId> shifts_ = {0};
  std::vector<RouterId> routers_;
  std::vector<LinkId> links_;
  std::vector<std::uint32_t> of_router_;
  std::vector<std::uint32_t> of_link_;
};

}  // namespace loadline::latency
