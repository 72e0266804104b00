#include "traffic/patterns/pattern.hpp"

#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/building.hpp"
#include "topology/slots.hpp"

namespace loadline::traffic {

const std::vector<Pattern>& patterns() {
  static const std::vector<Pattern> all = [] {
    std::vector<Pattern> listed;
    for (const auto& group :
         {spread_patterns(), permutation_patterns(), adversarial_patterns(), geometric_patterns()}) {
      listed.insert(listed.end(), group.begin(), group.end());
    }
    return listed;
  }();
  return all;
}

Parameter ranks_parameter() { return {"ranks", "N", "run on only this many terminals, which ‹placement› chooses"}; }

Job one_partner_each(std::uint32_t ranks, const std::function<TerminalId(TerminalId)>& partner) {
  Job job{ranks, std::vector<Rate>(ranks)};
  for (TerminalId rank = 0; rank < ranks; ++rank) job.rates[rank] = {rank, partner(rank), 1};
  return job;
}

const Grid& grid_for(const Topology& topology, std::string_view pattern) {
  if (topology.parts().grid) return *topology.parts().grid;
  if (topology.parts().twisted_grid) return *topology.parts().twisted_grid;
  refuse("{}: it needs the coordinates of a torus, mesh or HyperX, and {} has none; try adversarial or shift", pattern,
         topology.parts().name);
}

Job moved_on_grid(const Topology& topology, std::string_view pattern,
                  const std::function<void(std::vector<std::uint32_t>&)>& move) {
  const std::vector<std::uint32_t>& sizes = grid_for(topology, pattern).sizes;
  const topology::Slots slots(topology);
  Job job{static_cast<std::uint32_t>(topology.terminals().size())};
  job.rates.reserve(job.ranks);
  std::vector<std::uint32_t> coordinates(sizes.size());
  for (RouterId router = 0; router < topology.routers(); ++router) {
    check_stop();
    for (std::uint32_t i = 0, rest = router; i < sizes.size(); rest /= sizes[i++]) coordinates[i] = rest % sizes[i];
    move(coordinates);
    RouterId target = 0;
    for (std::size_t i = sizes.size(); i-- > 0;) target = target * sizes[i] + coordinates[i];
    const auto senders = slots.on(router);
    const auto receivers = slots.on(target);
    if (senders.size() > receivers.size()) {
      refuse("{}: router {} has fewer terminals than router {}, which sends to it; try shift or permutation", pattern,
             topology.router_name(target), topology.router_name(router));
    }
    for (std::size_t slot = 0; slot < senders.size(); ++slot) job.rates.push_back({senders[slot], receivers[slot], 1});
  }
  return job;
}

std::uint32_t terminals_in_group(const Topology& topology) {
  const TopologyParts& parts = topology.parts();
  RouterId group_end = parts.group_size;
  if (group_end == 0 && parts.link_classes == std::vector<std::string>{"local", "global"}) {
    // A Dragonfly+ numbers its leaves first, so the first group's are those below one of its spines.
    const auto up = topology.channels_from(0);
    if (up.empty()) return 0;
    for (const ChannelId id : topology.channels_from(parts.channels[up.front()].to)) {
      if (parts.channels[id].link_class == 0) group_end = std::max(group_end, parts.channels[id].to + 1);
    }
  }
  return std::ranges::count_if(parts.terminals, [&](const Terminal& terminal) { return terminal.router < group_end; });
}

std::uint32_t offset_setting(const Settings& settings, std::string_view key, std::uint32_t count) {
  const std::int64_t offset =
      settings.integer(key, -std::int64_t{topology::most_terminals}, topology::most_terminals) % count;
  return offset < 0 ? offset + count : offset;
}

}  // namespace loadline::traffic
