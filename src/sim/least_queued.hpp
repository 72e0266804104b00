#pragma once

#include <functional>
#include <mutex>

#include "routing/paths.hpp"

namespace loadline::sim {

/// The minimal paths into each destination, built when first asked for. Safe to share between threads.
class MinimalDags {
 public:
  struct Dag {
    struct Arc {
      std::uint32_t to;
      ChannelId channel;
    };
    struct Arcs {
      std::uint32_t first = 0;
      std::uint32_t count = 0;
    };
    std::vector<Arcs> leaving;  ///< For each state of the `PathDag`.
    std::vector<Arc> arcs;
  };

  /// Throws InputError if they would not all fit in memory.
  explicit MinimalDags(const routing::Paths& paths);
  const Dag& toward(RouterId destination) const;

 private:
  routing::Paths paths_;
  mutable std::vector<std::once_flag> built_;
  mutable std::vector<Dag> dags_;
};

/// Finds, of all the minimal paths of a pair, one with the least sum of queues. Ties are drawn.
class LeastQueuedSearch {
 public:
  using Queue = std::function<double(ChannelId)>;

  void append(const MinimalDags::Dag& dag, RouterId source, const Queue& queue, Random& random, routing::Path& path);

 private:
  struct Best {
    std::uint64_t search = 0;
    double cost = 0;
    std::uint32_t arc = 0;
  };
  double cost_from(const MinimalDags::Dag& dag, std::uint32_t state, const Queue& queue, Random& random);

  std::vector<Best> best_;
  std::uint64_t search_ = 0;
};

}  // namespace loadline::sim
