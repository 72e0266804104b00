#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/formats/drawing.hpp"

// What the attributes of GraphML, GML and DOT say about a network. Keys are matched in any letter case.
namespace loadline::topology {

struct KeyValue {
  std::string_view key;
  std::string_view value;
};
using Attributes = std::vector<KeyValue>;

/// "np.float64(2.5)", as NumPy 2 prints a number, becomes "2.5", wherever it stands.
std::string without_numpy_types(std::string_view text);

/// Must come before the nodes and edges: it tells whether the file is one of ours.
void describe_graph(Drawing& drawing, const Attributes& attributes);
void describe_node(Drawing& drawing, NodeIndex node, const Attributes& attributes);

class EdgeDescriber {
 public:
  explicit EdgeDescriber(Drawing& drawing) : drawing_(drawing) {}

  void describe(DrawnEdge& edge, const Attributes& attributes);
  /// NetworkX's "{'capacity': 2, 'weight': 1}".
  void describe_from_dictionary(DrawnEdge& edge, std::string text);
  /// Notes which attribute gave the capacities. Throws InputError if no edge has the one that the user named.
  void finish();

 private:
  void read_speed(DrawnEdge& edge, const Attributes& attributes);

  Drawing& drawing_;
  std::string speed_key_;
  std::string passed_over_;  // An attribute that might have been meant as a capacity.
};

}  // namespace loadline::topology
