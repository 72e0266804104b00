#pragma once

#include <vector>

#include "core/random.hpp"
#include "loadline/topology.hpp"

namespace loadline::analysis {

/// A total order of the channels. Routes that only turn to later channels have no credit loop, and any routes with no
/// credit loop have such an order. It also keeps a weight for each turn, so that it can adapt to the routes.
class ChannelOrder {
 public:
  /// The order of up*/down* routing. With `keeps_tree`, the turns of a spanning tree stay allowed for ever, so that
  /// every router can always reach every other. Every channel must have one that runs back.
  ChannelOrder(const Topology& topology, bool keeps_tree);

  bool allows(ChannelId from, ChannelId to) const { return rank_[from] < rank_[to]; }
  /// The channels into a router.
  std::span<const ChannelId> entering(RouterId router) const { return entering_[router]; }
  /// All channels, the last in the order first.
  std::span<const ChannelId> descending() const { return descending_; }

  void clear_weights();
  void add_weight(ChannelId from, ChannelId to, double weight) { weights_[first_turn_[from] + to] += weight; }
  /// The weight of the turns that the order does not allow.
  double forbidden_weight() const;

  /// Changes to an order that allows every turn with a weight, if there is one.
  void sort_topologically();
  /// Moves each channel to where its forbidden turns weigh least, give or take `noise`, and at random among equals.
  void adapt(double noise, Random& random);

 private:
  double weight(ChannelId from, ChannelId to) const { return weights_[first_turn_[from] + to]; }
  auto leaving(ChannelId channel) const { return topology_.channels_from(topology_.channels()[channel].to); }
  void renumber();

  Topology topology_;
  std::vector<std::vector<ChannelId>> entering_;
  std::vector<std::size_t> first_turn_;  ///< Each channel's row of turns, less the id of the first that may follow it.
  std::vector<double> weights_;
  std::vector<bool> is_in_tree_;
  std::vector<double> rank_;
  std::vector<ChannelId> descending_;
};

}  // namespace loadline::analysis
