#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "loadline/topology.hpp"
#include "support/support.hpp"
#include "topology/links.hpp"

namespace loadline::test {

/// A network as an InfiniBand fabric of switches "sN" and hosts "hN", with tables of its own and a plain way to follow
/// them. A switch's ports are its channels and then its hosts. Host t has LID t + 1.
struct DumpedFabric {
  enum class Form { lfts, ibroute, fdbs };

  /// Each destination's routes are a random spanning tree, and so often longer than they need be.
  DumpedFabric(const std::string& spec, std::uint64_t seed) : network(make_topology(spec)) {
    Random random(seed);
    ports.assign(network.routers(), std::vector<std::uint32_t>(hosts()));
    for (TerminalId host = 0; host < hosts(); ++host) {
      ports[home(host)][host] = host_port(host);
      for (RouterId joined = 1; joined < network.routers();) {
        const ChannelId id = random.below(network.channels().size());
        const Channel& channel = network.channels()[id];
        if (ports[channel.from][host] != 0 || ports[channel.to][host] == 0) continue;
        ports[channel.from][host] = channel_port(id);
        ++joined;
      }
    }
  }

  TerminalId hosts() const { return network.terminals().size(); }
  RouterId home(TerminalId host) const { return network.terminals()[host].router; }
  std::uint32_t channel_port(ChannelId id) const {
    return id - network.channels_from(network.channels()[id].from).front() + 1;
  }
  std::uint32_t host_port(TerminalId host) const {
    std::uint32_t port = network.channels_from(home(host)).size() + 1;
    for (TerminalId other = 0; other < host; ++other) port += home(other) == home(host) ? 1 : 0;
    return port;
  }

  /// Empty unless it arrives.
  std::optional<std::vector<ChannelId>> walk(TerminalId source, TerminalId destination) const {
    std::vector<ChannelId> route;
    for (RouterId at = home(source); route.size() <= network.routers(); at = network.channels()[route.back()].to) {
      const std::uint32_t port = ports[at][destination];
      if (at == home(destination) && port == host_port(destination)) return route;
      if (port == 0 || port > network.channels_from(at).size()) break;
      route.push_back(network.channels_from(at).front() + port - 1);
    }
    return std::nullopt;
  }

  std::string dump() const {
    std::vector<ChannelId> twin(network.channels().size());
    for (const auto [forth, back] : topology::links_of(network)) twin[twin[back] = forth] = back;
    std::string text;
    for (RouterId router = 0; router < network.routers(); ++router) {
      text += fmt::format("Switch\t64 \"S-{:016x}\"\t# \"s{}\" base port 0 lid {} lmc 0\n", 0x2000 + router, router,
                          1000 + router);
      for (const ChannelId id : network.channels_from(router)) {
        text += fmt::format("[{}]\t\"S-{:016x}\"[{}]\t# 4xEDR\n", channel_port(id), 0x2000 + network.channels()[id].to,
                            channel_port(twin[id]));
      }
      for (TerminalId host = 0; host < hosts(); ++host) {
        if (home(host) == router)
          text += fmt::format("[{}]\t\"H-{:016x}\"[1]\t# 4xEDR\n", host_port(host), 0x1000 + host);
      }
    }
    for (TerminalId host = 0; host < hosts(); ++host) {
      text += fmt::format(
          "Ca\t1 \"H-{0:016x}\"\t# \"h{1}\"\n[1]({0:x})\t\"S-{2:016x}\"[{3}]\t# lid {4} lmc 0 \"s\" 4xEDR\n",
          0x1000 + host, host, 0x2000 + home(host), host_port(host), host + 1);
    }
    return text;
  }

  std::string table(RouterId router, Form form) const {
    const bool is_fdbs = form == Form::fdbs;
    std::string text =
        is_fdbs
            ? fmt::format(
                  "osm_ucast_mgr_dump_ucast_routes: Switch 0x{:016x}\nPLFT_NUM: 0\nLID    : Port : Hops : Optimal\n",
                  0x2000 + router)
            : fmt::format("Unicast lids [0x0-0x40] of switch Lid {} guid 0x{:016x} (s{}):\n", 1000 + router,
                          0x2000 + router, router);
    if (form == Form::ibroute) text += "  Lid  Out   Destination\n       Port     Info \n";
    for (TerminalId host = 0; host < hosts(); ++host) {
      const std::uint32_t port = ports[router][host];
      if (is_fdbs) {
        text += fmt::format("0x{:04X} : {}\n", host + 1,
                            port == 255 ? "UNREACHABLE" : fmt::format("{:03}  : 02   : yes", port));
      } else {
        text += fmt::format("0x{:04x} {:03} {} Channel Adapter portguid 0x{:016x}: 'h{}'\n", host + 1, port,
                            form == Form::lfts ? "#" : ": (", 0x1000 + host, host);
      }
    }
    return text + (is_fdbs ? "" : fmt::format("{} {}lids dumped\n", hosts(), form == Form::lfts ? "" : "valid "));
  }

  std::string tables(Form form = Form::lfts) const {
    std::string text;
    for (RouterId router = 0; router < network.routers(); ++router) text += table(router, form);
    return text;
  }

  /// Writes both files, and returns the arguments that name them.
  std::string arguments(const Scratch& folder, const std::string& tables_text) const {
    return " " + folder.write("fabric.ibnetdiscover", dump()) +
           " --json --routing tables:path=" + folder.write("routes", tables_text);
  }

  Topology network;
  std::vector<std::vector<std::uint32_t>> ports;  ///< By switch and host.
};

}  // namespace loadline::test
