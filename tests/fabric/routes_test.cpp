// The routings static and ecmp, and the audit of routings that draw their paths.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "loadline/commands.hpp"
#include "loadline/throughput.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "support/support.hpp"
#include "topology/search.hpp"

namespace loadline::test {
namespace {

TEST_CASE("static climbs a k-ary n-tree by the digits of the destination") {
  const Topology tree = make_topology("fattree:k=3,n=3");
  const routing::Paths paths(tree, "static");
  routing::Path route;
  for (TerminalId source = 0; source < 27; ++source) {
    for (TerminalId destination = 0; destination < 27; ++destination) {
      paths.forwarding()->route(source, destination, route);
      for (std::uint32_t level = 0, place = 1; level < route.size() / 2; ++level, place *= 3)
        CHECK(tree.channels()[route[level]].to % 9 / place % 3 == destination / place % 3);
    }
  }
  for (int by = 1; by < 27; by += 4)
    CHECK(run(fmt::format("throughput fattree:k=3,n=3 --routing static --traffic shift:by={} --json", by))
              .number("throughput") == 1);
}

TEST_CASE("static and ecmp take shortest paths, and their loads and splits are those of the routes one by one") {
  for (const char* spec :
       {"torus:4x3,p=2", "dragonfly:p=2,a=3,h=1", "fattree:k=3,n=2,remove-links=0-3", "torus:5,directed=true,p=2"}) {
    for (const char* name : {"static", "ecmp", "ecmp:flows=3"}) {
      INFO(name, " on ", spec);
      const Topology topology = make_topology(spec);
      const Demand demand = make_traffic(topology, "permutation:fraction=0.5");
      const routing::Paths paths(topology, name);
      std::vector<Rate> pairs(demand.rates().begin(), demand.rates().end());
      for (TerminalId pair = 0; pair < demand.terminals() * demand.terminals(); ++pair)
        pairs.push_back({pair / demand.terminals(), pair % demand.terminals(), demand.blocks()[0].rate});
      std::vector<double> loads(topology.channels().size());
      topology::BreadthFirst search(topology.routers());
      routing::Path route;
      for (const Rate& pair : pairs) {
        search.restart(topology, {&topology.terminals()[pair.source].router, 1});
        const std::uint32_t flows = contains(name, "flows") ? 3 : 1;
        for (std::uint32_t way = 0; way < flows; ++way) {
          paths.forwarding()->route(pair.source, pair.destination, route, way);
          CHECK(route.size() == search.hops[topology.terminals()[pair.destination].router]);
          for (const ChannelId channel : route) loads[channel] += pair.rate / flows;
        }
      }
      const Throughput solved = solve_throughput(topology, demand, {.routing = name, .keep_splits = true});
      std::vector<double> split(loads.size());
      for (std::size_t flow = 0; flow < solved.splits->flows().size(); ++flow) {
        for (const auto& [channels, chance] : solved.splits->paths(flow)) {
          for (const ChannelId channel : channels) split[channel] += chance * solved.splits->flows()[flow].rate;
        }
      }
      for (ChannelId id = 0; id < loads.size(); ++id) {
        CHECK(solved.loads[id] == doctest::Approx(loads[id]));
        CHECK(split[id] == doctest::Approx(loads[id]));
      }
    }
  }
}

TEST_CASE("static is balanced where there is no tree, and ecmp follows its seed") {
  const auto fabric = [](const std::string& arguments) {
    return run("throughput --json " + arguments).number("lower_bound");
  };
  CHECK(fabric("torus:6x6,p=4 --routing static") > 0.9 * fabric("torus:6x6,p=4 --routing min"));
  const auto loads = [](const char* spec, int seed) {
    return commands::throughput({{"topology", "fattree:k=4,n=2"}, {"routing", spec}, {"seed", seed}}).loads;
  };
  CHECK(loads("ecmp", 2) != loads("ecmp", 1));
  CHECK(loads("ecmp", 2) == loads("ecmp:seed=2", 1));
}

TEST_CASE("every engine divides a pair's traffic over ecmp's flows") {
  // One pair, and two spines whose cables are narrow: the busier spine has k of the 8 flows.
  const Scratch folder;
  const std::string fabric = folder.write("f.edges", "0 2 0.25\n0 3 0.25\n1 2 0.25\n1 3 0.25\n");
  const std::string routed = " " + fabric + " --json --routing ecmp:flows=8";
  const std::string question = routed + " --traffic " + folder.write("t.csv", "src,dst,rate\n0,1,1\n");
  const double throughput = run("throughput" + question).number("throughput");
  CHECK(throughput > 0.25);
  CHECK(2 / throughput == doctest::Approx(std::round(2 / throughput)));
  CHECK(run("rates" + question).number("mean") == doctest::Approx(throughput));
  CHECK(run("simulate --warmup-cycles 3000 --cycles 10000" + question).number("saturation") ==
        doctest::Approx(throughput).epsilon(0.05));
  const Ran audit = run("paths" + routed);
  CHECK(audit.number("delivered") == 12);
  CHECK(audit.number("mean_hops") == doctest::Approx(4.0 / 3));
}

TEST_CASE("the worst case of ecmp with several flows is that of the worst of all permutations") {
  const Topology network = make_topology("leafspine:leaves=2,spines=3,p=3");
  for (const char* name : {"ecmp:flows=2", "ecmp:flows=5"}) {
    const routing::Paths paths(network, name);
    std::vector<TerminalId> partner = {0, 1, 2, 3, 4, 5};
    double heaviest = 0;
    do {
      std::vector<Crossing> crossings;
      for (TerminalId source = 0; source < 6; ++source) paths.forwarding()->spread(source, partner[source], crossings);
      std::vector<double> loads(network.channels().size());
      for (const auto [channel, share] : crossings) heaviest = std::max(heaviest, loads[channel] += share);
    } while (std::ranges::next_permutation(partner).found);
    const Report worst = commands::throughput({{"topology", network}, {"routing", name}, {"traffic", "worst-case"}});
    CHECK(worst.at("lower_bound").number() == doctest::Approx(1 / heaviest));
  }
}

/// Sprays `rate` from `router` a hop at a time, by the definition.
void spray_plainly(const Topology& network, std::span<const std::uint32_t> hops, RouterId router, double rate,
                   std::vector<double>& loads) {
  std::vector<ChannelId> nearer;
  for (const ChannelId id : network.channels_from(router)) {
    if (hops[network.channels()[id].to] + 1 == hops[router]) nearer.push_back(id);
  }
  for (const ChannelId id : nearer) {
    const double share = rate / static_cast<double>(nearer.size());
    loads[id] += share;
    spray_plainly(network, hops, network.channels()[id].to, share, loads);
  }
}

TEST_CASE("spray divides evenly at each router, whatever lies beyond") {
  for (const char* spec : {"fattree:k=3,n=3,fail-links=0.15", "mesh:4x3,p=2", "dragonfly:p=1,a=3,h=2"}) {
    for (const char* pattern : {"uniform", "permutation"}) {
      const Topology network = make_topology(spec);
      const Demand demand = make_traffic(network, pattern);
      std::vector<Rate> pairs(demand.rates().begin(), demand.rates().end());
      for (TerminalId pair = 0; pair < demand.terminals() * demand.terminals() && !demand.blocks().empty(); ++pair)
        pairs.push_back({pair / demand.terminals(), pair % demand.terminals(), demand.blocks()[0].rate});
      std::vector<double> loads(network.channels().size());
      topology::BreadthFirst search(network.routers());
      for (const Rate& pair : pairs) {
        search.restart(network, {&network.terminals()[pair.destination].router, 1});
        spray_plainly(network, search.hops, network.terminals()[pair.source].router, pair.rate, loads);
      }
      const Throughput solved = solve_throughput(network, demand, {.routing = "spray"});
      for (ChannelId id = 0; id < loads.size(); ++id) CHECK(solved.loads[id] == doctest::Approx(loads[id]));
    }
  }
  // Three of four cables lead to the spine that has one cable onward, so it gets 3/4 of the traffic, and not 1/2.
  const Scratch folder;
  const std::string question =
      " --json --routing spray --traffic " + folder.write("t.csv", "src,dst,rate\n0,1,1\n") + " " +
      folder.write("f.edges", "0 2 1\n0 2 1\n0 2 1\n2 1 0.3\n0 3 1\n3 1 1\n3 1 1\n3 1 1\n") + ",parallel=true";
  CHECK(run("throughput" + question).number("throughput") == doctest::Approx(0.4));
  CHECK(run("rates" + question).number("mean") == doctest::Approx(0.4));
  CHECK(run("simulate --warmup-cycles 3000 --cycles 10000" + question).number("saturation") ==
        doctest::Approx(0.4).epsilon(0.05));
}

TEST_CASE("the written LP and the written paths of a routing by terminal have its loads") {
  const Scratch folder;
  const std::string question = "throughput torus:3x3,p=3 --traffic permutation --json";
  const Ran routed = run(question + " --routing ecmp --write-paths " + folder.path("p"));
  CHECK(run(question + " --routing min --minimal " + folder.path("p")).number("lower_bound") ==
        doctest::Approx(routed.number("lower_bound")));
  // Two hosts on each of two leaves send across, and each pair has a spine of its own.
  const Topology tree = make_topology("fattree:k=2,n=2");
  std::ostringstream lp;
  write_lp(lp, tree, make_traffic(tree, "shift:by=2"), {.routing = "static"});
  CHECK(contains(lp.str(), " factor f1 -2\n"));
  CHECK(contains(lp.str(), " x1 c2 0.5\n x1 c4 0.5\n x1 c3 0.5\n x1 c6 0.5\n x1 f0 1\n"));
}

TEST_CASE("the audit of drawn paths knows the textbook's credit loops and lengths") {
  const auto audit = [](const std::string& arguments) { return run("paths --json " + arguments); };
  for (const char* sound : {"mesh:4x4", "fattree:k=2,n=3", "hyperx:3x3", "torus:3x3"})
    CHECK(audit(sound).text("credit_loop") == "false");
  for (const char* looped : {"torus:5", "mesh:2x2 --routing min-adaptive", "mesh:4x4 --routing valiant",
                             "mesh:3x3 --routing ugal", "dragonfly:p=1,a=4,h=2"})
    CHECK(audit(looped).text("credit_loop") == "true");
  const Ran ring = audit("torus:5,p=2");
  CHECK(ring.number("pairs") == 90);
  CHECK(ring.number("hops/2/routes") == 40);
  CHECK(ring.number("cables/0/routes") == 12);
  CHECK(ring.text("loop/4/to") == ring.text("loop/0/from"));
  // Each leg is 1.2 hops, and 80 of the 90 pairs leave their router.
  CHECK(audit("torus:5,p=2 --routing valiant").number("mean_hops") == doctest::Approx(2.4 * 80 / 90));
  for (const std::string routing : {"min", "valiant", "static", "ecmp"}) {
    const Ran cut = audit("mesh:5,p=2,remove-links=1-2 --routing " + routing);
    CHECK(cut.number("delivered") == 4 * 3 + 6 * 5);
    CHECK(cut.number("undelivered/0/pairs") == 2 * 4 * 6);
  }
}

}  // namespace
}  // namespace loadline::test
