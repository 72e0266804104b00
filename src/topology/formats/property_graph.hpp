#pragma once

#include "topology/formats/drawing.hpp"
#include "topology/slots.hpp"

namespace loadline::topology {

using Properties = std::vector<std::pair<const char*, std::string>>;

/// A network as the attributes that GraphML, DOT and NetworkX hold, and that attributes.hpp reads back.
class PropertyGraph {
 public:
  /// Terminals are a count on each router where that says it all, and their names are not to be kept.
  PropertyGraph(const Topology& network, bool keeps_structure, bool keeps_host_names);

  Properties of_graph() const;
  Properties of_router(RouterId router) const;
  Properties of_channel(const Channel& channel) const;
  /// How many hosts are nodes of the graph: all, or none.
  TerminalId hosts() const { return draws_hosts_ ? parts_.terminals.size() : 0; }
  Properties of_host(TerminalId host) const;
  /// The working ports of those hosts.
  std::vector<Port> ports() const;

 private:
  const TopologyParts& parts_;
  Properties structure_;
  Slots slots_;
  bool draws_hosts_;
};

/// Gives the assembled network its family, coordinates, groups and copies back, if its channels still fit them. Routing
/// trusts them, and the file may have been edited since it was written.
void restore_structure(Drawing& drawing);

/// GraphML's name for the type of a property's values: "long", "double" or "string".
const char* property_type(std::string_view key);

}  // namespace loadline::topology
