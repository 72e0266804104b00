#include "latency/latency.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/files.hpp"
#include "latency/orbits.hpp"
#include "latency/steered_queue.hpp"
#include "latency/vc_chain.hpp"
#include "support/support.hpp"

namespace loadline {
namespace {

using doctest::Approx;
using test::contains;

const SimulationOptions duato{.routing = Routing::duato, .router = RouterPreset::wormhole};
const std::string duato_flags = " --routing duato --router wormhole ";

latency::LatencyParts parts_at(const Topology& topology, const Demand& demand, double load,
                               const SimulationOptions& options) {
  return latency::model_latency(topology, demand, {&load, 1}, options).points.at(0).parts.value();
}

TEST_CASE("a lone packet takes as long as in the simulator") {
  const Topology ring = make_topology("torus:12");
  for (const std::uint32_t flits : {1, 4, 16, 37}) {
    for (const std::uint32_t buffer : {1, 4, 5, 16}) {
      for (const auto& [hops, link, speedup] : {std::tuple(0U, 1U, 1), {1, 1, 1}, {5, 1, 1}, {3, 7, 1}, {3, 1, 4}}) {
        const Demand demand(12, {{0, hops, 1}});
        SimulationOptions options = duato;
        options.packet_flits = flits;
        options.buffer_flits = buffer;
        options.speedup = speedup;
        options.link_latencies = {{"", link}};
        options.cycles = 200'000;
        const auto name =
            fmt::format("{} flits, buffer {}, {} hops of {}, speed-up {}", flits, buffer, hops, link, speedup);
        INFO(name);
        const double simulated = simulate(ring, demand, 1e-4 * flits, options).latency.value().p50;
        CHECK(std::abs(parts_at(ring, demand, 1e-9, options).total() - simulated) < 0.01);
      }
    }
  }
}

TEST_CASE("a lone flow queues at its source as a Geo/D/1 queue does") {
  // 32 flits, 7 waits for credits, and a stall for each of the 3 channels.
  constexpr double service = 42;
  SimulationOptions options = duato;
  options.packet_flits = 32;
  const Topology ring = make_topology("torus:12");
  const Demand demand(12, {{0, 3, 1}});
  for (const double load : {0.2, 0.5}) {
    const double busy = load / 32 * service;
    const latency::LatencyParts parts = parts_at(ring, demand, load, options);
    CHECK(parts.source_wait == Approx(busy * (service - 1) / (2 * (1 - busy))).epsilon(0.02));
    CHECK(parts.multiplexing == Approx(0));
  }
}

TEST_CASE("single flits from many senders queue at a hot spot as in a slotted output queue") {
  std::vector<Rate> rates;
  for (TerminalId source = 0; source < 4; ++source) rates.push_back({source, 0, 1});
  const latency::LatencyParts parts =
      parts_at(make_topology("torus:1,p=4"), Demand(4, rates), 0.2, {.routing = Routing::min});
  CHECK(parts.multiplexing == Approx(0.75 * 0.8 / (2 * 0.2)).epsilon(0.03));
}

TEST_CASE("mean hops are the closed forms'") {
  const auto hops = [](const std::string& network) {
    return test::run("latency " + network + duato_flags + "--load 0.01 --json").number("mean_hops");
  };
  CHECK(hops("torus:8x8") == Approx(2 * 8 / 4.0));
  CHECK(hops("torus:5x5x5,directed=true") == Approx(3 * (5 - 1) / 2.0));
  CHECK(hops("torus:6x6,directed=true --traffic digit-reversal") == Approx(6 - 1));
  CHECK(hops("mesh:4x4") == Approx(2 * (16 - 1) / 12.0));
}

TEST_CASE("with Poisson arrivals, the chain of VCs gives Erlang's formulas") {
  // Three VCs that each come free at rate 1, and 2 heads in that time.
  const std::vector<float> releases = {0, 1, 2, 3};
  const std::vector<float> even(4, 1);
  std::vector<float> held(4);
  const auto settled = [&](std::uint32_t escapes, float queued) {
    latency::VcChain chain(3 - escapes, escapes, 1);
    chain.arrivals() = {std::vector<float>(3 - escapes, 2), escapes > 0 ? 2.0F : 0, queued};
    for (int sweep = 0; sweep < 50; ++sweep) REQUIRE(chain.settle(releases, even, held));
    return chain;
  };
  CHECK(settled(0, 0).full() == Approx(4 / 19.0));
  CHECK(settled(0, 2).full() == Approx(4 / 9.0));
  // The escape VC takes the overflow of two.
  const latency::VcChain overflow = settled(1, 0);
  CHECK(overflow.full() == Approx(2 / 5.0));
  CHECK(overflow.full() * overflow.escape_held() == Approx(4 / 19.0));
}

TEST_CASE("merging by symmetry finds the kinds and keeps the answer") {
  const Topology torus = make_topology("torus:4x4x4,directed=true");
  const latency::Fabric fabric{torus, router_config(torus, duato), std::vector<std::uint32_t>(192, 1)};
  const auto orbits = [&](const Demand& demand) { return latency::Orbits(fabric, demand, true).routers().size(); };
  const Demand reversal = make_traffic(torus, "digit-reversal:fraction=0.5");
  std::vector<Rate> rates(reversal.rates().begin(), reversal.rates().end());
  rates[1].rate *= 1.0001;
  const Demand uneven(64, rates, {reversal.blocks().begin(), reversal.blocks().end()});
  CHECK(orbits(make_traffic(torus, "uniform")) == 1);
  CHECK(orbits(reversal) == 4);
  CHECK(orbits(uneven) == 64);
  CHECK(parts_at(torus, reversal, 0.2, duato).total() ==
        Approx(parts_at(torus, uneven, 0.2, duato).total()).epsilon(0.02));
}

TEST_CASE("the model is within 10% of the simulator at about two thirds of saturation") {
  for (const std::string& arguments : {
           "torus:8x8 --load 0.32" + duato_flags,
           "torus:6x6 --traffic digit-reversal --vcs 6 --packet-flits 32 --load 0.3" + duato_flags,
           "torus:8x8,directed=true --traffic digit-reversal:fraction=0.5 --vcs 3 --load 0.085" + duato_flags,
           "torus:4x4x4,directed=true --vcs 3 --packet-flits 32 --load 0.2" + duato_flags,
           "mesh:6x6 --traffic transpose --load 0.28" + duato_flags,
           std::string("fattree:k=4,n=2 --routing min --router wormhole --load 0.3"),
           std::string("dragonfly:p=2,a=4,h=2 --traffic adversarial --routing valiant --router wormhole --load 0.14"),
           std::string("dragonfly:p=2,a=4,h=2 --routing ugal --router wormhole --load 0.25"),
           std::string("torus:4x4 --routing min --load 0.65"),
       }) {
    INFO(arguments);
    const test::Ran ran = test::run("latency " + arguments + " --simulate --warmup-cycles 5000 --cycles 25000 --json");
    CHECK(std::abs(ran.number("latency") / ran.number("simulated_latency") - 1) < 0.1);
    CHECK(ran.number("latency") > 1.05 * (ran.number("hops") + ran.number("transmission")));
  }
}

TEST_CASE("a queue that nobody avoids has the closed forms' waits, and one that all avoid stays short") {
  const auto settled = [](double offered, double spread, std::uint32_t avoided_from) {
    latency::SteeredQueue queue;
    for (std::uint32_t range = 0; range < 16; ++range) {
      queue.count_look({range}, 1.0F / 16);
      if (range < avoided_from) queue.count_choice({range}, 1.0F / 16, 0);
    }
    queue.balance({.load = offered, .spread = spread}, 1e-9F);
    return queue;
  };
  CHECK(settled(0.5, 1, 16).found() == Approx(0.5 / (1 - 0.5)).epsilon(0.01));
  CHECK(settled(0.5, 0.5, 16).found() == Approx(0.5 / (2 * (1 - 0.5))).epsilon(0.01));
  // M/M/1/2 at twice its capacity: the lengths 0, 1 and 2 have the chances 1/7, 2/7 and 4/7.
  CHECK(settled(2, 1, 2).utilisation() == Approx(6 / 7.0));
  CHECK(settled(2, 1, 2).found() == Approx(2 / 3.0));
}

TEST_CASE("adaptive routings take the simulator's hops and latency, at light and heavy loads") {
  const std::string dragonfly = "dragonfly:p=2,a=4,h=2 --traffic adversarial ";
  for (const std::string& arguments : {
           dragonfly + "--load 0.05",
           dragonfly + "--load 0.35",
           dragonfly + "--load 0.2 --bias 30",
           dragonfly + "--load 0.35 --link-latency local=10,global=30",
           dragonfly + "--load 0.18 --router wormhole",
           std::string("torus:8x8 --traffic tornado --load 0.05"),
           std::string("torus:4x4,fail-links=10% --traffic transpose --load 0.3"),
           std::string("torus:4x4x4 --traffic bit-complement --load 0.7"),
           std::string("mesh:4x4 --traffic transpose --routing min-adaptive --load 0.4"),
       }) {
    INFO(arguments);
    const test::Ran modelled = test::run("latency " + arguments + " --json");
    const test::Ran simulated = test::run("simulate " + arguments + " --warmup-cycles 2000 --cycles 6000 --json");
    CHECK(std::abs(modelled.number("latency") / simulated.number("latency") - 1) < 0.1);
    CHECK(std::abs(modelled.number("mean_hops") / simulated.number("mean_hops") - 1) < 0.08);
  }
}

TEST_CASE("an iteration that runs out of rounds is unconverged, and only an overload is saturated") {
  const Topology torus = make_topology("torus:4x4");
  const Demand demand = make_traffic(torus, "tornado");
  for (const SimulationOptions& options : {duato, SimulationOptions{}}) {
    const auto status = [&](double load, int rounds) {
      return latency::model_latency(torus, demand, {&load, 1}, options, {}, {.most_rounds = rounds}).points[0].status;
    };
    CHECK(status(0.3, 2) == latency::LatencyStatus::unconverged);
    CHECK(status(0.3, 250) == latency::LatencyStatus::stable);
  }
  CHECK(test::run("latency dragonfly:p=2,a=4,h=2 --traffic adversarial --load 0.7 --json").text("status") ==
        "saturated");
}

TEST_CASE("the output says where the model is further off, and only there") {
  const std::string dragonfly = "latency dragonfly:p=2,a=4,h=2 --traffic adversarial ";
  const std::pair<std::string, std::string> cases[] = {
      {"--load 0.5", "70% of saturation"},
      {"--load 0.1 --speedup 1", "wait for the switch"},
      {"--load 0.1 --packet-flits 8", "buffers this deep"},
      {"--load 0.02 --router wormhole --link-latency 4", "credits this slow"},
      {"--load 0.1 --router wormhole --bias 8", "With a bias"},
  };
  for (const auto& each : cases) {
    INFO(each.second);
    CHECK(contains(test::run(dragonfly + each.first).out, each.second));
  }
  for (const char* arguments : {"--load 0.3", "--load 0.1 --router wormhole"})
    CHECK_FALSE(contains(test::run(dragonfly + arguments).out, "model"));
}

TEST_CASE("a curve rises to a saturation below the channels' limit, and is the same on any thread count") {
  const Topology torus = make_topology("torus:8x8,directed=true");
  const Demand demand = make_traffic(torus, "uniform");
  const latency::LatencyCurve curve = latency::model_latency(torus, demand, {}, duato, {.threads = 2});
  CHECK(curve.saturation.value() < 2 / 7.0);
  REQUIRE(curve.points.size() >= 8);
  double previous = 0;
  for (const latency::LatencyPoint& point : curve.points) {
    CHECK(point.parts.value().total() > previous);
    previous = point.parts.value().total();
    CHECK(latency::model_latency(torus, demand, {&point.load, 1}, duato, {.threads = 1})
              .points[0]
              .parts.value()
              .total() == previous);
  }
  for (const double load : {curve.saturation.value() * 1.02, 0.5, 4.0}) {
    const test::Ran ran =
        test::run(fmt::format("latency torus:8x8,directed=true {} --load {} --json", duato_flags, load));
    CHECK(ran.exit == 0);
    CHECK(ran.text("status") == "saturated");
    CHECK(ran.text("latency") == "null");
  }
}

TEST_CASE("the parts add up to the latency") {
  const test::Ran ran = test::run("latency torus:4x4 --load 0.3 --vcs 3 --json" + duato_flags);
  double sum = 0;
  for (const char* part : {"source_wait", "hops", "transmission", "blocking", "multiplexing"}) {
    CHECK(ran.number(part) > 0);
    sum += ran.number(part);
  }
  CHECK(ran.number("latency") == Approx(sum));
}

TEST_CASE("one plot holds the model and the simulated latency") {
  const test::Scratch scratch;
  const test::Ran ran =
      test::run(fmt::format("latency torus:4x4 {} --load 0.1,0.3,0.9 --simulate --cycles 2000 "
                            "--svg {} --report {} --csv {}",
                            duato_flags, scratch.path("l.svg"), scratch.path("l.html"), scratch.path("l.csv")));
  REQUIRE_MESSAGE(ran.exit == 0, ran.err);
  for (const char* name : {"l.svg", "l.html"}) {
    CHECK(contains(read_file(scratch.path(name)), ">Queueing model<"));
    CHECK(contains(read_file(scratch.path(name)), ">Simulated<"));
  }
  CHECK(contains(read_file(scratch.path("l.csv")), "0.9,saturated,"));
}

TEST_CASE("what the model does not cover is refused, and a time limit is a status") {
  const std::pair<std::string, std::string> cases[] = {
      {"torus:4x4 --routing par", "does not cover"},    {"torus:4x4 --no-vc-classes --vcs 1" + duato_flags, "deadlock"},
      {"torus:4x4 --vcs 2" + duato_flags, "--vcs 3"},   {"fattree:k=2,n=2" + duato_flags, "torus or mesh"},
      {"mesh:100x100" + duato_flags, "limit"},          {"torus:4x4 --load 0", "above 0"},
      {"torus:4x4 --svg no/such/folder.svg", "folder"},
  };
  for (const auto& [arguments, message] : cases) {
    const test::Ran ran = test::run("latency " + arguments);
    CHECK(ran.exit == 2);
    CHECK_MESSAGE(contains(ran.err, message), ran.err);
  }
  for (const std::string routing : {"duato", "min", "ugal"}) {
    const test::Ran ran = test::run("latency torus:4x4 --load 0.1 --time-limit 0 --json --routing " + routing);
    CHECK(ran.exit == 3);
    CHECK(ran.text("status") == "stopped");
  }
}

}  // namespace
}  // namespace loadline
