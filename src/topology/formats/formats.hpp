#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// The keys of `file:path=F,...`; `path` comes first.
std::vector<Parameter> topology_file_parameters();

/// Reads the file that `settings` names, in any known format. The `notes` say how it was understood.
/// Throws InputError, naming the file and the line, if it is wrong, ambiguous or past a limit.
TopologyParts read_topology(const Settings& settings);

struct GraphObject;
/// The same for a graph in memory, which stands in for the file. Fills `graph.routers`.
TopologyParts read_topology(const Settings& settings, GraphObject& graph);

/// The formats that `print_topology` knows.
std::vector<std::string> written_topology_formats();

/// Writes in `format`, or else the one that the extension of `path` names. Returns sentences that say what the format
/// loses. Throws InputError if the format is unknown.
std::vector<std::string> print_topology(const Topology& topology, std::ostream& out, const std::string& path,
                                        std::string_view format);

}  // namespace loadline::topology
