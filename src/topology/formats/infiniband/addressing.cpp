// Gives any network the GUIDs, LIDs and port numbers of an InfiniBand fabric, and writes its dump.
#include <cmath>
#include <ostream>
#include <set>

#include "topology/formats/drawing.hpp"
#include "topology/formats/formats.hpp"
#include "topology/links.hpp"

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

/// The width and rate that are nearest to a speed, and whether they are exact.
std::pair<std::string, bool> nearest_link(double gigabits) {
  constexpr double rounding = 1e-9;
  std::string nearest;
  double least_error = HUGE_VAL;
  for (const std::string width : {"4x", "2x", "1x", "8x", "12x"}) {
    for (const char* rate : {"EDR", "HDR", "NDR", "XDR", "FDR", "FDR10", "QDR", "DDR", "SDR"}) {
      const double error = std::abs(std::log(parse_physical_speed(width + rate)->value / gigabits));
      if (error < least_error - rounding) std::tie(least_error, nearest) = std::pair(error, width + rate);
    }
  }
  return {nearest, least_error <= rounding};
}

std::string description(const std::vector<std::string>& names, std::uint32_t id, std::string_view kind) {
  return names.empty() ? fmt::format("{}{}", kind, id) : R"([\x00-\x1f"])"_re.replace(names[id], "_");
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

std::vector<std::string> write_ibnetdiscover(const Topology& network, std::ostream& out) {
  constexpr double default_gigabits = 100;
  const Topology fabric = as_fabric(network);
  const TopologyParts& parts = fabric.parts();
  const Subnet& subnet = *parts.subnet;
  std::map<double, std::pair<std::string, bool>> links;
  const auto speed_text = [&](double capacity) {
    if (!links.contains(capacity)) links[capacity] = nearest_link(capacity * parts.gbps.value_or(default_gigabits));
    return links[capacity].first;
  };
  std::vector<std::string> switches(fabric.routers());
  for (RouterId id = 0; id < switches.size(); ++id)
    switches[id] = fmt::format("\"{}\" lid {}", description(parts.router_names, id, "switch"), subnet.switches[id].lid);
  std::vector<std::map<std::uint32_t, std::string>> ports(fabric.routers());
  for (ChannelId id = 0; const Channel& channel : fabric.channels()) {
    const auto [from, to] = subnet.ports(fabric, id++);
    ports[channel.from][from] = fmt::format("\"S-{:016x}\"[{}]\t\t# {} {}", subnet.switches[channel.to].guid, to,
                                            switches[channel.to], speed_text(channel.capacity));
  }
  std::string adapters;
  const auto add_adapter = [&](const Subnet::Endpoint& end, const std::string& name, double speed) {
    // Port 1 of an adapter has the GUID after the adapter's own.
    const auto& [guid, lid, lmc] = end.address;
    ports[end.router][end.switch_port] =
        fmt::format("\"H-{:016x}\"[1]({:x}) \t\t# \"{}\" lid {} {}", guid - 1, guid, name, lid, speed_text(speed));
    adapters += fmt::format("\ncaguid=0x{0:x}\nCa\t1 \"H-{0:016x}\"\t\t# \"{1}\"\n", guid - 1, name);
    adapters += fmt::format("[1]({:x}) \t\"S-{:016x}\"[{}]\t\t# lid {}{} {} {}\n", guid,
                            subnet.switches[end.router].guid, end.switch_port, lid,
                            lmc ? fmt::format(" lmc {}", *lmc) : "", switches[end.router], speed_text(speed));
  };
  for (TerminalId id = 0; id < parts.terminals.size(); ++id) {
    if (!std::ranges::binary_search(parts.failed_ports, id))
      add_adapter(subnet.terminals[id], description(parts.terminal_names, id, "host"), parts.terminals[id].speed);
  }
  for (const Subnet::Endpoint& end : subnet.services) add_adapter(end, "Aggregation Node", 1);

  out << "#\n# Topology file: written by Loadline\n#\n";
  for (RouterId router = 0; router < fabric.routers(); ++router) {
    const auto& [guid, lid, lmc] = subnet.switches[router];
    out << fmt::format(
        "\nswitchguid=0x{0:x}({0:x})\nSwitch\t{1} \"S-{0:016x}\"\t\t# \"{2}\" base port 0 lid {3} lmc {4}\n", guid,
        ports[router].empty() ? 1 : ports[router].rbegin()->first, description(parts.router_names, router, "switch"),
        lid, lmc.value_or(0));
    for (const auto& [port, peer] : ports[router]) out << fmt::format("[{}]\t{}\n", port, peer);
  }
  out << adapters;

  std::vector<std::string> losses;
  if (!std::ranges::all_of(links, [](const auto& link) { return link.second.second; }))
    losses.emplace_back("the exact speeds, which become the nearest that InfiniBand has");
  if (!parts.router_names.empty() || !parts.terminal_names.empty())
    losses.emplace_back("any numbering that is not the natural order of the names");
  return losses;
}

}  // namespace loadline::topology
