#include "topology/families/family.hpp"

namespace loadline::topology {

const std::vector<Family>& families() {
  static const std::vector<Family> all = {
      torus_family(),          mesh_family(),      dragonfly_family(), slimfly_family(),
      dragonfly_plus_family(), polarfly_family(),  hyperx_family(),    hypercube_family(),
      fattree_family(),        leafspine_family(), clos_family(),      jellyfish_family(),
  };
  return all;
}

}  // namespace loadline::topology
