// One run on several threads: a network in shards behaves as the whole does, and alike at any thread count.
#include "core/parallel.hpp"
#include "sim/cases.hpp"
#include "sim/experiment.hpp"

namespace loadline::test {
namespace {

// Bernoulli traffic whose packets are the same however the network is divided.
class SameTraffic final : sim::PacketFeed {
 public:
  SameTraffic(const sim::Fabric& fabric, const Demand& demand, double load, std::uint32_t shards)
      : destinations_(demand) {
    constexpr sim::Cycle cycles = 3000;
    sim::Network network(fabric, shards);
    for (TerminalId id = 0; id < demand.terminals(); ++id) {
      clocks_.emplace_back(load, Random(1, id));
      randoms_.emplace_back(2, id);
      network.wake(id, clocks_.back().next());
    }
    while (network.now() < cycles)
      network.advance(*this, cycles, [&](const sim::Packet& packet) { deliver(packet, network.now()); });
  }

  double packets = 0;
  double hops = 0;
  double latency = 0;

 private:
  Order take(TerminalId terminal) override {
    sim::BernoulliClock& clock = clocks_[terminal];
    const auto created = static_cast<std::uint32_t>(clock.next());
    clock.take();
    return {destinations_.draw(terminal, randoms_[terminal]), 1, created, terminal, {}, clock.next()};
  }
  void deliver(const sim::Packet& packet, sim::Cycle now) {
    ++packets;
    hops += packet.channels;
    latency += now - packet.created;
  }

  sim::Destinations destinations_;
  std::vector<sim::BernoulliClock> clocks_;
  std::vector<Random> randoms_;
};

}  // namespace

TEST_CASE("a network in shards carries what the whole does, as fast and by as long paths") {
  struct Case {
    std::string routing;
    std::string traffic;
    double load;
  };
  const Topology topology = make_topology("dragonfly:p=2,a=4,h=2");
  // Only a router that sees the queues of others carries 0.5 here, a hotspot piles packets up in one shard, and at
  // the lightest load the network is often empty.
  for (const Case& one : std::vector<Case>{{"ugal", "adversarial", 0.5},
                                           {"ugal", "uniform", 0.6},
                                           {"par:signal=credits", "adversarial", 0.2},
                                           {"min", "hotspot:fraction=0.2", 0.05},
                                           {"min", "uniform", 0.001}}) {
    INFO(one.routing, " under ", one.traffic);
    const sim::Fabric fabric(topology, {.routing = one.routing});
    const Demand demand = make_traffic(topology, one.traffic);
    const SameTraffic whole(fabric, demand, one.load, 1);
    with_threads(1, [&] {
      const SameTraffic divided(fabric, demand, one.load, 8);
      CHECK(divided.packets == doctest::Approx(whole.packets).epsilon(0.002));
      CHECK(divided.hops == doctest::Approx(whole.hops).epsilon(0.003));
      CHECK(divided.latency == doctest::Approx(whole.latency).epsilon(0.015));
    });
  }
}

TEST_CASE("a copy of a network runs on as the original does, and takes a new load") {
  const Topology topology = make_topology("dragonfly:p=2,a=4,h=2");
  const sim::Testbed testbed(topology, make_traffic(topology, "uniform"), {.routing = "par", .packet_flits = 3});
  // The packets that arrive in 2,000 cycles, and the sum of their times of creation.
  const auto run_on = [](sim::LoadedNetwork& loaded) {
    std::pair<double, double> sums;
    const auto add = [&](const sim::Packet& packet) { sums = {sums.first + 1, sums.second + packet.created}; };
    for (const sim::Cycle end = loaded.network().now() + 2000; loaded.network().now() < end;) loaded.advance(end, add);
    return sums;
  };
  std::optional<sim::LoadedNetwork> original(std::in_place, testbed.itineraries, testbed.fabric, 0.6, 4);
  run_on(*original);
  sim::LoadedNetwork copy = *original;
  const auto expected = run_on(*original);
  original.reset();
  CHECK(run_on(copy) == expected);
  copy.set_load(0.3);
  CHECK(run_on(copy).first == doctest::Approx(0.3 * 72 * 2000 / 3).epsilon(0.04));
}

TEST_CASE("a large network is run in shards, with the same result at any thread count") {
  const std::string network = "torus:16x16x8";
  REQUIRE(sim::shards_for(sim::Fabric(make_topology(network), {})) == 8);
  for (const char* options : {" --routing ugal", " --routing duato --router wormhole --packet-flits 3"}) {
    const std::string command = "simulate " + network + options + " --load 0.1 --warmup-cycles 30 --cycles 60 --json";
    const Ran alone = run(command + " --details --threads 1");
    CHECK(alone.number("packets") > 1000);
    CHECK(run(command + " --details --threads 4").out == alone.out);
  }
}

}  // namespace loadline::test
