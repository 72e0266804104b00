#include "analysis/worst_case/by_host.hpp"

#include <map>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/ports.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::analysis {
namespace {

/// The load that each pair of hosts puts on each channel and port, and the heaviest matching for one of them.
class HostPairLoads {
 public:
  HostPairLoads(const Topology& network, const routing::Paths& paths, std::span<const TerminalId> hosts)
      : paths_(paths), size_(hosts.size()), weights_(size_ * size_) {
    const Topology& ports = paths.topology();
    for (const Channel& channel : ports.channels()) capacities_.push_back(channel.capacity);
    for (const Terminal& port : ports.terminals()) capacities_.insert(capacities_.end(), 2, port.speed);
    users_.resize(capacities_.size());
    pairs_of_route_.resize(2 * ports.terminals().size());
    for (std::uint32_t end = 0; end < pairs_of_route_.size(); ++end) users_[ports.channels().size() + end] = {{end, 1}};
    traffic::PortRule rule(network);
    for (std::uint32_t pair = 0; pair < weights_.size(); ++pair) {
      if (pair % size_ == 0) check_stop();
      for (const traffic::PortPair& step : rule.between(hosts[pair / size_], hosts[pair % size_])) {
        for (const std::uint32_t route : {2 * step.from, 2 * step.to + 1, route_of(step.from, step.to)}) {
          pairs_of_route_[route].push_back({pair, step.share});
        }
      }
    }
  }

  /// The channels, and then each port's injection and ejection.
  std::uint32_t resources() const { return capacities_.size(); }

  /// The greatest utilisation of the resource and the pairs that cause it, unless it is at most `to_beat`.
  std::pair<double, std::vector<Match>> heaviest(std::uint32_t resource, double to_beat, const Deadline& deadline) {
    std::vector<double> row_most(size_);
    std::vector<double> column_most(size_);
    for_each_pair(resource, [&](std::uint32_t pair, double load) {
      weights_[pair] += load / capacities_[resource];
      row_most[pair / size_] = std::max(row_most[pair / size_], weights_[pair]);
      column_most[pair % size_] = std::max(column_most[pair % size_], weights_[pair]);
    });
    std::pair<double, std::vector<Match>> found;
    if (std::min(std::reduce(row_most.begin(), row_most.end()), std::reduce(column_most.begin(), column_most.end())) >
        to_beat) {
      found.second = matching_among(positive_places(row_most), positive_places(column_most), deadline);
      for (const Match& match : found.second) found.first += weights_[match.row * size_ + match.column];
    }
    for_each_pair(resource, [&](std::uint32_t pair, double /*load*/) { weights_[pair] = 0; });
    return found;
  }

 private:
  struct Share {
    std::uint32_t of = 0;
    double times = 0;
  };

  static std::vector<std::uint32_t> positive_places(std::span<const double> values) {
    std::vector<std::uint32_t> places;
    for (std::uint32_t at = 0; at < values.size(); ++at) {
      if (values[at] > 0) places.push_back(at);
    }
    return places;
  }

  template <class Visit>
  void for_each_pair(std::uint32_t resource, const Visit& visit) const {
    for (const Share& route : users_[resource]) {
      for (const Share& pair : pairs_of_route_[route.of]) visit(pair.of, route.times * pair.times);
    }
  }

  // One more row and one more column, of weight 0, stand for all the other hosts.
  std::vector<Match> matching_among(std::span<const std::uint32_t> rows, std::span<const std::uint32_t> columns,
                                    const Deadline& deadline) const {
    std::vector<double> weights;
    for (const std::uint32_t row : rows) {
      for (const std::uint32_t column : columns) weights.push_back(weights_[row * size_ + column]);
      weights.push_back(0);
    }
    weights.resize(weights.size() + columns.size() + 1);
    std::vector<std::uint32_t> senders(rows.size(), 1);
    std::vector<std::uint32_t> receivers(columns.size(), 1);
    senders.push_back(columns.size());
    receivers.push_back(rows.size());
    std::vector<Match> matches;
    for (const Match& match : heaviest_matching<double>(weights, senders, receivers, deadline)) {
      if (match.row < rows.size() && match.column < columns.size())
        matches.push_back({rows[match.row], columns[match.column], 1});
    }
    return matches;
  }

  /// Ports on the same two routers share their route, unless the routing is by terminal.
  std::uint32_t route_of(TerminalId from, TerminalId to) {
    const Flow flow{paths_.topology().terminals()[from].router, paths_.topology().terminals()[to].router, 1};
    const std::pair ends = paths_.forwarding() ? std::pair(from, to) : std::pair(flow.source, flow.destination);
    const auto [known, is_new] = routes_.try_emplace(ends, pairs_of_route_.size());
    if (!is_new) return known->second;
    pairs_of_route_.emplace_back();
    if (flow.source == flow.destination) return known->second;
    std::vector<Crossing> crossings;
    if (paths_.forwarding()) {
      paths_.forwarding()->spread(from, to, crossings);
    } else if (paths_.drawn_side() == routing::Side::minimal) {
      dags_.try_emplace(flow.destination, paths_.minimal(), flow.destination)
          .first->second.crossings_from(flow.source, crossings);
    } else {
      std::vector<double> loads(paths_.topology().channels().size());
      paths_.detours()->add_load(flow, loads);
      for (const ChannelId channel : positive_places(loads)) crossings.push_back({channel, loads[channel]});
    }
    for (const auto [channel, times] : crossings) users_[channel].push_back({known->second, times});
    constexpr std::size_t entries_between_checks = 1 << 24;
    if (unchecked_entries_ += crossings.size(); unchecked_entries_ > entries_between_checks) {
      require_memory(4.0 * std::exchange(unchecked_entries_, 0) * sizeof(Share), "the worst case",
                     "use a smaller network");
    }
    return known->second;
  }

  const routing::Paths& paths_;
  std::uint32_t size_;
  std::vector<double> weights_;  ///< By pair of hosts; all 0 between calls.
  std::vector<double> capacities_;
  std::vector<std::vector<Share>> users_;           ///< The routes over each resource.
  std::vector<std::vector<Share>> pairs_of_route_;  ///< The first routes are the ports' own two directions.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> routes_;
  std::map<RouterId, routing::IndexedDag> dags_;
  std::size_t unchecked_entries_ = 0;
};

/// The matched pairs, and the other hosts paired in order.
std::vector<Rate> completed_permutation(std::span<const TerminalId> hosts, std::span<const Match> matches) {
  std::vector<Rate> rates;
  std::vector<bool> sends(hosts.size());
  std::vector<bool> receives(hosts.size());
  const auto join = [&](std::uint32_t from, std::uint32_t to) {
    rates.push_back({hosts[from], hosts[to], 1});
    sends[from] = receives[to] = true;
  };
  for (const Match& match : matches) join(match.row, match.column);
  for (std::uint32_t from = 0, to = 0; rates.size() < hosts.size(); join(from, to)) {
    while (sends[from]) ++from;
    while (receives[to]) ++to;
  }
  return rates;
}

}  // namespace

void load_heaviest_between_hosts(const Topology& network, const routing::Paths& paths, const Hosts& hosts,
                                 const Deadline& deadline, std::vector<Rate>& worst) {
  if (hosts.terminals > most_hosts_with_ports) {
    refuse(
        "worst-case: with several ports per host, the exact search is limited to {} hosts, and there are {}; use a "
        "smaller network, or ‹traffic=adversarial›",
        most_hosts_with_ports, hosts.terminals);
  }
  std::vector<TerminalId> members;
  for (const RouterId router : hosts.routers) std::ranges::copy(hosts.slots.on(router), std::back_inserter(members));
  HostPairLoads loads(network, paths, members);
  constexpr double rounding = 1 + 1e-9;
  double peak = 0;
  for (std::uint32_t resource = 0; resource < loads.resources(); ++resource) {
    deadline.check();
    // The permutation that is worst for the channels stays, unless another fills a port sooner.
    if (resource == network.channels().size() && peak > 0) {
      const Demand delivered = traffic::without_cut_off(network, Demand(network.terminals().size(), worst));
      peak = std::max(peak, 1 / traffic::terminal_limit(network, delivered).throughput);
    }
    const auto [utilisation, matches] = loads.heaviest(resource, peak * rounding, deadline);
    if (utilisation <= peak * rounding) continue;
    peak = utilisation;
    worst = completed_permutation(members, matches);
  }
}

void load_heavily_between_hosts(const Topology& network, const routing::Paths& paths, const Hosts& hosts,
                                const Deadline& deadline, std::vector<Rate>& worst) {
  if (hosts.terminals <= most_hosts_with_ports)
    return load_heaviest_between_hosts(network, paths, hosts, deadline, worst);
  const topology::HostPorts nodes(network.parts());
  std::ranges::sort(worst, {}, [&](const Rate& rate) { return std::pair(nodes.node(rate.source), rate.source); });
  std::vector<TerminalId> receivers(worst.size());
  std::ranges::transform(worst, receivers.begin(), &Rate::source);
  std::ranges::stable_sort(receivers, {}, [&](TerminalId host) { return nodes.position(host); });
  for (std::size_t at = 0; at < worst.size(); ++at)
    worst[at].destination = receivers[(at + worst.size() / 2) % worst.size()];
}

}  // namespace loadline::analysis
