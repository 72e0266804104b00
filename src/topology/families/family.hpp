#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// What a buyer asks of a network.
struct Budget {
  std::uint32_t terminals = 0;  ///< At least this many.
  std::uint32_t radix = 0;      ///< At most this many ports on a router, those of its terminals included.
};

/// Help, validation, the design search and the contract test all come from these records.
struct Family {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;
  /// Need not fill in the name and the family.
  std::function<TopologyParts(const Settings& settings, std::uint64_t seed)> build;
  /// Specs that meet the budget: for each shape and number of terminals a router, the smallest. May be null.
  std::function<std::vector<std::string>(const Budget& budget)> fitting;
};

const std::vector<Family>& families();

Family torus_family();
Family mesh_family();
Family dragonfly_family();
Family slimfly_family();
Family dragonfly_plus_family();
Family polarfly_family();
Family hyperx_family();
Family hypercube_family();
Family fattree_family();
Family leafspine_family();
Family clos_family();
Family jellyfish_family();

}  // namespace loadline::topology
