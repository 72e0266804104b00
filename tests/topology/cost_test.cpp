#include "topology/cost.hpp"

#include <algorithm>

#include "support/support.hpp"

namespace loadline::test {
namespace {

double metres_between(const Topology& network, RouterId from, RouterId to) {
  const auto joins = [&](const Channel& channel) { return channel.from == from && channel.to == to; };
  return topology::cable_lengths(network).at(std::ranges::find_if(network.channels(), joins) -
                                             network.channels().begin());
}

TEST_CASE("racks snake across a square floor") {
  // Sixteen racks of two routers stand in two rows of eight, and the second runs backwards.
  const Topology clique = make_topology("hyperx:32,p=31");
  CHECK(metres_between(clique, 0, 1) == 2);
  CHECK(metres_between(clique, 0, 14) == doctest::Approx(2 + 7 * 0.6));
  CHECK(metres_between(clique, 14, 16) == doctest::Approx(2 + 2.4));
  CHECK(metres_between(clique, 16, 0) == doctest::Approx(2 + 7 * 0.6 + 2.4));
  CHECK(metres_between(make_topology("hyperx:32,rack=4"), 16, 0) == metres_between(clique, 16, 0));
}

TEST_CASE("a group shares a rack, spines stand with their leaves, and failures move nothing") {
  for (const char* spec : {"dragonfly:p=4,a=8,h=4", "dragonfly:p=4,a=8,h=4,planes=2", "dragonfly+:p=6,leaves=8,h=1",
                           "dragonfly:p=4,a=8,h=4,fail-routers=0.1"}) {
    CAPTURE(spec);
    const Topology network = make_topology(spec);
    const std::vector<double> lengths = topology::cable_lengths(network);
    for (ChannelId id = 0; id < lengths.size(); ++id)
      REQUIRE((lengths[id] == 2) == (network.channels()[id].link_class == 0));
  }
  CHECK(topology::CostModel().of(make_topology("slimfly:q=7,fail-links=0.2")).price ==
        topology::CostModel().of(make_topology("slimfly:q=7")).price);
}

TEST_CASE("cost and power follow each cable's kind, length and capacity") {
  // Four racks in a row hold a router each: three cables of 2.6 m, two of 3.2 m and one of 3.8 m.
  const std::string clique = "topology dragonfly:p=1,a=1,h=3,global=2,rack=2 --copper-reach 3.2 --json";
  const Ran ran = run(clique);
  CHECK(ran.number("optical_cables") == 1);
  CHECK(ran.number("cable_metres") == doctest::Approx(18));
  CHECK(ran.number("cost") == doctest::Approx(4 * 10 + 16 + 2 * (5 * 0.5 + 14.2 * 0.25) + 2 * (4 + 3.8 * 0.05)));
  CHECK(ran.number("watts_per_terminal") == (4 * 50 + (4 + 12 * 2) * 5 + 2 * 10) / 4.0);
  CHECK(run(clique + " --bisection").number("cost_per_bisection") == doctest::Approx(ran.number("cost") / 8));
  CHECK(run(clique + " --router-cost 1000 --port-cost 100 --cable-cost 7").number("cost") == 4000 + 1600 + 42);
  CHECK(contains(run(clique + " --cable-cost 7 --optical-cost 9").err, "give only one"));
}

TEST_CASE("a file's lengths come before the floor's, are written again, and stop only what needs them") {
  const Scratch scratch;
  const auto metres = [](const std::string& spec) {
    return run("topology " + spec + " --json").number("cable_metres");
  };
  const std::string file = scratch.write("a.csv", "from;to;Cable length (ft)\na;b;12,5\nb;c;0.1 km\nc;a;\n");
  CHECK(metres(file + " --out " + scratch.path("a.graphml")) == doctest::Approx(3.81 + 100 + 2));
  CHECK(metres(scratch.path("a.graphml")) == doctest::Approx(3.81 + 100 + 2));
  CHECK(metres(file + ",length=none") == 6);
  CHECK(contains(run("topology " + file + " --out " + scratch.path("a.edges")).out, "the cables' lengths"));

  const std::string unclear = scratch.write("b.csv", "from,to,length\na,b,3\nb,c,long\n");
  CHECK(run("throughput " + unclear).exit == 0);
  CHECK(contains(run("topology " + unclear).out, "The cost is not known"));
  CHECK(contains(run("compare " + unclear).err, "the length of the link b->c"));
}

TEST_CASE("a link's latency can follow from its length") {
  // The two routers stand in neighbouring racks, so 10 cycles for each of 2.6 m make 26.
  const auto latency = [](const std::string& cycles) {
    return run("latency mesh:2,rack=2 --routing min --load 0.1 --json --link-latency " + cycles).number("latency");
  };
  CHECK(latency("10/m") == latency("26"));
  CHECK(latency("0.5/m") == latency("2"));
  CHECK(latency("26") > latency("2"));
  CHECK(contains(run("simulate mesh:2 --link-latency 0/m").err, "2.5/m"));
  CHECK(contains(run("simulate mesh:2 --link-latency 90000/m").err, "past the limit"));
}

}  // namespace
}  // namespace loadline::test
