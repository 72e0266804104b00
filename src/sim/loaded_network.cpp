#include "sim/loaded_network.hpp"

#include <algorithm>

#include "traffic/ranges.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::sim {

Itineraries::Itineraries(const Topology& topology, const Demand& demand)
    : topology_(topology),
      first_steps_(topology.parts().relay ? plan_relays(demand) : traffic::on_ports(topology, demand).demand),
      destinations_(first_steps_) {}

Demand Itineraries::plan_relays(const Demand& demand) {
  traffic::require_connected(topology_, demand);
  traffic::PortRule rule(topology_);
  const topology::HostPorts& hosts = nodes_.emplace(rule.hosts());
  onward_.resize(demand.terminals());
  const auto add_onward = [&](TerminalId sender, TerminalId relay, Onward way) {
    onward_[sender].resize(hosts.members(hosts.node(sender)).size());
    std::vector<Onward>& ways = onward_[sender][hosts.position(relay)];
    way.cumulative_rate += ways.empty() ? 0 : ways.back().cumulative_rate;
    ways.push_back(way);
  };
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  rule.divide(demand, [&](const Block& piece, traffic::PortRule::Pairs pairs) {
    const auto relay_steps = pairs.first(std::ranges::count(pairs, true, &traffic::PortPair::to_relay));
    traffic::for_each_step(piece, relay_steps.empty() ? pairs : relay_steps,
                           [&](const Block& step) { traffic::add_block(step, rates, blocks); });
    const std::uint32_t node = hosts.node(piece.first_source);
    const bool stays = node != no_node && node == hosts.node(piece.first_destination);
    for (TerminalId i = 0; i < piece.sources && (stays || !relay_steps.empty()); ++i) {
      const TerminalId sender = piece.senders()[i];
      for (TerminalId j = 0; stays && j < piece.destinations; ++j)
        add_onward(sender, piece.receivers()[j], {piece.rate});
      if (stays) continue;
      for (const traffic::PortPair& pair : pairs.subspan(relay_steps.size())) {
        const TerminalId from = pair.from + i * piece.source_stride;
        add_onward(sender, host_of(from),
                   {piece.rate * pair.share * piece.destinations,
                    from,
                    {pair.to, piece.destinations, piece.destination_stride}});
      }
    }
  });
  return demand.restated(hosts.all().size(), std::move(rates), std::move(blocks));
}

std::optional<Itineraries::Step> Itineraries::second_step(TerminalId sender, TerminalId port, Random& random) const {
  if (onward_[sender].empty() || nodes_->node(sender) != nodes_->node(host_of(port))) return std::nullopt;
  const std::vector<Onward>& ways = onward_[sender][nodes_->position(host_of(port))];
  const Onward& way = *std::ranges::upper_bound(
      ways.begin(), ways.end() - 1, random.unit() * ways.back().cumulative_rate, {}, &Onward::cumulative_rate);
  if (way.receivers.count == 0) return std::nullopt;
  return Step{way.from, way.receivers[random.below(way.receivers.count)]};
}

LoadedNetwork::LoadedNetwork(const Itineraries& itineraries, const Fabric& fabric, double load, std::uint32_t shards)
    : itineraries_(itineraries),
      network_(fabric, shards),
      packet_flits_(fabric.router.packet_flits),
      delivered_(itineraries.hosts()) {
  constexpr std::uint64_t destination_stream = 0x64657374;
  for (std::uint64_t port = 0; port < itineraries.started().size(); ++port) {
    clocks_.emplace_back(0, Random(fabric.options.seed, ~port));
    randoms_.emplace_back(fabric.options.seed, destination_stream + (port << 32));
  }
  set_load(load);
}

void LoadedNetwork::set_load(double load) {
  for (TerminalId port = 0; port < clocks_.size(); ++port) {
    clocks_[port].restart(load * itineraries_.started()[port] / packet_flits_, network_.now());
    network_.wake(port, next_ready(port));
  }
  scouts_ = clocks_;
}

bool LoadedNetwork::relays_next(TerminalId port) const {
  return !relayed_.empty() && !relayed_[port].empty() && relayed_[port].front().ready <= clocks_[port].next();
}

Cycle LoadedNetwork::next_ready(TerminalId port) const {
  return relays_next(port) ? relayed_[port].front().ready : clocks_[port].next();
}

PacketFeed::Order LoadedNetwork::take(TerminalId port) {
  if (relays_next(port)) {
    const Relayed packet = relayed_[port].front();
    relayed_[port].pop_front();
    return {packet.destination, packet_flits_, packet.created, packet.owner, {}, next_ready(port)};
  }
  const auto created = static_cast<std::uint32_t>(clocks_[port].next());
  clocks_[port].take();
  const TerminalId destination = itineraries_.first_stop(port, randoms_[port]);
  return {destination, packet_flits_, created, itineraries_.host_of(port), {}, next_ready(port)};
}

bool LoadedNetwork::relay(const Packet& packet) {
  const auto step = itineraries_.second_step(packet.owner, packet.destination, randoms_[packet.destination]);
  if (!step) return false;
  relayed_.resize(clocks_.size());
  relayed_[step->from].push_back({network_.now() + 1, packet.created, packet.owner, step->to});
  network_.wake(step->from, next_ready(step->from));
  return true;
}

SenderCounts LoadedNetwork::counts() {
  const std::vector<std::uint64_t> zeros(delivered_.size());
  SenderCounts now{static_cast<double>(network_.now()), zeros, delivered_, zeros};
  for (TerminalId port = 0; port < clocks_.size(); ++port) {
    BernoulliClock& scout = scouts_[port];
    if (scout.taken() < clocks_[port].taken()) scout = clocks_[port];
    while (scout.next() < network_.now()) scout.take();
    now.created[itineraries_.host_of(port)] += scout.taken();
    now.injected[itineraries_.host_of(port)] += clocks_[port].taken();
  }
  return now;
}

}  // namespace loadline::sim
