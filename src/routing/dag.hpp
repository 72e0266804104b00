#pragma once

#include <span>
#include <vector>

#include "loadline/splits.hpp"

namespace loadline::routing {

class MinimalPaths;
using Path = std::vector<ChannelId>;

/// The cheapest way into one destination from each state.
struct CheapestPaths {
  struct Step {
    ChannelId channel = no_channel;
    std::uint32_t to = 0;
  };
  std::vector<double> costs;
  std::vector<Step> steps;

  void append_path(std::uint32_t state, Path& path) const {
    for (; steps[state].channel != no_channel; state = steps[state].to) path.push_back(steps[state].channel);
  }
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

  /// Carries `masses`, which start at the routers, to the destination, and adds them to the `loads` on the way.
  void spread(std::vector<double>& masses, std::span<double> loads) const;
  /// Replaces `costs` with the mean sum of `weights` along a path from each state.
  void mean_costs(std::span<const double> weights, std::vector<double>& costs) const;
  /// Replaces `tree`. Weights may be negative.
  void cheapest(RouterId destination, std::span<const double> weights, CheapestPaths& tree) const;
};

/// A `PathDag` that can be walked forward.
class IndexedDag {
 public:
  IndexedDag(const MinimalPaths& paths, RouterId destination);

  std::uint32_t states() const { return dag_.states; }
  std::size_t entries() const { return dag_.states + dag_.arcs.size(); }
  std::span<const PathDag::Arc> leaving(std::uint32_t state) const {
    return {dag_.arcs.data() + leaving_[state].first, leaving_[state].count};
  }
  /// Appends what a flit from `source` crosses, in time for those channels alone, and returns its most hops.
  std::uint32_t crossings_from(RouterId source, std::vector<Crossing>& crossings) const;
  /// Appends the path at `place`, from 0 to 1, when those from `source` stand in a row, each as wide as its chance.
  void append_at(RouterId source, double place, Path& path) const;

 private:
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };
  PathDag dag_;
  std::vector<Run> leaving_;
};

}  // namespace loadline::routing
