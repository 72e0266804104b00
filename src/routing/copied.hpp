#pragma once

#include "routing/minimal_sets.hpp"

namespace loadline::routing {

/// The paths that `family_paths` gives an intact network. If that is made of copies, as planes and rails are, each
/// copy has the paths of the original.
std::unique_ptr<const NumberedPaths> in_every_copy(
    const Topology& topology, std::unique_ptr<const NumberedPaths> (*family_paths)(const Topology&));

}  // namespace loadline::routing
