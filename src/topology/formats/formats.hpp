#pragma once

#include <iosfwd>
#include <tuple>

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// The keys of `file:path=F,...`; `path` comes first.
std::vector<Parameter> topology_file_parameters();

/// Reads the file that `settings` names, in any known format. The `notes` say how it was understood.
/// Throws InputError, naming the file and the line, if it is wrong, ambiguous or past a limit.
TopologyParts read_topology(const Settings& settings);

/// A graph that a program holds in memory, such as one of NetworkX. Its attributes mean what they do in GraphML.
struct GraphObject {
  using Data = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  bool directed = false;
  Data data;
  std::vector<std::pair<std::string, Data>> nodes;  ///< With distinct names.
  std::vector<std::tuple<std::uint32_t, std::uint32_t, Data>> edges;
  /// Reading fills this with the router that each node became, or nothing for a host.
  std::vector<std::optional<RouterId>> routers;
};

/// The same for a graph in memory, which stands in for the file. Fills `graph.routers`.
TopologyParts read_topology(const Settings& settings, GraphObject& graph);

/// The formats that `print_topology` knows.
std::vector<std::string> written_topology_formats();

/// Writes in `format`, or else the one that the extension of `path` names. Returns sentences that say what the format
/// loses. Throws InputError if the format is unknown.
std::vector<std::string> print_topology(const Topology& topology, std::ostream& out, const std::string& path,
                                        std::string_view format);

/// Writes as ibnetdiscover would, which ibsim can load too. Returns what the format loses. Throws InputError if the
/// network cannot be an InfiniBand fabric.
std::vector<std::string> write_ibnetdiscover(const Topology& network, std::ostream& out);

}  // namespace loadline::topology
