#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/catalogue.hpp"

// What can be known of a topology argument without building it. To add keys to any argument, append ",key=value".
namespace loadline::topology {

std::vector<Preset> topology_presets();

struct SpecFacts {
  bool uses_seed = false;          ///< Whether the run's seed can change what is built.
  std::vector<std::string> files;  ///< The files that building it reads.
};

/// Throws InputError for an unknown name or key.
SpecFacts inspect_topology(std::string_view spec);

}  // namespace loadline::topology
