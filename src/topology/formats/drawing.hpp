#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/error.hpp"
#include "topology/formats/options.hpp"
#include "topology/formats/speed.hpp"
#include "topology/subnet.hpp"

namespace loadline::topology {

using NodeIndex = std::uint32_t;

/// The newest version of the additions that our own files make to their formats. Version 2 has hosts with several
/// ports, which a reader of version 1 would take apart. Every other network is still written as version 1.
inline constexpr int newest_version = 2;
inline constexpr std::uint32_t most_nodes_in_file = 1U << 22;
/// So that a short file cannot ask for much memory.
inline constexpr std::uint32_t most_terminals_stated = 1U << 16;
inline constexpr std::size_t longest_name = 500;

/// The same for every Unicode spelling of a name: an accented letter may be one character or two, and a digit wide.
std::string composed(std::string_view name);

/// What has a port on an InfiniBand switch and sends none of an application's traffic.
enum class Service : std::uint8_t { none, aggregation_node, subnet_router };

struct DrawnNode {
  std::string id;     ///< What edges call it.
  std::string label;  ///< What people call it, if that is something else.
  std::uint32_t line = 0;
  bool declared = false;  ///< Whether the file describes it, rather than only pointing at it.
  bool host = false;
  bool forwards = false;  ///< Whether it is a host that the user made a router.
  Service service = Service::none;
  std::optional<std::uint8_t> level;
  std::optional<std::uint32_t> terminals;  ///< How many hang off this router, where the file gives a count.
  std::optional<std::uint32_t> server;     ///< A host's entry in `TopologyParts::nodes`.
  std::optional<std::uint32_t> place;      ///< Which terminal's place a host took, as in `Copies::host_at`.
  std::uint32_t number = 0;                ///< Its place among the routers or the hosts, once they are assembled.
};

struct DrawnEdge {
  NodeIndex from = 0;
  NodeIndex to = 0;
  std::uint32_t line = 0;
  Speed speed;
  std::uint32_t from_port = 0;  ///< Ports tell parallel cables apart; 0 where none is named.
  std::uint32_t to_port = 0;
  std::uint32_t latency = 0;
  std::uint16_t link_class = 0;
  bool arrow = true;  ///< False where the file says that the edge has no direction.
};

constexpr std::uint64_t port_key(NodeIndex node, std::uint32_t port) { return std::uint64_t{node} << 32 | port; }

/// What a format's arrows mean when the user does not say.
enum class Arrows {
  plain,      ///< Each is a link, unless every one is also listed the other way.
  drawn,      ///< They are one-way if every node can then reach every other, and otherwise only a way to draw links.
  declared,   ///< The file calls them one-way. If some node then cannot reach another, the user must confirm that.
  both_ends,  ///< Cables, which may be listed from either end or from both.
};

/// What a family knew of a network, as our own GraphML keeps it.
struct DrawnStructure {
  std::string family;
  std::string grid;  ///< A spec such as "torus:4x4".
  std::uint32_t group_size = 0;
  /// If the network is made of copies, the routers in each; otherwise 0. The members above then describe one copy.
  std::uint32_t copy_routers = 0;
  std::uint32_t planes = 1;
  std::uint32_t rails = 1;
  std::vector<std::uint32_t> places;  ///< Each terminal's `DrawnNode::place`, if they have one.
};

/// Nodes and edges as a file lists them: what every reader makes, before any is taken as a router, terminal or link.
class Drawing {
 public:
  explicit Drawing(ReadOptions given) : options(std::move(given)) {}

  /// Adds the node if it is new.
  NodeIndex node(std::string_view id, std::size_t line);
  std::optional<NodeIndex> find(std::string_view id) const;
  /// As `node`, but refuses a second description.
  NodeIndex declare(std::string_view id, std::size_t line);
  /// Refuses the first node that is pointed at and never described; `kind` is the format's word for one.
  void require_declared(std::string_view kind) const;
  DrawnEdge& add_edge(NodeIndex from, NodeIndex to, std::size_t line);
  bool has_host(const DrawnEdge& edge) const { return nodes[edge.from].host || nodes[edge.to].host; }
  /// Gives an edge a latency that the file states as a time, or leaves the latencies open if no key says how long a
  /// cycle is.
  void set_delay(DrawnEdge& edge, double nanoseconds);

  /// Makes the lines past `lines_before` those of another file.
  void add_file(const std::string& path, std::size_t lines_before) { added_files_.emplace_back(lines_before, path); }
  /// "FILE:LINE", or "FILE" for line 0.
  std::string place(std::size_t line) const;
  template <class... Args>
  [[noreturn]] void refuse_at(std::size_t line, fmt::format_string<Args...> message, Args&&... args) const {
    refuse("{}: {}", place(line), fmt::format(message, std::forward<Args>(args)...));
  }
  /// As `refuse_at`, but only a computation that needs `what` is refused. The first reason for each is kept.
  template <class... Args>
  void leave_open(std::string Unknowns::*what, std::size_t line, fmt::format_string<Args...> message, Args&&... args) {
    if (!(unknown.*what).empty()) return;
    unknown.*what = fmt::format("{}: {}", place(line), fmt::format(message, std::forward<Args>(args)...));
  }
  /// "'a' to 'b'", for messages.
  std::string ends(const DrawnEdge& edge) const;
  /// Refuses a file of ours from a later version.
  void require_known_version(std::string_view version, std::size_t line) const;

  ReadOptions options;
  std::vector<DrawnNode> nodes;
  std::vector<DrawnEdge> edges;
  Arrows arrows = Arrows::plain;
  bool one_way_latencies = false;  ///< Whether an edge's latency leaves out the way back.
  bool ours = false;               ///< Whether this program wrote the file.
  std::vector<std::string> link_classes;
  DrawnStructure structure;
  std::optional<double> gbps;
  bool relay = false;
  std::uint64_t unused_ports = 0;
  std::vector<std::string> notes;
  Unknowns unknown;
  /// In a list, how each name was first written, by its lower case.
  std::unordered_map<std::string, std::string> first_spellings;
  /// In an InfiniBand dump, by `port_key`. A switch's own address is at its port 0.
  std::unordered_map<std::uint64_t, Subnet::Address> addresses;

 private:
  /// Our own files name each node in one way.
  std::string key_of(std::string_view id) const { return ours ? std::string(id) : composed(id); }

  std::vector<std::pair<std::size_t, std::string>> added_files_;
  std::unordered_map<std::string, NodeIndex> index_;
};

}  // namespace loadline::topology
