#include "routing/forwarding/computed.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/deadline.hpp"
#include "core/grouped.hpp"
#include "core/memory.hpp"
#include "topology/search.hpp"
#include "topology/slots.hpp"

namespace loadline::routing {
namespace {

/// The channels that lead from each router nearer to each other one. They are found as needed, and kept if they fit.
class NextHops {
 public:
  explicit NextHops(const Paths& shortest)
      : shortest_(shortest), built_(shortest.topology().routers()), kept_(built_.size()) {
    const double entries = static_cast<double>(built_.size()) + shortest.topology().channels().size() / 2.0;
    keeps_ = entries * sizeof(ChannelId) * static_cast<double>(built_.size()) < available_memory() / 4;
  }

  /// They ascend, and last until this thread's next call.
  std::span<const ChannelId> of(RouterId router, RouterId destination) const {
    if (keeps_) {
      std::call_once(built_[destination], [&] { kept_[destination] = search(destination); });
      return kept_[destination][router];
    }
    thread_local std::pair<std::uint64_t, RouterId> question;
    thread_local Grouped<ChannelId> answer;
    if (question != std::pair(number_, destination)) answer = search(destination);
    question = {number_, destination};
    return answer[router];
  }

 private:
  Grouped<ChannelId> search(RouterId destination) const {
    PathDag dag;
    shortest_.minimal().toward(destination, dag);
    return {dag.states, [&](const auto& add) {
              for (const PathDag::Arc& arc : dag.arcs) add(arc.from, arc.channel);
            }};
  }

  static inline std::atomic<std::uint64_t> made = 0;
  const std::uint64_t number_ = ++made;
  const Paths& shortest_;
  bool keeps_ = true;
  mutable std::vector<std::once_flag> built_;
  mutable std::vector<Grouped<ChannelId>> kept_;
};

class DigitForwarding final : public Forwarding {
 public:
  explicit DigitForwarding(const Topology& topology)
      : Forwarding(topology, {.all_shortest = true}),
        hops_(shortest()),
        levels_(tree_levels(topology)),
        strides_(std::ranges::max(levels_) + 2, 1) {
    for (RouterId router = 0; router < topology.routers(); ++router) {
      const auto rises = [&](ChannelId id) { return levels_[topology.channels()[id].to] > levels_[router]; };
      std::uint64_t& ways_up = strides_[levels_[router] + 1];
      ways_up = std::max<std::uint64_t>(ways_up, std::ranges::count_if(topology.channels_from(router), rises));
    }
    for (std::size_t level = 1; level < strides_.size(); ++level)
      strides_[level] = std::min<std::uint64_t>(strides_[level] * strides_[level - 1], ~TerminalId{0});
  }

  ChannelId next(RouterId router, TerminalId /*source*/, TerminalId destination, std::uint32_t /*way*/) const override {
    const auto hops = hops_.of(router, topology().terminals()[destination].router);
    if (hops.size() < 2) return hops.empty() ? no_channel : hops.front();
    const std::uint32_t level = std::min(levels_[router], levels_[topology().channels()[hops.front()].to]);
    return hops[destination / strides_[level] % hops.size()];
  }

 private:
  NextHops hops_;
  std::vector<std::uint32_t> levels_;
  std::vector<std::uint64_t> strides_;  ///< For each level, the ways to climb to it.
};

/// Each destination in turn takes the paths with the fewest other routes.
class BalancedForwarding final : public Forwarding {
 public:
  explicit BalancedForwarding(const Topology& topology) : Forwarding(topology, {.all_shortest = true}) {
    const std::size_t routers = topology.routers();
    const std::size_t entries = routers * topology.terminals().size();
    require_memory(static_cast<double>(entries * sizeof(ChannelId)), "the table of static routes",
                   "use ‹routing=ecmp› or a smaller network");
    table_.assign(entries, no_channel);
    // The first destinations choose on an empty network, so all choose again, each with its own routes taken away.
    constexpr int passes = 3;
    const topology::Slots slots(topology);
    std::vector<double> crowding(topology.channels().size());
    PathDag dag;
    CheapestPaths tree;
    for (int pass = 0; pass < passes; ++pass) {
      for (RouterId target = 0; target < routers; ++target) {
        if (!slots.on(target).empty()) shortest().minimal().toward(target, dag);
        for (const TerminalId destination : slots.on(target)) {
          check_stop();
          const auto row = std::span(table_).subspan(destination * routers, routers);
          add_routes(row, dag, slots, -1, crowding);
          dag.cheapest(target, crowding, tree);
          std::ranges::transform(tree.steps, row.begin(), &CheapestPaths::Step::channel);
          add_routes(row, dag, slots, 1, crowding);
        }
      }
    }
  }

  ChannelId next(RouterId router, TerminalId /*source*/, TerminalId destination, std::uint32_t /*way*/) const override {
    return table_[std::size_t{destination} * topology().routers() + router];
  }

 private:
  /// Adds `sign` times each channel's routes to one destination, over its capacity.
  void add_routes(std::span<const ChannelId> row, const PathDag& dag, const topology::Slots& slots, double sign,
                  std::vector<double>& crowding) const {
    std::vector<double> senders(row.size());
    for (const PathDag::Arc& arc : std::views::reverse(dag.arcs)) {
      if (arc.channel != row[arc.from]) continue;
      const double routes = senders[arc.from] + static_cast<double>(slots.on(arc.from).size());
      senders[arc.to] += routes;
      crowding[arc.channel] += sign * routes / topology().channels()[arc.channel].capacity;
    }
  }

  std::vector<ChannelId> table_;
};

class HashedForwarding final : public Forwarding {
 public:
  HashedForwarding(const Topology& topology, std::uint64_t seed, std::uint32_t flows)
      : Forwarding(topology, {.by_source = true, .all_shortest = true, .flows = flows}),
        hops_(shortest()),
        salt_(mixed(seed)) {}

  ChannelId next(RouterId router, TerminalId source, TerminalId destination, std::uint32_t way) const override {
    const auto hops = hops_.of(router, topology().terminals()[destination].router);
    if (hops.size() < 2) return hops.empty() ? no_channel : hops.front();
    const std::uint64_t salt = salt_ + (std::uint64_t{way} << 32 | router);
    return hops[Random(salt, std::uint64_t{source} << 32 | destination).below(hops.size())];
  }

 private:
  NextHops hops_;
  std::uint64_t salt_;
};

bool is_whole_tree(const TopologyParts& network) {
  return !network.levels.empty() && !network.intact && std::ranges::all_of(network.channels, [&](const Channel& one) {
    return network.levels[one.from] != network.levels[one.to];
  });
}

}  // namespace

std::vector<std::uint32_t> tree_levels(const Topology& topology) {
  const auto& given = topology.parts().levels;
  if (!given.empty()) return {given.begin(), given.end()};
  std::vector<RouterId> leaves(topology.terminals().size());
  std::ranges::transform(topology.terminals(), leaves.begin(), &Terminal::router);
  topology::BreadthFirst search(topology.routers());
  search.restart(topology, leaves);
  std::ranges::replace(search.hops, topology::unreached, 0U);
  return std::move(search.hops);
}

std::shared_ptr<const Forwarding> digit_forwarding(const Topology& topology) {
  return std::make_shared<DigitForwarding>(topology);
}

std::shared_ptr<const Forwarding> hashed_forwarding(const Topology& topology, std::uint64_t seed, std::uint32_t flows) {
  return std::make_shared<HashedForwarding>(topology, seed, flows);
}

Definition static_routing() {
  const auto make = [](const Settings& /*keys*/) -> Algorithm {
    return {.forwarding = [](const Paths& paths) {
      const Topology& network = paths.topology();
      return is_whole_tree(network.parts()) ? digit_forwarding(network) : std::make_shared<BalancedForwarding>(network);
    }};
  };
  return {.name = "static", .summary = "one shortest route for each destination", .make = make, .is_textbook = false};
}

Definition ecmp_routing() {
  const auto make = [](const Settings& keys) -> Algorithm {
    std::optional<std::uint64_t> seed;
    if (keys.given("seed")) seed = keys.integer("seed", 0, INT64_MAX);
    const std::uint32_t flows = keys.integer("flows", 1, 4096);
    return {.forwarding = [seed, flows](const Paths& paths) {
      return hashed_forwarding(paths.topology(), seed.value_or(paths.seed()), flows);
    }};
  };
  return {.name = "ecmp",
          .summary = "one shortest route for each pair of terminals, by a hash",
          .keys = {{"flows", "N", "equal parts of a pair's traffic (queue pairs), each with its own hash", "1"},
                   {"seed", "N", "seeds the hash"}},
          .make = make,
          .is_textbook = false};
}

Definition spray_routing() {
  return {.name = "spray",
          .summary = "at each router, evenly over the channels on a shortest path",
          .make = [](const Settings& /*keys*/) { return Algorithm{.sprays = true}; },
          .is_textbook = false};
}

}  // namespace loadline::routing
