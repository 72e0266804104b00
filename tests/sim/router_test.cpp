// The core, flit by flit: what every move must respect, and timings that have a closed form.
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "core/parallel.hpp"
#include "sim/cases.hpp"
#include "sim/message_network.hpp"
#include "sim/network.hpp"
#include "sim/planner.hpp"

namespace loadline::test {
namespace {

// Sends a fixed number of packets of mixed lengths from each terminal, and keeps its own books of every buffer.
class Audit final : sim::PacketFeed {
 public:
  Audit(const sim::Fabric& fabric, std::uint32_t packets_each, std::uint32_t shards)
      : fabric_(fabric), network_(fabric, shards), left_(fabric.topology.terminals().size(), packets_each) {
    network_.watch_moves([this](const sim::FlitMove& move) { record(move); });
    for (TerminalId id = 0; id < left_.size(); ++id) network_.wake(id, 0);
    while (delivered_ < left_.size() * packets_each && network_.now() < 50'000)
      network_.advance(*this, 50'000, [&](const sim::Packet& packet) { deliver(packet, network_.now()); });
    require(delivered_ == left_.size() * packets_each, "every packet arrives");
    require(network_.packets_in_flight() == 0 && flits_ejected_ == flits_sent_, "flits are conserved");
    for (const auto& [id, buffer] : buffers_) require(buffer.flits.empty(), "no flit is left behind");
  }

  std::string faults() const {
    std::string text;
    for (const std::string& fault : faults_) text += fault + "; ";
    return text;
  }

 private:
  struct Buffer {
    std::deque<sim::FlitMove> flits;
    std::deque<sim::Cycle> credits;  // When those on their way back reach the sender.
    sim::FlitMove last{.owner = UINT32_MAX};
  };
  struct Sent {
    TerminalId destination;
    std::uint32_t flits;
  };

  void require(bool holds, const char* rule) {
    if (!holds) faults_.insert(rule);
  }

  Order take(TerminalId terminal) override {
    sent_.push_back({random_.below(left_.size()), 1 + random_.below(fabric_.router.packet_flits)});
    flits_sent_ += sent_.back().flits;
    return {sent_.back().destination,
            sent_.back().flits,
            0,
            std::uint32_t(sent_.size() - 1),
            {},
            --left_[terminal] > 0 ? 0 : sim::never};
  }

  void deliver(const sim::Packet& packet, sim::Cycle now) {
    ++delivered_;
    const auto found = std::ranges::find_if(ejected_, [&](const auto& entry) {
      const sim::LaneRange& own = fabric_.ejection_lanes[sent_[packet.owner].destination];
      const sim::FlitMove& tail = entry.second;
      return tail.arrives == now && tail.flit + 1 == sent_[packet.owner].flits && tail.to - own.first < own.count;
    });
    require(found != ejected_.end(), "a packet ends when its tail reaches its own terminal");
    if (found != ejected_.end()) ejected_.erase(found);
  }

  void record(const sim::FlitMove& move) {
    const sim::LaneSpec& from = fabric_.lanes[move.from];
    const sim::LaneSpec& to = fabric_.lanes[move.to];
    require(from.to == to.from && move.to_vc < fabric_.router.vcs, "a flit stays on the network");
    require(move.arrives > move.now + to.latency, "a link takes its latency");
    const double steps = std::ceil(fabric_.router.speedup);
    require(++inputs_[{move.from, move.now}] <= steps && ++outputs_[{move.to, move.now}] <= steps,
            "a switch port carries a flit a step");
    auto& arrivals = arrivals_[move.to];
    arrivals.push_back(move.arrives);
    for (std::size_t back = 1; back < std::min<std::size_t>(arrivals.size(), 12); ++back) {
      require(move.arrives - arrivals[arrivals.size() - 1 - back] + 1 > back / to.capacity - 1e-9 &&
                  move.arrives > arrivals[arrivals.size() - 2],
              "a lane keeps to its capacity");
    }
    if (from.channel != no_channel) leave(buffers_[{move.from, move.from_vc}], move, from.latency);
    enter(buffers_[{move.to, move.to_vc}], move, to.ejects);
  }

  void leave(Buffer& buffer, const sim::FlitMove& move, std::uint32_t latency) {
    require(!buffer.flits.empty(), "a flit leaves a buffer that it entered");
    if (buffer.flits.empty()) return;
    const sim::FlitMove& front = buffer.flits.front();
    require(front.owner == move.owner && front.flit == move.flit, "a buffer is first in, first out");
    require(front.arrives <= move.now, "a flit arrives before it leaves");
    buffer.flits.pop_front();
    buffer.credits.push_back(move.now + latency + 1);
  }

  void enter(Buffer& buffer, const sim::FlitMove& move, bool ejects) {
    require(move.flit == 0 || (buffer.last.owner == move.owner && buffer.last.flit + 1 == move.flit),
            "a packet holds its VC, and its flits keep their order");
    buffer.last = move;
    if (ejects) {
      ++flits_ejected_;
      ejected_[move.owner] = move;
      return;
    }
    while (!buffer.credits.empty() && buffer.credits.front() <= move.now) buffer.credits.pop_front();
    const auto& duato = fabric_.rules.escape;
    if (duato && move.flit == 0 && move.to_vc >= duato->escape_vcs()) {
      require(buffer.flits.empty() && buffer.credits.empty(), "an adaptive VC is given out only when empty");
    }
    buffer.flits.push_back(move);
    require(buffer.flits.size() + buffer.credits.size() <= fabric_.router.buffer_flits, "a flit needs a credit");
  }

  const sim::Fabric& fabric_;
  sim::Network network_;
  Random random_{7};
  std::vector<std::uint32_t> left_;
  std::vector<Sent> sent_;
  std::size_t delivered_ = 0;
  std::size_t flits_sent_ = 0;
  std::size_t flits_ejected_ = 0;
  std::map<std::pair<sim::LaneId, std::uint32_t>, Buffer> buffers_;
  std::map<std::pair<sim::LaneId, sim::Cycle>, int> inputs_;
  std::map<std::pair<sim::LaneId, sim::Cycle>, int> outputs_;
  std::map<sim::LaneId, std::vector<sim::Cycle>> arrivals_;
  std::map<std::uint32_t, sim::FlitMove> ejected_;
  std::set<std::string> faults_;
};

sim::Cycle lone_message_cycles(const std::string& network, SimulationOptions options, TerminalId to,
                               std::uint64_t flits) {
  options.routing = Routing::min;
  sim::MessageNetwork messages(make_topology(network), options);
  messages.send(5, 0, to, flits);
  CHECK(messages.advance(1'000'000) == 5U);
  return messages.now();
}

// Of 100 packets from router 0 to router 2 of a ring of 8, those that leave the minimal path. Each of `queues` is the
// flits that wait for one channel, before the switch and behind it.
struct RingQueue {
  RouterId from;
  RouterId to;
  std::uint32_t before_switch;
  double behind_switch = 0;
};
int diverted_on_ring(const SimulationOptions& options, const std::vector<RingQueue>& queues) {
  const sim::Fabric fabric(make_topology("torus:8"), options);
  const sim::Cycle now = 50;
  sim::NetworkState network(fabric, 1);
  network.snapshot.clear();
  for (const RingQueue& queue : queues) {
    const auto spec =
        std::ranges::find_if(fabric.lanes, [&](auto& lane) { return lane.from == queue.from && lane.to == queue.to; });
    network.lanes[spec - fabric.lanes.begin()] = {.free_at = now + queue.behind_switch,
                                                  .wanted_by = queue.before_switch};
  }
  sim::Planner planner(fabric);
  sim::PacketPool pool(fabric.rules.longest);
  sim::Packet& packet = pool[pool.acquire()];
  int diverted = 0;
  for (int count = 0; count < 100; ++count) {
    packet = {.destination = 2, .minimal = true, .undecided = true};
    planner.plan(packet, {.to = 0}, network, now);
    diverted += packet.minimal ? 0 : 1;
  }
  return diverted;
}

}  // namespace

TEST_CASE("UGAL compares the flits that wait along whole paths, and ties go minimal") {
  // Every path leaves by 0->1 or by 0->7.
  CHECK(diverted_on_ring({}, {{0, 1, 3}, {0, 7, 3}}) == 0);
  CHECK(diverted_on_ring({}, {{0, 1, 1, 2}, {0, 7, 3}}) == 0);
  CHECK(diverted_on_ring({}, {{0, 1, 2, 2}, {0, 7, 3}}) > 0);
  CHECK(diverted_on_ring({}, {{0, 1, 2}, {1, 2, 2}, {0, 7, 3}}) > 0);
  CHECK(diverted_on_ring({.bias = 1}, {{0, 1, 2}, {1, 2, 2}, {0, 7, 3}}) == 0);
}

TEST_CASE("UGAL-L compares the first queue times the hops") {
  const SimulationOptions local{.routing = Routing::ugal_l};
  CHECK(diverted_on_ring(local, {{1, 2, 100}}) == 0);
  // The shortest path that leaves by 0->7 has four hops.
  CHECK(diverted_on_ring(local, {{0, 1, 6}, {0, 7, 3}}) == 0);
  CHECK(diverted_on_ring(local, {{0, 1, 7}, {0, 7, 3}}) > 0);
}

TEST_CASE("flits are conserved, keep their order, and never exceed a buffer or a capacity") {
  Random random(3);
  for (const char* network : {"torus:4x3", "mesh:3x3,p=2", "dragonfly:p=2,a=3,h=1,local=0.4,global=1.5",
                              "leafspine:leaves=3,spines=1,p=3,links=2", "torus:4x3,remove-links=0-1"}) {
    const Topology topology = make_topology(network);
    for (const Routing& routing : routings_on(topology)) {
      INFO(case_name(network, routing));
      SimulationOptions options{.routing = routing, .router = RouterPreset::wormhole};
      options.packet_flits = 1 + random.below(6);
      options.buffer_flits = 1 + random.below(5);
      options.speedup = 1 + 0.75 * random.below(3);
      options.link_latencies = {{"", 1 + random.below(3)}};
      for (const std::uint32_t shards : {1, 4}) {
        with_threads(1, [&] { CHECK(Audit(sim::Fabric(topology, options), 15, shards).faults() == ""); });
      }
    }
  }
}

TEST_CASE("zero-load latency equals its closed form") {
  const SimulationOptions wormhole{.router = RouterPreset::wormhole};
  for (const TerminalId hops : {0U, 1U, 4U, 7U}) {
    CAPTURE(hops);
    // Two cycles to the first router; then a router and its link take four, or two with the ideal speed-up.
    CHECK(lone_message_cycles("mesh:8", {}, hops, 1) == 2 + 2 * (hops + 1));
    CHECK(lone_message_cycles("mesh:8", wormhole, hops, 1) == 2 + 4 * (hops + 1));
    SimulationOptions deep = wormhole;
    deep.buffer_flits = 16;
    CHECK(lone_message_cycles("mesh:8", deep, hops, 16) == 2 + 4 * (hops + 1) + 15);
    deep.link_latencies = {{"", 3000}};
    CHECK(lone_message_cycles("mesh:8", deep, hops, 16) == 2 + 4 * (hops + 1) + 15 + 2999 * hops);
    // A credit comes back after five cycles, so each four flits after the first four lose one.
    CHECK(lone_message_cycles("mesh:8", wormhole, hops, 16) == 2 + 4 * (hops + 1) + 15 + 3);
  }
}

TEST_CASE("each class of links has its own latency") {
  // Router 0 reaches router 5 by its global link to router 3, and a local one.
  const SimulationOptions options{.link_latencies = {{"Global", 100}, {"", 10}}};
  CHECK(lone_message_cycles("dragonfly:p=1,a=3,h=1", options, 5, 1) == 2 + 2 * 3 + 99 + 9);
}

TEST_CASE("a message is cut into packets, and may be given its route") {
  CHECK(lone_message_cycles("mesh:8", {}, 3, 1000) == 2 + 2 * 4 + 999);

  const Topology ring = make_topology("torus:5");
  routing::Path long_way;
  for (RouterId router = 0; router < 4; ++router) {
    for (const ChannelId id : ring.channels_from(router)) {
      if (ring.channels()[id].to == router + 1) long_way.push_back(id);
    }
  }
  sim::MessageNetwork messages(ring, {.routing = Routing::min}, 4);
  CHECK(!messages.advance(100));
  messages.send(1, 0, 4, 10, long_way);
  CHECK(messages.advance(1000) == 1U);
  CHECK(messages.now() == 100 + 2 + 2 * 5 + 9);
  CHECK(messages.flit_hops() == 40);
}

TEST_CASE("a full channel carries its capacity, shared evenly among those who want it") {
  for (const double capacity : {0.3, 1.0, 2.5}) {
    for (const RouterPreset router : {RouterPreset::ideal, RouterPreset::wormhole}) {
      CAPTURE(capacity);
      const Topology topology = dumbbell(6, capacity);
      const Simulation run = simulate(topology, make_traffic(topology, "shift:routers=1"), 1,
                                      {.routing = Routing::min, .router = router, .cycles = 20'000});
      CHECK(run.status == SimulationStatus::saturated);
      CHECK(run.accepted == doctest::Approx(capacity / 6).scale(0).epsilon(0.02));
      CHECK(run.utilisation[0] == doctest::Approx(1).scale(0).epsilon(0.02));
      for (const double rate : run.sender_accepted) CHECK(rate == doctest::Approx(capacity / 6).scale(0).epsilon(0.05));
    }
  }
}

TEST_CASE("a terminal sends and receives at its own speed") {
  for (const double speed : {0.5, 2.0}) {
    const Topology topology = dumbbell(1, 4, speed);
    const Saturation found = find_saturation(topology, make_traffic(topology, "shift:by=1"), {.routing = Routing::min});
    CHECK(found.saturation == doctest::Approx(speed).scale(0).epsilon(0.02));
  }
}

TEST_CASE("a switch with one queue at each input saturates near 2 - sqrt(2)") {
  // The limit of head-of-line blocking for many ports. One VC sends a packet every other step, hence the long packets.
  const Topology crossbar = make_topology("mesh:1,p=64");
  SimulationOptions options{.routing = Routing::min, .packet_flits = 32, .vcs = 1, .speedup = 1, .cycles = 20'000};
  const Demand uniform = make_traffic(crossbar, "uniform");
  CHECK(simulate(crossbar, uniform, 1, options).accepted ==
        doctest::Approx((2 - std::sqrt(2.0)) * 32 / 33).scale(0).epsilon(0.03));
}

TEST_CASE("the wait at a source is that of a queue with Bernoulli arrivals and fixed service") {
  const Topology pair = dumbbell(1, 1);
  constexpr double load = 0.7;
  constexpr std::uint32_t flits = 8;
  const Simulation run = simulate(pair, make_traffic(pair, "shift:by=1"), load,
                                  {.routing = Routing::min, .packet_flits = flits, .cycles = 1'000'000});
  const double expected = 6 + (flits - 1) + load * (flits - 1) / (2 * (1 - load));
  CHECK(run.latency->mean == doctest::Approx(expected).scale(0).epsilon(0.02));
  CHECK(std::abs(run.latency->mean - expected) < 1.5 * run.latency->error);
}

}  // namespace loadline::test
