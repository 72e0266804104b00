#include <algorithm>
#include <array>
#include <boost/heap/priority_queue.hpp>

#include "collective/plan/exchange.hpp"

namespace loadline::collective {
namespace {

/// Dijkstra's search from both ends at once, which visits a small part of a network of low diameter.
class BidirectionalSearch {
 public:
  explicit BidirectionalSearch(const Topology& topology) {
    for (Side& side : sides_) {
      side.arcs.resize(topology.routers());
      side.labels.resize(topology.routers());
    }
    for (ChannelId id = 0; id < topology.channels().size(); ++id) {
      const Channel& channel = topology.channels()[id];
      sides_[0].arcs[channel.from].push_back({channel.to, id});
      sides_[1].arcs[channel.to].push_back({channel.from, id});
    }
  }

  /// The two routers must differ and be connected, and the costs must be positive.
  routing::Path cheapest(RouterId source, RouterId destination, std::span<const std::uint32_t> costs) {
    auto& [forward, backward] = sides_;
    forward.restart(source);
    backward.restart(destination);
    std::uint64_t best = unreached;
    RouterId meeting = source;
    // Once the two nearest open routers are together as far as the best path, no other path is cheaper.
    while (!forward.open.empty() && !backward.open.empty() && forward.nearest() + backward.nearest() < best) {
      const bool is_forward = forward.nearest() <= backward.nearest();
      Side& own = is_forward ? forward : backward;
      const Side& other = is_forward ? backward : forward;
      const auto [distance, router] = own.open.top();
      own.open.pop();
      if (distance > own.labels[router].distance) continue;
      for (const auto [next, channel] : own.arcs[router]) {
        const std::uint64_t through = distance + costs[channel];
        if (through >= std::min(own.labels[next].distance, best)) continue;
        own.reach(next, {through, {router, channel}});
        if (through + other.labels[next].distance >= best) continue;
        best = through + other.labels[next].distance;
        meeting = next;
      }
    }
    routing::Path path;
    forward.append_way_back(meeting, path);
    std::ranges::reverse(path);
    backward.append_way_back(meeting, path);
    return path;
  }

 private:
  static constexpr std::uint64_t unreached = std::uint64_t{1} << 62;
  struct Arc {
    RouterId router = 0;
    ChannelId channel = no_channel;
  };
  struct Label {
    std::uint64_t distance = unreached;
    Arc back;
  };
  struct Side {
    std::vector<std::vector<Arc>> arcs;
    std::vector<Label> labels;
    std::vector<RouterId> labelled;
    boost::heap::priority_queue<std::pair<std::uint64_t, RouterId>, boost::heap::compare<std::greater<>>> open;

    std::uint64_t nearest() const { return open.top().first; }
    void reach(RouterId router, Label label) {
      labels[router] = label;
      labelled.push_back(router);
      open.push({label.distance, router});
    }
    void restart(RouterId start) {
      for (const RouterId router : labelled) labels[router] = {};
      labelled.clear();
      open.clear();
      reach(start, {0});
    }
    void append_way_back(RouterId router, routing::Path& path) const {
      for (Arc arc = labels[router].back; arc.channel != no_channel; arc = labels[arc.router].back) {
        path.push_back(arc.channel);
      }
    }
  };

  std::array<Side, 2> sides_;
};

}  // namespace

std::vector<routing::Path> forwarded_paths(const Job& job, const Exchange& exchange,
                                           const routing::Forwarding& forwarding) {
  // A destination at a time, so that on a large network its paths are found only once.
  std::vector<std::uint32_t> order = exchange.by_appearance;
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return job.router(exchange.pairs[index].destination); });
  std::vector<routing::Path> paths(exchange.pairs.size());
  for (const std::uint32_t index : order) {
    const Pair pair = exchange.pairs[index];
    forwarding.route(pair.source, pair.destination, paths[index]);
  }
  return paths;
}

std::optional<std::vector<routing::Path>> greedy_paths(const Job& job, const Exchange& exchange,
                                                       const Deadline& deadline) {
  BidirectionalSearch search(job.topology);
  std::vector<std::uint32_t> costs(job.topology.channels().size(), 1);
  std::vector<routing::Path> paths(exchange.pairs.size());
  for (const std::uint32_t index : exchange.by_appearance) {
    const RouterId source = job.router(exchange.pairs[index].source);
    const RouterId destination = job.router(exchange.pairs[index].destination);
    if (source == destination) continue;
    if (deadline.should_stop()) return std::nullopt;
    paths[index] = search.cheapest(source, destination, costs);
    for (const ChannelId channel : paths[index]) ++costs[channel];
  }
  return paths;
}

}  // namespace loadline::collective
