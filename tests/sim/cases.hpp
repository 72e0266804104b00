#pragma once

#include <string>
#include <vector>

#include "loadline/simulate.hpp"
#include "routing/paths.hpp"
#include "support/support.hpp"

namespace loadline::test {

/// Every family, rings of 1 to 5, and networks with failures.
inline const std::vector<std::string> small_networks = {
    "torus:5x4",
    "torus:2x1x3,p=2",
    "torus:2x2x2",
    "torus:6",
    "torus:4x3,directed=true",
    "torus:2x5,directed=true",
    "mesh:4x3",
    "mesh:3x2x3",
    "hyperx:3x3,p=2",
    "hypercube:n=3,p=2",
    "dragonfly:p=2,a=3,h=1",
    "dragonfly:p=2,a=4,h=2,g=3,arrangement=circulant,global=1.5",
    "dragonfly:p=2,a=3,h=1,g=2",
    "dragonfly+:p=2,leaves=2,spines=2,h=1",
    "slimfly:q=3,p=2",
    "polarfly:q=3",
    "fattree:k=2,n=3",
    "leafspine:leaves=3,spines=2,p=4,links=2",
    "clos:radix=4,terminals=10",
    "jellyfish:routers=14,degree=3,p=2",
    "torus:4x4,remove-links=0-1+5-9+6-7",
    "mesh:4x4,remove-links=5-6+9-13",
    "dragonfly:p=2,a=3,h=1,remove-links=0-1+0-3",
    "fattree:k=2,n=3,remove-links=0-4+5-9",
};

/// The simulator's routings that apply to the network.
inline std::vector<Routing> routings_on(const Topology& topology) {
  std::vector<Routing> routings{Routing::min, Routing::valiant, Routing::min_adaptive, Routing::ugal, Routing::ugal_l};
  const TopologyParts& parts = topology.parts();
  if (parts.group_size > 0) routings.push_back(Routing::par);
  if (!parts.grid || parts.intact || parts.grid->kind == Grid::Kind::hyperx) return routings;
  routings.push_back(Routing::duato);
  if (parts.grid->kind != Grid::Kind::mesh) routings.push_back(Routing::romm);
  if (parts.grid->kind == Grid::Kind::torus) routings.push_back(Routing::rlb);
  return routings;
}

inline std::string case_name(const std::string& network, const Routing& routing) {
  return network + " under " + routing.spec();
}

/// Two routers with `terminals` terminals each, joined by one link.
inline Topology dumbbell(TerminalId terminals, double capacity, double speed = 1) {
  TopologyParts parts{.name = "dumbbell", .routers = 2, .channels = {{0, 1, capacity}, {1, 0, capacity}}};
  for (TerminalId id = 0; id < 2 * terminals; ++id) parts.terminals.push_back({id / terminals, speed});
  return Topology(std::move(parts));
}

}  // namespace loadline::test
