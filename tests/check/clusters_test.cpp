// Every engine on hosts with several ports, against values worked out by hand and against each other.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loadline/throughput.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

const std::string small_cluster = "leafspine:leaves=8,spines=2,p=4,node=4,gbps=400";

double cluster_result(const std::string& arguments, const std::string& key) {
  const Ran ran = run(arguments + " --json");
  REQUIRE_MESSAGE(ran.exit == 0, arguments, "\n", ran.err);
  return ran.number(key);
}

}  // namespace

TEST_CASE("a cluster's throughput is that of its uplinks, its NICs or its scale-up ports") {
  const auto gbps = [](const std::string& keys, const std::string& traffic) {
    return cluster_result(fmt::format("throughput {}{} --traffic {} --routing min", small_cluster, keys, traffic),
                          "gbps");
  };
  // A leaf's 4 hosts share 2 uplinks. Of the 32 hosts, 28 are in other nodes, and with rails 25 of those on other
  // leaves.
  CHECK(gbps("", "uniform") == doctest::Approx(400 * 2 / (4 * 28 / 32.0)));
  CHECK(gbps(",rails=true", "uniform") == doctest::Approx(400 * 2 / (4 * 25 / 32.0)));
  CHECK(gbps(",rails=true,planes=2", "uniform") == doctest::Approx(800 * 2 / (4 * 25 / 32.0)));
  CHECK(gbps(",rails=true,relay=true", "uniform") == doctest::Approx(400 * 2 / (4 * 16 / 32.0)));
  CHECK(gbps("", "all-to-all:size=4") == doctest::Approx(9 * 400));
}

TEST_CASE("two planes carry twice what one does, under every routing and model") {
  const std::pair<const char*, const char*> cases[] = {
      {"torus:4x3", "min"},
      {"torus:4x3", "valiant"},
      {"torus:4x3", "ugal --model 3"},
      {"dragonfly:p=1,a=3,h=1", "valiant"},
      {"dragonfly:p=1,a=3,h=1", "ugal --model draw"},
      {"dragonfly:p=1,a=3,h=1", "ugal:via=groups --model 1"},
      {"dragonfly:p=1,a=3,h=1", "ugal --model 5"},
      {"fattree:k=2,n=3", "static"},
      {"fattree:k=2,n=3", "optimal"},
  };
  for (const auto& [network, routing] : cases) {
    const std::string rest = fmt::format(" --traffic shift:by=5 --routing {}", routing);
    CAPTURE(rest);
    const double one = cluster_result(fmt::format("throughput {}{}", network, rest), "fabric_throughput");
    CHECK(cluster_result(fmt::format("throughput {},planes=2,node=1{}", network, rest), "fabric_throughput") ==
          doctest::Approx(2 * one).epsilon(0.003));
  }
}

TEST_CASE("the simulator agrees with the LP with relays and with two planes") {
  for (const char* keys : {"node=2,rails=only", "planes=2"}) {
    CAPTURE(std::string(keys));
    CHECK(std::abs(cluster_result(fmt::format("check leafspine:leaves=3,spines=1,p=2,{} --routing min", keys),
                                  "error")) < 0.03);
  }
}

TEST_CASE("a relayed packet takes the time of both its steps, in the simulator and in the latency model") {
  for (const char* command : {"simulate --cycles 2000", "latency"}) {
    const auto latency = [&](int shift) {
      return cluster_result(
          fmt::format("{} leafspine:leaves=2,spines=1,p=1,node=2,rails=only --routing min --load 0.02 "
                      "--traffic {}",
                      command,
                      shift == 0   ? "ring:size=2"
                      : shift == 1 ? "shift:by=2"
                                   : "bit-complement"),
          "latency");
    };
    CHECK(std::abs(latency(2) - latency(0) - latency(1)) < 1.2);
  }
}

TEST_CASE("fair rates count a relay's ports against the sender") {
  // Both hosts of node 0 send to host 2 of node 1, through the NIC of host 0. Host 3 sends inside its node.
  const Scratch scratch;
  const std::string network = "rates leafspine:leaves=2,spines=4,p=1,node=2,rails=only,scale-up=3 --traffic ";
  const std::string listed = network + scratch.write("traffic.csv", "src,dst,rate\n0,2,1\n1,2,1\n3,2,1\n");
  CHECK(cluster_result(listed, "least") == doctest::Approx(0.5));
  CHECK(cluster_result(listed, "most") == doctest::Approx(3));
  // Half of each host's uniform traffic leaves its node, and as much arrives at each NIC.
  CHECK(cluster_result(network + "uniform", "least") == doctest::Approx(2));
  CHECK(cluster_result(network + "uniform", "most") == doctest::Approx(2));
}

TEST_CASE("explain names the part of a cluster that is the limit") {
  const auto part = [](const std::string& keys, const std::string& traffic) {
    return run(fmt::format("explain {}{} --traffic {} --routing min --json", small_cluster, keys, traffic))
        .text("limiting_part");
  };
  CHECK(part("", "uniform") == "network");
  CHECK(part(",rails=true", "ring:size=4,stride=4") == "nic");
  CHECK(part("", "all-to-all:size=4") == "scale-up");
  CHECK(contains(run("explain " + small_cluster + " --routing min").out, "228.6 Gb/s"));
}

TEST_CASE("the worst case between hosts with ports is the worst of all their permutations") {
  for (const char* keys : {"leaves=3,p=1,node=2,rails=only", "leaves=3,p=2,node=3,planes=2,remove-links=0-3"}) {
    const std::string network = fmt::format("leafspine:spines=2,{}", keys);
    CAPTURE(network);
    const Topology topology = make_topology(network);
    std::vector<TerminalId> partners(topology.terminals().size());
    std::iota(partners.begin(), partners.end(), 0);
    double worst = HUGE_VAL;
    do {
      std::vector<Rate> rates;
      for (TerminalId host = 0; host < partners.size(); ++host) rates.push_back({host, partners[host], 1});
      worst = std::min(
          worst, solve_throughput(topology, Demand(partners.size(), rates), {.routing = Routing::min}).throughput);
    } while (std::next_permutation(partners.begin(), partners.end()));
    CHECK(cluster_result("throughput " + network + " --traffic worst-case --routing min", "throughput") ==
          doctest::Approx(worst));
  }
}

TEST_CASE("paths counts pairs of hosts") {
  const std::string paths = "paths leafspine:leaves=2,spines=1,p=1,node=2,rails=only";
  CHECK(cluster_result(paths + " --routing ecmp", "pairs") == 12);
  CHECK(cluster_result(paths + " --routing ecmp", "delivered") == 12);
  CHECK(cluster_result(paths + " --routing min", "mean_hops") == doctest::Approx(8 * 2 / 12.0));
  CHECK(cluster_result(paths + ",relay=false --routing min", "delivered") == 8);
}

}  // namespace loadline::test
