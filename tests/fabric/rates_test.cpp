// Each sender's fair rate, against progressive filling on a dense matrix of listed paths.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/rates/sender_rates.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

/// For each sender, what it puts on each channel, ejection link and injection link, over that link's capacity.
std::vector<std::vector<double>> dense_uses(const routing::Paths& paths, const Demand& demand) {
  const Topology& topology = paths.topology();
  const std::size_t channels = topology.channels().size();
  const auto terminals = topology.terminals();
  std::vector<Rate> pairs(demand.rates().begin(), demand.rates().end());
  for (const Block& block : demand.blocks()) {
    for (TerminalId at = 0; at < block.sources * block.destinations; ++at)
      pairs.push_back({block.senders()[at % block.sources], block.receivers()[at / block.sources], block.rate});
  }
  std::vector uses(terminals.size(), std::vector<double>(channels + 2 * terminals.size()));
  for (const auto [source, destination, rate] : pairs) {
    uses[source][channels + destination] += rate / terminals[destination].speed;
    uses[source][channels + terminals.size() + source] += rate / terminals[source].speed;
    if (terminals[source].router == terminals[destination].router) continue;
    std::vector<ChancePath> listed = {{{}, 1}};
    if (paths.forwarding()) {
      paths.forwarding()->route(source, destination, listed[0].channels);
    } else {
      paths.set(paths.drawn_side()).list(terminals[source].router, terminals[destination].router, listed);
    }
    for (const auto& [path, chance] : listed) {
      for (const ChannelId id : path) uses[source][id] += rate * chance / topology.channels()[id].capacity;
    }
  }
  return uses;
}

std::vector<double> plainly_filled(const std::vector<std::vector<double>>& uses) {
  std::vector<double> factors(uses.size());
  std::vector<bool> stopped(uses.size());
  while (true) {
    double level = HUGE_VAL;
    std::size_t fullest = 0;
    for (std::size_t link = 0; link < uses[0].size(); ++link) {
      double left = 1;
      double slope = 0;
      for (std::size_t sender = 0; sender < uses.size(); ++sender) {
        left -= factors[sender] * uses[sender][link];
        slope += stopped[sender] ? 0 : uses[sender][link];
      }
      if (slope == 0 || left / slope >= level) continue;
      level = left / slope;
      fullest = link;
    }
    if (level == HUGE_VAL) return factors;
    for (std::size_t sender = 0; sender < uses.size(); ++sender) {
      if (stopped[sender] || uses[sender][fullest] == 0) continue;
      factors[sender] = level;
      stopped[sender] = true;
    }
  }
}

Demand skewed_demand(TerminalId terminals) {
  Random random(terminals);
  std::vector<Rate> rates;
  for (TerminalId pair = 0; pair < terminals; ++pair)
    rates.push_back({random.below(terminals), random.below(terminals), random.unit()});
  return {terminals, rates, {{1, 4, 3, 5, 0.05}}};
}

TEST_CASE("fair rates are those of plain progressive filling, and each sender's named link is full") {
  for (const char* spec :
       {"torus:4x3,p=2", "dragonfly:p=2,a=3,h=1,global=0.5", "leafspine:leaves=3,spines=2,p=4,remove-links=0-3"}) {
    TopologyParts parts = make_topology(spec).parts();
    parts.terminals[1].speed = 0.25;
    parts.terminals[2].speed = 2;
    const Topology topology(parts);
    const auto terminals = static_cast<TerminalId>(parts.terminals.size());
    for (const char* name : {"min", "valiant", "static", "ecmp"}) {
      const routing::Paths paths(topology, name);
      for (const Demand& demand : {make_traffic(topology, "permutation"),
                                   make_traffic(topology, "shift:by=5,fraction=0.7"), skewed_demand(terminals)}) {
        INFO(name, " on ", spec);
        const auto uses = dense_uses(paths, demand);
        const std::vector<double> factors = plainly_filled(uses);
        const auto rates = analysis::fair_rates(paths.topology(), paths, demand);
        CHECK(rates.size() == terminals - std::ranges::count(demand.sent(), 0.0));
        for (const auto& [sender, rate, limit, link] : rates) {
          CHECK(rate == doctest::Approx(factors[sender] * demand.sent()[sender]));
          const std::size_t first =
              limit == Limit::fabric ? 0 : parts.channels.size() + (limit == Limit::ejection ? 0 : terminals);
          double use = 0;
          for (TerminalId other = 0; other < terminals; ++other) use += factors[other] * uses[other][first + link];
          CHECK(use == doctest::Approx(1));
          CHECK(uses[sender][first + link] > 0);
        }
      }
    }
  }
}

TEST_CASE("the seeds of rates are the single runs, at any thread count") {
  const std::string question = "rates jellyfish:routers=8,degree=3,p=3 --routing ecmp --traffic permutation --json ";
  const Ran all = run(question + "--seeds 3 --seed 4 --threads 1");
  REQUIRE_MESSAGE(all.exit == 0, all.err);
  for (const char* key : {"least", "mean", "most"}) {
    double sum = 0;
    for (int seed = 4; seed < 7; ++seed) sum += run(question + fmt::format("--seed {}", seed)).number(key);
    CHECK(all.number(key) == doctest::Approx(sum / 3));
  }
  CHECK(run(question + "--seeds 3 --seed 4 --threads 2").out == all.out);
  CHECK(run("rates torus:8x8 --traffic transpose --json").number("mean") == doctest::Approx(0.375));
  CHECK(contains(run("rates torus:4x4 --routing ugal").err, "oblivious"));
}

}  // namespace
}  // namespace loadline::test
