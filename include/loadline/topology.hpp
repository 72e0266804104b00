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

/// One direction of a link.
struct Channel {
  RouterId from = 0;
  RouterId to = 0;
  double capacity = 1;           ///< Flits per cycle.
  std::uint16_t link_class = 0;  ///< Index into `link_classes`: the dimension on a grid; 0 local, 1 global in groups.
  std::int8_t direction = 0;     ///< On a torus or mesh, +1 or -1 along the dimension; otherwise 0.
  std::uint32_t latency = 0;     ///< Cycles, where a file states them; 0 leaves it to the simulator's options.
};

struct Terminal {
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

/// Everything that a `Topology` is made from. Only `routers`, `channels` and `terminals` are required.
struct TopologyParts {
  std::string name;    ///< What the user called it.
  std::string family;  ///< "torus", "dragonfly", ..., or "file".
  RouterId routers = 0;
  std::vector<Channel> channels;  ///< In any order; `Topology` sorts them by `from`, stably.
  std::vector<Terminal> terminals;
  std::vector<std::string> link_classes = {"link"};
  std::vector<std::string> router_names;    ///< Empty, or one for each router.
  std::vector<std::string> terminal_names;  ///< Empty, or one for each terminal.
  std::optional<Grid> grid;
  std::uint32_t group_size = 0;      ///< On a dragonfly, router r is in the clique r / group_size; otherwise 0.
  std::vector<std::uint8_t> levels;  ///< In a tree, each router's level, 0 for the leaves; otherwise empty.
  std::uint64_t unused_ports = 0;
  std::vector<std::string> notes;  ///< Sentences for the user, such as how a file was understood.
  /// After failures, the network before them: same router ids, a superset of the channels. Otherwise null.
  std::shared_ptr<const Topology> intact;
  /// After failures, each channel's id in `intact`. `channels` must then already be sorted.
  std::vector<ChannelId> intact_ids;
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
  /// The same network as a Boost graph: vertex = router id, edge index = channel id.
  const Graph& graph() const { return *graph_; }

  /// The name from the file, or else the number.
  std::string router_name(RouterId router) const;
  std::string terminal_name(TerminalId terminal) const;
  /// "from->to", with a suffix that tells parallel channels apart.
  std::string channel_name(ChannelId channel) const;

 private:
  std::shared_ptr<const TopologyParts> parts_;
  std::shared_ptr<const Graph> graph_;
  std::span<const ChannelId> first_out_;
};

/// Builds `family:key=value,...`, a preset's name or a file's path. `seed` seeds whatever names no seed of its own.
/// Throws InputError if the text or the file is wrong, or the network is past the size limit.
Topology make_topology(std::string_view spec, std::uint64_t seed = 1);

}  // namespace loadline
