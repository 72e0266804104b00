// Stands in for dot.cpp in a build without Graphviz.
#include "topology/formats/readers.hpp"

namespace loadline::topology {

void read_dot(std::string_view /*text*/, Drawing& drawing) {
  drawing.reject(
      "this Loadline was built without Graphviz, which reads DOT; build it with -Dgraphviz=enabled, or "
      "give the network as GraphML or an edge list");
}

}  // namespace loadline::topology
