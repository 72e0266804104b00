#pragma once

#include <deque>
#include <optional>

#include "sim/network.hpp"
#include "sim/sources.hpp"
#include "sim/statistics.hpp"
#include "traffic/ports.hpp"

namespace loadline::sim {

/// Draws the ports between which the packets of a demand travel. Safe to share between threads.
class Itineraries {
 public:
  struct Step {
    TerminalId from = 0;
    TerminalId to = 0;
  };

  /// Throws InputError if hosts with traffic are not connected.
  Itineraries(const Topology& topology, const Demand& demand);

  TerminalId hosts() const { return topology_.terminals().size(); }
  TerminalId host_of(TerminalId port) const { return topology_.host_of(port); }
  bool has_relays() const { return nodes_.has_value(); }
  /// For each port, the rate of its own host's packets that start there.
  std::span<const double> started() const { return first_steps_.sent(); }
  /// Where a packet that starts at `port` goes first.
  TerminalId first_stop(TerminalId port, Random& random) const { return destinations_.draw(port, random); }
  /// With relays: the second step of a packet from host `sender` that has reached `port`; nothing if it has arrived.
  /// Packets for a relay and packets through it are alike until they reach it, so which kind one is can be drawn there.
  std::optional<Step> second_step(TerminalId sender, TerminalId port, Random& random) const;

 private:
  struct Onward {
    double cumulative_rate = 0;
    TerminalId from = 0;
    TerminalRange receivers;  ///< Empty for the relay's own packets.
  };
  Demand plan_relays(const Demand& demand);

  Topology topology_;
  std::optional<topology::HostPorts> nodes_;              ///< Only with relays.
  std::vector<std::vector<std::vector<Onward>>> onward_;  ///< By sender, and by the relay's position.
  Demand first_steps_;
  Destinations destinations_;
};

/// A network with a Bernoulli source at each port, and a queue of the packets that the port's host relays, served in
/// order of arrival. A copy runs on from the same state.
class LoadedNetwork final : PacketFeed {
 public:
  LoadedNetwork(const Itineraries& itineraries, const Fabric& fabric, double load, std::uint32_t shards = 1);

  Network& network() { return network_; }
  const Network& network() const { return network_; }
  /// The sources drop the packets that have not entered the network.
  void set_load(double load);
  /// As `Network::advance`, for the packets that have reached their hosts. A packet's owner is the host that created
  /// it.
  template <class Deliver>
  void advance(Cycle limit, const Deliver& deliver) {
    network_.advance(*this, limit, [&](const Packet& packet) {
      if (itineraries_.has_relays() && relay(packet)) return;
      ++delivered_[packet.owner];
      deliver(packet);
    });
  }
  /// By host, up to the present cycle.
  SenderCounts counts();

 private:
  struct Relayed {
    Cycle ready = 0;
    std::uint32_t created = 0;
    TerminalId owner = 0;
    TerminalId destination = 0;
  };
  Order take(TerminalId port) override;
  /// Whether a packet has only reached its relay, which then sends it on.
  bool relay(const Packet& packet);
  bool relays_next(TerminalId port) const;
  Cycle next_ready(TerminalId port) const;

  const Itineraries& itineraries_;
  Network network_;
  std::uint32_t packet_flits_;
  std::vector<Random> randoms_;
  std::vector<BernoulliClock> clocks_;
  std::vector<BernoulliClock> scouts_;        ///< Each runs ahead of a clock, to count the packets that wait.
  std::vector<std::deque<Relayed>> relayed_;  ///< Empty until the first packet is relayed.
  std::vector<std::uint64_t> delivered_;
};

}  // namespace loadline::sim
