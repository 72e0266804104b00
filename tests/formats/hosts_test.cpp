#include "topology/hosts.hpp"
#include "formats/outline.hpp"

namespace loadline::test {
namespace {

/// Two servers of two GPUs. Switches 4 and 5 are their NVSwitches, and 6 and 7 are rails that a spine joins.
const std::string simai =
    "9 2 2 3 10 H100\n4 5 6 7 8\n"
    "0 4 900Gbps 25ns 0\n1 4 900Gbps 25ns 0\n2 5 900Gbps 25ns 0\n3 5 900Gbps 25ns 0\n"
    "0 6 100Gbps 1us 0\n1 7 100Gbps 1us 0\n2 6 100Gbps 1us 0\n3 7 100Gbps 1us 0\n"
    "6 8 50Gbps 1us 0\n7 8 50Gbps 1us 0\n";

/// Each host's node and ports, as "node:router*speed,router*speed".
std::string port_outline(const Topology& network) {
  const topology::HostPorts hosts(network.parts());
  std::vector<std::string> shown;
  for (TerminalId host = 0; host < network.terminals().size(); ++host) {
    std::vector<std::string> ports;
    for (const TerminalId id : hosts.of(host)) {
      ports.push_back(fmt::format("{}*{}", network.router_name(hosts.port(id).router), hosts.port(id).speed));
    }
    shown.push_back(fmt::format("{}:{}", static_cast<int>(hosts.node(host)), joined(ports, ",")));
  }
  return joined(shown, " ");
}

}  // namespace

TEST_CASE("a host with several cables is one terminal, unless the user says otherwise") {
  const Topology network = network_in(simai);
  CHECK(port_outline(network) == "0:6*1,4*9 0:7*1,4*9 1:6*1,5*9 1:7*1,5*9");
  CHECK(network.parts().gbps == 100);
  CHECK(network_in(simai, ",hosts=ports").terminals().size() == 8);
  CHECK_FALSE(network_in(simai, ",hosts=ports").has_extra_ports());
  const Topology forwarding = network_in(simai, ",hosts=forward");
  CHECK(terminal_outline(forwarding) == "0@0*10 1@1*10 2@2*10 3@3*10");
  CHECK(outline(forwarding) == "0-4*9 0-6 1-4*9 1-7 2-5*9 2-6 3-5*9 3-7 6-8*0.5 7-8*0.5");
  CHECK(forwarding.parts().gbps == 100);

  const std::string dual = "h1 a\nh1 b\nh2 a\nh2 b\na b\n";
  CHECK(port_outline(network_in(dual, ",hosts=h")) == "-1:a*1,b*1 -1:a*1,b*1");
  CHECK(terminal_outline(network_in(dual, ",hosts=h+ports")) == "h1@a h1/1@b h2@a h2/1@b");
  CHECK(contains(refusal([&] { network_in(dual, ",hosts=ports"); }), "hosts=gpu+ports"));
}

TEST_CASE("traffic inside a server runs at the speed of its own switch") {
  const Scratch scratch;
  const std::string command = "throughput " + scratch.write("simai.txt", simai) + " --routing min --json --traffic ";
  CHECK(run(command + scratch.write("inside.csv", "src,dst\n0,1\n")).number("throughput") == doctest::Approx(9));
  CHECK(run(command + scratch.write("across.csv", "src,dst\n0,3\n")).number("throughput") == doctest::Approx(0.5));
}

TEST_CASE("a link between two hosts needs them to forward") {
  const std::string direct = "h1 a\nh2 a\nh1 h2 4\n";
  CHECK(contains(left_open(direct, topology::Need::links, ",hosts=h"), "hosts=forward"));
  CHECK(terminal_outline(network_in(direct, ",hosts=h+forward")) == "h1@h1*5 h2@h2*5");
}

TEST_CASE("only physical speeds give a network its unit") {
  CHECK(network_in("u,v,Speed (Gb/s)\n0,1,25\n").parts().gbps == 25);
  CHECK(network_in("u,v,bandwidth_GBps\n0,1,25\n").parts().gbps == 200);
  CHECK(network_in("graph [ gbps 40 node [ id 0 ] ]").parts().gbps == 40);
  for (const char* text : {"u,v,speed\n0,1,25\n", "0 1 25\n"}) CHECK_FALSE(network_in(text).parts().gbps.has_value());
  CHECK_FALSE(network_in("0 1 25Gbps\n", ",capacity=none").parts().gbps.has_value());
}

TEST_CASE("ports, nodes and the unit survive a round trip, or the format is refused") {
  const Scratch scratch;
  const auto rate = [](const std::string& topology, const std::string& traffic) {
    return run("throughput " + topology + " --routing min --json --traffic " + traffic).number("throughput");
  };
  const std::pair<std::string, std::string> cases[] = {
      {scratch.write("simai.txt", simai) + ",latency=none,relay=true", "shift:by=3"},
      {"dragonfly:p=2,a=4,h=2,planes=2,gbps=400", "adversarial"},
      {"torus:4x4,p=2,node=4,rails=true,scale-up=5", "tornado"},
      {"leafspine:leaves=4,spines=1,p=4,node=2,rails=only,planes=2", "permutation"},
      {"torus:2x4,twist=true,planes=2", "tornado"}};
  for (const auto& one : cases) {
    const std::string& spec = one.first;
    INFO(spec);
    const Topology network = make_topology(spec);
    CHECK(write_topology(network, scratch.path("out.graphml")).empty());
    CHECK(rate(scratch.path("out.graphml"), one.second) == doctest::Approx(rate(spec, one.second)));
    write_topology(network, scratch.path("out.dot"));
    for (const std::string name : {"out.graphml", "out.dot"}) {
      if (name == "out.dot" && !reads_dot()) continue;
      const Topology read = make_topology(scratch.path(name));
      CHECK(outline(read) == outline(network));
      CHECK(port_outline(read) == port_outline(network));
      CHECK(read.parts().gbps == network.parts().gbps);
      CHECK(read.parts().relay == network.parts().relay);
    }
    for (const char* name : {"out.edges", "out.anynet"}) {
      CHECK(contains(refusal([&] { write_topology(network, scratch.path(name)); }), "write GraphML"));
    }
  }
  write_topology(make_topology("torus:4,gbps=12.5"), scratch.path("out.edges"));
  CHECK(make_topology(scratch.path("out.edges")).parts().gbps == 12.5);
}

}  // namespace loadline::test
