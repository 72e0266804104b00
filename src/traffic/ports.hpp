#pragma once

#include <functional>
#include <map>
#include <vector>

#include "loadline/traffic.hpp"
#include "topology/hosts.hpp"
#include "topology/reach.hpp"

// The step from traffic between hosts to traffic between their ports, which is all that the engines see.
namespace loadline::traffic {

struct PortTraffic {
  Topology topology;  ///< Its terminals are the ports.
  Demand demand;      ///< Between them, when the busiest host offers 1.
};

/// Returns its arguments if no host has several ports, so a second call costs nothing. Otherwise it throws InputError
/// for traffic between hosts that are not connected.
PortTraffic on_ports(const Topology& topology, const Demand& demand);

/// A share of the traffic between two hosts, and the ports between which it travels.
struct PortPair {
  TerminalId from = 0;
  TerminalId to = 0;
  double share = 1;
  bool to_relay = false;  ///< It is the first of two steps. The shares of each step add up to 1.
};

/// Assigns the traffic between two hosts to ports. Of the pairs of ports that are connected, it keeps those whose
/// slower port is the fastest. It divides the traffic evenly over the connected parts of the network that still have a
/// pair, and within a part over the pairs with the fewest hops. It caches searches, so each thread needs its own copy.
class PortRule {
 public:
  using Pairs = std::span<const PortPair>;
  using Visit = std::function<void(const Block& piece, Pairs pairs)>;

  /// With `without_isolated`, a router that failures left with no link does not even join its own ports.
  explicit PortRule(const Topology& topology, bool without_isolated = false);

  const topology::HostPorts& hosts() const { return hosts_; }
  /// The host that sends the traffic on to `destination`: a relay, or else `source` itself.
  TerminalId last_sender(TerminalId source, TerminalId destination) const;
  /// The first step comes first. Empty if the hosts are not connected, and valid until the next call.
  Pairs between(TerminalId source, TerminalId destination);

  /// Cuts a block of hosts into pieces, and calls `visit` with each and with the ports of its first pair. Every other
  /// pair of the piece has the same ports, moved along by as much as its hosts are: see `for_each_step`.
  void divide(const Block& block, const Visit& visit);
  /// The same for all of a demand, whose listed pairs are pieces of their own.
  void divide(const Demand& demand, const Visit& visit);

 private:
  bool add_step(TerminalId source, TerminalId destination, bool to_relay);
  std::uint32_t hops(RouterId from, RouterId to);
  void classify_hosts();
  void separate_nodes(TerminalRange from, TerminalRange to, double rate, const Visit& visit);

  Topology topology_;
  topology::HostPorts hosts_;
  topology::Reach reach_;
  std::vector<bool> is_down_;  ///< By port.
  std::map<RouterId, std::vector<std::uint32_t>> hops_from_;
  /// Hosts of one class are alike to the rule, apart from the node that they are in.
  std::vector<std::uint32_t> sender_class_;
  std::vector<std::uint32_t> receiver_class_;
  std::vector<PortPair> pairs_;
};

/// Calls `visit` with the traffic between ports that a piece from `PortRule::divide` stands for, block by block.
template <class Visit>
void for_each_step(const Block& piece, PortRule::Pairs pairs, const Visit& visit) {
  for (const auto& [from, to, share, to_relay] : pairs) {
    if (!to_relay) {
      visit(Block{from, piece.sources, to, piece.destinations, piece.rate * share, piece.source_stride,
                  piece.destination_stride});
      continue;
    }
    for (TerminalId i = 0, moved = 0; i < piece.sources; ++i, moved += piece.source_stride) {
      visit(Block{from + moved, 1, to + moved, 1, piece.rate * share * piece.destinations});
    }
  }
}

}  // namespace loadline::traffic
