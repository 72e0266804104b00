#include <fmt/core.h>

#include <map>
#include <set>

#include "collective/schedule/schedule.hpp"
#include "core/random.hpp"
#include "support/support.hpp"

using namespace loadline;
using namespace loadline::collective;

namespace {

/// With no latency and no processor time, so that only the links count.
test::Ran on_links_alone(const std::string& arguments) {
  test::Ran ran =
      test::run("collective " + arguments + " --hop-latency-ns 0 --overhead-ns 0 --reduce-ns-per-byte 0 --json");
  REQUIRE_MESSAGE(ran.exit == 0, arguments, ran.err);
  return ran;
}

double bus(const std::string& arguments) { return on_links_alone("time " + arguments).number("bus_gbps"); }

doctest::Approx within(double share, double value) { return doctest::Approx(value).epsilon(share).scale(0); }

}  // namespace

TEST_CASE("each ring visits every rank, stays on a rail between nodes, and has its own port in every node") {
  for (Rank size = 1; size <= 8; ++size) {
    for (Rank nodes = 2; nodes <= 7; ++nodes) {
      INFO(nodes, " nodes of ", size);
      const Rank ranks = nodes * size;
      std::vector<Location> locations;
      for (Rank rank = 0; rank < ranks; ++rank) locations.push_back({rank / size, rank % size});
      Random(ranks).shuffle(locations);
      const Schedule schedule({Operation::allreduce, Algorithm::rings, ranks, 1000ULL * ranks * size}, locations);
      CHECK(schedule.steps() == 2 * (ranks - 1));
      std::vector<Message> messages;
      schedule.step(0, messages);
      REQUIRE(messages.size() == ranks * size);
      std::multiset<Rank> leaving, entering;
      std::vector<std::set<Rank>> senders(size);
      Rank rail_changes = 0;
      for (std::size_t index = 0; index < messages.size(); ++index) {
        const Message& message = messages[index];
        CHECK(message.bytes == 1000);
        CHECK(message.destination == messages[(index + size) % messages.size()].source);
        senders[index % size].insert(message.source);
        if (locations[message.source].node == locations[message.destination].node) continue;
        leaving.insert(message.source);
        entering.insert(message.destination);
        rail_changes += locations[message.source].position != locations[message.destination].position;
      }
      for (const std::set<Rank>& ring : senders) CHECK(ring.size() == ranks);
      for (Rank rank = 0; rank < ranks; ++rank) CHECK((leaving.count(rank) == 1 && entering.count(rank) == 1));
      // A ring changes position in every node, which two positions cannot do an odd number of times.
      CHECK(rail_changes == (size == 2 && nodes % 2 == 1 ? size : 0));
    }
  }
}

TEST_CASE("rings reach the sum of a node's ports, and one ring only one port") {
  const std::string call = " --op allreduce --bytes 1G --routing min --algorithm ";
  for (const std::string method : {"auto", "events", "packets", "flows", "lockstep"}) {
    const std::string cluster = "leafspine:leaves=8,spines=4,p=4,node=8,rails=true,gbps=400 --method " + method;
    CHECK(bus(cluster + call + "rings") == within(0.01, 8 * 400));
  }
  CHECK(bus("torus:1,p=3,node=4,rails=only,gbps=200" + call + "rings") == within(0.03, 4 * 200));
  CHECK(bus("torus:1,p=32,node=8,gbps=400" + call + "ring") == within(1e-6, 400));
  CHECK(bus("torus:1,p=32,node=8,gbps=400 --bandwidth-gbps 50" + call + "ring") == within(1e-6, 50));
  CHECK(bus("torus:1,p=8,node=8,gbps=400" + call + "ring") == within(1e-6, 9 * 400));
  CHECK(bus("torus:1,p=8,planes=2,gbps=400" + call + "ring") == within(1e-6, 2 * 400));
  CHECK(bus("torus:1,p=8,node=4 --op bcast --bytes 1G --algorithm rings") == within(0.01, 4 * 100));
}

TEST_CASE("a linear all-to-all fills every network port, whether its pairs are listed or not") {
  const std::pair<int, const char*> cases[] = {
      {8, "auto"}, {8, "packets"}, {12, "events"}, {12, "flows"}, {520, "auto"}};
  for (const auto& [ranks, method] : cases) {
    for (const char* keys : {"", ",relay=true"}) {
      const std::string arguments = fmt::format(
          "torus:1,p={},node=4{} --op alltoall --algorithm linear --bytes 1M --placement random --method {}", ranks,
          keys, method);
      CHECK_MESSAGE(bus(arguments) == within(1e-6, 100.0 * (ranks - 1) / (ranks - 4)), arguments);
    }
  }
  // Two groups of 384. Each leaf has 96 ranks of each, and 8 uplinks for what they send to the other 288.
  for (const char* routing : {"min", "ugal"}) {
    const test::Ran ran =
        on_links_alone(std::string("time leafspine:leaves=4,spines=8,p=192 --op allgather --bytes 1K ") +
                       "--algorithm linear --group-stride 2 --routing " + routing);
    CHECK(ran.number("messages") == 768 * 383);
    CHECK(ran.number("max_link_flows") == within(0.002, 192.0 * 288 / 8));
    CHECK(ran.number("bus_gbps") == within(0.002, 100.0 * 383 / (192.0 * 288 / 8)));
  }
}

TEST_CASE("groups run at once, and share the network") {
  const std::string call = " --op allreduce --algorithm ring --bytes 64M --routing min --group-size ";
  const std::string tapered = "leafspine:leaves=8,spines=2,p=4,node=4,gbps=400";
  CHECK(bus(tapered + call + "8 --group-stride 4") == within(0.02, 400.0 * 2 / 4));
  CHECK(bus(tapered + call + "4") == within(1e-6, 9 * 400));
  // The rails are not connected to each other, and need not be.
  CHECK(bus("torus:1,p=4,node=2,rails=only,relay=false" + call + "4 --group-stride 2") == within(1e-6, 100));
}

TEST_CASE("the replay, a plan and a step's traffic use ports and relays too") {
  const std::string cluster = " leafspine:leaves=4,spines=2,p=2,node=2,scale-up=4,rails=true,relay=true ";
  const test::Ran replayed = test::run("collective time" + cluster +
                                       "--op alltoall --algorithm linear --bytes 32K --routing min --simulate --json");
  CHECK(std::abs(replayed.number("error")) < 0.1);
  const test::Scratch scratch;
  const test::Ran plan = on_links_alone("plan" + cluster + "--algorithm rings --out " + scratch.path("rules"));
  CHECK(plan.number("bus_gbps") == within(1e-6, 2 * 100));
  // Each host sends one ring's message to the next node, and the other's inside its own.
  const test::Ran step = test::run("throughput" + cluster + "--traffic collective:algorithm=rings,step=1 --json");
  CHECK(step.number("throughput") == within(0.002, 2));
}
