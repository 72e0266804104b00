#include "analysis/worst_case/worst_case.hpp"

#include "analysis/worst_case/heuristic.hpp"
#include "core/random.hpp"
#include "support/path_lister.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

using WeightRows = std::vector<std::vector<double>>;

/// By dynamic programming over the sets of columns that the first rows take.
double heaviest_by_subsets(const WeightRows& weights) {
  std::vector<double> best(std::size_t{1} << weights.size());
  for (std::size_t taken = 1; taken < best.size(); ++taken) {
    const std::vector<double>& row = weights[std::popcount(taken) - 1];
    for (std::size_t left = taken; left != 0; left &= left - 1) {
      const int column = std::countr_zero(left);
      const double total = best[taken ^ (std::size_t{1} << column)] + row[column];
      if (total > best[taken]) best[taken] = total;
    }
  }
  return best.back();
}

/// Each terminal's partner. Fails unless the demand is a permutation.
std::vector<TerminalId> partners_in(const Demand& demand) {
  std::vector<TerminalId> partners;
  for (const Rate& rate : demand.rates()) partners.push_back(rate.destination);
  REQUIRE(partners.size() == demand.terminals());
  REQUIRE(std::ranges::count(demand.sent(), 1.0) == demand.terminals());
  REQUIRE(std::ranges::count(demand.received(), 1.0) == demand.terminals());
  return partners;
}

double weight_of(const std::vector<TerminalId>& partners, const WeightRows& weights) {
  double total = 0;
  for (TerminalId from = 0; from < partners.size(); ++from) total += weights[from][partners[from]];
  return total;
}

/// A ring with chords, of uneven capacities, whose routers have any number of terminals.
Topology uneven_network(std::uint64_t seed) {
  Random random(seed);
  TopologyParts parts{.name = "uneven " + std::to_string(seed), .routers = 6};
  for (RouterId link = 0; link < 12; ++link) {
    const RouterId from = link % 6;
    parts.channels.push_back({from, (from + 1 + (link < 6 ? 0 : random.below(5))) % 6, 1.0 + random.below(3)});
  }
  for (int terminal = 0; terminal < 8; ++terminal)
    parts.terminals.push_back({terminal < 5 && seed % 2 == 0 ? 0 : random.below(6)});
  return Topology(parts);
}

void check_exact(const Topology& topology, const Routing& routing, const MinimalSet& set) {
  INFO(topology.parts().name, ", routing ", routing.spec(), ", set ", set.spec());
  PathLister lister(topology, set);
  const auto terminals = topology.terminals();
  std::vector weights(topology.channels().size(), WeightRows(terminals.size(), std::vector<double>(terminals.size())));
  for (TerminalId from = 0; from < terminals.size(); ++from) {
    for (TerminalId to = 0; to < terminals.size(); ++to) {
      if (terminals[from].router == terminals[to].router) continue;
      const auto times = lister.crossings(lister.oblivious(terminals[from].router, terminals[to].router, routing));
      for (ChannelId id = 0; id < times.size(); ++id)
        weights[id][from][to] = times[id] / topology.channels()[id].capacity;
    }
  }
  const auto partners =
      partners_in(analysis::worst_case_traffic(topology, "worst-case", {.routing = routing, .minimal = set}));
  double found = 0;
  double worst = 0;
  for (const WeightRows& channel : weights) {
    found = std::max(found, weight_of(partners, channel));
    worst = std::max(worst, heaviest_by_subsets(channel));
  }
  CHECK(found == doctest::Approx(worst).epsilon(1e-9));
}

TEST_CASE("the matching is the heaviest, with ties and with rows that stand for several senders") {
  Random random(1);
  for (int trial = 0; trial < 400; ++trial) {
    constexpr std::size_t senders = 8;
    std::vector<std::uint32_t> rows(1 + random.below(9)), columns(1 + random.below(9)), row_of, column_of;
    for (std::size_t sender = 0; sender < senders; ++sender) {
      ++rows[row_of.emplace_back(random.below(rows.size()))];
      ++columns[column_of.emplace_back(random.below(columns.size()))];
    }
    std::vector<double> weights(rows.size() * columns.size());
    for (double& weight : weights) weight = trial % 2 == 0 ? random.unit() : random.below(4);
    WeightRows spelled_out(senders);
    for (std::size_t from = 0; from < senders; ++from) {
      for (const std::uint32_t to : column_of) spelled_out[from].push_back(weights[row_of[from] * columns.size() + to]);
    }
    double total = 0;
    for (const auto [row, column, count] : analysis::heaviest_matching<double>(weights, rows, columns, Deadline({}))) {
      total += count * weights[row * columns.size() + column];
      rows[row] -= count;
      columns[column] -= count;
    }
    REQUIRE(std::ranges::max(rows) + std::ranges::max(columns) == 0);
    REQUIRE(total == doctest::Approx(heaviest_by_subsets(spelled_out)).epsilon(1e-9));
  }
}

TEST_CASE("no permutation is worse for an oblivious routing than its worst case") {
  for (const Routing& routing : {Routing::min, Routing::valiant}) {
    for (const char* spec : {"torus:5x2", "torus:3x3", "torus:4,p=2", "torus:2x4,directed=true", "mesh:3x3",
                             "hyperx:2x4", "torus:3x3,remove-links=4-5"}) {
      check_exact(make_topology(spec), routing, MinimalSet::dor);
      check_exact(make_topology(spec), routing, MinimalSet::shortest);
    }
    for (const char* spec : {"dragonfly:p=1,a=3,h=1,g=3", "dragonfly:p=1,a=2,h=2", "dragonfly:p=1,a=4,h=1,g=2,global=3",
                             "dragonfly:p=1,a=3,h=2,g=3,local=0.3", "dragonfly:p=1,a=3,h=2,g=3,remove-links=0-1"}) {
      check_exact(make_topology(spec), routing, MinimalSet::hierarchical);
    }
    check_exact(make_topology("fattree:k=2,n=3"), routing, MinimalSet::shortest);
    for (std::uint64_t seed = 0; seed < 12; ++seed) check_exact(uneven_network(seed), routing, MinimalSet::shortest);
  }
  TopologyParts uneven = make_topology("torus:3x3").parts();
  uneven.channels[17].capacity = 0.5;
  const Topology narrowed(uneven);
  uneven.terminals[2].router = 7;
  for (const Routing& routing : {Routing::min, Routing::romm, Routing::rlb}) {
    for (const Topology& topology :
         {make_topology("torus:9"), make_topology("torus:2x5"), narrowed, Topology(uneven)}) {
      check_exact(topology, routing, MinimalSet::dor);
    }
  }
}

TEST_CASE("where hosts have several ports, no permutation is worse than the worst case") {
  // The hosts' second ports are on other routers of the ring, so each pair takes its nearest ports.
  TopologyParts parts{.name = "two ports", .routers = 7};
  for (RouterId router = 0; router < 7; ++router) {
    parts.channels.push_back({router, (router + 1) % 7, 1.0 + router % 2});
    parts.channels.push_back({(router + 1) % 7, router});
  }
  parts.terminals = {{0}, {0}, {1}, {3}, {4}};
  parts.extra_ports = {{0, 5}, {3, 6}};
  const Topology network(parts);
  for (const Routing routing : {"min", "valiant", "static"}) {
    const ThroughputOptions options{.routing = routing};
    double worst = HUGE_VAL;
    std::vector<TerminalId> partners = {0, 1, 2, 3, 4};
    do {
      std::vector<Rate> rates;
      for (TerminalId host = 0; host < partners.size(); ++host) rates.push_back({host, partners[host], 1});
      worst = std::min(worst, solve_throughput(network, {5, rates}, options).throughput);
    } while (std::ranges::next_permutation(partners).found);
    const Demand found = analysis::worst_case_traffic(network, "worst-case", options);
    CHECK(solve_throughput(network, found, options).throughput == doctest::Approx(worst));
  }
  CHECK(contains(analysis::worst_case_traffic(network, "worst-case:search=3", {}).notes().back(), "heuristic"));
}

TEST_CASE("the longest matching has the most hops of any permutation") {
  std::vector<Topology> networks = {make_topology("mesh:5x2"), make_topology("dragonfly:p=1,a=3,h=1"),
                                    make_topology("torus:4x3,remove-links=0-1+5-9")};
  for (std::uint64_t seed = 0; seed < 12; ++seed) networks.push_back(uneven_network(seed));
  for (const Topology& topology : networks) {
    const PathLister lister(topology, MinimalSet::shortest);
    WeightRows hops;
    for (const Terminal& from : topology.terminals()) {
      hops.emplace_back();
      for (const Terminal& to : topology.terminals()) hops.back().push_back(lister.distance(from.router, to.router));
    }
    const Demand demand(hops.size(), analysis::longest_matching(topology, analysis::Hosts(topology), Deadline({})));
    CHECK(weight_of(partners_in(demand), hops) == heaviest_by_subsets(hops));
  }
}

TEST_CASE("the worst case of an adaptive routing is never better than a known pattern") {
  for (const std::string question :
       {"torus:8x8 --routing min-adaptive", "mesh:4x4 --routing optimal", "slimfly:q=5 --model draw",
        "dragonfly:p=2,a=4,h=2 --model 3", "hypercube:n=4,p=4,remove-links=0-1 --routing ugal:via=neighbors"}) {
    const Ran worst = run("throughput " + question + " --traffic worst-case --json");
    CHECK(contains(worst.text("notes"), "heuristic"));
    for (const char* pattern : {"adversarial", "tornado", "transpose", "bit-complement", "bit-reversal"}) {
      const Ran known = run("throughput " + question + " --json --traffic " + pattern);
      INFO(question, " under ", std::string(pattern));
      if (known.exit == 0 && known.text("upper_bound") != "null")
        CHECK(worst.number("lower_bound") <= known.number("upper_bound") * (1 + 1e-6));
    }
  }
  // Tornado takes 3 hops one way round in each dimension.
  CHECK(run("throughput torus:8x8 --routing min-adaptive --traffic worst-case --json").number("throughput") < 0.3334);
}

TEST_CASE("the worst case keeps the hosts that other ports and relays still connect") {
  // Node 0 loses its port on rail 0. Rail 1 is whole, and its four hosts on a leaf share one link.
  const std::string network = "leafspine:leaves=2,spines=1,p=4,node=2,rails=only,remove-links=0/nic0";
  CHECK(contains(run("throughput " + network + " --traffic worst-case --routing min").err, "cut-off=drop"));
  const auto worst = [&](const std::string& keys, const std::string& routing) {
    return run("throughput " + network + keys + " --json --traffic worst-case:cut-off=drop --routing " + routing)
        .number("throughput");
  };
  // With relays, all eight hosts of a leaf's nodes can send over one rail, but only four receive on it.
  for (const std::string keys : {"", ",relay=false"}) {
    for (const std::string routing : {"min", "min-adaptive"})
      CHECK(worst(keys, routing) == doctest::Approx(0.25).epsilon(0.002));
  }
}

TEST_CASE("the worst case reports terminals that are cut off, and a search that was stopped") {
  const Topology damaged = make_topology("torus:4x4,remove-routers=5");
  CHECK(contains(refusal([&] { analysis::worst_case_traffic(damaged, "worst-case", {}); }),
                 "1 of 16 terminals are cut off"));
  const Demand rest = analysis::worst_case_traffic(damaged, "worst-case:cut-off=drop", {.routing = Routing::valiant});
  CHECK(rest.rates().size() == 15);
  CHECK(rest.sent()[5] + rest.received()[5] == 0);
  const Demand hurried = analysis::worst_case_traffic(make_topology("mesh:4x4"), "worst-case", {}, {.time_limit = 0});
  CHECK(contains(hurried.notes().back(), "stopped"));
  for (const std::string command : {"traffic", "throughput", "explain"}) {
    CHECK_MESSAGE(run(command + " mesh:4x4 --traffic worst-case --routing min --time-limit 0").exit == 3, command);
  }
}

}  // namespace
}  // namespace loadline::test
