#include "analysis/bisection/bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "support/support.hpp"
#include "topology/building.hpp"

namespace loadline::test {
namespace {

/// Tries every side for every router and terminal. Of the cuts that part the fewest one-port terminals from their
/// routers, it returns the least.
double bisection_by_brute_force(const Topology& network) {
  const Topology ports = network.by_port();
  const std::size_t hosts = network.terminals().size();
  std::pair<int, double> best(INT32_MAX, 0);
  for (unsigned host_sides = 0; host_sides < 1U << hosts; ++host_sides) {
    if (std::abs(2 * std::popcount(host_sides) - static_cast<int>(hosts)) > 1) continue;
    for (unsigned sides = 0; sides < 1U << network.routers(); ++sides) {
      std::pair<int, double> cut;
      for (const Channel& channel : network.channels())
        cut.second += channel.capacity * (sides >> channel.from & ~(sides >> channel.to) & 1);
      for (TerminalId port = 0; port < ports.terminals().size(); ++port) {
        const TerminalId host = network.host_of(port);
        if (((host_sides >> host ^ sides >> ports.terminals()[port].router) & 1) == 0) continue;
        cut.second += ports.terminals()[port].speed;
        cut.first += std::ranges::count(network.parts().extra_ports, host, &Port::host) == 0 ? 1 : 0;
      }
      best = std::min(best, cut);
    }
  }
  return best.second;
}

/// It may have one-way links, separate parts, routers with no terminals and hosts with two ports.
Topology random_network_to_halve(Random& random) {
  TopologyParts parts{.routers = 1 + random.below(7)};
  const double unit = random.below(2) == 0 ? 1 : 0.3;
  const bool has_one_way_links = random.below(4) == 0;
  for (int left = random.below(16); left > 0; --left) {
    const RouterId from = random.below(parts.routers), to = random.below(parts.routers);
    if (from == to) continue;
    topology::add_link(parts, from, to, 0, unit * (1 + random.below(3)));
    if (has_one_way_links && random.below(2) == 0) parts.channels.pop_back();
  }
  for (int left = 2 + random.below(6); left > 0; --left)
    parts.terminals.push_back({random.below(parts.routers), 1.0 + random.below(2)});
  for (int left = random.below(3) == 0 ? 2 : 0; left > 0; --left)
    parts.extra_ports.push_back({random.below(parts.terminals.size()), random.below(parts.routers), 2});
  return Topology(std::move(parts));
}

TEST_CASE("the bisection of a small random network lies between its bounds, and the cut is nearly always the least") {
  constexpr int networks = 150;
  int least = 0, proved = 0;
  for (int seed = 0; seed < networks; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Topology network = random_network_to_halve(random);
    const double exact = bisection_by_brute_force(network);
    const analysis::Bisection found = analysis::find_bisection(network, Deadline({}));
    CHECK(found.at_least <= exact + 1e-9);
    CHECK(*found.at_most >= exact - 1e-9);
    least += *found.at_most < exact + 1e-9 ? 1 : 0;
    proved += exact > 0 && found.at_least > exact - 1e-9 ? 1 : 0;
  }
  CHECK(least >= 0.9 * networks);
  CHECK(proved >= 0.3 * networks);
}

TEST_CASE("both bounds on the bisection meet its closed form") {
  const std::pair<std::string, double> forms[] = {
      {"torus:8x8", 16},
      {"torus:12x4,p=3", 8},
      {"torus:2x2x2,directed=true", 4},
      {"mesh:4x6", 4},
      {"hypercube:n=5", 16},
      {"hyperx:4x6", 24},
      {"torus:5,p=2", 3},  // Two links, and the port of one terminal of the middle router.
      {"hyperx:5", 6},
      {"fattree:k=4,n=3", 32},
      {"leafspine:leaves=6,spines=2,p=4,links=2", 12},
      {"dragonfly:p=2,a=4,h=1,g=2,global=0.25", 1},
      {"torus:8,p=4,planes=3", 6},
      {"leafspine:leaves=2,spines=4,p=4,node=2,rails=true", 4},
      {"torus:8,remove-links=0-1+4-5", 0},
  };
  for (const auto& form : forms) {
    const auto& [spec, capacity] = form;
    INFO(form.first);
    const Ran ran = run("topology " + spec + " --bisection --json");
    CHECK(ran.number("bisection_at_most") == doctest::Approx(capacity));
    CHECK(ran.number("bisection_at_least") == doctest::Approx(capacity).epsilon(0.001));
  }
}

TEST_CASE("a bisection is given in Gb/s, survives a failed router, and is refused past the size limit") {
  CHECK(run("topology torus:8,gbps=200 --bisection --json").number("bisection_at_most_gbps") == 400);
  CHECK(run("topology torus:6x4,directed=true --bisection --json").number("bisection_at_most") == 4);
  // The failed router's terminal leaves a clique of 7, which is cut into 3 and 4.
  CHECK(run("topology hyperx:8,remove-routers=2 --bisection --json").number("bisection_at_least") == 12);
  CHECK(contains(run("topology torus:300x300 --bisection").err, "past the limit"));
  CHECK(run("topology torus:8x8 --bisection --time-limit 0").exit == 3);
}

}  // namespace
}  // namespace loadline::test
