#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loadline/topology.hpp"
#include "topology/catalogue.hpp"

// What can be known of a topology argument without building it. To add keys to any argument, append ",key=value".
namespace loadline::topology {

std::vector<Preset> topology_presets();
/// The keys that every family and every file takes.
std::vector<Parameter> common_topology_parameters();

/// As `make_topology`, but a file may leave its links or speeds open. The caller must `require_known` what it needs.
Topology open_topology(std::string_view spec, std::uint64_t seed);

struct GraphObject;
/// The same for a graph in memory. `keys` are those of a file, as in "p=2,planes=2".
Topology open_graph(GraphObject& graph, std::string_view keys, std::uint64_t seed);

struct Family;
struct SpecFacts {
  bool uses_seed = false;          ///< Whether the run's seed can change what is built.
  std::vector<std::string> files;  ///< The files that building it reads.
  const Family* family = nullptr;  ///< Null for a file.
  bool has_own_keys = false;       ///< Whether it gives any key but those that every family takes.
  std::string common_keys;         ///< The others, as in ",planes=2,gbps=400".
};

/// Throws InputError for an unknown name or key.
SpecFacts inspect_topology(std::string_view spec);

}  // namespace loadline::topology
