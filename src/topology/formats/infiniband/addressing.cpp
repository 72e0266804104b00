// Gives any network the GUIDs, LIDs and port numbers of an InfiniBand fabric.
#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "topology/links.hpp"
#include "topology/subnet.hpp"

namespace loadline::topology {
namespace {

constexpr std::uint32_t highest_port = 254;
constexpr std::uint32_t highest_unicast_lid = 0xbfff;

/// Terminals have the first LIDs and each switch's first ports. Failures move no port.
Subnet designed_subnet(const Topology& network) {
  constexpr std::uint64_t first_host_guid = 0x100001;
  constexpr std::uint64_t first_switch_guid = 0x200000;
  const Topology& whole = network.parts().intact ? *network.parts().intact : network;
  if (network.terminals().size() + network.routers() > highest_unicast_lid) {
    refuse("{}: an InfiniBand subnet has at most {} switches and host ports; use a smaller network",
           network.parts().name, highest_unicast_lid);
  }
  Subnet subnet;
  std::uint16_t lid = 0;
  std::vector<std::uint32_t> ports(network.routers());
  for (const Terminal& terminal : network.terminals()) {
    const std::uint64_t guid = first_host_guid + 2 * subnet.terminals.size();
    subnet.terminals.push_back({{guid, ++lid, 0}, terminal.router, ++ports[terminal.router]});
  }
  for (RouterId router = 0; router < network.routers(); ++router)
    subnet.switches.push_back({first_switch_guid + router, ++lid, 0});
  for (const Channel& channel : whole.channels()) subnet.channels.push_back({++ports[channel.from]});
  for (const auto [forth, back] : links_of(whole)) {
    if (back == no_channel) {
      refuse("{}: channel {} has none that runs back, but every InfiniBand cable runs both ways; use two-way links",
             network.parts().name, whole.channel_name(forth));
    }
    subnet.channels[forth].to = subnet.channels[back].from;
    subnet.channels[back].to = subnet.channels[forth].from;
  }
  return subnet;
}

}  // namespace

Topology as_fabric(const Topology& network) {
  TopologyParts parts = network.by_port().parts();
  if (!parts.subnet) parts.subnet = std::make_shared<Subnet>(designed_subnet(network.by_port()));
  const auto require_port = [&](std::uint32_t port) {
    if (port > highest_port)
      refuse("{}: an InfiniBand switch has at most {} ports; use a lower radix", parts.name, highest_port);
  };
  for (const Subnet::Ports& ports : parts.subnet->channels) require_port(ports.from);
  std::set<std::uint32_t> lids;
  parts.subnet->for_each_address([&](const Subnet::Address& address, RouterId router, std::uint32_t port) {
    require_port(port);
    bool is_own = address.guid != 0 && address.lid != 0;
    for (std::uint32_t lid = address.lid; lid < address.lid + address.lids(); ++lid)
      is_own &= lid <= highest_unicast_lid && lids.insert(lid).second;
    if (is_own) return;
    refuse(
        "{}: port {} of switch {} leads to no GUID and LID of its own; dump the fabric again once its subnet manager "
        "has run",
        parts.name, port, network.router_name(router));
  });
  return Topology(std::move(parts));
}

}  // namespace loadline::topology
