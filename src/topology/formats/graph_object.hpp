#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// A graph that a program holds in memory, such as one of NetworkX. Its attributes mean what they do in GraphML.
struct GraphObject {
  using Data = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  bool directed = false;
  Data data;
  std::vector<std::pair<std::string, Data>> nodes;  ///< With distinct names.
  std::vector<std::tuple<NodeIndex, NodeIndex, Data>> edges;
  /// Reading fills this with the router that each node became, or nothing for a host.
  std::vector<std::optional<RouterId>> routers;
};

void read_graph_object(const GraphObject& graph, Drawing& drawing);

}  // namespace loadline::topology
