// A move swaps the ranks of two hosts, or of two nodes. The cost is the sum of the squares of the channels'
// utilisations, which shortens the routes, and a growing part of their eighth powers, which lowers the peak.
#include "analysis/improve/placement_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "collective/timing/crossings.hpp"
#include "traffic/ports.hpp"

namespace loadline::analysis {
namespace {

/// What traffic between two hosts adds to each channel's utilisation. It remembers the answers while they fit.
class HostRoutes {
 public:
  struct Use {
    ChannelId channel = 0;
    float utilisation = 0;
  };

  HostRoutes(const Topology& network, const routing::Paths& paths, std::span<const TerminalId> hosts)
      : topology_(network),
        routes_(paths),
        ports_(topology_),
        class_of_(topology_.terminals().size()),
        sums_(topology_.channels().size()) {
    const bool is_by_router = !paths.forwarding() && !topology_.has_extra_ports();
    std::map<std::uint32_t, std::uint32_t> classes;
    for (const TerminalId host : hosts) {
      const std::uint32_t key = is_by_router ? topology_.terminals()[host].router : host;
      class_of_[host] = classes.try_emplace(key, classes.size()).first->second;
    }
    if (classes.size() <= most_classes) classes_ = classes.size();
    kept_.resize(classes_ * classes_);
  }

  /// It lasts until the next call.
  std::span<const Use> between(TerminalId source, TerminalId destination) {
    if (classes_ == 0 || uses_.size() > most_uses) {
      uses_.resize(1);
      std::ranges::fill(kept_, Run{});
    }
    Run unkept;
    Run& run = classes_ == 0 ? unkept : kept_[class_of_[source] * classes_ + class_of_[destination]];
    if (run.first == 0) run = add(source, destination);
    return std::span(uses_).subspan(run.first, run.count);
  }

 private:
  static constexpr std::size_t most_classes = 4096;
  static constexpr std::size_t most_uses = 1 << 25;
  struct Run {
    std::uint32_t first = 0;  ///< 0 if it is not known yet.
    std::uint32_t count = 0;
  };

  Run add(TerminalId source, TerminalId destination) {
    const auto first = static_cast<std::uint32_t>(uses_.size());
    const traffic::PortPair direct{source, destination};
    for (const traffic::PortPair& pair :
         topology_.has_extra_ports() ? ports_.between(source, destination) : std::span(&direct, 1)) {
      for (const auto [channel, times] : routes_.spread(pair.from, pair.to).crossings) {
        if (sums_[channel] == 0) uses_.push_back({channel});
        sums_[channel] += pair.share * times / topology_.channels()[channel].capacity;
      }
    }
    for (Use& use : std::span(uses_).subspan(first))
      use.utilisation = static_cast<float>(std::exchange(sums_[use.channel], 0));
    return {first, static_cast<std::uint32_t>(uses_.size() - first)};
  }

  const Topology& topology_;
  collective::PairRoutes routes_;
  traffic::PortRule ports_;
  std::vector<std::uint32_t> class_of_;  ///< Hosts of one class have the same routes.
  std::size_t classes_ = 0;              ///< 0 if there are too many to keep their routes.
  std::vector<Run> kept_;
  std::vector<Use> uses_ = std::vector<Use>(1);
  std::vector<double> sums_;
};

class PlacementAnnealer {
 public:
  PlacementAnnealer(const Topology& network, const routing::Paths& paths, const Demand& demand,
                    std::span<const TerminalId> hosts, const Search& search)
      : search_(search),
        random_(search.seed),
        routes_(network, paths, hosts),
        host_of_(hosts.begin(), hosts.end()),
        unit_of_(hosts.size()),
        used_(network.channels().size()),
        change_(used_.size()),
        is_touched_(used_.size()) {
    form_units(network);
    list_flows(demand);
  }

  std::vector<std::vector<TerminalId>> run() && {
    constexpr int rounds = 200;
    std::vector<std::vector<TerminalId>> best(2, host_of_);
    double least_peak = peak();
    double least_squares = sum_of_powers(1);
    if (senders_.empty() || least_peak <= 0) return best;
    // The work is counted in channels whose load is added up, since a move may touch ten of them or ten thousand.
    const double work = search_.effort * std::clamp(4e5 * static_cast<double>(senders_.size()), 1e7, 5e8) / rounds;
    temperature_ = 1e-3 / static_cast<double>(senders_.size());
    for (int round = 0; round < rounds && peak() > negligible * least_peak && !search_.deadline.should_stop();
         ++round) {
      const double progress = round / (rounds - 1.0);
      per_peak_ = 1 / peak();
      squares_price_ = 1 / sum_of_powers(1);
      peak_price_ = scheduled(0.01, 1, progress) / sum_of_powers(3) * squared(peak(), 3);
      anneal(work, scheduled(0.05, 0.001, progress));
      if (peak() < least_peak) std::tie(least_peak, best[0]) = std::pair(peak(), host_of_);
      if (sum_of_powers(1) < least_squares) std::tie(least_squares, best[1]) = std::pair(sum_of_powers(1), host_of_);
      search_.deadline.progress(fmt::format("round {} of {}: peak utilisation {:.4g}", round + 1, rounds, least_peak));
    }
    return best;
  }

 private:
  static constexpr double negligible = 1e-9;
  /// The ranks that move together: those of a node, or else one. Ranks past the job's last stand for idle hosts.
  struct Unit {
    std::vector<std::uint32_t> ranks;
    std::vector<Rate> flows;  ///< Between ranks, of which this has at least one.
    std::uint32_t seat = 0;
  };

  /// Seats are numbered so that those on one router are neighbours.
  void form_units(const Topology& topology) {
    const topology::HostPorts ports(topology.parts());
    std::map<std::pair<std::uint32_t, TerminalId>, std::vector<std::uint32_t>> by_node;
    for (std::uint32_t rank = 0; rank < host_of_.size(); ++rank) {
      const std::uint32_t node = ports.node(host_of_[rank]);
      by_node[{node, node == no_node ? host_of_[rank] : 0}].push_back(rank);
    }
    for (auto& [node, ranks] : by_node) units_.push_back({std::move(ranks)});
    const auto router_of = [&](const Unit& unit) { return topology.terminals()[host_of_[unit.ranks[0]]].router; };
    std::ranges::stable_sort(units_, {}, router_of);
    std::uint32_t routers = 0;
    for (std::uint32_t id = 0; id < units_.size(); ++id) {
      occupant_.push_back(units_[id].seat = id);
      for (const std::uint32_t rank : units_[id].ranks) unit_of_[rank] = id;
      routers += id == 0 || router_of(units_[id]) != router_of(units_[id - 1]) ? 1 : 0;
    }
    reach_ = std::ceil(1.0 * units_.size() / routers);
  }

  void list_flows(const Demand& demand) {
    constexpr TerminalId most_partners = 64;
    std::vector<std::uint32_t> rank_of(demand.terminals());
    for (std::uint32_t rank = 0; rank < host_of_.size(); ++rank) rank_of[host_of_[rank]] = rank;
    const auto add = [&](TerminalId source, TerminalId destination, double rate) {
      if (source == destination) return;
      const Rate flow{rank_of[source], rank_of[destination], rate};
      units_[unit_of_[flow.source]].flows.push_back(flow);
      if (unit_of_[flow.destination] != unit_of_[flow.source]) units_[unit_of_[flow.destination]].flows.push_back(flow);
      shift(flow, 1);
    };
    for (const Rate& rate : demand.rates()) add(rate.source, rate.destination, rate.rate);
    // A large block is sampled: each sender gets one receiver from each of so many equal parts.
    for (const Block& block : demand.blocks()) {
      check_stop();
      const TerminalId partners = std::min(block.destinations, most_partners);
      const double part = 1.0 * block.destinations / partners;
      for (TerminalId row = 0; row < block.sources; ++row) {
        for (TerminalId index = 0; index < partners; ++index) {
          const auto column = static_cast<TerminalId>((index + random_.unit()) * part);
          add(block.senders()[row], block.receivers()[std::min(column, block.destinations - 1)], block.rate * part);
        }
      }
    }
    settle(true);
    for (std::uint32_t id = 0; id < units_.size(); ++id) {
      if (!units_[id].flows.empty()) senders_.push_back(id);
    }
  }

  double peak() const { return used_.empty() ? 0 : std::ranges::max(used_); }
  double sum_of_powers(int squarings) const {
    double sum = 0;
    for (const double used : used_) sum += squared(used, squarings);
    return sum;
  }
  double cost(double used) const { return squares_price_ * used * used + peak_price_ * squared(used * per_peak_, 3); }

  void shift(const Rate& flow, double sign) {
    const auto uses = routes_.between(host_of_[flow.source], host_of_[flow.destination]);
    for (const auto [channel, utilisation] : uses) {
      if (std::exchange(is_touched_[channel], 1) == 0) touched_.push_back(channel);
      change_[channel] += sign * flow.rate * utilisation;
    }
    work_ += static_cast<double>(uses.size() + 2);
  }

  void shift_both(std::uint32_t one, std::uint32_t other, double sign) {
    for (const Rate& flow : units_[one].flows) shift(flow, sign);
    for (const Rate& flow : units_[other].flows) {
      if (unit_of_[flow.source] != one && unit_of_[flow.destination] != one) shift(flow, sign);
    }
  }

  void swap_seats(Unit& one, Unit& other) {
    for (std::size_t at = 0; at < one.ranks.size(); ++at) std::swap(host_of_[one.ranks[at]], host_of_[other.ranks[at]]);
    std::swap(occupant_[one.seat], occupant_[other.seat]);
    std::swap(one.seat, other.seat);
  }

  void settle(bool keeps) {
    for (const ChannelId channel : touched_) {
      if (keeps) used_[channel] += change_[channel];
      change_[channel] = 0;
      is_touched_[channel] = 0;
    }
    touched_.clear();
  }

  /// Mostly a unit that sits near one of those with which `mover` exchanges traffic.
  std::uint32_t swap_partner(std::uint32_t mover) {
    const auto seats = static_cast<std::uint32_t>(units_.size());
    if (random_.below(16) == 0) return random_.below(seats);
    std::uint32_t near = mover;
    for (std::uint32_t steps = 1 + random_.below(2); steps > 0; --steps) {
      const Rate& flow = units_[near].flows[random_.below(units_[near].flows.size())];
      near = unit_of_[unit_of_[flow.source] == near ? flow.destination : flow.source];
    }
    return occupant_[(units_[near].seat + seats - reach_ + random_.below(2 * reach_ + 1)) % seats];
  }

  /// Makes moves for so much work, and steers the temperature so that it accepts that share of those that cost more.
  void anneal(double work, double accepted_share) {
    constexpr int moves_between_checks = 1024;
    constexpr double steering = 0.02;
    const double cooling = 1 - steering;
    const double heating = 1 + steering * accepted_share;
    work_ = 0;
    for (int moves = 0; work_ < work; ++work_) {
      if (++moves % moves_between_checks == 0 && search_.deadline.should_stop()) return;
      const std::uint32_t one = senders_[random_.below(senders_.size())];
      const std::uint32_t other = swap_partner(one);
      if (one == other || units_[one].ranks.size() != units_[other].ranks.size()) continue;
      shift_both(one, other, -1);
      swap_seats(units_[one], units_[other]);
      shift_both(one, other, 1);
      double rise = 0;
      for (const ChannelId channel : touched_) rise += cost(used_[channel] + change_[channel]) - cost(used_[channel]);
      const bool is_uphill = rise > negligible / static_cast<double>(senders_.size());
      const bool keeps = !is_uphill || random_.unit() < std::exp(-rise / temperature_);
      if (is_uphill) temperature_ *= keeps ? cooling : heating;
      if (!keeps) swap_seats(units_[one], units_[other]);
      settle(keeps);
    }
  }

  const Search& search_;
  Random random_;
  HostRoutes routes_;
  std::vector<TerminalId> host_of_;  ///< By rank, as is `unit_of_`.
  std::vector<std::uint32_t> unit_of_;
  std::vector<Unit> units_;
  std::vector<std::uint32_t> occupant_;  ///< By seat.
  std::vector<std::uint32_t> senders_;   ///< The units that have any flow.
  std::uint32_t reach_ = 1;              ///< About the seats of one router.

  std::vector<double> used_;  ///< Each channel's utilisation, and its change by the move that is being tried.
  std::vector<double> change_;
  std::vector<std::uint8_t> is_touched_;
  std::vector<ChannelId> touched_;
  double work_ = 0;

  double temperature_ = 0;
  double per_peak_ = 1;
  double squares_price_ = 0;
  double peak_price_ = 0;
};

}  // namespace

std::vector<std::vector<TerminalId>> search_placements(const Topology& network, const routing::Paths& paths,
                                                       const Demand& demand, std::span<const TerminalId> hosts,
                                                       const Search& search) {
  return PlacementAnnealer(network, paths, demand, hosts, search).run();
}

}  // namespace loadline::analysis
