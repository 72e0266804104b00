#include "routing/forwarding/port_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/deadline.hpp"
#include "core/memory.hpp"

namespace loadline::routing {

PortTables::PortTables(const Topology& fabric)
    : sources(fabric.routers()), rows_(std::size_t{1} << 16), ports_(fabric.routers(), no_port) {
  const Subnet& subnet = *fabric.parts().subnet;
  for (const Subnet::Endpoint& end : subnet.terminals) terminal_lids.push_back(std::max(end.address.lids(), 1U));
  std::vector<std::uint32_t> lids;
  subnet.for_each_address([&](const Subnet::Address& address, RouterId /*router*/, std::uint32_t /*port*/) {
    for (std::uint32_t offset = 0; offset < address.lids(); ++offset) lids.push_back(address.lid + offset);
  });
  require_memory(1.0 * lids.size() * fabric.routers(), "the forwarding tables", "use a smaller fabric");
  ports_.reserve(std::min<std::size_t>(lids.size() + 1, first_multicast_lid) * fabric.routers());
  for (const std::uint32_t lid : lids) add_lid(lid);
}

void PortTables::add_lid(std::uint32_t lid) {
  if (lid == 0 || lid >= first_multicast_lid || knows(lid)) return;
  rows_[lid] = ports_.size() / sources.size();
  ports_.resize(ports_.size() + sources.size(), no_port);
}

// The port's GUID lets OpenSM follow a LID that has changed since the dump. It reads a GUID only if a blank follows it.
void write_tables(const PortTables& tables, const Subnet& subnet, std::ostream& out) {
  constexpr std::size_t port_column = 7;
  std::vector<std::pair<std::uint16_t, std::string>> lines;
  subnet.for_each_address([&](const Subnet::Address& address, RouterId /*router*/, std::uint32_t /*port*/) {
    for (std::uint32_t lid = address.lid; lid < address.lid + address.lids(); ++lid)
      lines.emplace_back(lid, fmt::format("0x{:04x} 255 # portguid 0x{:016x}: \n", lid, address.guid));
  });
  std::ranges::sort(lines);
  for (RouterId router = 0; router < subnet.switches.size(); ++router) {
    check_stop();
    const Subnet::Address& own = subnet.switches[router];
    std::string text =
        fmt::format("Unicast lids [0-{}] of switch Lid {} guid 0x{:016x} :\n", lines.back().first, own.lid, own.guid);
    std::size_t written = 0;
    for (auto& [lid, line] : lines) {
      if (tables.port(router, lid) == PortTables::no_port) continue;
      fmt::format_to(&line[port_column], "{:03}", tables.port(router, lid));
      text += line;
      ++written;
    }
    out << text << written << " lids dumped\n";
  }
}

}  // namespace loadline::routing
