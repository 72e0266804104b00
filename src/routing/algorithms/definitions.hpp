#pragma once

#include "routing/paths.hpp"

// What the files of this folder share.
namespace loadline::routing {

/// via, max-hops, minimal and valiant.
std::vector<Parameter> ugal_keys();
/// UGAL's paths and numbers of candidates, by those keys.
Algorithm ugal_algorithm(const Settings& keys);

/// The same for routers that choose by what they see themselves. The caller sets the rule.
Algorithm local_ugal_algorithm(const Settings& keys);

/// True of any two routers of a network that has no groups.
inline bool in_one_group(const Topology& topology, RouterId first, RouterId second) {
  const std::uint32_t size = topology.parts().group_size;
  return size == 0 || first / size == second / size;
}

}  // namespace loadline::routing
