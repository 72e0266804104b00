// Nothing that a file states is dropped, and nothing that it leaves out is guessed.
#include <fmt/core.h>

#include "formats/outline.hpp"
#include "loadline/traffic.hpp"

namespace loadline::test {
namespace {

using topology::Need;

const std::string slurm_leaves =
    "SwitchName=s0 Nodes=a[1-6]\nSwitchName=s1 Nodes=b[1-6]\nSwitchName=spare\nSwitchName=top Switches=s[0-1]\n";

std::uint32_t first_latency(const std::string& text, const std::string& keys = "") {
  CHECK(left_open(text, Need::latencies, keys) == "");
  return network_in(text, keys).channels()[0].latency;
}

}  // namespace

TEST_CASE("a Slurm file needs its uplinks for everything but its description") {
  const Scratch scratch;
  const std::string file = scratch.write("topology.conf", slurm_leaves);
  CHECK(run("topology " + file + " --json").number("terminals") == 12);
  for (const std::string command : {"throughput", "simulate", "paths", "traffic", "rates", "compare torus:4"}) {
    const Ran ran = run(fmt::format("{} {}", command, file));
    CHECK_MESSAGE(ran.exit == 2, command);
    CHECK(contains(ran.err, "uplinks="));
  }
  CHECK(contains(run("topology " + file + " --out " + scratch.path("out.edges")).err, "uplinks="));
  // Six hosts send half of their traffic over two cables.
  CHECK(run("throughput " + file + ",uplinks=2 --routing min --json").number("throughput") == doctest::Approx(2.0 / 3));
  CHECK(left_open("SwitchName=s Nodes=n[1-4]\n", Need::latencies) == "");
  CHECK(contains(refusal([] { network_in("0 1\n", ",uplinks=2"); }), "only for Slurm"));
}

TEST_CASE("a latency is used in cycles, converted from a time, or left open") {
  const std::string bare = "source,target,latency\n0,1,50\n";
  const std::string ns3 = "2 2 1\n0 1\n0 1 100Gbps 0.001ms 0\n";
  CHECK(left_open(bare, Need::speeds) == "");
  CHECK(contains(left_open(bare, Need::latencies), "latency=latency"));
  CHECK(contains(left_open(ns3, Need::latencies), "cycle-ns="));
  CHECK(first_latency(bare, ",latency=latency") == 50);
  CHECK(first_latency(bare, ",latency=none") == 0);
  CHECK(first_latency("0 1 {'latency_cycles': 7}\n") == 7);
  CHECK(first_latency(ns3, ",cycle-ns=4") == 250);
  for (const char* text : {"u;v;Delay (us)\n0;1;0,1\n", "u,v,latency_ns\n0,1,100\n", "0 1 {'delay': '100 ns'}\n"}) {
    CHECK(first_latency(text, ",cycle-ns=2") == 50);
  }
  const Scratch scratch;
  const std::string file = scratch.write("pair.csv", bare);
  const std::string options = " --traffic shift:by=1 --routing min --load 0.05 --json";
  CHECK(run("throughput " + file).exit == 0);
  CHECK(contains(run("simulate " + file + options).err, "latency_cycles"));
  CHECK(run("simulate " + file + ",latency=latency" + options).number("latency") ==
        run("simulate " + file + " --link-latency 50" + options).number("latency"));
}

TEST_CASE("a link with no speed beside physical speeds is left open") {
  const std::string some = "a b 10Gbps\nb c\nc d 10Gbps\n";
  CHECK(contains(left_open(some, Need::speeds), "input:2: the link from 'b' to 'c' has no speed"));
  check_links({some}, "a-b b-c*4 c-d", ",rate=40Gbps");
  CHECK(left_open("a b 2\nb c\n", Need::speeds) == "");
  CHECK(left_open("a b 10Gbps\nh1 a\nh2 b\n", Need::speeds, ",hosts=h") == "");
}

TEST_CASE("a column that may count cables is not dropped") {
  const std::string sheet = "source,target,speed,cables\n0,1,10G,2\n";
  CHECK(contains(left_open(sheet, Need::links), "capacity=speed"));
  CHECK(left_open(sheet, Need::links, ",capacity=speed") == "");
}

TEST_CASE("a directed graph that its directions leave unconnected is left open") {
  const std::string line = "graph [ directed 1 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]";
  CHECK(contains(left_open(line, Need::links), "links=directed"));
  check_links({line}, "0>1", ",links=directed");
  check_links({line}, "0-1", ",links=both-ways");
}

TEST_CASE("only the routers that are given terminals have them") {
  const std::string some = "graph [ node [ id 0 terminals 2 ] node [ id 1 ] edge [ source 0 target 1 ] ]";
  CHECK(terminal_outline(network_in(some)) == "0@0 1@0");
  CHECK(terminal_outline(network_in(some, ",p=1")) == "0@0 1@0 2@1");
  CHECK(terminal_outline(network_in("2 0\n2 1\n", ",terminal-routers=2,p=2")) == "0@0 1@0 2@1 3@1");
  CHECK(contains(refusal([] { network_in("0 1\n", ",terminal-routers=3"); }), "2 routers"));
}

TEST_CASE("another tool's file is named, as a network and as traffic") {
  const std::pair<std::string, std::string> files[] = {
      {"Nodes 12\nTiers 2\nPodsize 12\n", "htsim's .topo"},
      {"Nodes 4\r\nConnections 1\r\n0->1 start 0 size 100\r\n", "htsim's connection matrix"},
      {"Switch\t: 0x00000000000000a0 ports 8 \"s0\" base port 0 lid 1 lmc 0\n", "ibswitches"},
      {"# made today\n\nSTART_NODES\nNodeDesc,NumPorts\n", "ibdiagnet2.db_csv"},
      {"---\n- topology: first\n  cluster_default: true\n", "topology.yaml"},
      {"\x80\x04\x95 abc", "pickle"},
      {"(lp0\nI1\na.", "pickle"}};
  const Scratch scratch;
  for (const auto& file : files) {
    check_refused({file});
    const std::string path = scratch.write("traffic", file.first);
    CHECK(contains(refusal([&] { make_traffic(make_topology("torus:4"), path); }), file.second));
  }
}

TEST_CASE("a comment after a path changes nothing") {
  const Scratch scratch;
  const auto throughput = [&](const std::string& paths) {
    return run("throughput torus:6 --routing min --json --traffic " +
               scratch.write("pair.csv", "src,dst,rate\n0,1,1\n") + " --minimal " + scratch.write("paths", paths))
        .number("fabric_throughput");
  };
  for (const std::string comment : {"  # the long way round the ring", " #it's \"long: 5 hops", " // far"}) {
    CHECK(throughput("0 5 4 3 2 1" + comment + "\n0 1\n") == doctest::Approx(2));
  }
}

}  // namespace loadline::test
