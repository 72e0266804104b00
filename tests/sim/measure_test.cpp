// What a run and a search report, against channel loads that are added up path by path.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/files.hpp"
#include "sim/cases.hpp"
#include "sim/statistics.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::test {
namespace {

// Each channel's utilisation at load 1 under an oblivious routing.
std::vector<double> analytic_utilisation(const Topology& topology, const Demand& demand, const Routing& routing) {
  std::vector<double> loads(topology.channels().size());
  const routing::Paths paths(topology, routing);
  std::vector<routing::ChancePath> listed;
  for (const Flow& flow : traffic::RouterTraffic(topology, demand).flows()) {
    paths.set(paths.drawn_side()).list(flow.source, flow.destination, listed);
    for (const routing::ChancePath& path : listed) {
      for (const ChannelId channel : path.channels) loads[channel] += flow.rate * path.chance;
    }
  }
  for (ChannelId id = 0; id < loads.size(); ++id) loads[id] /= topology.channels()[id].capacity;
  return loads;
}

Simulation run_on(const std::string& network, const std::string& traffic, double load,
                  const SimulationOptions& options) {
  const Topology topology = make_topology(network);
  return simulate(topology, make_traffic(topology, traffic), load, options);
}

doctest::Approx near(double value, double share) { return doctest::Approx(value).scale(0).epsilon(share); }

}  // namespace

TEST_CASE("measured channel loads under the oblivious routings match the analytic ones") {
  constexpr std::uint64_t cycles = 10'000;
  for (const std::string& network : small_networks) {
    const Topology topology = make_topology(network);
    const Demand demand = make_traffic(topology, "permutation:fraction=0.7");
    for (const Routing& routing : routings_on(topology)) {
      if (!routing.algorithm().is_oblivious()) continue;
      INFO(case_name(network, routing));
      const auto expected = analytic_utilisation(topology, demand, routing);
      const double load = 0.6 / std::max(1.0, std::ranges::max(expected));
      const Simulation run =
          simulate(topology, demand, load, {.routing = routing, .warmup_cycles = 300, .cycles = cycles});
      CHECK(run.status == SimulationStatus::stable);
      CHECK(run.accepted == near(load, 0.03));
      double worst_deviations = 0;
      double hops = 0;
      for (ChannelId id = 0; id < expected.size(); ++id) {
        const double capacity = topology.channels()[id].capacity;
        const double flits = expected[id] * capacity * load * cycles;
        const double measured = run.utilisation[id] * capacity * cycles;
        worst_deviations = std::max(worst_deviations, std::abs(measured - flits) / std::sqrt(flits + 1));
        hops += expected[id] * capacity / demand.terminals();
      }
      CHECK(worst_deviations < 5);
      CHECK(run.mean_hops == near(hops, 0.02));
    }
  }
}

TEST_CASE("the ideal router saturates at the bound of an oblivious routing, and no router passes it") {
  struct Case {
    const char* network;
    const char* traffic;
    Routing routing;
  };
  for (const auto& [network, traffic, routing] :
       {Case{"torus:8", "tornado", Routing::min}, Case{"torus:8", "tornado", Routing::rlb},
        Case{"mesh:4x4", "transpose", Routing::min}, Case{"dragonfly:p=2,a=2,h=1", "adversarial", Routing::valiant},
        Case{"torus:4x3,p=2,remove-links=0-1", "permutation", Routing::min}}) {
    const Topology topology = make_topology(network);
    INFO(topology.parts().name);
    const Demand demand = make_traffic(topology, traffic);
    const double bound = 1 / std::ranges::max(analytic_utilisation(topology, demand, routing));
    const Saturation ideal = find_saturation(topology, demand, {.routing = routing});
    CHECK(ideal.saturation == near(bound, 0.02));
    CHECK((ideal.low <= ideal.saturation && ideal.saturation <= ideal.high && ideal.high < 1.06 * ideal.low));
    CHECK(find_saturation(topology, demand, {.routing = routing, .router = RouterPreset::wormhole}).saturation <
          1.02 * bound);
  }
}

TEST_CASE("one starved sender among many makes a load saturated") {
  // Only terminal 0 crosses the slow link; the other 19 talk to themselves.
  std::vector<Rate> rates{{0, 10, 1}, {10, 11, 1}};
  for (TerminalId id = 1; id < 20; ++id) {
    if (id != 10 && id != 11) rates.push_back({id, id, 1});
  }
  const Topology topology = dumbbell(10, 0.4);
  const Demand demand(20, rates);
  const Simulation run = simulate(topology, demand, 0.44, {.routing = Routing::min});
  CHECK(run.status == SimulationStatus::saturated);
  CHECK(run.worst_sender == 0);
  CHECK(run.worst_share == near(0.4 / 0.44, 0.03));
  CHECK(run.accepted > 0.98 * 0.44);
  CHECK(find_saturation(topology, demand, {.routing = Routing::min}).saturation == near(0.4, 0.015));
}

TEST_CASE("a slow link that takes a little of everyone's traffic limits them all") {
  // Each sender has an eighth of its flits cross, so the link could be 16% overloaded before any lost 2%.
  const Topology topology = dumbbell(4, 0.1);
  const Demand demand(8, {}, {{0, 4, 0, 4, 7}, {0, 4, 4, 4, 1}});
  CHECK(find_saturation(topology, demand, {.routing = Routing::min}).saturation == near(0.2, 0.025));
}

TEST_CASE("a thin channel limits the load, however small its share of the traffic") {
  for (const double share : {0.01, 0.003}) {
    // It is full at load 0.2.
    const Topology topology = dumbbell(2, share / 5);
    const Demand demand(4, {{0, 1, 1 - share}, {0, 2, share}});
    for (const Routing& routing : {Routing::min, Routing::ugal}) {
      INFO(share, " ", case_name("dumbbell", routing));
      CHECK(find_saturation(topology, demand, {.routing = routing}).saturation == near(0.2, 0.05));
      CHECK(simulate(topology, demand, 0.17, {.routing = routing}).status == SimulationStatus::stable);
    }
    const Simulation brief = simulate(topology, demand, 0.6, {.routing = Routing::min, .cycles = 30'000});
    CHECK(brief.status == SimulationStatus::saturated);
  }
}

TEST_CASE("a slow terminal that receives a little of a sender's traffic saturates it") {
  TopologyParts parts = dumbbell(2, 1).parts();
  parts.terminals[3].speed = 0.002;
  const Topology topology(std::move(parts));
  const Demand demand(4, {{1, 2, 0.99}, {1, 3, 0.01}});
  CHECK(simulate(topology, demand, 0.17, {.routing = Routing::min}).status == SimulationStatus::stable);
  const Simulation run = simulate(topology, demand, 0.25, {.routing = Routing::min});
  CHECK(run.status == SimulationStatus::saturated);
  CHECK(run.worst_sender == 1);
  CHECK(run.worst_share == near(0.2 / 0.25, 0.05));
}

TEST_CASE("the worst sender is the one that suffers most once the buffers are full") {
  // Terminal 2 loses half of its flits at once. Terminal 1 loses 1% at first, and four fifths in the end.
  TopologyParts parts = dumbbell(2, 0.002).parts();
  parts.terminals[3].speed = 0.5;
  const Topology topology(std::move(parts));
  const Demand demand(4, {{1, 0, 0.99}, {1, 2, 0.01}, {2, 3, 1}});
  const Simulation run = simulate(topology, demand, 1, {.routing = Routing::min});
  CHECK(run.worst_sender == 1);
  CHECK(run.worst_share == near(0.2, 0.1));
}

TEST_CASE("senders of very few packets do not make a light load saturated") {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const SimulationOptions options{
        .router = RouterPreset::wormhole, .warmup_cycles = 300, .cycles = 100 * seed, .seed = seed};
    CHECK(run_on("torus:8x8", "uniform", 0.08, options).status != SimulationStatus::saturated);
  }
}

TEST_CASE("adaptive routing stays minimal on an empty network, and spreads adversarial traffic") {
  const std::string dragonfly = "dragonfly:p=2,a=4,h=2";
  for (const Routing& routing : {Routing::ugal, Routing::ugal_l, Routing::par}) {
    INFO(case_name(dragonfly, routing));
    CHECK(run_on(dragonfly, "adversarial", 0.001, {.routing = routing, .cycles = 20'000}).minimal_fraction > 0.98);
    // One global link carries an eighth of a group's load at most.
    const Simulation busy =
        run_on(dragonfly, "adversarial", 0.3, {.routing = routing, .warmup_cycles = 5000, .cycles = 3000});
    CHECK(busy.accepted > 0.2);
    CHECK(busy.minimal_fraction * busy.accepted <= 1.02 / 8);
    CHECK(run_on(dragonfly, "adversarial", 0.3, {.routing = routing, .bias = 1e6, .cycles = 2000}).accepted ==
          near(1.0 / 8, 0.02));
  }
  for (const Routing& routing : {Routing::min_adaptive, Routing::duato}) {
    // Dimension order saturates at a third here.
    const Simulation run = run_on("mesh:4x4", "transpose", 0.5, {.routing = routing, .cycles = 4000});
    CHECK(run.status == SimulationStatus::stable);
    CHECK(run.mean_hops == near(2.5, 0.02));
  }
}

TEST_CASE("UGAL-G sees a distant queue, which PAR sees a hop later and UGAL-L only once it has backed up") {
  const auto latency = [](const Routing& routing) {
    return run_on("dragonfly:p=2,a=4,h=2", "adversarial", 0.2,
                  {.routing = routing, .warmup_cycles = 6000, .cycles = 3000})
        .latency->mean;
  };
  const double global = latency(Routing::ugal);
  CHECK(global < 15);
  CHECK(latency(Routing::par) < 1.5 * global);
  CHECK(latency(Routing::ugal_l) > 5 * global);
}

TEST_CASE("buffers that are still filling are not taken for overload") {
  SimulationOptions options{.routing = Routing::ugal_l, .buffer_flits = 256};
  const Simulation run = run_on("dragonfly:p=2,a=4,h=2", "adversarial", 0.25, options);
  CHECK(run.status == SimulationStatus::stable);
  CHECK(run.latency->mean > 300);
}

TEST_CASE("a search that starts each run from the last stable one agrees with runs from the empty network") {
  const Topology topology = make_topology("dragonfly:p=2,a=3,h=1");
  const Demand demand = make_traffic(topology, "adversarial");
  // Deep buffers take the longest to fill, and must not make the search refuse a load that is carried.
  for (const std::uint32_t buffer_flits : {16, 1024}) {
    CAPTURE(buffer_flits);
    const SimulationOptions options{.routing = Routing::ugal_l, .buffer_flits = buffer_flits};
    const Saturation found = find_saturation(topology, demand, options);
    CHECK(found.saturation > 1.2 / 6);  // Minimal routing carries a sixth.
    CHECK(simulate(topology, demand, 0.97 * found.saturation, options).status == SimulationStatus::stable);
    CHECK(simulate(topology, demand, 1.06 * found.saturation, options).status == SimulationStatus::saturated);
  }
}

TEST_CASE("a stable run waits for every packet that its window created") {
  const Simulation run =
      run_on("mesh:2", "shift:by=1", 1,
             {.routing = Routing::min, .link_latencies = {{"", 20}}, .warmup_cycles = 0, .cycles = 5000});
  CHECK(run.status == SimulationStatus::stable);
  CHECK(run.packets == 2 * 5000);
  CHECK(run.cycles > 5020);
}

TEST_CASE("a confidence interval covers the true mean about 95 times in 100") {
  Random random(5);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    sim::BatchRatio mean;
    for (std::size_t draw = 0; draw < 10 * sim::batch_count; ++draw)
      mean.add(draw % sim::batch_count, random.unit(), 1);
    covered += std::abs(mean.value() - 0.5) <= mean.error() ? 1 : 0;
  }
  CHECK((covered > 930 && covered < 970));
}

TEST_CASE("percentiles are exact for short latencies and close for long ones") {
  for (const std::uint32_t scale : {1U, 100'000U}) {
    sim::PacketTally tally;
    for (std::uint32_t latency = 1; latency <= 1000; ++latency) tally.add(0, latency * scale, 1, latency % 4 != 0);
    Simulation run;
    tally.describe(run);
    const double slack = scale == 1 ? 1e-12 : 1e-3;
    CHECK(run.latency->p50 == near(500.0 * scale, slack));
    CHECK(run.latency->p95 == near(950.0 * scale, slack));
    CHECK(run.latency->p99 == near(990.0 * scale, slack));
    CHECK(run.latency->max == 1000.0 * scale);
    CHECK(run.minimal_fraction == 0.75);
  }
}

TEST_CASE("a seed gives the same result at any thread count, and another seed another") {
  const std::string command = "simulate slimfly:q=3,fail-links=0.1,fail-seed=1 --cycles 1000 --json";
  for (const char* load : {" --load 0.1:0.9:0.2", ""}) {
    const std::string alone = run(command + load + " --threads 1").out;
    CHECK(contains(alone, "flit_hops"));
    CHECK(run(command + load + " --threads 4").out == alone);
    CHECK(run(command + load + " --seed 2").out != alone);
  }
  CHECK(run(command + " --load 0.1:0.9:0.2").number("loads/2/latency") ==
        run(command + " --load 0.5").number("latency"));
}

TEST_CASE("overload ends as saturated, with numbers") {
  const Ran ran = run("simulate torus:8 --traffic tornado --routing min --load 50 --json");
  CHECK(ran.exit == 0);
  CHECK(ran.text("status") == "saturated");
  CHECK(ran.number("accepted") <= 0.34);
  CHECK(ran.number("latency") > 100);
}

TEST_CASE("a time limit or an interrupt stops a run, and keeps what it had") {
  const Ran ran = run("simulate torus:4x4 --load 0.3 --warmup-cycles 0 --cycles 1000000000 --time-limit 0.1 --json");
  CHECK(ran.exit == 3);
  CHECK(ran.text("status") == "stopped");

  const Topology torus = make_topology("torus:4x4");
  const std::atomic<bool> interrupted = true;
  const Saturation found = find_saturation(torus, make_traffic(torus, "uniform"), {}, {.interrupt = &interrupted});
  CHECK(found.stopped);
  CHECK((found.low == 0 && found.high == near(1, 1e-9)));
}

TEST_CASE("simulate writes its table and its page") {
  const Scratch scratch;
  const std::string files = " --csv " + scratch.path("loads.csv") + " --report " + scratch.path("loads.html") +
                            " --svg " + scratch.path("loads.svg");
  CHECK(run("simulate torus:4x4 --load 0.1,0.2 --cycles 500" + files).exit == 0);
  CHECK(contains(read_file(scratch.path("loads.csv")), "\n0.2,"));
  CHECK(contains(read_file(scratch.path("loads.html")), "Latency against load"));
  CHECK(read_file(scratch.path("loads.svg")).starts_with("<svg"));
  // This run would take minutes.
  CHECK(run("simulate torus:4x4 --cycles 1000000000 --csv " + scratch.path("missing/loads.csv")).exit == 2);
}

TEST_CASE("simulate refuses what it cannot run, and says what would do") {
  const std::pair<std::string, std::string> cases[] = {
      {"torus:4x4 --load 0", "above 0"},
      {"torus:4x4 --load 0.5:0.1:0.1", "ends before it starts"},
      {"torus:4x4 --load 0.1:0.9:1e-9", "limit of 1000"},
      {"torus:4x4 --routing valiant --vcs 1", "--vcs 4"},
      {"torus:4x4 --routing optimal", "simulate ugal"},
      {"torus:4x4 --routing par", "needs a dragonfly"},
      {"slimfly:q=5 --routing duato", "needs a torus or mesh"},
      {"torus:4x4,remove-links=0-1 --routing duato", "no failures"},
      {"mesh:4x4 --routing rlb", "needs a torus"},
      {"torus:4x4 --link-latency global=10", "link class"},
      {"mesh:4,remove-links=1-2", "connected"},
  };
  for (const auto& [arguments, advice] : cases) {
    const Ran ran = run(std::string("simulate ") + arguments);
    INFO(ran.err);
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, advice));
  }
}

}  // namespace loadline::test
