#include "traffic/ports.hpp"

#include <algorithm>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "topology/failures.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/ranges.hpp"
#include "traffic/router_traffic.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::traffic {
namespace {

/// Numbers the distinct descriptions that `describe(host, description)` gives.
template <class Describe>
std::vector<std::uint32_t> classes_of(TerminalId hosts, const Describe& describe) {
  std::map<std::vector<double>, std::uint32_t> numbers;
  std::vector<std::uint32_t> classes(hosts);
  std::vector<double> description;
  for (TerminalId host = 0; host < hosts; ++host) {
    if (host % 4096 == 0) check_stop();
    description.clear();
    describe(host, description);
    classes[host] = numbers.try_emplace(description, numbers.size()).first->second;
  }
  return classes;
}

std::vector<TerminalRange> ranges_by_class(TerminalRange hosts, std::span<const std::uint32_t> classes) {
  std::map<std::uint32_t, std::vector<TerminalId>> members;
  for (TerminalId i = 0; i < hosts.count; ++i) members[classes[hosts[i]]].push_back(hosts[i]);
  std::vector<TerminalRange> ranges;
  for (auto& [number, alike] : members) std::ranges::copy(as_ranges(std::move(alike)), std::back_inserter(ranges));
  return ranges;
}

}  // namespace

PortRule::PortRule(const Topology& topology, bool without_isolated)
    : topology_(topology), hosts_(topology.parts()), reach_(topology), is_down_(hosts_.all().size()) {
  for (TerminalId id = 0; id < is_down_.size() && without_isolated; ++id) {
    is_down_[id] = topology::has_failed(topology, hosts_.port(id).router);
  }
  for (const TerminalId id : topology.parts().failed_ports) is_down_[id] = true;
}

TerminalId PortRule::last_sender(TerminalId source, TerminalId destination) const {
  const std::uint32_t from = hosts_.node(source);
  const std::uint32_t to = hosts_.node(destination);
  if (!topology_.parts().relay || from == to || from == no_node || to == no_node) return source;
  const std::uint32_t position = hosts_.position(destination);
  return position < hosts_.members(from).size() ? hosts_.members(from)[position] : source;
}

PortRule::Pairs PortRule::between(TerminalId source, TerminalId destination) {
  pairs_.clear();
  const TerminalId relay = last_sender(source, destination);
  const bool arrives = (relay == source || add_step(source, relay, true)) && add_step(relay, destination, false);
  return arrives ? Pairs(pairs_) : Pairs();
}

std::uint32_t PortRule::hops(RouterId from, RouterId to) {
  if (from == to) return 0;
  constexpr std::size_t most_cached_distances = 1 << 24;
  if (hops_from_.size() * topology_.routers() > most_cached_distances) hops_from_.clear();
  std::vector<std::uint32_t>& distances = hops_from_[from];
  if (distances.empty()) {
    topology::BreadthFirst search(topology_.routers());
    search.restart(topology_, {&from, 1});
    distances = std::move(search.hops);
  }
  return distances[to];
}

bool PortRule::add_step(TerminalId source, TerminalId destination, bool to_relay) {
  const auto router = [&](TerminalId port) { return hosts_.port(port).router; };
  const std::size_t start = pairs_.size();
  double fastest = 0;
  for (const TerminalId from : hosts_.of(source)) {
    for (const TerminalId to : hosts_.of(destination)) {
      const double speed = std::min(hosts_.port(from).speed, hosts_.port(to).speed);
      if (speed < fastest || is_down_[from] || is_down_[to] || !reach_.connects(router(from), router(to))) continue;
      if (speed > fastest) pairs_.resize(start);
      fastest = speed;
      pairs_.push_back({from, to, 1, to_relay});
    }
  }
  if (pairs_.size() <= start + 1) return pairs_.size() > start;

  const auto part = [&](const PortPair& pair) {
    return std::pair(reach_.island(router(pair.from)), reach_.island(router(pair.to)));
  };
  const auto length = [&](const PortPair& pair) { return hops(router(pair.from), router(pair.to)); };
  const std::span<PortPair> step = std::span(pairs_).subspan(start);
  std::ranges::sort(step, {}, [&](const PortPair& pair) { return std::tuple(part(pair), pair.from, pair.to); });
  double parts = 0;
  for (std::span<PortPair> rest = step; !rest.empty(); ++parts) {
    const std::span<PortPair> own = std::ranges::equal_range(rest, part(rest.front()), {}, part);
    rest = rest.subspan(own.size());
    if (own.size() == 1) continue;
    const std::uint32_t fewest = length(std::ranges::min(own, {}, length));
    const double shortest_pairs = std::ranges::count(own, fewest, length);
    for (PortPair& pair : own) pair.share = length(pair) == fewest ? 1 / shortest_pairs : 0;
  }
  for (PortPair& pair : step) pair.share /= parts;
  std::erase_if(pairs_, [](const PortPair& pair) { return pair.share == 0; });
  return true;
}

void PortRule::classify_hosts() {
  const TerminalId count = topology_.terminals().size();
  const auto is_scale_up = [&](TerminalId port) { return hosts_.is_scale_up(hosts_.port(port).router); };
  const auto island = [&](TerminalId port) { return reach_.island(hosts_.port(port).router); };
  // Distances matter only if some host has two ports in one part of the network.
  bool counts_hops = false;
  for (TerminalId id = 0; id < is_down_.size(); ++id) {
    counts_hops |= !is_scale_up(id) && std::ranges::count(hosts_.of(hosts_.port(id).host), island(id), island) > 1;
  }
  // A node's switches are told apart by their order in the node, so that hosts of different nodes can be alike.
  std::vector<RouterId> first_switch(hosts_.nodes(), topology_.routers());
  for (const Port& port : hosts_.all()) {
    if (!hosts_.is_scale_up(port.router)) continue;
    RouterId& first = first_switch[hosts_.node(port.host)];
    first = std::min(first, port.router);
  }
  const bool relays = topology_.parts().relay;
  receiver_class_ = classes_of(count, [&](TerminalId host, std::vector<double>& description) {
    const std::uint32_t node = hosts_.node(host);
    description.push_back(node == no_node ? -1.0 : relays ? hosts_.position(host) : 0.0);
    for (const TerminalId id : hosts_.of(host)) {
      if (is_down_[id]) continue;
      const Port& port = hosts_.port(id);
      const double place = is_scale_up(id) ? -1.0 - (port.router - first_switch[node])
                           : counts_hops   ? port.router
                                           : island(id);
      description.insert(description.end(), {1.0 * id - host, port.speed, place});
    }
  });
  sender_class_ = classes_of(count, [&](TerminalId host, std::vector<double>& description) {
    description.push_back(receiver_class_[host]);
    if (!relays || hosts_.node(host) == no_node) return;
    for (const TerminalId relay : hosts_.members(hosts_.node(host))) {
      description.insert(description.end(), {1.0 * relay - host, 1.0 * receiver_class_[relay]});
    }
  });
}

// Halves the ranges until they share no node or lie in one. Each host of N then falls in about log N pieces.
void PortRule::separate_nodes(TerminalRange from, TerminalRange to, double rate, const Visit& visit) {
  const auto extreme_nodes = [&](TerminalRange range) {
    std::pair<std::uint32_t, std::uint32_t> nodes(no_node, 0);
    for (TerminalId i = 0; i < range.count; ++i) {
      nodes = {std::min(nodes.first, hosts_.node(range[i])), std::max(nodes.second, hosts_.node(range[i]))};
    }
    return nodes;
  };
  const auto [first_from, last_from] = extreme_nodes(from);
  const auto [first_to, last_to] = extreme_nodes(to);
  if (last_from < first_to || last_to < first_from || (first_from == last_from && first_to == last_to)) {
    return visit(Block::between(from, to, rate), between(from.first, to.first));
  }
  const auto halves = [&](TerminalRange range, bool splits) -> std::vector<TerminalRange> {
    if (!splits) return {range};
    const auto is_border = [&](TerminalId at) { return hosts_.node(range[at]) != hosts_.node(range[at - 1]); };
    TerminalId middle = range.count / 2;
    while (middle > 0 && !is_border(middle)) --middle;
    while (middle == 0 || !is_border(middle)) ++middle;
    return {{range.first, middle, range.stride}, {range[middle], range.count - middle, range.stride}};
  };
  for (const TerminalRange senders : halves(from, first_from != last_from)) {
    for (const TerminalRange receivers : halves(to, first_to != last_to))
      separate_nodes(senders, receivers, rate, visit);
  }
}

void PortRule::divide(const Block& block, const Visit& visit) {
  if (sender_class_.empty()) classify_hosts();
  const std::vector<TerminalRange> rows = ranges_by_class(block.senders(), sender_class_);
  const std::vector<TerminalRange> columns = ranges_by_class(block.receivers(), receiver_class_);
  constexpr double modest_pieces = 1e5;
  if (const double pieces = 1.0 * rows.size() * columns.size(); pieces > modest_pieces) {
    require_memory(4 * pieces * sizeof(Block), "finding which hosts are connected, and by which ports",
                   "choose fewer failures or sparser traffic");
  }
  for (const TerminalRange from : rows) {
    check_stop();
    for (const TerminalRange to : columns) {
      if (hosts_.nodes() > 0) {
        separate_nodes(from, to, block.rate, visit);
      } else {
        visit(Block::between(from, to, block.rate), between(from.first, to.first));
      }
    }
  }
}

void PortRule::divide(const Demand& demand, const Visit& visit) {
  for (const auto& [source, destination, rate] : demand.rates()) {
    visit({source, 1, destination, 1, rate}, between(source, destination));
  }
  for (const Block& block : demand.blocks()) divide(block, visit);
}

PortTraffic on_ports(const Topology& topology, const Demand& demand) {
  require_same_terminals(topology, demand);
  if (!topology.has_extra_ports()) return {topology, demand};
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  PortRule(topology).divide(demand, [&](const Block& piece, PortRule::Pairs pairs) {
    if (pairs.empty()) require_connected(topology, demand);
    for_each_step(piece, pairs, [&](const Block& step) { add_block(step, rates, blocks); });
  });
  const Topology ports = topology.by_port();
  return {ports, demand.restated(ports.terminals().size(), std::move(rates), std::move(blocks))};
}

TerminalLimit terminal_limit(const Topology& network, const Demand& between_hosts) {
  const PortTraffic ports = on_ports(network, between_hosts);
  const auto most_utilised = [&](std::span<const double> rates) {
    std::pair<double, TerminalId> most;
    for (TerminalId terminal = 0; terminal < rates.size(); ++terminal) {
      const double utilisation = rates[terminal] / ports.topology.terminals()[terminal].speed;
      if (utilisation > most.first * (1 + 1e-9)) most.second = terminal;
      most.first = std::max(most.first, utilisation);
    }
    return most;
  };
  const auto [ejection, receiver] = most_utilised(ports.demand.received());
  const auto [injection, sender] = most_utilised(ports.demand.sent());
  const bool ejects = ejection >= injection * (1 - 1e-9);
  // The sending side is exact, so it gives the figure unless the other is larger by more than rounding.
  return {1 / (ejection > injection * (1 + 1e-12) ? ejection : injection), ejects ? receiver : sender, ejects};
}

}  // namespace loadline::traffic
