#include "analysis/rates/sender_rates.hpp"

#include <map>

#include "analysis/rates/filling.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "throughput/legs.hpp"
#include "traffic/ports.hpp"
#include "traffic/ranges.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::analysis {
namespace {

constexpr std::string_view sparser_rates = "use sparser traffic or a smaller network";

/// The resources are the channels, then the ejection links, and then the injection links.
std::vector<double> link_capacities(const Topology& topology) {
  std::vector<double> capacities;
  capacities.reserve(topology.channels().size() + 2 * topology.terminals().size());
  for (const Channel& channel : topology.channels()) capacities.push_back(channel.capacity);
  for (int end = 0; end < 2; ++end) {
    for (const Terminal& terminal : topology.terminals()) capacities.push_back(terminal.speed);
  }
  return capacities;
}

class SenderFilling {
 public:
  SenderFilling(const Topology& network, const routing::Paths& paths, const Demand& demand)
      : rule_(network),
        paths_(paths),
        topology_(paths.topology()),
        demand_(demand),
        first_ejection_(topology_.channels().size()),
        first_injection_(first_ejection_ + topology_.terminals().size()),
        filling_(link_capacities(topology_), demand.terminals()),
        legs_(paths),
        dags_(topology_.routers()) {}

  std::vector<SenderRate> rates() && {
    add_own_parts();
    for (const Block& block : demand_.blocks()) {
      rule_.divide(block, [&](const Block& piece, traffic::PortRule::Pairs pairs) { add_piece(piece, pairs); });
    }
    dags_.clear();
    const std::vector<Filling::Share> shares = std::move(filling_).fill();
    std::vector<SenderRate> rates;
    for (TerminalId sender = 0; sender < shares.size(); ++sender) {
      if (demand_.sent()[sender] == 0) continue;
      const auto [factor, resource] = shares[sender];
      const double rate = factor * demand_.sent()[sender];
      const bool is_at_full_speed =
          rule_.hosts().of(sender).size() == 1 && rate >= topology_.terminals()[sender].speed * (1 - 1e-9);
      if (is_at_full_speed || resource >= first_injection_) {
        rates.push_back({sender, rate, Limit::injection, is_at_full_speed ? sender : resource - first_injection_});
      } else if (resource >= first_ejection_) {
        rates.push_back({sender, rate, Limit::ejection, resource - first_ejection_});
      } else {
        rates.push_back({sender, rate, Limit::fabric, resource});
      }
    }
    return rates;
  }

 private:
  RouterId router_of(TerminalId terminal) const { return topology_.terminals()[terminal].router; }

  /// Asks, each time the entries have doubled, whether they can double again.
  std::uint32_t add_part() {
    constexpr double bytes_an_entry = 32;
    check_stop();
    if (filling_.entries() > allowed_entries_) {
      require_memory(bytes_an_entry * static_cast<double>(filling_.entries()), "each sender's channels", sparser_rates);
      allowed_entries_ = 2 * filling_.entries();
    }
    return filling_.add_part();
  }

  void add_own_parts() {
    auto next = demand_.rates().begin();
    for (TerminalId sender = 0; sender < demand_.terminals(); ++sender) {
      if (demand_.sent()[sender] == 0) continue;
      filling_.claim(sender, add_part(), 1);
      for (; next != demand_.rates().end() && next->source == sender; ++next) {
        for (const traffic::PortPair& pair : rule_.between(sender, next->destination))
          use_ports(pair.from, pair.to, next->rate * pair.share);
      }
    }
  }

  void use_ports(TerminalId from, TerminalId to, double rate) {
    filling_.use(first_injection_ + from, rate);
    filling_.use(first_ejection_ + to, rate);
    use_channels(from, to, rate);
  }

  /// Claims for a host the part that `fill` describes, which is made once for each pair of ports.
  template <class Fill>
  void claim_between(TerminalId host, std::pair<TerminalId, TerminalId> ports, double rate, const Fill& fill) {
    const auto [part, is_new] = port_parts_.try_emplace(ports);
    if (is_new) {
      part->second = add_part();
      fill();
    }
    filling_.claim(host, part->second, rate);
  }

  void add_piece(const Block& piece, traffic::PortRule::Pairs pairs) {
    constexpr TerminalId anywhere = ~TerminalId{0};
    for (const traffic::PortPair& pair : pairs) {
      const double rate = piece.rate * pair.share;
      const TerminalRange senders{pair.from, piece.sources, piece.source_stride};
      for (TerminalId i = 0; i < piece.sources; ++i) {
        const TerminalId to = pair.to_relay ? pair.to + i * piece.source_stride : anywhere;
        claim_between(piece.senders()[i], {senders[i], to}, rate * piece.destinations, [&] {
          pair.to_relay ? use_ports(senders[i], to, 1) : filling_.use(first_injection_ + senders[i], 1);
        });
      }
      if (!pair.to_relay)
        add_block(Block::between(senders, {pair.to, piece.destinations, piece.destination_stride}, rate),
                  piece.senders());
    }
  }

  /// A block between ports, whose traffic is that of `hosts`. The senders share its receivers' links and, unless routes
  /// depend on the sender, those of one router share their channels too.
  void add_block(const Block& block, TerminalRange hosts) {
    const auto receivers = traffic::terminals_of(block.receivers());
    const std::uint32_t ejection = add_part();
    std::map<RouterId, std::pair<TerminalId, double>> by_router;
    for (const TerminalId receiver : receivers) {
      filling_.use(first_ejection_ + receiver, 1);
      ++by_router.try_emplace(router_of(receiver), receiver, 0).first->second.second;
    }
    const bool by_source = paths_.forwarding() && paths_.forwarding()->traits().by_source;
    std::map<std::uint32_t, std::uint32_t> parts;
    for (TerminalId i = 0; i < block.sources; ++i) {
      const TerminalId sender = block.senders()[i];
      const auto [part, is_new] = parts.try_emplace(by_source ? sender : router_of(sender));
      if (is_new) part->second = add_part();
      if (is_new && paths_.forwarding()) {
        for (const TerminalId receiver : receivers) use_channels(sender, receiver, 1);
      } else if (is_new) {
        for (const auto& [receiver, count] : std::views::values(by_router)) use_channels(sender, receiver, count);
      }
      filling_.claim(hosts[i], ejection, block.rate);
      filling_.claim(hosts[i], part->second, block.rate);
    }
  }

  void use_channels(TerminalId sender, TerminalId receiver, double rate) {
    const Flow flow{router_of(sender), router_of(receiver), rate};
    if (flow.source == flow.destination) return;
    if (paths_.forwarding()) {
      crossings_.clear();
      paths_.forwarding()->spread(sender, receiver, crossings_);
      for (const auto [channel, times] : crossings_) filling_.use(channel, rate * times);
      return;
    }
    if (paths_.drawn_side() == routing::Side::detours) {
      check_stop();
      const throughput::HopBundles detours = legs_.detours(flow, true);
      for (const auto& bundle : detours) {
        for (const auto [channel, times] : bundle.second) filling_.use(channel, rate * times);
      }
      if (!detours.empty()) return;
    }
    if (paths_.minimal().traits().searched) {
      crossings_.clear();
      toward(flow.destination).crossings_from(flow.source, crossings_);
      for (const auto [channel, times] : crossings_) filling_.use(channel, rate * times);
      return;
    }
    paths_.minimal().list(flow.source, flow.destination, listed_);
    for (const auto& [channels, chance] : listed_) {
      for (const ChannelId channel : channels) filling_.use(channel, rate * chance);
    }
  }

  const routing::IndexedDag& toward(RouterId destination) {
    constexpr double modest_bytes = 1e8;
    std::unique_ptr<routing::IndexedDag>& dag = dags_[destination];
    if (dag) return *dag;
    dag = std::make_unique<routing::IndexedDag>(paths_.minimal(), destination);
    dag_bytes_ += static_cast<double>(dag->entries() * sizeof(routing::PathDag::Arc));
    if (dag_bytes_ > modest_bytes) {
      require_memory(2 * modest_bytes, "keeping the minimal paths", sparser_rates);
      dag_bytes_ = 0;
    }
    return *dag;
  }

  traffic::PortRule rule_;
  const routing::Paths& paths_;
  const Topology& topology_;  ///< Its terminals are the ports.
  const Demand& demand_;
  const std::uint32_t first_ejection_;
  const std::uint32_t first_injection_;
  Filling filling_;
  std::map<std::pair<TerminalId, TerminalId>, std::uint32_t> port_parts_;
  std::size_t allowed_entries_ = 1 << 22;
  throughput::Legs legs_;
  std::vector<std::unique_ptr<routing::IndexedDag>> dags_;
  double dag_bytes_ = 0;  ///< Since memory was last asked for.
  std::vector<Crossing> crossings_;
  std::vector<routing::ChancePath> listed_;
};

}  // namespace

std::vector<SenderRate> fair_rates(const Topology& network, const routing::Paths& paths, const Demand& demand) {
  ensure(paths.algorithm().is_oblivious(), "only an oblivious routing fixes each sender's channels");
  traffic::require_connected(network, demand);
  routing::require_delivered(paths, traffic::on_ports(network, demand).demand);
  return SenderFilling(network, paths, demand).rates();
}

}  // namespace loadline::analysis
