#include "topology/formats/graph_object.hpp"

#include "topology/formats/attributes.hpp"

namespace loadline::topology {
namespace {

Attributes viewed(const GraphObject::Data& data) {
  Attributes attributes;
  for (const auto& [key, value] : data) attributes.push_back({key, value});
  return attributes;
}

}  // namespace

void read_graph_object(const GraphObject& graph, Drawing& drawing) {
  // A drawing program makes arrows by default, but a programmer chooses them.
  if (!drawing.options.links) drawing.options.links = graph.directed ? LinkListing::directed : LinkListing::once;
  describe_graph(drawing, viewed(graph.data));
  for (const auto& [name, data] : graph.nodes) describe_node(drawing, drawing.declare(name, 0), viewed(data));
  EdgeDescriber describer(drawing);
  for (const auto& [from, to, data] : graph.edges) {
    DrawnEdge& edge = drawing.add_edge(from, to, 0);
    edge.arrow = graph.directed;
    describer.describe(edge, viewed(data));
  }
  describer.finish();
}

}  // namespace loadline::topology
