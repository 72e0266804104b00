#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "loadline/routing.hpp"
#include "loadline/topology.hpp"

namespace loadline::routing {

using Path = std::vector<ChannelId>;

struct ChancePath {
  Path channels;
  double chance = 0;
};

/// How often a flit is expected to cross a channel.
struct Crossing {
  ChannelId channel = 0;
  double times = 0;
};

/// Every minimal path into one destination, as a Markov chain whose walks are the paths, each with its chance.
/// State r < routers is "at router r, free to start a path", and the destination's is where walks end. Later states
/// remember a choice already made. A router that cannot reach the destination has no arc.
struct PathDag {
  struct Arc {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    ChannelId channel = 0;
    double chance = 0;  ///< The arcs that leave a state sum to 1.
  };
  std::uint32_t states = 0;
  /// The arcs that leave a state are adjacent, and come before every arc that enters it.
  std::vector<Arc> arcs;
};

/// One minimal set on one network. Safe to share between threads.
class MinimalPaths {
 public:
  virtual ~MinimalPaths() = default;
  /// Appends a uniformly drawn minimal path. The pair must be connected.
  virtual void sample(RouterId source, RouterId destination, Random& random, Path& path) const = 0;
  /// Replaces `paths` with the pair's whole minimal set; for a router and itself, that is the empty path.
  /// Throws InputError if the set is too large to list.
  virtual void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const = 0;
  /// Replaces `dag`, in time proportional to the channels at most.
  virtual void toward(RouterId destination, PathDag& dag) const = 0;
  /// The most hops of any minimal path.
  virtual std::uint32_t longest() const = 0;
};

/// The intermediates of one pair: `pool`, which ascends, without two ranges of router ids.
struct Intermediates {
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  std::span<const RouterId> pool;
  Range skipped[2];  ///< Positions in `pool`: disjoint, ascending, and possibly empty.

  std::uint32_t size() const {
    return pool.size() - (skipped[0].end - skipped[0].begin) - (skipped[1].end - skipped[1].begin);
  }
  RouterId operator[](std::uint32_t index) const {
    for (const Range& range : skipped) index += index >= range.begin ? range.end - range.begin : 0;
    return pool[index];
  }
};

/// The one definition of minimal and Valiant paths. Safe to share between threads, and cheap to copy.
/// On an intact grid or dragonfly with its own minimal set, it keeps no table of router pairs.
class Paths {
 public:
  /// `MinimalSet::automatic` becomes the default for `routing` on this network. Throws InputError if the set does
  /// not apply.
  Paths(const Topology& topology, Routing routing, MinimalSet set = MinimalSet::automatic);

  const Topology& topology() const { return topology_; }
  MinimalSet set() const { return set_; }
  const MinimalPaths& minimal() const { return *minimal_; }

  /// Only routers that both ends can reach and be reached from. With none, the Valiant paths are the minimal paths.
  Intermediates intermediates(RouterId source, RouterId destination) const;
  /// Appends a drawn Valiant path and returns the hops of its first leg.
  std::uint32_t sample_valiant(RouterId source, RouterId destination, Random& random, Path& path) const;
  /// Replaces `paths` with one entry for each intermediate and pair of legs. Throws InputError if they are too many.
  void list_valiant(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const;

 private:
  struct Pools;
  Topology topology_;
  MinimalSet set_;
  std::shared_ptr<const MinimalPaths> minimal_;
  std::shared_ptr<const Pools> pools_;
};

}  // namespace loadline::routing
