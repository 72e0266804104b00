// The assignment of traffic to hosts' ports, against a brute force that follows the manual pair by pair.
#include "traffic/ports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/random.hpp"
#include "support/support.hpp"
#include "topology/plain.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/dense.hpp"

namespace loadline::test {
namespace {

class PortsByDefinition {
 public:
  explicit PortsByDefinition(const Topology& topology) : parts_(topology.parts()) {
    for (TerminalId host = 0; const Terminal& first : parts_.terminals)
      ports_.push_back({host++, first.router, first.speed});
    ports_.insert(ports_.end(), parts_.extra_ports.begin(), parts_.extra_ports.end());
    for (RouterId router = 0; router < topology.routers(); ++router) hops_.push_back(hops_from(topology, router));
    matrix.assign(ports_.size(), std::vector<double>(ports_.size()));
  }

  /// False if the hosts are not connected.
  bool add(TerminalId source, TerminalId destination, double rate) {
    TerminalId relay = source;
    if (parts_.relay && parts_.nodes[source] != parts_.nodes[destination]) {
      const auto position = std::count(&parts_.nodes[0], &parts_.nodes[destination], parts_.nodes[destination]);
      for (TerminalId host = 0, seen = 0; host < parts_.nodes.size(); ++host) {
        if (parts_.nodes[host] == parts_.nodes[source] && seen++ == position) relay = host;
      }
    }
    return (relay == source || add_step(source, relay, rate)) && add_step(relay, destination, rate);
  }

  Dense matrix;

 private:
  bool add_step(TerminalId source, TerminalId destination, double rate) {
    // By speed, by the lowest router of the connected part, and by hops.
    std::map<double, std::map<int, std::map<int, std::vector<std::pair<TerminalId, TerminalId>>>>> pairs;
    for (TerminalId from = 0; from < ports_.size(); ++from) {
      for (TerminalId to = 0; to < ports_.size() && ports_[from].host == source; ++to) {
        const std::vector<int>& hops = hops_[ports_[from].router];
        if (ports_[to].host != destination || hops[ports_[to].router] < 0) continue;
        if (std::ranges::count(parts_.failed_ports, from) + std::ranges::count(parts_.failed_ports, to) > 0) continue;
        const int part = std::ranges::find_if(hops, [](int distance) { return distance >= 0; }) - hops.begin();
        pairs[std::min(ports_[from].speed, ports_[to].speed)][part][hops[ports_[to].router]].emplace_back(from, to);
      }
    }
    if (pairs.empty()) return false;
    const auto& fastest = pairs.rbegin()->second;
    for (const auto& [part, by_hops] : fastest) {
      const auto& shortest = by_hops.begin()->second;
      for (const auto& [from, to] : shortest) matrix[from][to] += rate / fastest.size() / shortest.size();
    }
    return true;
  }

  const TopologyParts& parts_;
  std::vector<Port> ports_;
  std::vector<std::vector<int>> hops_;
};

/// Returns whether all the traffic was connected.
bool check_against_definition(const Topology& topology, const Demand& demand) {
  const Dense between_hosts = dense(demand);
  PortsByDefinition expected(topology);
  int lost = 0;
  for (TerminalId source = 0; source < demand.terminals(); ++source) {
    for (TerminalId destination = 0; destination < demand.terminals(); ++destination) {
      const double rate = between_hosts[source][destination];
      lost += rate > 0 && !expected.add(source, destination, rate) ? 1 : 0;
    }
  }
  if (lost > 0) {
    CHECK(contains(refusal([&] { traffic::on_ports(topology, demand); }), fmt::format("Cut off: {} pair", lost)));
    return false;
  }
  const traffic::PortTraffic ports = traffic::on_ports(topology, demand);
  CHECK(follows(dense(ports.demand), [&](int from, int to) { return expected.matrix[from][to]; }));
  CHECK(ports.demand.total() == demand.total());
  return true;
}

/// Up to three parts that are lines of routers, with ports of mixed speeds, and nodes whose hosts are scattered.
Topology irregular_hosts(Random& random) {
  constexpr RouterId fabric_routers = 6;
  constexpr TerminalId hosts = 12;
  constexpr std::uint32_t nodes = 3;
  TopologyParts parts{.routers = fabric_routers + nodes};
  for (RouterId router = 1; router < fabric_routers; ++router) {
    if (router % 2 == 0 && random.below(3) == 0) continue;
    parts.channels.insert(parts.channels.end(), {{router - 1, router}, {router, router - 1}});
  }
  const bool has_nodes = random.below(3) > 0;
  for (TerminalId host = 0; host < hosts; ++host) {
    parts.terminals.push_back({random.below(2), 1.0 + random.below(2)});
    for (int more = random.below(3) + (host == 0 ? 1 : 0); more > 0; --more) {
      parts.extra_ports.push_back({host, random.below(fabric_routers), 1.0 + random.below(2)});
    }
    if (has_nodes) parts.extra_ports.push_back({host, fabric_routers + random.below(nodes), 9});
  }
  parts.relay = has_nodes && random.below(2) == 0;
  return Topology(std::move(parts));
}

}  // namespace

TEST_CASE("traffic goes to the ports that the definition gives, on clusters") {
  const char* const keys[] = {"planes=3",
                              "node=4",
                              "node=2,scale-up=1,planes=2",
                              "node=2,scale-up=0.5,rails=true",
                              "node=3,rails=true,relay=true,planes=2",
                              "node=2,rails=only",
                              "node=2,rails=only,relay=false,planes=2"};
  const char* const damage[] = {"", ",fail-links=40%", ",fail-routers=12%", ",fail-links=8%,fail-class=host"};
  int connected = 0;
  int cases = 0;
  for (const char* cluster : keys) {
    for (const char* failures : damage) {
      const std::string spec = fmt::format("leafspine:leaves=6,spines=2,p=2,{}{}", cluster, failures);
      const Topology topology = make_topology(spec, cases);
      for (const char* pattern : {"uniform", "all-to-all:size=3,stride=2+permutation", "hotspot:fraction=1,at=5"}) {
        CAPTURE(spec);
        CAPTURE(std::string(pattern));
        connected += check_against_definition(topology, make_traffic(topology, pattern)) ? 1 : 0;
        ++cases;
      }
    }
  }
  CHECK(connected > cases / 3);
  CHECK(connected < cases);
}

TEST_CASE("traffic goes to the ports that the definition gives, on irregular hosts") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Topology topology = irregular_hosts(random);
    CHECK(check_against_definition(topology, make_traffic(topology, "uniform+all-to-all:size=2,stride=3")));
  }
}

TEST_CASE("traffic between all pairs of a cluster stays in few blocks") {
  const Topology topology = make_topology("leafspine:leaves=32,spines=2,p=32,node=8,rails=true");
  const Demand ports = traffic::on_ports(topology, make_traffic(topology, "all-to-all")).demand;
  CHECK(ports.rates().empty());
  CHECK(ports.blocks().size() < 3 * 128);
}

TEST_CASE("pairs on different rails are refused or dropped without a relay") {
  const Topology topology = make_topology("leafspine:leaves=2,spines=1,p=1,node=2,rails=only,relay=false");
  const Demand uniform = make_traffic(topology, "uniform");
  CHECK(contains(refusal([&] { traffic::on_ports(topology, uniform); }), "relay=true"));
  CHECK(follows(dense(traffic::without_cut_off(topology, uniform)),
                [](int from, int to) { return from / 2 == to / 2 || from % 2 == to % 2 ? 1.0 / 3 : 0; }));
}

TEST_CASE("groups of all-to-all and ring have members a stride apart") {
  const auto together = [](int one, int other) { return one % 2 == other % 2 && one / 6 == other / 6; };
  CHECK(follows(dense("torus:12", "all-to-all:size=3,stride=2"),
                [&](int from, int to) { return together(from, to) ? 1.0 / 3 : 0; }));
  CHECK(follows(dense("torus:12", "ring:size=3,stride=2"),
                [&](int from, int to) { return together(from, to) && to % 6 == (from + 2) % 6 ? 1 : 0; }));
  CHECK(follows(dense("torus:12", "ring:stride=4"), [](int from, int to) { return to == (from + 4) % 12 ? 1 : 0; }));
  CHECK(follows(dense("torus:12", "all-to-all"), [](int, int) { return 1.0 / 12; }));
}

TEST_CASE("a pattern that follows the network's shape is between the hosts that took the terminals' places") {
  const Topology topology = make_topology("torus:6,p=2,node=3,rails=true");
  for (const char* pattern : {"tornado", "shift:routers=2"}) {
    const Demand demand = make_traffic(topology, pattern);
    CHECK(demand.rates().size() == 12);
    for (const Rate& rate : demand.rates()) {
      CHECK(topology.terminals()[rate.destination].router == (topology.terminals()[rate.source].router + 2) % 6);
    }
  }
  CHECK(contains(refusal([] { dense("torus:6,node=2,rails=only", "tornado"); }), "rails=only"));
}

}  // namespace loadline::test
