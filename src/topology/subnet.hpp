#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline {

/// What a dump of an InfiniBand fabric says about addresses and ports. A number that it does not give is 0.
struct Subnet {
  struct Address {
    std::uint64_t guid = 0;           ///< A switch's own, or that of an adapter's port.
    std::uint16_t lid = 0;            ///< The first of its 2^lmc.
    std::optional<std::uint8_t> lmc;  ///< Only the full output of ibnetdiscover gives it.

    std::uint32_t lids() const { return lid == 0 ? 0 : 1U << lmc.value_or(0); }
  };
  /// An adapter's port, and where it is plugged in.
  struct Endpoint {
    Address address;
    RouterId router = 0;
    std::uint32_t switch_port = 0;
  };
  struct Ports {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
  };

  std::vector<Address> switches;    ///< By router.
  std::vector<Endpoint> terminals;  ///< By terminal.
  std::vector<Endpoint> services;   ///< Aggregation nodes and subnet routers, which have LIDs and are no terminals.
  std::vector<Ports> channels;      ///< By channel of the network before any failure.

  /// The ports at the ends of a channel of `topology`, which may have lost others.
  Ports ports(const Topology& topology, ChannelId channel) const {
    return topology.parts().intact ? ports(*topology.parts().intact, topology.parts().intact_ids[channel])
                                   : channels[channel];
  }

  /// Calls `visit(address, router, port)` for each switch, then each terminal, then each service, with the port that
  /// delivers to it.
  template <class Visit>
  void for_each_address(const Visit& visit) const {
    for (RouterId router = 0; router < switches.size(); ++router) visit(switches[router], router, 0U);
    for (const auto* ends : {&terminals, &services}) {
      for (const Endpoint& end : *ends) visit(end.address, end.router, end.switch_port);
    }
  }
};

namespace topology {

/// The network with a terminal for each port and with a subnet: its dump's, or else one that depends on the network
/// alone. Throws InputError if InfiniBand cannot address it, or if something in the dump has no LID of its own.
Topology as_fabric(const Topology& network);

}  // namespace topology

}  // namespace loadline
