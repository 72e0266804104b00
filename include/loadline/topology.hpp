#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace loadline {

using RouterId = std::uint32_t;
using ChannelId = std::uint32_t;
using TerminalId = std::uint32_t;
inline constexpr ChannelId no_channel = ~ChannelId{0};
inline constexpr std::uint32_t no_node = ~std::uint32_t{0};

/// One direction of a link.
struct Channel {
  RouterId from = 0;
  RouterId to = 0;
  double capacity = 1;           ///< Flits per cycle.
  std::uint16_t link_class = 0;  ///< Index into `link_classes`: the dimension on a grid; 0 local, 1 global in groups.
  std::int8_t direction = 0;     ///< On a torus or mesh, +1 or -1 along the dimension; otherwise 0.
  std::uint32_t latency = 0;     ///< Cycles, where a file states them; 0 leaves it to the simulator's options.
  double length = 0;             ///< Metres of cable, where that is known; otherwise 0.
};

/// A host, which sends and receives but never forwards, with the router and the speed of its first port.
struct Terminal {
  RouterId router = 0;
  double speed = 1;  ///< Flits per cycle that the port can inject, and eject.
};

/// One more cable from a host to a router.
struct Port {
  TerminalId host = 0;
  RouterId router = 0;
  double speed = 1;  ///< Flits per cycle that it can inject, and eject.
};

/// Routers on a grid, numbered with the first dimension fastest.
struct Grid {
  enum class Kind { torus, directed_torus, mesh, hyperx };
  Kind kind = Kind::torus;
  std::vector<std::uint32_t> sizes;
};

/// Traffic between two different routers.
struct Flow {
  RouterId source = 0;
  RouterId destination = 0;
  double rate = 0;  ///< Flits per cycle.
};

class Topology;
struct Subnet;

/// How the keys `planes`, `node` and `rails` built a network from separate copies of a simpler one. If that has R
/// routers and C channels, router r of copy c is c*R + r and its channel k is c*C + k. The nodes' switches come last.
struct Copies {
  std::shared_ptr<const Topology> original;  ///< It keeps the grid or the groups, which the whole network lacks.
  std::uint32_t planes = 1;
  std::uint32_t rails = 1;  ///< The copies in one plane, which are several only under `rails=only`.
  /// The host that took the place of each terminal of `original`. Empty under `rails=only`.
  std::vector<TerminalId> host_at;

  std::uint32_t count() const { return planes * rails; }
};

/// What a network's file leaves open. Each member is empty, or the error for a computation that needs the value, which
/// names the place and the key that settles it. Until then the network holds a placeholder.
struct Unknowns {
  std::string links;      ///< How many cables join two routers.
  std::string speeds;     ///< The capacities of channels and the speeds of terminals.
  std::string latencies;  ///< The latencies of channels.
};

/// Everything that a `Topology` is made from. Only `routers`, `channels` and `terminals` are required.
struct TopologyParts {
  std::string name;    ///< What the user called it.
  std::string family;  ///< "torus", "dragonfly", ..., or "file".
  RouterId routers = 0;
  std::vector<Channel> channels;  ///< In any order; `Topology` sorts them by `from`, stably.
  std::vector<Terminal> terminals;
  /// The ports beyond each host's first. With N terminals, port t < N is terminal t's first, and entry i is port N + i.
  std::vector<Port> extra_ports;
  /// Empty, or each terminal's node (a server of several GPUs), counted from 0, or `no_node`. If it is left empty, a
  /// node is the hosts whose fastest ports lead to the same routers, where those have no links.
  std::vector<std::uint32_t> nodes;
  /// Whether traffic to another position in another node first goes to that position in the sender's node.
  bool relay = false;
  std::optional<double> gbps;  ///< The speed of capacity 1 in Gb/s, if it is known.
  std::vector<std::string> link_classes = {"link"};
  std::vector<std::string> router_names;    ///< Empty, or one for each router.
  std::vector<std::string> terminal_names;  ///< Empty, or one for each terminal.
  std::optional<Grid> grid;
  std::optional<Grid> twisted_grid;  ///< A twisted torus has these coordinates, but not the links of a `grid`.
  std::optional<Copies> copies;
  std::uint32_t group_size = 0;      ///< On a dragonfly, router r is in the clique r / group_size; otherwise 0.
  std::vector<std::uint8_t> levels;  ///< In a tree, each router's level, 0 for the leaves; otherwise empty.
  std::uint64_t unused_ports = 0;
  std::vector<std::string> notes;  ///< Sentences for the user, such as how a file was understood.
  Unknowns unknown;
  /// After failures, the network before them: same router ids, a superset of the channels. Otherwise null.
  std::shared_ptr<const Topology> intact;
  /// After failures, each channel's id in `intact`. `channels` must then already be sorted.
  std::vector<ChannelId> intact_ids;
  /// After failures, the hosts' ports that carry nothing, in ascending order. They keep their numbers.
  std::vector<TerminalId> failed_ports;
  /// For a dump of an InfiniBand fabric, its addresses and port numbers, which are opaque here. Otherwise null.
  std::shared_ptr<const Subnet> subnet;
};

struct Graph;  // The Boost.Graph type, defined in <loadline/graph.hpp>.

/// An immutable network of routers, directed channels and terminals. Copies are cheap and share their data.
class Topology {
 public:
  /// Throws InputError for an id out of range, a channel from a router to itself, or a capacity or speed that is not
  /// positive and finite.
  explicit Topology(TopologyParts parts);

  const TopologyParts& parts() const { return *parts_; }
  RouterId routers() const { return parts_->routers; }
  std::span<const Channel> channels() const { return parts_->channels; }
  std::span<const Terminal> terminals() const { return parts_->terminals; }
  /// The ids of the channels that leave `router`, which are consecutive.
  auto channels_from(RouterId router) const { return std::views::iota(first_out_[router], first_out_[router + 1]); }
  /// The far end of each of those channels.
  std::span<const RouterId> successors(RouterId router) const {
    return far_ends_.subspan(first_out_[router], first_out_[router + 1] - first_out_[router]);
  }
  /// The same network as a Boost graph: vertex = router id, edge index = channel id.
  const Graph& graph() const { return *graph_; }

  /// Whether some host has more than one port.
  bool has_extra_ports() const { return !parts_->extra_ports.empty(); }
  /// The same routers and channels, with every port as a terminal of its own. Without extra ports, this network itself.
  Topology by_port() const;
  /// The terminal that owns a port.
  TerminalId host_of(TerminalId port) const {
    return port < terminals().size() ? port : parts_->extra_ports[port - terminals().size()].host;
  }

  /// The name from the file, or else the number.
  std::string router_name(RouterId router) const;
  std::string terminal_name(TerminalId terminal) const;
  /// "from->to", with a suffix that tells parallel channels apart.
  std::string channel_name(ChannelId channel) const;

 private:
  std::shared_ptr<const TopologyParts> parts_;
  std::shared_ptr<const TopologyParts> parts_by_port_;
  std::shared_ptr<const Graph> graph_;  // Also keeps alive what the two spans point to.
  std::span<const ChannelId> first_out_;
  std::span<const RouterId> far_ends_;
};

/// Builds `family:key=value,...`, a preset's name or a file's path. `seed` seeds whatever names no seed of its own.
/// Throws InputError if the text or the file is wrong, or the network is past the size limit.
Topology make_topology(std::string_view spec, std::uint64_t seed = 1);

}  // namespace loadline
