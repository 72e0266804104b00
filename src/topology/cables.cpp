#include "topology/cables.hpp"

#include <fmt/core.h>

#include "core/regex/regex.hpp"
#include "core/text.hpp"
#include "topology/subnet.hpp"

namespace loadline::topology {

std::string cable_name(const Topology& topology, ChannelId channel) {
  if (!topology.parts().subnet) return topology.channel_name(channel);
  const Subnet::Ports ports = topology.parts().subnet->ports(topology, channel);
  const Channel& ends = topology.channels()[channel];
  return fmt::format("{}[{}]->{}[{}]", topology.router_name(ends.from), ports.from, topology.router_name(ends.to),
                     ports.to);
}

std::optional<ChannelId> CableFinder::find(std::string_view name, std::string& why_not) const {
  struct End {
    std::optional<RouterId> router;
    std::optional<std::int64_t> port;
    std::string twin;  ///< Such as "#2".
  };
  const Subnet* const subnet = topology_.parts().subnet.get();
  const auto end_named = [&](std::string_view text) -> End {
    const Match suffixed = R"((.*)(?:\[(\d+)\]|#1|(#\d+)))"_re.match(text = trimmed(text));
    End split{routers_.find(suffixed[1]), parse_integer(suffixed[2]), std::string(suffixed[3])};
    if (split.port && split.router && subnet != nullptr) return split;
    return routers_.find(text) || split.port ? End{routers_.find(text)} : split;
  };
  // Routers' names may hold hyphens and hashes themselves, so every split is tried.
  std::vector<std::pair<End, End>> readings;
  for (const Match& dash : "->?"_re.search_all(name)) {
    const End from = end_named({name.data(), dash[0].data()});
    const End to = end_named(name.substr(dash[0].data() + dash[0].size() - name.data()));
    if (from.router && from.twin.empty() && to.router) readings.emplace_back(from, to);
  }
  if (readings.empty() && end_named(name).port) readings.emplace_back(end_named(name), End{});
  if (readings.size() != 1) {
    why_not = readings.empty()
                  ? fmt::format("'{}' is not two routers joined by '-'; the routers run from '{}' to '{}'", name,
                                topology_.router_name(0), topology_.router_name(topology_.routers() - 1))
                  : fmt::format("'{}' can be split in two ways; join the routers by '->'", name);
    return std::nullopt;
  }
  const auto& [from, to] = readings[0];
  const std::string near_name = topology_.router_name(*from.router);
  const auto leaving = topology_.channels_from(*from.router);
  for (const ChannelId id : leaving) {
    const RouterId far_end = topology_.channels()[id].to;
    const Subnet::Ports ports = subnet != nullptr ? subnet->ports(topology_, id) : Subnet::Ports{};
    if (to.router.value_or(far_end) != far_end || from.port.value_or(ports.from) != ports.from ||
        to.port.value_or(ports.to) != ports.to)
      continue;
    if (from.port || to.port ||
        topology_.channel_name(id) == near_name + "->" + topology_.router_name(far_end) + to.twin)
      return id;
  }
  const std::string others =
      few_names({leaving.begin(), leaving.end()}, [&](ChannelId id) { return cable_name(topology_, id); });
  why_not = fmt::format("there is no link '{}'; router {} has {}", name, near_name, others.empty() ? "none" : others);
  return std::nullopt;
}

}  // namespace loadline::topology
