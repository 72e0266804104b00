#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/settings.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/subnet.hpp"

namespace loadline::topology {

using NodeIndex = std::uint32_t;

inline constexpr std::uint32_t most_nodes_in_file = 1U << 22;
/// So that a short file cannot ask for much memory.
inline constexpr std::uint32_t most_terminals_stated = 1U << 16;
inline constexpr std::size_t longest_name = 500;

/// What a file says that a link carries.
struct Speed {
  enum class Unit : unsigned char {
    unstated,
    flits,     ///< A capacity, kept as it is.
    unknown,   ///< A bare number that only means something beside the others.
    gigabits,  ///< A second.
  };
  double value = 0;
  Unit unit = Unit::unstated;
};

/// Reads "10Gbps", "25 GB/s", "100GbE" or InfiniBand's "4xQDR"; empty for anything else, a bare number included.
std::optional<Speed> parse_physical_speed(std::string_view text);

/// Reads "5ns", "1.5 us", "0.001ms" or "2s"; empty for anything else, a bare number included.
std::optional<double> parse_nanoseconds(std::string_view text);
/// Reads "3", "3m", "50 cm" or "10ft"; empty for anything else.
std::optional<double> parse_metres(std::string_view text);

/// What has a port on an InfiniBand switch and sends none of an application's traffic.
enum class Service : std::uint8_t { none, aggregation_node, subnet_router };

struct DrawnNode {
  std::string id;     ///< What edges call it.
  std::string label;  ///< What people call it, if that is something else.
  std::uint32_t line = 0;
  bool declared = false;  ///< Whether the file describes it, rather than only pointing at it.
  bool host = false;
  bool forwards = false;  ///< Whether it is a host that the user made a router.
  bool takes_p = false;   ///< Whether it has p terminals, whatever the other nodes have.
  Service service = Service::none;
  std::optional<std::uint8_t> level;
  std::optional<std::uint32_t> terminals;  ///< How many hang off this router, where the file gives a count.
  std::optional<std::uint32_t> server;     ///< A host's entry in `TopologyParts::nodes`.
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
  double length = 0;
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

/// Nodes and edges as a file lists them: what every reader makes, before any is taken as a router, terminal or link.
class Drawing {
 public:
  explicit Drawing(Settings given) : keys(std::move(given)), path(keys.text("path")) {}

  /// The user's value for one of the file's keys, or "".
  std::string key(std::string_view name) const { return keys.optional_text(name); }
  std::optional<bool> flag(std::string_view name) const;
  /// Gives a key the value that the file or its format implies, unless the user gave one.
  void assume(std::string_view name, std::string_view value);

  /// Calls `read` with each line that is not blank, trimmed, and keeps `line` up to date.
  void read_lines(std::string_view text, const std::function<void(std::string_view)>& read);
  /// Adds the node if it is new.
  NodeIndex node(std::string_view id);
  std::optional<NodeIndex> find(std::string_view id) const;
  /// As `node`, but refuses a second description.
  NodeIndex declare(std::string_view id);
  /// Refuses the first node that is pointed at and never described.
  void require_declared() const;
  DrawnEdge& add_edge(NodeIndex from, NodeIndex to) { return edges.emplace_back(DrawnEdge{from, to, line}); }
  bool has_host(const DrawnEdge& edge) const { return nodes[edge.from].host || nodes[edge.to].host; }
  /// Gives an edge a latency that the file states as a time, or leaves the latencies open if no key says how long a
  /// cycle is.
  void set_delay(DrawnEdge& edge, double nanoseconds);
  /// Marks the file as one that this program wrote, or refuses it if a later version did.
  void set_version(std::string_view version);

  /// "FILE:LINE", or "FILE" for line 0.
  std::string place(std::size_t at) const { return at == 0 ? path : fmt::format("{}:{}", path, at); }
  /// "'a' to 'b'", for messages.
  std::string ends(const DrawnEdge& edge) const {
    return excerpt(nodes[edge.from].id) + " to " + excerpt(nodes[edge.to].id);
  }
  template <class... Args>
  [[noreturn]] void refuse_at(std::size_t at, fmt::format_string<Args...> message, Args&&... args) const {
    refuse("{}: {}", place(at), fmt::format(message, std::forward<Args>(args)...));
  }
  /// Refuses the line that is being read.
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) const {
    refuse_at(line, message, std::forward<Args>(args)...);
  }
  /// As `refuse_at`, but only a computation that needs `what` is refused. The first reason for each is kept.
  template <class... Args>
  void leave_open(std::string Unknowns::*what, std::size_t at, fmt::format_string<Args...> message, Args&&... args) {
    if ((parts.unknown.*what).empty())
      parts.unknown.*what = place(at) + ": " + fmt::format(message, std::forward<Args>(args)...);
  }
  template <class... Args>
  void note(fmt::format_string<Args...> sentence, Args&&... args) {
    parts.notes.push_back(fmt::format(sentence, std::forward<Args>(args)...));
  }

  Settings keys;
  std::string path;        ///< The file that is being read,
  std::uint32_t line = 0;  ///< and the line, which new nodes and edges keep.
  std::vector<DrawnNode> nodes;
  std::vector<DrawnEdge> edges;
  Arrows arrows = Arrows::plain;
  bool one_way_latencies = false;                ///< Whether an edge's latency leaves out the way back.
  bool ours = false;                             ///< Whether this program wrote the file.
  std::map<std::string, std::string> structure;  ///< In our own files, the attributes of the whole graph.
  /// The network so far. Readers give it notes, its unit and the like, and `assemble` the rest.
  TopologyParts parts{.family = "file"};
  /// In a list, how each name was first written, by its lower case.
  std::unordered_map<std::string, std::string> first_spellings;
  /// In an InfiniBand dump, by `port_key`. A switch's own address is at its port 0.
  std::unordered_map<std::uint64_t, Subnet::Address> addresses;
  /// Each node's place in the numbering, if that is not the order of appearance.
  std::vector<std::uint32_t> ranks;

 private:
  /// Our own files name each node in one way.
  std::string key_of(std::string_view id) const { return ours ? std::string(id) : composed(id); }

  std::unordered_map<std::string, NodeIndex> index_;
};

}  // namespace loadline::topology
