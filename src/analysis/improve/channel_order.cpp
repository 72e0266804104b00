#include "analysis/improve/channel_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/memory.hpp"
#include "topology/links.hpp"
#include "topology/slots.hpp"

namespace loadline::analysis {

ChannelOrder::ChannelOrder(const Topology& topology, bool keeps_tree)
    : topology_(topology),
      entering_(topology.routers()),
      is_in_tree_(topology.channels().size()),
      descending_(topology.channels().size()) {
  const auto channels = topology.channels();
  std::size_t turns = 0;
  for (ChannelId id = 0; id < channels.size(); ++id) {
    entering_[channels[id].to].push_back(id);
    first_turn_.push_back(turns - *leaving(id).begin());
    turns += leaving(id).size();
  }
  require_memory(static_cast<double>(turns * sizeof(double)), "the table of turns", "use a lower radix");
  weights_.resize(turns);
  std::vector<ChannelId> twin(channels.size());
  for (const auto [forth, back] : topology::links_of(topology)) twin[twin[back] = forth] = back;

  // In a fat tree, a leaf with all its cables is the root that allows every route up and then down.
  const topology::Slots slots(topology);
  std::vector<RouterId> roots(topology.routers());
  std::iota(roots.begin(), roots.end(), 0);
  std::ranges::stable_sort(roots, std::greater(), [&](RouterId router) {
    return std::pair(!slots.on(router).empty(), entering_[router].size());
  });
  std::vector<double> number(topology.routers());  // From 1, breadth first.
  std::vector<RouterId> reached;
  std::size_t done = 0;
  for (const RouterId root : roots) {
    if (number[root] > 0) continue;
    reached.push_back(root);
    for (number[root] = static_cast<double>(reached.size()); done < reached.size(); ++done) {
      for (const ChannelId id : topology.channels_from(reached[done])) {
        if (number[channels[id].to] > 0) continue;
        reached.push_back(channels[id].to);
        number[channels[id].to] = static_cast<double>(reached.size());
        is_in_tree_[id] = is_in_tree_[twin[id]] = keeps_tree;
      }
    }
  }
  for (const Channel& channel : channels)
    rank_.push_back(number[channel.to] < number[channel.from] ? -number[channel.from] : number[channel.from]);
  std::iota(descending_.begin(), descending_.end(), 0);
  renumber();
}

void ChannelOrder::renumber() {
  std::ranges::stable_sort(descending_, std::greater(), [&](ChannelId id) { return rank_[id]; });
  auto rank = static_cast<double>(descending_.size());
  for (const ChannelId id : descending_) rank_[id] = rank--;
}

void ChannelOrder::clear_weights() { std::ranges::fill(weights_, 0); }

double ChannelOrder::forbidden_weight() const {
  double sum = 0;
  for (const ChannelId from : descending_) {
    for (const ChannelId to : leaving(from)) sum += allows(from, to) ? 0 : weight(from, to);
  }
  return sum;
}

void ChannelOrder::sort_topologically() {
  std::vector<std::uint32_t> waiting(rank_.size());
  for (const ChannelId from : descending_) {
    for (const ChannelId to : leaving(from)) waiting[to] += weight(from, to) > 0 ? 1 : 0;
  }
  // Of the channels that wait for no other, the earliest so far comes next. In a cycle, all of them wait.
  const auto key = [&](ChannelId id) { return std::tuple(waiting[id] > 0, rank_[id], id); };
  std::set<std::tuple<bool, double, ChannelId>> left;
  for (const ChannelId id : descending_) left.insert(key(id));
  while (!left.empty()) {
    const ChannelId from = std::get<2>(left.extract(left.begin()).value());
    rank_[from] = -static_cast<double>(left.size());
    for (const ChannelId to : leaving(from)) {
      if (weight(from, to) == 0 || left.erase(key(to)) == 0) continue;
      --waiting[to];
      left.insert(key(to));
    }
  }
  renumber();
}

void ChannelOrder::adapt(double noise, Random& random) {
  const auto channels = topology_.channels();
  const auto is_kept = [&](ChannelId from, ChannelId to) {
    return is_in_tree_[from] && is_in_tree_[to] && channels[from].from != channels[to].to;
  };
  std::vector<std::pair<double, double>> steps;  // A rank, and how the forbidden weight changes on passing it.
  for (ChannelId id = 0; id < channels.size(); ++id) {
    double low = 0;
    double high = static_cast<double>(channels.size()) + 1;
    steps.clear();
    for (const ChannelId before : entering_[channels[id].from]) {
      if (is_kept(before, id)) low = std::max(low, rank_[before]);
      if (weight(before, id) > 0) steps.emplace_back(rank_[before], -weight(before, id));
    }
    for (const ChannelId after : leaving(id)) {
      if (is_kept(id, after)) high = std::min(high, rank_[after]);
      if (weight(id, after) > 0) steps.emplace_back(rank_[after], weight(id, after));
    }
    std::ranges::sort(steps);
    steps.emplace_back(high, 0);
    double least = HUGE_VAL;
    double forbidden = 0;
    for (const auto& [rank, change] : steps) {
      const double end = std::min(rank, high);
      if (const double cost = forbidden + noise * random.unit(); end > low && cost < least) {
        least = cost;
        rank_[id] = std::lerp(low, end, 0.01 + 0.98 * random.unit());
      }
      low = std::max(low, rank);
      forbidden += change;
    }
  }
  renumber();
}

}  // namespace loadline::analysis
