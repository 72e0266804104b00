// Writes a network as ibnetdiscover would, which ibsim can load too.
#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "topology/formats/infiniband/fabric.hpp"

namespace loadline::topology {
namespace {

class DumpWriter {
 public:
  explicit DumpWriter(const Topology& network) : fabric_(as_fabric(network)), subnet_(*fabric_.parts().subnet) {}

  std::vector<std::string> write(std::ostream& out) && {
    std::vector<std::map<std::uint32_t, std::string>> ports(fabric_.routers());
    for (ChannelId id = 0; id < fabric_.channels().size(); ++id) {
      const Channel& channel = fabric_.channels()[id];
      const auto [from, to] = subnet_.ports(fabric_, id);
      ports[channel.from][from] = fmt::format("\"S-{:016x}\"[{}]\t\t# {} {}", subnet_.switches[channel.to].guid, to,
                                              switch_text(channel.to), speed_text(channel.capacity));
    }
    std::string adapters;
    const auto add_adapter = [&](const Subnet::Endpoint& end, const std::string& name, double speed) {
      // Port 1 of an adapter has the GUID after the adapter's own.
      const auto& [guid, lid, lmc] = end.address;
      ports[end.router][end.switch_port] =
          fmt::format("\"H-{:016x}\"[1]({:x}) \t\t# \"{}\" lid {} {}", guid - 1, guid, name, lid, speed_text(speed));
      adapters += fmt::format("\ncaguid=0x{0:x}\nCa\t1 \"H-{0:016x}\"\t\t# \"{1}\"\n", guid - 1, name);
      adapters += fmt::format("[1]({:x}) \t\"S-{:016x}\"[{}]\t\t# lid {}{} {} {}\n", guid,
                              subnet_.switches[end.router].guid, end.switch_port, lid,
                              lmc ? fmt::format(" lmc {}", *lmc) : "", switch_text(end.router), speed_text(speed));
    };
    const TopologyParts& parts = fabric_.parts();
    for (TerminalId id = 0; id < parts.terminals.size(); ++id) {
      if (std::ranges::binary_search(parts.failed_ports, id)) continue;
      add_adapter(subnet_.terminals[id], described(parts.terminal_names, id, "host"), parts.terminals[id].speed);
    }
    for (const Subnet::Endpoint& end : subnet_.services) add_adapter(end, "Aggregation Node", 1);

    out << "#\n# Topology file: written by Loadline\n#\n";
    for (RouterId router = 0; router < fabric_.routers(); ++router) {
      const auto& [guid, lid, lmc] = subnet_.switches[router];
      out << fmt::format(
          "\nswitchguid=0x{0:x}({0:x})\nSwitch\t{1} \"S-{0:016x}\"\t\t# \"{2}\" base port 0 lid {3} lmc {4}\n", guid,
          ports[router].empty() ? 1 : ports[router].rbegin()->first, described(parts.router_names, router, "switch"),
          lid, lmc.value_or(0));
      for (const auto& [port, peer] : ports[router]) out << fmt::format("[{}]\t{}\n", port, peer);
    }
    out << adapters;

    std::vector<std::string> losses;
    if (is_rounded_) losses.emplace_back("the exact speeds, which become the nearest that InfiniBand has");
    if (!parts.router_names.empty() || !parts.terminal_names.empty())
      losses.emplace_back("any numbering that is not the natural order of the names");
    return losses;
  }

 private:
  static std::string described(const std::vector<std::string>& names, std::uint32_t id, std::string_view kind) {
    std::string name = names.empty() ? fmt::format("{}{}", kind, id) : names[id];
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter < ' ' || letter == '"'; }, '_');
    return name;
  }

  std::string switch_text(RouterId router) const {
    return fmt::format("\"{}\" lid {}", described(fabric_.parts().router_names, router, "switch"),
                       subnet_.switches[router].lid);
  }

  const std::string& speed_text(double capacity) {
    constexpr double default_gigabits = 100;
    std::string& nearest = speeds_[capacity];
    if (!nearest.empty()) return nearest;
    double least_error = HUGE_VAL;
    for (const char* width : {"4x", "2x", "1x", "8x", "12x"}) {
      for (const char* rate : {"EDR", "HDR", "NDR", "XDR", "FDR", "FDR10", "QDR", "DDR", "SDR"}) {
        const double wanted = capacity * fabric_.parts().gbps.value_or(default_gigabits);
        const double error = std::abs(std::log(parse_physical_speed(std::string(width) + rate)->value / wanted));
        if (error < least_error - 1e-9) std::tie(least_error, nearest) = std::pair(error, std::string(width) + rate);
      }
    }
    is_rounded_ |= least_error > 1e-9;
    return nearest;
  }

  Topology fabric_;
  const Subnet& subnet_;
  std::map<double, std::string> speeds_;
  bool is_rounded_ = false;
};

}  // namespace

std::vector<std::string> write_ibnetdiscover(const Topology& network, std::ostream& out) {
  return DumpWriter(network).write(out);
}

}  // namespace loadline::topology
