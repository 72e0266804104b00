#pragma once

#include "loadline/routing.hpp"

namespace loadline::routing {

/// The routing whose LP bounds `routing`: itself, unless only the simulator has it.
constexpr Routing bounding_routing(Routing routing) {
  if (routing == Routing::ugal_l || routing == Routing::par) return Routing::ugal;
  return routing == Routing::duato ? Routing::min_adaptive : routing;
}

}  // namespace loadline::routing
