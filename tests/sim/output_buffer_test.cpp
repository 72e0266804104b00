// Routers with output buffers, and the routing of SST's merlin.
#include "sim/cases.hpp"
#include "sim/message_network.hpp"

namespace loadline::test {

TEST_CASE("output buffers cost no time on an empty network with no speed-up, and keep a link full") {
  for (const std::uint32_t output_flits : {1U, 5U, 128U}) {
    SimulationOptions options{.routing = Routing::min, .router = RouterPreset::wormhole, .buffer_flits = 16};
    options.output_buffer_flits = output_flits;
    sim::MessageNetwork messages(make_topology("mesh:8"), options);
    messages.send(1, 0, 4, 16);
    CHECK(messages.advance(1000) == 1U);
    CHECK(messages.now() == 2 + 4 * (4 + 1) + 15);
    for (const double capacity : {0.3, 2.5}) {
      const Topology topology = dumbbell(6, capacity);
      options.cycles = 5000;
      const Simulation run = simulate(topology, make_traffic(topology, "shift:routers=1"), 1, options);
      CHECK(run.utilisation[0] == doctest::Approx(1).epsilon(0.01));
      CHECK(run.accepted == doctest::Approx(capacity / 6).scale(0).epsilon(0.03));
    }
  }
}

TEST_CASE("a packet that waits in an output buffer no longer blocks its input") {
  // Terminal 0 sends 40 flits over a thin link, and then one flit to its neighbour, all through one VC of 4 flits.
  const auto cycles_of_the_last = [](std::uint32_t output_flits) {
    SimulationOptions options{.routing = Routing::min, .vcs = 1, .buffer_flits = 4};
    options.output_buffer_flits = output_flits;
    sim::MessageNetwork messages(dumbbell(2, 0.01), options);
    messages.send(1, 0, 2, 40);
    messages.send(2, 0, 1, 1);
    REQUIRE(messages.advance(100'000) == 2U);
    return messages.now();
  };
  CHECK(cycles_of_the_last(0) > 3000);
  CHECK(cycles_of_the_last(20) > 1800);
  CHECK(cycles_of_the_last(40) < 100);
}

TEST_CASE("with output buffers, no routing deadlocks on its fewest VCs, and the watchdog finds one that does") {
  SimulationOptions options{.router = RouterPreset::sst, .packet_flits = 5, .buffer_flits = 2, .cycles = 2500};
  options.link_latencies = {{"", 1}};
  options.output_buffer_flits = 3;
  for (const char* network : {"dragonfly:p=3,a=4,h=2", "dragonfly:p=3,a=3,h=2,g=4", "dragonfly:p=3,a=3,h=2,g=2",
                              "dragonfly:p=3,a=4,h=2,fail-links=0.1"}) {
    const Topology topology = make_topology(network);
    for (const char* routing : {"min", "sst-ugal", "ugal-l-vch:via=groups", "par:via=groups"}) {
      INFO(std::string(network), " under ", std::string(routing));
      options.routing = routing;
      options.bias = options.routing == "sst-ugal" ? -50 : 0;
      const Simulation run = simulate(topology, make_traffic(topology, "permutation:fraction=0.5"), 1, options);
      CHECK(run.status == SimulationStatus::saturated);
      CHECK(run.accepted > 0.02);
    }
  }
  const Topology ring = make_topology("torus:8");
  options.routing = Routing::min;
  options.vc_classes = false;
  CHECK(simulate(ring, make_traffic(ring, "tornado"), 1, options).deadlock.size() == 8);
  CHECK(contains(run("simulate torus:4x4 --routing duato --router sst").err, "--output-buffer-flits 0"));
}

TEST_CASE("a dragonfly needs three classes of VCs under via=groups") {
  const Topology topology = make_topology("dragonfly:p=2,a=4,h=2");
  for (const char* routing : {"valiant:via=groups", "ugal:via=groups", "ugal-l-vc:via=groups", "sst-ugal"})
    CHECK(router_config(topology, {.routing = routing, .router = RouterPreset::sst}).vcs == 3);
}

TEST_CASE("sst-ugal carries what SST's merlin does, where minimal routing cannot") {
  // Merlin saturates at 0.463 here (sst-elements f782290d), and one global link carries a load of 1/18.
  const Topology topology = make_topology("dragonfly:p=3,a=6,h=3");
  const Demand demand = make_traffic(topology, "shift:groups=1");
  SimulationOptions options{.routing = "sst-ugal", .router = RouterPreset::sst, .warmup_cycles = 4000, .cycles = 3000};
  CHECK(simulate(topology, demand, 0.43, options).accepted == doctest::Approx(0.43).scale(0).epsilon(0.02));
  options.warmup_cycles = options.cycles = 500;
  CHECK(simulate(topology, make_traffic(topology, "uniform"), 0.2, options).minimal_fraction == 1);
}

}  // namespace loadline::test
