#pragma once

#include "core/tables/table.hpp"
#include "topology/formats/drawing.hpp"

// What a graph's attributes and a table's columns say about a network. Keys are matched in any letter case.
namespace loadline::topology {

struct KeyValue {
  std::string_view key;
  std::string_view value;
  const Row* row = nullptr;  ///< For a table's cell, whose number may have a decimal comma.
  std::size_t column = 0;
};
using Attributes = std::vector<KeyValue>;

/// The last value wins, so that a format's defaults can be listed first. It is cut short, as every node may share it.
std::string_view value_of(const Attributes& attributes, std::string_view key);

/// "np.float64(2.5)", as NumPy 2 prints a number, becomes "2.5", wherever it stands.
std::string without_numpy_types(std::string_view text);

/// Must come before the nodes and edges: it tells whether the file is one of ours.
void describe_graph(Drawing& drawing, const Attributes& attributes);
void describe_node(Drawing& drawing, NodeIndex node, const Attributes& attributes);

/// What the name of an edge's attribute, or the heading of a column, says about its values.
struct EdgeKey {
  enum Kind { unknown, speed, weight, latency, length, port, remark, unused };
  Kind kind = unknown;
  std::size_t rank = 0;  ///< Of two keys for speeds, the lower wins.
  std::string unit;      ///< As in "Speed (Gb/s)" or "latency_ns".
};

EdgeKey edge_key(std::string_view name);

class EdgeDescriber {
 public:
  /// In a table, `weight` heads capacities, and a column with an unknown heading might.
  explicit EdgeDescriber(Drawing& drawing, bool is_table = false) : drawing_(drawing), is_table_(is_table) {}

  DrawnEdge& add(NodeIndex from, NodeIndex to, const Attributes& attributes);
  /// NetworkX's "{'capacity': 2, 'weight': 1}".
  DrawnEdge& add_with_dictionary(NodeIndex from, NodeIndex to, std::string text);
  /// Notes which key gave the speeds, or leaves them open if another might have. Throws InputError if no edge has the
  /// key that the user named.
  void finish();

 private:
  const EdgeKey& meaning(std::string_view name);
  void read_speed(DrawnEdge& edge, const KeyValue& attribute);
  void read_latency(DrawnEdge& edge, const KeyValue& attribute);
  void read_length(DrawnEdge& edge, const KeyValue& attribute);

  Drawing& drawing_;
  bool is_table_;
  std::unordered_map<std::string, EdgeKey> meanings_;
  std::string speed_key_;
  std::string latency_key_;
  std::string possible_speed_key_;
  std::size_t possible_speed_line_ = 0;
};

}  // namespace loadline::topology
