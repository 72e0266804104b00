#include "routing/forwarding/dependencies.hpp"

#include <algorithm>

#include "core/deadline.hpp"
#include "core/memory.hpp"

namespace loadline::routing {

Dependencies::Dependencies(const Topology& topology) : topology_(topology) {
  std::size_t turns = 0;
  for (const Channel& channel : topology.channels()) {
    const auto after = topology.channels_from(channel.to);
    first_.push_back(turns - *after.begin());
    turns += after.size();
  }
  require_memory(static_cast<double>(turns) / 8, "the channels' dependencies", "use a lower radix");
  follows_.resize(turns);
}

// Channels that nothing waits for are peeled off. Each one that is left has one left before it, so walking backward
// from any of them ends in a cycle.
Path Dependencies::find_cycle() const {
  const auto channels = std::views::iota(ChannelId{0}, static_cast<ChannelId>(first_.size()));
  std::vector<std::uint32_t> waiting(first_.size());
  for (const ChannelId held : channels) {
    for (const ChannelId wanted : onward(held)) ++waiting[wanted];
  }
  check_stop();
  Path peeled;
  std::ranges::copy_if(channels, std::back_inserter(peeled), [&](ChannelId id) { return waiting[id] == 0; });
  for (std::size_t done = 0; done < peeled.size(); ++done) {
    for (const ChannelId wanted : onward(peeled[done])) {
      if (--waiting[wanted] == 0) peeled.push_back(wanted);
    }
  }
  if (peeled.size() == first_.size()) return {};
  std::vector<ChannelId> before(first_.size());
  ChannelId start = 0;
  for (const ChannelId held : channels) {
    if (waiting[held] == 0) continue;
    start = held;
    for (const ChannelId wanted : onward(held)) before[wanted] = held;
  }
  for (std::size_t step = 0; step < before.size(); ++step) start = before[start];
  return cycle_through({&start, 1});
}

Path Dependencies::cycle_through(std::span<const ChannelId> channels) const {
  Path cycle;
  for (std::size_t at = 0; at < channels.size(); ++at) {
    if (!append_chain(channels[at], channels[(at + 1) % channels.size()], cycle)) return {};
  }
  return cycle;
}

bool Dependencies::append_chain(ChannelId from, ChannelId to, Path& chain) const {
  std::vector<ChannelId> before(first_.size(), no_channel);
  Path reached = {from};
  for (std::size_t done = 0; done < reached.size() && before[to] == no_channel; ++done) {
    for (const ChannelId wanted : onward(reached[done])) {
      if (before[wanted] != no_channel) continue;
      before[wanted] = reached[done];
      reached.push_back(wanted);
    }
  }
  if (before[to] == no_channel) return false;
  Path backward = {before[to]};
  while (backward.back() != from) backward.push_back(before[backward.back()]);
  chain.insert(chain.end(), backward.rbegin(), backward.rend());
  return true;
}

}  // namespace loadline::routing
