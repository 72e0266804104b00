#include "routing/forwarding/dependencies.hpp"

#include <numeric>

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

// A depth-first search, which meets a channel that it has not yet left only round a cycle.
Path Dependencies::find_cycle() const {
  enum State : char { unseen, entered, left };
  std::vector<State> states(first_.size(), unseen);
  Path stack(first_.size());
  std::iota(stack.rbegin(), stack.rend(), 0);
  while (!stack.empty()) {
    const ChannelId held = stack.back();
    states[held] = states[held] == unseen ? entered : left;
    if (states[held] == left) {
      stack.pop_back();
      continue;
    }
    if (held % 4096 == 0) check_stop();
    for (const ChannelId wanted : onward(held)) {
      if (states[wanted] == entered) return cycle_through({&wanted, 1});
      if (states[wanted] == unseen) stack.push_back(wanted);
    }
  }
  return {};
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
