#include "sim/route_rules.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline::sim {
namespace {

bool is_quadrant_routing(Routing routing) { return routing == Routing::romm || routing == Routing::rlb; }

routing::Paths paths_to_simulate(const Topology& topology, const SimulationOptions& options) {
  if (options.routing == Routing::optimal) {
    refuse("‹routing=optimal›: it is a bound on every routing, which no router runs; simulate ugal or min-adaptive");
  }
  if (options.routing == Routing::par && topology.parts().group_size == 0) {
    refuse("‹routing=par›: it needs a dragonfly, which {} is not; use ugal-l", topology.parts().name);
  }
  if (options.routing == Routing::duato && options.minimal != MinimalSet::automatic &&
      options.minimal != MinimalSet::shortest) {
    refuse("‹minimal›: duato takes any shortest path; leave the option out");
  }
  // These find their own paths, and need only the lengths of the minimal ones.
  if (options.routing == Routing::duato || is_quadrant_routing(options.routing)) return {topology, Routing::min};
  return {topology, options.routing, options.minimal};
}

}  // namespace

RouteRules::RouteRules(const Topology& topology, const SimulationOptions& options, const Deadline& deadline,
                       std::uint32_t longest_fixed_route)
    : routing_(options.routing),
      paths_(paths_to_simulate(topology, options)),
      uses_classes_(options.vc_classes && routing_ != Routing::duato),
      two_legs_(routing_ == Routing::valiant || routing_ == Routing::ugal || routing_ == Routing::ugal_l ||
                routing_ == Routing::par) {
  if (is_quadrant_routing(routing_)) quadrants_.emplace(topology, routing_);
  if (routing_ == Routing::duato) duato_.emplace(topology);
  if (duato_ && longest_fixed_route > 0) refuse("‹routing=duato›: its VCs cannot carry fixed routes; use min");

  if (!uses_classes_) {
    leg_classes_ = single_class();
  } else if (longest_fixed_route == 0) {
    leg_classes_ = quadrants_ ? quadrant_classes(topology) : minimal_leg_classes(paths_, deadline);
  }
  std::uint32_t longest_leg = deadline.should_stop() ? 1 : paths_.minimal().longest();
  if (routing_ == Routing::rlb) longest_leg *= 2;
  longest_leg = std::max(longest_leg, longest_fixed_route);
  if (!leg_classes_) leg_classes_ = hop_classes(longest_leg);
  longest_ = longest_leg * (two_legs_ ? 2 : 1) + (routing_ == Routing::par ? 1 : 0);

  if (duato_ && options.vc_classes) vcs_needed_ = duato_->escape_vcs() + 1;
  for (ChannelId id = 0; id < topology.channels().size(); ++id) vcs_needed_ = std::max(vcs_needed_, classes(id));
}

bool RouteRules::in_one_group(RouterId first, RouterId second) const {
  const std::uint32_t size = paths_.topology().parts().group_size;
  return first / size == second / size;
}

std::uint32_t RouteRules::classes(ChannelId channel) const {
  if (!uses_classes_) return 1;
  const Channel& ends = paths_.topology().channels()[channel];
  const bool tentative = routing_ == Routing::par && in_one_group(ends.from, ends.to);
  return leg_classes_->count(channel) * (two_legs_ ? 2 : 1) + (tentative ? 1 : 0);
}

void RouteRules::assign(std::span<const ChannelId> path, std::size_t first_leg, std::uint16_t* classes) const {
  if (!two_legs_ || !uses_classes_ || first_leg == path.size()) return leg_classes_->assign(path, classes);
  leg_classes_->assign(path.first(first_leg), classes);
  leg_classes_->assign(path.subspan(first_leg), classes + first_leg);
  for (std::size_t hop = first_leg; hop < path.size(); ++hop) classes[hop] += leg_classes_->count(path[hop]);
}

bool RouteRules::reconsiders(std::span<const ChannelId> minimal) const {
  if (routing_ != Routing::par || minimal.size() < 2) return false;
  const auto channels = paths_.topology().channels();
  const Channel& first = channels[minimal.front()];
  return in_one_group(first.from, first.to) && !in_one_group(first.from, channels[minimal.back()].to);
}

}  // namespace loadline::sim
