// The local search of Fiduccia and Mattheyses from several starts, with the number of terminals on each side held
// exact.
#include <array>
#include <boost/dynamic_bitset.hpp>
#include <numeric>
#include <queue>

#include "analysis/bisection/bisection.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "topology/search.hpp"

namespace loadline::analysis {
namespace {

class Halving {
 public:
  explicit Halving(const Topology& network) : weights_(network.routers()), edges_(network.routers()) {
    for (const Terminal& terminal : network.terminals()) ++weights_[terminal.router];
    const int unit = std::reduce(weights_.begin(), weights_.end(), 0, std::gcd<int, int>);
    for (int& weight : weights_) weight /= unit;
    half_ = network.terminals().size() / unit / 2;
    for (const Channel& channel : network.channels()) {
      edges_[channel.from].push_back({channel.to, channel.capacity});
      edges_[channel.to].push_back({channel.from, channel.capacity});
    }
  }

  /// The routers of the smaller side, from as early in `order` as its weight allows (a subset sum).
  std::vector<bool> split(const std::vector<RouterId>& order) const {
    boost::dynamic_bitset<> sums(half_ + 1, 1);
    std::vector<std::size_t> reached_at(half_ + 1);
    std::vector<bool> inside(order.size());
    std::size_t best = 0;
    for (std::size_t at = 0; at < order.size() && best < half_; ++at) {
      inside[order[at]] = weights_[order[at]] == 0;
      const auto fresh = (sums << weights_[order[at]]) - sums;
      for (auto sum = fresh.find_first(); sum != boost::dynamic_bitset<>::npos; sum = fresh.find_next(sum)) {
        reached_at[sum] = at;
        best = std::max(best, sum);
      }
      sums |= fresh;
    }
    for (; best > 0; best -= weights_[order[reached_at[best]]]) inside[order[reached_at[best]]] = true;
    return inside;
  }

  /// Moves each router once, the most useful first, and keeps the moves up to the best cut that has the same weights.
  /// Returns whether that is smaller than the first.
  bool improve(std::vector<bool>& inside) const {
    check_stop();
    enum { outer, inner, weightless };
    std::array<std::priority_queue<std::pair<double, RouterId>>, 3> queues;
    std::vector<double> gains(inside.size());
    const auto offer = [&](RouterId router) {
      queues[weights_[router] == 0 ? weightless : inside[router] ? inner : outer].emplace(gains[router], router);
    };
    for (RouterId router = 0; router < inside.size(); ++router) {
      for (const auto& [other, capacity] : edges_[router])
        gains[router] += inside[other] != inside[router] ? capacity : -capacity;
      offer(router);
    }
    std::vector<bool> is_moved(inside.size());
    std::vector<RouterId> moves;
    std::size_t kept = 0;
    double gain = 0, best_gain = 0, rounding = 0;
    for (int excess = 0;;) {
      std::optional<std::pair<double, RouterId>> next;
      for (const int kind : {excess < 0 ? outer : inner, excess > 0 ? inner : outer, weightless}) {
        auto& queue = queues[kind];
        while (!queue.empty() && (is_moved[queue.top().second] || gains[queue.top().second] != queue.top().first))
          queue.pop();
        if (!queue.empty() && queue.top() > next) next = queue.top();
      }
      if (!next) break;
      const RouterId router = moves.emplace_back(next->second);
      gain += gains[router];
      excess += inside[router] ? -weights_[router] : weights_[router];
      inside[router].flip();
      is_moved[router] = true;
      for (const auto& [other, capacity] : edges_[router]) {
        rounding += 1e-14 * capacity;
        gains[other] += inside[other] != inside[router] ? 2 * capacity : -2 * capacity;
        if (!is_moved[other]) offer(other);
      }
      if (excess == 0 && gain > best_gain + rounding) std::tie(best_gain, kept) = std::pair(gain, moves.size());
    }
    for (const RouterId router : std::span(moves).subspan(kept)) inside[router].flip();
    return kept > 0;
  }

 private:
  std::vector<int> weights_;  ///< Each router's terminals, divided by their greatest common divisor.
  std::size_t half_ = 0;
  std::vector<std::vector<std::pair<RouterId, double>>> edges_;  ///< Each router's channels, in and out.
};

/// Start 0 takes the routers by number. The others sort them by how much nearer they are to one router than to another.
/// For two neighbours in a grid that gives a flat cut.
std::vector<RouterId> starting_order(const Topology& network, std::size_t start) {
  std::vector<RouterId> order(network.routers());
  std::iota(order.begin(), order.end(), 0);
  if (start == 0) return order;
  Random random(start);
  const RouterId one = random.below(network.routers());
  const auto neighbours = network.successors(one);
  const RouterId other = start % 2 == 1 && !neighbours.empty() ? neighbours[random.below(neighbours.size())]
                                                               : random.below(network.routers());
  topology::BreadthFirst from_one(order.size()), from_other(order.size());
  from_one.restart(network, {&one, 1});
  from_other.restart(network, {&other, 1});
  if (start % 4 == 0) random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](RouterId at) { return 1.0 * from_one.hops[at] - from_other.hops[at]; });
  return order;
}

}  // namespace

double capacity_across(const Topology& network, const std::vector<bool>& inside) {
  std::array<double, 2> leaving{};
  for (const Channel& channel : network.channels())
    leaving[inside[channel.from] ? 1 : 0] += inside[channel.from] != inside[channel.to] ? channel.capacity : 0;
  return std::ranges::min(leaving);
}

std::vector<bool> smaller_half(const Topology& network) {
  const Halving halving(network);
  std::vector<std::vector<bool>> found(std::clamp<std::size_t>(2'000'000 / (network.channels().size() + 1), 8, 64));
  parallel_for(found.size(), [&](std::size_t start) {
    found[start] = halving.split(starting_order(network, start));
    while (halving.improve(found[start])) continue;
  });
  return std::ranges::min(found, {}, [&](const auto& inside) { return capacity_across(network, inside); });
}

}  // namespace loadline::analysis
