#include "topology/cables.hpp"

#include <fmt/core.h>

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

std::optional<CableFinder::End> CableFinder::end_named(std::string_view name) const {
  name = trimmed(name);
  const std::size_t open = name.rfind('[');
  if (topology_.parts().subnet && open != std::string_view::npos && name.ends_with(']')) {
    const auto router = routers_.find(name.substr(0, open));
    const auto port = parse_integer(name.substr(open + 1, name.size() - open - 2));
    if (router && port) return End{*router, port};
  }
  const auto router = routers_.find(name);
  return router ? std::optional(End{*router}) : std::nullopt;
}

std::optional<ChannelId> CableFinder::channel_between(End from, std::optional<End> to,
                                                      std::optional<std::int64_t> twin) const {
  for (const ChannelId id : topology_.channels_from(from.router)) {
    const RouterId far_end = topology_.channels()[id].to;
    if (to && far_end != to->router) continue;
    const Subnet::Ports ports =
        topology_.parts().subnet ? topology_.parts().subnet->ports(topology_, id) : Subnet::Ports{};
    if (from.port.value_or(ports.from) != ports.from || (to && to->port.value_or(ports.to) != ports.to)) continue;
    const std::string ends = topology_.router_name(from.router) + "->" + topology_.router_name(far_end);
    const bool names_a_port = from.port || (to && to->port);
    if (names_a_port ||
        topology_.channel_name(id) == (twin.value_or(1) == 1 ? ends : fmt::format("{}#{}", ends, *twin))) {
      return id;
    }
  }
  return std::nullopt;
}

std::optional<ChannelId> CableFinder::find(std::string_view name, std::string& why_not) const {
  struct Reading {
    End from;
    std::optional<End> to;
    std::optional<std::int64_t> twin;
  };
  // Routers' names may hold hyphens and hashes themselves, so every split is tried.
  std::vector<Reading> readings;
  for (auto dash = name.find('-'); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
    const auto from = end_named(name.substr(0, dash));
    if (!from) continue;
    const std::string_view rest = name.substr(dash + (name.substr(dash).starts_with("->") ? 2 : 1));
    const std::size_t hash = rest.rfind('#');
    const auto twin = hash == std::string_view::npos ? std::nullopt : parse_integer(rest.substr(hash + 1));
    if (const auto to = end_named(rest)) {
      readings.push_back({*from, to});
    } else if (const auto before = twin ? end_named(rest.substr(0, hash)) : std::nullopt) {
      readings.push_back({*from, before, twin});
    }
  }
  if (const auto alone = end_named(name); readings.empty() && alone && alone->port) readings.push_back({*alone});

  if (readings.empty()) {
    why_not = fmt::format("'{}' is not two routers joined by '-'; the routers run from '{}' to '{}'", name,
                          topology_.router_name(0), topology_.router_name(topology_.routers() - 1));
  } else if (readings.size() > 1) {
    why_not = fmt::format("'{}' can be split in two ways; join the routers by '->'", name);
  } else if (const auto channel = channel_between(readings[0].from, readings[0].to, readings[0].twin)) {
    return channel;
  } else {
    const auto leaving = topology_.channels_from(readings[0].from.router);
    why_not =
        fmt::format("there is no link '{}'; router {} has {}", name, topology_.router_name(readings[0].from.router),
                    leaving.empty() ? "none" : few_names({leaving.begin(), leaving.end()}, [&](ChannelId id) {
                      return cable_name(topology_, id);
                    }));
  }
  return std::nullopt;
}

}  // namespace loadline::topology
