#pragma once

#include "commands/simulation/reports.hpp"

namespace loadline::commands {

/// What `simulate` found for one routing.
struct RoutingResult {
  std::string routing;
  Illustrated page;
};

/// The results of several routings as one: their fields as the table `routings`, each of their tables under one
/// heading, and their curves in one figure.
Illustrated side_by_side(std::span<const RoutingResult> results);

}  // namespace loadline::commands
