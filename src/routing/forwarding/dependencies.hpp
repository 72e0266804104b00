#pragma once

#include "routing/dag.hpp"

namespace loadline::routing {

/// The channel dependency graph: which channels some route takes one after the other. On one virtual lane, packets
/// can wait for each other's credits for ever only round a cycle of it.
class Dependencies {
 public:
  explicit Dependencies(const Topology& topology);

  void add(ChannelId held, ChannelId wanted) { follows_[first_[held] + wanted] = true; }
  void add(std::span<const ChannelId> route) {
    for (std::size_t hop = 1; hop < route.size(); ++hop) add(route[hop - 1], route[hop]);
  }

  /// Empty if there is none. Otherwise it is the shortest through its first channel.
  Path find_cycle() const;
  /// The shortest closed walk that passes these channels in turn. Empty if there is none.
  Path cycle_through(std::span<const ChannelId> channels) const;

 private:
  auto onward(ChannelId held) const {
    return topology_.channels_from(topology_.channels()[held].to) |
           std::views::filter([this, held](ChannelId wanted) { return follows_[first_[held] + wanted]; });
  }
  /// Appends a shortest chain of at least one step, without its end. False if there is none.
  bool append_chain(ChannelId from, ChannelId to, Path& chain) const;

  Topology topology_;
  std::vector<std::size_t> first_;  ///< Each channel's row, less the id of the first channel that may follow it.
  std::vector<bool> follows_;
};

}  // namespace loadline::routing
